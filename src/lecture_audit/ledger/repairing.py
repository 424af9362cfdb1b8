"""The record of a sentence that the author says is repaired. None of its new numerals is taken on trust.

One that the offered wording spells out becomes a constant, since the correction tests that wording. One
that stands for a measured value becomes a figure, which the correction judges. Any other is left open.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.ledger.repairs import BLANK, Repair, faulted_entry, stand_in
from lecture_audit.text.sentences import Numeral, Sentence, Text

Offered = tuple[Numeral, str]  # a numeral of a wording, and the id of its figure if it is a measured value


def offered_numerals(repair: Repair) -> list[Offered]:
    source, figures = "", {}
    for index, piece in enumerate(BLANK.split(repair.wording)):
        if index % 2 and piece in repair.measured:
            figures[len(source)] = repair.figure(piece)
        source += "1.5" if index % 2 else piece
    numerals = [each for sentence in Text(source).sentences for each in sentence.numerals]
    return [(each, figures.get(each.start, "")) for each in numerals]


def _says(numeral: Numeral, offered: Offered) -> bool:
    ours, figure = offered
    senses = [
        (each.sense, each.strict, each.statistic, each.unclear) for each in (numeral.meaning, ours.meaning)
    ]
    values = [(each.low, each.high, each.spread) for each in (numeral.value, ours.value)]
    return senses[0] == senses[1] and (not numeral.value.parts if figure else values[0] == values[1])


def _found_in(numerals: Sequence[Numeral], free: Collection[int], offered: list[Offered]) -> dict[int, str]:
    """Which numerals say the wording's, each with its figure's id if it has one.

    A measured value is known only by its place among all the others. The rest need only keep their order.
    """
    runs = []
    for first in range(len(numerals) - len(offered) + 1):
        run = dict(enumerate(offered, first))
        if all(_says(numerals[at], each) and (at in free or not each[1]) for at, each in run.items()):
            runs.append(run)
    if len(runs) == 1:
        return {at: figure for at, (_, figure) in runs[0].items() if at in free}
    found, left = {}, [each for each in offered if not each[1]]
    for at in sorted(free):
        if hits := [index for index, each in enumerate(left) if _says(numerals[at], each)]:
            found[at], left = "", left[hits[0] + 1 :]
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
        free |= {at for at, slot in enumerate(slots) if slot.figure in measured or slot.constant}
        for at, figure in _found_in(sentence.numerals, free, offered_numerals(offer)).items():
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
