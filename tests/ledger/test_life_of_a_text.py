"""Any run of edits, deletions, restorations, accepts and repairs of the example note."""

from contextlib import suppress
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from msgspec.structs import replace

from lecture_audit.ledger import accepting, repairs
from lecture_audit.ledger.binding import Binder
from lecture_audit.ledger.changes import changes
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.repairing import find_repairs
from lecture_audit.model.errors import Unusable
from lecture_audit.plugin.plan import Passes
from lecture_audit.text.sentences import Text
from tests.conftest import ROOT
from tests.ledger.planning import passes, plan_of, standing
from tests.ledger.samples import AVERAGING, LEDGER, NOTE, through_its_file

REPAIRS = repairs.load(ROOT / "examples/claims/dice.repairs.toml")
REPAIRED = AVERAGING.replace("$n$.", r"$\sqrt{n}$, which is 1.4 for a pair.").strip()
FALSE = AVERAGING.strip()
FORMS = {  # of each part of the note; any may also be deleted
    FALSE: [
        FALSE.replace("divides", "cuts"),
        FALSE.replace("by $n$", "by $n^2$"),
        REPAIRED,
        REPAIRED.replace("1.4", "1.7"),
        REPAIRED.replace("divides", "reduces"),
        f"{FALSE} {FALSE}",
        "Only a square root is gained.",
        f"{FALSE} In truth it is{REPAIRED[REPAIRED.index(' by') :]}",
    ],
    "A fair die has 6 faces.": ["A fair die has 8 faces.", "Any fair die has 6 faces."],
    "One roll has mean 3.5 and variance 2.92, whatever the rolls before it were.": [
        "One roll has mean 3.6 and variance 2.92, whatever the rolls before it were.",
        "One roll has mean 3.5. Its variance is 2.92, whatever the rolls before it were.",
        "One roll has mean 3.5, whatever the rolls before it were.",
    ],
    "| pair | 1.208 | 16.7% |\n": ["| pair | 1.21 | 17% |\n", "| a couple | 1.208 | 16.7% |\n"],
    "Start from a guess of zero, and after each roll move a hundredth of the way towards it.": [
        "Start from a guess of zero, and after each roll move a tenth of the way towards it."
    ],
    "After 2,000 rolls the guess is typically off by 0.08.": [
        "After 3,000 rolls the guess is typically off by 0.08.",
        "After 2,000 rolls the guess is typically off by at most 0.08.",
        "After 2,000 rolls the guess is typically off by a little.",
    ],
    "The variance of a single roll is 2.92 (see §1), and averaging shrinks it.": [
        "The variance of a single roll is 2.9 (see §1), and averaging shrinks it.",
        "The variance of a single roll is 2.92 (see §1), and averaging shrinks it by 7.",
    ],
}
PARTS = st.sampled_from([FALSE, FALSE, *FORMS])
IDS = [id for wording in LEDGER.wordings for id in wording.ids]
ORIGINAL, PATH = Text(NOTE), Path("dice.md")
FIRST = standing(plan_of(compare(LEDGER, ORIGINAL)))
FINDINGS = {id: finding for id, (finding, _) in FIRST.items()}


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.ledger, self.forms, self.text = replace(LEDGER, repairs=REPAIRS), {}, ORIGINAL
        self.passes = Passes()

    def write(self, part, form):
        self.forms[part], source = form, NOTE
        for old, new in self.forms.items():
            source = source.replace(old, new)
        self.text = Text(source)

    def accepted(self, text, ids=(), repaired=(), cut=False):
        """The ledger after `accept`, through its file."""
        comparison = compare(self.ledger, text, PATH, repaired)
        named = [*ids, *repaired]
        chosen = accepting.with_entries(comparison, named) if named else accepting.routine(comparison, cut)
        repairs = find_repairs(comparison, repaired, rest_stands=False)
        return replace(through_its_file(accepting.accept(comparison, chosen, ids, repairs)), repairs=REPAIRS)

    def changed_passes(self):
        """Whether `--changed` passes. It remembers what has passed, as the command does."""
        comparison = compare(self.ledger, self.text, PATH)
        plan = plan_of(comparison)
        results = {
            case: passes(case) for case in map(plan.cases.get, standing(plan)) if self.passes.is_due(case)
        }
        for case, has_passed in results.items():
            self.passes.note(case, has_passed)
        return all(results.values()) and not any(each.needs_author for each in plan.differences(comparison))

    @rule(part=PARTS, index=st.integers(0, 7))
    def edit(self, part, index):
        self.write(part, FORMS[part][index % len(FORMS[part])])

    @rule(part=PARTS)
    def delete(self, part):
        self.write(part, "")

    @rule(part=PARTS)
    def restore(self, part):
        self.write(part, part)

    @rule(cut=st.booleans())
    def accept(self, cut):
        with suppress(Unusable):
            self.ledger = self.accepted(self.text, cut=cut)

    @rule(ids=st.sampled_from([IDS, *([id] for id in IDS)]) | st.just(IDS))
    def accept_by_name(self, ids):
        with suppress(Unusable):
            self.ledger = self.accepted(self.text, ids)

    @rule(id=st.sampled_from(["distance", "pair.sd"]))
    def bind_a_new_numeral(self, id):
        comparison = compare(self.ledger, self.text, PATH)
        new_ones = [each for each in comparison.differences if each.state == "new" and each.line > 22]
        for new in new_ones[:1]:
            with suppress(Unusable):
                binder = Binder(comparison)
                binder.figure(new.numeral, id)
                self.ledger = replace(through_its_file(binder.ledger()), repairs=REPAIRS)

    @rule(form=st.sampled_from([None, *FORMS[FALSE]]))
    def repair(self, form):
        if form:
            self.write(FALSE, form)
        with suppress(Unusable):
            self.ledger = self.accepted(self.text, repaired=["averaging"])

    @invariant()
    def the_original_text_brings_back_the_original_claims_and_findings(self):
        for ledger in (self.ledger, self.accepted(ORIGINAL, cut=True)):
            comparison = compare(ledger, ORIGINAL, PATH)
            plan = plan_of(comparison)
            assert {id: finding for id, (finding, _) in standing(plan).items()} == FINDINGS
        assert (standing(plan), comparison.differences) == (FIRST, ())

    @invariant()
    def when_check_passes_the_audit_has_no_fault_of_bookkeeping(self):
        comparison = compare(self.ledger, self.text, PATH)
        plan = plan_of(comparison)
        for change in changes(comparison, plan.audit.suite, [*comparison.differences, *comparison.notes]):
            assert str(change)
        for each in [] if comparison.differences else [comparison, compare(self.accepted(self.text))]:
            plan = plan_of(each)
            assert not plan.differences(each) or not standing(plan)
            for case in (plan.cases[id] for id in standing(plan)):
                assert not case.troubles
                assert all(each.where(id.partition(":")[2]) for id in case.declared.references)

    @invariant()
    def when_check_and_changed_pass_so_does_the_whole_audit(self):
        comparison = compare(self.ledger, self.text, PATH)
        if self.changed_passes() and not comparison.differences:
            plan = plan_of(comparison)
            assert all(passes(plan.cases[id]) for id in standing(plan))

    @invariant()
    def the_false_sentence_never_goes_without_its_finding(self):
        if self.forms.get(FALSE, FALSE) == FALSE:
            assert "test_averaging_divides_by_n" in standing(plan_of(compare(self.ledger, self.text, PATH)))


TestLife = Life.TestCase
# Shrinking a failure would take minutes, and fifteen steps can be read as they are.
TestLife.settings = settings(max_examples=30, stateful_step_count=15, phases=[Phase.generate])
