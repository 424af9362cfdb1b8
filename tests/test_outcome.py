"""The table of the one rule that gives a verdict and a pytest outcome."""

from itertools import product
from types import SimpleNamespace

import pytest

from lecture_audit.claims import Declared
from lecture_audit.judge.outcome import decide
from lecture_audit.model.verdicts import AGAINST, is_worse
from lecture_audit.plugin.judging_hooks import what_came_of

PASS, FAIL, XFAIL = "passed", "failed", "xfailed"
# What the evidence shows, and then the outcome under each verdict on record.
ON_RECORD = ("holds", "seed-dependent", "not-reproduced", "refuted")
TABLE = {
    "holds": (PASS, PASS, PASS, FAIL),
    "qualified": (PASS, PASS, PASS, FAIL),
    "seed-dependent": (FAIL, XFAIL, XFAIL, FAIL),
    "not-reproduced": (FAIL, FAIL, XFAIL, FAIL),
    "refuted": (FAIL, FAIL, FAIL, XFAIL),
    "error": (FAIL, FAIL, FAIL, FAIL),
}


@pytest.mark.parametrize("shown", TABLE)
def test_a_test_that_finished(shown):
    outcomes = [decide(shown, each, falls_short=is_worse(shown, each))[0] for each in ON_RECORD]
    assert tuple(outcomes) == TABLE[shown]


@pytest.mark.parametrize(
    ("kind", "error", "expected"),
    [
        ("exact", KeyError(), ("error", FAIL)),
        ("exact", pytest.skip.Exception("not today"), ("not-run", "skipped")),
        ("unverifiable", KeyError(), ("error", FAIL)),
        ("unverifiable", None, ("unverifiable", "skipped")),
    ],
)
@pytest.mark.parametrize("shown", ["holds", "refuted", "error"])
def test_any_other_ending_outweighs_the_evidence(kind, error, shown, expected):
    verdict, _ = what_came_of(Declared("note", kind, ("id",), {}), SimpleNamespace(verdict=shown), error)
    assert (verdict, decide(verdict, "refuted", falls_short=False)[0]) == expected


def test_nothing_passes_without_evidence_in_its_favour():
    for shown, allowed in product(("error", "not-run", "unverifiable", *AGAINST), ON_RECORD):
        assert decide(shown, allowed, falls_short=False)[0] != PASS
