"""Tables that tell, from what stands around a number, whether it is a quantity, and whether it is clear.

Their patterns are sought in a snippet that has the number between ⟦ and ⟧, such as "Adam, ⟦2000⟧ steps".
The first pattern that fits gives the outcome. An outcome that is a sentence says why the number is unclear.
"""

import re

from lecture_audit.text.fingerprints import COUNTED
from lecture_audit.text.values import CHINESE, ENGLISH, ENGLISH_MAGNITUDE, NEIGHBOURS, SUPERSCRIPT, UNRANGED

QUANTITY, REFERENCE, NAME, WORD = "quantity", "reference", "name", "word"  # what a number can be
SIGN, NO_SIGN = "sign", ""  # what a dash or a word before a number can be
APART = "apart"  # Two numbers look like a range, and are none.

# The words that a quantity may count. Add new ones here: `COUNTED` is fixed, as fingerprints depend on it.
UNIT = (
    rf"(?:{COUNTED}|\s*(?:[类组份位名人只枚颗台件项批元米岁年月周]|(?:nats|bits|percentage points)\b"
    r"|per cent\b|orders? of magnitude|(?:random|independent) (?:seeds|runs)\b))"
)
DIGITS_IN_FORMULA = {r"_⟦\d|_\s*\{?\s*⟦\d+⟧": NAME}
DIGITS_IN_PROSE = {
    r"(?<![A-Za-z])(?:RTX|GTX|GeForce|Radeon|Ryzen|Xeon|Python|PyTorch|TensorFlow|NumPy|CUDA|Ubuntu|Windows"
    rf"|macOS|Julia|MATLAB|ISO|IEEE|RFC|[Vv]ersion|版本)\s*⟦\d.*⟧(?!{UNIT})": NAME,
    r"[A-Z]{2}-⟦\d|\bv⟦\d|\d\.\d{3}\.⟦": NAME,  # GPT-3.5, v1.5, and the rest of the unclear 1.000.000
    rf"(?<![个個每])(?<![Pp]er )(?<![Ee]ach )(?:种子|\b[Ss]eed)\s*⟦\d+⟧(?!{UNIT})": NAME,  # seed 0
    r"(?:\\[A-Za-z]+-?|\d\s?x|(?<![A-Za-z])(?:log|ln|lr|to|of|is))⟦": QUANTITY,  # 32x2 and log2
    r"(?:[A-Za-z]|[A-Za-z]{2}-|_\{?)⟦\d+⟧|⟦\d+⟧-(?:Lipschitz|D [a-z])": NAME,  # W1
}
_DATED = r"\b(?:[Ii]n|[Ss]ince|[Uu]ntil|year)\s+"
YEARS = {
    rf"⟧{UNIT}": QUANTITY,
    r"(?i:width|depth|size|length|batch|steps|epochs|samples|count|total|dim\w*)[\s,，(]+⟦": QUANTITY,
    r"(?:al\.|(?:&|\band) [A-Z]\w+|©|\b(?:ICLR|ICML|NIPS|NeurIPS|CVPR|ICCV|ECCV|AAAI|ACL|JMLR|AISTATS|UAI)"
    r"|\b(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|Spring|Summer|Fall|Autumn|Winter)(?: \d\d?)?)[\s,，(]+⟦": REFERENCE,
    # "in 1998", but not the round "in 2000", nor "in 1990 updates"
    rf"{_DATED}⟦..(?!00)..⟧(?!\s*(?!(?:was|is|has|as|this|its)\b)[a-z]+s\b|\s+of\b)": REFERENCE,
    r"[A-Z]\w+[\s,，(]+⟦..(?!00)..⟧[);]": REFERENCE,  # Smith (2016)
    rf"{_DATED}⟦|[A-Z]\w+[\s,，(]+⟦.*⟧(?!\s*[点样a-z])": "it could be a year or a quantity",
}
# Most numbers in words are grammar or idiom. Only one that measures something is a quantity.
ENGLISH_WORDS = {rf"(?:{ENGLISH_MAGNITUDE}|per ?cent)⟧|⟧(?=\s(?!points|pairs|units)[a-z]){UNIT}": QUANTITY}
CHINESE_WORDS = {
    r"⟦零下": WORD,  # a sign, which the number after it will claim
    r"⟦一点一⟧点|成.?⟧[不本功为為员立果绩]|[参函系整次以加]⟦[数數上]": WORD,  # 一点一点, 三成员, 参数十分多
    r"⟦.*(?:分之|[点點半成]).*⟧": QUANTITY,  # a fraction or a decimal
    rf"⟦[数數上].*(?:[万萬亿億].*⟧|⟧{UNIT})": QUANTITY,  # 数十亿, 上百个
    r"⟦(?![数數上]|.多?⟧).*[十百千万萬亿億].*⟧": QUANTITY,  # 三百
    r"⟦[一二两兩零].*⟧\s*(?:[个個]\s*(?:种子|初值|小时|数量级|半)|倍|小时|分钟)": QUANTITY,
    r"⟦(?:[一二两兩零]|一[一二])多?⟧|⟦[几幾数數上]|⟧[维維]": WORD,  # "a", "both", "some" and 三维
    rf"⟧{UNIT}|(?:[是为為有负負]|[等大小][于於]|零下)⟦.*⟧(?:[，。,.;)]|$)": QUANTITY,  # 三个, 等于三。
}

# In the next two tables, the would-be sign stands between ⟦ and ⟧, with its dash as it was typed.
_OPERAND = r"[A-Za-z0-9α-ωΑ-Ω)\]}|'%\ufffc-]"
_OPENING = r"^|\\(?:approx|[lg]eq?|[lg]t|neq?|to|sim|in|times|cdot|q?quad|[,;])|[=<>≈≤≥(\[,:，]"
_VERB = r"\b(?:is|are|was|were|of|be|about|equals)|[是为為约]"
SIGNS_IN_FORMULA = {rf"(?:{_OPENING})\s*⟦": SIGN, rf"\+/?⟦|{_OPERAND}\s*⟦": NO_SIGN, "⟦": SIGN}
SIGNS_IN_PROSE = {
    r"(?:plus or|non-)\s*⟦\w|\+/?⟦\W|[A-Za-z]⟦[A-Za-z]|[正胜非]⟦[负負]": NO_SIGN,
    rf"(?:^|{_VERB}|[=:,(])\s*⟦[Mm]inus|⟦[Nn负負零]": SIGN,
    r"⟦[Mm]inus": "“minus” could be a sign or a subtraction",
    r"[\d%] ⟦-\\?[$¥€£]?⟧": "the dash could be a sign or a range",  # 3 -5
    rf"(?<!{_OPERAND})⟦.\\?[$¥€£]?⟧": SIGN,  # It touches the number, and nothing before it.
    rf"(?:{_OPENING})\s*⟦|(?:{_VERB})\s*⟦[−+](?!⟧)": SIGN,  # b = − 0.84
    r"⟦.\\?[$¥€£]?⟧|(?:[\d)\]}%α-ω]|(?<![A-Za-z])[A-Za-z])\s*⟦|⟦[+＋]": NO_SIGN,  # n-1 and x - 2
    r"⟦": "the dash before it could be a minus sign",
}
PAIRS = {  # for a would-be range or a ± b, with its dashes as they were typed
    rf"⟦.*[\d{CHINESE}].*{ENGLISH}.*⟧|⟦.*[\da-z].*(?<![{CHINESE}点點之])[一二两兩]⟧": APART,  # 3 to one side
    # A change is no range: "It rose from 3 to 5."
    r"(?i)(?:\b(?:r[io]ses?|gr[oe]ws?|f[ae]lls?|shr[ia]nks?|goes|went|up|down"
    r"|(?:[id][ne]creas|improv|rais|chang|mov|jump|climb|drop|reduc|lower)\w*)\b[^,.;]*\bfrom|\bby"
    r"|(?:提[高升]|增[加长]|上[升涨]|下降|降低|减[少小])了?)\s*⟦.*(?:to|到|至).*⟧": APART,
    r"⟧[-–−‐‑‒－]\d|⟦.* − .*⟧": UNRANGED,
    r"⟦[^\d.+].*--.*⟧": "the two hyphens could be one dash, or a dash and a minus sign",
    r"⟦(?!\D?[\d.]+[eE]).*\d[eE].*⟧": "the exponent could apply to one end or to both",
}

_IN_WORDS = rf"(?:{ENGLISH}|{ENGLISH_MAGNITUDE})"
DOUBTS = {
    r"[(\[{]⟦-?\d+(?:,[1-9]\d\d)+⟧[)\]}\\]"
    r"|\d,\d{3}[^⟦⟧]*⟧,\d|\d,⟦.*\d,\d{3}.*⟧": "its commas could group thousands or separate values",
    r"\(\s*⟦.*⟧\s*(?:\\right)?\)\s*(?:\\?%|[万亿‰]|(?:[×·]|\\times|\\cdot)\s*10\b)"  # (92.1 ± 0.3)%
    r"|⟧\s*(?:\\[,; ])?\\(?:text|mathrm)\{\s*(?:[kKMB万亿]|[mb]illion)\s*\}": "a magnitude may follow",
    r"⟧\\[td]?frac\s*(?:\d\d|\{\d+\}\{\d+\})|⟦10⟧\^\{?-?\d": "it is part of an expression",
    r"(?:(?:^|[\s(=是为為])[—―⁻₋˗➖]|\{-\}\s?|\\textminus\W{0,3})⟦"
    r"|-(?<![\d)}\]] -)(?<!\b[A-Za-z] -)(?<![A-Za-z\d)}\]]-)\s*"  # A dash that follows no operand opens -(2).
    r"(?:\(|(?:\\(?:math|text|bold)[a-z]*)?\{)⟦.*⟧\s*[)}]": "the dash before it could be a minus sign",
    # Digits stand side by side, as in 二零一七 and 三五十, and are not the number's one pair of neighbours.
    rf"⟦[^点點⟧]*(?:(?!{NEIGHBOURS})[一二两兩三四五六七八九几幾][零〇一二两兩三四五六七八九几幾].*⟧"
    rf"|{NEIGHBOURS}.*{NEIGHBOURS}.*⟧)": "its Chinese digits do not form one number",
}
DOUBTS_IN_PROSE = {
    r"⟧(?!(?:st|nd|rd|th|[mnμµ]?s|sec|min|h|hr|px|pt|em|[ckmn]m|[km]?g|[KMGT]i?B|[kMG]?Hz|dB|nats?|bits?|fps"
    r"|[dDxyznp]|x\d.*)(?![A-Za-z]))[A-Za-z]": "letters that are not understood touch it",
    r"⟧\s(?:[kKMB]|mn|mil|[Mm]io|[mbt]ln|trn|[eE][-+]\d+|ppm|pct|bps?"
    r"|dozen|lakh|crore|thousands?|[mb]illions?)\b": "a magnitude may follow",
    r"⟧\s*(?:个?百分点|个点(?=[，。,.;)]|$)|percentage points?|pp\b"
    r"|成(?![本功为员立])|折(?![线叠交]))": "its scale is not certain",
    rf"⟧(?:\s*\^(?!\{{?\\circ)|[{SUPERSCRIPT}⁻]|\*\*\d|\s*π)|√\s*\(?⟦": "it is part of an expression",
    r"⟧\s*(?:[个個年天倍]半|小时半|又.{1,3}分之"
    r"|and (?:a|one|two|three)[- ](?:half|third|quarter))": "a fraction is added to it",
    rf"^(?=.*⟦{ENGLISH}).*(?:(?:{ENGLISH_MAGNITUDE})⟧(?: and)? {_IN_WORDS}|(?:{_IN_WORDS}(?: and| or)?"
    r"|point|half|(?:quarter|third|tenth)s? of|one in)[- ]⟦)": "it is part of a longer number in words",
    r"[一二两兩三四五六七八][、或]⟦[二两兩三四五六七八九]": "it could end a range or a list",
    r"(?:^|[\s(=])\?⟦": "the question mark before it could be a lost sign",
    r"^(?!.*[(\[{][-\d.,\s]*⟦|.*⟧[-\d.,\s]*[)\]}])"  # It stands in no list in brackets.
    r".*(?:\d,⟦|⟧,\d)": "the comma could be a decimal point or separate values",
    r"\d[:/'·]⟦|⟧[:/'·.]\d|⟧\(\d+\)": "the mark between it and other digits is not understood",  # 12:30
    r"分之\s*⟦|⟧\s*分之|\d\s*[万萬亿億千百]\s*⟦"
    rf"|[万萬亿億千百]⟧(?:\s*\d|[{CHINESE}])": "digits and Chinese numbers are mixed",
    r"⟦-?\d{1,3}⟧ (?:\d{3}(?![\d,])|\d/\d)"
    r"|(?<![\d.])\d{1,3} ⟦(?:\d{3}(?![\d,])|\d/\d)": "the space could stand inside one number or between two",
}


def snippet(text: str, start: int, end: int, reach: int = 24) -> str:
    """Give a stretch of text between ⟦ and ⟧, with `reach` characters before it and some after it."""
    return f"{text[max(0, start - reach) : start]}⟦{text[start:end]}⟧{text[end : end + 24]}"


def outcome(table: dict[str, str], snippet: str, otherwise: str = "") -> str:
    """Give the outcome of the first pattern of a table that fits a snippet."""
    return next((table[pattern] for pattern in table if re.search(pattern, snippet)), otherwise)
