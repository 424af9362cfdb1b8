"""The ways to spell a quantity, and what each means."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

Sense = Literal["equal", "about", "at most", "at least"]

_GROUPED = r"[1-9]\d{0,2}(?:(?:,|\{,\}|\\,|[\u2009\u202f]|[， ](?=0))\d{3})+(?!\d)"
_DIGITS = rf"(?:(?:{_GROUPED}|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
_POWER = r"10\s*(?:\^\s*(?:\{\s*[-+]?\s*\d{1,3}\s*\}|\([-+]?\d{1,3}\)|[-+]?\d{1,3})|[⁻⁺]?[⁰¹²³⁴-⁹]{1,3})"
_TIMES = r"\s*(?:\\times|\\cdot|[×x*·])\s*"
_FRACTION = r"\\[td]?frac\s*(?:\d|\{\s*\d+\s*\})\s*(?:[1-9]|\{\s*[1-9]\d*\s*\})|\d+/[1-9]\d*(?![.\d])|[¼½¾]"
_SCIENTIFIC = rf"{_DIGITS}(?:[eE][-+]?\d{{1,3}}(?!\d)|{_TIMES}{_POWER})?"
ARABIC = rf"(?:{_FRACTION}|{_POWER}|{_SCIENTIFIC})(?:\s*(?:\\?%|[万萬亿]))?"

_HAN_DIGITS = dict(zip("零一二三四五六七八九两兩", [*range(10), 2, 2], strict=True))
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8}
HAN_NUMBER = "[一二两兩三四五六七八九十几][零一二两兩三四五六七八九十百千万萬]{0,12}多?"
HAN_SHARE = rf"[百千万]分之\s*(?:{HAN_NUMBER}|{_DIGITS})"
RANGE_SIGN = r"(?:\s*(?:~|—|--|\\sim|到|至)\s*|\s+(?:-|to)\s+|-)"

_ONE = rf"[-+]?\s*(?:{ARABIC}|{HAN_SHARE}|{HAN_NUMBER})"
_WHOLE = re.compile(rf"(?P<low>{_ONE})(?:{RANGE_SIGN}(?P<high>{_ONE}))?")


@dataclass(frozen=True)
class Value:
    low: float
    high: float
    unit: float  # of the last printed digit; 0 for a fraction

    def same_as(self, other: "Value") -> bool:
        """0.74 is not 0.740, but 20 万 is 200,000 and 1/4 is 0.25."""
        units = min(self.unit, 1), min(other.unit, 1)
        return (self.low, self.high) == (other.low, other.high) and (units[0] == units[1] or 0 in units)


def _han(text: str) -> tuple[Decimal, Decimal, Decimal]:
    """几 is "a few": 2 to 9. 多 is "and some more": up to the next step of the last unit."""
    if "几" in text:
        return _han(text.replace("几", "二"))[0], _han(text.replace("几", "九"))[1], Decimal(1)
    total = group = digit = 0
    unit = 1
    for character in text.rstrip("多"):
        if character in _HAN_DIGITS:
            digit, unit = _HAN_DIGITS[character], 1
        elif (unit := _HAN_UNITS[character]) >= 10**4:
            total, group, digit = total + (group + digit) * unit, 0, 0
        else:
            group, digit = group + (digit or 1) * unit, 0
    if digit and len(text) > 2 and text[-2] in _HAN_UNITS:  # 两万五 is 25,000
        digit *= _HAN_UNITS[text[-2]] // 10
    value = total + group + digit
    return Decimal(value), Decimal(value + unit * text.endswith("多")), Decimal(1)


def _one(text: str) -> tuple[Decimal, Decimal, Decimal]:
    """Low, high and unit of one spelling."""
    text = re.sub(r"\s", "", text)
    if text[0] in "-+":
        low, high, unit = _one(text[1:])
        return (-high, -low, unit) if text[0] == "-" else (low, high, unit)
    scale = Decimal(1)
    if text[1:3] == "分之":
        scale, text = scale / _HAN_UNITS[text[0]], text[3:]
    elif suffix := re.search(r"(?<=[\d}¼½¾⁰¹²³⁴-⁹])(?:\\?%|[万萬亿])$", text):
        scale, text = Decimal(_HAN_UNITS.get(suffix[0], "0.01")), text[: suffix.start()]
    if re.fullmatch(HAN_NUMBER, text):
        low, high, unit = _han(text)
    elif re.fullmatch(_FRACTION, text):
        parts = re.findall(r"\{(\d+)\}|(\d)", text) if "frac" in text else None
        numbers = (
            ["".join(each) for each in parts]
            if parts
            else re.findall(r"\d+", unicodedata.normalize("NFKC", text))
        )
        low = high = Decimal(numbers[0]) / Decimal(numbers[1])
        unit = Decimal(0)
    else:
        if power := re.search(rf"(?:^|{_TIMES})({_POWER})$", text):
            exponent = re.sub(r"[^-\d]", "", unicodedata.normalize("NFKC", power[1][2:]).replace("−", "-"))
            text = f"{text[: power.start()] or 1}e{exponent}"
        low = high = Decimal(re.sub(r"[^-+.\deE]", "", text))
        unit = Decimal(1).scaleb(int(low.as_tuple().exponent))
    return low * scale, high * scale, unit * scale


@lru_cache(maxsize=4096)
def value_of(printed: str) -> Value:
    """Of a numeral or a range, alone. In "4–19%" the percent sign serves both ends."""
    plain = re.sub("[−–‐‑‒﹣－]", "-", printed.strip()).translate(
        {c: c - 0xFEE0 for c in range(0xFF01, 0xFF5F)}
    )
    match = _WHOLE.fullmatch(re.sub("[〜∼]", "~", plain)) if len(plain) <= 100 else None
    if not match:
        raise ValueError(f"{printed[:40]!r} is not a number")
    first, second = match["low"], match["high"] or match["low"]
    if (suffix := re.search(r"(?<=\d)\s*(\\?%|[万萬亿])$", second)) and first[-1].isdigit():
        first += suffix[1]
    (low, _, low_unit), (_, high, high_unit) = _one(first), _one(second)
    return Value(float(min(low, high)), float(max(low, high)), float(min(low_unit, high_unit)))
