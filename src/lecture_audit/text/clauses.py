"""What a sentence may have been before a full stop was added, removed or moved."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations, takewhile

from lecture_audit.text.sentences import Sentence, Text

PAUSES = (",", ";", ":", "-")
MOST_PAUSES, MOST_SENTENCES = 40, 4


@dataclass(frozen=True, eq=False)
class Clauses(Sentence):
    """Part of one sentence, or neighbouring sentences read as one. It starts and ends where they do."""

    within: tuple[Sentence, ...]
    first: int  # the index of its first word in the first of those

    @property
    def homes(self) -> tuple[Sentence, ...]:
        return self.within

    def overlaps(self, other: "Clauses") -> bool:
        if self.homes == other.homes:
            return self.first < other.first + len(other.words) and other.first < self.first + len(self.words)
        return not {*self.homes}.isdisjoint(other.homes)


def _parts(sentence: Sentence) -> Iterator[Clauses]:
    words = sentence.words
    pauses = [i for i, word in enumerate(words) if word in PAUSES]
    if len(pauses) > MOST_PAUSES or words.count("#") != len(sentence.numerals):
        return
    for left, right in combinations([-1, *pauses, len(words)], 2):
        if 1 < right - left <= len(words):
            numerals = sentence.numerals[words[: left + 1].count("#") : words[:right].count("#")]
            part = words[left + 1 : right]
            yield Clauses(
                part, numerals, sentence.section, sentence.start, sentence.end, (sentence,), left + 1
            )


def joined(homes: tuple[Sentence, ...], pause: str) -> Clauses:
    words = tuple(word for home in homes for word in (pause, *home.words))[1:]
    numerals = tuple(numeral for home in homes for numeral in home.numerals)
    return Clauses(words, numerals, homes[0].section, homes[0].start, homes[-1].end, homes, 0)


def clauses(text: Text, among: Collection[Sentence]) -> Iterator[Clauses]:
    for index, sentence in enumerate(text.sentences):
        if sentence in among:
            yield from _parts(sentence)
            row = tuple(takewhile(among.__contains__, text.sentences[index : index + MOST_SENTENCES]))
            yield from (joined(row[:count], pause) for count in range(2, len(row) + 1) for pause in PAUSES)
