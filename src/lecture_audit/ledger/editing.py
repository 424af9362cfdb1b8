"""The changes that can be made to a ledger: start it, bind a place, accept a reviewed text."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from lecture_audit.errors import Unusable
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import ID, Ledger, Record, Slot, short
from lecture_audit.text.sentences import Numeral, Text


def start(path: Path, title: str, text: Text) -> Ledger:
    """A ledger in which every numeral is open."""
    ledger = Ledger(path, title, records=[Record.of(each, text) for each in text.sentences if each.numerals])
    ledger.survey(text)
    return ledger


def bind(
    reading: Reading,
    line: int,
    column: int,
    *,
    figure: str = "",
    statement: str = "",
    excuse: str = "",
    constant: bool = False,
) -> str:
    """Give a role to the numeral at a place, or name the sentence there. Returns what was bound."""
    text = reading.text
    assert text
    if (figure or statement) and not ID.fullmatch(figure or statement):
        raise Unusable(f"{figure or statement!r} is not an id: use letters, digits, '.', '_' and '-'")
    known = reading.places.get(figure or statement)
    if known and bool(known[0].value) != bool(figure):
        raise Unusable(f"{figure or statement} already names a {'statement' if figure else 'figure'}")
    index = bisect_right(text.sentences, (line, column), key=lambda each: text.position(each.end - 1))
    index -= index > 0 and text.position(text.sentences[index - 1].end - 1) == (line, column)
    if index == len(text.sentences) or text.position(text.sentences[index].start)[0] > line:
        raise Unusable(f"{reading.path}:{line}:{column}: no sentence is there")
    sentence = text.sentences[index]
    found = next((each for each in reading.matches if sentence in each.sentences), None)
    if found and found.state != "same":
        raise Unusable(f"{reading.path}:{line}: that sentence is {found.state}: settle and accept that first")
    record = found.record if found else Record.of(sentence, text)
    pairs = list(zip(record.slots, sentence.numerals, strict=True))

    if statement:
        record.statements = list(dict.fromkeys([*record.statements, statement]))
        if below := line - text.position(sentence.start)[0]:
            record.below[statement] = below
        for slot, numeral in pairs:
            slot.constant |= slot.is_open and numeral.in_maths
        bound = text.quote(sentence)
    else:
        there = [
            (s, n) for s, n in pairs if text.position(n.start) <= (line, column) <= text.position(n.end - 1)
        ]
        if not there:
            options = ", ".join("{} at {}:{}".format(n.printed, *text.position(n.start)) for _, n in pairs)
            raise Unusable(
                f"{reading.path}:{line}:{column}: no numeral is there; the sentence has {options or 'none'}"
            )
        slot, bound = there[0][0], there[0][1].printed
        if slot.ids and not figure:
            raise Unusable(f"{bound} is the figure {slot.ids[0]}, which a claim judges")
        if constant and not record.statements:
            raise Unusable("a constant belongs to a statement: bind the sentence with --statement first")
        slot.figure, slot.ends, slot.excuse, slot.constant = figure, [], excuse, constant
        if known:  # the same figure in another place: it is held to what was first audited
            earlier = next(each for each in known[0].record.numerals if figure in each.ids)
            slot.printed, slot.was = earlier.printed, earlier.was
            _renew(slot, there[0][1])
    if not found:
        reading.ledger.records.append(record)
        reading.ledger.others.discard(short(record.fingerprint))
    return bound


def _renew(slot: Slot, numeral: Numeral) -> None:
    """The first audited value is kept, so that accepting a figure never relaxes its test."""
    if slot.ids and (numeral.sense != slot.sense or not numeral.value.same_as(slot.value)):
        first = Slot(slot.was or slot.printed)
        slot.was = "" if numeral.sense == slot.sense and numeral.value.same_as(first.value) else first.printed
    slot.printed, slot.sense = numeral.printed, numeral.sense


def _accept_match(found: Match, text: Text, only: Collection[str]) -> None:
    record, sentence = found.record, found.sentence
    if not sentence:
        record.removed = True
        return
    pairs = list(zip(record.slots, found.numerals, strict=True))
    fresh, whole = Record.of(sentence, text), not only or found.state == "reworded"
    kept: dict[Numeral, Slot] = {}
    for slot, numeral in pairs:
        if isinstance(numeral, str):
            slot.removed = True
            continue
        kept[numeral] = slot
        if whole or {*(record.statements if slot.constant else slot.ids)} & {*only}:
            record.reworded |= slot.constant and not numeral.value.same_as(slot.value)
            _renew(slot, numeral)
    removed = [slot for slot in record.numerals if slot.removed and slot.ids]
    now = zip(sentence.numerals, fresh.numerals, strict=True)
    record.numerals = [replace(kept.get(numeral, slot), below=slot.below) for numeral, slot in now] + removed
    record.reworded |= found.state == "reworded" and bool(record.statements)
    record.section, record.line = record.section_of(sentence), fresh.line
    record.fingerprint, record.sketch = fresh.fingerprint, fresh.sketch


def _put_in_place(ledger: Ledger, regrouped: list[Match]) -> None:
    for found in regrouped:
        ledger.records.insert(ledger.records.index(found.replaces[0]), found.record)
    replaced = {record for found in regrouped for record in found.replaces}
    ledger.records = [record for record in ledger.records if record not in replaced]


def accept(reading: Reading, only: Collection[str] = (), repaired: Collection[str] = ()) -> None:
    """Record the text as it reads now: all of it, or only the sentences with these ids."""
    ledger, text = reading.ledger, reading.text
    assert text
    chosen = [each for each in reading.matches if not only or {*only, *repaired} & {*each.record.ids}]
    for found in chosen:  # it grows: the parts of a split sentence are accepted together
        chosen += [e for e in reading.matches if {*e.replaces} & {*found.replaces} and e not in chosen]
    ids = {id for each in chosen for id in each.record.ids}
    for each in reading.differences:
        if each.state in ("ambiguous", "inconsistent") and (each.id in ids or not only):
            raise Unusable(f"{reading.locate(each)}: {each.state}: {each.message}; nothing was recorded")
    sections = reading.sections
    _put_in_place(ledger, [each for each in chosen if each.replaces])
    for found in chosen:
        _accept_match(found, text, [*only, *repaired] if only else ())
    for id in repaired:
        holders = [each.record for each in chosen if id in each.record.statements and each.sentence]
        if not holders or not all(record.reworded for record in holders):
            raise Unusable(f"{id} is not a statement whose every sentence has changed, so it is not repaired")
        for record in holders:
            record.repaired = sorted({*record.repaired, id})
    ledger.records = [each for each in ledger.records if each.ids or (each.numerals and not each.removed)]
    if not only:
        known = {each.sentence for each in reading.matches}
        ledger.records += [
            Record.of(each, text) for each in text.sentences if each.numerals and each not in known
        ]
        ledger.sections = sections
        ledger.survey(text)
