"""A document as sentences, each with its numerals and a fingerprint of its wording.

Ledgers store these fingerprints: a change to what goes into one is a change of the ledger's format.
"""

import hashlib
import re
import struct
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise

from lecture_audit.text import labels, markdown, paragraphs
from lecture_audit.text.blocks import Block, blocks_of
from lecture_audit.text.numerals import Token, tokens
from lecture_audit.text.over_runs import with_summaries
from lecture_audit.text.prose import HAN, Prose, prose
from lecture_audit.text.senses import Meaning
from lecture_audit.text.values import Value

SKETCH = 48  # min-hashes, of which four bits each are kept

_END = re.compile(r"(?:[。!?]+|\.)(?:\s*\)|[\"”」』])*")
_HAN = re.compile(f"[{HAN}]")
_ABBREVIATION = re.compile(r"(?<![A-Za-z])(?:al|vs|e\.g|i\.e|cf|etc|[Ff]ig|[Ee]q|[Ss]ec)$")
_QUOTES = frozenset("\"'“”‘„«»「」『』")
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
_PUNCTUATION = str.maketrans("。、—′", ".,-'")
_WORD = re.compile(r"\\?[A-Za-z]+|\S")


_MARK = re.compile(r"<!--\s*(?P<kind>audit(?:-[a-z]+)?):\s*(?P<id>[\w.-]+)\s*-->")


@dataclass(frozen=True, eq=False)
class Numeral:
    printed: str
    value: Value
    meaning: Meaning
    start: int
    end: int
    formula: int | None  # where the formula that holds it starts

    def describe(self) -> str:
        """What was understood: "5k, read as 5000", or "0.1, read as at most 0.1"."""
        if self.meaning.unclear:
            return f"{self.printed}, which is unclear: {self.meaning.unclear}"
        return f"{self.printed}, read as {self.meaning.said_of(self.value)}"


@dataclass(frozen=True)
class Cell:
    table: int  # counted through the document
    row: int  # the head is row 0
    column: int


@dataclass(frozen=True)
class AuditMark:
    """A comment such as <!-- audit: ID -->, by which the author tells us what stands there."""

    kind: str
    id: str
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Sentence:
    words: tuple[str, ...]  # with quantities and references masked, and no markup or quotes
    numerals: tuple[Numeral, ...]
    section: str  # the number of the last numbered heading
    start: int
    end: int
    heading: int = field(default=0, kw_only=True)  # the level of the heading that it opens, if it does
    continues: bool = field(default=False, kw_only=True)  # another sentence of its paragraph comes before it
    cell: Cell | None = field(default=None, kw_only=True)
    structural: int = field(default=0, kw_only=True)  # how many numerals are labels, years or parts of names
    refers: tuple[str, ...] = field(default=(), kw_only=True)  # the text's own sections that it points to

    @property
    def homes(self) -> tuple["Sentence", ...]:
        """The text's sentences that it lies in. See `clauses.py` for when that is not just itself."""
        return (self,)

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


@cache
def _usual_form(character: str) -> str:
    """Width and typeface mean nothing, but x² is not x₂."""
    is_script = unicodedata.decomposition(character).startswith(("<super>", "<sub>"))
    return character if is_script else unicodedata.normalize("NFKC", character)


def _words(block: Prose, start: int, end: int, masked: list[Token]) -> list[str]:
    masks = {token.start: token for token in masked if token.role != "name"}
    characters, position = [], start
    while position < end:
        if token := masks.get(position):
            characters.append("#" if token.role == "quantity" else "§")
            position = token.end
        else:
            character = block.text[position]
            if character not in _QUOTES or block.in_maths(position):
                characters.append(character)
            elif position in block.signs:
                characters.append("'" if character in "'‘" else "''")
            position += 1
    composed = unicodedata.normalize("NFC", "".join(characters))
    text = "".join(map(_usual_form, composed)).translate(_PUNCTUATION)
    return _WORD.findall(text.rstrip(" .:"))


def _is_full_stop(block: Prose, start: int, end: int) -> bool:
    before, after = block.text[max(0, start - 5) : start], block.text[end : end + 9]
    following = after.lstrip()[:1]
    if _ABBREVIATION.search(before) or not following:
        return False
    fresh_start = not following.islower() or block.in_maths(end + after.index(following))
    return bool(_HAN.search(before.rstrip(") ")[-1:] + following)) or (after[0].isspace() and fresh_start)


def _cuts(block: Prose) -> Iterator[int]:
    """Where sentences end: at their punctuation, or with a formula. Never merely at a line break."""
    text, in_maths = block.text, [start >= 0 for start in block.formulas]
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


def _numeral(block: Prose, token: Token) -> Numeral:
    formula = block.formulas[token.start] if block.in_maths(token.start) else None
    span = block.offsets[token.start], block.offsets[token.end - 1] + 1
    return Numeral(block.shown[token.start : token.end], token.value, token.meaning, *span, formula)


def _sentences(block: Prose, first: int, context: list[str], section: str) -> Iterator[Sentence]:
    """Of a block, from the index `first` on. `context` is the labels of a table's cell."""
    found = list(tokens(block, first))
    starts = [token.start for token in found]
    cuts = {
        cut for cut in _cuts(block) if not (i := bisect_right(starts, cut - 1)) or found[i - 1].end <= cut
    }
    for start, end in pairwise(sorted({first, *(cut for cut in cuts if cut > first), len(block.text)})):
        inside = found[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]
        if words := _words(block, start, end, inside):
            inside = with_summaries(block.text, start, end, inside)
            numerals = tuple(_numeral(block, token) for token in inside if token.role == "quantity")
            piece = block.text[start:end]
            start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
            yield Sentence(
                (*context, *words),
                numerals,
                section,
                block.offsets[start],
                block.offsets[end - 1] + 1,
                structural=len(inside) - len(numerals),
                refers=tuple(label for token in inside for label in _own_sections(block.text, token)),
            )


def _own_sections(text: str, token: Token) -> Iterator[str]:
    if token.role == "reference":
        before, after = text[max(0, token.start - 24) : token.start], text[token.end : token.end + 9]
        yield from labels.own_sections(text[token.start : token.end], before, after)


def _doubting_first(sentence: Sentence) -> Sentence:
    """A number that opens a heading, or a line that looks like one, may be its label."""
    if not sentence.numerals or sentence.numerals[0].start != sentence.start:
        return sentence
    first = replace(sentence.numerals[0], meaning=Meaning(unclear="it could be a section's number"))
    return replace(sentence, numerals=(first, *sentence.numerals[1:]))


def _read(blocks: list[Block], heading_labels: set[tuple[int, ...]]) -> Iterator[Sentence]:
    section = ""
    label_words: dict[int, list[str]] = {}
    for block in blocks:
        content, first = prose(block.tokens), 0
        number = paragraphs.NUMBERED.match(content.text) if block.kind == "heading" else None
        if number and paragraphs.numbers_a_section(number, heading_labels, marked=True):
            section, first = number["label"], number.end()
        if block.kind == "cell" and 0 in (block.row, block.column):
            label_words[id(block)] = [*_words(content, 0, len(content.text), []), "|"]
        context = [word for label in block.labels for word in label_words[id(label)]]
        cell = Cell(block.table, block.row, block.column) if block.table else None
        for index, sentence in enumerate(_sentences(content, first, context, section)):
            if index == 0 and (block.level or block.numbered):
                structural = sentence.structural + bool(first or block.numbered)
                sentence = replace(sentence, heading=block.level, structural=structural)
            if (
                index == 0
                and not first
                and (number or (not cell and paragraphs.looks_like_heading(content.text)))
            ):
                sentence = _doubting_first(sentence)
            yield replace(sentence, cell=cell, continues=index > 0)


class Text:
    """A document, read. `plain` says that it was saved as plain text, where an indent is no code."""

    def __init__(self, source: str, plain: bool = False) -> None:
        self.source = source
        self.plain = plain
        # What may be published: comments and front matter are blanked out, and offsets stay put.
        self.visible, comments = markdown.hide(source, markdown.is_plain(source, plain))
        tokens, heading_labels = markdown.parse(self.visible, markdown.is_plain(self.visible, plain))
        self.sentences = tuple(_read(blocks_of(tokens), heading_labels))
        found = (_MARK.fullmatch(source, *span) for span in comments)
        self.marks = tuple(AuditMark(each["kind"], each["id"], *each.span()) for each in found if each)
        self.pins: dict[str, list[int]] = {}  # where each <!-- audit: ID --> ends
        for mark in self.marks:
            if mark.kind == "audit":
                self.pins.setdefault(mark.id, []).append(mark.end)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @property
    def lines(self) -> int:
        return len(self._line_starts)

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1]

    def line_end(self, line: int) -> int:
        return self._line_starts[line] - 1 if line < len(self._line_starts) else len(self.source)

    def span(self, sentence: Sentence) -> tuple[int, int]:
        """With the dollar signs of a formula that opens or closes the sentence."""
        start, end = sentence.start, sentence.end
        opening = re.search(r"(?:\$\$\s*|\$|\\\(|\\\[\s*)$", self.visible[max(0, start - 9) : start])
        closing = re.match(r"\s*\$\$|\$|\\\)|\s*\\\]", self.visible[end : end + 9])
        if opening:
            start -= len(opening[0])
        unclosed = len(re.findall(r"(?<!\\)\$\$?|\\[()\[\]]", self.visible[start:end])) % 2
        return start, end + len(closing[0]) if closing and unclosed else end

    def quote(self, sentence: Sentence) -> str:
        """On one line, for the terminal."""
        words = " ".join(self.visible[slice(*self.span(sentence))].split())
        words = "".join(each for each in words if each.isprintable())
        return words if len(words) <= 600 else f"{words[:600]}…"
