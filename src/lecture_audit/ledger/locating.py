"""Finding where each wording of a ledger stands in a text.

What is certain comes first: a marked cell, the same fingerprint, and the author's own marks. Whatever is
found in another way reads differently, and so needs the author's confirmation.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from lecture_audit.ledger.contents import Ledger, Wording
from lecture_audit.ledger.likeness import groups, likeliest, sketch_of
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.text.sentences import Sentence, Text

Key = Callable[[Any], Hashable]


def _surroundings(items: Iterable[Wording | Sentence]) -> dict[Wording | Sentence, tuple[str, str]]:
    """For each of some sentences, the fingerprints of its heading and of the sentence before it."""
    found, heading, previous = {}, "", ""
    for item in items:
        found[item] = heading, previous
        heading, previous = item.fingerprint if item.heading else heading, item.fingerprint
    return found


def _values(item: Wording | Sentence) -> list[tuple[float, float]]:
    return [(each.value.low, each.value.high) for each in item.numerals]


class Search:
    """The search for a ledger's wordings. Each step seeks the missing ones among the fresh sentences."""

    def __init__(self, ledger: Ledger, text: Text, sentences: Sequence[Sentence]) -> None:
        self.text, self.sentences = text, sentences
        self.index = {sentence: index for index, sentence in enumerate(sentences)}
        self.live = [each for each in ledger.wordings if not each.removed]
        self.removed = [each for each in ledger.wordings if each.removed]
        self.found: dict[Wording, tuple[Sentence, ...]] = {}
        self.fresh = dict.fromkeys(sentences)

    def run(self, cells: Mapping[Sentence, str], rewritten: Collection[str]) -> None:
        """`cells` gives the key of each cell of a marked table.

        `rewritten` are entries that the author says were rewritten in place, however unlike they now read.
        """
        around = _surroundings(self.live) | _surroundings(self.sentences)
        self.pair([each for each in self.live if each.cell], lambda each: each.cell, cells.get)
        # An unclaimed copy of a sentence that was cut or repaired brings that sentence's claims back.
        cut = {each.fingerprint for each in self.removed if each.ids}
        prose = [each for each in self.live if each.has_roles or not (each.cell or each.fingerprint in cut)]
        self.pair(prose, lambda each: (each.fingerprint, around[each]))
        self.pair(prose, lambda each: (each.fingerprint, around[each][0]))
        self.pair(self.removed, lambda each: each.fingerprint)
        # Two sections that exchange the figures of like sentences have changed those figures, not moved them.
        self.pair(
            [each for each in prose if each.sketch],
            lambda wording: (wording.sketch, around[wording][0]),
            lambda sentence: (sketch_of(sentence), around[sentence][0]),
        )
        self.pair(prose, lambda each: each.fingerprint)
        self.follow_marks()
        for wording, sentences in list(self.replacements()):
            is_cell = len(sentences) == 1 and sentences[0].cell and _values(sentences[0]) == _values(wording)
            if wording.has_roles and is_cell:  # Only the labels of its row or column have changed.
                self.take({wording: sentences})
        self.take(likeliest(self.missing(), self.sentences, self.fresh))
        for wording, sentences in list(self.replacements()):
            if any(faulted_entry(id) in rewritten for id in wording.ids):
                self.take({wording: sentences})
            elif wording.unaudited:  # A section that is renamed stays unaudited.
                self.take({wording: tuple(s for s in sentences if s.heading or not self.index[s])[:1]})

    def take(self, found: Mapping[Wording, tuple[Sentence, ...]]) -> None:
        for wording, sentences in found.items():
            if sentences:
                self.found[wording] = sentences
            for sentence in sentences:
                self.fresh.pop(sentence, None)

    def pair(self, wordings: Iterable[Wording], key: Key, sentence_key: Key | None = None) -> None:
        """Pair, in their order, the missing wordings and the fresh sentences that have the same key."""
        ours = groups((each for each in wordings if each not in self.found), key)
        theirs = groups(self.fresh, sentence_key or key) if ours else {}
        for shared, alike in ours.items():
            self.take({each: (twin,) for each, twin in zip(alike, theirs.get(shared, []), strict=False)})

    def missing(self) -> dict[Wording, int]:
        """The wordings that are worth seeking, each with the offset after the last one that was found.

        A sentence that was cut is among them, in case it returns with a word changed.
        """
        places, offset = {}, 0
        for wording in self.live:
            if wording in self.found:
                offset = self.found[wording][-1].end
            elif wording.sketch:
                places[wording] = offset
        present = {id for wording in (*self.live, *self.found) for id in wording.ids}
        cut = [each for each in self.removed if each.sketch and each.ids and present.isdisjoint(each.ids)]
        return places | {wordings[0]: 0 for wordings in groups(cut, lambda each: each.ids).values()}

    def follow_marks(self) -> None:
        """Give a missing wording the fresh sentence in or before which <!-- audit: ID --> names its entry."""
        marked = {}
        for wording in self.missing() if self.text.pins else ():
            offsets = [offset for id in wording.ids for offset in self.text.pins.get(id, [])]
            indices = {bisect_left(self.sentences, each + 1, key=lambda s: s.end) for each in offsets}
            marked[wording] = tuple(each for each in self.fresh if self.index[each] in indices)
        self.take(marked)

    def replacements(self) -> Iterator[tuple[Wording, tuple[Sentence, ...]]]:
        """Each missing wording, with the fresh sentences that stand in its place.

        If a row of wordings has given way to as many sentences, each gets one. Otherwise each gets them all.
        """
        row: list[Wording] = []
        first = 0
        for wording in [*self.live, None]:
            if wording and wording not in self.found:
                row.append(wording)
                continue
            after = (self.sentences[index] for index in range(first, len(self.sentences)))
            fresh = tuple(takewhile(self.fresh.__contains__, after)) if row else ()
            for index, each in enumerate(row):
                yield each, fresh[index : index + 1] if len(fresh) == len(row) else fresh
            row, first = [], self.index[self.found[wording][-1]] + 1 if wording else 0
