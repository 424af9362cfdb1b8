import difflib
import re

import pytest

from tests.ledger.samples import AVERAGING


def test_accepting_an_unchanged_text_changes_no_byte(project):
    before = project.ledger.read_bytes()
    assert project.command("accept", project.text)[0] == 0
    assert project.ledger.read_bytes() == before


def test_a_changed_figure_is_a_one_line_diff_and_comments_survive(project):
    project.edit("[[sentence]]", "# mine\n[[sentence]]", file=project.ledger)
    before = project.ledger.read_text(encoding="utf-8").splitlines()
    project.edit("0.854", "0.85")
    status, output = project.command("accept", project.text)
    added = [
        line
        for line in difflib.ndiff(before, project.ledger.read_text(encoding="utf-8").splitlines())
        if line[0] in "+-"
    ]
    assert (status, project.differences(), len(added)) == (0, [], 2)
    assert "four.sd was 0.854 and is now 0.85" in output
    assert 'was = "0.854"' in added[1]


def test_going_back_forgets_the_edit(project):
    before = project.ledger.read_bytes()
    for old, new in (("0.854", "0.9"), ("0.9", "0.854")):
        project.edit(old, new)
        project.command("accept", project.text)
    assert project.ledger.read_bytes() == before


def test_single_ids_and_dry_runs(project):
    project.edit("mean 3.5", "mean 3.50")
    project.edit("2.92", "2.917", count=2)
    project.command("accept", project.text, "--dry-run")
    assert len(project.differences()) == 3
    assert project.command("accept", project.text, "variance")[0] == 1
    assert project.differences() == [("changed", "mean")]


@pytest.mark.parametrize(
    ("old", "new"),
    [("typically", "usually"), (AVERAGING, ""), ("| four | 0.854 | 0.46% |\n", ""), ("is 1.5", "is small")],
)
def test_accept_settles_what_was_reworded_or_lost(project, old, new):
    project.edit(old, new)
    assert project.command("accept", project.text)[0] == 0
    assert project.differences() == []


@pytest.mark.parametrize(("old", "new"), [("is 2.92", "is 2.9"), (AVERAGING, AVERAGING * 2)])
def test_accept_never_guesses(project, old, new):
    before = project.ledger.read_bytes()
    project.edit(old, new)
    assert project.command("accept", project.text)[0] == 2
    assert project.ledger.read_bytes() == before


def test_a_new_figure_stays_open_until_excused(project):
    project.edit("by $n$.", "by $n$, or $1.5$.")
    assert project.command("accept", project.text)[0] == 1
    place = re.search(r"bind .* (\d+:\d+) --excuse", project.command("check", project.text)[1])[1]
    assert project.command("bind", project.text, place, "--excuse", "a joke")[0] == 0
    assert project.differences() == []


def test_accept_never_turns_a_false_figure_green(project):
    project.edit("0.08.", "0.04.")  # near enough for some seeds, which would be tolerated before an edit
    project.command("accept", project.text)
    assert project.audit()[1] == 1
    assert project.verdicts["guess_settles"] == "seed-dependent"


def test_turning_a_figure_into_a_bound_is_an_edit(project):
    project.edit("off by 0.08", "off by at least 0.08")
    for _ in range(2):
        project.command("accept", project.text)
    assert 'sense = "at least", was = "0.08"' in project.ledger.read_text(encoding="utf-8")


def test_binding_a_lost_figure_again_keeps_its_first_value(project):
    project.edit(
        "Its expected distance from the mean, $E|x - \\mu|$, is 1.5.", "Rolls stray 1.7 or thereabouts."
    )
    project.command("accept", project.text)
    assert project.command("bind", project.text, "11:13", "--figure", "distance")[0] == 0
    assert project.differences() == []
    assert 'was = "1.5"' in project.ledger.read_text(encoding="utf-8")


def test_a_repair_retires_the_finding_only_once_the_sentence_has_changed(project):
    assert project.command("accept", project.text, "--repaired", "averaging")[0] == 2
    project.edit("by $n$.", r"by $\sqrt{n}$.")
    assert project.command("accept", project.text, "--repaired", "averaging")[0] == 0
    assert project.audit("--lecture=dice.md", "-m", "not slow", "--runxfail")[1] == 0
    assert "averaging_divides_by_n" not in project.verdicts
    assert project.verdicts["averaging_divides_by_the_root"] == "holds"


def test_rewording_alone_keeps_the_finding(project):
    project.edit("divides the", "cuts the")
    project.command("accept", project.text)
    assert project.audit("--lecture=dice.md", "-m", "not slow")[1] == 0
    assert project.verdicts["averaging_divides_by_n"] == "refuted"


def test_removing_a_row_leaves_the_other_row_judged(project):
    project.edit("| pair | 1.208 | 16.7% |\n", "")
    project.edit(AVERAGING, "")
    project.command("accept", project.text)
    assert project.audit("--lecture=dice.md", "-m", "not slow")[1] == 0
    assert project.verdicts["table[4]"] == "holds"
    assert not {"table[2]", "averaging_divides_by_n"} & project.verdicts.keys()


def test_the_ledger_holds_no_words_of_the_text(project):
    project.ledger.unlink()
    project.command("init", project.text)
    project.command("bind", project.text, "22", "--statement", "s")
    project.command("bind", project.text, "--section", "Averaging dice", "--figure", "f")
    project.edit("divides the", "shrinks the")
    assert project.command("accept", project.text)[0] == 0
    ledger = project.ledger.read_text(encoding="utf-8")
    assert all(written in ledger for written in ('"3.5"', 'statements = ["s"]', "removed = true"))
    shared = {*re.findall("[a-z]{4,}", ledger)} & {*re.findall("[a-z]{4,}", project.text.read_text("utf-8"))}
    assert shared == {"dice", "title"}  # the file's name, and a key that both happen to have


@pytest.mark.parametrize(
    "words",
    [
        ["bind", "dice.md", "10:1", "--figure", "x"],
        ["bind", "dice.md", "999", "--statement", "x"],
        ["bind", "dice.md", "10:16", "--excuse", "hides a claimed figure"],
        ["bind", "dice.md", "10:16", "--figure", "a b"],
        ["bind", "dice.md", "22", "--statement", "mean"],
        ["accept", "dice.md", "no.such.id"],
        ["init", "dice.md"],
    ],
)
def test_refusals_change_nothing(project, words):
    before = project.ledger.read_bytes()
    status, output = project.command(*words)
    assert (status, output.count("\n"), project.ledger.read_bytes()) == (2, 1, before)


def test_a_figure_that_becomes_a_summary_takes_its_number_of_seeds_along(project):
    project.edit("is typically off by 0.08", "is off, over 8 seeds, by a median of 0.08")
    assert project.command("accept", project.text, "rolls", "error")[0] == 0
    assert 'statistic = "median", seeds = 8, was = "0.08"' in project.ledger.read_text(encoding="utf-8")
    project.edit("8 seeds", "80 seeds")
    assert project.differences() == [("changed", "error")]
