"""How release 0.1.0 cut a text into sentences, and took their fingerprints."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lecture_audit.ledger.format1.blocks import Span, layout
from lecture_audit.ledger.format1.numerals import Token, tokens
from lecture_audit.ledger.format1.prose import HAN, Prose, prose

_END = re.compile(r"(?:[。!?]+|\.)(?:\s*\)|[\"”」』])*")
_HAN = re.compile(f"[{HAN}]")
_ABBREVIATION = re.compile(r"(?<![A-Za-z])(?:al|vs|e\.g|i\.e|cf|etc|[Ff]ig|[Ee]q|[Ss]ec)$")
_QUOTES = dict.fromkeys(map(ord, "\"'“”‘„«»「」『』"))
_SPACING = re.compile(r"\\[,;:!]|\\(?:left|right)(?!arrow)|\\(?:[Bb]igg?(?=\W)|q?quad)")
_SPELLINGS = {  # each pattern means the same as its sign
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
_PUNCTUATION = str.maketrans("。、—", ".,-")
_WORD = re.compile(r"\\?[A-Za-z]+|\S")


@dataclass(frozen=True)
class OldSentence:
    fingerprint: str
    span: Span
    numerals: list[tuple[str, Span]]  # each as printed, and where


def _fingerprint(words: list[str]) -> str:
    text = _SPACING.sub("", "".join(words))
    text = _SIGNS.sub(lambda found: [*_SPELLINGS][(found.lastindex or 1) - 1], text)
    return hashlib.sha256(text.replace("\\", "").encode()).hexdigest()[:12]


def _words(block: Prose, start: int, end: int, masked: list[Token]) -> list[str]:
    masks = {token.start: token for token in masked if token.role != "name"}
    characters, position = [], start
    while position < end:
        if token := masks.get(position):
            characters.append("#" if token.role == "quantity" else "§")
            position = token.end
        else:
            character = block.text[position]
            characters.append(character if block.in_maths[position] else character.translate(_QUOTES))
            position += 1
    text = unicodedata.normalize("NFKC", "".join(characters)).translate(_PUNCTUATION)
    return _WORD.findall(text.rstrip(" .:"))


def _is_full_stop(block: Prose, start: int, end: int) -> bool:
    before, after = block.text[max(0, start - 5) : start], block.text[end : end + 9]
    following = after.lstrip()[:1]
    if _ABBREVIATION.search(before) or not following:
        return False
    fresh_start = not following.islower() or block.in_maths[end + after.index(following)]
    return bool(_HAN.search(before.rstrip(") ")[-1:] + following)) or (after[0] == " " and fresh_start)


def _cuts(block: Prose) -> Iterator[int]:
    """Where sentences end: at their punctuation, or with a formula. Never merely at a line break."""
    text, in_maths = block.text, block.in_maths
    yield from block.closings
    for match in re.finditer(r"(?<=\S) +(?=\S)", text):  # between two formulas
        if in_maths[match.start() - 1] and in_maths[match.end()] and not all(in_maths[slice(*match.span())]):
            yield match.start()
    for match in _END.finditer(text):
        if not in_maths[match.start()] and (match[0][0] != "." or _is_full_stop(block, *match.span())):
            yield match.end()
    for match in re.finditer(r"\.\s*", text):
        after = in_maths[match.start() + 1 : match.end() + 1]
        if in_maths[match.start()] and not all(after):
            yield match.start() + 1


def _sentences(source: str, block: Prose, context: list[str]) -> Iterator[OldSentence]:
    found = list(tokens(block))
    starts = [token.start for token in found]
    cuts = {
        cut for cut in _cuts(block) if not (i := bisect_right(starts, cut - 1)) or found[i - 1].end <= cut
    }
    for start, end in pairwise(sorted({0, *cuts, len(block.text)})):
        inside = found[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]
        if words := _words(block, start, end, inside):
            places = [block.offsets[each.start : each.end] for each in inside if each.role == "quantity"]
            numerals = [
                ("".join(source[at] for at in each).replace("\n", " "), (each[0], each[-1] + 1))
                for each in places
            ]
            start += len(block.text[start:end]) - len(block.text[start:end].lstrip())
            span = block.offsets[start], block.offsets[end - 1] + 1
            yield OldSentence(_fingerprint([*context, *words]), span, numerals)


def old_sentences(source: str) -> Iterator[OldSentence]:
    page = layout(source)
    for block in page.blocks:
        labels = [prose(page.visible, [span]) for span in block.labels]
        context = [word for label in labels for word in (*_words(label, 0, len(label.text), []), "|")]
        yield from _sentences(source, prose(page.visible, block.lines), context)
