"""The record of a sentence that the author says is repaired. None of its new numerals is taken on trust.

One that the offered wording spells out becomes a constant, since the correction tests that wording. One
that stands for a measured value becomes a figure, which the correction judges. Any other is left open.
"""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.ledger.repairs import BLANK, Repair, faulted_entry, stand_in
from lecture_audit.text.sentences import Numeral, Sentence, Text

LEAD = 2  # A measured value is known by so many words before it.


class Printed(NamedTuple):
    numeral: Numeral
    lead: tuple[str, ...]
    figure: str = ""  # its id, if it stands for a measured value in a wording


def _printed_in(sentence: Sentence) -> list[Printed]:
    places = [at for at, word in enumerate(sentence.words) if word == "#"]
    leads = [sentence.words[max(0, at - LEAD) : at] for at in places]
    if len(leads) != len(sentence.numerals):  # It has a # of its own.
        leads = [()] * len(sentence.numerals)
    return list(map(Printed, sentence.numerals, leads))


def offered_numerals(repair: Repair) -> list[Printed]:
    source, figures = "", {}
    for index, piece in enumerate(BLANK.split(repair.wording)):
        if index % 2 and piece in repair.measured:
            figures[len(source)] = repair.figure(piece)
        source += "1.5" if index % 2 else piece
    printed = [each for sentence in Text(source).sentences for each in _printed_in(sentence)]
    return [each._replace(figure=figures.get(each.numeral.start, "")) for each in printed]


def _says(theirs: Printed, ours: Printed) -> bool:
    meanings, values = zip(
        *((each.numeral.meaning, each.numeral.value) for each in (theirs, ours)), strict=True
    )
    if len({(each.sense, each.strict, each.statistic, each.unclear) for each in meanings}) > 1:
        return False
    if ours.figure:
        return theirs.lead == ours.lead and not values[0].parts
    return len({(each.low, each.high, each.spread) for each in values}) == 1


def _found_in(sentence: Sentence, free: Collection[int], offered: list[Printed]) -> dict[int, str]:
    """Which numerals say the wording's, in its order, each with its figure's id if it has one."""
    found, printed = {}, _printed_in(sentence)
    for at in sorted(free):
        if hits := [index for index, each in enumerate(offered) if _says(printed[at], each)]:
            found[at], offered = offered[hits[0]].figure, offered[hits[0] + 1 :]
    return found


def _opened(slot: Slot) -> Slot:
    return replace(slot, constant=False, figure="", was="")


def _without_new_constants(record: Record, ids: Collection[str], ledger: Ledger) -> list[Slot]:
    """Only the constants that the faulted wording had were there when its other statements were tested."""
    first_wordings = [
        each for each in ledger.records if not each.reworded and not {*ids}.isdisjoint(each.ids)
    ]
    known = Counter(slot.value for each in first_wordings for slot in each.numerals if slot.constant)
    slots = []
    for slot in record.numerals:
        known[slot.value] -= slot.constant
        slots.append(_opened(slot) if slot.constant and known[slot.value] < 0 else slot)
    return slots


def repaired(record: Record, sentence: Sentence, ids: Collection[str], ledger: Ledger) -> Record:
    """`record` is of the sentence as it reads now, and `ids` are the entries whose findings it mends.

    A figure that is still printed, and is not the wording's, stays a figure: its own claim judges it.
    """
    if not record.reworded:  # Only a value has changed, or the sentence stands as it was.
        mended = [id for id in ids if id in record.statements]
        return replace(record, repaired=tuple(dict.fromkeys([*record.repaired, *mended])))
    slots = _without_new_constants(record, ids, ledger)
    offers = [each for each in ledger.repairs if not {*ids}.isdisjoint(each.of)]
    free = {at for at, slot in enumerate(slots) if slot.is_open or slot.figure in ids}
    for offer in offers:
        measured = {offer.figure(name) for name in offer.measured}
        free |= {at for at, slot in enumerate(slots) if slot.figure in measured}
        for at, figure in _found_in(sentence, free, offered_numerals(offer)).items():
            slots[at] = replace(_opened(slots[at]), constant=not figure, figure=figure)
            free.discard(at)
    still_printed = {id for slot in slots for id in slot.ids}
    mended = [
        id if id in record.statements else stand_in(id)
        for id in ids
        if id in record.statements or (id not in still_printed and any(id in each.of for each in offers))
    ]
    return replace(
        record,
        statements=tuple(dict.fromkeys([*record.statements, *mended])),
        numerals=tuple(slots),
        repaired=tuple(dict.fromkeys([*record.repaired, *mended])),
        unconfirmed=tuple(id for id in record.unconfirmed if faulted_entry(id) not in ids),
    )
