"""Joining and splitting sentences asks for a review, and never costs a claim."""

import re
from collections import Counter

import pytest

from lecture_audit.ledger.comparing import compare
from tests.ledger.samples import AVERAGING, DOCUMENTS, confirmed, with_edit

JOINED = ("faces. One roll", "faces, and one roll")
SPLIT = ("3.5 and variance 2.92, whatever", "3.5. It has variance 2.92, whatever")


def entries(comparison):
    return set(filter(comparison.has, comparison.places))


def roles(comparison):
    return Counter(role for row in comparison.rows for _, _, role in row.numerals())


@pytest.mark.parametrize(("ledger", "text"), DOCUMENTS)
@pytest.mark.parametrize(
    ("pattern", "signs"),
    [(r"。(?=\S)|(?<=[a-z])\.(?= [A-Z])", "，,"), (r"[，；]|,(?= [a-z])", "。!")],
    ids=["join", "split"],
)
def test_moving_any_full_stop_keeps_every_entry(ledger, text, pattern, signs):
    before = compare(ledger, text)
    watched = [row.sentence for row in before.rows if row.wording.ids]
    marks = [
        m for m in re.finditer(pattern, text.source) if any(s.start - 2 <= m.start() < s.end for s in watched)
    ]
    for mark in marks[:: 1 + len(marks) // 40]:
        new = with_edit(text, *mark.span(), signs[mark[0].isascii()])
        edited = compare(ledger, new)
        assert {each.state for each in edited.differences} <= {"reworded"}, mark
        after = compare(confirmed(edited), new)
        assert (after.differences, after.figures) == ((), before.figures), mark
        assert (entries(after), roles(after)) == (entries(before), roles(before)), mark


@pytest.mark.parametrize(
    ("edit", "ids"), [(JOINED, ["faces", "mean", "variance"]), (SPLIT, ["mean", "variance"])]
)
def test_accepting_keeps_the_figures_and_the_comments(project, edit, ids):
    project.edit("[[sentence]]", "# mine\n[[sentence]]", count=-1, file=project.ledger)
    comments = project.ledger.read_text(encoding="utf-8").count("# mine")
    project.edit(*edit)
    assert project.differences() == [("reworded", id) for id in ids]
    assert project.command("accept", project.text, *ids)[0] == 0
    assert project.ledger.read_text(encoding="utf-8").count("# mine") == comments
    project.edit("mean 3.5", "mean 3.6")
    assert project.differences() == [("changed", "mean")]


def test_a_figure_changed_while_joining_is_still_an_edit(project):
    project.edit("6 faces. One roll", "8 faces, and one roll")
    assert ("changed", "faces") in project.differences()
    project.command("accept", project.text, "faces")
    assert 'figure = "faces", was = "6"' in project.ledger.read_text(encoding="utf-8")


def test_a_finding_outlives_a_join(project):
    project.edit(AVERAGING, "")
    project.edit("is 1.5.", f"is 1.5, and a{AVERAGING[1:]}")
    assert project.command("accept", project.text, "distance", "averaging")[0] == 0
    assert project.audit("--lecture=dice.md", "-m", "not slow")[1] == 0
    assert project.verdicts["averaging_divides_by_n"] == "refuted"


def test_both_halves_of_a_split_statement_are_watched(project):
    project.edit("dice divides the", "dice divides. The")
    project.command("accept", project.text, "averaging")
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


def test_the_half_of_a_split_that_keeps_no_figure_is_watched(project):
    project.edit("2.92, whatever", "2.92. This is so whatever")
    assert project.command("accept", project.text, "mean", "variance")[0] == 0
    for old, new, state in [
        ("is so", "is not so", "reworded"),
        (" This is so whatever the rolls before it were.", "", "lost"),
    ]:
        before = project.text.read_bytes()
        project.edit(old, new)
        assert project.differences() == [(state, "mean"), (state, "variance")]
        project.text.write_bytes(before)
