"""The table of the one rule that gives a verdict and a pytest outcome."""

from itertools import product
from types import SimpleNamespace

import pytest

from lecture_audit.claims import Declared
from lecture_audit.judge.outcome import decide
from lecture_audit.model.verdicts import AGAINST
from lecture_audit.plugin.judging_hooks import what_came_of

PASS, FAIL, XFAIL = "passed", "failed", "xfailed"
# What the evidence shows and what is on record; then the outcome as it is, with --runxfail, and once edited.
TABLE = [
    ("holds", None, PASS, PASS, PASS),
    ("holds", "refuted", FAIL, FAIL, PASS),
    ("holds", "not-reproduced", PASS, PASS, PASS),
    ("holds", "seed-dependent", PASS, PASS, PASS),
    ("qualified", None, PASS, PASS, PASS),
    ("qualified", "refuted", FAIL, FAIL, PASS),
    ("seed-dependent", None, XFAIL, XFAIL, FAIL),
    ("seed-dependent", "refuted", XFAIL, XFAIL, FAIL),
    ("seed-dependent", "not-reproduced", XFAIL, FAIL, FAIL),
    ("seed-dependent", "seed-dependent", XFAIL, FAIL, FAIL),
    ("not-reproduced", None, FAIL, FAIL, FAIL),
    ("not-reproduced", "refuted", FAIL, FAIL, FAIL),
    ("not-reproduced", "not-reproduced", XFAIL, FAIL, FAIL),
    ("not-reproduced", "seed-dependent", XFAIL, FAIL, FAIL),
    ("refuted", None, FAIL, FAIL, FAIL),
    ("refuted", "refuted", XFAIL, FAIL, FAIL),
    ("refuted", "not-reproduced", FAIL, FAIL, FAIL),
    ("refuted", "seed-dependent", FAIL, FAIL, FAIL),
    ("error", None, FAIL, FAIL, FAIL),
    ("error", "refuted", FAIL, FAIL, FAIL),
]


@pytest.mark.parametrize(("shown", "recorded", "plain", "strict", "edited"), TABLE)
def test_a_test_that_finished(shown, recorded, plain, strict, edited):
    decisions = [
        decide(shown, recorded=recorded, edited=was_edited, runxfail=runxfail)
        for was_edited, runxfail in [(False, False), (False, True), (True, False)]
    ]
    assert [(each.verdict, each.outcome) for each in decisions] == [
        (shown, plain),
        (shown, strict),
        (shown, edited),
    ]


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
    decision = decide(verdict, recorded="refuted", edited=False, runxfail=False)
    assert (decision.verdict, decision.outcome) == expected


def test_nothing_passes_without_evidence_in_its_favour():
    flags, unfavourable = (False, True), ("error", "not-run", "unverifiable", *AGAINST)
    for shown, recorded, edited, runxfail in product(unfavourable, (None, *AGAINST), flags, flags):
        assert decide(shown, recorded=recorded, edited=edited, runxfail=runxfail).outcome != PASS


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("holds", ("holds", PASS)),
        ("seed-dependent", ("unverifiable", "skipped")),
        ("not-reproduced", ("error", FAIL)),
    ],
)
@pytest.mark.parametrize("edited", [False, True])
def test_an_illustration_is_never_held_against_the_text(shown, expected, edited):
    decision = decide(shown, recorded=None, edited=edited, runxfail=True, illustration=True)
    assert (decision.verdict, decision.outcome) == expected
