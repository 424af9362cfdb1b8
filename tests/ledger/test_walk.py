"""`lecture-audit accept` on a terminal."""

import os
import select
import subprocess
import sys

import click
import pytest

from lecture_audit.cli.arguments import PARSER
from lecture_audit.cli.walk import walk
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import find_suite
from tests.conftest import COMMAND
from tests.ledger.planning import planned, standing
from tests.ledger.samples import AVERAGING

FALSE = "test_averaging_divides_by_n"


@pytest.fixture
def typing(project, monkeypatch):
    """Walk with these keys and lines. It gives the exit status and what was shown."""

    def type_in(*answers):
        left = list(answers)
        monkeypatch.setattr(click, "getchar", lambda: left.pop(0))
        monkeypatch.setattr(click, "prompt", lambda question: left.pop(0))
        status = walk(find_suite(), None, PARSER)
        assert not left
        return status, project.capsys.readouterr().out

    return type_in


def test_it_shows_the_changed_words_and_what_we_test(project, typing):
    project.commit()
    project.edit("is typically off", "is never off")
    project.commit()  # The old words are then one commit further back.
    status, shown = typing("y")
    assert "the guess is [-typically-]{+never+} off by 0.08." in shown
    assert "we test:  After the stated number of rolls" in shown
    assert (status, project.differences()) == (0, [])


@pytest.mark.parametrize("last", ["s", "q"])
def test_no_other_key_confirms(project, typing, last):
    project.edit("is typically off", "is never off")
    before = project.ledger.read_bytes()
    assert (typing("\r", " ", "n", "r", last)[0], project.ledger.read_bytes()) == (1, before)


def test_a_days_edits_take_one_key_each(project, typing):
    project.edit("has 6 faces", "has 8 faces")
    project.edit("Its expected distance from the mean, $E|x - \\mu|$, is 1.5.\n", "")
    project.edit("steadier", "calmer")
    project.edit("by $n$.", r"by $\sqrt{n}$, which is 1.4 for a pair.")
    project.edit("## 4.", "It takes 3 minutes, and gives 0.37.\n\n## 4.")
    status, shown = typing("y", "d", "r", "e", "It is a guess.", "f", "bias")
    assert "offered for averaging: Averaging $n$ dice divides the standard deviation by $\\sqrt{n}$" in shown
    assert "which is … for a pair" in shown
    assert (status, project.command("check")) == (0, (0, ""))
    plan = planned(project)
    assert (FALSE in standing(plan), plan.audit.comparisons["dice"].figures["bias"]) == (False, "0.37")


def test_skipping_one_change_keeps_the_others(project, typing):
    project.edit("has 6 faces", "has 8 faces")
    project.edit("is typically off", "is never off")
    project.edit("## 4.", "It is 3 or 4.\n\n## 4.")
    assert typing("y", "s", "s", "e", "why")[0] == 1
    assert project.differences() == [("reworded", "rolls"), ("reworded", "error"), ("new", None)]


@pytest.mark.parametrize(
    ("key", "is_faulted", "is_there"), [("y", True, True), ("r", False, True), ("d", False, False)]
)
def test_a_sentence_rewritten_past_recognition(project, typing, key, is_faulted, is_there):
    project.edit(AVERAGING, "Only a square root is gained.\n")
    assert typing(key)[0] == 0
    plan = planned(project)
    assert (FALSE in standing(plan), plan.audit.comparisons["dice"].has("averaging")) == (
        is_faulted,
        is_there,
    )


@pytest.mark.parametrize(("key", "is_faulted"), [("r", False), ("n", True)])
def test_an_added_sentence_may_be_the_repair(project, typing, key, is_faulted):
    project.edit(AVERAGING, AVERAGING + "More exactly, it is by the root of that.\n")
    assert (typing(key)[0], FALSE in standing(planned(project))) == (0, is_faulted)


def test_one_of_two_numerals_is_chosen_by_its_key(project, typing):
    project.edit("off by 0.08", "off by 0.08 or 0.08")
    assert typing("2", "y", "e", "a repeat")[0] == 0
    assert planned(project).audit.comparisons["dice"].figures["error"] == "0.08"


def test_a_refusal_is_shown_and_the_question_is_asked_again(project, typing):
    project.edit("## 4.", "It gives 0.37.\n\n## 4.")
    status, shown = typing("f", "a b", "f", "ab")
    assert (status, "is not an id" in shown) == (0, True)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no pseudo-terminals")
@pytest.mark.parametrize(("key", "status"), [(b"y", 0), (b"\x03", 130)])
def test_through_a_real_terminal(project, key, status):
    project.edit("is typically off", "is usually off")
    ours, theirs = os.openpty()
    process, shown = subprocess.Popen([COMMAND, "accept"], stdin=theirs, stdout=theirs, stderr=theirs), b""
    while b"quit" not in shown:
        assert select.select([ours], [], [], 60)[0]
        shown += os.read(ours, 4096)
    while process.poll() is None:  # A key that comes before the terminal is ready for it is thrown away.
        os.write(ours, key)
        select.select([], [], [], 0.2)
    assert (process.returncode, bool(project.differences())) == (status, bool(status))


def test_dropping_a_figure_does_not_confirm_the_rest_of_its_sentence(project, typing):
    project.edit("has mean 3.5 and variance", "has no variance of")
    assert typing("d", "s")[0] == 1
    assert project.differences() == [("reworded", "variance")]


def test_the_end_of_a_long_sentence_is_shown_before_it_is_confirmed(project, typing):
    project.edit("off by 0.08.", f"off by 0.08, <!-- audit: error -->{'and on ' * 100}or so nobody thinks.")
    assert "or so nobody thinks" in typing("q")[1]
    assert "or so nobody thinks" in project.command("check")[1]


def test_confirming_new_words_leaves_a_skipped_sentence_with_the_same_entry(project, typing):
    project.command("bind", "dice.md", "15", "--statement", "averaging")
    project.edit("steadier", "wilder")
    project.edit(AVERAGING, "Only a square root is gained.\n")
    assert typing("s", "y")[0] == 1
    assert project.differences() == [("reworded", "averaging")]
    assert project.command("check")[1].startswith("dice.md:15:1: reworded")


def test_one_repaired_sentence_is_enough_where_the_offer_says_that_the_rest_stands(project, typing):
    project.command("bind", "dice.md", "15", "--statement", "averaging")
    offers = project.ledger.with_name("dice.repairs.toml")
    project.edit('of = ["averaging"]', 'rest_stands = true\nof = ["averaging"]', file=offers)
    project.edit("by $n$.", r"by $\sqrt{n}$.")
    assert (typing("r")[0], FALSE in standing(planned(project))) == (0, False)


def test_a_key_confirms_no_words_that_were_saved_after_the_question(project, monkeypatch):
    project.edit("is typically off", "is usually off")
    before = project.ledger.read_bytes()
    monkeypatch.setattr(click, "getchar", lambda: project.edit("usually", "never") or "y")
    with pytest.raises(Unusable, match="changed meanwhile"):
        walk(find_suite(), None, PARSER)
    assert project.ledger.read_bytes() == before


@pytest.mark.parametrize("keys", ["r", "3r", "4r"])
def test_one_sentence_may_repair_two_findings_at_once_or_in_turn(project, typing, keys):
    project.command("bind", "dice.md", "22", "--statement", "spread")
    offers = project.ledger.with_name("dice.repairs.toml")
    project.edit("[[repair]]", '[[repair]]\nof = ["spread"]\nwording = "less"\n[[repair]]', file=offers)
    project.edit("by $n$.", r"by $\sqrt{n}$, which is 1.4 for a pair.")
    assert typing(*keys)[0] == 0
    assert all(map(planned(project).audit.comparisons["dice"].repaired, ["averaging", "spread"]))
