"""A rule for markdown-it that reads the fences of MyST, Quarto and R Markdown.

A fence such as ```{note} holds prose, ```{math} a formula, and ```{r} code. One that is not known
is taken for prose, so that no figure goes unseen.
"""

import re

from markdown_it.rules_block import StateBlock

from lecture_audit.text.paragraphs import line_at, push_leaf

_OPENING = re.compile(r"(?P<fence>`{3,}|~{3,}|:{3,})\s*(?:\{(?P<name>[A-Za-z][\w:-]*)\}|(?P<maths>math$))\s*")
_CODE = {
    *("code", "code-cell", "code-block", "sourcecode", "literalinclude", "raw", "raw-cell", "toctree", "toc"),
    *("r", "python", "julia", "bash", "sh", "sql", "stan", "ojs", "js", "css", "mermaid", "dot", "tikz"),
    *("bibliography", "contents", "index", "tableofcontents", "include", "youtube", "doctest", "testcode"),
}
_UNTITLED = re.compile(r"figure|image|solution.*|only|grid.*|glue.*|tab-set")  # the argument is no prose
_OPTION = re.compile(r":[\w-]+:(?:\s|$)")
_DIVISION = re.compile(r":{3,}(?:\s*\{[^{}]*\}|\s*[\w-]+)?\s*:*$|\([\w:.-]+\)=$|\+\+\+(?: \{.*\})?$")


def _closing(state: StateBlock, start: int, end: int, fence: str) -> int:
    for line in range(start + 1, end):
        text = line_at(state, line).rstrip()
        if text and state.sCount[line] < state.blkIndent:
            return line
        if text.startswith(fence) and not text.strip(fence[0]):
            return line
    return end


def _after_options(state: StateBlock, line: int, end: int) -> int:
    if line_at(state, line).rstrip() == "---":
        rules = (each for each in range(line + 1, end) if line_at(state, each).rstrip() == "---")
        return next(rules, line - 1) + 1
    while line < end and _OPTION.match(line_at(state, line)):
        line += 1
    return line


def directive(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text = line_at(state, start).rstrip()
    opening = _OPENING.match(text)
    if state.is_code_block(start) or not (opening or _DIVISION.match(text)):
        return False
    if silent:
        return True
    if not opening:  # pandoc's divisions and MyST's targets only label what follows
        if text.startswith(":"):
            token = state.push("division", "", 0)
            token.content, token.map = text.strip(": "), [start, start + 1]
            token.meta["options"] = token.content if "=" in text else ""  # such as a callout's title
        state.line = start + 1
        return True
    name, title = (opening["name"] or "math").lower(), text[opening.end() :]
    closing = _closing(state, start, end, opening["fence"])
    first = _after_options(state, start + 1, closing)
    after = closing + (closing < end and line_at(state, closing).startswith(opening["fence"]))
    options = [line_at(state, each).strip() for each in range(start + 1, first)]
    if name in _CODE:
        token = state.push("fence", "code", 0)
        token.map, token.meta["options"] = [start, after], "\n".join([title, *options, ""])
        token.content = state.getLines(first, closing, state.sCount[start], True)
    elif name == "math":
        lines = [line_at(state, each) if each >= first else "" for each in range(start + 1, closing)]
        push_leaf(state, "paragraph", "p", (start, closing), "\n".join([title, *lines]))
        state.tokens[-2].info = "maths"
    else:
        token = state.push("directive_open", "blockquote", 1)
        token.info, token.map = name, [start, after]
        argument = title if _UNTITLED.fullmatch(name) else ""
        token.meta["options"] = "\n".join([argument, *options])
        if title and not argument:
            push_leaf(state, "paragraph", "p", (start, start + 1), title)
        outer, state.lineMax = state.lineMax, closing
        state.md.block.tokenize(state, first, closing)
        state.lineMax = outer
        state.push("directive_close", "blockquote", -1)
    state.line = after
    return True
