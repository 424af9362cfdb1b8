"""How release 0.1.0 found paragraphs, items, headings and cells."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

Span = tuple[int, int]

MATHS = re.compile(
    r"(?<!\\)(?:\$\$(?P<display>(?:[^$\\]|\\.){1,5000})\$\$"
    r"|\$(?P<inline>(?:[^$\\]|\\.){1,2000})\$(?!\d)"
    r"|\\\((?P<round>.{1,2000}?)\\\)|\\\[(?P<square>\s.{1,5000}?)\\\])",
    re.DOTALL,
)
_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+\s*[:=]).*?\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M
)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_RULE = re.compile(r"([-=*_])(?: ?\1){2,}\s*$")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+$")
_BULLET = re.compile(r"[•◦▪]\s*|[-*+]\s+|[*_]{0,2}(?P<number>\d{1,2})(?:[.．)]\s+|[）、]\s*|\.(?=[一-鿿]))")
_HASHES = re.compile(r"#{1,6}\s+")
_NUMBER = re.compile(r"[*_]{0,2}§?(?P<label>\d{1,2}(?:[.．]\d{1,2})*)(?:[.．、]\s*|\s+)(?=\D)")
_SENTENCE_END = re.compile(r"(?:[。！？!?：:]|(?<!\d)\.|\$)[）)”\"*_]*\s*$")


@dataclass
class Block:
    kind: Literal["paragraph", "item", "heading", "cell"]
    lines: list[Span]  # its content, without markers
    section: str  # the number of the last numbered heading
    numbered: bool = False  # its marker was a number
    labels: list[Span] = field(default_factory=list)  # of a cell: its row's first cell and its column's head


@dataclass
class Layout:
    visible: str  # the source with front matter and comments blanked out
    blocks: list[Block]


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", "\u200b", match[0])


def _cells(text: str, start: int, end: int) -> list[Span]:
    row = MATHS.sub(lambda match: "m" * len(match[0]), text[start:end]).rstrip()
    bars = [match.start() for match in re.finditer(r"(?<!\\)\|", row)]
    edges = ([] if row.startswith("|") else [-1]) + bars + ([] if row.endswith("|") else [len(row)])
    return [(start + left + 1, start + right) for left, right in pairwise(edges)]


def _is_plain_heading(line: str, after: str) -> bool:
    """A short numbered line that is no sentence. "1. Title" must also stand alone, unlike a list item."""
    number = _NUMBER.match(line)
    if not number or len(line) > 90 or re.search(r"[。；;]|[.，,：:]\s*$|^[\d.]+\s+[倍个万%]", line):
        return False
    label = number["label"].replace("．", ".")
    if "." in label:
        return not re.match(r"0\.\d\d|\d+\.0\d", label)
    return not after.strip() and number[0].rstrip()[-1] in ".．、"


def _starts_debris(last: str, line: str, after: str) -> bool:
    """A formula copied from a web page falls apart, a symbol to a line. Wrapping never does that."""
    return len(last) > 4 and all(re.fullmatch(r"[^$。）一-鿿]{1,4}", each.strip()) for each in (line, after))


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks: list[Block] = []
        self.section = ""
        self.open: Block | None = None  # the block that a following line would continue
        self.dollars = 0  # in the open block: an odd count means that the line break is inside a formula
        self.depth = 0  # of block quotes: inside a formula, any further ">" is a relation
        self.fence = ""
        self.head: list[Span] = []  # of the table being read

    def last_line(self) -> str:
        return self.text[slice(*self.blocks[-1].lines[-1])].rstrip() if self.blocks else ""

    def start(self, block: Block) -> None:
        self.blocks.append(block)
        self.open, self.dollars = block if block.kind in ("paragraph", "item") else None, 0

    def read(self, start: int, end: int, after: str) -> None:
        line = self.text[start:end]
        fence = _FENCE.match(line)
        if self.fence or fence:
            closes = (
                fence and self.fence and fence[1].startswith(self.fence) and not line[fence.end() :].strip()
            )
            self.fence, self.open = "" if closes else self.fence or (fence[1] if fence else ""), None
            return
        in_formula = bool(self.open and self.dollars % 2)
        if quote := re.match(rf"\s*(?:>\s?){{0,{self.depth if in_formula else ''}}}", line):
            self.depth = self.depth if in_formula else quote[0].count(">")
            start, line = start + quote.end(), line[quote.end() :]
        if line and not line.strip("\u200b \t") and "\u200b" in line:
            return
        if not line.strip() or _RULE.match(line):
            self.open, self.head = None, []
        elif self.head and _TABLE_RULE.match(line):
            return
        elif "|" in line and (self.head or _TABLE_RULE.match(after)):
            self.read_row(_cells(self.text, start, end))
        else:
            self.head = []
            self.read_prose(start, end, after, in_formula)

    def read_row(self, cells: list[Span]) -> None:
        for column, cell in enumerate(cells):
            labels = [*cells[:1][:column], *self.head[column : column + 1]] if self.head else []
            self.start(Block("cell", [cell], self.section, labels=labels))
        self.head = self.head or cells

    def read_prose(self, start: int, end: int, after: str, in_formula: bool) -> None:
        line, last = self.text[start:end], self.last_line()
        at_rest = not self.open or bool(_SENTENCE_END.search(last[-20:]))
        hashes, bullet = _HASHES.match(line), _BULLET.match(line)
        underlined = not self.open and re.match(r"(={3,}|-{3,})\s*$", after)
        if bullet and not at_rest and self.is_wrapped(bullet):
            bullet = None
        if not in_formula and (hashes or underlined or (at_rest and _is_plain_heading(line, after))):
            start += hashes.end() if hashes else 0
            number = _NUMBER.match(self.text, start, end)
            self.section = number["label"].replace("．", ".") if number else self.section
            self.start(
                Block("heading", [(number.end() if number else start, end)], self.section, bool(number))
            )
        elif not in_formula and bullet:
            self.start(Block("item", [(start + bullet.end(), end)], self.section, bool(bullet["number"])))
        elif (self.open and not _starts_debris(last, line, after)) or self.continues_past_blank(line, last):
            self.open = self.blocks[-1]
            self.open.lines.append((start, end))
        else:
            self.start(Block("paragraph", [(start, end)], self.section))
        self.dollars += len(re.findall(r"(?<!\\)\$\$?", line))

    def is_wrapped(self, bullet: re.Match[str]) -> bool:
        """In mid-sentence, a line may start with a sum's plus, or a number that closes a bracket."""
        if not self.open or not bullet["number"]:
            return bullet[0][0] == "+"
        so_far = "".join(self.text[slice(*span)] for span in self.open.lines[-20:])
        unclosed = len(re.findall("[(（]", so_far)) > len(re.findall("[)）]", so_far))
        return unclosed or not (self.open.numbered or (bullet["number"] == "1" and "、" not in bullet[0]))

    def continues_past_blank(self, line: str, last: str) -> bool:
        """A displayed formula belongs to the sentence around it, blank lines or not."""
        if not self.blocks or self.blocks[-1].kind not in ("paragraph", "item"):
            return False
        tail = "".join(self.text[slice(*span)] for span in self.blocks[-1].lines[-2:])
        return line.startswith("$$") or (last.endswith("$$") and tail.rstrip("$ ").endswith(","))


def layout(source: str) -> Layout:
    visible = _COMMENT.sub(_blank, _FRONT_MATTER.sub(_blank, source))
    reader, start = _Reader(visible), 0
    lines = visible.split("\n")
    for line, after in zip(lines, [*lines[1:], ""], strict=True):
        reader.read(start, start + len(line), after.lstrip("> "))
        start += len(line) + 1
    return Layout(visible, reader.blocks)
