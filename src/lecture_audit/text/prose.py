"""A block as one unwrapped line without markup, with the source offset of every character."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from markdown_it.token import Token

from lecture_audit.text import fingerprints
from lecture_audit.text.fingerprints import Span, plain_signs
from lecture_audit.text.inline import DISPLAYED, TAG
from lecture_audit.text.signs import markup_positions

HAN = "\u2e80-\u9fff\uf900-\ufaff"
POINTER = "\ufffc"  # stands for a citation or a cross-reference that the renderer fills in
TEMPLATE = "\u2063"  # stands for a Liquid tag or a shortcode, which could show anything

_WIDE = re.compile(f"[{HAN}\uff00-\uffef]")
_SPLIT_RANGE = re.compile(r"[\d%]\n[-–−~]|\d[-–−~]\n\d|\de\n-|\de-\n\d")
_SPLIT_NUMBER = re.compile(r"\d[.,，]?\n[\d.,%]|[-–−~]\n\d|\d\ne-?\d")
# What plain text keeps of Markdown's backticks and escapes, and characters of no width.
_STRAY = re.compile(r"`|\\(?=[*_#\[\]$`<>~.()!+-])|[\u200b-\u200d\u2060\u00ad]")
_SCRIPTS = {"<sup": "^{", "</sup": "}", "<sub": "_{", "</sub": "}", "<br": " "}
_STRUCK = {"<s", "</s", "<del", "</del"}


@dataclass(frozen=True)
class Prose:
    """A block's text. The three strings agree character for character, and all indices are into them."""

    shown: str  # as a reader sees it
    text: str  # with one spelling of each digit and sign
    wording: str  # as fingerprints take it
    offsets: list[int]
    formulas: list[int]  # for each character, where its formula starts in the source; -1 outside any
    closings: list[int]  # where each displayed formula ends, unless a comma carries the sentence on
    seams: frozenset[int]  # where a line break was closed up
    labels: list[Span]  # the references that may be renumbered
    inserts: dict[int, str]  # what the fingerprint takes in before a character, as for a POINTER

    def in_maths(self, index: int) -> bool:
        return 0 <= index < len(self.formulas) and self.formulas[index] >= 0


def _is_arithmetic(tokens: list[Token], index: int) -> bool:
    """Tell whether emphasis opens between two operands, as it does in 2*3*4 and a*b + c*d."""
    around = tokens[index - 1].content[-1:] + tokens[index + 1].content[:1] if index else ""
    return bool(re.fullmatch(r"[A-Za-z0-9)\]][A-Za-z0-9(]", around))


def _pieces(tokens: list[Token]) -> Iterator[tuple[Token, str, list[int]]]:
    """Give each token that shows something, with what it shows and where that stands in the source."""
    arithmetic: list[bool] = []  # for each emphasis that is open
    for index, token in enumerate(tokens):
        offsets = token.meta.get("offsets", [])
        if token.type in ("text", "text_special", "code_inline", "maths"):
            yield token, token.content, offsets
        elif token.type in ("softbreak", "hardbreak"):
            yield token, "\n", offsets or [-1]
        elif token.type in ("pointer", "template"):
            yield token, POINTER if token.type == "pointer" else TEMPLATE, offsets[-1:]
        elif token.type == "html_inline" and (tag := TAG.match(token.content)):
            shown = "~~" if tag[0].lower() in _STRUCK else _SCRIPTS.get(tag[0].lower(), "")
            yield token, shown, [offsets[-1] if tag["closes"] else offsets[0]] * len(shown)
        elif token.type.startswith(("em_", "strong_")):
            if token.nesting > 0:
                arithmetic.append(index + 1 < len(tokens) and _is_arithmetic(tokens, index))
            if arithmetic and (arithmetic[-1] if token.nesting > 0 else arithmetic.pop()):
                yield token, token.markup, offsets


def _closes_up(text: str, gap: re.Match[str], chinese: bool) -> bool:
    """Tell whether a line break is no space: Chinese may be wrapped anywhere, and so may a range."""
    before, after = text[max(0, gap.start() - 2) : gap.start()], text[gap.end() : gap.end() + 3]
    seam = f"{before}\n{after}"
    if not before or not after or _WIDE.search(before[-1] + after[0]) or _SPLIT_RANGE.search(seam):
        return True
    return chinese and bool(_SPLIT_NUMBER.search(seam))


def prose(tokens: list[Token]) -> Prose:
    """Join the inline tokens of one block."""
    parts: list[str] = []
    offsets: list[int] = []
    formulas: list[int] = []
    spans, closings, inserts = [], [], {}
    for token, shown, places in _pieces(tokens):
        if token.type == "maths":
            spans.append((len(offsets), len(offsets) + len(shown)))
        elif token.type in ("pointer", "template"):
            inserts[len(offsets)] = " ".join(token.content.split())
        parts.append(shown)
        offsets += places
        formulas += [places[0] if token.type == "maths" and places else -1] * len(shown)
        if token.markup in DISPLAYED and not shown.rstrip().endswith(","):
            closings.append(len(offsets))
    text = "".join(parts)

    keep, seams, quotes = [True] * len(text), [], []
    chinese = bool(_WIDE.search(text))
    for gap in re.finditer(r"\n\s*", text):
        keep[gap.start() : gap.end()] = [False] * len(gap[0])
        if _closes_up(text, gap, chinese):
            seams.append(gap.end())
        else:
            keep[gap.start()], offsets[gap.start()] = True, offsets[gap.start() - 1] + 1
    for index in markup_positions(plain_signs(text), formulas):
        if text[index] in "*_=":
            keep[index] = False
        else:
            quotes.append(index)
    for stray in _STRAY.finditer(text):
        keep[stray.start()] &= formulas[stray.start()] >= 0

    kept = list(compress(range(len(text)), keep))
    shown = "".join(compress(text, keep)).replace("\n", " ")
    text, formulas = plain_signs(shown), list(compress(formulas, keep))
    spans = [(bisect_left(kept, start), bisect_left(kept, end)) for start, end in spans]
    labels = fingerprints.labels_in(text, formulas)
    inserts = {bisect_left(kept, index): content for index, content in inserts.items()}
    for edge in (edge for span in spans for edge in span if edge):
        if re.fullmatch("[A-Za-z]{2}", shown[edge - 1 : edge + 1]):  # $\alpha$x holds no command \alphax
            inserts[edge] = " "
    return Prose(
        shown,
        text,
        fingerprints.wording(shown, spans, labels, (bisect_left(kept, index) for index in quotes)),
        list(compress(offsets, keep)),
        formulas,
        [bisect_left(kept, end) for end in closings],
        frozenset(bisect_left(kept, seam) for seam in seams),
        labels,
        inserts,
    )
