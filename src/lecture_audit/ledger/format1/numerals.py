"""How release 0.1.0 found numerals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lecture_audit.ledger.format1.prose import Prose

_GROUPED = r"[1-9]\d{0,2}(?:(?:,|\{,\}|\\,|[\u2009\u202f]|[， ](?=0))\d{3})+(?!\d)"
_DIGITS = rf"(?:(?:{_GROUPED}|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
_POWER = r"10\s*(?:\^\s*(?:\{\s*[-+]?\s*\d{1,3}\s*\}|\([-+]?\d{1,3}\)|[-+]?\d{1,3})|[⁻⁺]?[⁰¹²³⁴-⁹]{1,3})"
_TIMES = r"\s*(?:\\times|\\cdot|[×x*·])\s*"
_FRACTION = r"\\[td]?frac\s*(?:\d|\{\s*\d+\s*\})\s*(?:[1-9]|\{\s*[1-9]\d*\s*\})|\d+/[1-9]\d*(?![.\d])|[¼½¾]"
_SCIENTIFIC = rf"{_DIGITS}(?:[eE][-+]?\d{{1,3}}(?!\d)|{_TIMES}{_POWER})?"
ARABIC = rf"(?:{_FRACTION}|{_POWER}|{_SCIENTIFIC})(?:\s*(?:\\?%|[万萬亿]))?"

HAN_NUMBER = "[一二两兩三四五六七八九十几][零一二两兩三四五六七八九十百千万萬]{0,12}多?"
HAN_SHARE = rf"[百千万]分之\s*(?:{HAN_NUMBER}|{_DIGITS})"
RANGE_SIGN = r"(?:\s*(?:~|—|--|\\sim|到|至)\s*|\s+(?:-|to)\s+|-)"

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


@dataclass(frozen=True)
class Token:
    """A reference may be renumbered freely. A digit in a name, as in W1, is part of the wording."""

    role: Literal["quantity", "reference", "name"]
    start: int
    end: int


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
    return more.end() if more.end() - start <= 100 else end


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
            yield Token("quantity", start, end)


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
