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
_OPTIONS = re.compile(r"---\n(?:.*\n)*?---\n|(?::[\w-]+:(?:[ \t].*)?\n)*")  # as YAML, or each as :name: value
_DIVISION = re.compile(r":{3,}(?:\s*\{[^{}]*\}|\s*[\w-]+)?\s*:*$|\([\w:.-]+\)=$|\+\+\+(?: \{.*\})?$")


def _closing(state: StateBlock, start: int, end: int, fence: str) -> int:
    """Give the line that closes a fence, or the first line that is outside the item which holds it."""
    for line in range(start + 1, end):
        text = line_at(state, line).rstrip()
        is_outside = text and state.sCount[line] < state.blkIndent
        if is_outside or (text.startswith(fence) and not text.strip(fence[0])):
            return line
    return end


def directive(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take a directive, or a line that only labels what follows, if one starts here."""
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
    after = closing + (closing < end and line_at(state, closing).startswith(opening["fence"]))
    body = "".join(f"{line_at(state, each).rstrip()}\n" for each in range(start + 1, closing))
    options = found[0] if (found := _OPTIONS.match(body)) else ""
    first = start + 1 + options.count("\n")  # the first line after the options
    if name in _CODE:
        token = state.push("fence", "code", 0)
        token.map, token.meta["options"] = [start, after], f"{title}\n{options}"
        token.content = state.getLines(first, closing, state.sCount[start], True)
    elif name == "math":
        formula = title + "\n" * (first - start) + body.removeprefix(options)  # Each line keeps its place.
        push_leaf(state, "paragraph", "p", (start, closing), formula)
        state.tokens[-2].info = "maths"
    else:
        token = state.push("directive_open", "blockquote", 1)
        token.info, token.map = name, [start, after]
        argument = title if _UNTITLED.fullmatch(name) else ""
        token.meta["options"] = f"{argument}\n{options}"
        if title and not argument:
            push_leaf(state, "paragraph", "p", (start, start + 1), title)
        outer, state.lineMax = state.lineMax, closing
        state.md.block.tokenize(state, first, closing)
        state.lineMax = outer
        state.push("directive_close", "blockquote", -1)
    state.line = after
    return True
