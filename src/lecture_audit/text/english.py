"""Numbers in English words. Most are grammar, so only those that measure something are numerals."""

import re

from lecture_audit.text.labels import UNIT

_SMALL = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen"]
_TEENS += ["fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: value for value, word in enumerate([*_SMALL, *_TEENS], 1)}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS, 2)}
_VALUES["a"] = 1

_MAGNITUDE = r"hundred|thousand|[mb]illion|trillion"
WORD = (
    rf"\b(?ai:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL)}))?|{'|'.join([*_TEENS, *_SMALL])}"
    rf"|a(?= (?:{_MAGNITUDE})\b))\b"
)
_NUMBER = re.compile(WORD)
_MEASURE = re.compile(rf"\s(?:{_MAGNITUDE})\b|(?=\s(?!points|pairs|units)[a-z]){UNIT}")
_GOES_ON_BEFORE = re.compile(
    rf"(?:(?:{_MAGNITUDE})(?: and)?|point|half|(?:quarter|third|tenth)s? of|one in|{WORD}(?: or)?)[- ]$"
)
_GOES_ON_AFTER = re.compile(rf"(?: and)? (?:{WORD}|{_MAGNITUDE})")


def number(text: str, at: int) -> tuple[int, int] | None:
    """Give the value of the number in words that starts at an index, and where it ends."""
    found = _NUMBER.match(text, at)
    return (sum(_VALUES[word] for word in re.split("[- ]", found[0].lower())), found.end()) if found else None


def measures(text: str, end: int) -> bool:
    """Tell whether the number that ends here counts a unit, as in "five seeds" and not "two parts"."""
    return bool(_MEASURE.match(text, end))


def is_part_of_a_longer_number(spelling: str, before: str, after: str) -> bool:
    """Tell whether more words belong to a number, as in "two hundred and fifty" and "three point five"."""
    has_magnitude = re.search(f"(?:{_MAGNITUDE})$", spelling)
    return bool(_GOES_ON_BEFORE.search(before) or (has_magnitude and _GOES_ON_AFTER.match(after)))
