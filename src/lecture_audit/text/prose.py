"""A block as one line without markup, and where its sentences end.

Fingerprints depend on all of this, so none of it depends on how numerals are read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise, zip_longest

from markdown_it.token import Token

from lecture_audit.text.fingerprints import MASK, NUMBER, REFERENCE, Span, plain_signs, respelled
from lecture_audit.text.inline import DISPLAYED, TAG

HAN = "\u2e80-\u9fff\uf900-\ufaff"
POINTER = "\ufffc"  # stands for a citation or a cross-reference that the renderer fills in
TEMPLATE = "\u2063"  # stands for a Liquid tag or a shortcode, which could show anything

_STAND_INS = {"pointer": POINTER, "template": TEMPLATE}
_WIDE = re.compile(f"[{HAN}\uff00-\uffef]")
_SPLIT_RANGE = re.compile(r"[\d%]\n[-–−~]|\d[-–−~]\n\d|\de\n-|\de-\n\d")
_SPLIT_NUMBER = re.compile(r"\d[.,，]?\n[\d.,%]|[-–−~]\n\d|\d\ne-?\d")
# What plain text keeps of Markdown's backticks and escapes, and characters of no width.
_STRAY = re.compile(r"`|\\(?=[*_#\[\]$`<>~.()!+-])|[\u200b-\u200d\u2060\u00ad]")
_SHOWN_TAGS = {"<sup": "^{", "</sup": "}", "<sub": "_{", "</sub": "}", "<br": " "}
_SHOWN_TAGS |= dict.fromkeys(("<s", "</s", "<del", "</del"), "~~")
_MARKS = re.compile(r"""\*+|_+|==|['‘]|["“”]|[„«»「」『』]""")
_KINDS_OF_MARK = str.maketrans("‘“”„", '\'"""')
_END = re.compile(rf"(?P<address>https?://[!-~]*[\w/])|(?:[。!?]+|\.(?!\d))(?:\s*\)|[\"'”」』{TEMPLATE}])*")
_HAN = re.compile(f"[{HAN}]")
_ABBREVIATION = re.compile(r"(?<![A-Za-z])(?:al|vs|e\.g|i\.e|cf|etc|(?i:figs?|eqn?s?|secs?|ch))$")
_JOINING = (r"\pm", r"\times", r"\cdot", r"\sim", r"\%", "±", "×")  # $3$ $\pm 1$ is one value
_SAYS_SOMETHING = re.compile(r"[^\s.。:\"'“”‘„«»「」『』]")


@dataclass(eq=False)
class Formula:
    """A formula without its delimiters. `start` and `end` are indices in its block's prose."""

    start: int
    end: int
    offset: int  # where it starts in the source
    is_displayed: bool


@dataclass(frozen=True)
class Prose:
    """A block's text. Its fields run side by side, with one item for each character."""

    shown: str  # as a reader sees it
    text: str  # with one spelling of each digit and sign
    wording: list[str]  # what a fingerprint takes in the character's place
    offsets: list[int]  # where it stands in the source
    formulas: list[Formula | None]  # the formula that holds it; one more None stands for beyond either end
    references: dict[int, Span]  # by its index, the reference that holds it, if that may be renumbered


def overwrite(pieces: list[str], start: int, end: int, new: str) -> None:
    """Put one string in the place of several pieces, and leave all other pieces at their indices."""
    pieces[start:end] = [new, *[""] * (end - start - 1)]


def _pieces(tokens: list[Token]) -> Iterator[tuple[Token, str, list[int]]]:
    """Give each token that shows something, with what it shows and where that stands in the source."""
    is_arithmetic: dict[int, bool] = {}  # for the emphasis that is open at each level
    last = len(tokens) - 1
    for index, token in enumerate(tokens):
        offsets = token.meta.get("offsets", [])
        if token.type in ("text", "text_special", "code_inline", "maths"):
            yield token, token.content, offsets
        elif token.type in ("softbreak", "hardbreak"):
            yield token, "\n", offsets or [-1]
        elif token.type in _STAND_INS:
            yield token, _STAND_INS[token.type], offsets[-1:]
        elif token.type == "html_inline" and (tag := TAG.match(token.content)):
            shown = _SHOWN_TAGS.get(tag[0].lower(), "")
            yield token, shown, [offsets[-1] if tag["closes"] else offsets[0]] * len(shown)
        elif token.tag in ("em", "strong"):
            if token.nesting > 0:  # If it opens between two operands, as in 2*3*4, its marks are shown.
                around = (
                    tokens[index - 1].content[-1:] + tokens[index + 1].content[:1] if 0 < index < last else ""
                )
                is_arithmetic[token.level] = bool(re.fullmatch(r"[A-Za-z0-9)\]][A-Za-z0-9(]", around))
            if is_arithmetic.get(token.level):
                yield token, token.markup, offsets


def _closes_up(text: str, gap: re.Match[str], chinese: bool) -> bool:
    """Tell whether a line break is no space: Chinese may be wrapped anywhere, and so may a range."""
    before, after = text[max(0, gap.start() - 2) : gap.start()], text[gap.end() : gap.end() + 3]
    seam = f"{before}\n{after}"
    if not before or not after or _WIDE.search(before[-1] + after[0]) or _SPLIT_RANGE.search(seam):
        return True
    return chinese and bool(_SPLIT_NUMBER.search(seam))


def _markup(text: str, formulas: list[Formula | None]) -> Iterator[int]:
    """Find the quotes, stars, underscores and == that stand in pairs around words, outside any formula.

    Any other such mark is mathematics, as in f'(x), T*, x_1 and a==b, and stays part of the wording.
    """
    opened: dict[str, range] = {}
    for mark in (each for each in _MARKS.finditer(text) if not formulas[each.start()]):
        (start, end), kind = mark.span(), mark[0].translate(_KINDS_OF_MARK)
        before, after = text[max(0, start - 2) : start], text[end : end + 1]
        follows_a_word = re.fullmatch("[A-Za-z]{2}", before)
        follows_a_name = formulas[start - 1] or re.search(r"[A-Za-z0-9\u0370-\u03ff)\]{}^<>!']\\?\Z", before)
        # Chinese puts no space between a word or formula and the quote or emphasis that opens after it.
        opens_chinese = (formulas[start - 1] or follows_a_word) and after >= "\u2e80" and after.isalpha()
        is_inside_a_word = kind in ("'", "_") and follows_a_name and re.match(r"[A-Za-z0-9{\\]", after)
        if kind in "«»「」『』":
            yield start
        elif kind in opened and before[-1:].strip() and not is_inside_a_word:
            yield from (*opened.pop(kind), *range(start, end))
        elif (opens_chinese or not follows_a_name) and after.strip() and kind + after != "_{":
            opened[kind] = range(start, end)
        if kind == '"' and (follows_a_word or not follows_a_name):
            yield start  # It needs no partner. Only f"(x) may be a second derivative, and 5" a length.


def prose_of(tokens: list[Token]) -> Prose:
    """Join the inline tokens of one block, and take out its line breaks and what is left of its markup."""
    text, wording, offsets = "", [], []
    markable = ""  # the text without the stars and their like that are code or escaped, and so no emphasis
    formulas: list[Formula | None] = []
    for token, shown, places in _pieces(tokens):
        formula = None
        if token.type == "maths" and shown:
            formula = Formula(len(text), len(text) + len(shown), places[0], token.markup in DISPLAYED)
        text += shown
        markable += re.sub("[*_=]", "/", shown) if token.type in ("code_inline", "text_special") else shown
        offsets += places
        formulas += [formula] * len(shown)
        if token.type in _STAND_INS:
            wording.append(" ".join(token.content.split()) + shown)
        else:
            wording += respelled(shown) if formula else shown.replace("\n", " ")
    formulas.append(None)

    keep, chinese = [True] * len(formulas), bool(_WIDE.search(text))
    for gap in re.finditer(r"\n\s*", text):
        keep[gap.start() : gap.end()] = [False] * len(gap[0])
        if not _closes_up(text, gap, chinese):
            keep[gap.start()], offsets[gap.start()] = True, offsets[gap.start() - 1] + 1
    for index in _markup(plain_signs(markable), formulas):
        keep[index], wording[index] = text[index] not in "*_=", " "  # A quote is shown, but does not count.
    for stray in _STRAY.finditer(text):
        keep[stray.start()] &= bool(formulas[stray.start()])
    shown = "".join(compress(text, keep)).replace("\n", " ")
    wording, offsets = list(compress(wording, keep)), list(compress(offsets, keep))
    prose = Prose(shown, plain_signs(shown), wording, offsets, list(compress(formulas, keep)), {})

    new_index = list(accumulate(keep, initial=0))
    for formula in filter(None, set(formulas)):
        formula.start, formula.end = new_index[formula.start], new_index[formula.end]
        for edge in (formula.start, formula.end):  # $\alpha$x holds no command \alphax
            if re.fullmatch("[A-Za-z]{2}", shown[edge - 1 : edge + 1]):
                wording[edge] = " " + shown[edge]
    for start, end in (found.span() for found in REFERENCE.finditer(prose.text)):
        if not any(prose.formulas[start:end]):
            prose.references.update(dict.fromkeys(range(start, end), (start, end)))
            for number in re.compile(NUMBER).finditer(shown, start, end):
                overwrite(wording, *number.span(), MASK)
    return prose


def _is_full_stop(prose: Prose, start: int, end: int) -> bool:
    """Tell a full stop from the dot of an abbreviation or a file's name."""
    before, after = prose.text[max(0, start - 5) : start], prose.text[end : end + 9]
    following = after.lstrip()[:1]
    if _ABBREVIATION.search(before) or not following:
        return False
    fresh_start = not following.islower() or bool(prose.formulas[end + after.index(following)])
    return bool(_HAN.search(before.rstrip(") ")[-1:] + following)) or (after[0].isspace() and fresh_start)


def _cuts(prose: Prose) -> Iterator[int]:
    """Find where sentences end: at their punctuation, or with a formula. Never merely at a line break."""
    text = prose.text
    for found in _END.finditer(text):
        is_punctuation = not found["address"] and not prose.formulas[found.start()]
        if is_punctuation and (found[0][0] != "." or _is_full_stop(prose, *found.span())):
            yield found.end()
    formulas = list(filter(None, dict.fromkeys(prose.formulas)))
    for formula, following in zip_longest(formulas, formulas[1:]):
        tex = text[formula.start : formula.end].rstrip()
        has_full_stop = tex.endswith(".") and not prose.formulas[formula.end]
        if has_full_stop or (formula.is_displayed and not tex.endswith(",")):
            yield formula.end
        elif following and set(text[formula.end : following.start]) == {" "}:  # Only space is between them.
            next_tex = text[following.start : following.end].lstrip()
            if not tex.endswith((*_JOINING, "-")) and not next_tex.startswith(_JOINING):
                yield formula.end


def sentence_spans(prose: Prose, first: int) -> Iterator[Span]:
    """Give each sentence of a block from the index `first` on, without the spaces around it."""
    cuts = {cut for cut in _cuts(prose) if cut > first}
    for start, end in pairwise(sorted({first, *cuts, len(prose.text)})):
        piece = prose.text[start:end]
        if _SAYS_SOMETHING.search(piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
