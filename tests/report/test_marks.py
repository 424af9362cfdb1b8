"""A mark speaks only for its own figure or sentence, and the verdict in words only for what was checked."""

import pytest
from msgspec.structs import replace

from lecture_audit.model import results
from lecture_audit.model.schema import Mark, Page, StoredDifference
from lecture_audit.text.sentences import Text
from report.marks import Marks
from report.outline import Outline
from report.trust import verdict_in_words
from tests.conftest import ROOT

STORED = results.load(ROOT / "tests/report/format-1")
SOURCE = "We define it. Two runs give 88% and 66%. So it always works. Cells: 1% and 2%."
PLACES = {
    "definition": "We define it.",
    "high": "88%",
    "low": "66%",
    "runs": "Two runs give 88% and 66%.",
    "always": "So it always works.",
    "table/a": "1%",
    "table/b": "2%",
}


def claim(verdict, *entries, checks=None, **more):
    base = STORED.claims[-1]
    checks = [replace(base.checks[0], figure=id, verdict=each) for id, each in (checks or {}).items()]
    return replace(base, id=f"{verdict}{entries}", verdict=verdict, entries=entries, checks=checks, **more)


def document(*claims):
    return Outline(replace(STORED, claims=claims), Page()).documents[0]


def signs(*claims):
    marks = [
        Mark(id, "figure" if "%" in words[-1] else "statement", start, start + len(words))
        for id, words in PLACES.items()
        for start in [SOURCE.index(words)]
    ]
    spots = Marks(document(*claims), Text(SOURCE), marks, STORED).spots
    return {spot.entries[0]: spot.standing for spot in spots if spot.standing != "not-run"}


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        pytest.param(
            [claim("not-reproduced", "high", "low", checks={"high": "not-reproduced", "low": "holds"})],
            {"high": "not-reproduced", "low": "holds", "runs": "not-reproduced"},
            id="a figure has the verdict of its own check",
        ),
        pytest.param(
            [claim("refuted", "high", "low", checks={"high": "refuted"})],
            {"high": "refuted", "low": "relied-on", "runs": "refuted"},
            id="a figure that the test never reached is neither true nor false",
        ),
        pytest.param(
            [claim("refuted", "always", "definition"), claim("holds", "definition")],
            {"always": "refuted", "definition": "holds"},
            id="a definition carries no other sentence's warning",
        ),
        pytest.param(
            [claim("qualified", "always", "definition")],
            {"always": "qualified", "definition": "relied-on"},
            id="nor does it pass for that",
        ),
        pytest.param(
            [claim("refuted", "always", "high"), claim("holds", "high", checks={"high": "holds"})],
            {"always": "refuted", "high": "holds"},
            id="a false explanation leaves its figure alone",
        ),
        pytest.param(
            [claim("holds", "runs"), claim("refuted", "low", checks={"low": "refuted"})],
            {"runs": "refuted", "low": "refuted"},
            id="a sentence with a false figure does not hold",
        ),
        pytest.param(
            [claim("holds", "low", checks={"low": "holds"}), claim("error", "low")],
            {"low": "error"},
            id="missing evidence is no pass",
        ),
        pytest.param(
            [
                claim("holds", "always", "high", checks={"high": "holds"}, repairs=["always"]),
                claim("holds", "low", confirms_nothing="it is fitted"),
            ],
            {"always": "repaired", "high": "repaired", "low": "consistent"},
            id="nor is a repair, or what confirms nothing",
        ),
        pytest.param(
            [claim("holds", "always"), claim("holds", "always", repairs=["always"], corrects=True)],
            {"always": "repaired"},
            id="another claim on a repaired sentence does not vouch for the repair",
        ),
        pytest.param(
            [claim("refuted", "runs", "low", checks={"low": "refuted"}, repairs=["runs"])],
            {"runs": "refuted", "low": "refuted"},
            id="a repair with a false number is false",
        ),
        pytest.param(
            [claim("refuted", "table", checks={"table/a": "holds", "table/b": "refuted"})],
            {"table/a": "holds", "table/b": "refuted"},
            id="a cell of a table speaks for itself",
        ),
        pytest.param(
            [claim("error", "table")],
            {"table/a": "error", "table/b": "error"},
            id="unless its table gave no evidence",
        ),
        pytest.param(
            [claim("refuted", "always"), claim("holds", "definition", "always", corrects=True)],
            {"always": "refuted"},
            id="our correction marks nothing",
        ),
    ],
)
def test_what_a_mark_says(claims, expected):
    assert signs(*claims) == expected


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        (["holds", "unverifiable"], "All of what we checked holds."),
        (["holds", "not-run"], "All of what we could check so far holds."),
        (
            ["not-run", "error"],
            "Nothing in this text has been judged, so the audit gives no reason to trust it.",
        ),
        (["holds"] * 3 + ["refuted"], "Most of what we checked holds, but the text has 1 error."),
        (["holds"] * 3 + ["seed-dependent"], "Most of what we checked holds, and we found nothing wrong."),
        (
            ["holds", "refuted"],
            "Read this text with care: 1 of 2 claims hold as written, and it has 1 error.",
        ),
    ],
)
def test_the_verdict_in_words(verdicts, words):
    claims = [claim(verdict, str(number)) for number, verdict in enumerate(verdicts)]
    assert verdict_in_words(document(*claims), STORED) == words


def test_a_text_with_an_unaccounted_sentence_is_not_called_whole():
    stored = replace(STORED, differences=[StoredDifference("dice", "new", 1, 1, None, "")])
    assert "so far" in verdict_in_words(document(claim("holds", "always")), stored)
