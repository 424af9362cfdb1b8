"""A document as sentences, each with its numerals and a fingerprint of its wording."""

import hashlib
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from lecture_audit.text import fingerprints, hiding, labels, markdown, paragraphs
from lecture_audit.text.blocks import Block, blocks_of
from lecture_audit.text.cutting import sentence_spans
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.numerals import Token, tokens
from lecture_audit.text.over_runs import with_summaries
from lecture_audit.text.prose import TEMPLATE, Prose, prose
from lecture_audit.text.senses import Meaning
from lecture_audit.text.values import Value

_IDLE_MARK = re.compile(r"""["'“”‘„«»「」『』]|\\(?=\|)|(?<![A-Za-z0-9}])_|_(?![A-Za-z0-9{\\])""")
_PUNCTUATION = str.maketrans("。、—′", ".,-'", TEMPLATE)
_WORD = re.compile(r"\\?[A-Za-z]+|\S")
_MARK = re.compile(r"<!--\s*(?P<kind>audit(?:-[a-z]+)?):\s*(?P<id>[\w.-]+)\s*-->")


@dataclass(frozen=True, eq=False)
class Numeral:
    """A quantity in a sentence. `start` and `end` are offsets in the source."""

    printed: str
    value: Value
    meaning: Meaning
    start: int
    end: int
    formula: int | None  # where the formula that holds it starts
    notation: bool  # it is an index or exponent in a formula, and so only part of the wording
    indices: Span  # where it stands in its block's prose

    def describe(self) -> str:
        """Say what was understood: "5k, read as 5000", or "0.1, read as at most 0.1"."""
        if self.meaning.unclear:
            return f"{self.printed}, which is unclear: {self.meaning.unclear}"
        return f"{self.printed}, read as {self.meaning.said_of(self.value)}"


@dataclass(frozen=True)
class Cell:
    """The place of a cell among the tables of a document."""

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


@cache
def _usual_form(character: str) -> str:
    """Give a character without its width or typeface. Superscripts and subscripts stay."""
    is_script = unicodedata.decomposition(character).startswith(("<super>", "<sub>"))
    return character if is_script else unicodedata.normalize("NFKC", character)


@dataclass(frozen=True)
class Passage:
    """A stretch of a block's prose: a sentence, or the label of a table's row or column."""

    block: Prose
    start: int
    end: int
    tokens: list[Token]

    def wording(self, respelled: Mapping[Span, str]) -> str:
        """Give what its fingerprint is made of, with other characters in the given places."""
        characters = list(self.block.wording[self.start : self.end])
        for (start, end), spelling in respelled.items():
            characters[start - self.start : end - self.start] = [spelling, *[""] * (end - start - 1)]
        for index in self.block.inserts.keys() & range(self.start, self.end) if self.block.inserts else ():
            characters[index - self.start] = self.block.inserts[index] + characters[index - self.start]
        return "".join(characters)

    def words(self) -> list[str]:
        """Split it into words, with "#" for a quantity and "§" for a reference, and no stray marks."""
        characters = list(self.block.text[self.start : self.end])
        for mark in _IDLE_MARK.finditer(self.block.text, self.start, self.end):
            if not self.block.in_maths(at := mark.start()):
                is_prime = mark[0] in "'‘" and self.block.wording[at] != " "
                characters[at - self.start] = "'" if is_prime else ""
        for token in self.tokens:
            if token.role != "name":
                mask = ["#" if token.role == "quantity" else "§", *[""] * (token.end - token.start - 1)]
                characters[token.start - self.start : token.end - self.start] = mask
        composed = unicodedata.normalize("NFC", "".join(characters))
        return _WORD.findall("".join(map(_usual_form, composed)).translate(_PUNCTUATION).rstrip(" .:"))


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence of a paragraph, a heading or a table's cell. `start` and `end` are offsets in the source."""

    passage: Passage = field(repr=False)
    numerals: tuple[Numeral, ...]
    section: str  # the number of the last numbered heading
    start: int
    end: int
    heading: int  # the level of the heading that it opens, or 0
    continues: bool  # another sentence of its paragraph comes before it
    cell: Cell | None
    labels: tuple[Passage, ...] = field(repr=False)  # of its cell's row and column
    structural: int  # how many numerals are labels, years or parts of names
    refers: tuple[str, ...]  # the text's own sections that it points to
    passed_over: str = ""  # a hash of the code, options and images that stand before it

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its wording, digits included. `fingerprints.py` lists the spellings that it ignores."""
        return self.fingerprint_with({})

    def fingerprint_with(self, printed: Mapping[Numeral, str]) -> str:
        """Give the fingerprint that it would have if those of its numerals were spelled as given."""
        own = self.passage.wording({numeral.indices: spelling for numeral, spelling in printed.items()})
        return fingerprints.fingerprint([*(label.wording({}) for label in self.labels), own])

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Its words, with quantities and references masked: a hint for finding it after a rewording."""
        return (*(word for label in self.labels for word in (*label.words(), "|")), *self.passage.words())

    def without_labels(self) -> "Sentence":
        """Give a cell's sentence as it would be without the labels of its row and column."""
        return replace(self, labels=()) if self.labels else self


def _numeral(block: Prose, token: Token) -> Numeral:
    formula = block.formulas[token.start] if block.in_maths(token.start) else None
    start, end = block.offsets[token.start], block.offsets[token.end - 1] + 1
    printed, indices = block.shown[token.start : token.end], (token.start, token.end)
    return Numeral(printed, token.value, token.meaning, start, end, formula, token.notation, indices)


def _passages(block: Prose, first: int) -> Iterator[Passage]:
    """Give the sentences of a block from the index `first` on, each with the tokens that start in it."""
    found = list(tokens(block, first))
    starts = [token.start for token in found]
    for start, end in sentence_spans(block, first):
        inside = found[bisect_left(starts, start) : bisect_left(starts, end)]
        if inside and inside[-1].end > end:
            inside[-1] = replace(inside[-1], end=end, meaning=Meaning(unclear="a sentence ends inside it"))
        yield Passage(block, start, end, with_summaries(block.text, start, end, inside))


def _own_sections(text: str, token: Token) -> Iterator[str]:
    if token.role == "reference":
        before, after = text[max(0, token.start - 24) : token.start], text[token.end : token.end + 9]
        yield from labels.own_sections(text[token.start : token.end], before, after)


def _read(blocks: list[Block], heading_labels: set[tuple[int, ...]]) -> Iterator[Sentence]:
    section = ""
    cells: dict[int, Passage] = {}
    for block in blocks:
        content, first = prose(block.tokens), 0
        number = paragraphs.NUMBERED.match(content.text) if block.kind == "heading" else None
        if number and paragraphs.numbers_a_section(number, heading_labels, marked=True):
            section, first = number["label"], number.end()
        cell = Cell(block.table, block.row, block.column) if block.table else None
        if cell:
            cells[id(block)] = Passage(content, 0, len(content.text), [])
        may_be_numbered = not first and (number or (not cell and paragraphs.looks_like_heading(content.text)))
        for index, passage in enumerate(_passages(content, first)):
            numerals = [_numeral(content, token) for token in passage.tokens if token.role == "quantity"]
            if may_be_numbered and numerals and numerals[0].indices[0] == 0:
                numerals[0] = replace(numerals[0], meaning=Meaning(unclear="it could be a section's number"))
            yield Sentence(
                passage,
                tuple(numerals),
                section,
                content.offsets[passage.start],
                content.offsets[passage.end - 1] + 1,
                heading=0 if index else block.level,
                continues=index > 0,
                cell=cell,
                labels=tuple(cells[id(label)] for label in block.labels),
                structural=len(passage.tokens)
                - len(numerals)
                + bool(not index and (first or block.numbered)),
                refers=tuple(each for token in passage.tokens for each in _own_sections(content.text, token)),
            )


def _with_passed_over(sentences: list[Sentence], unread: list[tuple[int, str]]) -> tuple[Sentence, ...]:
    """Give each sentence the hash of what is passed over just before it, or after it if it is the last."""
    starts = [sentence.start for sentence in sentences]
    contents: dict[int, list[str]] = {}
    for offset, content in sorted(unread) if sentences else ():
        contents.setdefault(min(len(starts) - 1, bisect_right(starts, offset)), []).append(content)
    for index, parts in contents.items():
        digest = hashlib.sha256("\0".join(parts).encode()).hexdigest()[:8]
        sentences[index] = replace(sentences[index], passed_over=digest)
    return tuple(sentences)


class Text:
    """A document, read. `plain` and `myst` say that its file's name shows it to be plain text, or MyST."""

    def __init__(self, source: str, plain: bool = False, myst: bool = False) -> None:
        self.source = source
        self.plain = plain
        self.is_gb18030 = False  # It was decoded so, and other encodings can pass for that one.
        # What may be published: all that a reader never sees is blanked out, and offsets stay put.
        self.visible, comments = hiding.hide(source, markdown.is_plain(source, plain), myst)
        tokens, heading_labels = markdown.parse(self.visible, markdown.is_plain(self.visible, plain))
        blocks, unread = blocks_of(tokens)
        self.sentences = _with_passed_over(list(_read(blocks, heading_labels)), unread)
        found = (_MARK.fullmatch(source, *span) for span in comments)
        self.marks = tuple(AuditMark(each["kind"], each["id"], *each.span()) for each in found if each)
        self.pins: dict[str, list[int]] = {}  # where each <!-- audit: ID --> ends
        for mark in self.marks:
            if mark.kind == "audit":
                self.pins.setdefault(mark.id, []).append(mark.end)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._quotes: dict[Sentence, str] = {}

    def position(self, offset: int) -> tuple[int, int]:
        """Give the line and column of an offset, counted from 1."""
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
        """Give a sentence's offsets, with the dollar signs of a formula that opens or closes it."""
        start, end = sentence.start, sentence.end
        opening = re.search(r"(?:\$\$\s*|\$|\\\(|\\\[\s*)$", self.visible[max(0, start - 9) : start])
        closing = re.match(r"\s*\$\$|\$|\\\)|\s*\\\]", self.visible[end : end + 9])
        if opening:
            start -= len(opening[0])
        unclosed = len(re.findall(r"(?<!\\)\$\$?|\\[()\[\]]", self.visible[start:end])) % 2
        return start, end + len(closing[0]) if closing and unclosed else end

    def quote(self, sentence: Sentence) -> str:
        """Give a sentence on one line, for the terminal, cut short after 600 characters."""
        if sentence not in self._quotes:
            words = " ".join(self.visible[slice(*self.span(sentence))].split())
            words = "".join(each for each in words if each.isprintable())
            self._quotes[sentence] = words if len(words) <= 600 else f"{words[:600]}…"
        return self._quotes[sentence]
