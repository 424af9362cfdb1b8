"""Telling quotes and emphasis from the mathematics that shares their characters: f'(x), T*, x_1, a==b.

A pair of these marks around some words is markup. Any other is part of the wording.
"""

import re
from collections.abc import Iterator, Sequence

_MARKS = re.compile(r"""\*+|_+|==|['‘]|["“”]|[„«»「」『』]""")
_KINDS = str.maketrans("‘“”„", '\'"""')
_AFTER_A_NAME = re.compile(r"[A-Za-z0-9\u0370-\u03ff)\]{}^<>!']\\?\Z")
_AFTER_A_WORD = re.compile(r"[A-Za-z]{2}\Z")
_GOES_ON = re.compile(r"[A-Za-z0-9{\\]")  # as in "it's" and x_1, where the mark closes nothing


def markup_positions(text: str, formulas: Sequence[int]) -> Iterator[int]:
    """Find the quotes, stars, underscores and == that stand in pairs around words, outside any formula."""
    opened: dict[str, range] = {}
    for mark in _MARKS.finditer(text):
        (start, end), kind = mark.span(), mark[0].translate(_KINDS)
        if formulas[start] >= 0:
            continue
        before, after = text[max(0, start - 2) : start], text[end : end + 1]
        follows_a_formula = start > 0 and formulas[start - 1] >= 0
        follows_a_name = follows_a_formula or bool(_AFTER_A_NAME.search(before))
        # Chinese puts no space between a word or formula and the quote or emphasis that opens after it.
        opens_chinese = (
            (follows_a_formula or _AFTER_A_WORD.search(before)) and after >= "\u2e80" and after.isalpha()
        )
        is_inside_a_word = kind in ("'", "_") and follows_a_name and _GOES_ON.match(after)
        if kind in "«»「」『』":
            yield start
        elif kind in opened and before[-1:].strip() and not is_inside_a_word:
            yield from (*opened.pop(kind), *range(start, end))
        elif (opens_chinese or not follows_a_name) and after.strip() and kind + after != "_{":
            opened[kind] = range(start, end)
        if kind == '"' and (not follows_a_name or _AFTER_A_WORD.search(before)):
            yield start  # It needs no partner. Only f"(x) may be a second derivative, and 5" a length.
