"""Digits that are no quantities, though they are part of the wording: years, addresses and names.

Each needs evidence. A numeral that only might be a label stays a quantity, and is marked unclear.
"""

import re
from collections.abc import Iterator

from lecture_audit.text.fingerprints import COUNTED, NUMBER

# The words that a quantity may count. Add new ones here: `COUNTED` is fixed, as fingerprints depend on it.
UNIT = (
    rf"(?:{COUNTED}|\s*(?:[类组份位名人只枚颗台件项批元米岁年月周]|(?:nats|bits|percentage points)\b"
    r"|per cent\b|orders? of magnitude|(?:random|independent) (?:seeds|runs)\b))"
)

# These hold no quantity. References that may be renumbered, such as §2, are found by `fingerprints.py`.
REFERENCE = (
    r"https?://[!-~]+|\d{4}-\d\d-\d\d|\d?\d\d?0\s*年代|\d\d\s*世[纪紀]"
    r"|(?:(?<=the )|(?<=early )|(?<=late )|(?<=mid-))(?:1[6-9]|20)\d0s\b"
    r"|arXiv:\s*\d{4}\.\d{4,5}(?:v\d+)?|\ufffc|[Ll]ecture\d+"
    r"|\\(?:tag|label|eqref|ref|cite[pt]?|[hv]space|color)\*?\{[^{}]{0,80}\}|\\\\\[[\d.]+[a-z]{2}\]"
    r"|(?<![\d.])(?:1[6-9]|20)\d\d(?=\s*年(?![的]?[历时]|[前后後]))(?:\s*年\s*\d\d?\s*月(?:\s*\d\d?\s*日)?)?"
)
_OTHER_WORK = re.compile(
    r"(?:(?<!本)[讲講章书文]|[Ll]ecture \d+|[Cc]hapter \d+|paper|book|al\.)(?:'s|的|,)?\s*$"
)

_PRODUCTS = (
    r"RTX|GTX|GeForce|Radeon|Ryzen|Xeon|Python|PyTorch|TensorFlow|NumPy|CUDA|Ubuntu|Windows|macOS|Julia"
    r"|MATLAB|ISO|IEEE|RFC|[Vv]ersion|版本"
)
_IN_NAME = re.compile(r"(?:[A-Za-z]|[A-Za-z]{2}-|_\{?)$")
_NOT_A_NAME = re.compile(r"(?:\\[A-Za-z]+-?|\d\s?x|(?<![A-Za-z])(?:log|ln|lr|to|of|is))$")
_AFTER_PRODUCT = re.compile(rf"(?<![A-Za-z])(?:{_PRODUCTS})\s*$")
_AFTER_SEED = re.compile(r"(?<![个個每])(?<![Pp]er )(?<![Ee]ach )(?:种子|\b[Ss]eed)\s*$")

_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_CITED = re.compile(
    rf"(?:al\.|(?:&|\band) [A-Z]\w+|\b(?:{_MONTHS}|Spring|Summer|Fall|Autumn|Winter)(?: \d\d?)?"
    r"|\b(?:ICLR|ICML|NIPS|NeurIPS|CVPR|ICCV|ECCV|AAAI|ACL|JMLR|AISTATS|UAI)|©)[\s,，(]+$"
)
_DATED = re.compile(r"\b(?:[Ii]n|[Ss]ince|[Uu]ntil|year)\s+$")
_AFTER_CAPITAL = re.compile(r"[A-Z]\w+[\s,，(]+$")
_SETTING = re.compile(r"(?i:width|depth|size|length|batch|steps|epochs|samples|count|total|dim\w*)[\s,，(]+$")


def is_name(digits: str, before: str, after: str, in_maths: bool) -> bool:
    """Tell whether digits are part of a name, as in W1, GPT-4, RTX 4090 and seed 0."""
    if len(digits) > 40:  # an identifier, such as a hash
        return True
    if in_maths:
        return digits.isdigit() and bool(re.search(r"_\s*\{?\s*$", before))
    counts = re.match(UNIT, after)
    if _AFTER_PRODUCT.search(before) and not counts:
        return True
    if not digits.isdigit():
        return bool(re.search(r"(?:[A-Z]{2}-|\bv)$", before))
    if _AFTER_SEED.search(before):
        return not counts
    named = _IN_NAME.search(before) and not _NOT_A_NAME.search(before)
    return bool(named or re.match(r"-(?:Lipschitz|D [a-z])", after))


def is_year(digits: str, before: str, after: str) -> bool | None:
    """Tell whether digits are the year of a citation or a date. Give None if they may be a quantity."""
    if not re.fullmatch(r"1[6-9]\d\d|20[0-3]\d", digits) or re.match(UNIT, after) or _SETTING.search(before):
        return False
    if _CITED.search(before):
        return True
    is_round = digits.endswith("00")
    if _DATED.search(before):
        counts = re.match(r"\s*(?!(?:was|is|has|as|this|its)\b)[a-z]+s\b|\s+of\b", after)
        return None if is_round or counts else True
    if not _AFTER_CAPITAL.search(before) or re.match(r"\s*[点样a-z]", after):
        return False
    return True if re.match(r"[);]", after) and not is_round else None


def is_enumerator(text: str, start: int, end: int) -> bool:
    """Tell whether a digit in brackets counts items, as in "(1) a generator and (2) a critic"."""
    if not re.fullmatch(r"\W?\([1-9]\)", text[max(0, start - 2) : end + 1].rjust(4)):
        return False
    number, around = int(text[start]), text[max(0, start - 500) : end + 500]
    return "(1)" in around and any(re.search(rf"(?<!\w)\({number + step}\)", around) for step in (-1, 1))


def own_sections(reference: str, before: str, after: str) -> Iterator[str]:
    """Give the sections of this very text that a reference points to. "Lecture 9, §2" points elsewhere."""
    is_section = re.match(r"§|(?i:sec)", reference) or re.match(r"\s*[节節]", after)
    if is_section and not _OTHER_WORK.search(before) and not re.match(r"\s+of\b", after):
        yield from re.findall(NUMBER, reference)
