"""A sentence that is put after another may no longer mean its claim."""

import pytest

from lecture_audit.ledger.comparing import compare
from lecture_audit.text.sentences import Text
from tests.ledger.samples import AVERAGING, DOCUMENTS, LEDGER, NOTE

DISTANCE = "Its expected distance from the mean, $E|x - \\mu|$, is 1.5.\n"
# "Its" now speaks of the guess, and no longer of one roll.
MOVED = NOTE.replace(DISTANCE, "").replace("off by 0.08.\n", f"off by 0.08.\n{DISTANCE}")


def unconfirmed(ledger, source):
    return {each.id for each in compare(ledger, Text(source)).notes if each.state == "unconfirmed"}


def test_a_sentence_in_another_paragraph_does_not_hold_until_it_is_confirmed(project):
    project.edit(NOTE, MOVED)
    assert project.differences() == []
    assert project.audit("--lecture=dice.md", "--changed")[1] == 1
    assert [name for name, claim in project.by_name.items() if claim["failed"]] == ["one_roll"]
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
    assert project.command(*saving)[0] == 0
    assert "distance has been reworded or moved" in project.command("check", "dice.md")[1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (DISTANCE, f"Dice are old. {DISTANCE}"),
        (DISTANCE, f"\n{DISTANCE}"),
        ("One roll has mean 3.5 and variance 2.92, whatever the rolls before it were.\n", ""),
        ("whatever the rolls", "no matter what the rolls"),
        (AVERAGING, f"Dice are old. {AVERAGING}"),
    ],
)
def test_adding_cutting_or_rewording_a_neighbour_is_no_move(old, new):
    assert old in NOTE
    assert unconfirmed(LEDGER, NOTE.replace(old, new)) == set()


@pytest.mark.parametrize(("ledger", "source"), DOCUMENTS)
def test_swapping_sentences_of_two_paragraphs_is_noticed(ledger, source):
    reading = compare(ledger, Text(source))
    later = [each for each in reading.matches if each.record.ids and each.sentence.continues]
    (first, second), ids = (each.sentence for each in (later[0], later[-1])), later[-1].record.ids
    (a, b), (c, d) = reading.text.span(first), reading.text.span(second)
    swapped = f"{source[:a]}{source[c:d]}{source[b:c]}{source[a:b]}{source[d:]}"
    after = compare(ledger, Text(swapped))
    assert {*ids} <= {each.id for each in (*after.notes, *after.differences)}
    assert unconfirmed(ledger, source) == set()
