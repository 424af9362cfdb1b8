"""A document as markdown-it's tokens. The ledger and the report both read these, so they see one text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote.index import footnote_def

from lecture_audit.model.errors import Unusable
from lecture_audit.text import paragraphs
from lecture_audit.text.directives import directive
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.inline import MATHS, parse_inline

BLANK = "\u200b"  # stands for each character of a comment, so that offsets stay put
DEEPEST = 100  # lists or quotes inside each other

_BLANKS = re.compile(
    f"^{BLANK}[{BLANK} \t]*(?:\n|$)|^{BLANK}[{BLANK} \t]*|\ufeff|{BLANK}+(?:\n{BLANK}+)*", re.M
)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Refuse deep nesting, since at its own limit markdown-it would silently drop the rest of the text."""
    if state.level > 2 * DEEPEST:
        raise Unusable(f"line {start + 1}: lists or quotes are nested past the limit of {DEEPEST}")
    return False


@cache
def _parser(plain: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 3 * DEEPEST, "inline_definitions": True})
    parser.use(admon_plugin).enable("table").disable(["lheading", "inline", "text_join"])
    ruler, interrupts = parser.block.ruler, ["paragraph", "reference", "blockquote", "list"]
    ruler.before("table", "too_deep", _too_deep)
    ruler.before("fence", "directive", directive, {"alt": interrupts})
    ruler.before("list", "plain_heading", paragraphs.plain_heading)
    ruler.before("reference", "footnote", footnote_def, {"alt": interrupts})
    ruler.at("paragraph", paragraphs.paragraph)
    return parser.disable("code") if plain else parser


def shield_bars(line: str) -> str:
    """Replace each bar that is escaped or inside a formula, so that it does not end a table's cell."""

    def shield(formula: re.Match[str]) -> str:
        is_money = formula["inline"] and re.match(r"\)|\s+\||\d[^|]*\|.*\s$", formula["inline"])
        return formula[0] if is_money else formula[0].replace("|", "¦")

    return MATHS.sub(shield, line).replace("\\|", "\\¦")


class _Source:
    """The text without its blanked parts, and the way back to offsets in the whole."""

    def __init__(self, visible: str) -> None:
        self.text = _BLANKS.sub("", visible)
        # What markdown-it is given, character for character. Any space may follow a heading's signs.
        spaced = re.sub(r"(?m)^(#{1,6})[\u00a0\u3000]", r"\1 ", self.text).replace("\0", "\ufffd")
        self.shielded = re.sub(r"(?m)^[^|\n]*\|.*", lambda line: shield_bars(line[0]), spaced)
        self.line_starts = [0, *(each.end() for each in re.finditer("\n", self.text)), len(self.text) + 1]
        self._cuts, self._shifts = [0], [0]
        for blank in _BLANKS.finditer(visible):
            self._cuts.append(blank.start() - self._shifts[-1])
            self._shifts.append(self._shifts[-1] + len(blank[0]))

    def offsets(self, start: int, end: int) -> list[int]:
        first, last = bisect_right(self._cuts, start) - 1, bisect_right(self._cuts, end) - 1
        if first == last:
            return list(range(start + self._shifts[first], end + self._shifts[first]))
        return [at + self._shifts[bisect_right(self._cuts, at) - 1] for at in range(start, end)]

    def lines_of(self, token: Token) -> Iterator[Span]:
        """Find where each line of a token's content stands. It is sought from the right, past any markers."""
        assert token.map
        for number, line in enumerate(token.content.rstrip("\n").split("\n"), token.map[0]):
            left, right = self.line_starts[number], self.line_starts[number + 1] - 1
            start = self.shielded.rfind(line.strip(), left, right)
            if line.strip() and start >= 0:
                yield start, start + len(line.strip())

    def joined(self, spans: list[Span]) -> tuple[str, list[int]]:
        offsets = [offset for start, end in spans for offset in self.offsets(start, end + 1)]
        return "\n".join(self.text[start:end] for start, end in spans), offsets


def is_plain(source: str, named_txt: bool) -> bool:
    """Tell whether a text is plain: an indent is then no code, and _ * and \\ mean themselves."""
    has_bare_tex = re.search(r"\\(?:frac|mathbb|sum|int|log)\b", source) and not re.search(
        r"\$|\\[(\[]|```", source
    )
    return named_txt or bool(has_bare_tex or paragraphs.PLAIN_BULLET.search(source))


def _leaves(visible: str, plain: bool) -> tuple[list[Token], dict[str, Any]]:
    """Give the block tokens. One with content has it as `meta["text"]`, with its `meta["offsets"]`."""
    source = _Source(visible)
    env: dict[str, Any] = {"labels": paragraphs.heading_labels(source.text), "plain": plain}
    tokens, cursor, in_row = _parser(plain).parse(source.shielded, env), 0, False
    row_end = 0
    for token in tokens:
        if token.type == "tr_open" and token.map:
            cursor, row_end, in_row = (
                source.line_starts[token.map[0]],
                source.line_starts[token.map[1]] - 1,
                True,
            )
        elif token.type == "tr_close":  # cells beyond the head's are dropped, but may hold a comment
            token.meta["text"], token.meta["offsets"] = source.joined([(cursor, row_end)])
            in_row = False
        elif token.type == "inline" and in_row:
            start = source.shielded.index(token.content, cursor)
            cursor = start + len(token.content)
            token.meta["text"], token.meta["offsets"] = source.joined([(start, cursor)])
        elif token.type in ("inline", "html_block") and token.map:
            token.meta["text"], token.meta["offsets"] = source.joined(list(source.lines_of(token)))
        elif token.type == "definition" and token.map:
            start, end = (source.line_starts[line] for line in token.map)
            token.meta["text"], token.meta["offsets"] = source.joined([(start, end - 1)])
        elif token.type in ("fence", "code_block", "directive_open", "division") and token.map:
            start, end = (source.line_starts[line] for line in token.map)
            token.meta["span"] = source.offsets(start, start + 1)[0], source.offsets(end - 1, end)[0]
    return tokens, env


def parse(visible: str, plain: bool, only_with: str = "") -> tuple[list[Token], set[tuple[int, ...]]]:
    """Give the tokens of a text whose comments are blanked, and the numbers that its headings could have.

    Inline tokens are made only for the blocks that contain `only_with`.
    """
    tokens, env = _leaves(visible, plain)
    for token in tokens:
        if (
            token.type in ("inline", "html_block")
            and "text" in token.meta
            and only_with in token.meta["text"]
        ):
            text, offsets = token.meta["text"], token.meta["offsets"]
            if token.info == "maths":
                formula = Token(
                    "maths", "", 0, content=text, markup="display", meta={"offsets": offsets[:-1]}
                )
                token.children = [formula]
            else:
                token.children = parse_inline(text, offsets, env, plain)
    return tokens, env["labels"]
