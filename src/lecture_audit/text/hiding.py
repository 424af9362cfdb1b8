"""Blanking out what a reader of the rendered text never sees, so that it is neither read nor published."""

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
_HIDING_TAG = re.compile(
    r"""<template|<(?:"[^"]*"|'[^']*'|[^"'])*?\shidden[\s=/>]|.*\sstyle\s*=.*(?:display:\s*none|visibility:\s*hidden)""",
    re.IGNORECASE | re.DOTALL,
)
_NEVER_CLOSED = ("img", "input", "br", "hr", "wbr", "col", "source")
# With a condition, such as when-format="pdf", some readers do see it.
_HIDING_CLASS = r"(?!\{?[^{}\n]*(?:when|unless)-)(?:\{[^{}\n]*\.)?(?:content-)?hidden(?![\w-])"
_HIDDEN_WORDS = rf"\[(?:[^\[\]]|\[[^\[\]]*\])*\](?=\{{){_HIDING_CLASS}[^{{}}]*\}}"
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
_MYST_COMMENT = ("inline", r"(?m)^[> \t]*(?P<comment>%.*)")
# Only MyST has these: its name in the front matter, a target, a role, or one of its own directives.
MYST = re.compile(
    r"format_name: myst|^\([\w:.-]+\)=$|\{(?:cite[:\w]*|\w*ref|eq|math|doc)\}`"
    r"|^[`:]{3,}\{(?:code-\w+|math|note|tip|hint|warning|important|admonition|figure|image|exercise|prf:\w+)\}",
    re.MULTILINE,
)


def comments(tokens: list[Token], source: str, myst: bool) -> Iterator[Span]:
    """Find the comments, and the code and words that are marked as hidden."""
    for kind, pattern in [*_COMMENTS, _MYST_COMMENT] if myst else _COMMENTS:
        for start, end in {token.meta["span"] for token in tokens if token.type == kind and token.map}:
            for found in re.finditer(pattern, source[start:end]):
                if found["comment"]:
                    yield start + found.start("comment"), start + found.end()


def _nesting(tokens: list[Token]) -> Iterator[tuple[str, bool, bool, Span]]:
    """Give each HTML tag and each ::: line: its name, whether it opens, whether it hides, and its place."""
    for token in tokens:
        if token.type == "division":
            yield ":::", bool(token.content), bool(re.match(_HIDING_CLASS, token.content)), token.meta["span"]
        for child in token.children or []:
            if child.type == "html_inline" and (tag := TAG.match(child.content)):
                span = child.meta["offsets"][0], child.meta["offsets"][-1] + 1
                yield tag["name"].lower(), not tag["closes"], bool(_HIDING_TAG.match(child.content)), span


def hidden_elements(tokens: list[Token], source: str) -> Iterator[Span]:
    """Find each element that is marked as hidden, with all that it holds."""
    hiding, first, depth = "", 0, 0
    for name, opens, hides, (start, end) in _nesting(tokens):
        if opens and hides and not depth:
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


def blanked(source: str, spans: list[Span]) -> str:
    """Put `BLANK` for each character of the spans, which may overlap. Line ends stay."""
    characters = list(source)
    for start, end in spans:
        characters[start:end] = re.sub(r"[^\n]", BLANK, source[start:end])
    return "".join(characters)
