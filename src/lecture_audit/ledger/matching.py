"""Pairing a ledger's wordings with a text's sentences, and working out what each would become if accepted."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from msgspec.structs import replace

from lecture_audit.ledger.aligning import align, joined_ranges
from lecture_audit.ledger.contents import Ledger, Slot, Wording, table_entry
from lecture_audit.ledger.likeness import groups
from lecture_audit.ledger.locating import Search
from lecture_audit.ledger.tables import cell_keys
from lecture_audit.text.sentences import Numeral, Sentence, Text


@dataclass(frozen=True, eq=False)
class Match:
    """Some wordings of the ledger, and the sentences that they have become. It is accepted as a whole.

    Mostly it has one of each, and several after a join or a split. A new sentence has no `earlier` wording,
    and a wording that is gone has none `now`. Without a text, a wording is its own match.
    """

    earlier: tuple[Wording, ...]
    sentences: tuple[Sentence, ...]
    now: tuple[Wording, ...]  # for each sentence, what the ledger will hold once the match is accepted
    is_reworded: bool = False  # More has changed than figures and harmless spellings.
    slots: Mapping[Numeral, Slot] = field(default_factory=dict)  # the earlier slot of each numeral
    lost: tuple[Slot, ...] = ()  # earlier figures whose numeral is gone, unclear, or one of several
    instead: tuple[Sentence, ...] = ()  # the new sentences that stand where a wording that is gone stood

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for each in (*self.now, *self.earlier) for id in each.ids))

    @property
    def is_changed(self) -> bool:
        """Whether its words or values are other than the ledger's."""
        has_new_values = not all(slot.agrees_with(numeral) for numeral, slot in self.slots.items())
        return self.is_reworded or not self.earlier or has_new_values

    @property
    def to_confirm(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for each in self.now for id in each.to_confirm))


def _reads_the_same(wording: Wording, sentence: Sentence) -> bool:
    """Whether the sentence differs from the wording in nothing but figures, excused numerals and spelling.

    Those numerals are put back as the ledger has them, and the fingerprints then have to be equal.
    """
    if wording.fingerprint == sentence.fingerprint or len(wording.numerals) != len(sentence.numerals):
        return wording.fingerprint == sentence.fingerprint
    put_back = {
        numeral: slot.printed
        for slot, numeral in zip(wording.numerals, sentence.numerals, strict=True)
        if slot.ids or slot.excuse or slot.counts_seeds or wording.cell or slot.agrees_with(numeral)
    }
    return sentence.fingerprint_with(put_back) == wording.fingerprint


def _headings(sentences: Iterable[Sentence]) -> dict[Sentence, Sentence | None]:
    """Give the heading that each of some sentences stands under."""
    found, heading = {}, None
    for sentence in sentences:
        found[sentence] = heading = sentence if sentence.heading else heading
    return found


def _moved(search: Search, same: Mapping[Wording, Sentence]) -> set[Sentence]:
    """Give the sentences that now stand under another heading, or after another one within their paragraph.

    A sentence takes part of its meaning from those: "It is unbiased" depends on what "it" is. Only the
    sentences and headings that are unchanged count here.
    """
    kept = [same[wording] for wording in search.live if wording in same]
    neighbours = {(one.fingerprint, next.fingerprint) for one, next in pairwise(kept)}
    before, now = _headings(kept), _headings(sorted(kept, key=lambda each: each.start))
    found, previous = {each for each in kept if before[each] is not now[each]}, ""
    for sentence in search.sentences:
        if not sentence.continues:
            previous = ""
        if sentence in before:
            if previous and (previous, sentence.fingerprint) not in neighbours:
                found.add(sentence)
            previous = sentence.fingerprint
    return found


class Matcher:
    """Makes the matches of a ledger and a text. `rewritten` is as for `Search.run`."""

    def __init__(self, ledger: Ledger, text: Text, rewritten: Collection[str]) -> None:
        keys = cell_keys(text)
        # A marked cell is known by its key, so its labels are no part of its wording.
        sentences = [each.without_labels() if each in keys else each for each in text.sentences]
        self.cells = {
            new: keys[old] for old, new in zip(text.sentences, sentences, strict=True) if old in keys
        }
        self.text, self.search = text, Search(ledger, text, sentences)
        self.search.run(self.cells, rewritten)
        self.same = {
            wording: found[0]
            for wording, found in self.search.found.items()
            if len(found) == 1 and _reads_the_same(wording, found[0])
        }
        self.moved = _moved(self.search, self.same)

    def matches(self) -> list[Match]:
        """Those of the text's sentences, in their order, and then those of the wordings that are gone."""
        found, index = self.search.found, self.search.index
        starting = groups(found, lambda wording: found[wording][0])
        matches, first, last = [], 0, 0
        earlier: list[Wording] = []
        for at, sentence in enumerate(self.search.sentences):
            earlier += sorted(starting.get(sentence, []), key=lambda wording: wording.origin)
            last = max([at, *(index[found[wording][-1]] for wording in earlier)])
            if at == last:
                matches.append(self.match(tuple(earlier), tuple(self.search.sentences[first : last + 1])))
                earlier, first = [], last + 1
        gone = [Match((each,), (), (), instead=instead) for each, instead in self.search.replacements()]
        return matches + gone

    def slots(
        self, earlier: Sequence[Wording], sentences: Sequence[Sentence], is_same: bool
    ) -> tuple[list[Slot], dict[Numeral, Slot]]:
        """Give the earlier slots, and the one of each numeral."""
        slots = [slot for wording in earlier for slot in wording.numerals]
        numerals = [numeral for sentence in sentences for numeral in sentence.numerals]
        if not slots or (is_same and len(slots) == len(numerals)):
            return slots, dict(zip(numerals, slots, strict=False))
        before = self.search.index[sentences[0]] - 1
        reach = range(self.search.sentences[before].end if before >= 0 else 0, sentences[-1].end)
        pins = {id: [at for at in offsets if at in reach] for id, offsets in self.text.pins.items()}
        slots = joined_ranges(slots, numerals)
        return slots, align(slots, numerals, pins)

    def match(self, earlier: tuple[Wording, ...], sentences: tuple[Sentence, ...]) -> Match:
        is_same = len(earlier) == len(sentences) == 1 and earlier[0] in self.same
        all_slots, slots = self.slots(earlier, sentences, is_same)
        for numeral, slot in list(slots.items()):
            is_settled = numeral.printed == slot.printed and (is_same or slot.means)
            if slot.ids and numeral.meaning.unclear and not is_settled:
                del slots[numeral]
        lost = tuple(slot for slot in all_slots if slot.ids and slot not in slots.values())
        now = [self.renewed(sentence, earlier, slots, is_same) for sentence in sentences]
        now[0] = replace(now[0], origin=earlier[0].origin if earlier else 0)
        is_reworded = bool(lost or (earlier and not is_same))
        return Match(earlier, sentences, tuple(now), is_reworded, slots, lost)

    def renewed(
        self, sentence: Sentence, earlier: Sequence[Wording], slots: Mapping[Numeral, Slot], is_same: bool
    ) -> Wording:
        """The sentence's wording, with the roles and statements that the earlier ones pass on to it."""
        new = Wording.of(sentence, self.text, self.cells.get(sentence, ""))
        sources = [each for each in earlier if sentence in self.search.found[each]]
        statements = tuple(dict.fromkeys(id for each in sources for id in each.statements))
        numerals, added = [], any(each.added for each in sources)
        for numeral, slot in zip(sentence.numerals, new.numerals, strict=True):
            if old := slots.get(numeral):
                if old.ids and numeral.meaning.unclear:  # What the author has said of it still holds.
                    slot = replace(slot.with_meaning(old.meaning), means=old.means)
                slot = old.changed_to(slot)
                # 2,000 for 2k needs no review, but it is judged to other digits.
                added |= bool(slot.ids and not (slot.was or old.was) and slot.value != old.value)
            numerals.append(replace(slot, constant=slot.constant and bool(statements)))
        new = replace(new, statements=statements, numerals=tuple(numerals))
        if not new.ids:  # The other half of a split can still qualify the figures, or deny them.
            is_half = any(len(self.search.found[each]) > 1 for each in sources)
            had = (id for each in sources for id in (each.ids if is_half else each.split_from))
            new = replace(new, split_from=tuple(dict.fromkeys(had)))
        if is_same:
            old_wording = sources[0]
            is_as_written = all(slot.printed == numeral.printed for numeral, slot in slots.items())
            kept = {name: getattr(old_wording, name) for name in ("sketch", "no_claim", "to_confirm")}
            new = replace(new, ours=old_wording.ours and is_as_written, **kept)
        if sources:
            last_line = self.text.position(sentence.end - 1)[0]
            new = replace(
                new,
                section=sources[0].placed_at(sentence, self.text).section,
                below={id: lines for id, lines in sources[0].below.items() if new.line + lines <= last_line},
                unaudited=sources[0].unaudited,
                added=added,
            )
        if is_same and sentence not in self.moved:
            return new
        # A cell of numbers alone is simply judged.
        has_words = any(word.isalpha() for word in sentence.words)
        return replace(
            new, to_confirm=tuple(id for id in new.ids if has_words or id != table_entry(new.table))
        )
