"""A document as sentences, each with its numerals and a fingerprint of its wording.

Ledgers store these fingerprints: a change to what goes into one is a change of the ledger's format.
"""

import hashlib
import re
import struct
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from lecture_audit.text.blocks import layout
from lecture_audit.text.numerals import Token, tokens
from lecture_audit.text.prose import HAN, Prose, prose
from lecture_audit.text.values import Sense, Value, value_of

SKETCH = 48  # min-hashes, of which four bits each are kept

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
class Numeral:
    printed: str
    value: Value
    sense: Sense
    start: int
    end: int
    in_maths: bool


@dataclass(frozen=True, eq=False)
class Sentence:
    words: tuple[str, ...]  # with quantities and references masked, and no markup or quotes
    numerals: tuple[Numeral, ...]
    section: str
    start: int
    end: int

    @cached_property
    def fingerprint(self) -> str:
        """Blind to white space, so to any line break, and to the ways of spelling one sign."""
        text = _SPACING.sub("", "".join(self.words))
        text = _SIGNS.sub(lambda found: [*_SPELLINGS][(found.lastindex or 1) - 1], text)
        return hashlib.sha256(text.replace("\\", "").encode()).hexdigest()[:12]

    @cached_property
    def sketch(self) -> str:
        """Similar sentences agree in many digits. Too little is kept of any word to read it back."""
        pairs = {a + " " + b for a, b in pairwise(("", *self.words, ""))}
        rows = [
            struct.unpack(f"<{SKETCH}I", hashlib.shake_128(pair.encode()).digest(4 * SKETCH))
            for pair in pairs
        ]
        return "".join(f"{min(column) % 16:x}" for column in zip(*rows, strict=True))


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


class Text:
    """A document, read."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.sentences: list[Sentence] = []
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        page = layout(source)
        self.pins = page.pins
        self.visible = page.visible  # what may be published: comments and front matter are blanked out
        self.structural = sum(block.numbered for block in page.blocks)
        for block in page.blocks:
            labels = [prose(page.visible, [span]) for span in block.labels]
            context = [word for label in labels for word in (*_words(label, 0, len(label.text), []), "|")]
            self._read(prose(page.visible, block.lines), context, block.section)

    def _read(self, block: Prose, context: list[str], section: str) -> None:
        found = list(tokens(block))
        self.structural += sum(token.role != "quantity" for token in found)
        starts = [token.start for token in found]
        cuts = {
            cut for cut in _cuts(block) if not (i := bisect_right(starts, cut - 1)) or found[i - 1].end <= cut
        }
        for start, end in pairwise(sorted({0, *cuts, len(block.text)})):
            inside = found[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]
            if words := _words(block, start, end, inside):
                numerals = tuple(self._numeral(block, token) for token in inside if token.role == "quantity")
                start += len(block.text[start:end]) - len(block.text[start:end].lstrip())
                span = block.offsets[start], block.offsets[end - 1] + 1
                self.sentences.append(Sentence((*context, *words), numerals, section, *span))

    def _numeral(self, block: Prose, token: Token) -> Numeral:
        offsets = block.offsets[token.start : token.end]
        printed = "".join(self.source[offset] for offset in offsets).replace("\n", " ")
        in_maths = block.in_maths[token.start]
        return Numeral(printed, value_of(printed), token.sense, offsets[0], offsets[-1] + 1, in_maths)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_end(self, line: int) -> int:
        return self._line_starts[line] - 1 if line < len(self._line_starts) else len(self.source)

    def quote(self, sentence: Sentence) -> str:
        """On one line, for the terminal."""
        words = " ".join(self.source[sentence.start : sentence.end].split())
        return "".join(each for each in words[:600] if each.isprintable()) + "…" * (len(words) > 600)
