"""What is stored about a document: its figures, and which of its numerals and sentences the claims cover."""

from collections import Counter
from collections.abc import Iterator

from lecture_audit.ledger.comparison import Comparison, Difference, Row
from lecture_audit.ledger.contents import table_entry
from lecture_audit.ledger.likeness import groups
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.model import schema
from lecture_audit.model.schema import Coverage, Mark, SentenceCoverage
from lecture_audit.plugin.plan import Plan

_RETIRED = "The claim that judged it is retired."


def numeral_coverage(comparison: Comparison, retired: set[str]) -> Coverage:
    """How many numerals have each role. A figure whose claims are all retired counts as excused."""
    counts = Counter[str]()
    for row in comparison.rows:
        counts["structural"] += row.wording.structural
        counts.update("excused" if retired & {*slot.ids} else role for slot, _, role in row.numerals())
    roles = ("structural", "claimed", "excused", "open", "unaudited")
    return Coverage(numerals=counts.total(), **{role: counts[role] for role in roles})


def marks_of(comparison: Comparison, retired: set[str]) -> list[Mark]:
    """Where each entry, excuse and open numeral stands in the text."""
    text = comparison.text

    def marks_in(row: Row) -> Iterator[Mark]:
        wording, sentence = row.wording, row.sentence
        assert text
        assert sentence
        for slot, numeral, role in row.numerals():
            assert numeral
            start, end = numeral.start, numeral.end
            if role == "open":
                yield Mark(entry=None, role="open", start=start, end=end)
            elif slot.excuse or retired & {*slot.ids}:
                yield Mark(entry=slot.excuse or _RETIRED, role="excused", start=start, end=end)
            else:
                ids = [table_entry(wording.cell)] if wording.cell and slot.is_open else slot.ids
                yield from (Mark(entry=id, role="figure", start=start, end=end) for id in ids)
        for id in (id for id in wording.statements if id not in retired):
            line_end = text.line_end(min(wording.line + wording.below.get(id, 0), text.lines))
            end = min(sentence.end, line_end) if wording.below else sentence.end
            yield Mark(entry=id, role="statement", start=sentence.start, end=end)

    marks = (mark for row in comparison.rows for mark in marks_in(row))
    return [each for each in marks if text and text.published[each.start] == text.source[each.start]]


def sentence_coverage(plan: Plan, comparison: Comparison) -> SentenceCoverage:
    """How many sentences are covered in each way, whether or not their claims were selected."""
    name = comparison.ledger.name
    live = [case.declared for case in plan.cases.values() if case.declared.kind and not case.retired]
    own = [each for each in live if each.document == name]
    uses = {
        "repaired": {id for each in own for id in each.statements if faulted_entry(id) != id},
        "tested": {id for each in own if each.kind != "unverifiable" for id in each.entries},
        "settings": {entry.removeprefix(f"{name}:") for each in live for entry in each.setting_entries},
        "unverifiable": {id for each in own for id in each.entries},
    }
    counts = Counter(
        next((use for use, ids in uses.items() if ids & {*row.wording.ids}), "open")
        if row.wording.ids
        else row.cover
        for row in comparison.rows
    )
    reasons = Counter(row.wording.no_claim for row in comparison.rows if row.cover == "no claim")
    return SentenceCoverage(
        no_claim=dict(reasons.most_common()), **{use: counts[use] for use in (*uses, "open", "unaudited")}
    )


def _stored(document: str, each: Difference) -> schema.StoredDifference:
    return schema.StoredDifference(document, each.state, each.line, each.column, each.id, each.message)


def add_document(plan: Plan, comparison: Comparison, results: schema.Results, page: schema.Page) -> None:
    """Put all that is stored about a document in the results, and its text in the page."""
    name, wordings = comparison.ledger.name, [row.wording for row in comparison.rows]
    parts = groups((row for row in comparison.rows if row.unaudited), lambda row: row.heading).values()
    results.documents[name] = schema.Document(
        title=comparison.ledger.title,
        text=comparison.path.name if comparison.path else None,
        sections=comparison.sections,
        figures=comparison.figures,
        excuses=[
            {"printed": slot.printed, "reason": slot.excuse, "line": each.line}
            for each in wordings
            for slot in each.numerals
            if slot.excuse
        ],
        unaudited=[
            schema.Unaudited(it[0].wording.section, it[0].wording.line, it[-1].wording.line) for it in parts
        ],
    )
    notes = plan.notes(comparison)
    retired = {note.id for note in notes if note.id}  # the entries whose claims are all retired
    results.coverage[name] = numeral_coverage(comparison, retired)
    results.sentences[name] = sentence_coverage(plan, comparison)
    results.differences += [_stored(name, each) for each in plan.differences(comparison)]
    results.notes += [_stored(name, each) for each in notes]
    if comparison.text:
        page.texts[name] = schema.MarkedText(comparison.text.published, marks_of(comparison, retired))
