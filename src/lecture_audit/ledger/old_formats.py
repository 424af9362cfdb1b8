"""Opening the ledgers of releases 0.1.0 (format 1) and 0.2.0 (format 2).

Their keys are translated when the file is read. Their fingerprints, of 12 digits, were hashes of a sentence's
words without its numerals. Each is exchanged for today's when its sentence is first seen in a text. A
sentence whose words are now read otherwise is not recognised, and so asks once for confirmation.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from lecture_audit.ledger.contents import Ledger, Wording
from lecture_audit.ledger.likeness import SKETCH, sketch_of
from lecture_audit.ledger.repairs import faulted_entry, repair_entry
from lecture_audit.text.sentences import Sentence, Text

_SPACING = re.compile(r"\\[,;:!]|\\(?:left|right)(?!arrow)|\\(?:[Bb]igg?(?=\W)|q?quad)")
_SPELLINGS = {  # Each pattern was hashed as its sign.
    "×": r"\\times|(?<=#)[x*](?=#)",
    "≈": r"\\approx|大?约为?(?=(?:±|\\pm)?#)",
    "≤": r"\\leq?",
    "≥": r"\\geq?",
    "±": r"\\pm",
    "∞": r"\\infty",
    "°": r"\^\{?\\circ\}?",
    "σ": r"\\sigma",
    "μ": r"\\mu",
    "λ": r"\\lambda",
    "θ": r"\\theta",
    "frac": r"\\[td]frac",
    "-": "-+",
}
_SIGNS = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS.values()))
_PADDING = "0" * 6  # Format 1 kept only the first half of the fingerprint of a sentence with no entry.


def _from_format_1(data: dict[str, Any]) -> list[dict[str, Any]]:
    """Its sentences in the keys of format 2. Those that it did not list one by one come last."""
    listed, cut = data.get("sentence", []), []
    for entry in listed:
        slots = entry.get("numerals", [])
        entry["numerals"] = [slot for slot in slots if not slot.get("removed")]
        if removed := [slot for slot in slots if slot.pop("removed", False)]:  # Their wording was not kept.
            unknown = {"fingerprint": "0" * 12, "sketch": "0" * SKETCH, "removed": True, "numerals": removed}
            cut.append(unknown | {"section": entry["section"], "line": entry["line"]})
    entries = [*listed, *cut, *({"fingerprint": half + _PADDING} for half in data.pop("others").split())]
    first = next((entry for entry in entries if not entry.get("removed")), {})
    first["structural"] = data.pop("structural")
    return entries


def in_todays_keys(data: dict[str, Any], version: int) -> dict[str, Any]:
    """The content of a ledger's file, of any released format, as today's format would have it."""
    if version == 1:
        data["sentence"] = _from_format_1(data)
    if version >= 3:
        return data
    for entry in data.get("sentence", []):
        is_authors = entry.pop("reworded", False)
        entry["ours"] = bool(entry.get("cell")) and not is_authors
        entry["to_confirm"] = entry.pop("unconfirmed", [])
        repairs = [repair_entry(faulted_entry(id)) for id in entry.pop("repaired", [])]
        entry["statements"] = list(dict.fromkeys([*entry.get("statements", []), *repairs]))
    return data


def _released_fingerprints(sentence: Sentence, version: int) -> set[str]:
    """What a release may have made of a sentence. Format 1 knew no scripts, bare primes or bare stars."""
    words = "".join(sentence.words)
    flat = unicodedata.normalize("NFKC", words)
    forms = [flat, re.sub(r"'|(?<![{^])\*", "", flat), re.sub("['*]", "", flat)] if version == 1 else [words]
    spelled = (
        _SIGNS.sub(lambda found: [*_SPELLINGS][(found.lastindex or 1) - 1], _SPACING.sub("", each))
        for each in forms
    )
    return {hashlib.sha256(each.replace("\\", "").encode()).hexdigest()[:12] for each in spelled}


def _renewed(wording: Wording, sentence: Sentence, text: Text, version: int) -> Wording:
    """The wording under today's fingerprint, which takes in its numerals as the ledger has them."""
    sentence = sentence.without_labels() if wording.cell else sentence
    fresh = Wording.of(sentence, text)
    slots = []
    for slot, new in zip(wording.numerals, fresh.numerals, strict=True):
        if version == 1:  # It knew of no medians or strict bounds. A sense that it misread is reported.
            slot = replace(slot.with_meaning(new.meaning), sense=slot.sense)
        slots.append(replace(slot, notation=new.notation))
    printed = {numeral: slot.printed for numeral, slot in zip(sentence.numerals, slots, strict=True)}
    return replace(
        wording.placed_at(sentence, text) if version == 1 else wording,
        fingerprint=sentence.fingerprint_with(printed),
        passed_over=fresh.passed_over,
        numerals=tuple(slots),
    )


def _sought_on_its_line(wording: Wording, unknown: Iterable[Sentence], text: Text) -> Wording:
    """A wording that was not recognised, with the sketch of a sentence on its line that prints its figures.

    It is then found there as reworded, however differently the release read that line.
    """
    figures = [slot.printed for slot in wording.numerals if slot.ids]
    if not figures or len(wording.fingerprint) != 12 or wording.removed:
        return wording
    for sentence in unknown:
        printed = " ".join(numeral.printed for numeral in sentence.numerals)
        if text.position(sentence.start)[0] == wording.line and all(each in printed for each in figures):
            return replace(wording, sketch=sketch_of(sentence))
    return wording


def upgraded(ledger: Ledger, text: Text) -> Ledger:
    """The ledger with today's fingerprint for each released one that this text has."""
    if all(len(wording.fingerprint) != 12 for wording in ledger.wordings):
        return ledger
    known = {wording.fingerprint for wording in ledger.wordings if not wording.removed}
    unknown = dict.fromkeys(each for each in text.sentences if each.fingerprint not in known)
    released: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in unknown:
        for fingerprint in _released_fingerprints(sentence, ledger.format):
            released[fingerprint].append(sentence)
            released[fingerprint[:6] + _PADDING].append(sentence)
    placed: list[tuple[int, Wording]] = []  # each wording, after the offset of its sentence if that is known
    for wording in ledger.wordings:
        twins = released.get(wording.fingerprint, [])
        if wording.fingerprint.endswith(_PADDING) and not wording.sketch:  # It stands for all such sentences.
            twins = [each for each in twins if each in unknown]
            placed += [(each.start, Wording.of(each, text)) for each in twins]
        elif twins := [each for each in twins if len(each.numerals) == len(wording.numerals)]:
            twins = [next((each for each in twins if each in unknown), twins[0])]
            placed.append((twins[0].start, _renewed(wording, twins[0], text, ledger.format)))
        else:
            placed.append((0, wording))
        for each in twins if not wording.removed else ():
            unknown.pop(each, None)
    if ledger.format == 1:  # It did not keep the order of the sentences.
        placed.sort(key=lambda each: (each[1].line, each[0]))
    return replace(ledger, wordings=tuple(_sought_on_its_line(each, unknown, text) for _, each in placed))
