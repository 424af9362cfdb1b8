"""The ways to spell a quantity, and what each means.

A term is one number with its sign and magnitude: "−1.5 million". A figure is a term, a range of two
terms, or "a ± b". Whether a dash is a sign or a range in its sentence is decided in `numerals.py`.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from lecture_audit.text.fingerprints import plain_signs

_MAGNITUDES = {  # the power of ten that each stands for
    -2: r"\\?%|per ?cent(?![a-z])|\\text\{\s*\\?%\}",
    -3: r"‰|per mille",
    -4: r"‱",
    2: r"百(?!分)|hundred(?![A-Za-z])",
    3: r"[千](?![分万萬亿億克米瓦卡赫字])|[Tt]housand(?![A-Za-z])|(?<=\d)k(?![A-Za-z])",
    4: r"[万萬](?![亿億分])",
    6: r"百[万萬]|[Mm]illion(?![A-Za-z])|(?<=\d)M(?![A-Za-z])",
    7: r"千[万萬]",
    8: r"[亿億]",
    9: r"十[亿億]|[Bb]illion(?![A-Za-z])|bn(?![A-Za-z])",
    10: r"百[亿億]",
    11: r"千[亿億]",
    12: r"[万萬][亿億]|[Tt]rillion(?![A-Za-z])",
}
_GAP = r"(?:\s|\\[,;:! ]|~(?=\\))*"
_LONGEST_FIRST = sorted(_MAGNITUDES, reverse=True)
_MAGNITUDE = re.compile(_GAP + "(?:" + "|".join(f"({_MAGNITUDES[each]})" for each in _LONGEST_FIRST) + ")")

_SMALL = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_WORDS = {"a": 1} | {word: value for value, word in enumerate(f"{_SMALL}|{_TEENS}".split("|"), 1)}
_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS.split("|"), 2)}
ENGLISH_MAGNITUDE = "hundred|thousand|[mb]illion|trillion"
ENGLISH = rf"\b(?ai:(?:{_TENS})(?:[- ](?:{_SMALL}))?|{_TEENS}|{_SMALL}|a(?= (?:{ENGLISH_MAGNITUDE})\b))\b"
_ENGLISH = re.compile(ENGLISH)

_HAN_DIGITS = dict(zip("零一二三四五六七八九两兩〇", [*range(10), 2, 2, 0], strict=True))
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
CHINESE = "".join([*_HAN_DIGITS, *_HAN_UNITS])
NEIGHBOURS = (
    "(?:一两|一二|两三|二三|三四|四五|五六|六七|七八|八九)"  # They make a number vague, as in 三四十.
)
_CHINESE = re.compile(
    rf"(?P<whole>[零一二两兩三四五六七八九十几幾][{CHINESE}几幾]{{0,20}}|[数數上][十百千万萬亿億]{{1,2}}|(?<=分之)百)"
    r"(?:(?:[点點](?P<decimals>[零〇一二三四五六七八九]{1,12})|(?P<more>[多余餘]))(?P<scale>[万萬亿億])?"
    r"|(?P<tenths>成)(?P<hundredths>[一二三四五六七八九半])?|(?<=一)(?P<half>半))?"
)
_SHARE = re.compile(rf"(?P<whole>[{CHINESE}]{{1,8}})分之\s*")

VULGAR = "¼-¾⅐-⅞"
SUPERSCRIPT = "⁰¹²³⁴-⁹"
_GROUPED = r"[1-9][0-9]{0,2}(?:(?:,|\{,\}|\\,|[\u202f_']|[， ](?=0))[0-9]{3})+(?![0-9])"
_DIGITS = re.compile(rf"(?:{_GROUPED}|[0-9]+)(?:\.[0-9]+|\.(?=[eE][-+]?[0-9]))?|\.[0-9]+")
_EXPONENT = (
    r"(?:\s*(?:\^|\*\*)\s*(?:\{\s*[-+]?\s*[0-9]{1,3}\s*\}|\([-+]?[0-9]{1,3}\)|[-+]?[0-9]{1,3}(?!\.?[0-9]))"
    rf"|[⁻⁺]?[{SUPERSCRIPT}]{{1,3}})"
)
_POWER = re.compile(rf"(?P<base>[1-9][0-9]{{0,2}})(?P<exponent>{_EXPONENT})")
_TIMES_TEN = re.compile(rf"{_GAP}(?:\\times|\\cdot|[×x*·⋅]){_GAP}10(?P<exponent>{_EXPONENT})")
_E_NOTATION = re.compile(r"(?:[eE]|\\(?:text|mathrm)\{[eE]\})(?P<exponent>[-+]?[0-9]{1,3})(?![0-9])")
_FRACTION = re.compile(
    r"\\[td]?frac\s*(?:([0-9])|\{\s*(-?[0-9]+(?:\.[0-9]+)?)\s*\})"
    r"\s*(?:([1-9])|\{\s*([1-9][0-9]*(?:\.[0-9]+)?)\s*\})"
    rf"|([0-9]+)[/⁄]([1-9][0-9]*)(?![0-9^{SUPERSCRIPT}]|[.,][0-9])"
)
_MIXED = re.compile(rf"(?P<whole>[0-9]+\s?)?(?P<part>[{VULGAR}])")
SIGN = re.compile(rf"(?:(?P<minus>-|[Mm]inus\s|[Nn]egative\s|[负負]的?|零下)|\+){_GAP}(?:\\?[$¥€£])?")
_AND_MORE = re.compile(r"\s*[多余餘]")
_PLUS_MINUS = re.compile(rf"{_GAP}(?:±|\\pm|\+/-|\+-){_GAP}")
_LINK = re.compile(rf"{_PLUS_MINUS.pattern}|\s*(?:~|—|--|\\sim|\\text\{{-+\}}|到|至)\s*|\s+(?:-|to)\s+|-")
UNRANGED = "it could be a range, a subtraction or a code"


@dataclass(frozen=True)
class Value:
    """What a figure stands for: one number, a range, or a number with its spread."""

    low: float
    high: float
    unit: float  # of the last printed digit; 0 for a fraction
    spread: float | None = None  # the b of a ± b
    spread_unit: float = 0.0
    vague: bool = False  # one quantity, such as "a few thousand", and no range with two ends
    # How far inwards a range's vague ends may lie: "a few thousand to 30,000" may start at 9,000.
    inner_ends: tuple[float, float] | None = None

    def same_as(self, other: "Value") -> bool:
        """Tell whether two values agree, precision included: 0.74 is not 0.740, but 20 万 is 200,000."""
        units = min(self.unit, 1), min(other.unit, 1)
        equal = (self.low, self.high, self.spread) == (other.low, other.high, other.spread)
        return equal and (units[0] == units[1] or 0 in units)

    @property
    def parts(self) -> tuple["Value", ...]:
        """The two ends of a range, or the a and b of a ± b. A single value has none."""
        if self.spread is not None:
            return Value(self.low, self.high, self.unit), Value(self.spread, self.spread, self.spread_unit)
        ends = (self.low, self.high) if self.low != self.high else ()
        return tuple(Value(end, end, self.unit) for end in ends)

    def __str__(self) -> str:
        if self.spread is not None:
            return f"{self.low:.12g} ± {self.spread:.12g}"
        return f"{self.low:.12g}" if self.low == self.high else f"{self.low:.12g} to {self.high:.12g}"


@dataclass(frozen=True)
class Term:
    """One number as it was spelled. It is held in decimals, so that a magnitude scales it exactly."""

    low: Decimal
    high: Decimal  # above `low` if the number is vague
    unit: Decimal
    end: int  # where its spelling ends
    magnitude: int = 0  # the power of ten that its spelling applied, which a range may share
    is_bare: bool = False  # it is only digits, so it may take the magnitude of the range's other end
    is_share: bool = False  # its magnitude comes first, as in 百分之五, and so may serve the next term too

    def scaled(self, power: int, end: int) -> "Term":
        low, high, unit = (each.scaleb(power) for each in (self.low, self.high, self.unit))
        return Term(low, high, unit, end, self.magnitude + power)

    @property
    def value(self) -> Value:
        low, high = float(self.low) + 0.0, float(self.high) + 0.0  # Adding zero turns -0.0 into 0.0.
        return Value(low, high, float(self.unit), vague=self.low != self.high)


def _exponent(found: re.Match[str]) -> int:
    return int(re.sub(r"[^-0-9]", "", unicodedata.normalize("NFKC", found["exponent"]).replace("−", "-")))


def _whole_number(text: str) -> int:
    """Give the value of a whole number in Chinese characters."""
    total = group = digit = 0
    for character in text:
        if character in _HAN_DIGITS:
            digit = _HAN_DIGITS[character]
        elif (unit := _HAN_UNITS[character]) == 10**8:
            total, group, digit = ((total + group + digit) or 1) * unit, 0, 0
        elif unit == 10**4:
            total, group, digit = total + ((group + digit) or 1) * unit, 0, 0
        else:
            group, digit = group + (digit or 1) * unit, 0
    if digit and len(text) > 2 and text[-2] in _HAN_UNITS:  # 两万五 is 25,000
        digit *= _HAN_UNITS[text[-2]] // 10
    return total + group + digit


def _chinese(found: re.Match[str]) -> Term:
    """Read a number in Chinese characters. 几 and 数 stand for any digit from 2 to 9, or from 1 in 十几."""
    spellings = [whole := found["whole"]] * 2  # of its least and its greatest value
    if few := re.search("[几幾数數上]", whole):
        least = "一" if few[0] == "上" or whole[: few.start()][-1:] in _HAN_UNITS else "二"
        spellings = [re.sub("[几幾数數上]", digit, whole) for digit in (least, "九")]
    elif pair := re.search(NEIGHBOURS, whole):
        spellings = [whole.replace(pair[0], digit, 1) for digit in pair[0]]
    low, high = (Decimal(_whole_number(each)) for each in spellings)
    unit, decimals = Decimal(1), found["decimals"]
    if found["half"]:
        low, high, unit = Decimal("0.5"), Decimal("0.5"), Decimal(0)
    elif decimals:
        unit = unit.scaleb(-len(decimals))
        low = high = low + unit * int("".join(str(_HAN_DIGITS[each]) for each in decimals))
    elif found["tenths"]:
        extra = Decimal(_HAN_DIGITS.get(found["hundredths"], 5) if found["hundredths"] else 0) / 100
        low, high, unit = low / 10 + extra, high / 10 + extra, Decimal("0.01" if extra else "0.1")
    elif found["more"]:  # "and some more": up to the next step of the last unit
        high += _HAN_UNITS.get(whole[-1], 1)
    scale, is_bare = _HAN_UNITS.get(found["scale"], 1), not re.search("[万萬亿億成半]", found[0])
    return Term(low * scale, high * scale, unit * scale if decimals else unit, found.end(), is_bare=is_bare)


def _number(text: str, at: int) -> Term | None:
    """Read a number in digits or in English words, without its sign or any word of magnitude."""
    unit, is_bare = Decimal(0), False
    if found := _FRACTION.match(text, at):
        above, below = (Decimal(each) for each in found.groups() if each)
        value = above / below
    elif found := _MIXED.match(text, at):
        above, below = map(Decimal, unicodedata.normalize("NFKC", found["part"]).split("⁄"))
        value = Decimal(found["whole"] or 0) + above / below
    elif found := _POWER.match(text, at):
        value = Decimal(found["base"]) ** _exponent(found)
        unit = value if found["base"] == "10" else unit
    elif found := _ENGLISH.match(text, at):
        value = Decimal(sum(_WORDS[word] for word in re.split("[- ]", found[0].lower())))
        unit, is_bare = Decimal(1), True
    elif found := _DIGITS.match(text, at):
        value = Decimal(re.sub(r"[^.0-9]", "", found[0]))
        unit, is_bare = Decimal(1).scaleb(int(value.as_tuple().exponent)), True
        if power := _E_NOTATION.match(text, found.end()) or _TIMES_TEN.match(text, found.end()):
            return Term(value, value, unit, found.end()).scaled(_exponent(power), power.end())
        if (more := _AND_MORE.match(text, found.end())) and found[0].isdigit() and value % 10 == 0 < value:
            step = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))  # 300 多 is 300 to 400
            return Term(value, value + step, unit, more.end())
    return Term(value, value, unit, found.end(), is_bare=is_bare) if found else None


def term_at(text: str, at: int, in_maths: bool = False) -> Term | None:
    """Read the term that starts at an index, if one does. In a formula, 2k is twice k and not 2,000."""
    sign = SIGN.match(text, at)
    term = _unsigned(text, sign.end() if sign else at, in_maths)
    return replace(term, low=-term.high, high=-term.low) if term and sign and sign["minus"] else term


def _unsigned(text: str, at: int, in_maths: bool) -> Term | None:
    if share := _SHARE.match(text, at):
        parts, whole = _unsigned(text, share.end(), in_maths), _whole_number(share["whole"])
        if not parts or not whole:
            return None
        power = Decimal(whole).log10()
        if power % 1 == 0 and power >= 2:
            return replace(parts.scaled(-int(power), parts.end), is_share=True)
        return Term(parts.low / whole, parts.high / whole, Decimal(0), parts.end)
    if chinese := _CHINESE.match(text, at):
        return _chinese(chinese)
    term = _number(text, at)
    if term and (word := _MAGNITUDE.match(text, term.end)) and not (in_maths and word[0] in ("k", "M")):
        term = term.scaled(_LONGEST_FIRST[(word.lastindex or 1) - 1], word.end())
        if word[0][-1] in "万萬亿億" and (more := _AND_MORE.match(text, term.end)):
            return Term(term.low, term.high + term.unit, term.unit, more.end(), term.magnitude)
    return term


def linked(text: str, first: Term, in_maths: bool = False) -> tuple[str, Term | None]:
    """Give the ± or the sign of a range that follows a term, and the term after that, if there is one."""
    if not (link := _LINK.match(text, first.end)):
        return "", None
    # Two dashes are one sign in 4--19, and a dash and a minus in −3–−1.
    sign = "-" if first.low < 0 and re.match(r"--[0-9.]", text[first.end : first.end + 3]) else link[0]
    return sign, term_at(text, first.end + len(sign), in_maths)


def _give_or_take(first: Term, second: Term) -> tuple[Value, str]:
    """Give the value of a ± b, and any doubt. In "92.1 ± 0.3%" and "92.1% ± 0.3" the percent serves both."""
    is_relative = first.is_bare and second.magnitude == -2 and not second.low * 100 < first.low <= 100
    is_mixed = second.magnitude != first.magnitude and {first.magnitude, second.magnitude} - {0, -2, -3}
    if first.is_bare and second.magnitude in (-2, -3):
        first = first.scaled(second.magnitude, first.end)
    elif second.is_bare and first.magnitude in (-2, -3):
        second = second.scaled(first.magnitude, second.end)
    value = replace(first.value, spread=float(second.high), spread_unit=float(second.unit))
    return value, "the magnitude could apply to one part or to both" if is_relative or is_mixed else ""


def joined(first: Term, link: str, second: Term) -> tuple[Value, str]:
    """Give the value of two terms and any doubt about it. `link` is the sign between them."""
    if _PLUS_MINUS.fullmatch(link):
        return _give_or_take(first, second)
    # The ends share a magnitude in "4–19%", but not in "5000 到 2 万".
    scaled = first.scaled(second.magnitude, first.end)
    if first.is_bare and (second.magnitude < 0 or abs(scaled.low) <= abs(second.high) or first.low < 0):
        first = scaled
    elif first.is_share and second.is_bare:
        second = second.scaled(first.magnitude, second.end)
    ends = float(min(first.low, second.low)), float(max(first.high, second.high))
    inner = float(min(first.high, second.high)), float(max(first.low, second.low))
    value = Value(*ends, float(min(first.unit, second.unit)), inner_ends=inner if inner != ends else None)
    if first.low > second.high >= 0:
        return value, UNRANGED
    return value, "only one end of it is a percentage" if first.magnitude == -2 and second.is_bare else ""


@lru_cache(maxsize=4096)
def value_of(printed: str) -> Value:
    """Read a figure that stands alone, as it does in a ledger. Raise ValueError if it is none."""
    text = plain_signs(printed.strip())
    if first := term_at(text, 0):
        link, second = linked(text, first)
        if (second or first).end == len(text):
            return joined(first, link, second)[0] if second else first.value
    raise ValueError(f"{printed[:40]!r} is not a number")
