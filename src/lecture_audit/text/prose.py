"""A block as one unwrapped line without markup, with the source offset of every character."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from markdown_it.token import Token

from lecture_audit.text.inline import DISPLAYED, TAG
from lecture_audit.text.signs import sign_positions
from lecture_audit.text.values import plain_signs

HAN = "\u2e80-\u9fff\uf900-\ufaff"
POINTER = "\ufffc"  # stands for a citation or a cross-reference that the renderer fills in

_WIDE = re.compile(f"[{HAN}\uff00-\uffef]")
_SPLIT_RANGE = re.compile(r"[\d%]\n[-–−~]|\d[-–−~]\n\d|\de\n-|\de-\n\d")
_SPLIT_NUMBER = re.compile(r"\d[.,，]?\n[\d.,%]|[-–−~]\n\d|\d\ne-?\d")
# Markup that CommonMark leaves as it is: emphasis beside Chinese punctuation or in plain text, and ==marks==.
_STRAY = re.compile(
    r"(?<![\d*])\*+|(?<!\*)\*++(?!\s*[-(]?\d)|`|==(?=\S)|(?<=\S)==|\\(?=[*_|#\[\]$`<>~.()!+-])"
    r"|(?<![A-Za-z0-9}])_|_(?![A-Za-z0-9{\\])|[\u200b-\u200d\u2060\u00ad]"
)
_SCRIPTS = {"<sup": "^{", "</sup": "}", "<sub": "_{", "</sub": "}", "<br": " "}
_STRUCK = {"<s", "</s", "<del", "</del"}


@dataclass(frozen=True)
class Prose:
    shown: str  # as a reader sees it
    text: str  # the same, character for character, with one spelling of each digit and sign
    offsets: list[int]
    formulas: list[int]  # for each character, where its formula starts in the source; -1 outside any
    closings: list[int]  # where each displayed formula ends, unless a comma carries the sentence on
    seams: frozenset[int]  # where a line break was closed up
    signs: frozenset[int]  # the primes and stars of mathematics that is written without `$`

    def in_maths(self, index: int) -> bool:
        return 0 <= index < len(self.formulas) and self.formulas[index] >= 0


def _between_digits(tokens: list[Token], index: int) -> bool:
    """In 2*3*4 the stars are arithmetic. Without them it would read as 234."""
    if not 0 < index < len(tokens) - 1:
        return False
    return tokens[index - 1].content[-1:].isdigit() and tokens[index + 1].content[:1].isdigit()


def _pieces(tokens: list[Token]) -> Iterator[tuple[Token, str, list[int]]]:
    """What each token shows, and where."""
    for index, token in enumerate(tokens):
        offsets = token.meta.get("offsets", [])
        if token.type in ("text", "text_special", "code_inline", "maths"):
            yield token, token.content, offsets
        elif token.type in ("softbreak", "hardbreak"):
            yield token, "\n", offsets or [-1]
        elif token.type == "pointer":
            yield token, POINTER, offsets[-1:]
        elif token.type == "html_inline" and (tag := TAG.match(token.content)):
            shown = "~~" if tag[0].lower() in _STRUCK else _SCRIPTS.get(tag[0].lower(), "")
            yield token, shown, [offsets[-1] if tag["closes"] else offsets[0]] * len(shown)
        elif token.type.startswith(("em_", "strong_")) and _between_digits(tokens, index):
            yield token, token.markup, offsets


def _closes_up(text: str, gap: re.Match[str], chinese: bool) -> bool:
    """A line break is a space, except in Chinese, which may be wrapped anywhere, and inside a range."""
    before, after = text[max(0, gap.start() - 2) : gap.start()], text[gap.end() : gap.end() + 3]
    seam = f"{before}\n{after}"
    if not before or not after or _WIDE.search(before[-1] + after[0]) or _SPLIT_RANGE.search(seam):
        return True
    return chinese and bool(_SPLIT_NUMBER.search(seam))


def prose(tokens: list[Token]) -> Prose:
    parts: list[str] = []
    offsets: list[int] = []
    formulas: list[int] = []
    closings = []
    for token, shown, places in _pieces(tokens):
        parts.append(shown)
        offsets += places
        formulas += [places[0] if token.type == "maths" and places else -1] * len(shown)
        if token.markup in DISPLAYED and not shown.rstrip().endswith(","):
            closings.append(len(offsets))
    text = "".join(parts)

    keep, seams = [True] * len(text), []
    chinese = bool(_WIDE.search(text))
    for gap in re.finditer(r"\n\s*", text):
        keep[gap.start() : gap.end()] = [False] * len(gap[0])
        if _closes_up(text, gap, chinese):
            seams.append(gap.end())
        else:
            keep[gap.start()], offsets[gap.start()] = True, offsets[gap.start() - 1] + 1
    in_formula = [start >= 0 for start in formulas]
    signs = set(sign_positions(plain_signs(text), in_formula))
    for stray in _STRAY.finditer(text):
        for index in range(*stray.span()):
            keep[index] &= in_formula[index] or index in signs
    kept = list(compress(range(len(text)), keep))
    shown = "".join(compress(text, keep)).replace("\n", " ")
    return Prose(
        shown,
        plain_signs(shown),
        list(compress(offsets, keep)),
        list(compress(formulas, keep)),
        [bisect_left(kept, end) for end in closings],
        frozenset(bisect_left(kept, seam) for seam in seams),
        frozenset(bisect_left(kept, sign) for sign in signs),
    )
