"""One record to a sentence again, after the author has joined or split sentences."""

from collections import defaultdict

from msgspec.structs import replace

from lecture_audit.ledger.matching import Found, Match
from lecture_audit.ledger.records import Slot
from lecture_audit.text.sentences import Numeral, Sentence, Text


def _homes(found: Match) -> tuple[Sentence, ...]:
    return found.sentence.homes if found.sentence else ()


def _settled(slot: Slot, numeral: Numeral, rivals: list[Slot], text: Text) -> Found:
    """Of slots that all found one numeral, it goes by mark, then by value, or else to none."""
    pinned = [each for each in rivals if text.pins.keys() & each.ids]
    likely = pinned or [each for each in rivals if each.agrees_with(numeral)] or rivals
    if any(each.ids != likely[0].ids for each in likely):
        return "ambiguous" if slot.ids else "lost"
    return numeral if slot is likely[0] else "lost"


def _gather(sentence: Sentence, sources: list[Match], text: Text) -> Match:
    """A statement goes to every sentence with some of its words, and a slot to where its numeral is."""
    records = tuple(each.record for each in sources)
    pairs = [(source, *pair) for source in sources for pair in source.pairs]
    slots: list[Slot] = []
    numerals: list[Found] = []
    for source, slot, numeral in pairs:
        if isinstance(numeral, str):
            if _homes(source)[0] is sentence:
                slots.append(slot)
                numerals.append(numeral)
        elif numeral in sentence.numerals:
            rivals = [other for _, other, theirs in pairs if theirs is numeral]
            slots.append(slot)
            numerals.append(_settled(slot, numeral, rivals, text))
    record = replace(
        records[0],
        statements=tuple(dict.fromkeys(id for each in records for id in each.statements)),
        below=records[0].below if [*map(_homes, sources)] == [(sentence,)] else {},
        numerals=tuple(slots),
        repaired=tuple(dict.fromkeys(id for each in records for id in each.repaired)),
    )
    return Match(record, "reworded", (sentence,), tuple(numerals), replaces=records)


def regroup(matches: list[Match], text: Text) -> list[Match]:
    sources: dict[Sentence, list[Match]] = defaultdict(list)
    for found in matches:
        for home in _homes(found):
            sources[home].append(found)
    regrouped = []
    for found in matches:
        if all(sources[home] == [found] and home is found.sentence for home in _homes(found)):
            regrouped.append(found)
        else:
            regrouped += [
                _gather(home, sources[home], text) for home in _homes(found) if sources[home][0] is found
            ]
    return regrouped
