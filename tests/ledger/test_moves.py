"""A sentence that is put after another may no longer mean its claim."""

import pytest

from lecture_audit.ledger.comparing import compare
from tests.ledger.samples import AVERAGING, DOCUMENTS, LEDGER, NOTE, states, with_edit

DISTANCE = "Its expected distance from the mean, $E|x - \\mu|$, is 1.5.\n"
# "Its" now speaks of the guess, and no longer of one roll.
MOVED = NOTE.replace(DISTANCE, "").replace("off by 0.08.\n", f"off by 0.08.\n{DISTANCE}")


def to_confirm(ledger, source):
    return {id for state, id in states(ledger, source) if state == "reworded"}


def test_a_sentence_in_another_paragraph_fails_until_it_is_confirmed(project):
    project.edit(NOTE, MOVED)
    assert project.differences() == [("reworded", "distance")]
    assert project.audit("--changed")[1] == 1
    assert project.verdicts["one_roll"] == "error"
    assert project.command("accept", "dice.md", "distance")[0] == 0
    assert project.command("check", "dice.md") == (0, "")


@pytest.mark.parametrize(
    "saving",
    [
        ["accept", "dice.md"],
        ["accept", "dice.md", "faces"],
        ["bind", "dice.md", "10:1", "--statement", "fair"],
    ],
)
def test_saving_the_ledger_does_not_confirm_a_move(project, saving):
    project.edit(NOTE, MOVED)
    assert "recorded in" in project.command(*saving)[1]
    assert project.differences() == [("reworded", "distance")]


def test_a_paragraph_under_another_heading_fails_until_it_is_confirmed(project):
    project.edit(NOTE, NOTE.replace(AVERAGING, "") + f"\n{AVERAGING}")
    assert (project.command("accept")[0], project.differences()) == (1, [("reworded", "averaging")])
    assert (project.command("accept", "dice.md", "averaging")[0], project.differences()) == (0, [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (AVERAGING, f"### More\n\n{AVERAGING}"),
        ("## 2. Several dice\n", ""),
        (DISTANCE, f"Dice are old. {DISTANCE}"),
        (DISTANCE, f"\n{DISTANCE}"),
        ("One roll has mean 3.5 and variance 2.92, whatever the rolls before it were.\n", ""),
        ("whatever the rolls", "no matter what the rolls"),
        (AVERAGING, f"Dice are old. {AVERAGING}"),
    ],
)
def test_adding_cutting_or_rewording_a_neighbour_is_no_move(old, new):
    assert old in NOTE
    assert to_confirm(LEDGER, NOTE.replace(old, new)) <= {"mean", "variance"}


@pytest.mark.parametrize(("ledger", "text"), DOCUMENTS)
def test_swapping_sentences_of_two_paragraphs_is_noticed(ledger, text):
    before, source = compare(ledger, text), text.source
    later = [row for row in before.rows if row.sentence.continues]
    first, second = later[0], [row for row in later if row.wording.ids][-1]
    (a, b), (c, d) = text.span(first.sentence), text.span(second.sentence)
    after = compare(ledger, with_edit(text, a, d, source[c:d] + source[b:c] + source[a:b]))
    assert {*second.wording.ids} <= {each.id for each in after.differences}
    assert before.differences == ()
