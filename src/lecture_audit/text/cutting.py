"""Cutting a block into sentences. Fingerprints depend on the cuts, so the cuts never depend on numerals."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lecture_audit.text.fingerprints import Span
from lecture_audit.text.inline import DISPLAYED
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
    for (start, end), formula in block.formula_spans.items():
        if formula.markup in DISPLAYED and not formula.content.rstrip().endswith(","):
            yield end
        if text[start:end].rstrip().endswith(".") and not block.formulas[end]:
            yield end
    for (start, end), following in pairwise(block.formula_spans):  # two formulas with only space between
        is_joined = text[start:end].rstrip().endswith((*_JOINING, "-"))
        is_joined |= text[slice(*following)].lstrip().startswith(_JOINING)
        if set(text[end : following[0]]) == {" "} and not is_joined:
            yield end


def sentence_spans(block: Prose, first: int) -> Iterator[Span]:
    """Give each sentence of a block from the index `first` on, without the spaces around it."""
    cuts = {cut for cut in _cuts(block) if cut > first}
    for start, end in pairwise(sorted({first, *cuts, len(block.text)})):
        piece = block.text[start:end]
        if _SAYS_SOMETHING.search(piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
