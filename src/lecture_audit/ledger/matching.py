"""Finding a ledger's sentences in a text, and their numerals in those sentences. It never guesses."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Any, Literal

from lecture_audit.ledger import likeness
from lecture_audit.ledger.likeness import groups, values
from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.text.clauses import clauses, joined
from lecture_audit.text.sentences import Numeral, Sentence, Text

MOST_FRESH = 1000  # with more unknown sentences than this, joins and splits are not looked for
RETURNED = 0.6  # the share of its wording by which a removed sentence is known when it returns reworded

Found = Numeral | Literal["lost", "ambiguous"]


@dataclass(frozen=True, eq=False)
class Match:
    record: Record
    state: Literal["same", "reworded", "lost", "ambiguous"]
    sentences: tuple[Sentence, ...] = ()  # the one found, or the rivals
    numerals: tuple[Found, ...] = ()  # for each of the record's slots
    replaces: tuple[Record, ...] = ()  # the ledger's own records, if this one is made from a join or a split

    @property
    def sentence(self) -> Sentence | None:
        return self.sentences[0] if self.state in ("same", "reworded") else None

    @property
    def pairs(self) -> list[tuple[Slot, Found]]:
        return list(zip(self.record.numerals, self.numerals, strict=False))

    @property
    def sources(self) -> tuple[Record, ...]:
        return self.replaces or (self.record,)

    @property
    def is_reworded(self) -> bool:
        """A formula's constants are part of its wording."""
        return self.state == "reworded" or (
            self.state == "same" and not _fits(self.record, self.sentences[0])
        )


def _fits(record: Record, sentence: Sentence) -> bool:
    pairs = zip(record.numerals, sentence.numerals, strict=False)
    return all(slot.agrees_with(numeral) for slot, numeral in pairs if slot.constant)


def _worth(numeral: Slot | Numeral) -> tuple[float, float]:
    return numeral.value.low, numeral.value.high


def _pinned(record: Record, text: Text) -> list[Sentence]:
    """The sentences in or before which a mark names one of the record's ids."""
    offsets = [offset for id in record.ids for offset in text.pins.get(id, [])] if text.pins else []
    indices = {bisect_left(text.sentences, offset + 1, key=lambda each: each.end) for offset in offsets}
    return [text.sentences[index] for index in sorted(indices) if index < len(text.sentences)]


def _in_play(records: list[Record], sentences: list[Sentence]) -> list[Record]:
    """Of the records of one wording: those in the text before, and removed ones that have returned."""
    live = [each for each in records if not each.removed]
    for old in [each for each in records if each.removed]:
        unfit = [each for each in live if not any(_fits(each, sentence) for sentence in sentences)]
        if any(_fits(old, sentence) for sentence in sentences):
            if len(live) < len(sentences):
                live.append(old)
            elif unfit:
                live[live.index(unfit[0])] = old
    if not live and sentences:  # it has returned with another constant
        live = records[:1]
    return live


def _pair_twins(records: list[Record], sentences: list[Sentence], text: Text) -> dict[Record, Match]:
    """Among sentences of one wording: by mark, then section, then values, then order."""
    if len(records) == len(sentences) == 1:
        return {records[0]: Match(records[0], "same", (sentences[0],))}
    found: dict[Record, Match] = {}
    free = dict.fromkeys(sentences)

    def pair(record: Record, sentence: Sentence) -> None:
        found[record] = Match(record, "same", (sentence,))
        del free[sentence]

    for record in records:
        if len(pinned := [each for each in _pinned(record, text) if each in free]) == 1:
            pair(record, pinned[0])
    keys: list[Callable[[Any], Hashable]] = [lambda each: each.section, values, lambda each: None]
    # A copy with the very same values is ambiguous wherever it stands.
    for key in keys if len(records) > 1 else keys[1:]:
        theirs = groups(free, key)
        for value, ours in groups((each for each in records if each not in found), key).items():
            if len(ours) == len(theirs.get(value, [])) and (len(ours) == 1 or key is values):
                for record, sentence in zip(ours, theirs[value], strict=True):
                    pair(record, sentence)
    watched = [each for each in records if each not in found and each.has_roles]
    if len(watched) == len(free) == 1:
        pair(watched.pop(), next(iter(free)))
    if watched:
        rivals = tuple(free)
        return found | {record: Match(record, "ambiguous", rivals) for record in watched if rivals}
    for record, sentence in zip([each for each in records if each not in found], list(free), strict=False):
        pair(record, sentence)
    return found


def _seed_counts(sentence: Sentence) -> set[float]:
    return {each.value.low for each in sentence.numerals if each.meaning.counts_seeds}


def _align(slots: Sequence[Slot], sentence: Sentence, text: Text) -> list[Found]:
    """In a reworded sentence: by mark, then by value, then a changed value by its unchanged neighbours."""
    # A number of seeds that has come with the rewording belongs to the figure beside it.
    had_count = any(slot.counts_seeds or slot.value.low in _seed_counts(sentence) for slot in slots)
    numerals = [each for each in sentence.numerals if had_count or not each.meaning.counts_seeds]
    at: dict[int, int] = {}
    unsure: set[int] = set()
    for i, slot in enumerate(slots):
        for offset in (offset for id in slot.ids for offset in text.pins.get(id, [])):
            following = bisect_left(numerals, offset, key=lambda each: each.start)
            index = bisect_left(text.sentences, offset + 1, key=lambda each: each.end)
            if following < len(numerals) and sentence.start <= text.sentences[index].start < sentence.end:
                at[i] = following
    pinned = set(at.values())
    theirs = groups((j for j in range(len(numerals)) if j not in pinned), lambda j: _worth(numerals[j]))
    for worth, ours in groups(
        [i for i in range(len(slots)) if i not in at], lambda i: _worth(slots[i])
    ).items():
        twins = theirs.get(worth, [])
        if len(ours) == len(twins) or not any(slots[i].ids for i in ours):
            at.update(zip(ours, twins, strict=False))
        elif twins:
            unsure.update(i for i in ours if slots[i].ids)
    if len(slots) == len(numerals) and all(i == j for i, j in at.items()):
        return list(numerals)
    edges, used = [(-1, -1), *sorted(at.items()), (len(slots), len(numerals))], set(at.values())
    for (i, j), (next_i, next_j) in pairwise(edges):
        gap = dict(zip(range(i + 1, next_i), range(j + 1, next_j), strict=False))
        if next_i - i == next_j - j and not unsure & gap.keys() and used.isdisjoint(gap.values()):
            at.update(gap)
            used.update(gap.values())
    return [numerals[at[i]] if i in at else "ambiguous" if i in unsure else "lost" for i in range(len(slots))]


class _Search:
    """The records found so far. Each step looks only for those still missing, among sentences still free."""

    def __init__(self, ledger: Ledger, text: Text) -> None:
        self.ledger, self.text = ledger, text
        self.found: dict[Record, Match] = {}
        self.index = {sentence: index for index, sentence in enumerate(text.sentences)}

    def free(self) -> list[Sentence]:
        rivals = {id(each.sentences): each.sentences for each in self.found.values()}
        taken = {home for sentences in rivals.values() for each in sentences for home in each.homes}
        return [each for each in self.text.sentences if each not in taken]

    def missing(self) -> dict[Record, int]:
        """Those worth looking for, each with the offset after the nearest earlier one that was found."""
        places, place = {}, 0
        for record in self.ledger.records:
            if (found := self.found.get(record)) and found.sentence:
                place = found.sentence.end
            elif not found and not record.removed and record.sketch and record.has_roles:
                places[record] = place
        return places

    def reworded(self, record: Record, sentence: Sentence) -> None:
        self.found[record] = Match(record, "reworded", (sentence,))

    def by_wording(self) -> None:
        sentences = groups(self.text.sentences, lambda each: each.fingerprint)
        for fingerprint, records in groups(self.ledger.records, lambda each: each.fingerprint).items():
            twins = sentences.get(fingerprint, [])
            self.found |= _pair_twins(_in_play(records, twins), twins, self.text)

    def by_mark(self) -> None:
        free = set(self.free())
        for record in self.missing() if self.text.pins else []:
            if len(pinned := [each for each in _pinned(record, self.text) if each in free]) == 1:
                self.reworded(record, pinned[0])

    def gaps(self) -> Iterator[tuple[list[Record], list[Sentence]]]:
        """What the ledger had, and what the text has, between two neighbours that are both unchanged."""
        free = set(self.free())
        records: list[Record] = []
        after = 0
        for record in [*self.ledger.records, None]:
            found = self.found.get(record) if record else None
            if record and not (found and found.state == "same"):
                records += [] if found or record.removed else [record]
                continue
            before = self.index[found.sentences[0]] if found else len(self.text.sentences)
            if (
                records
                and (not found or before > after)
                and all(self.text.sentences[at] in free for at in range(after, before))
            ):
                yield records, list(self.text.sentences[after:before])
            records, after = [], before + 1

    def by_place(self, repaired: Collection[str]) -> None:
        """Cells whose labels were rewritten stay where they were, and so does a repaired sentence."""
        for records, sentences in self.gaps():
            pairs = list(zip(records, sentences, strict=False))
            if len(records) == len(sentences) and all(s.cell and values(r) == values(s) for r, s in pairs):
                for record, sentence in pairs:
                    if record.has_roles:
                        self.reworded(record, sentence)
                continue
            watched = [each for each in records if each.has_roles]
            if watched and all(any(faulted_entry(id) in repaired for id in each.ids) for each in watched):
                if len(records) == len(sentences):
                    for record, sentence in (pair for pair in pairs if pair[0].has_roles):
                        self.reworded(record, sentence)
                elif sentences and len(watched) == 1:
                    self.reworded(watched[0], joined(tuple(sentences), ","))

    def by_likeness(self) -> None:
        fresh = self.free() if self.missing() else []
        runs = list(clauses(self.text, set(fresh))) if 0 < len(fresh) <= MOST_FRESH else []
        for record, run in likeness.pair_clauses(self.missing(), runs, whole=fresh).items():
            self.reworded(record, run)
        for record, (sentences, certain) in likeness.pair_reworded(self.missing(), fresh).items():
            self.found[record] = Match(record, "reworded" if certain else "ambiguous", tuple(sentences))
        # Its sentence may have gone to another record.
        for record, run in likeness.pair_clauses(self.missing(), runs, whole=[]).items():
            self.reworded(record, run)

    def widen(self) -> None:
        """A record that fits some clauses best takes the whole sentence, if that keeps more figures."""
        found = [(each.record, each.sentence) for each in self.found.values() if each.sentence]
        takers = Counter(home for _, sentence in found for home in sentence.homes)
        for record, part in found:
            whole = part.homes[0]
            if whole is not part and len(part.homes) == takers[whole] == 1:
                lost = [_align(record.numerals, each, self.text).count("lost") for each in (whole, part)]
                if lost[0] < lost[1]:
                    self.reworded(record, whole)

    def unaudited_headings(self) -> None:
        """A section that is renamed stays unaudited: its heading is the unknown one above what it held."""
        free, following = set(self.free()), len(self.text.sentences)
        for record in reversed(self.ledger.records):
            if record.unaudited and record not in self.found:
                above = (self.text.sentences[at] for at in range(following - 1, -1, -1))
                unknown = takewhile(free.__contains__, above)
                if opener := next((each for each in unknown if each.heading or not self.index[each]), None):
                    self.reworded(record, opener)
                    free.remove(opener)
            if (found := self.found.get(record)) and found.sentence:
                following = self.index[found.sentence.homes[0]]

    def returned_reworded(self) -> None:
        """A sentence that was cut, and is put back with a word changed, has its claims again."""
        present = {id for record in self.ledger.records if not record.removed for id in record.ids}
        present |= {id for record in self.found for id in record.ids}
        gone = [
            each for each in self.ledger.records if each.ids and each.sketch and present.isdisjoint(each.ids)
        ]
        first_wordings = {each[0]: 0 for each in groups(gone, lambda each: each.ids).values()}
        fresh = [each for each in self.free() if not each.cell] if gone else []
        for record, (sentences, certain) in likeness.pair_reworded(first_wordings, fresh).items():
            if certain and likeness.shared_wording(record, sentences[0]) >= RETURNED:
                self.reworded(record, sentences[0])


def match(ledger: Ledger, text: Text, repaired: Collection[str] = ()) -> list[Match]:
    """One match for each record that is in force. `repaired` names entries that were rewritten in place."""
    search = _Search(ledger, text)
    search.by_wording()
    search.by_mark()
    search.by_place(repaired)
    search.by_likeness()
    search.widen()
    search.unaudited_headings()
    search.returned_reworded()
    matches = []
    for record in ledger.records:
        found = search.found.get(record) or Match(record, "lost")
        if sentence := found.sentence:
            in_step = found.state == "same" and len(sentence.numerals) == len(record.numerals)
            numerals = sentence.numerals if in_step else tuple(_align(record.numerals, sentence, text))
            matches.append(replace(found, numerals=numerals))
        elif not record.removed or found.sentences:
            matches.append(found)
    return matches
