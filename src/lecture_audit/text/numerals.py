"""Finding the numerals in prose, and telling quantities from section numbers, years and names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lecture_audit.text.prose import Prose
from lecture_audit.text.values import ARABIC, HAN_NUMBER, HAN_SHARE, RANGE_SIGN, Sense, value_of

_LABEL = r"\d{1,3}(?:\.\d{1,2})*"
_COUNTED = r"\s*(?:[个個种種对對层層步倍次条條万%]|(?:steps|samples|points|pairs|epochs|units|iterations)\b)"
_REFERENCE = (
    r"https?://[!-~]+|\d{4}-\d\d-\d\d"
    rf"|§\s*{_LABEL}(?:\s*[-~]\s*§?{_LABEL})?"
    rf"|(?<![A-Za-z])(?ai:slides?|lecture|sections?|sec\.|chapter|table|figure|fig\.|exercise|equation|eq\.)"
    rf"\s*\d{{1,3}}(?:\.\d)?(?:[-~]\d{{1,3}})?(?!\.?\d|%)"
    rf"|(?:练习|习题|代码|办法|(?<![代发])表|图|註)\s*\d{{1,2}}(?:[-~]\d{{1,2}})?(?![.,]?\d|{_COUNTED})"
    rf"|第\s*{_LABEL}(?:\s*[-~、,，和]\s*{_LABEL})*\s*(?=讲|部分|章|节|页)|\d+(?:\.\d+)+(?=\s*节)"
    r"|(?<![\d.])(?:19|20)\d\d(?=\s*年)"
)
_HAN = rf"{HAN_SHARE}|(?<![第同每另这那零一二两三四五六七八九十百千万]){HAN_NUMBER}"
_NEXT = re.compile(rf"(?P<reference>{_REFERENCE})|(?P<arabic>{ARABIC})|(?P<han>{_HAN})")
_RANGE_END = re.compile(rf"{RANGE_SIGN}(?:[-+]?{ARABIC}|{HAN_SHARE}|{HAN_NUMBER}(?<=[十百千万多]))")

_AFTER_AUTHOR = re.compile(r"(?:[A-Z][\w]*|al\.)[\s,，(]+$")
_IN_NAME = re.compile(r"(?:[A-Za-z]-?|_\{?|(?:种子|seed)\s*)$")
_NOT_A_NAME = re.compile(r"(?:\\[A-Za-z]+-?|\d\s?x|(?<![A-Za-z])(?:log|ln))$")
_OPERAND = re.compile(r"[A-Za-z0-9α-ωΑ-Ω)\]}|'%-]$")
_RELATION = re.compile(r"\\(?:approx|[lg]eq?|neq?|to|sim|in|times|cdot|quad|qquad|[,;])$")

_SENSES: list[tuple[Sense, str, str]] = [  # the words before and after; the first match counts
    ("at least", r"不[低小少]于|≥|\\geq?|at least|no less than", r"以上|or more"),
    ("at most", r"不[超高大多][过于]|不到|[小低少]于|至多|最多|[≤<]=?|\\leq?", r"以[内下]|之内"),
    ("at most", r"at most|below|under|less than|within|no more than", r"or less"),
    ("at least", r"超过|[大高多]于|至少|>=?|above|more than|exceeds?", r"(?!)"),
    ("about", r"[约約][为是有]?|近似|接近|[≈~]|\\approx", r"左右|上下"),
    ("about", r"about|roughly|around|approximately|nearly", r"or so"),
]
_SENSE_PATTERNS = [
    (sense, re.compile(rf"(?:{before})\s*(?:±|\\pm)?\s*$", re.I), re.compile(rf"\s*(?:{after})"))
    for sense, before, after in _SENSES
]


@dataclass(frozen=True)
class Token:
    """A reference may be renumbered freely. A digit in a name, as in W1, is part of the wording."""

    role: Literal["quantity", "reference", "name"]
    start: int
    end: int
    sense: Sense = "equal"


def _counts(han: str, after: str) -> bool:
    """Chinese numbers are mostly grammar ("a", "both"). These are quantities."""
    if "分之" in han or re.search("[百千万萬]", han):
        return True
    if han in ("一", "二", "两", "兩"):
        return bool(re.match(r"\s*(?:[个個]\s*(?:种子|初值)|倍)", after))
    return han != "几" and bool(re.match(_COUNTED, after))


def _signed(prose: Prose, start: int) -> int:
    """Where the numeral starts, once a sign that is no subtraction or hyphen is counted in."""
    before = prose.text[max(0, start - 24) : start]
    sign = re.search(r"[-+]\s*$" if prose.in_maths[start] else r"[-+]$", before)
    if not sign:
        return start
    at, before = start - len(sign[0]), before[: sign.start()]
    if prose.in_maths[start]:
        before = before.rstrip()
        if not before or not prose.in_maths[at - 1] or _RELATION.search(before):
            return at
    return start if _OPERAND.search(before) else at


def _with_range(prose: Prose, start: int, end: int) -> int:
    more = _RANGE_END.match(prose.text, end)
    if not more or (prose.in_maths[end] and more[0].lstrip().startswith("-")):
        return end
    try:
        value_of(prose.text[start : more.end()])
    except ValueError:
        return end
    return more.end()


def tokens(prose: Prose) -> Iterator[Token]:
    text, position = prose.text, 0
    while match := _NEXT.search(text, position):
        start, end = match.span()
        before, after, position = text[max(0, start - 24) : start], text[end : end + 16], end
        in_maths = prose.in_maths[start]
        if match["reference"] or (not in_maths and _is_year(match[0], before, after)):
            yield Token("reference", start, end)
        elif match["han"] and not _counts(match[0], after):
            continue
        elif match[0][0].isdigit() and _is_name(match[0], before, after, in_maths):
            yield Token("name", start, end)
        else:
            start = _signed(prose, start)
            position = end = _with_range(prose, start, end)
            before, after = text[max(0, start - 24) : start], text[end : end + 16]
            senses = (each for each, pre, post in _SENSE_PATTERNS if pre.search(before) or post.match(after))
            yield Token("quantity", start, end, next(senses, "equal"))


def _is_name(numeral: str, before: str, after: str, in_maths: bool) -> bool:
    if len(numeral) > 40:  # an identifier, such as a hash
        return True
    if not numeral.isdigit():
        return False
    if in_maths:
        return bool(re.search(r"_\s*\{?\s*$", before))
    named = _IN_NAME.search(before) and not _NOT_A_NAME.search(before)
    return bool(named or re.match(r"-(?:Lipschitz|D\b(?!\s*\())", after))


def _is_year(numeral: str, before: str, after: str) -> bool:
    """As in a citation: after a name, and with nothing after it that it could be counting."""
    if not re.fullmatch(r"(?:19|20)\d\d", numeral) or not _AFTER_AUTHOR.search(before):
        return False
    return before.rstrip().endswith("al.") or not re.match(rf"{_COUNTED}|\s*[轮点维样a-z]", after)
