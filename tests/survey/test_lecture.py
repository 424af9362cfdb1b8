"""The lecture's own record."""

import copy
import os
import shutil
import subprocess
from math import comb

import numpy as np
import pytest
from lecture_audit.judge.pooling import COMPARISONS, FALSE_ALARMS, OWN_SEEDS, chance_of_such_a_gap

from lecture_audit.model.survey_record import records_in
from lecture_audit.plugin.survey.design import choose, is_confirmed
from tests.conftest import COMMAND, ROOT

RECORDS = records_in(ROOT / "claims")
each_record = pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)


@each_record
def test_the_choices_are_those_that_the_rule_gives(record):
    settings = copy.deepcopy(record.settings)
    declared = choose(settings, record.design_agreement)
    if not is_confirmed(settings, declared, record.unconfirmed_agreement or record.confirming_agreement):
        for each in settings:
            each.chosen = 0
    assert (settings, declared) == (record.settings, record.declared_agreement)


def test_a_clean_audit_seldom_raises_a_false_alarm():
    """If the audit's seeds are drawn as the record's are, every order of them all is equally likely."""
    chance = 0.0
    for record in RECORDS.values():
        recorded = np.arange(len(record.confirming_agreement)) + 0.5
        # The audit's values lie below all the record's, but for the last, which has passed none, one or two.
        orders = [np.array([*range(1 - OWN_SEEDS, 0), passed]) for passed in range(3)]
        alarms = [chance_of_such_a_gap(own, recorded) < FALSE_ALARMS / COMPARISONS for own in orders]
        assert alarms == [True, False, False]
        either_side = 2 / comb(OWN_SEEDS + len(recorded), OWN_SEEDS)
        chance += either_side * sum(len(claim.confirming) for claim in record.claims.values())
    assert 0 < chance < 0.01


def test_a_fault_planted_in_lib_fails_the_audit(tmp_path):
    """The fault leaves the claim's figure within its tolerance, so only the record can show it."""
    for folder in ("claims", "fixtures", "lib"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    losses = tmp_path / "lib/losses.py"
    source = losses.read_text(encoding="utf-8")
    assert source.count("return mean(softplus(-on_fake))") == 1
    losses.write_text(
        source.replace("return mean(softplus(-on_fake))", "return 1.5 * mean(softplus(-on_fake))"),
        encoding="utf-8",
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}

    def audit(*options):
        claim = "claims/test_4_4_parallel_lines.py::test_non_saturating_gradient_at_the_nearest_offset"
        command = [COMMAND, claim, "--device=cpu", *options]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=environment | {"LECTURE_AUDIT_CACHE": "cache"},
            capture_output=True,
            encoding="utf-8",
        )

    with_record = audit()
    assert (with_record.returncode, "differ from the survey's record" in with_record.stdout) == (1, True)
    assert audit("--ignore-record").returncode == 0
