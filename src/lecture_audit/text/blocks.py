"""The parts of a document that hold prose: paragraphs, headings and the cells of tables."""

import re
from dataclasses import dataclass

from markdown_it.token import Token

from lecture_audit.text.inline import BLOCK_TAGS, DISPLAYED, TAG


@dataclass(frozen=True)
class Cell:
    """The place of a cell among the tables of a document."""

    table: int  # counted through the document
    row: int  # the head is row 0
    column: int


@dataclass(eq=False)
class Block:
    """A paragraph, a heading or a table's cell."""

    tokens: list[Token]  # markdown-it's inline tokens
    heading: int = 0  # its level, if it is one
    numbered: bool = False  # it starts an item of a numbered list
    cell: Cell | None = None
    labels: tuple["Block", ...] = ()  # of a cell: its row's first cell and its column's head


class _Collector:
    """Gathers blocks from Markdown's tokens and HTML's tags alike: both open and close around text."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.unread: list[tuple[int, str]] = []  # what a reader sees and we do not read, with its offset
        self.tables = 0
        self.rows: list[list[Block]] = []  # of the table being read
        self.cell: Block | None = None
        self.level = 0
        self.numbered = self.in_code = self.after_prose = False

    def tag(self, name: str, opens: bool) -> None:
        if name == "table":
            self.tables, self.rows, self.cell = self.tables + opens, [], None
        elif name == "tr" and opens:
            self.rows.append([])
        elif name in ("td", "th") and self.tables:
            self.cell = self.new_cell() if opens else None
        elif re.fullmatch("h[1-6]", name):
            self.level = int(name[1]) if opens else 0
        elif name == "pre":
            self.in_code = opens
        if name not in ("p", "ul", "ol", "li", "blockquote") or (name == "li" and opens):
            self.after_prose = False

    def new_cell(self) -> Block:
        self.rows = self.rows or [[]]
        head, row = self.rows[0], self.rows[-1]
        labels = (*row[:1], *head[len(row) : len(row) + 1]) if row is not head else ()
        row.append(Block([], cell=Cell(self.tables, len(self.rows) - 1, len(row)), labels=labels))
        self.blocks.append(row[-1])
        return row[-1]

    def text(self, tokens: list[Token]) -> None:
        shown = [token for token in tokens if token.content.strip() and token.type != "html_inline"]
        is_read = not self.in_code and any(token.type != "template" for token in shown)
        images = [token for token in tokens if token.type == "image" or token.content.startswith("<img")]
        for token in images if is_read else [*images, *shown]:
            self.unread.append((token.meta["offsets"][0], f"{token.attrs.get('src', '')}{token.content}"))
        if not is_read:
            return
        gap = Token("softbreak", "", 0)
        if self.cell:
            self.cell.tokens += [gap, *tokens] if self.cell.tokens else tokens
        elif self.level:
            self.blocks.append(Block(tokens, heading=self.level))
        elif self.after_prose and self.continues(shown[0]):
            self.blocks[-1].tokens += [gap, *tokens]
        else:
            self.blocks.append(Block(tokens, numbered=self.numbered))
        self.numbered, self.after_prose = False, not self.cell and not self.level

    def continues(self, first: Token) -> bool:
        """Tell whether a block goes on with the sentence before it, as a displayed formula does."""
        last = next(token for token in reversed(self.blocks[-1].tokens) if token.content.strip())
        return first.markup in DISPLAYED or (last.markup in DISPLAYED and last.content.rstrip().endswith(","))

    def inline(self, children: list[Token]) -> None:
        run: list[Token] = []
        for child in children:
            tag = TAG.match(child.content) if child.type == "html_inline" else None
            if tag and tag["name"].lower() in BLOCK_TAGS:
                self.text(run)
                self.tag(tag["name"].lower(), opens=not tag["closes"])
                run = []
            else:
                run.append(child)
        self.text(run)


def blocks_of(tokens: list[Token]) -> tuple[list[Block], list[tuple[int, str]]]:
    """Give the blocks of prose, and the code, options and images that are passed over, with their offsets."""
    collector = _Collector()
    for token in tokens:
        code = token.content if token.type in ("fence", "code_block") else ""
        if unread := f"{token.meta.get('options', '')}{code}".strip():
            collector.unread.append((token.meta["span"][0], unread))
        if token.children is not None:
            collector.inline(token.children)
            collector.in_code = False  # an unclosed <pre> must not hide the rest
        elif token.type != "definition":
            collector.tag(token.tag, opens=token.nesting > 0)
            if token.type == "list_item_open":
                collector.numbered = bool(token.info)
            elif token.type == "paragraph_open" and token.markup:  # a bullet of plain text
                collector.numbered, collector.after_prose = token.markup[0].isdigit(), False
    return collector.blocks, collector.unread
