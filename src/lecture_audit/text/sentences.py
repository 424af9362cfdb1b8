"""A document as sentences, each with its numerals and a fingerprint of its wording."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from lecture_audit.text import fingerprints, hiding, markdown, paragraphs
from lecture_audit.text.blocks import Block, Cell, blocks_of
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.numerals import Numeral, numbers_in
from lecture_audit.text.prose import TEMPLATE, Prose, overwrite, prose_of, sentence_spans
from lecture_audit.text.senses import Meaning
from lecture_audit.text.surroundings import REFERENCE, snippet

_IDLE_MARK = re.compile(r"""["'“”‘„«»「」『』]|\\(?=\|)|(?<![A-Za-z0-9}])_|_(?![A-Za-z0-9{\\])""")
_PUNCTUATION = str.maketrans("。、—′", ".,-'", TEMPLATE)
_WORD = re.compile(r"\\?[A-Za-z]+|\S")
_CELL = re.compile(r"[^|]+|(?<=\|)(?=\|)")  # It may be empty only between two bars.
_MARK = re.compile(r"<!--\s*(?P<kind>audit(?:-[a-z]+)?):\s*(?P<id>[\w.-]+)\s*-->")
_OWN_SECTION = re.compile(  # fits the snippet of a reference to a section, unless it is "Lecture 9, §2"
    r"(?!.*(?:(?<!本)[讲講章书文]|[Ll]ecture \d+|[Cc]hapter \d+|paper|book|al\.)(?:'s|的|,)?\s*⟦|.*⟧\s+of\b)"
    r".*(?:⟦(?:§|(?i:sec))|⟧\s*[节節])"
)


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


def _words(prose: Prose, start: int, end: int, masks: Mapping[Span, str]) -> list[str]:
    """Split a stretch of prose into words, without stray marks, and with masks in the given places."""
    characters = list(prose.text[start:end])
    for mark in _IDLE_MARK.finditer(prose.text, start, end):
        if not prose.formulas[at := mark.start()]:
            is_prime = mark[0] in "'‘" and prose.wording[at] != " "
            characters[at - start] = "'" if is_prime else ""
    for (first, last), mask in masks.items():
        overwrite(characters, first - start, last - start, mask)
    composed = unicodedata.normalize("NFC", "".join(characters))
    return _WORD.findall("".join(map(_usual_form, composed)).translate(_PUNCTUATION).rstrip(" .:"))


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence of a paragraph, a heading or a table's cell. `start` and `end` are offsets in the source."""

    prose: Prose = field(repr=False)  # of its whole block
    indices: Span  # where it stands in that
    numerals: tuple[Numeral, ...]
    references: tuple[Span, ...]  # the indices of its references and years
    section: str  # the number of the last numbered heading
    start: int
    end: int
    heading: int  # the level of the heading that it opens, or 0
    continues: bool  # another sentence of its paragraph comes before it
    cell: Cell | None
    labels: tuple[Prose, ...] = field(repr=False)  # of its cell's row and column
    structural: int  # how many numerals are labels, years or parts of names
    passed_over: str = ""  # a hash of the code, options and images that stand before it

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its wording, digits included. `fingerprints.py` lists the spellings that it ignores."""
        return self.fingerprint_with({})

    def fingerprint_with(self, printed: Mapping[Numeral, str]) -> str:
        """Give the fingerprint that it would have if those of its numerals were spelled as given."""
        start, end = self.indices
        own = self.prose.wording[start:end]
        for numeral, spelling in printed.items():
            overwrite(own, numeral.indices[0] - start, numeral.indices[1] - start, spelling)
        return fingerprints.fingerprint(map("".join, [*(label.wording for label in self.labels), own]))

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Its words, with "#" for a numeral and "§" for a reference: a hint for finding it when reworded."""
        masks = dict.fromkeys(self.references, "§") | {each.indices: "#" for each in self.numerals}
        labels = (word for label in self.labels for word in (*_words(label, 0, len(label.text), {}), "|"))
        return (*labels, *_words(self.prose, *self.indices, masks))

    @property
    def refers(self) -> tuple[str, ...]:
        """The numbers of the text's own sections that it points to."""
        text = self.prose.text
        own = (text[slice(*span)] for span in self.references if _OWN_SECTION.match(snippet(text, *span)))
        return tuple(re.findall(fingerprints.NUMBER, " ".join(own)))

    def without_labels(self) -> "Sentence":
        """Give a cell's sentence as it would be without the labels of its row and column."""
        return replace(self, labels=()) if self.labels else self


def _read(blocks: list[Block], heading_labels: set[tuple[int, ...]]) -> Iterator[Sentence]:
    """Give the sentences of the blocks. A heading's own number is no part of its sentence."""
    section, proses = "", {block: prose_of(block.tokens) for block in blocks}
    for block, prose in proses.items():
        first, number = 0, paragraphs.NUMBERED.match(prose.text) if block.heading else None
        if number and paragraphs.numbers_a_section(number, heading_labels, marked=True):
            section, first = number["label"], number.end()
        may_be_numbered = number or (not block.cell and paragraphs.looks_like_heading(prose.text))
        for index, (start, end) in enumerate(sentence_spans(prose, first)):
            numerals, labels = numbers_in(prose, start, end)
            if may_be_numbered and numerals and numerals[0].indices[0] == 0:
                numerals[0] = replace(numerals[0], meaning=Meaning(unclear="it could be a section's number"))
            yield Sentence(
                prose,
                (start, end),
                tuple(numerals),
                tuple(span for span, kind in labels.items() if kind == REFERENCE),
                section,
                prose.offsets[start],
                prose.offsets[end - 1] + 1,
                heading=0 if index else block.heading,
                continues=index > 0,
                cell=block.cell,
                labels=tuple(proses[label] for label in block.labels),
                structural=len(labels) + bool(not index and (first or block.numbered)),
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
        # What is read: all that a reader never sees is blanked out, and offsets stay put.
        self.visible = hiding.blanked(source, [each.span() for each in hiding.FRONT_MATTER.finditer(source)])
        is_plain = markdown.is_plain(self.visible, plain)
        tokens, heading_labels = markdown.parse(self.visible, is_plain)
        myst = myst or (not is_plain and bool(hiding.MYST.search(source)))
        if hidden := hiding.hidden(tokens, self.visible, myst):
            self.visible = hiding.blanked(self.visible, hidden)
            tokens, heading_labels = markdown.parse(self.visible, markdown.is_plain(self.visible, plain))
        self.published = hiding.blanked(self.visible, hiding.conditional(tokens, self.visible))
        blocks, unread = blocks_of(tokens)
        self.sentences = _with_passed_over(list(_read(blocks, heading_labels)), unread)
        found = (_MARK.fullmatch(source, *span) for span in hidden)
        self.marks = tuple(AuditMark(each["kind"], each["id"], *each.span()) for each in found if each)
        self.pins: dict[str, list[int]] = {}  # where each <!-- audit: ID --> ends
        for mark in self.marks:
            if mark.kind == "audit":
                self.pins.setdefault(mark.id, []).append(mark.end)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]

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
        """Give a sentence on one line, for the terminal."""
        words = " ".join(self.visible[slice(*self.span(sentence))].split())
        return "".join(each for each in words if each.isprintable())


def cells_at(text: Text, line: int) -> list[Span]:
    """Give the places of a Markdown table's cells on a line: between the bars, with spaces and comments."""
    if line > text.lines:
        return []
    start = text.line_start(line)
    row = markdown.shield_bars(text.visible[start : text.line_end(line)]).rstrip()
    lead = len(row) - len(row.lstrip(f"> \t{markdown.BLANK}"))
    cells = _CELL.finditer(row, lead) if "|" in row else ()
    return [(start + cell.start(), start + cell.end()) for cell in cells]
