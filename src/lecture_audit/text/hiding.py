"""Blanking out what a reader of the rendered text never sees, so that it is neither read nor published."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from lecture_audit.model.errors import Unusable
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.inline import TAG
from lecture_audit.text.markdown import BLANK, parse

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\n)*[\w\"'-]+\s*[:=])(?s:.*?)\n(?:\1|\.\.\.)[ \t]*$", re.M
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_LINK_AS_COMMENT = re.compile(r"\s*\[[^\]]*\]:\s*(?:#|<>)\s")
_HIDING_TAG = re.compile(
    r"""<template|<(?:"[^"]*"|'[^']*'|[^"'])*?\shidden[\s=/>]|.*\sstyle\s*=.*(?:display:\s*none|visibility:\s*hidden)""",
    re.IGNORECASE | re.DOTALL,
)
_NEVER_CLOSED = ("img", "input", "br", "hr", "wbr", "col", "source")
# With a condition, such as when-format="pdf", some readers do see it.
_HIDING_CLASS = r"(?!\{?[^{}\n]*(?:when|unless)-)(?:\{[^{}\n]*\.)?(?:content-)?hidden(?![\w-])"
_HIDDEN_WORDS = re.compile(rf"\[(?:[^\[\]]|\[[^\[\]]*\])*\](?=\{{){_HIDING_CLASS}[^{{}}]*\}}")
_HIDDEN_CODE = re.compile(
    r"\A.*(?:\.content-hidden(?!.*(?:when|unless)-)|\b(?:echo|include)\s*=\s*F)"
    r"|^#\|\s*(?:echo|include):\s*false|^:?tags:.*remove[-_](?:cell|input)",
    re.MULTILINE,
)
# Only MyST has these: its name in the front matter, a target, a role, or one of its own directives.
_MYST = re.compile(
    r"format_name: myst|^\([\w:.-]+\)=$|\{(?:cite[:\w]*|\w*ref|eq|math|doc)\}`"
    r"|^[`:]{3,}\{(?:code-\w+|math|note|tip|hint|warning|important|admonition|figure|image|exercise|prf:\w+)\}",
    re.MULTILINE,
)


def _comments(token: Token, source: str, myst: bool) -> Iterator[Span]:
    """Find the comments, hidden code and hidden words in the content of one token."""
    text, offsets = token.meta.get("text", ""), token.meta.get("offsets", [])
    found: list[re.Match[str]] = []
    if token.type == "definition" and _LINK_AS_COMMENT.match(text):
        yield offsets[0], offsets[-1]
    elif token.type == "fence" and _HIDDEN_CODE.search(
        f"{token.info}\n{token.meta.get('options')}\n{token.content}"
    ):
        yield token.meta["span"]
    elif token.type in ("html_block", "tr_close"):
        found += _COMMENT.finditer(text)
    elif token.type == "inline":
        found += _HIDDEN_WORDS.finditer(text) if "hidden" in text else ()
        for line in re.finditer(r"(?m)^%.*", text) if myst else ():
            start = offsets[line.start()]
            if not source[source.rfind("\n", 0, start) + 1 : start].strip(
                "> \t"
            ):  # it opens no cell or heading
                found.append(line)
        for child in token.children or []:
            if child.type in ("html_inline", "maths"):  # a mark may stand just before a figure in a formula
                places = child.meta["offsets"]
                for comment in re.finditer(r"<!--.*?-->", child.content, re.DOTALL):
                    yield places[comment.start()], places[comment.end() - 1] + 1
    yield from ((offsets[each.start()], offsets[each.end() - 1] + 1) for each in found)


def _nesting(tokens: list[Token]) -> Iterator[tuple[str, bool, bool, Span]]:
    """Give each HTML tag and each ::: line: its name, whether it opens, whether it hides, and its place."""
    for token in tokens:
        if token.type == "division":
            hides = re.match(_HIDING_CLASS, token.content)
            yield ":::", bool(token.content), bool(hides), token.meta["span"]
        for child in token.children or []:
            if child.type == "html_inline" and (tag := TAG.match(child.content)):
                span = child.meta["offsets"][0], child.meta["offsets"][-1] + 1
                yield tag["name"].lower(), not tag["closes"], bool(_HIDING_TAG.match(child.content)), span


def _hidden_elements(tokens: list[Token], source: str) -> Iterator[Span]:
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


def _blanked(source: str, spans: list[Span]) -> str:
    """Put `BLANK` for each character of the spans, which may overlap. Line ends stay."""
    parts, position = [], 0
    for start, end in sorted(spans):
        parts += [source[position:start], re.sub(r"[^\n]", BLANK, source[max(start, position) : end])]
        position = max(position, end)
    return "".join([*parts, source[position:]])


def hide(source: str, plain: bool, myst: bool) -> tuple[str, list[Span]]:
    """Give the source with all that a reader never sees blanked out, and the places of its comments.

    `myst` says that the file's name shows it to be MyST, in which a line that starts with % is a comment.
    """
    front = _FRONT_MATTER.match(source)
    visible = _blanked(source, [front.span()]) if front else source
    myst = bool(re.search(r"(?m)^[> \t]*%", visible) and (myst or (not plain and _MYST.search(source))))
    if not myst and not re.search(
        r"<!--|<script|<style|<template|hidden|display:|echo|include|remove[-_]|\]:\s*(?:#|<>)\s",
        visible.lower(),
    ):
        return visible, []
    tokens = parse(visible, plain, only_with="<")[0]
    comments = [span for token in tokens for span in _comments(token, visible, myst)]
    return _blanked(visible, [*comments, *_hidden_elements(tokens, source)]), sorted(set(comments))
