"""What stands inside a paragraph, as markdown-it's tokens. Each token learns where its characters are.

To CommonMark this adds formulas, footnote marks, and the roles and attributes of MyST, Sphinx and pandoc.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

Rule = Callable[[StateInline, bool], bool]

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
_INLINE_TAGS = {
    *("a", "b", "i", "u", "s", "em", "strong", "mark", "span", "br", "code", "small", "big", "font"),
    *("sup", "sub", "img", "kbd", "del", "ins", "abbr", "cite", "tt", "var", "label", "input", "wbr"),
}
TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][A-Za-z0-9]*)(?=[\s/>])")

_INEQUALITIES = re.compile(r"<[A-Za-z]\s+(?!hidden\b)[A-Za-z][^=<>]{0,200}>")  # as in "a<b and c>d"
_FOOTNOTE = re.compile(r"\[\^(?P<shown>[^\]\s]{1,40})\]")
_ROLE = re.compile(r"(?:\{(?P<myst>[\w:+-]{1,30})\}|:(?P<sphinx>[a-z_]{1,30}):)`(?P<shown>[^`]{1,500})`")
_POINTING_ROLES = re.compile(r"(?:\w+:)?(?:cite.*|\w*ref|eq|doc|download|func|class|mod|meth)")
_SILENT_ROLES = {"label", "eqlabel", "width", "height", "begin_tab", "index"}
_CITATION = re.compile(r"(?<![\w.])@(?P<shown>[A-Za-z][\w:-]*\w)")
_COMPUTED = re.compile(r"`(?P<shown>(?:r|\{r\}|\{python\}) [^`]{1,500})`")
_TEMPLATE = re.compile(r"(?P<shown>\{%.{0,2000}?%\}|\{\{<.{0,2000}?>\}\})", re.DOTALL)  # Liquid and Quarto
_SILENT = re.compile(
    r":end_tab:|\A\[![A-Za-z]+\]"  # d2l's tabs, and the kind of a callout
    r"|\{:?\s*(?:#\w|\.[A-Za-z])[^{}\n]{0,200}\}|(?<=[)\]])\{[a-z-]{2,}=[^{}\n]{0,200}\}"  # attributes
    r"|(?<=\$\$) ?\([A-Za-z][\w:.-]*\)(?=\s*$)",  # the label of a formula
    re.MULTILINE,
)


def _push(state: StateInline, silent: bool, kind: str, found: re.Match[str] | None, group: str = "") -> bool:
    """Take a match as one token, whose content is the named group."""
    if found and not silent:
        token = state.push(kind, "", 0)
        token.content, token.markup = found[group] if group else "", group
        token.meta = {"start": found.start(group or 0), "end": found.end()}
    if found:
        state.pos = found.end()
    return bool(found)


def _extension(state: StateInline, silent: bool) -> bool:
    """Take a formula, role, footnote mark, citation, template or attribute, if one starts here."""

    def at_hand(pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(state.src, state.pos, state.posMax)

    if state.src[state.pos] not in "$\\[{:@`" and state.src[state.pos - 1] != "$":
        return False
    if formula := at_hand(MATHS):
        return _push(state, silent, "maths", formula, formula.lastgroup or "")
    if role := at_hand(_ROLE):
        name = role["myst"] or role["sphinx"]
        if name in _SILENT_ROLES:
            return _push(state, silent, "silent", role)
        # Any role but a formula or a pointer only styles its words, as a code span does.
        kind = "maths" if name == "math" else "pointer" if _POINTING_ROLES.fullmatch(name) else "code_inline"
        return _push(state, silent, kind, role, "shown")
    return (
        _push(state, silent, "footnote", at_hand(_FOOTNOTE), "shown")
        or _push(state, silent, "pointer", at_hand(_CITATION) or at_hand(_COMPUTED), "shown")
        or _push(state, silent, "template", at_hand(_TEMPLATE), "shown")
        or _push(state, silent, "silent", at_hand(_SILENT))
    )


def _html(state: StateInline, silent: bool) -> bool:
    """Take one of HTML's own tags as markup. Any other, such as the inner product <x, y>, stays text."""
    if _INEQUALITIES.match(state.src, state.pos):
        return False
    tag = TAG.match(state.src, state.pos)
    known = tag and (tag["name"].lower() in BLOCK_TAGS or tag["name"].lower() in _INLINE_TAGS)
    return bool(known or state.src.startswith("<!--", state.pos)) and rules_inline.html_inline(state, silent)


def _noting_its_end(rule: Rule) -> Rule:
    """Make a rule note where its match ends, so that no text is sought in an address or an attribute."""

    def noting(state: StateInline, silent: bool) -> bool:
        count = len(state.tokens)
        matched = rule(state, silent)
        if matched and len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return noting


class _PlainText(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Accept only what looks like an address, since in copied TeX f[x](y) is no link."""
        return bool(re.search("[/.#]", url)) and super().validateLink(url)


@cache
def _parser(plain: bool) -> MarkdownIt:
    parser = (_PlainText if plain else MarkdownIt)("commonmark")
    ruler = parser.inline.ruler
    ruler.before("text", "extension", _extension)
    ruler.at("html_inline", _noting_its_end(_html))
    for name in ("link", "image", "autolink"):
        ruler.at(name, _noting_its_end(getattr(rules_inline, name)))
    ruler.at("backticks", _noting_its_end(rules_inline.backtick))
    return parser.disable(["emphasis", "escape"]) if plain else parser  # in copied TeX, _ * \ are themselves


def parse_inline(content: str, offsets: Sequence[int], env: EnvType, plain: bool) -> list[Token]:
    """Give a block's tokens, each with the source offsets of its characters as `meta["offsets"]`.

    `offsets` has that place for each character of `content`. Tokens of markup have the markup's place.
    """
    parser = _parser(plain)
    tokens = parser.inline.parse(content, parser, env, [])
    flat, cursor = content.replace("\n", " "), 0
    for token in tokens:
        spelled = token.content
        if token.type in ("softbreak", "hardbreak"):
            spelled = "\n"
        elif token.type == "text_special" or token.type.startswith(("em_", "strong_")):
            spelled = token.markup
        elif token.type == "image":
            spelled = "!["
        if token.type == "link_open":
            cursor += 1
        found = (flat if token.type == "code_inline" else content).find(spelled, cursor)
        start = token.meta.get("start", found if found >= 0 else cursor)
        places = offsets[start : start + len(spelled)]
        if token.type == "text_special":  # \% is one character, and so is &minus;
            places = [places[-1 if spelled[0] == "\\" else 0]] * len(token.content)
        elif found < 0:  # the address of an autolink is shown decoded
            places = [offsets[cursor]] * len(spelled)
        token.meta["offsets"] = places
        cursor = token.meta.get("end", start + len(spelled) if found >= 0 else cursor)
    shown = [each for each in tokens if each.type not in ("silent", "softbreak")]
    if len(shown) == 1 and shown[0].type == "image":  # standing alone, its description is its caption
        caption, shown[0].content = shown[0].content, ""
        start = content.index("![") + 2
        tokens += parse_inline(caption, offsets[start : start + len(caption)], env, plain)
    return tokens
