"""Which of a document's numerals and sentences the claims account for."""

from collections import Counter

from msgspec.structs import replace

from lecture_audit.ledger.reading import Reading
from lecture_audit.model.schema import Coverage, Mark, SentenceCoverage
from lecture_audit.plugin.plan import Plan
from lecture_audit.plugin.unclaimed import UNCHECKED


def _unchecked(plan: Plan, reading: Reading) -> set[str]:
    return {note.id for note in plan.notes(reading) if note.id and note.state == "unchecked"}


def numeral_coverage(plan: Plan, reading: Reading) -> Coverage:
    """A figure whose claims are all retired counts as excused."""
    count = sum(bool(place.value) for id in _unchecked(plan, reading) for place in reading.where(id))
    counted = reading.coverage
    return replace(counted, claimed=counted.claimed - count, excused=counted.excused + count)


def marks_of(plan: Plan, reading: Reading) -> list[Mark]:
    """Such a figure is marked as excused, and such a statement is not marked."""
    unchecked, marks = _unchecked(plan, reading), []
    for mark in reading.marks:
        if mark.role == "excused" or mark.entry not in unchecked:
            marks.append(mark)
        elif mark.role == "figure":
            marks.append(Mark(entry=UNCHECKED, role="excused", start=mark.start, end=mark.end))
    return marks


def sentence_coverage(plan: Plan, reading: Reading) -> SentenceCoverage:
    """An entry counts only if a claim of the suite rests on it, whether or not that claim was selected."""
    name = reading.ledger.name
    live = [case.declared for case in plan.cases.values() if case.declared.kind and not case.retired]
    own = [each for each in live if each.document == name]
    uses = {
        "tested": {id for each in own if each.kind != "unverifiable" for id in each.entries},
        "settings": {entry.removeprefix(f"{name}:") for each in live for entry in each.setting_entries},
        "unverifiable": {id for each in own for id in each.entries},
    }
    counts: Counter[str] = Counter()
    for sentence in reading.sentences:
        if sentence.standing == "claimed" and not sentence.ids:  # It is a cell of a rebuilt table.
            counts["tested"] += 1
        elif sentence.standing == "claimed":
            counts[next((use for use, ids in uses.items() if ids & {*sentence.ids}), "open")] += 1
        else:
            counts[sentence.standing] += 1
    reasons = Counter(each.reason for each in reading.sentences if each.standing == "no claim")
    return SentenceCoverage(
        tested=counts["tested"],
        settings=counts["settings"],
        unverifiable=counts["unverifiable"],
        no_claim=dict(reasons.most_common()),
        open=counts["open"],
        unaudited=counts["unaudited"],
    )
