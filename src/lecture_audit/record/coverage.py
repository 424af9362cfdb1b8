"""Which of a document's sentences the claims account for."""

from collections import Counter

from lecture_audit.ledger.reading import Reading
from lecture_audit.plan.plan import Plan
from lecture_audit.record.schema import SentenceCoverage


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
        if sentence.standing == "claimed":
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
