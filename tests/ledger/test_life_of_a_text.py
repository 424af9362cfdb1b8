"""Any run of edits, deletions, restorations, accepts and repairs of the example note."""

from contextlib import suppress
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from msgspec.structs import replace

from lecture_audit.ledger import accepting, repairs, storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.explain import by_sentence, explain_entry
from lecture_audit.model.errors import Unusable
from lecture_audit.text.sentences import Text
from tests.conftest import ROOT
from tests.ledger.planning import plan_of, standing
from tests.ledger.samples import AVERAGING, LEDGER, NOTE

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
ORIGINAL, PATH = Text(NOTE), Path("dice.md")
FIRST = standing(plan_of(compare(LEDGER, ORIGINAL)))


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.ledger, self.forms, self.text = replace(LEDGER, repairs=REPAIRS), {}, ORIGINAL

    def write(self, part, form):
        self.forms[part], source = form, NOTE
        for old, new in self.forms.items():
            source = source.replace(old, new)
        self.text = Text(source)

    def accepted(self, text, ids=(), repaired=(), cut=False):
        """Through the file, as a command would."""
        ledger = accepting.accept(compare(self.ledger, text, PATH, repaired), ids, repaired, cut=cut)
        return replace(storage.parse(storage.render(ledger), ledger.path), repairs=REPAIRS)

    @rule(part=PARTS, index=st.integers(0, 6))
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

    @rule(id=st.sampled_from(["averaging", "mean", "variance", "rate", "error", "pair.sd"]))
    def accept_by_name(self, id):
        with suppress(Unusable):
            self.ledger = self.accepted(self.text, [id])

    @rule(form=st.sampled_from([None, *FORMS[FALSE]]))
    def repair(self, form):
        if form:
            self.write(FALSE, form)
        with suppress(Unusable):
            self.ledger = self.accepted(self.text, repaired=["averaging"])

    @invariant()
    def the_original_text_brings_back_the_original_claims_and_findings(self):
        for ledger in (self.ledger, self.accepted(ORIGINAL)):
            reading = compare(ledger, ORIGINAL, PATH)
            plan = plan_of(reading)
            assert standing(plan) == FIRST
            assert not any(case.unconfirmed for case in plan.cases.values())
        assert not reading.differences

    @invariant()
    def when_check_passes_the_audit_has_no_fault_of_bookkeeping(self):
        reading = compare(self.ledger, self.text, PATH)
        plan = plan_of(reading)
        for entry in by_sentence([*reading.differences, *reading.notes]):
            assert explain_entry(reading, entry, plan.audit.suite)
        for each in [] if reading.differences else [reading, compare(self.accepted(self.text))]:
            plan = plan_of(each)
            assert not plan.differences(each) or not standing(plan)
            for case in (plan.cases[id] for id in standing(plan)):
                assert not case.troubles or case.unconfirmed
                assert all(each.where(id.partition(":")[2]) for id in case.declared.references)

    @invariant()
    def the_false_sentence_never_goes_without_its_finding(self):
        if self.forms.get(FALSE, FALSE) == FALSE:
            assert "test_averaging_divides_by_n" in standing(plan_of(compare(self.ledger, self.text, PATH)))


TestLife = Life.TestCase
# Shrinking a failure would take minutes, and fifteen steps can be read as they are.
TestLife.settings = settings(max_examples=30, stateful_step_count=15, phases=[Phase.generate])
