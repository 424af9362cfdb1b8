"""Joining and splitting sentences asks for a review, and never costs a claim."""

import re

import pytest

from lecture_audit.ledger.accepting import accept
from lecture_audit.ledger.comparing import compare
from lecture_audit.text.sentences import Text
from tests.ledger.samples import AVERAGING, DOCUMENTS

JOINED = ("faces. One roll", "faces, and one roll")
SPLIT = ("3.5 and variance 2.92, whatever", "3.5. It has variance 2.92, whatever")


def entries(reading):
    return {id for id in reading.places if not reading.where(id)[0].gone}


@pytest.mark.parametrize(("ledger", "source"), DOCUMENTS)
@pytest.mark.parametrize(
    ("pattern", "signs"),
    [(r"。(?=\S)|(?<=[a-z])\.(?= [A-Z])", "，,"), (r"[，；]|,(?= [a-z])", "。!")],
    ids=["join", "split"],
)
def test_moving_any_full_stop_keeps_every_entry(ledger, source, pattern, signs):
    before = compare(ledger, Text(source))
    watched = [each.sentence for each in before.matches if each.record.ids]
    marks = [
        m for m in re.finditer(pattern, source) if any(s.start - 2 <= m.start() < s.end for s in watched)
    ]
    for mark in marks[:: 1 + len(marks) // 40]:
        text = Text(source[: mark.start()] + signs[mark[0].isascii()] + source[mark.end() :])
        edited = compare(ledger, text)
        assert {each.state for each in edited.differences} <= {"reworded"}, mark
        after = compare(accept(edited), text)
        assert (after.differences, after.figures) == ((), before.figures), mark
        assert (entries(after), after.roles) == (entries(before), before.roles), mark


@pytest.mark.parametrize(
    ("edit", "ids"), [(JOINED, ["faces", "mean", "variance"]), (SPLIT, ["mean", "variance"])]
)
@pytest.mark.parametrize("only", [[], ["mean"]])
def test_accepting_keeps_the_figures_and_the_comments(project, edit, ids, only):
    project.edit("[[sentence]]", "# mine\n[[sentence]]", count=-1, file=project.ledger)
    comments = project.ledger.read_text(encoding="utf-8").count("# mine")
    project.edit(*edit)
    assert project.differences() == [("reworded", id) for id in ids]
    assert project.command("accept", project.text, *only)[0] == 0
    assert project.ledger.read_text(encoding="utf-8").count("# mine") == comments
    project.edit("mean 3.5", "mean 3.6")
    assert project.differences() == [("changed", "mean")]


def test_a_figure_changed_while_joining_is_still_an_edit(project):
    project.edit("6 faces. One roll", "8 faces, and one roll")
    assert ("changed", "faces") in project.differences()
    project.command("accept", project.text)
    assert 'figure = "faces", was = "6"' in project.ledger.read_text(encoding="utf-8")


def test_a_finding_outlives_a_join(project):
    project.edit(AVERAGING, "")
    project.edit("is 1.5.", f"is 1.5, and a{AVERAGING[1:]}")
    assert project.command("accept", project.text)[0] == 0
    assert project.command("accept", project.text, "averaging", "distance")[0] == 0
    assert project.audit("--lecture=dice.md", "-m", "not slow")[1] == 0
    assert project.verdicts["averaging_divides_by_n"] == "refuted"


def test_both_halves_of_a_split_statement_are_watched(project):
    project.edit("dice divides the", "dice divides. The")
    project.command("accept", project.text)
    for old, new in [("divides", "multiplies"), ("deviation by $n$", "deviation by $m$")]:
        project.edit(old, new)
        assert project.differences() == [("reworded", "averaging")]
        project.edit(new, old)


def test_marks_keep_entries_that_were_rewritten_into_one_sentence(project):
    project.edit(AVERAGING, "")
    project.edit(
        "Its expected distance from the mean, $E|x - \\mu|$, is 1.5.",
        "<!-- audit: averaging -->More rolls shrink in proportion a spread of <!-- audit: distance -->1.7.",
    )
    assert {*project.differences()} == {
        ("changed", "distance"),
        ("reworded", "distance"),
        ("reworded", "averaging"),
    }
