"""Tables that tell, from what stands around a number, whether it is a quantity, and whether it is clear.

Their patterns are sought in a snippet that has the number between ⟦ and ⟧, such as "Adam, ⟦2000⟧ steps".
Each row starts with its outcome, and the first row that fits decides.
"""

import re
from collections.abc import Iterable

from lecture_audit.text import han
from lecture_audit.text.fingerprints import COUNTED
from lecture_audit.text.values import ENGLISH, ENGLISH_MAGNITUDE, SUPERSCRIPT

Table = list[tuple[str, str]]

# What a number can be. Any other outcome says why it is a quantity that is unclear.
QUANTITY, REFERENCE, NAME, WORD = "quantity", "reference", "name", "word"
# What a dash or a word before a number can be. Any other outcome says why that is unclear.
SIGN, NO_SIGN = "sign", "no sign"

# The words that a quantity may count. Add new ones here: `COUNTED` is fixed, as fingerprints depend on it.
UNIT = (
    rf"(?:{COUNTED}|\s*(?:[类组份位名人只枚颗台件项批元米岁年月周]|(?:nats|bits|percentage points)\b"
    r"|per cent\b|orders? of magnitude|(?:random|independent) (?:seeds|runs)\b))"
)
_PRODUCT = (
    r"RTX|GTX|GeForce|Radeon|Ryzen|Xeon|Python|PyTorch|TensorFlow|NumPy|CUDA|Ubuntu|Windows|macOS|Julia"
    r"|MATLAB|ISO|IEEE|RFC|[Vv]ersion|版本"
)
DIGITS_IN_FORMULA: Table = [(NAME, r"_⟦\d|_\s*\{?\s*⟦\d+⟧")]
DIGITS_IN_PROSE: Table = [
    (NAME, rf"(?<![A-Za-z])(?:{_PRODUCT})\s*⟦\d.*⟧(?!{UNIT})"),  # RTX 4090
    (NAME, r"[A-Z]{2}-⟦\d|\bv⟦\d"),  # GPT-3.5
    (NAME, r"\d\.\d{3}\.⟦"),  # the rest of 1.000.000, whose start is unclear
    (NAME, rf"(?<![个個每])(?<![Pp]er )(?<![Ee]ach )(?:种子|\b[Ss]eed)\s*⟦\d+⟧(?!{UNIT})"),  # seed 0
    (QUANTITY, r"(?:\\[A-Za-z]+-?|\d\s?x|(?<![A-Za-z])(?:log|ln|lr|to|of|is))⟦"),  # 32x2 and log2
    (NAME, r"(?:[A-Za-z]|[A-Za-z]{2}-|_\{?)⟦\d+⟧|⟦\d+⟧-(?:Lipschitz|D [a-z])"),  # W1
]
_CITED = (
    r"al\.|(?:&|\band) [A-Z]\w+|©|\b(?:ICLR|ICML|NIPS|NeurIPS|CVPR|ICCV|ECCV|AAAI|ACL|JMLR|AISTATS|UAI)"
    r"|\b(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|Spring|Summer|Fall|Autumn|Winter)(?: \d\d?)?"
)
YEARS: Table = [
    (
        QUANTITY,
        rf"⟧{UNIT}|(?i:width|depth|size|length|batch|steps|epochs|samples|count|total|dim\w*)[\s,，(]+⟦",
    ),
    (REFERENCE, rf"(?:{_CITED})[\s,，(]+⟦"),
    # "in 1998", but not "in 2000" or "in 1990 updates"
    (
        REFERENCE,
        r"\b(?:[Ii]n|[Ss]ince|[Uu]ntil|year)\s+⟦..(?!00)..⟧(?!\s*(?!(?:was|is|has|as|this|its)\b)[a-z]+s\b|\s+of\b)",
    ),
    (REFERENCE, r"[A-Z]\w+[\s,，(]+⟦..(?!00)..⟧[);]"),  # Smith (2016)
    (
        "it could be a year or a quantity",
        r"\b(?:[Ii]n|[Ss]ince|[Uu]ntil|year)\s+⟦|[A-Z]\w+[\s,，(]+⟦.*⟧(?!\s*[点样a-z])",
    ),
]
# Most numbers in words are grammar or idiom. Only one that measures something is a quantity.
ENGLISH_WORDS: Table = [
    (QUANTITY, rf"\s(?:{ENGLISH_MAGNITUDE})⟧|⟧(?=\s(?!points|pairs|units)[a-z]){UNIT}|⟦.* per ?cent⟧")
]
CHINESE_WORDS: Table = [
    (
        WORD,
        r"⟦零下|⟦一点一⟧点|成.?⟧[不本功为為员立果绩]|[参函系整次以加]⟦[数數上]",
    ),  # 一点一点, 三成员, 参数十分多
    (QUANTITY, r"⟦.*(?:分之|[点點半成]).*⟧"),  # a fraction or a decimal
    (QUANTITY, rf"⟦[数數上].*(?:[万萬亿億].*⟧|⟧{UNIT})"),  # 数十亿, 上百个
    (QUANTITY, r"⟦(?![数數上]|.多?⟧).*[十百千万萬亿億].*⟧"),  # 三百
    (QUANTITY, r"⟦(?:[一二两兩零]|一[一二])多?⟧\s*(?:[个個]\s*(?:种子|初值|小时|数量级|半)|倍|小时|分钟)"),
    (WORD, r"⟦(?:[一二两兩零]|一[一二])多?⟧|⟦[几幾数數上]|⟧[维維]"),  # "a", "both", "some" and 三维
    (QUANTITY, rf"⟧{UNIT}|(?:[是为為有负負]|[等大小][于於]|零下)⟦.*⟧(?:[，。,.;)]|$)"),  # 三个, 等于三。
]

# In these two tables, what stands between ⟦ and ⟧ is the would-be sign, as it was typed.
_OPERAND = r"[A-Za-z0-9α-ωΑ-Ω)\]}|'%\ufffc-]"
_OPENING = r"^|\\(?:approx|[lg]eq?|[lg]t|neq?|to|sim|in|times|cdot|q?quad|[,;])|[=<>≈≤≥(\[,:，]"
_VERB = r"\b(?:is|are|was|were|of|be|about|equals)|[是为為约]"
SIGNS_IN_FORMULA: Table = [(SIGN, rf"(?:{_OPENING})\s*⟦"), (NO_SIGN, rf"\+/?⟦|{_OPERAND}\s*⟦")]
SIGNS_IN_PROSE: Table = [
    (NO_SIGN, r"(?:plus or|non-)\s*⟦\w|\+/?⟦\W"),
    (SIGN, rf"(?:^|{_VERB}|[=:,(])\s*⟦[Mm]inus|⟦[Nn负負零]"),
    ("“minus” could be a sign or a subtraction", r"⟦[Mm]inus"),
    ("the dash could be a sign or a range", r"[\d%] ⟦-\\?[$¥€£]?⟧"),  # 3 -5
    (SIGN, rf"(?<!{_OPERAND})⟦.\\?[$¥€£]?⟧"),  # It touches the number, and nothing before it.
    (NO_SIGN, r"⟦.\\?[$¥€£]?⟧"),  # n-1
    (SIGN, rf"(?:{_OPENING})\s*⟦|(?:{_VERB})\s*⟦[−+]"),  # b = − 0.84
    (NO_SIGN, r"(?:[\d)\]}%α-ω]|(?<![A-Za-z])[A-Za-z])\s*⟦|⟦[+＋]"),  # x - 2
    ("the dash before it could be a minus sign", r"⟦"),
]

_SUFFIXES = (  # letters that may touch a numeral and leave its value as it is
    r"(?:st|nd|rd|th|[mnμµ]?s|sec|min|h|hr|px|pt|em|[ckmn]m|[km]?g|[KMGT]i?B|[kMG]?Hz|dB|nats?|bits?|fps"
    r"|[dDxyznp]|x\d.*)(?![A-Za-z])"
)
# Why a quantity is unclear. Each reason has one row, so these two tables are written as dictionaries.
DOUBTS_ANYWHERE = {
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
DOUBTS_IN_PROSE = {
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
    "the comma could be a decimal point or separate values": r"^(?!.*[(\[{][-\d.,\s]*⟦|.*⟧[-\d.,\s]*[)\]}])"
    r".*(?:\d,⟦|⟧,\d)",  # unless it stands in a list in brackets
    "it could be a time or a ratio": r"\d:⟦|⟧:\d",
    "it could be a date or a ratio": r"\d/⟦|⟧/\d",
    "digits and a Chinese fraction are mixed": r"分之\s*⟦|⟧\s*分之",
    "digits and Chinese magnitudes are mixed": rf"\d\s*[万萬亿億千百]\s*⟦"
    rf"|[万萬亿億千百]⟧(?:\s*\d|[{han.CHARACTERS}])",
    "the mark between its digits is not understood": r"\d['·]⟦|⟧['·.]\d",
    "the space could stand inside one number or between two": r"⟦-?\d{1,3}⟧ (?:\d{3}(?![\d,])|\d/\d)"
    r"|(?<![\d.])\d{1,3} ⟦(?:\d{3}(?![\d,])|\d/\d)",
}
DOUBTS_OF_PAIRS = {  # In these, dashes are as they were typed.
    "it could be a range, a subtraction or a code": r"⟧[-–−‐‑‒－]\d",
    "the two hyphens could be one dash, or a dash and a minus sign": r"⟦[^\d.+].*--",
    "the exponent could apply to one end or to both": r"⟦\D?[\d.,]+[^\d.,eE±]+[\d.]+[eE].*⟧",
}
_IN_WORDS = rf"{ENGLISH}|{ENGLISH_MAGNITUDE}"
DOUBTS_IN_ENGLISH = {
    "it is part of a longer number in words": rf"(?:{ENGLISH_MAGNITUDE})⟧(?: and)? (?:{_IN_WORDS})"
    rf"|(?:(?:{_IN_WORDS})(?: and| or)?|point|half|(?:quarter|third|tenth)s? of|one in)[- ]⟦",
}


def snippet(text: str, start: int, end: int, reach: int = 24) -> str:
    """Give a stretch of text between ⟦ and ⟧, with `reach` characters before it and some after it."""
    return f"{text[max(0, start - reach) : start]}⟦{text[start:end]}⟧{text[end : end + 24]}"


def outcome(table: Iterable[tuple[str, str]], snippet: str, otherwise: str = "") -> str:
    """Give the outcome of the first row that fits a snippet."""
    return next((outcome for outcome, pattern in table if re.search(pattern, snippet)), otherwise)
