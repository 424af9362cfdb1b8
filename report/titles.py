"""Titles in a text that was copied from a web page, where a title is just a short line with no markup.

This changes only how a line is set. Its words, and the marks on them, stay where the audit read them.
"""

import re

from markdown_it.token import Token

_NUMBER = r"(?P<number>\d+(?:\.\d+)*)?[.、]? ?"
_TITLE = re.compile(
    rf"{_NUMBER}(?=.*(?:[一-鿿]{{2}}|[A-Za-z][a-z]{{3}}))[A-Z一-鿿$][\w $()（）【】-]{{1,64}}"
)
_AT_REST = re.compile(r"[。！？.!?]\W*$|://\S+$|\$$")
_DEBRIS = 1  # A line this short is a symbol of a formula in bits, which carries a sentence on.
_MOST_HAN = 12  # A longer line of Chinese is a sentence that lacks its stop.


def _lines(children: list[Token]) -> list[list[Token]]:
    """Give a paragraph's lines, each with the break that ends it."""
    lines: list[list[Token]] = [[]]
    for child in children:
        lines[-1].append(child)
        if child.type == "softbreak":
            lines.append([])
    return lines


def _words(line: list[Token]) -> str:
    return "".join("$" if each.type == "maths" else each.content for each in line).strip()


def _title_rank(before: str, line: str, after: str) -> int:
    """Give a line's rank as a title: 0 unless it is short, unpunctuated, and between two whole sentences."""
    title = _TITLE.fullmatch(line)
    if not title or len(re.findall("[一-鿿]", line)) > _MOST_HAN:
        return 0
    if title["number"]:
        return title["number"].count(".") + 1
    is_prose_after = len(after) > len(line) + 8 and "\\" not in after
    return int((not before or bool(_AT_REST.search(before))) and (not after or is_prose_after))


def _block(kind: str, tag: str, children: list[Token], end: int) -> list[Token]:
    """Give the tokens of a heading or a paragraph. `end` is where its last character stands."""
    children = children[:-1] if children[-1].type == "softbreak" else children
    inline = Token("inline", "", 0, level=1, children=children, meta={"offsets": [end]})
    return [Token(f"{kind}_open", tag, 1), inline, Token(f"{kind}_close", tag, -1)]


def _split(inline: Token, following: str) -> list[Token]:
    """Give a paragraph as its titles and the paragraphs between them. `following` is the text's next line."""
    lines = _lines(inline.children or [])
    words = ["", *map(_words, lines), following if len(following) <= _DEBRIS else ""]
    blocks: list[tuple[int, list[Token]]] = []
    for index, line in enumerate(lines):
        rank = _title_rank(*words[index : index + 3])
        if rank or not blocks or blocks[-1][0]:
            blocks.append((rank, []))
        blocks[-1][1].extend(line)
    tokens = []
    for rank, children in blocks:
        end = max(offset for each in children for offset in each.meta["offsets"])
        tokens += (
            _block("heading", f"h{rank + 1}", children, end)
            if rank
            else _block("paragraph", "p", children, end)
        )
    return tokens


def bare_titles(tokens: list[Token]) -> list[Token]:
    """Give the tokens, with each bare title in the outermost paragraphs made into a heading."""
    result: list[Token] = []
    for index, token in enumerate(tokens):
        result.append(token)
        if token.type == "paragraph_close" and not token.level and not token.markup:
            children = result[-2].children or []
            is_simple = all(
                each.type in ("text", "softbreak", "maths") and each.meta["offsets"] for each in children
            )
            if children and is_simple:
                following = tokens[index + 2].content if index + 2 < len(tokens) else ""
                result[-3:] = _split(result[-2], following.partition("\n")[0])
    return result
