"""Quotes and emphasis share their characters with mathematics: f'(x), T*, a==b.

A pair of them around some words is markup, and no part of the wording. One that stands alone after a name
is a sign.
"""

import re
from collections.abc import Iterator, Sequence

_MARKS = re.compile(r"""\*+|==|['‘]|["“”]""")
_KINDS = str.maketrans("‘“”", '\'""')
_AFTER_A_NAME = re.compile(r"[A-Za-z0-9\u0370-\u03ff)\]{}^<>!']\\?$")
_AFTER_A_WORD = re.compile(r"[A-Za-z]{2}$")
_GOES_ON = re.compile(r"[A-Za-z0-9]")  # as after the apostrophe of "it's", which closes nothing


def sign_positions(text: str, in_formula: Sequence[bool]) -> Iterator[int]:
    """Where the primes, stars and double equals signs of bare mathematics are, outside any `$…$`."""
    opened: set[str] = set()
    for mark in _MARKS.finditer(text):
        (start, end), kind = mark.span(), mark[0].translate(_KINDS)
        if in_formula[start]:
            continue
        before, after = text[max(0, start - 2) : start], text[end : end + 1]
        follows_a_name = bool(_AFTER_A_NAME.search(before)) and not in_formula[start - 1]
        # Chinese puts no space between an English word and the quote or emphasis that opens after it.
        may_open = not follows_a_name or bool(
            _AFTER_A_WORD.search(before) and after.isalpha() and not after.isascii()
        )
        is_inside_a_word = kind == "'" and follows_a_name and _GOES_ON.match(after)
        if kind in opened and before[-1:].strip() and not is_inside_a_word:
            opened.remove(kind)
        elif may_open and after.strip():
            opened.add(kind)
        elif follows_a_name and (kind != '"' or after == "("):  # f"(x) is typed for a second derivative.
            yield from range(start, end)
