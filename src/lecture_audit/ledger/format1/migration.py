"""From format 1 to today's records: first as far as the file alone allows, then with its text."""

from bisect import bisect_right
from collections import defaultdict
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from lecture_audit.ledger.format1.sentences import OldSentence, old_sentences
from lecture_audit.ledger.records import Ledger, Record, Slot, in_sections
from lecture_audit.text.sentences import SKETCH, Numeral, Sentence, Text

_NO_WORDING = {"fingerprint": "0" * 12, "sketch": "0" * SKETCH}


def entries(data: dict[str, Any]) -> list[dict[str, Any]]:
    """The file's sentences in today's keys. Those that it knew only by a short fingerprint come last."""
    found = []
    for entry in data.get("sentence", []):
        slots = entry.get("numerals", [])
        removed = [slot for slot in slots if slot.pop("removed", False)]
        found.append(entry | {"numerals": [slot for slot in slots if all(slot is not x for x in removed)]})
        if removed:  # format 1 did not keep the wording that such a figure stood in
            place = {"section": entry["section"], "line": entry["line"], "removed": True}
            found.append(place | _NO_WORDING | {"numerals": removed})
    found += [{"fingerprint": short + "0" * 6} for short in data["others"].split()]
    if live := [entry for entry in found if not entry.get("removed")]:
        live[0]["structural"] = data["structural"]
    return found


@lru_cache(maxsize=1)
def _as_first_read(text: Text) -> dict[str, list[OldSentence]]:
    """By the first half of their fingerprints."""
    found = defaultdict(list)
    for sentence in old_sentences(text.source):
        found[sentence.fingerprint[:6]].append(sentence)
    return dict(found)


def _homes(old: OldSentence, text: Text) -> list[Sentence]:
    """Today's sentences that overlap it."""
    first = bisect_right(text.sentences, old.span[0], key=lambda each: each.end)
    last = bisect_right(text.sentences, old.span[1] - 1, key=lambda each: each.start)
    return list(text.sentences[first:last])


def _slot(numeral: Numeral, olds: list[tuple[Slot, str]], fresh: Slot) -> Slot:
    """`olds` are the slots whose digits are now this numeral, each with what the old reader sees there.

    A figure keeps the value and sense on record, so that `check` reports it if it was misread.
    """
    figures = [slot for slot, _ in olds if slot.ids]
    if len(olds) == 2 and figures and numeral.value.parts:
        return replace(fresh, ends=tuple(slot.figure for slot, _ in olds), origin=figures[0].origin)
    slot, seen = next((pair for pair in olds if pair[0].ids), olds[0])
    is_edited = slot.printed != seen
    if is_edited or (slot.ids and not (numeral.value.same_as(slot.value) and slot.sense == fresh.sense)):
        is_strict = fresh.strict and slot.sense == fresh.sense
        return replace(slot.meaning_as(fresh.meaning), sense=slot.sense, strict=is_strict)
    return replace(slot.meaning_as(fresh.meaning), printed=fresh.printed, below=fresh.below)


def _moved(sentence: Sentence, sources: list[tuple[Record, OldSentence]], text: Text) -> Record:
    """The record of a sentence, from the old records that had some of its words."""
    fresh = Record.of(sentence, text)
    records = [record for record, _ in sources if record.sketch]
    if not records:
        return fresh
    olds = [
        (slot, printed, span)
        for record, old in sources
        for slot, (printed, span) in zip(record.numerals, old.numerals, strict=False)
    ]
    slots = []
    for numeral, slot in zip(sentence.numerals, fresh.numerals, strict=True):
        same = [each for each in olds if each[2][0] < numeral.end and numeral.start < each[2][1]]
        olds = [each for each in olds if each not in same]
        slots.append(_slot(numeral, [each[:2] for each in same], slot) if same else slot)
    return replace(
        fresh,
        section=records[0].section,
        sketch=sentence.sketch,
        statements=tuple(dict.fromkeys(id for each in records for id in each.statements)),
        below={id: below for each in records for id, below in each.below.items()},
        numerals=tuple(slots),
        reworded=any(each.reworded for each in records),
        repaired=tuple(dict.fromkeys(id for each in records for id in each.repaired)),
        origin=records[0].origin,
    )


def upgrade(ledger: Ledger, text: Text) -> Ledger:
    """Sentences that the text still has take today's fingerprints. The rest stay, to be matched as edits."""
    olds = _as_first_read(text)
    sources: dict[Sentence, list[tuple[Record, OldSentence]]] = defaultdict(list)
    taken: set[tuple[int, int]] = set()
    left = []
    for record in ledger.records:
        twins = olds.get(record.fingerprint[:6], [])
        if record.sketch:
            twins = [
                each for each in twins if each.fingerprint == record.fingerprint and each.span not in taken
            ]
            printed = [slot.printed for slot in record.numerals]
            twins.sort(key=lambda old: [each for each, _ in old.numerals] != printed)
            twins = [] if record.removed else twins[:1]
        homes = [(home, old) for old in twins for home in _homes(old, text)]
        for home, old in homes:
            sources[home].append((record, old))
            taken.add(old.span)
        if record.sketch and not homes:
            left.append(replace(record, structural=0))
    moved = [_moved(sentence, sources[sentence], text) for sentence in text.sentences if sentence in sources]
    kept = {id for each in moved for id in each.ids}
    for record in dict.fromkeys(record for pairs in sources.values() for record, _ in pairs):
        if unseen := tuple(slot for slot in record.numerals if {*slot.ids} - kept):  # `check` calls them lost
            left.append(
                Record(
                    section=record.section,
                    line=record.line,
                    numerals=unseen,
                    fingerprint=_NO_WORDING["fingerprint"],
                    sketch=_NO_WORDING["sketch"],
                )
            )
    records = sorted([*moved, *left], key=lambda each: each.line)
    return replace(ledger, format=2, records=in_sections(records))
