"""Finding the sentences that a wording has been reworded into, by a sketch of its words.

A sketch keeps four bits of each of 48 min-hashes over pairs of words. Similar sentences agree in many of its
digits, and too little is kept of any word to read it back. A likeness is only ever a proposal: the author
sees the sentence that was found, and has to confirm it.
"""

import hashlib
import struct
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, takewhile
from typing import NamedTuple, TypeVar

from lecture_audit.ledger.contents import Wording
from lecture_audit.text.sentences import Sentence

SKETCH = 48
# The share of its pairs of words that a wording keeps: in a sentence, in a part of one or in several, and
# when it returns after it was cut.
SIMILAR, CLOSE, RETURNED = 0.33, 0.45, 0.6
NEAREST = 300  # Of more candidates than this, only those nearest to a wording's old place are compared.
# Joins and splits are sought among so many sentences: joins of so many clauses, splits into so many pieces.
MOST_FRESH, MOST_CLAUSES, MOST_PIECES = 1000, 16, 4
_PAUSES = (",", ";", ":", "-")
_LOW_BITS = int("1" * SKETCH, 16)

T = TypeVar("T")
K = TypeVar("K")


def groups(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Gather the items under their keys, and keep their order."""
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return dict(found)


@lru_cache(maxsize=1 << 16)
def _hashes(pair: tuple[str, str]) -> Sequence[int]:
    return struct.unpack(f"<{SKETCH}I", hashlib.shake_128(" ".join(pair).encode()).digest(4 * SKETCH))


def _sketch(words: Sequence[str]) -> str:
    hashes = map(_hashes, set(pairwise(("", *words, ""))))
    return "".join(f"{min(column) % 16:x}" for column in zip(*hashes, strict=True))


def sketch_of(sentence: Sentence) -> str:
    return _sketch(sentence.words)


class _Passage(NamedTuple):
    """What a wording may have become: a sentence, a part of one after a join, or several after a split."""

    sentences: tuple[Sentence, ...]
    sketch: int
    is_part: bool = False


def _joins_and_splits(run: Sequence[Sentence]) -> Iterator[_Passage]:
    """Give the parts of a run's first sentence between two pauses, and that sentence with the next ones."""
    first, words = run[0], run[0].words
    pauses = [-1, *[at for at, word in enumerate(words) if word in _PAUSES][:MOST_CLAUSES], len(words)]
    for start, end in combinations(pauses, 2):
        if 0 < len(part := words[start + 1 : end]) < len(words):
            yield _Passage((first,), int(_sketch(part), 16), is_part=True)
    for count, following in enumerate(run[1:], 2):
        words = (*words, ",", *following.words)
        yield _Passage(tuple(run[:count]), int(_sketch(words), 16))


def _passages(sentences: Sequence[Sentence], fresh: Collection[Sentence]) -> dict[Sentence, list[_Passage]]:
    """Give the passages of the fresh sentences, by the sentence in which each starts."""
    found = {each: [_Passage((each,), int(sketch_of(each), 16))] for each in fresh}
    prose = {each for each in fresh if not (each.cell or each.heading)} if len(fresh) <= MOST_FRESH else ()
    for at, sentence in enumerate(sentences):
        if run := list(takewhile(prose.__contains__, sentences[at : at + MOST_PIECES])):
            found[sentence] += _joins_and_splits(run)
    return found


def _score(wording: Wording, sketch: int, passage: _Passage) -> float:
    """The share of pairs of words in common, and more if the same values are printed. It is 0 for too few."""
    bits = sketch ^ passage.sketch
    agreeing = 1 - ((bits | bits >> 1 | bits >> 2 | bits >> 3) & _LOW_BITS).bit_count() / SKETCH
    share = (16 * agreeing - 1) / 15  # One digit in 16 agrees by chance.
    is_one_sentence = len(passage.sentences) == 1 and not passage.is_part
    if share < (RETURNED if wording.removed else -1 if is_one_sentence else CLOSE):
        return 0
    printed = Counter(numeral.value.low for each in passage.sentences for numeral in each.numerals)
    if printed and wording.numerals and Counter(slot.value.low for slot in wording.numerals) <= printed:
        digits = sum(each.isdigit() for slot in wording.numerals for each in slot.printed.lstrip("0."))
        share = max(share, 0) + (SIMILAR if digits >= 3 else 0.2 if share > 0.15 else 0)
    return share if share >= SIMILAR else 0


def likeliest(
    missing: Mapping[Wording, int], sentences: Sequence[Sentence], fresh: Collection[Sentence]
) -> dict[Wording, tuple[Sentence, ...]]:
    """The sentences that each wording has most likely become. A split gives several, and a join the same.

    `missing` gives the offset at which each wording would be expected, and `fresh` are those of the text's
    `sentences` that the ledger does not know. The best pairs go first. Only parts share a sentence.
    """
    passages, starts = _passages(sentences, fresh) if missing else {}, list(fresh)
    scored = []
    for wording, offset in missing.items():
        sketch, middle = int(wording.sketch, 16), bisect_left(starts, offset, key=lambda each: each.start)
        for start in starts[max(0, middle - NEAREST // 2) :][:NEAREST]:
            for passage in passages[start]:
                if score := _score(wording, sketch, passage):
                    rank = -score, len(passage.sentences), abs(start.start - offset)
                    scored.append((rank, wording, passage))
    scored.sort(key=lambda each: each[0])
    found: dict[Wording, tuple[Sentence, ...]] = {}
    taken: set[Sentence] = set()
    for _, wording, passage in scored:
        if wording not in found and (taken.isdisjoint(passage.sentences) or passage.is_part):
            found[wording] = passage.sentences
            taken.update(() if passage.is_part else passage.sentences)
    return found
