"""The lecture's own audit, which `make audit` has left in the folder that AUDIT_REPORT names."""

import os
import subprocess
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from lecture_audit.judge.weighing import MOST_SEEDS
from lecture_audit.model import results
from lecture_audit.model.verdicts import AGREEING
from tests.conftest import ROOT
from tests.test_seed_rules import FIRST_SEEDS, audit, counted

pytestmark = pytest.mark.skipif("AUDIT_REPORT" not in os.environ, reason="needs AUDIT_REPORT")


@pytest.fixture(scope="module")
def stored():
    return results.load(Path(os.environ["AUDIT_REPORT"]))


def test_every_trained_claim_uses_the_record(stored):
    counting = [claim for claim in stored.claims if claim.seeds]
    assert len(counting) > 80
    assert [claim.id for claim in counting if not any(stored.runs[it].recorded for it in claim.runs)] == []


def test_no_claim_holds_that_none_of_its_own_seeds_show(stored):
    holding = [claim for claim in stored.claims if claim.own and claim.verdict in AGREEING]
    assert (len(holding) > 50, [claim.id for claim in holding if not claim.own.showing]) == (True, [])


def comparisons(claim):
    """Give the share needed by each comparison of a claim, and which own and recorded runs show it."""
    checks = [it for it in claim.checks if it.runs and it.needed and it.verdict != "qualified"]
    for (_, needed), together in groupby(checks, lambda check: (check.line, check.needed)):
        together = list(together)
        shown = np.all([[run.passes for run in check.runs] for check in together], axis=0)
        is_own = np.array([run.seed is not None for run in together[0].runs])
        yield needed, shown[is_own], shown[~is_own]


def test_a_clean_audit_seldom_fails(stored):
    """Each comparison's true share is taken to be that of all its runs, and its mark that of its record.

    The chances are added up, which overstates that of any failure.
    """
    random, chance, extra = np.random.default_rng(0), 0, []
    for needed, own, recorded in (each for claim in stored.claims for each in comparisons(claim)):
        record, true_share = (int(recorded.sum()), len(recorded)), np.mean([*own, *recorded])
        draws = (random.random((5000 if 0 < true_share < 1 else 1, MOST_SEEDS)) < true_share).cumsum(1)
        audits = [audit(each, needed, record, counted(*record, needed).verdict) for each in draws.tolist()]
        fails, seeds = np.mean(audits, axis=0)
        chance, extra = chance + fails, [*extra, seeds - FIRST_SEEDS]
    print(f"{len(extra)} comparisons: {chance:.2%} fail, and each adds {np.mean(extra):.2f} seeds")
    assert (len(extra) > 80, chance < 0.01) == (True, True)


def test_copied_commands_run_as_pasted(stored):
    """Nobody has activated the `.venv`, so its programs are not on the path."""
    claim = next(claim for claim in stored.claims if claim.seeds and claim.case)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    for command in (claim.command, stored.runs[claim.runs[0]].command):
        done = subprocess.run(command, shell=True, cwd=ROOT, env=environment | {"PATH": os.defpath})
        assert done.returncode == 0, command
