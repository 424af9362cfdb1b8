"""One record to a sentence again, after the author has joined or split sentences."""

from collections import defaultdict
from dataclasses import replace

from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.records import Slot
from lecture_audit.text.clauses import Clauses
from lecture_audit.text.sentences import Numeral, Sentence, Text


def _homes(found: Match) -> tuple[Sentence, ...]:
    sentence = found.sentence
    return sentence.homes if isinstance(sentence, Clauses) else (sentence,) if sentence else ()


def _owns(slot: Slot, numeral: Numeral, rivals: list[Slot], text: Text) -> bool | None:
    """Of slots that all found one numeral: by mark, then by value. None if that does not tell."""
    pinned = [each for each in rivals if text.pins.keys() & each.ids]
    likely = pinned or [each for each in rivals if each.value.same_as(numeral.value)] or rivals
    if len(likely) > 1 and any(each.ids != likely[0].ids for each in likely):
        return None if slot.ids else False
    return slot is likely[0]


def _gather(sentence: Sentence, sources: list[Match], text: Text) -> Match:
    """A statement goes to every sentence with some of its words, and a slot to where its numeral is."""
    records = [each.record for each in sources]
    record = replace(
        records[0],
        statements=list(dict.fromkeys(id for each in records for id in each.statements)),
        below=dict(records[0].below) if [*map(_homes, sources)] == [(sentence,)] else {},
        numerals=[],
        reworded=any(each.reworded for each in records),
        repaired=sorted({id for each in records for id in each.repaired}),
    )
    gathered = Match(record, "reworded", [sentence], replaces=records)
    pairs = [(each, *pair) for each in sources for pair in zip(each.record.slots, each.numerals, strict=True)]
    for source, slot, numeral in pairs:
        if not (_homes(source)[0] is sentence if isinstance(numeral, str) else numeral in sentence.numerals):
            continue
        record.numerals.append(replace(slot))
        rivals = [other for _, other, theirs in pairs if theirs is numeral]
        owns = isinstance(numeral, str) or _owns(slot, numeral, rivals, text)
        gathered.numerals.append(numeral if owns else "ambiguous" if owns is None else "lost")
    firsts = [each.record for each in sources if _homes(each)[0] is sentence]
    record.numerals += [slot for each in firsts for slot in each.numerals if slot.removed]
    return gathered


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
