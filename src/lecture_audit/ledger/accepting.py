"""Recording a text that the author has reviewed."""

from collections import Counter
from collections.abc import Collection

from msgspec.structs import replace

from lecture_audit.errors import Unusable
from lecture_audit.ledger.comparing import understood
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.ledger.rewriting import rewritten
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import value_of

LARGE_CUT, SMALL_CUT = 0.1, 3  # a cut is large if it takes this share of the entries, and more than so many


def renewed(slot: Slot, numeral: Numeral) -> Slot:
    """The first audited value is kept, so that accepting a figure never relaxes its test."""
    value, meaning = understood(slot, numeral)
    was = slot.was
    if slot.ids and not (meaning.same_as(slot.meaning) and value.same_as(slot.value)):
        first = slot.was or slot.means or slot.printed
        was = "" if meaning.same_as(slot.meaning) and value.same_as(value_of(first)) else first
    means = slot.means if slot.agrees_with(numeral) else ""
    return replace(slot.meaning_as(meaning), printed=numeral.printed, means=means, was=was)


def _accepted(found: Match, text: Text, named: Collection[str]) -> Record:
    """The record as the sentence reads now. With `named`, only those figures take their new values."""
    record, sentence, is_reworded = found.record, found.sentences[0], found.is_reworded
    fresh = Record.of(sentence, text)
    slots = dict(zip(sentence.numerals, fresh.numerals, strict=True))
    for slot, numeral in found.pairs:
        if isinstance(numeral, str) or (slot.corrected and is_reworded):  # a repair ends with its wording
            continue
        is_taken = not named or is_reworded or not slot.ids or any(id in named for id in slot.ids)
        slots[numeral] = replace(renewed(slot, numeral) if is_taken else slot, below=slots[numeral].below)
    record = replace(record, fingerprint=fresh.fingerprint, numerals=tuple(slots.values()), removed=False)
    if is_reworded:
        record = replace(record, reworded=bool(record.ids), unconfirmed=record.ids, repaired=(), no_claim="")
    return replace(
        record, unconfirmed=tuple(id for id in dict.fromkeys(record.unconfirmed) if id not in named)
    )


def _repaired(record: Record, ids: list[str], ledger: Ledger) -> Record:
    """Numerals that the faulted wording did not have are judged by the correction from now on."""
    first_wordings = [each for each in ledger.records if not each.reworded and {*ids} & {*each.ids}]
    known = Counter(slot.value for each in first_wordings for slot in each.numerals if slot.constant)
    slots = []
    for slot in record.numerals:
        is_known = slot.constant and known[slot.value] > 0
        known[slot.value] -= slot.constant
        is_new = slot.is_open or (slot.constant and not is_known)
        slots.append(replace(slot, constant=False, corrected=True) if is_new else slot)
    return replace(record, numerals=tuple(slots), repaired=tuple(dict.fromkeys([*record.repaired, *ids])))


def _refuse_unrepaired(reading: Reading, id: str) -> None:
    places = [place for place in reading.where(id) if not place.gone]
    if same := [place for place in places if not (place.reworded or place.record.reworded or place.edited)]:
        lines = ", ".join(dict.fromkeys(str(place.line) for place in same))
        raise Unusable(f"{id} is not repaired: {reading.path} still has its old wording on line {lines}")
    if all(each.state == "lost" for each in reading.matches if id in each.record.ids):
        raise Unusable(
            f"the sentence with {id} is gone: put <!-- audit: {id} --> just before its repair, "
            "or accept its removal without --repaired"
        )


def _refuse_large_cut(reading: Reading, chosen: list[Match]) -> None:
    taken = {id for each in chosen for id in each.record.ids}
    lost = [each.id for each in reading.differences if each.state == "lost" and each.id in taken]
    entries = sum(len(each.record.ids) for each in reading.matches)
    if lost and (len(lost) > max(SMALL_CUT, LARGE_CUT * entries) or len(lost) >= entries):
        sections = dict.fromkeys(
            each.record.section for each in chosen if each.state == "lost" and each.record.ids
        )
        where = f" from section {', '.join(filter(None, sections))}" if any(sections) else ""
        names = ", ".join(map(str, lost[:5])) + (", …" if lost[5:] else "")
        raise Unusable(
            f"{reading.path} has lost {len(lost)} of {entries} entries{where} ({names}), "
            "whose claims would be retired; nothing was recorded. If the cut is meant, accept it with --cut"
        )


def _chosen(reading: Reading, named: Collection[str]) -> list[Match]:
    """The parts of a sentence that was split or joined are accepted together."""
    chosen = {each for each in reading.matches if not named or any(id in named for id in each.record.ids)}
    regrouped = [each for each in reading.matches if each.replaces]
    while named:
        replaced = {record for each in chosen for record in each.replaces}
        if not (more := {each for each in regrouped if replaced.intersection(each.replaces)} - chosen):
            break
        chosen |= more
    return [each for each in reading.matches if each in chosen]


def accept(
    reading: Reading, ids: Collection[str] = (), repaired: Collection[str] = (), *, cut: bool = False
) -> Ledger:
    """The ledger of the text as it reads now: all of it, or only the sentences with these entries.

    Naming an entry confirms that its sentence still means the claim. `cut` allows a large cut.
    """
    text, named = reading.text, {*ids, *repaired}
    assert text
    chosen = _chosen(reading, named)
    taken = {id for each in chosen for id in each.record.ids}
    for each in reading.differences:
        if each.state in ("ambiguous", "inconsistent") and (each.id in taken or not named):
            raise Unusable(f"{reading.locate(each)}: {each.state}: {each.message}; nothing was recorded")
    for id in repaired:
        _refuse_unrepaired(reading, id)
    if not cut:
        _refuse_large_cut(reading, chosen)

    new: dict[Sentence, Record] = {}
    ended: set[Record] = set()
    for found in chosen:
        if not found.sentence or found.is_reworded:
            ended.update(found.sources)
        if found.sentence:
            record = _accepted(found, text, named)
            mended = [id for id in repaired if id in found.record.ids and record.reworded]
            new[found.sentence] = _repaired(record, mended, reading.ledger) if mended else record
    if not named:
        new |= {each: Record.of(each, text) for each in text.sentences if each not in new}
    return rewritten(reading, new, ended)
