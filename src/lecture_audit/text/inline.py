"""What stands inside a paragraph, as markdown-it's tokens. Each token learns where its characters are.

To CommonMark this adds formulas, footnote marks, and the roles and attributes of MyST, Sphinx and pandoc.
"""

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

MATHS = re.compile(
    r"(?<!\\)(?:\$\$(?P<display>(?:[^$\\]|\\.){1,5000})\$\$"
    r"|\$`(?P<ticked>[^`]{1,2000})`\$|\$(?P<inline>(?:[^$\\]|\\.){1,2000})\$(?!\d)"
    r"|\$(?P<before_digit>(?:[^\s\d$][^$\n]{0,40})?(?:[-+−±=<>≈~]|\\[a-z]+)\s?)\$"  # $-$5, unlike $4-$5
    r"|\\\((?P<round>.{1,2000}?)\\\)|\\\[(?P<square>\s.{1,5000}?)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}.{1,5000}?\\end\{(?P=name)\})"
    r"|\{% math %\}(?P<liquid>.{1,5000}?)\{% endmath %\})",
    re.DOTALL,
)
DISPLAYED = ("display", "square", "environment", "liquid")  # the kinds of formula that stand apart
BLOCK_TAGS = {
    *("table", "thead", "tbody", "tfoot", "tr", "td", "th", "caption", "ul", "ol", "li", "dl", "dt", "dd"),
    *("p", "div", "center", "blockquote", "details", "summary", "figure", "figcaption", "section", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "pre", "colgroup", "col", "aside", "iframe", "video", "source"),
    *("article", "header", "footer", "nav", "template"),
}
_TAGS = BLOCK_TAGS | {
    *("a", "b", "i", "u", "s", "em", "strong", "mark", "span", "br", "code", "small", "big", "font"),
    *("sup", "sub", "img", "kbd", "del", "ins", "abbr", "cite", "tt", "var", "label", "input", "wbr"),
}
TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][A-Za-z0-9]*)(?=[\s/>])")

_INEQUALITIES = re.compile(r"<[A-Za-z]\s+(?!hidden\b)[A-Za-z][^=<>]{0,200}>")  # as in "a<b and c>d"
# A role of MyST or Sphinx, such as {math}`x` or :math:`x`. A pattern of its name takes the place of NAME.
_ROLE = r"(?=\{[\w:+-]{1,30}\}`|:[a-z_]{1,30}:`).(?:NAME).`(?P<shown>[^`]{1,500})`"
_EXTENSIONS = [  # Each kind of token with its pattern, whose named group is the token's content.
    ("maths", MATHS.pattern),
    ("maths", _ROLE.replace("NAME", "math")),
    ("silent", _ROLE.replace("NAME", "label|eqlabel|width|height|begin_tab|index")),
    ("pointer", _ROLE.replace("NAME", r"(?:\w+:)?(?:cite[^`]*|\w*ref|eq|doc|download|func|class|mod|meth)")),
    ("code_inline", _ROLE.replace("NAME", "[^`]+")),  # Any other role only styles its words.
    ("footnote", r"\[\^(?P<shown>[^\]\s]{1,40})\]"),
    ("pointer", r"(?<![\w.])@(?P<shown>[A-Za-z][\w:-]*\w)"),  # a citation
    ("pointer", r"`(?P<shown>(?:r|\{r\}|\{python\}) [^`]{1,500})`"),  # code that is run
    ("template", r"(?P<shown>\{%.{0,2000}?%\}|\{\{<.{0,2000}?>\}\})"),  # Liquid and Quarto
    ("silent", r":end_tab:|\A\[![A-Za-z]+\]"),  # d2l's tabs, and the kind of a callout
    (
        "silent",
        r"\{:?\s*(?:#\w|\.[A-Za-z])[^{}\n]{0,200}\}|(?<=[)\]])\{[a-z-]{2,}=[^{}\n]{0,200}\}",
    ),  # attributes
    ("silent", r"(?m)(?<=\$\$) ?\([A-Za-z][\w:.-]*\)(?=\s*$)"),  # the label of a formula
]
_COMPILED = [(kind, re.compile(pattern, re.DOTALL)) for kind, pattern in _EXTENSIONS]
_SPELLINGS = {"softbreak": "\n", "hardbreak": "\n", "image": "!["}  # how these tokens start in the source


def _extension(state: StateInline, silent: bool) -> bool:
    """Take one of the extensions as a token, if it starts here.

    This rule is the first to be tried at each place. So it also notes that the last token ended here.
    """
    if state.tokens and not silent:
        state.tokens[-1].meta.setdefault("end", state.pos)
    if state.src[state.pos] not in "$\\[{:@`" and state.src[state.pos - 1] != "$":
        return False
    for kind, pattern in _COMPILED:
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                token, group = state.push(kind, "", 0), found.lastgroup if kind != "silent" else None
                token.content, token.markup = (found[group], group) if group else ("", "")
                token.meta["start"] = found.start(group or 0)
            state.pos = found.end()
            return True
    return False


def _html(state: StateInline, silent: bool) -> bool:
    """Take one of HTML's own tags as markup. Any other, such as the inner product <x, y>, stays text."""
    tag = TAG.match(state.src, state.pos)
    known = tag and tag["name"].lower() in _TAGS and not _INEQUALITIES.match(state.src, state.pos)
    return bool(known or state.src.startswith("<!--", state.pos)) and rules_inline.html_inline(state, silent)


class _PlainText(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Accept only what looks like an address, since in copied TeX f[x](y) is no link."""
        return bool(re.search("[/.#]", url)) and super().validateLink(url)


@cache
def _parser(plain: bool) -> MarkdownIt:
    parser = (_PlainText if plain else MarkdownIt)("commonmark")
    parser.inline.ruler.before("text", "extension", _extension)
    parser.inline.ruler.at("html_inline", _html)
    return parser.disable(["emphasis", "escape"]) if plain else parser  # in copied TeX, _ * \ are themselves


def parse_inline(content: str, offsets: Sequence[int], env: EnvType, is_formula: bool = False) -> list[Token]:
    """Give a block's tokens, each with the source offsets of its characters as `meta["offsets"]`.

    `offsets` has that place for each character of `content`. Tokens of markup have the markup's place.
    """
    if is_formula:
        return [Token("maths", "", 0, content=content, markup="display", meta={"offsets": offsets[:-1]})]
    parser = _parser(env["plain"])
    tokens = parser.inline.parse(content, parser, env, [])
    flat, cursor = content.replace("\n", " "), 0
    for token in tokens:
        is_markup = token.type == "text_special" or token.tag in ("em", "strong")
        spelled = token.markup if is_markup else _SPELLINGS.get(token.type, token.content)
        found = (flat if token.type == "code_inline" else content).find(spelled, cursor)
        start = token.meta.get(
            "start", max(found, cursor)
        )  # The decoded address of an autolink is not found.
        places = offsets[start : start + len(spelled)]
        if token.type == "text_special":  # \% is one character, and so is &minus;
            places = [places[-1 if spelled[0] == "\\" else 0]] * len(token.content)
        token.meta["offsets"], cursor = places, token.meta.get("end", start + len(spelled))
    shown = [each for each in tokens if each.type not in ("silent", "softbreak")]
    if len(shown) == 1 and shown[0].type == "image":  # standing alone, its description is its caption
        caption, shown[0].content = shown[0].content, ""
        start = content.index("![") + 2
        tokens += parse_inline(caption, offsets[start : start + len(caption)], env)
    return tokens
