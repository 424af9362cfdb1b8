"""Blanking out what is hidden from the readers of the rendered text.

What no reader sees is neither read nor published. What only some see, by a condition such as Quarto's
when-format="pdf", is read but not published.
"""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from lecture_audit.model.errors import Unusable
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.inline import TAG
from lecture_audit.text.markdown import BLANK

FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\n)*[\w\"'-]+\s*[:=])(?s:.*?)\n(?:\1|\.\.\.)[ \t]*$", re.M
)
_HIDING_TAG = (
    r"""(?si:<template|<(?:"[^"]*"|'[^']*'|[^"'])*?\shidden[\s=/>]"""
    r"|<.*\sstyle\s*=.*(?:display:\s*none|visibility:\s*hidden))"
)
_NEVER_CLOSED = ("img", "input", "br", "hr", "wbr", "col", "source")
_CONDITION = r"\{?[^{}\n]*(?:when|unless)-\w+\s*="
_HIDING_CLASS = rf"(?!{_CONDITION})(?:\{{[^{{}}\n]*\.)?(?:content-)?hidden(?![\w-])"
_WORDS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\](?=\{)"  # in brackets, before their attributes
_HIDDEN_WORDS = rf"{_WORDS}{_HIDING_CLASS}[^{{}}]*\}}"
_HIDDEN_CODE = (
    r".*(?:\.content-hidden(?!.*(?:when|unless)-)|\b(?:echo|include)\s*=\s*F)"  # on the fence's first line
    r"|(?s:.*)\n[> \t]*(?:#\|\s*(?:echo|include):\s*false|:?tags:.*remove[-_](?:cell|input))"
)
_CODE_SPAN = r"\\.|(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`+"  # or an escape: no comment starts in either
_COMMENTS = [  # Each kind of block, with what is a comment in its lines.
    ("inline", rf"(?s){_CODE_SPAN}|(?P<comment><!--.*?-->|{_HIDDEN_WORDS})"),
    ("html_block", r"(?si)(?P<comment><!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\2>|\Z))"),
    ("definition", r"(?s)\A(?P<comment>\s*\[[^\]]*\]:\s*(?:#|<>)\s.*)"),
    ("fence", rf"\A(?={_HIDDEN_CODE})(?P<comment>(?s:.*))"),
]
_CONDITIONAL = [  # Likewise, with what stands under a condition.
    ("inline", rf"(?s){_CODE_SPAN}|(?P<comment>{_WORDS}{_CONDITION}[^{{}}]*\}})"),
    ("fence", rf"\A(?=.*\{{{_CONDITION})(?P<comment>(?s:.*))"),
    ("directive_open", r"\A(?=.*\{only\})(?P<comment>(?s:.*))"),
]
_MYST_COMMENT = ("inline", r"(?m)^[> \t]*(?P<comment>%.*)")
# Only MyST has these: its name in the front matter, a target, a role, or one of its own directives.
MYST = re.compile(
    r"format_name: myst|^\([\w:.-]+\)=$|\{(?:cite[:\w]*|\w*ref|eq|math|doc)\}`"
    r"|^[`:]{3,}\{(?:code-\w+|math|note|tip|hint|warning|important|admonition|figure|image|exercise|prf:\w+)\}",
    re.MULTILINE,
)


def _within_blocks(tokens: list[Token], source: str, patterns: list[tuple[str, str]]) -> Iterator[Span]:
    """Find the comments that these patterns describe, each in its own kind of block."""
    for kind, pattern in patterns:
        for start, end in {token.meta["span"] for token in tokens if token.type == kind and token.map}:
            for found in re.finditer(pattern, source[start:end]):
                if found["comment"]:
                    yield start + found.start("comment"), start + found.end()


def _nesting(tokens: list[Token]) -> Iterator[tuple[str, bool, str, Span]]:
    """Give each HTML tag and each ::: line: its name, whether it opens, what it says, and its place."""
    for token in tokens:
        if token.type == "division":
            yield ":::", bool(token.content), token.content, token.meta["span"]
        for child in token.children or []:
            if child.type == "html_inline" and (tag := TAG.match(child.content)):
                span = child.meta["offsets"][0], child.meta["offsets"][-1] + 1
                yield tag["name"].lower(), not tag["closes"], child.content, span


def _elements(tokens: list[Token], source: str, opening: str) -> Iterator[Span]:
    """Find each element whose opening tag or ::: line fits a pattern, with all that it holds."""
    hiding, first, depth = "", 0, 0
    for name, opens, content, (start, end) in _nesting(tokens):
        if opens and not depth and re.match(opening, content):
            hiding, first = name, start
        if name == hiding:
            depth += 0 if name in _NEVER_CLOSED else 1 if opens else -1
            if not depth:
                hiding = ""
                yield first, end
    if depth:
        line = source.count("\n", 0, first) + 1
        raise Unusable(
            f"line {line}: the hidden {hiding} is never closed, so it is unclear what a reader sees"
        )


def hidden(tokens: list[Token], source: str, myst: bool) -> list[Span]:
    """Find what no reader sees: comments, and the code, words and elements that are marked as hidden."""
    comments = _within_blocks(tokens, source, [*_COMMENTS, _MYST_COMMENT] if myst else _COMMENTS)
    return sorted([*comments, *_elements(tokens, source, f"{_HIDING_TAG}|{_HIDING_CLASS}")])


def conditional(tokens: list[Token], source: str) -> list[Span]:
    """Find what only some readers see."""
    return [*_within_blocks(tokens, source, _CONDITIONAL), *_elements(tokens, source, _CONDITION)]


def blanked(source: str, spans: list[Span]) -> str:
    """Put `BLANK` for each character of the spans, which may overlap. Line ends stay."""
    characters = list(source)
    for start, end in spans:
        characters[start:end] = re.sub(r"[^\n]", BLANK, source[start:end])
    return "".join(characters)
