"""Recording that a sentence repairs a finding.

The sentence gets the statement `ID.repaired`, on the author's word. No new numeral is taken on trust.
One that the offered wording spells out becomes a constant, since the correction tests that wording. One that
stands for a measured value becomes a figure, which the correction judges. Any other is left open.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import Ledger, Slot, Wording
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairs import BLANK, Repair, faulted_entry, repair_entry
from lecture_audit.model.errors import Unusable
from lecture_audit.text.sentences import Numeral, Sentence, Text

LEAD = 2  # A measured value is known by so many words before it.

Repairs = Mapping[Match, Collection[str]]  # the entries whose findings each match mends


class Printed(NamedTuple):
    numeral: Numeral
    lead: tuple[str, ...]
    figure: str = ""  # its id, if it stands for a measured value in an offered wording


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
    """Whether a numeral of the author's sentence is this one of the offered wording."""
    one, other = theirs.numeral, ours.numeral
    sense_of = attrgetter("sense", "strict", "statistic", "unclear")
    value_of = attrgetter("low", "high", "spread")
    if sense_of(one.meaning) != sense_of(other.meaning):
        return False
    if ours.figure:
        return theirs.lead == ours.lead and not one.value.parts
    return value_of(one.value) == value_of(other.value)


def _slots(
    found: Match, sentence: Sentence, wording: Wording, ids: Collection[str], offers: list[Repair]
) -> list[Slot]:
    """The slots of a sentence that repairs these entries."""
    slots = []
    for numeral, slot in zip(sentence.numerals, wording.numerals, strict=True):
        has_changed = numeral in found.slots and not found.slots[numeral].agrees_with(numeral)
        slots.append(slot.without_role() if slot.constant and has_changed else slot)
    free = [at for at, slot in enumerate(slots) if slot.is_open or faulted_entry(slot.figure) in ids]
    printed = _printed_in(sentence)
    for offer in offers:
        offered = offered_numerals(offer)
        for at in list(free):
            if hits := [index for index, each in enumerate(offered) if _says(printed[at], each)]:
                figure, offered = offered[hits[0]].figure, offered[hits[0] + 1 :]
                slots[at] = replace(slots[at].without_role(), constant=not figure, figure=figure, was="")
                free.remove(at)
    return slots


def repaired(found: Match, ids: Collection[str], ledger: Ledger) -> Iterator[Wording]:
    """The wordings of a match that mends the findings on these entries.

    A figure that is still printed with another value needs no repair: its own claim judges it.
    """
    is_rewritten = bool(found.to_confirm or found.is_reworded or not found.earlier)
    offers = [each for each in ledger.repairs if is_rewritten and not {*ids}.isdisjoint(each.of)]
    for sentence, wording in zip(found.sentences, found.now, strict=True):
        slots = _slots(found, sentence, wording, ids, offers)
        changed = {id for slot in slots if slot.was for id in slot.ids}
        mended = [repair_entry(id) for id in ids if id not in changed]
        yield replace(
            wording, statements=tuple(dict.fromkeys([*wording.statements, *mended])), numerals=tuple(slots)
        )


def is_edited(found: Match, ledger: Ledger) -> bool:
    """Whether a match has new words or values to accept. A move or a return repairs nothing."""
    other_wordings = (each for each in ledger.wordings if each.removed and each not in found.earlier)
    return found.is_changed or any(id in found.to_confirm for each in other_wordings for id in each.ids)


def entries_above(comparison: Comparison, new: Match) -> list[str]:
    """Give the entries that a new sentence could repair: the unrepaired ones before it in its section."""
    if new.earlier or new.now[0].cell or new.now[0].heading:
        return []
    rows = list(takewhile(lambda row: row.match is not new, comparison.rows))
    above = (row.wording for row in rows if row.heading == rows[-1].heading and not row.wording.to_confirm)
    return [id for wording in above for id in wording.ids if not comparison.repaired(id)]


def _mending(comparison: Comparison, id: str, rest_stands: bool, picked: Collection[Match]) -> list[Match]:
    """Give the matches that repair an entry: its edited sentences, or else one new sentence after them."""
    rows = [row for row in comparison.rows if {id, repair_entry(id)} & {*row.match.ids}]
    edited = [row.match for row in rows if is_edited(row.match, comparison.ledger)]
    among = [row for row in comparison.rows if row.match in picked or not picked]
    mending = [row.match for row in among if row.match in edited]
    added = [] if mending else [row for row in among if id in entries_above(comparison, row.match)]
    if not mending and not added:
        raise Unusable(
            f"nothing repairs {id}: reword its sentence, or add one after it in its section. "
            f"If it was moved as well as rewritten, put <!-- audit: {id} --> just before it"
        )
    if added[1:]:
        raise Unusable(f"several new sentences follow {id}: name one with --at and its place in `check`")
    left = [row for row in rows if row.match not in edited and repair_entry(id) not in row.wording.ids]
    left = [row for row in left if not added or row.heading != added[0].heading]
    if rest_stands or any(each.rest_stands for each in comparison.ledger.repairs if id in each.of):
        mending += [row.match for row in left if not row.match.to_confirm]
    elif left and not picked:
        line = left[0].wording.line
        raise Unusable(f"line {line} still has its old wording of {id}: if that is right, add --rest-stands")
    return [*mending, *(row.match for row in added)]


def find_repairs(
    comparison: Comparison, ids: Collection[str], rest_stands: bool, picked: Collection[Match] = ()
) -> Repairs:
    """Give the entries that each match repairs. Only `picked` matches are taken, if there are any.

    A finding stands while one of its sentences is left as it was, unless `rest_stands` says that it is right.
    """
    repairs: dict[Match, list[str]] = defaultdict(list)
    for id in ids:
        for found in dict.fromkeys(_mending(comparison, id, rest_stands, picked)):
            repairs[found].append(id)
    return repairs
