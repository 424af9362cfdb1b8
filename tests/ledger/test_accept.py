import difflib
import re
import shlex

import pytest

from lecture_audit.model.schema import Page, Results
from lecture_audit.plugin.coverage import add_document
from tests.ledger.planning import planned, standing
from tests.ledger.samples import AVERAGING, LEDGER, NOTE

LEDGER_IDS = [id for wording in LEDGER.wordings for id in wording.ids]


def test_accepting_an_unchanged_text_changes_no_byte(project):
    before = project.ledger.read_bytes()
    assert project.command("accept", project.text)[0] == 0
    assert project.ledger.read_bytes() == before


def test_a_changed_figure_changes_only_its_fingerprint_and_its_line_and_comments_survive(project):
    project.edit("[[sentence]]", "# mine\n[[sentence]]", file=project.ledger)
    before = project.ledger.read_text(encoding="utf-8").splitlines()
    project.edit("0.854", "0.85")
    status, output = project.command("accept", project.text)
    added = [
        line
        for line in difflib.ndiff(before, project.ledger.read_text(encoding="utf-8").splitlines())
        if line[0] in "+-"
    ]
    assert (status, project.differences(), len(added)) == (0, [], 4)
    assert "four.sd was 0.854 and is now 0.85" in output
    assert 'was = "0.854"' in added[-1]


def test_going_back_forgets_the_edit(project):
    before = project.ledger.read_bytes()
    for old, new in (("0.854", "0.9"), ("0.9", "0.854")):
        project.edit(old, new)
        project.command("accept", project.text)
    assert project.ledger.read_bytes() == before


def test_single_ids_and_dry_runs(project):
    project.edit("is 1.5", "is 1.50")
    project.edit("2.92", "2.917", count=2)
    project.command("accept", project.text, "--dry-run")
    assert len(project.differences()) == 3
    assert project.command("accept", project.text, "variance")[0] == 1
    assert project.differences() == [("changed", "distance")]


@pytest.mark.parametrize("old", [AVERAGING, "| four | 0.854 | 0.46% |\n"])
def test_only_cut_drops_an_entry(project, old):
    project.edit(old, "")
    before = project.differences()
    assert project.command("accept", project.text)[0] == 1
    assert project.command("accept", project.text, before[0][1])[0] == 2
    assert project.differences() == before
    assert project.command("accept", project.text, "--cut")[0] == 0
    assert project.differences() == []


@pytest.mark.parametrize(
    ("old", "new", "ids"),
    [
        ("typically", "never", ["rolls", "error"]),
        ("divides the", "multiplies the", ["averaging"]),
        ("is 1.5", "is small", ["distance", "--cut"]),
        (AVERAGING, "Only a square root is gained.\n", ["averaging"]),
    ],
)
def test_what_was_reworded_or_replaced_fails_until_it_is_accepted_by_name(project, old, new, ids):
    project.edit(old, new)
    before = project.differences()
    status, output = project.command("accept", "dice.md")
    assert (status, project.differences()) == (1, before)
    assert any(case.troubles for case in planned(project).cases.values())
    words = shlex.split(re.search(r"lecture-audit (accept .*)", output)[1])
    assert words == ["accept", "dice.md", *ids]
    assert (project.command(*words)[0], project.differences()) == (0, [])


def test_a_sentence_is_confirmed_for_each_of_its_entries(project):
    project.edit("is typically off", "is never off")
    assert project.command("accept", project.text, "error")[0] == 1
    assert project.differences() == [("reworded", "rolls")]
    project.forget_the_text()
    assert planned(project).cases["test_guess_settles"].troubles
    assert (project.command("accept", project.text, "rolls")[0], project.differences()) == (0, [])


@pytest.mark.parametrize(("old", "new"), [("is 2.92", "is 2.9"), ("is 1.5.", "is 1.5q.")])
def test_accept_never_guesses(project, old, new):
    project.edit(old, new)
    before = [each for each in project.differences() if each[0] != "changed"]
    for ids in ([], ["variance", "distance"]):
        assert project.command("accept", project.text, *ids)[0]
        assert project.differences() == before


def test_naming_an_entry_keeps_it_on_the_new_words_in_its_place_and_cutting_confirms_nothing(project):
    project.edit(AVERAGING, "Only a square root is gained.\n")
    project.edit("typically", "never")
    assert "text now: Only a square root" in project.command("accept", project.text, "averaging")[1]
    assert "test_averaging_divides_by_n" in standing(planned(project))
    assert project.command("accept", project.text, "rolls", "error", "--cut")[0] == 1
    assert project.differences() == [("reworded", "rolls"), ("reworded", "error")]


def test_an_unclaimed_copy_of_a_repaired_sentence_brings_its_finding_back(project):
    project.edit("Rolling more", f"{AVERAGING}\nRolling more")
    project.command("accept")
    project.edit(f"|\n\n{AVERAGING}", "|\n\n" + AVERAGING.replace("by $n$", "by its root"))
    assert "repaired, on your word" in project.command("accept", "dice.md", "--repaired=averaging")[1]
    assert "test_averaging_divides_by_n" in standing(planned(project))


@pytest.mark.parametrize("way", ["excuse it", "test the 7 at .*"])
@pytest.mark.parametrize("sentence", ["It is 7 or so.", AVERAGING])
def test_the_commands_for_a_new_numeral_run_as_pasted(project, way, sentence):
    project.edit(
        AVERAGING, AVERAGING + "It is 7 or so.\n" if "7" in sentence else sentence.replace(".", ", or 7.")
    )
    status, output = project.command("accept")
    assert status == 1
    assert project.command(*shlex.split(re.search(f"{way}: +lecture-audit (.*)", output)[1]))[0] == 0
    assert project.differences() == ([] if "7" in sentence else [("reworded", "averaging")])


def test_accept_never_turns_a_false_figure_green(project):
    project.add_claims("from lecture_audit import seed_dependent\nseed_dependent(test_guess_settles)\n")
    project.edit("0.08.", "0.03.")  # near enough for some seeds, which the mark would allow before an edit
    project.command("accept", project.text)
    assert project.audit()[1] == 1
    assert project.verdicts["guess_settles"] == "seed-dependent"


def test_turning_a_figure_into_a_bound_is_an_edit(project):
    project.edit("off by 0.08", "off by at least 0.08")
    for _ in range(2):
        project.command("accept", project.text, "error", "rolls")
    assert 'sense = "at least", was = "0.08"' in project.ledger.read_text(encoding="utf-8")


def test_binding_a_lost_figure_again_keeps_its_first_value(project):
    project.edit(
        "Its expected distance from the mean, $E|x - \\mu|$, is 1.5.", "Rolls stray 1.7 or thereabouts."
    )
    project.command("accept", project.text, "distance", "--cut")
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
    project.command("accept", project.text, "averaging")
    assert project.audit("--lecture=dice.md", "-m", "not slow")[1] == 0
    assert project.verdicts["averaging_divides_by_n"] == "refuted"


def test_removing_a_row_leaves_the_other_row_judged(project):
    project.edit("| pair | 1.208 | 16.7% |\n", "")
    project.edit(AVERAGING, "")
    project.command("accept", project.text, "--cut")
    assert project.audit("--lecture=dice.md", "-m", "not slow")[1] == 0
    assert project.verdicts["table[4]"] == "holds"
    assert not {"table[2]", "averaging_divides_by_n"} & project.verdicts.keys()


def test_the_ledger_holds_no_words_of_the_text(project):
    project.ledger.unlink()
    project.command("init", project.text)
    project.command("bind", project.text, "22", "--statement", "s")
    project.command("bind", project.text, "--section", "Averaging dice", "--figure", "f")
    project.edit("divides the", "shrinks the")
    assert project.command("accept", project.text, "s")[0] == 0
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


@pytest.mark.parametrize(
    "source",
    [NOTE[: NOTE.index("## 1.")], NOTE[: NOTE.index("## 2.")], "# Soup\n\nBoil 2 leeks. Add salt.\n"],
    ids=["a heading", "a half", "another note"],
)
def test_a_ruined_text_costs_no_entry(project, source):
    project.text.write_text(source, encoding="utf-8")
    for ids, expected in [([], 1), (LEDGER_IDS, 2)]:
        status, output = project.command("accept", project.text, *ids)
        assert (status, "--cut" in output) == (expected, True)
    project.forget_the_text()
    assert all(map(planned(project).audit.comparisons["dice"].has, LEDGER_IDS))


def test_a_deleted_sentence_brings_its_finding_back(project):
    first = standing(planned(project))
    project.edit(AVERAGING, "")
    project.command("accept", project.text, "--cut")
    assert "test_averaging_divides_by_n" not in standing(planned(project))
    project.text.write_text(NOTE, encoding="utf-8")
    assert standing(planned(project)) == first


def test_releasing_a_figure_and_binding_it_again_keeps_its_first_value(project):
    project.edit("0.08.", "0.04.")
    project.command("accept", project.text)
    assert project.command("bind", project.text, "--release", "error")[0] == 0
    assert project.command("bind", project.text, "27:49", "--figure", "error")[0] == 0
    assert planned(project).cases["test_guess_settles"].edited


def test_an_entry_whose_claim_is_retired_is_shown_as_unchecked_and_fails_nothing(project):
    project.edit(
        "After 2,000 rolls the guess is typically off by 0.08.", "After 2,000 rolls the guess is close."
    )
    project.command("accept", project.text, "error", "--cut")
    project.command("accept", project.text, "rolls")
    plan = planned(project)
    comparison = plan.audit.comparisons["dice"]
    assert plan.differences(comparison) == []
    assert {each.id for each in plan.notes(comparison) if each.id} == {"rate", "rolls"}
    results, page = Results(True, [], [], environment=None), Page()
    add_document(plan, comparison, results, page)
    assert results.coverage["dice"].excused == 1
    assert not {"rate", "rolls"} & {mark.entry for mark in page.texts["dice"].marks}


def test_an_audit_that_is_left_with_no_claims_fails(project):
    project.text.write_text(NOTE[: NOTE.index(" One roll")], encoding="utf-8")
    assert project.command("accept", project.text, "--cut")[0] == 0
    plan = planned(project)
    assert [each.message for each in plan.differences(plan.audit.comparisons["dice"])] == [
        "no claim is left, so nothing of dice is audited"
    ]


def test_each_edited_sentence_is_one_entry_with_a_next_step(project):
    project.edit("has mean 3.5 and variance 2.92,", "has a mean of 3.6 and a variance of 2.92, or 7,")
    project.edit("makes the average steadier", "makes the average less steady")
    project.edit("a hundredth", "a tenth")
    for command in (["check"], ["accept", "--dry-run"]):
        output = project.command(*command, "dice.md")[1]
        entries = re.split(r"\n(?=\S)", output.strip())
        entries.sort(key=lambda each: re.search(r"dice.md:(\d+)", each)[1])
        assert [re.search(r"dice.md:(\d+)", each)[1] for each in entries] == ["10", "15", "26"]
        assert all("lecture-audit " in each for each in entries[::2])
    assert "a setting: rate = 0.01" in project.command("check", "dice.md")[1]


def test_saving_the_ledger_does_not_accept_a_changed_reference(project):
    project.edit("see §1", "see §2")
    project.command("accept", project.text, "faces")
    assert project.differences() == [("changed", "variance")]


def test_a_printed_command_confirms_only_the_sentence_that_it_is_shown_with(project):
    project.edit("One roll has", "A roll has")
    project.edit("The variance of a single", "The mean of a single")
    words = shlex.split(re.search(r"lecture-audit (accept .*)", project.command("check", "dice.md")[1])[1])
    assert project.command(*words)[0] == 1
    assert project.command("check", "dice.md")[1].startswith("dice.md:35:1: reworded")
    assert project.command("accept", "dice.md", "variance", "--at=1:1")[0] == 2


def test_a_sentence_that_is_rewritten_and_moved_keeps_its_claims(project):
    project.edit(AVERAGING, "")
    project.edit(
        "Rolling more", "The spread of a mean of $n$ throws is that of one over $n$.\n\nRolling more"
    )
    for _ in range(2):
        status, output = project.command("accept", "dice.md")
        assert (status, project.differences()) == (1, [("lost", "averaging")])
    assert "--repaired" not in output  # Nothing stands in its place, so that command would fail.
    assert (project.command("accept", "dice.md", "--cut")[0], project.differences()) == (0, [])


def test_binding_a_known_id_shows_what_it_is_taken_to_mean(project):
    project.command("bind", "dice.md", "--release", "distance")
    project.edit("Its expected distance", "Its greatest distance")
    assert "we test: " in project.command("bind", "dice.md", "11:57", "--figure", "distance")[1]


def test_undoing_an_added_repair_retires_nothing(project):
    added = r" More exactly, the divisor is $\sqrt{n}$."
    project.edit("by $n$.", f"by $n$.{added}")
    assert project.command("accept", "dice.md", "--repaired=averaging")[0] == 0
    project.edit(added, "")
    status, output = project.command("accept", "dice.md", "--cut")
    assert (status, "retired" in output) == (0, False)
    assert "the repair of averaging is gone" in output
    assert "test_averaging_divides_by_n" in standing(planned(project))


def test_a_repair_elsewhere_confirms_no_entry_that_was_named_for_one_place(project):
    for line, id in [("15", "averaging"), ("15", "spread"), ("22", "spread")]:
        project.command("bind", "dice.md", line, "--statement", id)
    project.edit("steadier", "wilder")
    project.edit("by $n$.", r"by $\sqrt{n}$.")
    assert project.command("accept", "dice.md", "spread", "--repaired=averaging", "--at=22:1")[0] == 1
    assert project.differences() == [("reworded", "averaging"), ("reworded", "spread")]
    assert project.command("check")[1].startswith("dice.md:15:1: reworded")
