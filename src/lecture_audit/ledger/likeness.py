"""Finding the sentences that a wording has been reworded into, by a sketch of its words.

A sketch keeps four bits of each of 48 min-hashes over pairs of words. Similar sentences agree in many of its
digits, and too little is kept of any word to read it back. A likeness is only ever a proposal: the author
sees the sentence that was found, and has to confirm it.
"""

import hashlib
import struct
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from typing import TypeVar

from lecture_audit.ledger.contents import Wording
from lecture_audit.text.sentences import Sentence

SKETCH = 48
# The share of its pairs of words that a wording keeps: in a sentence, in a part of one or in several, and
# when it returns after it was cut.
SIMILAR, CLOSE, RETURNED = 0.33, 0.45, 0.6
NEAREST = 300  # Of more candidates than this, only those nearest to a wording's old place are compared.
MOST_FRESH, MOST_CLAUSES = 1000, 16  # Joins and splits are sought among so many sentences, and so long.
_PAUSES = (",", ";", ":", "-")
_LOW_BITS = int("1" * SKETCH, 16)

T = TypeVar("T")
K = TypeVar("K")
Hashes = Sequence[int]


def groups(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Gather the items under their keys, and keep their order."""
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return dict(found)


@lru_cache(maxsize=1 << 16)
def _hashes(pair: tuple[str, str]) -> Hashes:
    return struct.unpack(f"<{SKETCH}I", hashlib.shake_128(" ".join(pair).encode()).digest(4 * SKETCH))


def _least(*rows: Hashes) -> Hashes:
    return list(map(min, zip(*rows, strict=True)))


def _digits(hashes: Hashes) -> str:
    return "".join(["0123456789abcdef"[each % 16] for each in hashes])


def sketch_of(sentence: Sentence) -> str:
    return _digits(_least(*map(_hashes, set(pairwise(("", *sentence.words, ""))))))


@dataclass(frozen=True)
class _Passage:
    """A sentence, some of its clauses, or clauses of neighbouring sentences."""

    sentences: tuple[Sentence, ...]
    clauses: frozenset[tuple[int, int]]  # each as its sentence's offset, and its own place in that sentence
    sketch: int
    is_whole: bool  # It is just one sentence, and all of it.


def _clauses(sentence: Sentence) -> list[list[str]]:
    """The sentence's words, cut before each pause. The first clause gets a comma, as it would in a join."""
    clauses = [[","]]
    for word in sentence.words:
        if word in _PAUSES and len(clauses[-1]) > 1:
            clauses.append([])
        clauses[-1].append(word)
    return [each for each in clauses if len(each) > 1]


def _runs(neighbours: Sequence[Sentence]) -> Iterator[_Passage]:
    """Every run of clauses in these sentences, which follow one another in the text."""
    clauses = [(each, index, words) for each in neighbours for index, words in enumerate(_clauses(each))]
    inner = [_least(*map(_hashes, pairwise(words[1:])), (2**32,) * SKETCH) for _, _, words in clauses]
    for first in range(len(clauses)):
        hashes, last_word = _hashes(("", clauses[first][2][1])), ""
        for last in range(first, min(first + MOST_CLAUSES, len(clauses))):
            words, run = clauses[last][2], clauses[first : last + 1]
            seam = pairwise([last_word, *words[:2]] if last_word else [])
            hashes, last_word = _least(hashes, inner[last], *map(_hashes, seam)), words[-1]
            yield _Passage(
                tuple(dict.fromkeys(sentence for sentence, _, _ in run)),
                frozenset((sentence.start, index) for sentence, index, _ in run),
                int(_digits(_least(hashes, _hashes((last_word, "")))), 16),
                is_whole=False,
            )


def _passages(
    sentences: Sequence[Sentence], fresh: Mapping[Sentence, None]
) -> dict[Sentence, list[_Passage]]:
    """What a wording may have become, by the sentence in which each passage starts."""
    found = {}
    for each in fresh:
        clauses = frozenset((each.start, index) for index in range(len(_clauses(each)) or 1))
        found[each] = [_Passage((each,), clauses, int(sketch_of(each), 16), is_whole=True)]
    rows = groupby(sentences, lambda each: each in fresh and not each.cell and not each.heading)
    for is_fresh_prose, neighbours in rows if len(fresh) <= MOST_FRESH else ():
        for run in _runs(list(neighbours)) if is_fresh_prose else ():
            found[run.sentences[0]].append(run)
    return found


def _score(wording: Wording, sketch: int, passage: _Passage) -> float:
    """The share of pairs of words in common, and more if the same values are printed. It is 0 for too few."""
    bits = sketch ^ passage.sketch
    agreeing = 1 - ((bits | bits >> 1 | bits >> 2 | bits >> 3) & _LOW_BITS).bit_count() / SKETCH
    share = (16 * agreeing - 1) / 15  # One digit in 16 agrees by chance.
    if share < (RETURNED if wording.removed else -1 if passage.is_whole else CLOSE):
        return 0
    printed = Counter(numeral.value.low for each in passage.sentences for numeral in each.numerals)
    if printed and wording.numerals and Counter(slot.value.low for slot in wording.numerals) <= printed:
        digits = sum(each.isdigit() for slot in wording.numerals for each in slot.printed.lstrip("0."))
        share = max(share, 0) + (SIMILAR if digits >= 3 else 0.2 if share > 0.15 else 0)
    return share if share >= SIMILAR else 0


def likeliest(
    missing: Mapping[Wording, int], sentences: Sequence[Sentence], fresh: Mapping[Sentence, None]
) -> dict[Wording, tuple[Sentence, ...]]:
    """The sentences that each wording has most likely become. A split gives several, and a join the same.

    `missing` gives the offset at which each wording would be expected, and `fresh` are those of the text's
    `sentences` that the ledger does not know. The best pairs go first, and each clause is taken once.
    """
    passages, starts = _passages(sentences, fresh) if missing else {}, list(fresh)
    scored = []
    for wording, offset in missing.items():
        sketch, middle = int(wording.sketch, 16), bisect_left(starts, offset, key=lambda each: each.start)
        for start in starts[max(0, middle - NEAREST // 2) :][:NEAREST]:
            for passage in passages[start]:
                if score := _score(wording, sketch, passage):
                    rank = -score, len(passage.sentences), abs(start.start - offset), len(passage.clauses)
                    scored.append((rank, wording, passage))
    scored.sort(key=lambda each: each[0])
    found: dict[Wording, tuple[Sentence, ...]] = {}
    taken: set[tuple[int, int]] = set()
    for _, wording, passage in scored:
        if wording not in found and taken.isdisjoint(passage.clauses):
            found[wording] = passage.sentences
            taken |= passage.clauses
    for _, wording, passage in scored:  # A longer neighbour may have taken its clauses along.
        if not passage.is_whole and not wording.removed and _is_part(passage):
            found.setdefault(wording, passage.sentences)
    return found


def _is_part(passage: _Passage) -> bool:
    return len(passage.sentences) == 1 and len(passage.clauses) < len(_clauses(passage.sentences[0]))
