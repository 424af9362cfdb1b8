"""Finding the numerals of a sentence. Where a numeral could be read in two ways, it is marked unclear."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from lecture_audit.text import han, surroundings, values
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.prose import POINTER, Prose
from lecture_audit.text.senses import Meaning, meaning_of
from lecture_audit.text.surroundings import NAME, NO_SIGN, QUANTITY, REFERENCE, SIGN, WORD, outcome, snippet
from lecture_audit.text.values import ENGLISH, VULGAR, Term, Value, term_at

LONGEST = 80  # characters of one figure

# Addresses, dates and TeX's own arguments hold no quantity. `Prose.references` has §2 and its like.
_REFERENCE = (
    r"https?://[!-~]+|\d{4}-\d\d-\d\d|\d?\d\d?0\s*年代|\d\d\s*世[纪紀]"
    r"|(?:(?<=the )|(?<=early )|(?<=late )|(?<=mid-))(?:1[6-9]|20)\d0s\b"
    rf"|arXiv:\s*\d{{4}}\.\d{{4,5}}(?:v\d+)?|{POINTER}|[Ll]ecture\d+"
    r"|\\(?:tag|label|eqref|ref|cite[pt]?|[hv]space|color)\*?\{[^{}]{0,80}\}|\\\\\[[\d.]+[a-z]{2}\]"
    r"|(?<![\d.])(?:1[6-9]|20)\d\d(?=\s*年(?![的]?[历时]|[前后後]))(?:\s*年\s*\d\d?\s*月(?:\s*\d\d?\s*日)?)?"
)
_VERSION_OR_HASH = r"(?<![\d.])(?![1-9]\d{0,2}(?:\.\d{3})+(?![\d.]\d))\d+(?:\.\d+){2,}|\d{41,}"
_NEXT = re.compile(
    rf"(?![^ -~\d{POINTER}{VULGAR}{han.CHARACTERS}几幾数數上])(?!(?<=[A-Za-z])[A-Za-z]| )(?:"  # only for speed
    rf"(?P<reference>{_REFERENCE})|(?P<name>{_VERSION_OR_HASH})"
    r"|(?P<exponent>(?<=\^)[0-9]+(?:\.[0-9]+)?)"  # It joins nothing: x^2/2 has no fraction 2/2.
    rf"|(?P<digits>[0-9]+|(?<![\w.])\.[0-9]|(?<=[一-鿿])\.[0-9]|[{VULGAR}]|\\[td]?frac)|(?P<foreign>\d+)"
    rf"|(?P<chinese>(?<![第同每另这這那{han.CHARACTERS}])[{han.CHARACTERS}几幾数數上])|(?P<english>{ENGLISH}))"
)
_SIGN = re.compile(
    r"(?:(?<![A-Za-z])(?:[Mm]inus|[Nn]egative)\s|(?<![正胜非])[负負]的?\s*|零下\s*|[-+](?:\s|\\[,;! ]|\\?[$¥€£])*)$"
)
_CHANGE = re.compile(  # After these words, "3 to 5" is two figures and no range.
    r"(?i)\b(?:r[io]ses?|gr[oe]ws?|f[ae]lls?|shr[ia]nks?|goes|went|up|down"
    r"|(?:[id][ne]creas|improv|rais|chang|mov|jump|climb|drop|reduc|lower)\w*)\b[^,.;]*\bfrom\s*$"
    r"|\bby\s*$|(?:提[高升]|增[加长]|上[升涨]|[下]降|降低|减[少小])了?\s*$"
)
_AND = re.compile(r"\s*(?:and|or|vs\.?|to|[和或与、到至])\s*")
_OPERATION = re.compile(r"\s*(?:[-+*/^(A-Za-z]|\\(?!q?quad|text|[lg]eq?|[lg]t|right|end|\W))")


@dataclass(frozen=True, eq=False)
class Numeral:
    """A quantity in a sentence. `start` and `end` are offsets in the source."""

    printed: str
    value: Value
    meaning: Meaning
    start: int
    end: int
    formula: int | None  # where the formula that holds it starts
    notation: bool  # it is an index or exponent in a formula, and so only part of the wording
    indices: Span  # where it stands in its block's prose

    def describe(self) -> str:
        """Say what was understood: "5k, read as 5000", or "0.1, read as at most 0.1"."""
        if self.meaning.unclear:
            return f"{self.printed}, which is unclear: {self.meaning.unclear}"
        return f"{self.printed}, read as {self.meaning.said_of(self.value)}"


@dataclass(frozen=True)
class Label:
    """Digits that are no quantity: a reference such as §2 or a year, or part of a name such as W1."""

    kind: str  # REFERENCE or NAME
    indices: Span


def _numeral(prose: Prose, start: int, end: int, value: Value, meaning: Meaning) -> Numeral:
    formula = prose.formulas[start]
    opens = formula.meta["offsets"][0] if formula else None
    place = prose.offsets[start], prose.offsets[end - 1] + 1
    return Numeral(
        prose.shown[start:end], value, meaning, *place, opens, start in prose.scripts, (start, end)
    )


def _is_enumerator(text: str, start: int, end: int) -> bool:
    """Tell whether a digit in brackets counts items, as in "(1) a generator and (2) a critic"."""
    if not re.fullmatch(r"\W?\([1-9]\)", text[max(0, start - 2) : end + 1].rjust(4)):
        return False
    number, around = int(text[start]), text[max(0, start - 500) : end + 500]
    return "(1)" in around and any(re.search(rf"(?<!\w)\({number + step}\)", around) for step in (-1, 1))


def _kind(prose: Prose, found: re.Match[str], term: Term) -> str:
    """Tell what a number is: a quantity, a reference, a name or a mere word, or else why that is unclear."""
    text, start = prose.text, found.start()
    around = snippet(text, start, term.end)
    if term.end - start > LONGEST:
        return NAME
    if not found["digits"]:
        if found["english"] and prose.formulas[start]:
            return WORD
        table = surroundings.ENGLISH_WORDS if found["english"] else surroundings.CHINESE_WORDS
        link, last = values.linked(text, term)  # In "three to five seeds", the last number has the unit.
        ending = snippet(text, term.end + len(link), last.end) if last and text[start] not in "数數上" else ""
        return QUANTITY if QUANTITY in (outcome(table, around), outcome(table, ending)) else WORD
    if prose.formulas[start]:
        return outcome(surroundings.DIGITS_IN_FORMULA, around, QUANTITY)
    if _is_enumerator(text, start, term.end):
        return REFERENCE
    years = surroundings.YEARS if re.fullmatch(r"1[6-9]\d\d|20[0-3]\d", text[start : term.end]) else []
    return outcome(surroundings.DIGITS_IN_PROSE + years, around, QUANTITY)


def _signed(prose: Prose, start: int, earliest: int) -> tuple[int, str]:
    """Give where a numeral starts, with a sign that is no subtraction or hyphen, and any doubt about it."""
    if not (sign := _SIGN.search(prose.text, max(0, start - 24), start)):
        return start, ""
    at, typed = sign.start(), prose.shown[sign.start() : start]
    lead = max(0, at - 24)
    if prose.formulas[at] and prose.formulas[start]:
        kind = outcome(surroundings.SIGNS_IN_FORMULA, f"{prose.in_formula_of(at, lead, at)}⟦{typed}⟧", SIGN)
    else:
        kind = outcome(surroundings.SIGNS_IN_PROSE, f"{prose.text[lead:at]}⟦{typed}⟧")
    if kind == SIGN:
        return (at, "") if at >= earliest else (start, "its sign is not certain")
    return start, "" if kind == NO_SIGN else kind


def _figure(prose: Prose, start: int, first: Term) -> tuple[Value, int, str]:
    """Read a term with the range or ± that it may open. Give the value, its end, and any doubt."""
    text, in_maths = prose.text, bool(prose.formulas[first.end])
    link, second = values.linked(text, first, in_maths)
    if second and second.end - start <= LONGEST:
        middle, before = first.end + len(link), text[max(0, start - 60) : start]
        is_arithmetic = in_maths and (
            before.endswith("/") or (prose.formulas[middle] and link.strip() in "--")
        )
        # 3 to one side, 从 3 到一个更大的值
        is_grammar = text[start : first.end].isascii() and not re.match(ENGLISH, text[start : first.end])
        is_grammar = is_grammar and bool(re.fullmatch(f"{ENGLISH}.*|[一二两兩]", text[middle : second.end]))
        value, doubt = values.joined(first, prose.shown[first.end : middle], second)
        is_change = link.strip() in ("to", "到", "至") and (
            doubt == values.DESCENDS or _CHANGE.search(before)
        )
        if not (is_arithmetic or is_grammar or is_change):
            as_typed = snippet(prose.shown, start, second.end, 0)
            return value, second.end, doubt or outcome(surroundings.DOUBTS_OF_PAIRS.items(), as_typed)
    return first.value, first.end, ""


def _doubt(prose: Prose, start: int, end: int, term: Term) -> str:
    """Say why a figure is unclear from its spelling or from what touches it. Give "" if it is clear."""
    text, offsets = prose.text, prose.offsets
    if not han.is_well_formed(text[start:end].removeprefix("零下")):
        return "its Chinese digits do not form one number"
    if re.match(ENGLISH, text[start:end]):
        if why := outcome(surroundings.DOUBTS_IN_ENGLISH.items(), snippet(text, start, end)):
            return why
    why = outcome(surroundings.DOUBTS_ANYWHERE.items(), snippet(text, start, end, 14))
    if why or (prose.formulas[start] and prose.formulas[end]):
        return why
    reach = 0 if prose.formulas[start] else 24  # In a formula, what stands before it is mathematics.
    if why := outcome(surroundings.DOUBTS_IN_PROSE.items(), snippet(text, start, end, reach)):
        return why
    if any(text[a : b + 1].isdigit() and offsets[b] > offsets[a] + 1 for a, b in pairwise(range(start, end))):
        return "a line break or markup stands between its digits"
    joined = _AND.match(text, end) if term.is_bare and end == term.end and abs(term.low) < 1000 else None
    other = term_at(text, joined.end()) if joined else None
    return "the magnitude of the next figure may apply to it too" if other and other.magnitude else ""


def _read(prose: Prose, found: re.Match[str], earliest: int) -> Numeral | Label | None:
    """Read what `_NEXT` has found. A sign is its own only if it stands at the index `earliest` or later."""
    text, (start, end), in_maths = prose.text, found.span(), bool(prose.formulas[found.start()])
    if found.lastgroup in (REFERENCE, NAME):
        return Label(found.lastgroup, (start, end))
    if found["exponent"] or found["foreign"]:
        value = values.value_of(found["exponent"] or str(int(found[0])))
        return _numeral(
            prose, start, end, value, Meaning(unclear="its script is not read" if found["foreign"] else "")
        )
    term = term_at(text, start, in_maths)
    if not term or (kind := _kind(prose, found, term)) == WORD:
        return None
    if kind in (REFERENCE, NAME):
        return Label(kind, (start, end if in_maths else term.end))  # The subscript of x_1^2 is not 1^2.
    start, sign_doubt = _signed(prose, start, earliest)
    if not (term := term_at(text, start, in_maths)):
        return None
    value, end, link_doubt = _figure(prose, start, term)
    if not math.isfinite(value.high - value.low) or (term.low and not value.low and not value.high):
        value, kind = Value(0, 0, 0), "it is too large or too small to compute with"
    # The 2 is only an operand in x < 2y, so the relation does not bound it.
    is_operand = prose.formulas[start] and _OPERATION.match(prose.in_formula_of(start, end, end + 12))
    meaning = Meaning() if is_operand else meaning_of(text, start, end)
    doubt = kind if kind != QUANTITY else sign_doubt or link_doubt or _doubt(prose, start, end, term)
    return _numeral(prose, start, end, value, replace(meaning, unclear=doubt) if doubt else meaning)


def numbers_in(prose: Prose, start: int, end: int) -> Iterator[Numeral | Label]:
    """Find the numerals and labels between two indices of a block, in order."""
    first, last = (bisect_left(prose.references, (index, 0)) for index in (start, end))
    for limit, resume in [*prose.references[first:last], (end, end)]:
        position = start
        while found := _NEXT.search(prose.text, position, limit):
            position = found.end()
            if number := _read(prose, found, earliest=start):
                if isinstance(number, Numeral) and number.indices[1] > limit:
                    doubt = Meaning(unclear="it runs into a label or past the end of its sentence")
                    number = _numeral(prose, number.indices[0], found.end(), number.value, doubt)
                yield number
                position = start = number.indices[1]
        if limit < end:
            yield Label(REFERENCE, (limit, start := resume))
