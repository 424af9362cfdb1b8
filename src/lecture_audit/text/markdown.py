"""A document as markdown-it's tokens. The ledger and the report both read these, so they see one text."""

import re
from functools import cache
from itertools import chain

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote.index import footnote_def

from lecture_audit.model.errors import Unusable
from lecture_audit.text import paragraphs
from lecture_audit.text.directives import directive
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


def is_plain(source: str, named_txt: bool) -> bool:
    """Tell whether a text is plain: an indent is then no code, and _ * and \\ mean themselves."""
    has_bare_tex = re.search(r"\\(?:frac|mathbb|sum|int|log)\b", source) and not re.search(
        r"\$|\\[(\[]|```", source
    )
    return named_txt or bool(has_bare_tex or paragraphs.PLAIN_BULLET.search(source))


def _without_blanks(visible: str) -> tuple[str, list[int]]:
    """Give the text without its blanked parts, and the source offset of each character and of its end."""
    edges = [0, *(edge for blank in _BLANKS.finditer(visible) for edge in blank.span()), len(visible) + 1]
    stretches = map(range, edges[::2], edges[1::2])
    return _BLANKS.sub("", visible), list(chain.from_iterable(stretches))


def parse(visible: str, plain: bool) -> tuple[list[Token], set[tuple[int, ...]]]:
    """Give the tokens of a text that may have blanked parts, and the numbers that its headings could have.

    A block has the place of its lines in the source as `meta["span"]`. One that holds text has its inline
    tokens as `children`, and the place of each character as `meta["offsets"]`.
    """
    text, offsets = _without_blanks(visible)
    # What markdown-it is given, character for character. Any space may follow a heading's signs.
    spaced = re.sub(r"(?m)^(#{1,6})[\u00a0\u3000]", r"\1 ", text).replace("\0", "\ufffd")
    given = re.sub(r"(?m)^[^|\n]*\|.*", lambda line: shield_bars(line[0]), spaced)
    starts = [0, *(each.end() for each in re.finditer("\n", text)), len(text) + 1]  # of the lines
    env: EnvType = {"labels": paragraphs.heading_labels(text), "plain": plain}
    tokens, cursor = _parser(plain).parse(given, env), 0
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        token.meta["span"] = offsets[starts[token.map[0]]], offsets[starts[token.map[1]] - 1]
        if token.type == "tr_open":
            cursor = starts[token.map[0]]
        elif token.type in ("inline", "html_block"):
            lines = [line.strip() for line in token.content.rstrip("\n").split("\n")]
            if tokens[index - 1].type in ("th_open", "td_open"):  # A cell is sought after the cell before it.
                places = [given.index(token.content, cursor)]
                cursor = places[0] + len(token.content)
            else:  # A line is sought from the right, past the marks of any quotes and lists.
                numbered = enumerate(lines, token.map[0])
                places = [given.rfind(line, starts[at], starts[at + 1] - 1) for at, line in numbered]
            spans = [(at, at + len(line)) for at, line in zip(places, lines, strict=True) if line and at >= 0]
            content = "\n".join(text[start:end] for start, end in spans)
            token.meta["offsets"] = [each for start, end in spans for each in offsets[start : end + 1]]
            token.children = parse_inline(content, token.meta["offsets"], env, token.info == "maths")
    return tokens, env["labels"]
