"""Recording that a sentence repairs a finding.

The sentence gets the statement `ID.repaired`, on the author's word. No new numeral is taken on trust.
One that the offered wording spells out becomes a constant, since the correction tests that wording. One that
stands for a measured value becomes a figure, which the correction judges. Any other is left open.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import dropwhile
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from lecture_audit.ledger.comparison import Comparison, Row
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


def _added_after(row: Row, comparison: Comparison, id: str, picked: Collection[Match]) -> list[Match]:
    """The new sentence that repairs a row, later in its section.

    It is the one that the author has marked or picked, or else the first of the next or the only addition.
    """
    assert comparison.text
    later = dropwhile(lambda each: each is not row, comparison.rows)
    section = [each for each in later if each.heading == row.heading and each.sentence]
    for offset in comparison.text.pins.get(id, []):
        marked = next((each for each in section if each.sentence and each.sentence.end > offset), None)
        if marked and not marked.match.earlier:
            return [marked.match]
    new = [at for at, each in enumerate(section) if not (each.match.earlier or each.wording.cell)]
    if picked:
        new = [at for at in new if section[at].match in picked]
    elif new and new[0] > 1 and new[-1] - new[0] >= len(new):
        raise Unusable(f"several additions follow {id}: name its repair with --at and its place in `check`")
    return [section[at].match for at in new[:1]]


def find_repairs(
    comparison: Comparison, ids: Collection[str], rest_stands: bool, picked: Collection[Match] = ()
) -> Repairs:
    """The matches that repair each entry: its reworded sentences, or else a new one after them.

    If the entry has other sentences that are unchanged, `rest_stands` has to say that they are right.
    """
    repairs: dict[Match, list[str]] = defaultdict(list)
    for id in ids:
        rows = [row for row in comparison.rows if {id, repair_entry(id)} & {*row.match.ids}]
        if not rows:
            raise Unusable(
                f"the sentence with {id} is gone: put <!-- audit: {id} --> just before its repair, "
                "or accept its removal without --repaired"
            )
        mending = [row.match for row in rows if is_edited(row.match, comparison.ledger)]
        unchanged = [
            row for row in rows if row.match not in mending and repair_entry(id) not in row.wording.ids
        ]
        added = {row: _added_after(row, comparison, id, picked) for row in unchanged if not mending}
        mending += [each for matches in added.values() for each in matches]
        left = [row for row in unchanged if not added.get(row)]
        offers = [each for each in comparison.ledger.repairs if id in each.of]
        if left and not (mending and (rest_stands or any(each.rest_stands for each in offers))):
            lines = ", ".join(dict.fromkeys(str(row.wording.line) for row in left))
            fault = f"{id} is not repaired: line {lines} still has its old wording"
            if mending:
                raise Unusable(f"{fault}; if that is right as it is, add --rest-stands")
            raise Unusable(f"{fault}; reword it, or add a sentence after it")
        for found in dict.fromkeys([*mending, *(row.match for row in left)]):
            repairs[found].append(id)
    return repairs
