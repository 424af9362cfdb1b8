"""Numbers in Chinese characters."""

import re
from decimal import Decimal

_DIGITS = dict(zip("零一二三四五六七八九两兩〇", [*range(10), 2, 2, 0], strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_DIGIT, _UNIT = "[零〇一二三四五六七八九]", "[十百千万萬亿億]"
CHARACTERS = "".join([*_DIGITS, *_UNITS])

_NUMBER = re.compile(
    rf"(?P<whole>[零一二两兩三四五六七八九十几幾][{CHARACTERS}几幾]{{0,20}}|[数數上]{_UNIT}{{1,2}}|(?<=分之)百)"
    rf"(?:[点點](?P<decimals>{_DIGIT}{{1,12}})(?P<scale>[万萬亿億])?"
    rf"|(?P<tenths>成)(?P<hundredths>[一二三四五六七八九半])?|(?<=一)(?P<half>半)"
    rf"|(?P<more>[多余餘])(?P<more_of>[万萬亿億])?)?"
)
SHARE = re.compile(rf"(?P<whole>[{CHARACTERS}]{{1,8}})分之\s*")
_PAIR = "(?:一两|一二|两三|二三|三四|四五|五六|六七|七八|八九)"  # neighbours, which make a number vague
_LEADING = "[一二两兩三四五六七八九几幾]"
# Digits side by side form no number, as in 二零一七 and 三五十, unless they are its only such pair.
ILL_FORMED = rf"(?:(?!{_PAIR}){_LEADING}(?:{_LEADING}|[零〇])|{_PAIR}[^⟧]*{_PAIR})"


def whole_number(text: str) -> int:
    total = group = digit = 0
    for character in text:
        if character in _DIGITS:
            digit = _DIGITS[character]
        elif (unit := _UNITS[character]) == 10**8:
            total, group, digit = ((total + group + digit) or 1) * unit, 0, 0
        elif unit == 10**4:
            total, group, digit = total + ((group + digit) or 1) * unit, 0, 0
        else:
            group, digit = group + (digit or 1) * unit, 0
    if digit and len(text) > 2 and text[-2] in _UNITS:  # 两万五 is 25,000
        digit *= _UNITS[text[-2]] // 10
    return total + group + digit


def _ends(whole: str) -> tuple[int, int]:
    """Give a whole number's least and greatest value. 几 and 数 are 2 to 9, and 三四十 is 30 to 40."""
    if few := re.search("[几幾数數上]", whole):
        least = "一" if few[0] == "上" or re.match(f".*{_UNIT}.$", whole[: few.end()]) else "二"
        low, high = (re.sub("[几幾数數上]", digit, whole) for digit in (least, "九"))
    elif pair := re.search(_PAIR, whole):
        low, high = (whole.replace(pair[0], digit, 1) for digit in pair[0])
    else:
        low = high = whole
    return whole_number(low), whole_number(high)


def number(text: str, at: int) -> tuple[Decimal, Decimal, Decimal, int] | None:
    """Give the number at an index: its least and greatest value, the unit of its last digit, and its end."""
    found = _NUMBER.match(text, at)
    if not found:
        return None
    low, high = map(Decimal, _ends(found["whole"]))
    unit = Decimal(1)
    if found["half"]:
        low, high, unit = Decimal("0.5"), Decimal("0.5"), Decimal(0)
    elif found["decimals"]:
        scale = _UNITS.get(found["scale"], 1)
        low = high = (low + Decimal("0." + "".join(str(_DIGITS[each]) for each in found["decimals"]))) * scale
        unit = unit.scaleb(-len(found["decimals"])) * scale
    elif found["tenths"]:
        extra = Decimal(_DIGITS.get(found["hundredths"], 5) if found["hundredths"] else 0) / 100
        low, high, unit = low / 10 + extra, high / 10 + extra, Decimal("0.01" if extra else "0.1")
    elif found["more"]:  # "and some more": up to the next step of the last unit
        scale = _UNITS.get(found["more_of"], 1)
        low, high = low * scale, (high + _UNITS.get(found["whole"][-1], 1)) * scale
    return low, high, unit, found.end()
