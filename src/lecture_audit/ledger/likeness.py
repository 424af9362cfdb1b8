"""Finding the sentences that records have been reworded into. It never guesses between close rivals."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from lecture_audit.ledger.records import Record
from lecture_audit.text.clauses import Clauses
from lecture_audit.text.sentences import SKETCH, Sentence

SIMILAR, MARGIN = 0.33, 0.15  # a reworded sentence is this like its record, and this far ahead of rivals
CLOSE = 0.45  # and this like it, if the record is now part of a sentence or several
NEAREST = 300  # of more candidates than this, only those nearest to a record's old place are compared
_LOW_BITS = int("1" * SKETCH, 16)

T = TypeVar("T")
S = TypeVar("S", bound=Sentence)
Places = Mapping[Record, int]  # the offset at which each record would be expected


def groups(items: Iterable[T], key: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return found


@lru_cache(maxsize=4096)
def values(item: Record | Sentence) -> tuple[tuple[float, float], ...]:
    return tuple((each.value.low, each.value.high) for each in item.numerals)


def shared_wording(record: Record, sentence: Sentence) -> float:
    """The share of word pairs in common, as the sketches estimate it."""
    bits = int(record.sketch, 16) ^ int(sentence.sketch, 16)
    agree = 1 - ((bits | bits >> 1 | bits >> 2 | bits >> 3) & _LOW_BITS).bit_count() / SKETCH
    return (16 * agree - 1) / 15  # one digit in 16 agrees by chance


def similarity(record: Record, sentence: Sentence) -> float:
    """Shared wording, and more for equal numerals."""
    share = shared_wording(record, sentence)
    if not record.numerals or values(record) != values(sentence):
        return share
    telling = sum(each.isdigit() for slot in record.numerals for each in slot.printed.lstrip("0.")) >= 3
    return max(share, 0) + (SIMILAR if telling else 0.2 if share > 0.15 else 0)


def _near(candidates: Sequence[S], place: int) -> Sequence[S]:
    if len(candidates) <= NEAREST:
        return candidates
    first = bisect_left(candidates, place, key=lambda each: each.start) - NEAREST // 2
    first = max(0, min(first, len(candidates) - NEAREST))
    return candidates[first : first + NEAREST]


def pair_clauses(places: Places, runs: Sequence[Clauses], whole: Sequence[Sentence]) -> dict[Record, Clauses]:
    """Records that fit one run of clauses clearly better than any other place, or any `whole` sentence."""
    by_wording = groups(runs, lambda each: each.fingerprint)
    found: dict[Record, Clauses] = {}
    for record, place in places.items() if runs else []:
        close = by_wording.get(record.fingerprint, [])
        if not close:
            scores = {each: similarity(record, each) for each in _near(runs, place)}
            top = max(scores.values())
            if top >= CLOSE and all(top >= similarity(record, each) + MARGIN for each in _near(whole, place)):
                close = sorted((c for c in scores if scores[c] > top - MARGIN), key=lambda c: -scores[c])
        if close and all(each.overlaps(close[0]) for each in close):
            found[record] = close[0]
    return {record: run for record, run in found.items() if sum(map(run.overlaps, found.values())) == 1}


def pair_reworded(
    places: Places, candidates: Sequence[Sentence]
) -> dict[Record, tuple[list[Sentence], bool]]:
    """Each record's likeliest sentences, and whether that is certain.

    The best pairs go first. A pair is certain if it is clearly ahead of the rivals still free on either side.
    """
    scores = [
        (score, record, each)
        for record, place in places.items()
        for each in _near(candidates, place)
        if (score := similarity(record, each)) >= SIMILAR - MARGIN
    ]
    scores.sort(key=lambda each: -each[0])
    of_record, of_sentence = groups(scores, lambda each: each[1]), groups(scores, lambda each: each[2])
    found: dict[Record, tuple[list[Sentence], bool]] = {}
    taken: set[Sentence] = set()
    for best, record, sentence in scores:
        if best < SIMILAR or record in found or sentence in taken:
            continue
        rivals = dict.fromkeys([*of_record[record], *of_sentence[sentence]])
        close = [
            (r, s) for score, r, s in rivals if score > best - MARGIN and r not in found and s not in taken
        ]
        for rival, pairs in groups(close, lambda pair: pair[0]).items():
            assert isinstance(rival, Record)
            found[rival] = [each for _, each in pairs], len(close) == 1
        taken.add(sentence)
    return found
