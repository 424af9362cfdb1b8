"""Finding a wording's numerals in the sentences that it has been reworded into. It never guesses."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from lecture_audit.ledger.contents import Slot
from lecture_audit.ledger.likeness import groups
from lecture_audit.text.sentences import Numeral


def _worth(numeral: Slot | Numeral) -> tuple[float, float]:
    return numeral.value.low, numeral.value.high


def joined_ranges(slots: Sequence[Slot], numerals: Sequence[Numeral]) -> list[Slot]:
    """The slots, in which two figures that are now printed as one range, or as a ± b, have become one."""
    by_parts = {tuple(part.low for part in each.value.parts): each for each in numerals}
    result: list[Slot] = []
    for slot in slots:
        first = result[-1] if result else None
        numeral = first and by_parts.get((first.value.low, slot.value.low))
        if first and numeral and (first.figure or slot.figure) and not (first.was or slot.was):
            both = Slot(numeral.printed, ends=(first.figure, slot.figure)).with_meaning(numeral.meaning)
            result[-1] = replace(both, sense=first.sense)
        else:
            result.append(slot)
    return result


def align(
    slots: Sequence[Slot], numerals: Sequence[Numeral], pins: Mapping[str, Sequence[int]]
) -> dict[Numeral, Slot]:
    """Give the slot of each numeral that has one. A figure that could be several numerals gets none.

    A slot is found by the author's mark, whose offsets are in `pins`, or else by its value. One whose
    value has changed is found by its unchanged neighbours.
    """
    found: dict[int, int] = {}  # the index of each slot's numeral, by the slot's own
    for index, slot in enumerate(slots):
        for offset in (offset for id in slot.ids for offset in pins.get(id, [])):
            following = bisect_left(numerals, offset, key=lambda each: each.start)
            if following < len(numerals) and following not in found.values():
                found[index] = following
    pinned = set(found.values())
    theirs = groups((at for at in range(len(numerals)) if at not in pinned), lambda at: _worth(numerals[at]))
    ours = groups([index for index in range(len(slots)) if index not in found], lambda at: _worth(slots[at]))
    for worth, alike in ours.items():
        twins = theirs.get(worth, [])
        if len(alike) == len(twins) or not any(slots[index].ids for index in alike):
            found.update(zip(alike, twins, strict=False))
    edges, used = [(-1, -1), *sorted(found.items()), (len(slots), len(numerals))], set(found.values())
    for (index, at), (next_index, next_at) in pairwise(edges):
        gap = dict(zip(range(index + 1, next_index), range(at + 1, next_at), strict=False))
        if next_index - index == next_at - at and used.isdisjoint(gap.values()):
            found.update(gap)
            used.update(gap.values())
    return {numerals[at]: slots[index] for index, at in found.items()}
