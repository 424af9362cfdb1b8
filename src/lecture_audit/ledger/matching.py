"""Finding a ledger's sentences in a text, and their numerals in those sentences. It never guesses."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, TypeVar

from lecture_audit.ledger.records import Ledger, Record, Slot, short
from lecture_audit.text.clauses import Clauses, clauses
from lecture_audit.text.sentences import SKETCH, Numeral, Sentence, Text

SIMILAR, MARGIN = 0.33, 0.15  # a reworded sentence is this like its record, and this far ahead of rivals
CLOSE = 0.45  # and this like it, if the record is now part of a sentence or several
MOST_FRESH = 1000  # with more unknown sentences than this, joins and splits are not looked for
_LOW_BITS = int("1" * SKETCH, 16)

T = TypeVar("T")


@dataclass(eq=False)
class Match:
    record: Record
    state: Literal["same", "reworded", "lost", "ambiguous"]
    sentences: list[Sentence] = field(default_factory=list)  # the one found, or the rivals
    numerals: list[Numeral | Literal["lost", "ambiguous"]] = field(default_factory=list)  # for record.slots
    replaces: list[Record] = field(default_factory=list)  # the ledger's, after a join or a split

    @property
    def sentence(self) -> Sentence | None:
        return self.sentences[0] if self.state in ("same", "reworded") else None


def _groups(items: Iterable[T], key: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _worth(numeral: Slot | Numeral) -> tuple[float, float]:
    return numeral.value.low, numeral.value.high


def _values(item: Record | Sentence) -> Hashable:
    return tuple(map(_worth, item.slots if isinstance(item, Record) else item.numerals))


def similarity(record: Record, sentence: Sentence) -> float:
    """The share of word pairs in common, as the sketches estimate it, and more for equal numerals."""
    bits = int(record.sketch, 16) ^ int(sentence.sketch, 16)
    agree = 1 - ((bits | bits >> 1 | bits >> 2 | bits >> 3) & _LOW_BITS).bit_count() / SKETCH
    share = (16 * agree - 1) / 15  # one digit in 16 agrees by chance
    if not record.slots or _values(record) != _values(sentence):
        return share
    telling = sum(each.isdigit() for slot in record.slots for each in slot.printed.lstrip("0.")) >= 3
    return max(share, 0) + (SIMILAR if telling else 0.2 * (share > 0.15))


def _pinned(record: Record, text: Text) -> list[Sentence]:
    """The sentences in or before which a mark names one of the record's ids."""
    offsets = [offset for id in record.ids for offset in text.pins.get(id, [])]
    indices = {bisect_left(text.sentences, offset + 1, key=lambda each: each.end) for offset in offsets}
    return [text.sentences[index] for index in sorted(indices) if index < len(text.sentences)]


def _pair_twins(records: list[Record], sentences: list[Sentence], text: Text) -> dict[Record, Match]:
    """Among sentences of one wording: by mark, then section, then values."""
    found: dict[Record, Match] = {}
    sentences = list(sentences)

    def pair(record: Record, sentence: Sentence) -> None:
        found[record] = Match(record, "same", [sentence])
        sentences.remove(sentence)

    for record in records:
        if len(pinned := [each for each in _pinned(record, text) if each in sentences]) == 1:
            pair(record, pinned[0])
    keys: list[Callable[[Any], Hashable]] = [lambda each: each.section, _values, lambda each: None]
    # A copy with the very same values is ambiguous wherever it stands.
    for key in keys if len(records) > 1 else keys[1:]:
        theirs = _groups(sentences, key)
        for value, ours in _groups((each for each in records if each not in found), key).items():
            if len(ours) == len(theirs.get(value, [])) and (len(ours) == 1 or key is _values):
                for record, sentence in zip(ours, theirs[value], strict=True):
                    pair(record, sentence)
    left = [record for record in records if record not in found and sentences]
    return found | {record: Match(record, "ambiguous", sentences) for record in left}


def _pair_clauses(
    records: list[Record], candidates: list[Clauses], whole: list[Sentence]
) -> dict[Record, Match]:
    """Records that fit one run of clauses clearly better than any other place, or any `whole` sentence."""
    by_wording = _groups(candidates, lambda each: each.fingerprint)
    found: dict[Record, Clauses] = {}
    for record in records if candidates else []:
        close = by_wording.get(record.fingerprint, [])
        if not close:
            scores = {each: similarity(record, each) for each in candidates}
            top = max(scores.values())
            if top >= max([CLOSE, *(similarity(record, each) + MARGIN for each in whole)]):
                close = sorted((c for c in scores if scores[c] > top - MARGIN), key=lambda c: -scores[c])
        if close and all(each.overlaps(close[0]) for each in close):
            found[record] = close[0]
    return {
        record: Match(record, "reworded", [place])
        for record, place in found.items()
        if sum(map(place.overlaps, found.values())) == 1
    }


def _pair_reworded(records: list[Record], candidates: list[Sentence]) -> dict[Record, Match]:
    """Best pairs first, each only if clearly ahead of the rivals still free on either side."""
    scores = [(similarity(record, each), record, each) for record in records for each in candidates]
    scores = sorted((each for each in scores if each[0] >= SIMILAR - MARGIN), key=lambda each: -each[0])
    found: dict[Record, Match] = {}
    while scores and scores[0][0] >= SIMILAR:
        best, record, sentence = scores[0]
        close = [(r, s) for score, r, s in scores if score > best - MARGIN and (r is record or s is sentence)]
        for rival in dict.fromkeys(r for r, _ in close):
            places = [s for r, s in close if r is rival]
            found[rival] = Match(rival, "reworded" if len(close) == 1 else "ambiguous", places)
        scores = [each for each in scores if each[1] not in found and each[2] is not sentence]
    return found


def _align(
    slots: Sequence[Slot], sentence: Sentence, text: Text
) -> list[Numeral | Literal["lost", "ambiguous"]]:
    """In a reworded sentence: by mark, then by value, then a changed value by its unchanged neighbours."""
    numerals = sentence.numerals
    at: dict[int, int] = {}
    unsure: set[int] = set()
    for i, slot in enumerate(slots):
        for offset in (offset for id in slot.ids for offset in text.pins.get(id, [])):
            following = bisect_left(numerals, offset, key=lambda each: each.start)
            index = bisect_left(text.sentences, offset + 1, key=lambda each: each.end)
            if following < len(numerals) and sentence.start <= text.sentences[index].start < sentence.end:
                at[i] = following
    theirs = _groups((j for j in range(len(numerals)) if j not in at.values()), lambda j: _worth(numerals[j]))
    for worth, ours in _groups(
        [i for i in range(len(slots)) if i not in at], lambda i: _worth(slots[i])
    ).items():
        twins = theirs.get(worth, [])
        if len(ours) == len(twins) or not any(slots[i].ids for i in ours):
            at.update(zip(ours, twins, strict=False))
        elif twins:
            unsure.update(i for i in ours if slots[i].ids)
    if len(slots) == len(numerals) and all(i == j for i, j in at.items()):
        return list(numerals)
    edges = [(-1, -1), *sorted(at.items()), (len(slots), len(numerals))]
    for (i, j), (next_i, next_j) in pairwise(edges):
        gap = dict(zip(range(i + 1, next_i), range(j + 1, next_j), strict=False))
        if next_i - i == next_j - j and not unsure & gap.keys() and not {*gap.values()} & {*at.values()}:
            at.update(gap)
    return [numerals[at[i]] if i in at else "ambiguous" if i in unsure else "lost" for i in range(len(slots))]


def match(ledger: Ledger, text: Text) -> list[Match]:
    records = [record for record in ledger.records if not record.removed]
    by_wording = _groups(text.sentences, lambda each: each.fingerprint)
    found: dict[Record, Match] = {}
    for fingerprint, twins in _groups(records, lambda each: each.fingerprint).items():
        found |= _pair_twins(twins, by_wording.get(fingerprint, []), text)

    taken = {sentence for each in found.values() for sentence in each.sentences}
    for record in records:
        if record not in found and len(pinned := [s for s in _pinned(record, text) if s not in taken]) == 1:
            found[record] = Match(record, "reworded", pinned)
    taken = {sentence for each in found.values() for sentence in each.sentences}
    fresh = [
        each for each in text.sentences if each not in taken and short(each.fingerprint) not in ledger.others
    ]

    def missing() -> list[Record]:
        return [record for record in records if record not in found]

    runs = list(clauses(text, set(fresh))) if missing() and len(fresh) <= MOST_FRESH else []
    found |= _pair_clauses(missing(), runs, whole=fresh)
    found |= _pair_reworded(missing(), fresh)
    found |= _pair_clauses(missing(), runs, whole=[])  # its sentence may have gone to another record

    matches = [found.get(record) or Match(record, "lost") for record in records]
    for each in matches:
        if sentence := each.sentence:
            in_step = each.state == "same" and len(sentence.numerals) == len(each.record.slots)
            each.numerals = [*sentence.numerals] if in_step else _align(each.record.slots, sentence, text)
    return matches
