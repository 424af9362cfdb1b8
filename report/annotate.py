"""A document as HTML, with each claimed figure and statement marked where it stands."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from lecture_audit.record.schema import Mark, Text
from lecture_audit.text.blocks import MATHS, Block, layout

from .maths import formula, marked, printed

# Formulas and marks cross the Markdown parser as numbered stand-ins, so that it never sees their | or *.
_STAND_IN = re.compile("\ue000(\\d+)\ue001")

Marker = Callable[[Sequence[Mark], Markup], tuple[str, Markup]]  # gives the verdict, and the marked text


class _Annotator:
    def __init__(self, text: Text) -> None:
        self.source = re.sub("[\ue000\ue001]", "\ufffd", text["source"])
        self.layout = layout(self.source)
        self.pieces: list[
            tuple[Markup, Markup]
        ] = []  # what replaces a stand-in, and what follows its paragraph
        self.edits: list[tuple[int, int, str]] = []
        self.deferred: list[Markup] = []

    def put(self, start: int, end: int, html: str = "", after: str = "") -> None:
        self.edits.append((start, end, f"\ue000{len(self.pieces)}\ue001"))
        self.pieces.append((Markup(html), Markup(after)))

    def formulas(self) -> list[re.Match[str]]:
        spans = [(block.lines[0][0], block.lines[-1][1]) for block in self.layout.blocks]
        return [found for span in spans for found in MATHS.finditer(self.layout.visible, *span)]

    def mark(self, marks: Sequence[Mark], marker: Marker) -> None:
        formulas = self.formulas()
        starts = [each.start() for each in formulas]
        places: dict[tuple[int, int], list[Mark]] = defaultdict(list)
        for mark in marks:
            places[mark["end"] if mark["role"] == "statement" else mark["start"], mark["end"]].append(mark)
        inside: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
        for (start, end), here in sorted(places.items()):
            index = bisect_left(starts, end) - 1
            if index < 0 or start >= formulas[index].end():
                self.put(start, end, marker(here, printed(self.source[start:end].replace("$", "")))[1])
                continue
            # Inside a formula the figure is coloured, and its link follows the formula.
            verdict, link = marker(here, Markup())
            after, (left, right) = (
                max(end, formulas[index].end()),
                formulas[index].span(formulas[index].lastgroup or 0),
            )
            self.put(after, after, link)
            inside[index] += [(start - left, end - left, verdict)] * (left <= start < end <= right)
        for index, found in enumerate(formulas):
            tex = with_marks = found[found.lastgroup or 0]
            for start, end, verdict in reversed(inside[index]):
                with_marks = with_marks[:start] + marked(tex[start:end], verdict) + with_marks[end:]
            self.put(*found.span(), formula(tex, with_marks * bool(inside[index])))

    def as_markdown(self, block: Block) -> None:
        """Plain headings and bullets get their Markdown signs; a formula in bits gets back on one line."""
        start, end = block.lines[0]
        line_start = self.source.rfind("\n", 0, start) + 1
        lead = self.source[line_start:start]
        if (
            block.kind == "heading"
            and "#" not in lead
            and not re.match(r"\n(===|---)", self.source[end : end + 4])
        ):
            self.edits.append((line_start, line_start, "### " if re.search(r"\d\.\d", lead) else "## "))
        elif block.kind == "item" and lead.strip()[:1] in "•◦▪":
            self.edits.append((line_start, start, "- "))
        elif block.kind == "paragraph":
            self.edits += [(b, b + 1, "") for a, b in block.lines[:-1] if b - a <= 4]

    def rewritten(self) -> str:
        parts, position = [], 0
        for start, end, replacement in sorted(self.edits, key=lambda edit: edit[:2]):
            if start >= position:
                parts += [self.layout.visible[position:start], replacement]
                position = end
        return "".join([*parts, self.layout.visible[position:]]).replace("\u200b", "")

    def restore(self, content: str) -> Markup:
        parts = _STAND_IN.split(content)
        self.deferred += [self.pieces[int(number)][1] for number in parts[1::2]]
        return Markup().join(
            self.pieces[int(part)][0] if i % 2 else escape(part) for i, part in enumerate(parts)
        )

    def render(self, plain: bool) -> Markup:
        parser = MarkdownIt("js-default", {"breaks": plain}).disable(["image", "code"])
        if plain:  # in copied TeX, _ * and \ mean themselves
            parser.disable(["emphasis", "escape", "link", "backticks", "strikethrough", "lheading", "entity"])
        rules: Any = parser.renderer.rules  # type: ignore[attr-defined]
        rules["text"] = lambda tokens, i, *_: str(self.restore(tokens[i].content))
        rules["code_inline"] = lambda tokens, i, *_: f"<code>{self.restore(tokens[i].content)}</code>"
        html: list[str] = []
        group: list[Token] = []
        for token in parser.parse(self.rewritten()):
            if token.type.startswith("heading"):  # below the page's own headings
                token.tag = f"h{min(6, max(2, int(token.tag[1])) + 1)}"
            group.append(token)
            if token.level == 0 and token.nesting <= 0:
                html += [parser.renderer.render(group, parser.options, {}), *self.deferred]
                group, self.deferred = [], []
        return Markup("".join(html))


def annotate(text: Text, marker: Marker, exhibits: Mapping[int, Markup], plain: bool) -> Markup:
    """`exhibits` go after the paragraph that holds their line."""
    annotator = _Annotator(text)
    annotator.mark(text["marks"], marker)
    blocks = annotator.layout.blocks
    for block in blocks:
        annotator.as_markdown(block)
    line_starts = [0, *(found.end() for found in re.finditer("\n", annotator.source))]
    for line, html in exhibits.items():
        start = line_starts[min(line, len(line_starts)) - 1]
        end = blocks[
            min(bisect_right(blocks, start, key=lambda each: each.lines[-1][1]), len(blocks) - 1)
        ].lines[-1][1]
        annotator.put(end, end, after=html)
    return annotator.render(plain)
