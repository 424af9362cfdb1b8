"""What `--changed` selects: whatever an edit touches, until it has been seen to pass."""

import re

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from lecture_audit.ledger.comparing import compare
from lecture_audit.plugin.plan import Passes
from lecture_audit.text.sentences import Text
from tests.ledger.planning import plan_of
from tests.ledger.samples import AVERAGING, LEDGER, NOTE, confirmed, through_its_file

CLAIM = '''

@claim.exact(top="top")
def test_top(top):
    """The top face is the printed one."""
    judge.exact(top, 6, "the top face")
'''


def run_by_changed(project):
    output, status = project.audit("--changed")
    return status, {
        name for name, verdict in project.verdicts.items() if verdict != "not-run"
    } if "Report:" in output else set()


def test_a_new_figure_is_judged_until_it_passes_and_then_no_longer(project):
    project.edit(AVERAGING, AVERAGING + "\nThe top face is 7.\n")
    assert project.command("bind", project.text, "24:17", "--figure", "top")[0] == 0
    project.add_claims(CLAIM)
    for _ in range(2):
        assert project.command("accept")[0] == project.command("check")[0] == 0
        assert run_by_changed(project) == (1, {"top"})
    project.edit("face is 7", "face is 6")
    project.command("accept")
    assert [run_by_changed(project) for _ in range(2)] == [(0, {"top"}), (0, set())]
    project.edit("(top, 6,", "(top, 5,", file=project.claims)
    assert run_by_changed(project) == (1, {"top"})


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["serial", "workers"])
def test_a_repair_that_a_whole_audit_has_passed_is_not_run_again(project, options):
    project.edit("by $n$.", r"by $\sqrt{n}$, which is 1.4 for a pair.")
    project.command("accept", project.text, "--repaired", "averaging")
    assert project.audit("-m", "not slow", *options)[1] == 0
    assert run_by_changed(project) == (0, set())
    project.edit("is 1.4", "is 1.5")
    project.command("accept")
    assert run_by_changed(project) == (1, {"averaging_divides_by_the_root"})


def test_a_reference_that_leads_astray_is_judged_even_once_accepted(project):
    project.command("bind", project.text, "35", "--statement", "summary")
    project.add_claims(
        '\nfrom lecture_audit import Pointers\n@claim.exact("summary", to=Pointers(to=("mean",)))\n'
        'def test_pointer(to):\n    """It points to one roll."""\n    judge.leads_there(to)\n'
    )
    assert run_by_changed(project)[0] == 0
    project.edit("see §1", "see §3")
    assert {state for state, _ in project.differences()} == {"changed"}
    project.command("accept")
    assert run_by_changed(project) == (1, {"pointer"})


@pytest.mark.parametrize(
    "narrowing",
    [["-m", "not slow"], ["-k", "one_roll"], ["-n", "2", "-k", "one_roll"], ["claims/dice.ledger.toml"]],
    ids=" ".join,
)
def test_a_touched_claim_that_a_selection_leaves_out_fails(project, narrowing):
    project.edit("is 1.5", "is 1.50")
    project.edit("off by 0.08", "off by 8")
    for _ in range(2):
        done = project.run("--changed", *narrowing)
        assert (done.returncode, "was not judged: dice §3 line 27" in done.stdout.decode()) == (1, True)
        project.command("accept")


def test_a_touched_claim_that_skips_itself_fails(project):
    project.edit("is 1.5", "is 1.6")
    project.edit("    judge.exact(mean,", "    pytest.skip()\n    judge.exact(mean,", file=project.claims)
    assert project.audit("--changed")[1] == 1


def test_a_selection_cannot_leave_out_what_the_author_has_to_settle(project):
    project.edit(AVERAGING, AVERAGING + "\nThe top face is 7.\n")
    output, status = project.audit("--changed", "-m", "slow")
    assert (status, "dice.md:24:17: new" in output) == (1, True)


def test_a_selection_or_a_listing_that_hides_no_edit_passes(project):
    project.edit("is 1.5", "is 1.50")
    assert [project.audit("--changed", *words)[1] for words in (["--co"], ["-m", "not slow"])] == [0, 0]


def as_first_audited(project, old, new):
    """Make an edit, and record it as if the text had always read so."""
    project.edit(old, new)
    assert project.command("accept", project.text, "distance")[0] == 0
    ledger = project.ledger.read_text(encoding="utf-8")
    project.ledger.write_text(re.sub(r', was = "[^"]*"|added = true\n', "", ledger), encoding="utf-8")


def test_a_bound_that_becomes_strict_is_judged_even_once_accepted(project):
    as_first_audited(project, "is 1.5", "is at most 1.5")
    project.edit("at most 1.5", "less than 1.5")
    assert project.command("accept", project.text, "distance")[0] == 0
    assert run_by_changed(project) == (1, {"one_roll"})


@pytest.mark.parametrize(("old", "new", "true"), [("2k", "2,000", 2400), ("1.5", "3/2", 1.52)])
@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_spelling_that_claims_more_precision_is_judged(project, old, new, true, is_accepted):
    project.edit("judge.exact(distance,", f"judge.exact(distance, {true} + 0 *", file=project.claims)
    as_first_audited(project, "is 1.5", f"is {old}")
    assert project.audit("-k", "one_roll")[1] == 0
    project.edit(f"is {old}", f"is {new}")
    assert project.command("accept" if is_accepted else "check")[0] == 0
    assert run_by_changed(project) == (1, {"one_roll"})


def test_a_claim_that_has_lost_one_of_its_figures_is_judged_even_once_accepted(project):
    project.edit(" and variance 2.92", "")
    project.edit("The variance of a single roll is 2.92 (see §1), and averaging shrinks it.", "")
    project.command("accept", project.text, "variance", "--cut")
    assert project.command("accept", project.text, "mean")[0] == 0
    assert [run_by_changed(project) for _ in range(2)] == [(0, {"one_roll"}), (0, set())]


SPELLINGS = [
    "2k",
    "2,000",
    "2e3",
    "2000.0",
    "3k",
    "1.5",
    "3/2",
    "150%",
    "1–2k",
    "1,000–2,000",
    "2 ± 1",
    "2 ± 1.0",
]
SPELLINGS += ["2 ± 1/2", "2 ± 0.5", "几千", "2,000–9,000", "7q", "small"]
LEADS = ["", "about ", "at most ", "less than ", "a median of ", "over 9 seeds a median of "]
figures = st.tuples(st.sampled_from(LEADS), st.sampled_from(SPELLINGS)).map("".join)


@settings(max_examples=200)
@given(st.lists(figures | st.sampled_from(SPELLINGS), min_size=2, max_size=4))
@example(["2 ± 0.5", "2 ± 1/2"])
@example(["2,000–9,000", "几千"])
@example(["2k", "3k", "2,000"])
@example(["about 2k", "3k", "2k"])
@example(["2k", "at most 3k", "at most 2k"])
def test_a_claim_is_due_whenever_it_receives_another_figure_than_at_first(spellings):
    first, *later = (Text(NOTE.replace("is 1.5", f"is {each}")) for each in spellings)
    ledger = confirmed(compare(LEDGER, first))
    wordings = [
        replace(each, added=False, numerals=tuple(replace(slot, was="") for slot in each.numerals))
        for each in ledger.wordings
        if not each.removed
    ]
    ledger = replace(ledger, wordings=tuple(wordings))
    assume(compare(ledger).has("distance"))
    audited = vars(compare(ledger).figure("distance"))
    for text in later:
        edited = compare(ledger, text)
        ledger = through_its_file(confirmed(edited))
        for each in (edited, compare(ledger, text)):
            is_the_same = vars(each.figure("distance")) | {"text": ""} == audited | {"text": ""}
            assert is_the_same or Passes().is_due(plan_of(each).cases["test_one_roll"])


def test_a_claim_on_a_stray_reference_is_run_again_only_when_the_sections_change(project):
    project.command("bind", project.text, "35", "--statement", "summary")
    project.add_claims(
        '\nfrom lecture_audit import Pointers\n@claim.exact("summary", to=Pointers(to=("averaging",)))\n'
        'def test_next(to):\n    """It is in the next one."""\n'
        '    judge.equal(int(to.found_in["averaging"]), 2, "its section")\n'
    )
    assert (project.audit("-m", "not slow")[1], run_by_changed(project)) == (0, (0, set()))
    project.edit("## 2.", "## 9.")
    project.command("accept")
    assert run_by_changed(project) == (1, {"next"})
