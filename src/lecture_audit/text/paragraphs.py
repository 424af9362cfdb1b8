"""Rules for markdown-it that find paragraphs, and the headings and bullets of plain text.

In text copied from a rendered page, a heading is a bare numbered line and a bullet is "•".
"""

import re

from markdown_it.rules_block import StateBlock

from lecture_audit.text.fingerprints import COUNTED
from lecture_audit.text.inline import MATHS

NUMBERED = re.compile(r"[*_]{0,2}§?(?P<label>\d{1,2}(?:[.．]\d{1,2})*)(?:(?P<dot>[.．、])\s*|\s+)(?=\D)")
PLAIN_BULLET = re.compile(r"^[ \t]*[•◦▪]", re.MULTILINE)
_BULLET = re.compile(r"[•◦▪]\s*|(?P<number>\d{1,2})(?:[）、]\s*|．(?!\d)\s*|\.(?=[一-鿿]))")
_AT_REST = re.compile(r"(?:[。！？!?：:]|(?<!\d)\.|\$)[）)”\"*_]*\s*$")
_COUNTS = re.compile(rf"{COUNTED}|[a-z]{{2,}}\s|[是为]")
_SYMBOL = re.compile(r"[^$。）一-鿿]{1,4}")
_LONGEST_FORMULA = 60  # lines


def line_at(state: StateBlock, line: int) -> str:
    """Give a line without its indent, and without the marks of the quotes and lists around it."""
    if line >= state.lineMax:
        return ""
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _label(number: re.Match[str]) -> tuple[int, ...]:
    return tuple(int(each) for each in re.split("[.．]", number["label"]))


def _could_be_heading(line: str) -> re.Match[str] | None:
    """Match the number of a line that could be a heading: one that is short, numbered and no sentence."""
    number = NUMBERED.match(line)
    if not number or len(line) > 90 or re.search(r"[。；;]|[.，,：:]\s*$|^0\.\d\d|^\d+\.0\d", line):
        return None
    return number if number["dot"] or len(_label(number)) > 1 else None


def looks_like_heading(line: str) -> bool:
    """Tell whether a line looks like "3.2 Results", even if no other heading bears its number out."""
    number = _could_be_heading(line)
    return bool(number and not _COUNTS.match(line, number.end()))


def heading_labels(source: str) -> set[tuple[int, ...]]:
    """Give the numbers of all lines that could be headings. One is believed if it has a neighbour here."""
    numbers = (
        NUMBERED.match(line.lstrip("# ")) if line.startswith("#") else _could_be_heading(line)
        for line in source.split("\n")
    )
    return {_label(number) for number in numbers if number}


def numbers_a_section(number: re.Match[str], labels: set[tuple[int, ...]], marked: bool) -> bool:
    """Tell whether a heading's first number is its label, as in "2.5 Results" and not "2.5 seconds suffice".

    `marked` says that Markdown has made the line a heading, so that less evidence is needed.
    """
    *parent, last = label = _label(number)
    counts = _COUNTS.match(number.string, number.end())
    if number["dot"] or (marked and not counts and (parent or last == 1)):
        return True
    kin = {(*parent, last - 1), (*parent, last + 1), (*label, 1)}
    if not counts:
        kin |= {(*parent, last - 2), tuple(parent) if last <= 2 else ()}
    return bool(kin & labels)


def push_leaf(state: StateBlock, kind: str, tag: str, lines: tuple[int, int], content: str) -> None:
    """Add the tokens of a paragraph or heading that stands on the given lines."""
    state.push(f"{kind}_open", tag, 1).map = [*lines]
    inline = state.push("inline", "", 0)
    inline.content, inline.map = content, [*lines]
    state.push(f"{kind}_close", tag, -1)
    state.line = lines[1]


def plain_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take a bare numbered line as a heading. If `silent`, only tell whether it is one."""
    number = _could_be_heading(line := line_at(state, start))
    if not number or state.level or state.sCount[start]:
        return False
    if is_subsection := len(_label(number)) > 1:
        is_heading = numbers_a_section(number, state.env["labels"], marked=False)
    else:  # "1. Title" stands alone, unlike an item that is followed by the next or by its own indented text.
        after = min(state.skipEmptyLines(start + 1), state.lineMax)
        following = NUMBERED.match(line_at(state, after))
        in_list = following and _label(following) == (_label(number)[0] + 1,)
        is_heading = not (line_at(state, start + 1).strip() or in_list or state.sCount[after])
    if is_heading and not silent:
        push_leaf(state, "heading", "h3" if is_subsection else "h2", (start, start + 1), line)
    return is_heading


def _formula_end(state: StateBlock, line: int) -> int:
    """Give the line after any formula that opens on `line`. In it, a leading "-" or ">" is mathematics."""
    text = line_at(state, line)
    if not re.search(r"\$|\\[\[(]|\\begin|\{% math", text):
        return line + 1
    last, is_displayed = line + 1, text.strip() == "$$" or text.startswith("\\begin")  # may hold blank lines
    while last < min(state.lineMax, line + _LONGEST_FORMULA) and (is_displayed or not state.isEmpty(last)):
        if line_at(state, last).startswith(("```", "~~~", "# ", "## ", "### ")):
            break
        last += 1
    ahead, reach = "\n".join(line_at(state, each) for each in range(line, last)), len(text)
    for formula in MATHS.finditer(ahead):
        if formula.start() >= reach:
            break
        is_money = formula["inline"] and (formula["inline"][0].isspace() or formula["inline"][-1].isspace())
        has_gap = formula.start() and "\n\n" in formula[0]
        if formula.end() > reach and not (is_money and state.level) and not has_gap:
            reach = (ahead + "\n").index("\n", formula.end())
    return line + 1 + ahead.count("\n", 0, reach)


def _starts_anew(state: StateBlock, start: int, line: int, numbered: bool) -> bool:
    """Tell whether plain text's own layout ends a paragraph here."""
    last, text = line_at(state, line - 1), line_at(state, line)
    at_rest = bool(_AT_REST.search(last[-20:]))
    if bullet := _BULLET.match(text):
        if not bullet["number"] or at_rest:
            return True
        # In mid-sentence, a line may start with a number that closes a bracket.
        so_far = "".join(line_at(state, each) for each in range(max(start, line - 20), line))
        unclosed = len(re.findall("[(（]", so_far)) > len(re.findall("[)）]", so_far))
        return not unclosed and (numbered or (bullet["number"] == "1" and "、" not in bullet[0]))
    # Copying from a page breaks a formula up, a symbol to a line. Such debris is kept apart from the prose.
    is_debris = all(_SYMBOL.fullmatch(each.strip()) for each in (text, line_at(state, line + 1)))
    starts_debris = is_debris and len(last.rstrip()) > 4 and text.strip() not in "+-*"
    return starts_debris or (at_rest and plain_heading(state, line, line + 1, silent=True))


def paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take a paragraph or an underlined heading as CommonMark does, but never end one inside a formula."""
    bullet = _BULLET.match(line_at(state, start))
    terminators, outer = state.md.block.ruler.getRules("paragraph"), state.parentType
    rule = r"==+\s*|--+\s*" if state.env["plain"] else r"=+\s*|-+\s*"  # In plain text, one sign is debris.
    state.parentType, line, underline = "paragraph", _formula_end(state, start), None
    while line < state.lineMax and not state.isEmpty(line):
        if state.sCount[line] >= 0 and not state.is_code_block(line):
            underline = state.sCount[line] >= state.blkIndent and re.fullmatch(rule, line_at(state, line))
            if underline or any(each(state, line, state.lineMax, True) for each in terminators):
                break
            if _starts_anew(state, start, line, numbered=bool(bullet and bullet["number"])):
                break
        line = _formula_end(state, line)
    state.parentType = outer
    content = "\n".join(line_at(state, each) for each in range(start, line))
    if underline:
        push_leaf(state, "heading", "h1" if "=" in underline[0] else "h2", (start, line), content)
        state.line += 1
    else:
        push_leaf(state, "paragraph", "p", (start, line), content[bullet.end() if bullet else 0 :])
        state.tokens[-3].markup = state.tokens[-1].markup = bullet[0].strip() if bullet else ""
    return True
