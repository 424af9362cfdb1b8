"""Repairing a finding, and the wordings that the built-in suite offers."""

import re
import shlex
import shutil

import pytest

from lecture_audit import judge
from lecture_audit.judge import evidence
from lecture_audit.judge.cells import judge_quotation
from lecture_audit.ledger import documents
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.repairing import offered_numerals
from lecture_audit.ledger.repairs import BLANK
from lecture_audit.model.suite import Suite
from lecture_audit.plugin.coverage import sentence_coverage
from lecture_audit.text.sentences import Text
from tests.conftest import ROOT
from tests.ledger.planning import claims_in, planned, standing
from tests.ledger.samples import AVERAGING

FALSE, TRUE = "test_averaging_divides_by_n", "test_averaging_divides_by_the_root"
ROOT_OF_N = r"by $\sqrt{n}$, which is 1.4 for a pair."
IN_WORDS = {
    2: "twice|two",
    3: "three",
    0.75: "three quarters",
    100: "a hundred",
    1000: "a thousand",
    0.5: "half",
    1: "one",
}


def offer(project, source):
    project.ledger.with_name("dice.repairs.toml").write_text(f"[[repair]]\n{source}\n", encoding="utf-8")


def repair(project, *more):
    return project.command("accept", project.text, "--repaired", "averaging", *more)


def test_a_repaired_sentence_is_judged_by_its_correction_numbers_included(project):
    project.edit("by $n$.", ROOT_OF_N)
    assert "accept dice.md --repaired=averaging" in project.command("check", "dice.md")[1]
    assert repair(project)[0] == 0
    plan = planned(project)
    correction = plan.cases[TRUE]
    assert (FALSE in standing(plan), correction.repairs, correction.edited) == (
        False,
        ("averaging.repaired",),
        True,
    )
    assert correction.measured == (("averaging.repaired.divisor", "the divisor for two dice"),)


@pytest.mark.parametrize(("power", "status"), [("1/2", 0), ("1/3", 1)])
def test_only_a_numeral_that_the_wording_has_is_covered(project, power, status):
    offer(project, 'of = ["averaging"]\nwording = "by $1/2$ of it"')
    project.edit("by $n$.", f"by ${power}$ of it.")
    assert repair(project)[0] == status
    assert project.command("bind", project.text, "22:55", "--constant")[0] == 2 * status
    assert project.command("bind", project.text, "22", "--statement", "averaging")[0] == 0
    assert project.differences() == [("new", None)] * status


def test_a_numeral_is_a_measured_value_only_after_the_wordings_own_words(project):
    project.edit("by $n$.", "by $1.4 n$.")
    assert (repair(project)[0], project.differences()) == (1, [("new", None)])


def test_a_constant_that_the_repair_changes_is_not_taken_on_trust(project):
    project.edit("by $n$.", "by $3 n$.")
    assert project.command("bind", project.text, "22:55", "--constant")[0] == 0
    assert project.command("accept", project.text, "averaging")[0] == 0
    offer(project, 'of = ["averaging"]\nwording = "by its root"')
    project.edit("by $3 n$.", "by $4 n$.")
    assert (repair(project)[0], project.differences()) == (1, [("new", None)])


def test_an_added_sentence_is_a_repair_for_as_long_as_it_stands(project):
    added = f"More exactly, it is {ROOT_OF_N}\n"
    project.edit(AVERAGING, AVERAGING + added)
    assert "repaired, on your word: averaging: More exactly" in repair(project)[1]
    plan = planned(project)
    assert (FALSE in standing(plan), bool(plan.cases[TRUE].measured), project.differences()) == (
        False,
        True,
        [],
    )
    assert sentence_coverage(plan, plan.audit.comparisons["dice"]).repaired == 1
    project.edit(added, "")
    assert {state for state, _ in project.differences()} == {"lost"}
    assert project.command("accept", "--cut")[0] == 0
    assert FALSE in standing(planned(project))


def test_of_two_new_sentences_neither_is_guessed_to_be_the_repair(project):
    project.edit(AVERAGING, f"{AVERAGING}Dice are old. It is really the root.\n")
    assert repair(project)[0] == 2
    assert "on your word: averaging: It is really the root." in repair(project, "--at=23:15")[1]


def test_a_new_sentence_in_another_section_is_no_repair(project):
    project.edit("## 4. Summary\n", "## 4. Summary\n\nIt is really the root.\n")
    assert repair(project)[0] == 2


def test_a_repair_stands_beside_another_claim_which_is_confirmed_by_name(project):
    project.command("bind", project.text, "22", "--statement", "rate")
    project.edit("by $n$.", ROOT_OF_N)
    assert "accept dice.md rate --repaired=averaging" in project.command("check")[1]
    assert (repair(project)[0], project.differences()) == (1, [("reworded", "rate")])
    assert project.command("accept", "dice.md", "rate")[0] == 0
    assert FALSE not in standing(planned(project))


def test_a_repair_of_what_has_no_finding_fails_the_audit(project):
    project.edit("a hundredth", "a tenth")
    project.command("accept", project.text, "--repaired", "rate")
    plan = planned(project)
    assert [each.id for each in plan.differences(plan.audit.comparisons["dice"])] == ["rate.repaired"]


@pytest.mark.parametrize(
    ("printed", "on_record", "holds"),
    [(0.3, False, True), (0.9, False, False), (0.7, True, True), (0.1, True, False)],
)
def test_a_quoted_measurement_is_the_median_of_our_runs_and_the_records(printed, on_record, holds):
    recorded = [0.1, 0.2, 0.25, *(0.7 + each / 100 for each in range(9))] if on_record else []
    with evidence.collecting(evidence.Evidence(range(5), len(recorded))) as shown:
        judge.conclusion(judge.compare([0.1, 0.2, 0.3, 0.8, 0.9, *recorded], "<", 5, "error"))
        judge_quotation(Figure("x.repaired.error", str(printed), printed, printed, 0.1), shown.checks[0])
    assert (shown.verdict == "holds", len(shown.checks[-1].runs)) == (holds, 17 if on_record else 5)


def test_a_repair_accepts_no_other_rewording(project):
    project.edit("by $n$.", ROOT_OF_N)
    project.edit("typically", "usually")
    assert repair(project)[0] == 1
    assert project.differences() == [("reworded", "rolls"), ("reworded", "error")]


@pytest.mark.parametrize("accepted", [False, True])
def test_the_finding_returns_with_its_wording(project, accepted):
    first = standing(planned(project))
    project.edit("by $n$.", ROOT_OF_N)
    repair(project)
    project.edit(ROOT_OF_N, "by $n$.")
    if accepted:
        assert project.command("accept", project.text)[0] == 0
    assert standing(planned(project)) == first


def test_a_reworded_repair_is_confirmed_by_name(project):
    project.edit("by $n$.", ROOT_OF_N)
    repair(project)
    project.edit("which is", "which comes to")
    assert project.command("accept", project.text, "averaging")[0] == 0
    plan = planned(project)
    assert (FALSE in standing(plan), plan.cases[TRUE].troubles) == (False, [])


def test_a_sentence_rewritten_past_recognition_can_be_repaired(project):
    project.edit(AVERAGING, "Only a square root is gained.\n")
    assert "--repaired=averaging" in project.command("check", project.text)[1]
    assert (repair(project)[0], FALSE in standing(planned(project))) == (0, False)


def test_a_statements_other_sentence_must_be_changed_or_be_said_to_stand(project):
    project.command("bind", project.text, "15", "--statement", "averaging")
    assert repair(project, "--rest-stands")[0] == 2
    project.edit("by $n$.", ROOT_OF_N)
    status, output = repair(project)
    assert (status, "line 15" in output, "--rest-stands" in output) == (2, True, True)
    assert (repair(project, "--rest-stands")[0], FALSE in standing(planned(project))) == (0, False)
    project.edit(ROOT_OF_N, "by $n$.")
    assert FALSE in standing(planned(project))


@pytest.mark.parametrize("new", ["typically off by 0.07", "usually off by 0.07"])
def test_a_repaired_figure_that_is_still_printed_has_to_hold(project, new):
    project.edit("typically off by 0.08", new)
    assert project.command("accept", project.text, "rolls", "--repaired", "error")[0] == 0
    assert standing(planned(project))["test_guess_settles"] == (False, True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('of = ["x"]', "wording"),
        ('of = ["x"]\nwording = "y"\nmeasured.z = "w"', "{{z}}"),
        ("of = [", "damaged"),
    ],
)
def test_a_damaged_file_of_repairs_is_named(project, source, cause):
    offer(project, source)
    status, output = project.command("check", project.text)
    assert (status, "dice.repairs.toml" in output, cause in output) == (2, True, True)


@pytest.fixture(scope="module", params=["claims", "examples/claims"])
def offers(request):
    """Each claim with a finding: its correction, and the repairs for it. And all the ledgers."""
    ledgers = {each.name: each for each in documents.ledgers_in(Suite(ROOT / request.param))}
    found = {}
    for path in (ROOT / request.param).rglob("test_*.py"):
        for name, (test, findings) in claims_in(path).items():
            main = {*(test.declared.statements[:1] or test.declared.entries)}
            repairs = [each for each in ledgers[test.declared.document].repairs if main & {*each.of}]
            # An author need not reword a result that only our runs failed to show.
            for finding in (each for each in findings if repairs or each["verdict"] == "refuted"):
                found[name] = claims_in(path)[finding["correction"]][0], repairs, path
    return found, ledgers


def test_every_refutation_has_one_wording_and_every_wording_a_finding(offers):
    found, ledgers = offers
    assert found
    assert [name for name, (_, repairs, _) in found.items() if len(repairs) != 1] == []
    used = {repair for _, repairs, _ in found.values() for repair in repairs}
    assert [each.of for ledger in ledgers.values() for each in ledger.repairs if each not in used] == []


def test_a_wording_prints_only_what_its_correction_states_or_measures(offers):
    for correction, repairs, path in offers[0].values():
        statement = " ".join(correction.__doc__.split())
        stated = {n.value.low for sentence in Text(statement).sentences for n in sentence.numerals}
        stated |= {value for value, words in IN_WORDS.items() if re.search(rf"\b(?:{words})\b", statement)}
        for repair in repairs:
            assert len(Text(BLANK.sub("1.5", repair.wording)).sentences) == 1, repair.of
            for numeral, _, figure in offered_numerals(repair):
                assert not numeral.meaning.unclear, repair.of
                assert figure or numeral.value.low in stated, (repair.of, numeral.printed)
            functions = path.read_text(encoding="utf-8").split("\n\n\n")
            own = [
                each for each in functions if "def test_" not in each or f"def {correction.__name__}(" in each
            ]
            for what in repair.measured.values():
                assert f'"{what}"' in "".join(own), (repair.of, what)


def test_neither_a_move_nor_the_return_of_the_faulted_wording_is_a_repair(project):
    project.edit("by $n$.", ROOT_OF_N)
    repair(project)
    project.edit(ROOT_OF_N, "by $n$.")
    assert repair(project)[0] == 2
    shutil.copyfile(ROOT / "examples/claims/dice.ledger.toml", project.ledger)
    project.edit(AVERAGING, "")
    project.edit("is 1.5.", f"is 1.5. {AVERAGING}")
    assert (project.differences(), repair(project)[0]) == ([("reworded", "averaging")], 2)


def test_of_several_additions_the_author_names_the_repair(project):
    correction = r"It is $\sqrt{n}$, which is 1.4 for a pair."
    project.edit("by $n$.", "by $n$.\n\nThat is the rule.\n\nSo it goes.")
    assert project.command("accept", "dice.md")[0] == 0
    project.edit("the rule.", "the rule. Dice are fun.")
    project.edit("So it goes.", f"So it goes. {correction}")
    assert project.command("accept", "dice.md", "--repaired=averaging")[0] == 2
    offered = re.search(r"repairs averaging: lecture-audit (.*)", project.command("check", "dice.md")[1])
    status, output = project.command(*shlex.split(offered[1]))
    assert (status, "true instead: " in output) == (0, True)
    assert f"on your word: averaging: {correction}" in output
