"""Finding the numerals in prose. Where a numeral could be read in two ways, it is marked unclear."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from lecture_audit.text import english, han, labels, values
from lecture_audit.text.prose import Prose
from lecture_audit.text.senses import Meaning, meaning_of
from lecture_audit.text.values import SUPERSCRIPT, VULGAR, Term, Value, term_at

BROKEN_BY_LINE = "a line break stands between its digits"
LONGEST = 80  # characters of one figure

_NEXT = re.compile(
    rf"(?![^ -~\d\ufffc{VULGAR}{han.CHARACTERS}几幾数數上])(?!(?<=[A-Za-z])[A-Za-z]| )(?:"  # only for speed
    rf"(?P<reference>{labels.REFERENCE})|(?P<version>(?<![\d.])(?![1-9]\d{{0,2}}(?:\.\d{{3}})+(?![\d.]\d))\d+(?:\.\d+){{2,}})"
    rf"|(?P<arabic>[0-9]+|(?<![\w.])\.[0-9]|(?<=[一-鿿])\.[0-9]|[{VULGAR}]|\\[td]?frac)"
    rf"|(?P<han>(?<![第同每另这這那{han.CHARACTERS}])[{han.CHARACTERS}几幾数數上])|(?P<foreign>\d+)"
    rf"|(?P<english>{english.WORD}))"
)
_OPERAND = re.compile(r"[A-Za-z0-9α-ωΑ-Ω)\]}|'%\ufffc-]$")
_RELATION = re.compile(
    r"(?:\\(?:approx|[lg]eq?|[lg]t|neq?|to|sim|in|times|cdot|q?quad|[,;])|[=<>≈≤≥(\[,:，])$"
)
_SIGN_WORD = re.compile(r"(?:(?<![A-Za-z])(?:[Mm]inus|[Nn]egative)\s|(?<![正胜非])[负負]的?\s*|零下\s*)$")
_VERB = re.compile(r"(?:\b(?:is|are|was|were|of|be|about|equals)|[是为為约])$")
_CHANGE = re.compile(
    r"\b(?:r[io]ses?|gr[oe]ws?|f[ae]lls?|shr[ia]nks?|goes|went|up|down"
    r"|(?:[id][ne]creas|improv|rais|chang|mov|jump|climb|drop|reduc|lower)\w*)\b[^,.;]*\bfrom\s*$"
    r"|\bby\s*$|(?:提[高升]|增[加长]|上[升涨]|[下]降|降低|减[少小])了?\s*$",
    re.IGNORECASE,
)
_MEASURE = re.compile(labels.UNIT)
_SUFFIXES = (  # letters that may touch a numeral and leave its value as it is
    r"(?:st|nd|rd|th|[mnμµ]?s|sec|min|h|hr|px|pt|em|[ckmn]m|[km]?g|[KMGT]i?B|[kMG]?Hz|dB|nats?|bits?|fps"
    r"|[dDxyznp]|x\d.*)(?![A-Za-z])"
)
# Why a numeral is unclear, if it has one of these surroundings. Its own spelling stands between ⟦ and ⟧.
_DOUBTS_ANYWHERE = {
    "its commas could group thousands or separate values": r"[(\[{]⟦-?\d+(?:,[1-9]\d\d)+⟧[)\]}\\]"
    r"|\d,\d{3}[^⟦⟧]*⟧,\d|\d,⟦.*\d,\d{3}.*⟧",
    "the magnitude after the bracket is not applied to it": r"\(\s*⟦.*⟧\s*(?:\\right)?\)\s*"
    r"(?:\\?%|[万亿‰]|(?:[×·]|\\times|\\cdot)\s*10\b)",
    "a magnitude may follow": r"⟧\s*(?:\\[,; ])?\\(?:text|mathrm)\{\s*(?:[kKMB万亿]|[mb]illion)\s*\}",
    "it is part of an expression": r"⟧\\[td]?frac\s*(?:\d\d|\{\d+\}\{\d+\})|⟦10⟧\^\{?-?\d",
    "the dash before it could be a minus sign": r"(?:(?:^|[\s(=是为為])[—―⁻₋˗➖]|\{-\}\s?)⟦"
    r"|\\textminus\W{0,3}⟦|(?<![\d)}\]] )(?<!\b[A-Za-z] )(?<![A-Za-z\d)}\]])-\s*"
    r"(?:\(|(?:\\(?:math|text|bold)[a-z]*)?\{)⟦.*⟧\s*[)}]",
}
_DOUBTS_IN_PROSE = {
    "letters that are not understood touch it": rf"⟧(?!{_SUFFIXES})[A-Za-z]",
    "a magnitude may follow": r"⟧\s(?:[kKMB]|mn|mil|[Mm]io|[mbt]ln|trn|[eE][-+]\d+|ppm|pct|bps?"
    r"|dozen|lakh|crore|thousands?|[mb]illions?)\b",
    "its scale is not certain": r"⟧\s*(?:个?百分点|个点(?=[，。,.;)]|$)|percentage points?|pp\b"
    r"|成(?![本功为员立])|折(?![线叠交]))",
    "it is part of an expression": rf"⟧(?:\s*\^(?!\{{?\\circ)|[{SUPERSCRIPT}⁻]|\*\*\d|\s*π)|√\s*\(?⟦",
    "a fraction is added to it": r"⟧\s*(?:[个個年天倍]半|小时半|又.{1,3}分之"
    r"|and (?:a|one|two|three)[- ](?:half|third|quarter))",
    "it could end a range or a list": r"[一二两兩三四五六七八][、或]⟦[二两兩三四五六七八九]",
    "the question mark before it could be a lost sign": r"(?:^|[\s(=])\?⟦",
    "the bracket could give its uncertainty": r"⟧\(\d+\)",
    "it could be a time or a ratio": r"\d:⟦|⟧:\d",
    "it could be a date or a ratio": r"\d/⟦|⟧/\d",
    "digits and a Chinese fraction are mixed": r"分之\s*⟦|⟧\s*分之",
    "digits and Chinese magnitudes are mixed": rf"\d\s*[万萬亿億千百]\s*⟦"
    rf"|[万萬亿億千百]⟧(?:\s*\d|[{han.CHARACTERS}])",
    "the mark between its digits is not understood": r"\d['·]⟦|⟧['·.]\d",
    "the space could stand inside one number or between two": r"⟦-?\d{1,3}⟧ (?:\d{3}(?![\d,])|\d/\d)"
    r"|(?<![\d.])\d{1,3} ⟦(?:\d{3}(?![\d,])|\d/\d)",
}
_EXPONENT = re.compile(r"[0-9]+(?:\.[0-9]+)?")  # it joins nothing: x^2/2 has no fraction 2/2
_BRACES = re.compile(r"(?P<script>[_^]\s*\{?|\\sqrt\[)|\\[^a-zA-Z]|[{}]")


@dataclass(frozen=True)
class Token:
    """A stretch of prose with digits: a quantity, a reference such as §2, or part of a name such as W1."""

    role: Literal["quantity", "reference", "name"]
    start: int
    end: int
    value: Value = field(default=Value(0, 0, 0))
    meaning: Meaning = field(default=Meaning())
    notation: bool = False  # it stands in a formula's subscript or superscript


def _counts(spelling: str, before: str, after: str) -> bool:
    """Tell whether a Chinese number is a quantity. Most are grammar ("a", "both") or idiom."""
    if re.search("分之|[点點半]", spelling):
        return not (spelling == "一点一" and after.startswith("点"))
    if "成" in spelling:
        return not re.match("[不本功为為员立果绩]", after)
    if spelling[0] in "数數上":  # 参数十分多, 以上百分比
        is_measured = _MEASURE.match(after) or re.search("[万萬亿億]", spelling)
        return bool(is_measured) and not re.search("[参函系整次以加]$", before)
    if len(spelling.rstrip("多")) > 1 and re.search("[十百千万萬亿億]", spelling):
        return True
    if spelling.rstrip("多") in ("一", "二", "两", "兩", "零", "一一", "一二"):
        return bool(re.match(r"\s*(?:[个個]\s*(?:种子|初值|小时|数量级|半)|倍|小时|分钟)", after))
    if spelling[0] in "几幾" or re.match("[维維]", after):
        return False
    stated = re.search("(?:[是为為有负負]|[等大小][于於]|零下)$", before) and re.match(r"[，。,.;)]|$", after)
    return bool(_MEASURE.match(after) or stated)


def _signed(prose: Prose, start: int) -> tuple[int, str]:
    """Give where a numeral starts, with a sign that is no subtraction or hyphen, and any doubt about it."""
    before = prose.text[max(0, start - 24) : start]
    if word := _SIGN_WORD.search(before):
        lead = before[: word.start()].rstrip()
        if re.search(r"(?:plus or|non-)$", lead):
            return start, ""
        if word[0].lower().startswith("minus") and lead and not (_VERB.search(lead) or lead[-1] in "=:,("):
            return start, "“minus” could be a sign or a subtraction"
        return start - len(word[0]), ""
    sign = re.search(r"[-+](?:\s|\\[,;! ]|\\?[$¥€£])*$", before)
    if not sign:
        return start, ""
    at, lead = start - len(sign[0]), before[: sign.start()]
    if lead.endswith(("+/", "+")):
        return start, ""
    if prose.in_maths(at) and prose.in_maths(start):
        lead = lead.rstrip()
        opens = (
            at == 0 or prose.formulas[at - (len(before) - len(sign[0]) - len(lead)) - 1] != prose.formulas[at]
        )
        return (at if opens or not lead or _RELATION.search(lead) or not _OPERAND.search(lead) else start), ""
    if len(sign[0].rstrip("\\$¥€£")) == 1:
        is_dash = prose.shown[at] == "-" and re.search(r"[\d%] $", lead)
        return (
            (start, "")
            if _OPERAND.search(lead)
            else (at, "the dash could be a sign or a range" if is_dash else "")
        )
    lead = lead.rstrip()
    if not lead or _RELATION.search(lead) or (_VERB.search(lead) and prose.shown[at] in "−+"):
        return at, ""
    is_arithmetic = re.search(r"(?:[\d)\]}%α-ω]|(?<![A-Za-z])[A-Za-z])$", lead) or sign[0][0] == "+"
    return start, "" if is_arithmetic else "the dash before it could be a minus sign"


def _figure(prose: Prose, start: int, first: Term) -> tuple[Value, int, str]:
    """Read a term with the range or ± that it may open. Give the value, its end, and any doubt."""
    text, in_maths = prose.text, prose.in_maths(first.end)
    alone = values.one(first), first.end
    link = values.PLUS_MINUS.match(text, first.end) or values.range_sign(text, first)
    second = term_at(text, link.end(), in_maths) if link else None
    is_divisor = in_maths and text[start - 1 : start] == "/"
    if not link or not second or second.end - start > LONGEST or is_divisor:
        return *alone, ""
    ending = text[link.end() : second.end]
    if re.match(english.WORD, ending) and not re.match(
        english.WORD, text[start : first.end]
    ):  # 3 to one side
        return *alone, ""
    if re.fullmatch("[一二两兩]", ending) and text[start] not in han.CHARACTERS:  # 从 3 到一个更大的值
        return *alone, ""
    if link.re is values.PLUS_MINUS:
        relative = first.is_bare and second.magnitude == -2 and not second.low * 100 < first.low <= 100
        mixed = second.magnitude != first.magnitude and {first.magnitude, second.magnitude} - {None, -2, -3}
        doubt = "the magnitude could apply to one part or to both" if relative or mixed else ""
        return values.give_or_take(first, second), second.end, doubt
    sign = link[0].strip()
    if in_maths and prose.in_maths(link.end()) and sign in ("-", "--"):
        return *alone, ""
    low, high = values.shared(first, second, "分之" in text[start : first.end])
    descends = low.low > high.high and high.high >= 0
    if sign in ("to", "到", "至") and (descends or _CHANGE.search(text[max(0, start - 60) : start])):
        may_share = first.is_bare and (second.magnitude or 0) > 0 and first.low < 1000
        return (
            *alone,
            "" if low == first and not may_share else "the magnitude of the next figure may apply to it too",
        )
    doubt = ""
    if descends or re.match(r"-\d", text[second.end : second.end + 2]):
        doubt = "it could be a range, a subtraction or a code"
    elif first.magnitude == -2 and second.is_bare and low.magnitude != high.magnitude:
        doubt = "only one end of it is a percentage"
    elif first.low < 0 and prose.shown.startswith("--", link.start()):
        doubt = "the two hyphens could be one dash, or a dash and a minus sign"
    elif link[0] == " - " and prose.shown[link.start() + 1] == "−":
        doubt = "it could be a range or a subtraction"
    elif low != first and re.search(r"\d[eE]", text[link.end() : second.end]):
        doubt = "the exponent could apply to one end or to both"
    return values.between(low, high), second.end, doubt


def _first_fitting(doubts: dict[str, str], surroundings: str) -> str:
    return next((why for why, pattern in doubts.items() if re.search(pattern, surroundings)), "")


def _doubt(prose: Prose, start: int, end: int, term: Term, value: Value) -> str:
    """Say why a figure is unclear from its spelling or from what touches it. Give "" if it is clear."""
    text = prose.text
    spelling, before, after = text[start:end], text[max(0, start - 24) : start], text[end : end + 24]
    if not all(map(math.isfinite, (value.low, value.high))) or (
        term.low and not value.low and not value.high
    ):
        return "it is too large or too small to compute with"
    if not han.is_well_formed(spelling.removeprefix("零下")):
        return "its Chinese digits do not form one number"
    if re.match(english.WORD, spelling) and english.is_part_of_a_longer_number(spelling, before, after):
        return "it is part of a longer number in words"
    if why := _first_fitting(_DOUBTS_ANYWHERE, f"{before[-14:]}⟦{spelling}⟧{after}"):
        return why
    if prose.in_maths(start) and prose.in_maths(end):
        return ""
    before = "" if prose.in_maths(start) else before  # in a formula, what stands before it is mathematics
    if why := _first_fitting(_DOUBTS_IN_PROSE, f"{before[-6:]}⟦{spelling}⟧{after}"):
        return why
    if any(at in prose.seams and text[at - 1 : at + 1].isdigit() for at in range(start + 1, end)):
        return BROKEN_BY_LINE
    joined = re.match(r"\s*(?:and|or|vs\.?|[和或与、])\s*", after)
    other = term_at(text, end + joined.end()) if joined and term.is_bare and end == term.end else None
    if other and other.magnitude and text[other.end - 1] not in "0123456789}" and abs(term.low) < 1000:
        return "the magnitude of the next figure may apply to it too"
    in_list = re.search(r"[(\[{][-\d.,\s]*$", before) or re.match(r"[-\d.,\s]*[)\]}]", after)
    if not in_list and not prose.in_maths(start) and re.search(r"\d,⟦|⟦,\d", f"{before}⟦{after}"):
        return "the comma could be a decimal point or separate values"
    return ""


def _is_operand(prose: Prose, start: int, end: int) -> bool:
    """Tell whether a numeral is only part of one side of a relation, as in x < 2y and 0 < 1 - p."""
    if not prose.in_maths(start) or end >= len(prose.text) or prose.formulas[end] != prose.formulas[start]:
        return False
    rest = "".join(each for at, each in enumerate(prose.text[end : end + 12], end) if prose.in_maths(at))
    return bool(re.match(r"\s*(?:[-+*/^(A-Za-z]|\\(?!q?quad|text|[lg]eq?|[lg]t|right|end|[\W]))", rest))


def _quantity(prose: Prose, at: int, doubt: str) -> Token | None:
    text = prose.text
    start, sign_doubt = _signed(prose, at)
    term = term_at(text, start, prose.in_maths(at))
    if not term:
        return None
    value, end, link_doubt = _figure(prose, start, term)
    meaning = meaning_of(
        text[max(0, start - 80) : start],
        text[end : end + 24],
        is_share=text[end - 1] == "%"
        or (not text[start:end].replace(",", "").isdigit() and text[end - 1].isdigit()),
        in_formula=_is_operand(prose, start, end),
    )
    doubt = doubt or sign_doubt or link_doubt or _doubt(prose, start, end, term, value) or meaning.unclear
    if not math.isfinite(value.high - value.low):
        value = Value(0, 0, 0)
    return Token("quantity", start, end, value, replace(meaning, unclear=doubt))


def _token(prose: Prose, found: re.Match[str]) -> Token | None:
    text, (start, end) = prose.text, found.span()
    if found["reference"]:
        return Token("reference", start, end)
    if found["foreign"]:
        digits = float(int(found[0][:LONGEST]))
        return Token(
            "quantity", start, end, Value(digits, digits, 1), Meaning(unclear="its script is not read")
        )
    is_later_group = re.search(
        r"\d\.\d{3}\.$", text[max(0, start - 6) : start]
    )  # of 1.000.000, which is unclear
    if found["version"] or is_later_group or end - start > 40:
        return Token("name", start, end)
    in_maths = prose.in_maths(start)
    term = term_at(text, start, in_maths)
    if not term:
        return None
    if term.end - start > LONGEST:
        return Token("name", start, term.end)
    spelling, before, after = (
        text[start : term.end],
        text[max(0, start - 24) : start],
        text[term.end : term.end + 24],
    )
    if found["han"] and text.startswith("零下", start):  # a sign, which the number after it will claim
        return None
    if found["english"]:
        link = values.range_sign(text, term)
        other = english.number(text, link.end()) if link else None
        measures = english.measures(text, end) or (other and english.measures(text, other[1]))
        return _quantity(prose, start, "") if measures and not in_maths else None
    if before.endswith("^") and (exponent := _EXPONENT.match(text, start)):
        return Token("quantity", start, exponent.end(), values.value_of(exponent[0]))
    if found["han"]:
        link = values.range_sign(text, term)
        last = term_at(text, link.end()) if link and spelling[0] not in "数數上" else None
        counts = _counts(spelling, before, after) or (
            link and last and _counts(text[link.end() : last.end], before, text[last.end : last.end + 9])
        )
        return _quantity(prose, start, "") if counts else None
    if found[0].isdigit() and labels.is_name(spelling, before, after, in_maths):
        return Token("name", start, term.end)
    if in_maths and before.endswith("_"):  # the subscript in x_1^2 is one digit
        return Token("name", start, start + 1)
    year = False if in_maths else labels.is_year(spelling, before, after)
    if year or (not in_maths and labels.is_enumerator(text, start, term.end)):
        return Token("reference", start, term.end)
    return _quantity(prose, start, "it could be a year or a quantity" if year is None else "")


def _scripts(prose: Prose) -> set[int]:
    """Find the characters that stand in a subscript or a superscript of a formula."""
    inside: set[int] = set()
    opened: list[int | None] = []  # for each open brace, where its script starts, if it opens one
    for found in _BRACES.finditer(prose.text):
        if not prose.in_maths(found.start()):
            continue
        if found[0].endswith("{") and found[0][0] != "\\":
            opened.append(found.end() if found["script"] else None)
        elif found["script"]:
            inside.add(found.end())
        elif found[0] == "}" and opened and (start := opened.pop()) is not None:
            inside.update(range(start, found.start()))
    return inside


def tokens(prose: Prose, position: int = 0) -> Iterator[Token]:
    """Find the quantities, references and names of a block, in order, from the index `position` on."""
    scripts, end = _scripts(prose), len(prose.text)
    for label_start, label_end in [*(span for span in prose.labels if span[0] >= position), (end, end)]:
        taken = position  # where the last token ended
        while found := _NEXT.search(prose.text, position, label_start):
            position = found.end()
            if not (token := _token(prose, found)):
                continue
            if token.start < taken:
                token = replace(
                    token, start=found.start(), meaning=Meaning(unclear="its sign is not certain")
                )
            if token.end > label_start:
                token = replace(token, end=found.end(), meaning=Meaning(unclear="it runs into a label"))
            yield replace(token, notation=True) if token.start in scripts else token
            position = taken = token.end
        if label_start < end:
            yield Token("reference", label_start, position := label_end)
