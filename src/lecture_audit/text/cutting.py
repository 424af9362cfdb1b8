"""Cutting a block into sentences. Fingerprints depend on the cuts, so the cuts never depend on numerals."""

import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from lecture_audit.text.fingerprints import Span
from lecture_audit.text.prose import HAN, TEMPLATE, Prose

_END = re.compile(rf"(?P<address>https?://[!-~]*[\w/])|(?:[。!?]+|\.(?!\d))(?:\s*\)|[\"'”」』{TEMPLATE}])*")
_HAN = re.compile(f"[{HAN}]")
_ABBREVIATION = re.compile(r"(?<![A-Za-z])(?:al|vs|e\.g|i\.e|cf|etc|(?i:figs?|eqn?s?|secs?|ch))$")
_JOINING = (r"\pm", r"\times", r"\cdot", r"\sim", r"\%", "±", "×")  # $3$ $\pm 1$ is one value
_SAYS_SOMETHING = re.compile(r"[^\s.。:\"'“”‘„«»「」『』]")


def _is_full_stop(block: Prose, start: int, end: int) -> bool:
    """Tell a full stop from the dot of an abbreviation or a file's name."""
    before, after = block.text[max(0, start - 5) : start], block.text[end : end + 9]
    following = after.lstrip()[:1]
    if _ABBREVIATION.search(before) or not following:
        return False
    fresh_start = not following.islower() or bool(block.formulas[end + after.index(following)])
    return bool(_HAN.search(before.rstrip(") ")[-1:] + following)) or (after[0].isspace() and fresh_start)


def _cuts(block: Prose) -> Iterator[int]:
    """Find where sentences end: at their punctuation, or with a formula. Never merely at a line break."""
    text = block.text
    for found in _END.finditer(text):
        is_punctuation = not found["address"] and not block.formulas[found.start()]
        if is_punctuation and (found[0][0] != "." or _is_full_stop(block, *found.span())):
            yield found.end()
    formulas = list(filter(None, dict.fromkeys(block.formulas)))
    for formula, following in zip_longest(formulas, formulas[1:]):
        tex = text[formula.start : formula.end].rstrip()
        has_full_stop = tex.endswith(".") and not block.formulas[formula.end]
        if has_full_stop or (formula.is_displayed and not tex.endswith(",")):
            yield formula.end
        elif following and set(text[formula.end : following.start]) == {" "}:  # Only space is between them.
            next_tex = text[following.start : following.end].lstrip()
            if not tex.endswith((*_JOINING, "-")) and not next_tex.startswith(_JOINING):
                yield formula.end


def sentence_spans(block: Prose, first: int) -> Iterator[Span]:
    """Give each sentence of a block from the index `first` on, without the spaces around it."""
    cuts = {cut for cut in _cuts(block) if cut > first}
    for start, end in pairwise(sorted({first, *cuts, len(block.text)})):
        piece = block.text[start:end]
        if _SAYS_SOMETHING.search(piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
