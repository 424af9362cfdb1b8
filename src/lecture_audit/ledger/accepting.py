"""Recording a text that the author has reviewed."""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import replace

from lecture_audit.ledger import repairing, tables
from lecture_audit.ledger.comparing import understood
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.ledger.rewriting import rewritten
from lecture_audit.model.errors import Unusable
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
        if isinstance(numeral, str):
            continue
        is_taken = not named or is_reworded or not slot.ids or any(id in named for id in slot.ids)
        slots[numeral] = replace(renewed(slot, numeral) if is_taken else slot, below=slots[numeral].below)
    record = replace(record, fingerprint=fresh.fingerprint, numerals=tuple(slots.values()), removed=False)
    if is_reworded:  # A repair ends with its wording.
        record = replace(
            record, reworded=bool(found.record.ids), unconfirmed=record.ids, repaired=(), no_claim=""
        )
    return replace(
        record, unconfirmed=tuple(id for id in dict.fromkeys(record.unconfirmed) if id not in named)
    )


def _names(record: Record) -> set[str]:
    """The ids by which the author may ask for a sentence to be accepted."""
    table = [tables.entry_of(record.cell.partition("/")[0])] if record.cell else []
    return {*record.ids, *map(faulted_entry, record.ids), *table}


def _mends(reading: Reading, id: str) -> list[Match]:
    """The sentences that an entry stands in. If it is a figure that has gone, those that it stood in."""
    if found := [each for each in reading.matches if id in _names(each.record)]:
        return found
    neighbours = {other for place in reading.places[id] for other in place.record.statements}
    return [each for each in reading.matches if each.record.reworded and neighbours & {*each.record.ids}]


def _refuse_unrepaired(reading: Reading, id: str, rest_stands: bool) -> None:
    places = [place for place in reading.where(id) if not place.gone]
    same = [place for place in places if not (place.reworded or place.record.reworded or place.edited)]
    is_partly = len(same) < len(places) and not places[0].value
    if same and not (is_partly and rest_stands):
        lines = ", ".join(dict.fromkeys(str(place.line) for place in same))
        way_out = "; if that sentence is right as it is, add --rest-stands" if is_partly else ""
        raise Unusable(
            f"{id} is not repaired: {reading.path} still has its old wording on line {lines}{way_out}"
        )
    if places and all(each.state == "lost" for each in _mends(reading, id)):
        raise Unusable(
            f"the sentence with {id} is gone: put <!-- audit: {id} --> just before its repair, "
            "or accept its removal without --repaired"
        )


def _refuse_large_cut(reading: Reading, chosen: list[Match], is_meant: bool) -> None:
    taken = {id for each in chosen for id in each.record.ids}
    lost = [each.id for each in reading.differences if each.state == "lost" and each.id in taken]
    entries = sum(len(each.record.ids) for each in reading.matches)
    if lost and len(lost) >= entries:
        raise Unusable(
            f"{reading.path} has lost all {entries} entries, so no claim would be left; nothing was "
            f"recorded. To start afresh, delete {reading.ledger.path.name} and run `lecture-audit init`"
        )
    if len(lost) > max(SMALL_CUT, LARGE_CUT * entries) and not is_meant:
        gone = [each.record for each in chosen if each.state == "lost" and each.record.ids]
        sections = ", ".join(filter(None, dict.fromkeys(each.section for each in gone)))
        where = f" from section {sections}" if sections else ""
        names = ", ".join(map(str, lost[:5])) + (", …" if lost[5:] else "")
        raise Unusable(
            f"{reading.path} has lost {len(lost)} of {entries} entries{where} ({names}), "
            "whose claims would be retired; nothing was recorded. If the cut is meant, accept it with --cut"
        )


def _chosen(reading: Reading, named: set[str], mended: Collection[Match]) -> list[Match]:
    """The parts of a sentence that was split or joined are accepted together."""
    if not named:
        return list(reading.matches)
    chosen = {each for each in reading.matches if named & _names(each.record)} | {*mended}
    regrouped = [each for each in reading.matches if each.replaces]
    while True:
        replaced = {record for each in chosen for record in each.replaces}
        if not (more := {each for each in regrouped if replaced.intersection(each.replaces)} - chosen):
            return [each for each in reading.matches if each in chosen]
        chosen |= more


def _repairs_in(reading: Reading, ids: Collection[str], repaired: Collection[str]) -> dict[Match, list[str]]:
    """The entries that each sentence is said to repair. To confirm an earlier repair is to say so again."""
    found: dict[Match, list[str]] = defaultdict(list)
    for id in repaired:
        for each in _mends(reading, id):
            found[each].append(id)
    for each in reading.matches if ids or repaired else ():
        earlier = [id for id in each.record.ids if id in each.record.repaired or faulted_entry(id) != id]
        again = [id for id in earlier if id in ids or (each in found and not each.is_reworded)]
        if again:
            found[each] = list(dict.fromkeys([*found[each], *map(faulted_entry, again)]))
    return found


def _with_cells(
    new: dict[Sentence, Record], reading: Reading, named: Collection[str]
) -> dict[Sentence, Record]:
    """Each cell of a rebuilt table gets its key, and remembers whether it is still as we wrote it."""
    assert reading.text
    keys = tables.cell_keys(reading.text)
    edited = tables.edited_cells(reading.ledger, keys)
    result = {
        sentence: replace(record, cell="") if record.cell else record for sentence, record in new.items()
    }
    for sentence, key in keys.items():
        if sentence in new or tables.entry_of(key.partition("/")[0]) in named:
            record = new.get(sentence) or Record.of(sentence, reading.text)
            result[sentence] = replace(
                record, cell=key, reworded=record.reworded if record.ids else key in edited
            )
    return result


def accept(
    reading: Reading,
    ids: Collection[str] = (),
    repaired: Collection[str] = (),
    *,
    cut: bool = False,
    rest_stands: bool = False,
) -> Ledger:
    """The ledger of the text as it reads now: all of it, or only the sentences with these entries.

    Naming an entry confirms that its sentence still means the claim. `cut` allows a large cut, and
    `rest_stands` a repair that leaves some of a statement's sentences as they were.
    """
    text, named = reading.text, {*ids, *repaired}
    assert text
    for id in repaired:
        _refuse_unrepaired(reading, id, rest_stands)
    repairs = _repairs_in(reading, ids, repaired)
    chosen = _chosen(reading, named, repairs)
    taken = {id for each in chosen for id in each.record.ids}
    for each in reading.differences:
        if each.state in ("ambiguous", "inconsistent") and (each.id in taken or not named):
            raise Unusable(f"{reading.locate(each)}: {each.state}: {each.message}; nothing was recorded")
    _refuse_large_cut(reading, chosen, is_meant=cut)

    new: dict[Sentence, Record] = {}
    ended: set[Record] = set()
    for found in chosen:
        if not found.sentence or found.is_reworded:
            ended.update(found.sources)
        if found.sentence:
            record = _accepted(found, text, named)
            if found in repairs:
                record = repairing.repaired(record, found.sentence, repairs[found], reading.ledger)
            new[found.sentence] = record
    if not named:
        new |= {each: Record.of(each, text) for each in text.sentences if each not in new}
    return rewritten(reading, _with_cells(new, reading, named), ended)


def accept_tables(reading: Reading) -> Ledger:
    """The ledger once `lecture-audit tables` has written the text's tables. Nothing else is accepted."""
    assert reading.text
    own = {each.sentence for each in reading.matches if each.record.has_roles}
    keys = {sentence: key for sentence, key in tables.cell_keys(reading.text).items() if sentence not in own}
    new = {sentence: replace(Record.of(sentence, reading.text), cell=key) for sentence, key in keys.items()}
    return rewritten(
        reading, new, {each for each in reading.ledger.records if each.cell and not each.has_roles}
    )
