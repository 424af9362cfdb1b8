"""Finding the numerals of a sentence. Where a numeral could be read in two ways, it is marked unclear."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

from lecture_audit.text import han, surroundings, values
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.prose import POINTER, Formula, Prose
from lecture_audit.text.senses import Meaning, meaning_of
from lecture_audit.text.surroundings import (
    APART,
    NAME,
    NO_SIGN,
    QUANTITY,
    REFERENCE,
    SIGN,
    WORD,
    outcome,
    snippet,
)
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


def _is_enumerator(text: str, start: int, end: int) -> bool:
    """Tell whether a digit in brackets counts items, as in "(1) a generator and (2) a critic"."""
    if not re.fullmatch(r"\W?\([1-9]\)", text[max(0, start - 2) : end + 1].rjust(4)):
        return False
    number, around = int(text[start]), text[max(0, start - 500) : end + 500]
    return "(1)" in around and any(re.search(rf"(?<!\w)\({number + step}\)", around) for step in (-1, 1))


def _kind(prose: Prose, found: re.Match[str]) -> tuple[str, Span]:
    """Tell what `_NEXT` has found, as an outcome of the tables in `surroundings.py`, and where that stands."""
    text, start, formula = prose.text, found.start(), prose.formulas[found.start()]
    if start in prose.references:
        return REFERENCE, prose.references[start]
    if found.lastgroup in (REFERENCE, NAME):
        return found.lastgroup, found.span()
    if found["exponent"] or found["foreign"]:
        return QUANTITY if found["exponent"] else "its script is not read", found.span()
    term = term_at(text, start, bool(formula))
    if not term or (found["english"] and formula):
        return WORD, found.span()
    if term.end - start > LONGEST:
        return NAME, (start, term.end)
    if not found["digits"]:  # In "three to five seeds", the unit follows the whole range.
        table = surroundings.ENGLISH_WORDS if found["english"] else surroundings.CHINESE_WORDS
        return outcome(
            table, snippet(text, start, (values.linked(text, term)[1] or term).end), WORD
        ), found.span()
    around = snippet(text, start, term.end)
    if formula:  # A name ends with its digits: the subscript of x_1^2 is not 1^2.
        return outcome(surroundings.DIGITS_IN_FORMULA, around, QUANTITY), found.span()
    years = surroundings.YEARS if re.search(r"⟦(?:1[6-9]\d\d|20[0-3]\d)⟧", around) else {}
    kind = outcome(surroundings.DIGITS_IN_PROSE | years, around, QUANTITY)
    return REFERENCE if _is_enumerator(text, start, term.end) else kind, (start, term.end)


def _signed(prose: Prose, start: int, earliest: int) -> tuple[int, str]:
    """Give where a numeral starts, with a sign that is no subtraction or hyphen, and any doubt about it."""
    if not (sign := _SIGN.search(prose.text, max(earliest, start - 24), start)):
        return start, ""
    at, lead, table = sign.start(), max(0, sign.start() - 24), surroundings.SIGNS_IN_PROSE
    if prose.formulas[start] and (formula := prose.formulas[at]):
        lead, table = max(lead, formula.start), surroundings.SIGNS_IN_FORMULA
    kind = outcome(table, f"{prose.text[lead:at]}⟦{prose.shown[at:start]}⟧")
    return at if kind == SIGN else start, "" if kind in (SIGN, NO_SIGN) else kind


def _figure(prose: Prose, start: int, first: Term) -> tuple[Value, int, str]:
    """Read a term with the range or ± that it may open. Give the value, its end, and any doubt."""
    text, in_maths = prose.text, bool(prose.formulas[first.end])
    link, second = values.linked(text, first, in_maths)
    is_subtraction = link.strip() in ("-", "--") and prose.formulas[first.end + len(link)]
    is_arithmetic = in_maths and (is_subtraction or text[start - 1 : start] == "/")
    if second and second.end - start <= LONGEST and not is_arithmetic:
        value, doubt = values.joined(first, link, second)
        kind = outcome(surroundings.PAIRS, snippet(prose.shown, start, second.end, 60), doubt)
        descends = doubt == values.UNRANGED and link.strip() in ("to", "到", "至")  # as in "from 0.9 to 0.1"
        if kind != APART and not descends:
            return value, second.end, kind
    # In "between 4 and 19%" the first figure may be a percentage too. In "1 and 1e-3" it stands as it is.
    joint = _AND.match(text, first.end) if first.is_bare and abs(first.low) < 1000 and not in_maths else None
    other = term_at(text, joint.end()) if joint else None
    may_share = other and other.magnitude and not re.search(r"[eE][-+]?\d", text[first.end : other.end])
    return first.value, first.end, "the magnitude of the next figure may apply to it too" if may_share else ""


def _doubt(prose: Prose, start: int, end: int) -> str:
    """Say why a figure is unclear from its spelling or from what touches it. Give "" if it is clear."""
    text, offsets, table = prose.text, prose.offsets, surroundings.DOUBTS
    why = outcome(table, snippet(text, start, end, 14))
    if why or (prose.formulas[start] and prose.formulas[end]):
        return why
    if any(text[a : b + 1].isdigit() and offsets[b] > offsets[a] + 1 for a, b in pairwise(range(start, end))):
        why = "a line break or markup stands between its digits"
    reach = 0 if prose.formulas[start] else 24  # In a formula, what stands before it is mathematics.
    return outcome(surroundings.DOUBTS_IN_PROSE, snippet(text, start, end, reach), why)


def _is_notation(text: str, formula: Formula, start: int) -> bool:
    """Tell whether an index is in a subscript or superscript: one is open once all closed groups are gone."""
    before, closed = re.sub(r"\\[^A-Za-z]", "x", text[max(formula.start, start - 400) : start]), 1
    while closed:
        before, closed = re.subn(r"\{[^{}]*\}", "x", before)
    return bool(re.search(r"[_^]\s*(?:\{|$)|\\sqrt\[$", before))


def _numeral(prose: Prose, found: re.Match[str], earliest: int, doubt: str) -> Numeral:
    """Read the quantity that `_NEXT` has found. Its sign may stand no earlier than the index `earliest`."""
    text, (start, end) = prose.text, found.span()
    value, meaning = values.value_of(found["exponent"] or "0"), Meaning()
    signed, sign_doubt = _signed(prose, start, earliest)
    if not found["exponent"] and (term := term_at(text, signed, bool(prose.formulas[start]))):
        start, (value, end, link_doubt) = signed, _figure(prose, signed, term)
        if not math.isfinite(value.high - value.low) or (term.low and not value.low and not value.high):
            value, doubt = Value(0, 0, 0), "it is too large or too small to compute with"
        if end > found.endpos or end - 1 in prose.references:
            end, doubt = found.end(), "it runs into a label or past the end of its sentence"
        doubt = doubt or sign_doubt or link_doubt or _doubt(prose, start, end)
        formula = prose.formulas[start]
        if not formula or not _OPERATION.match(text, end, formula.end):  # x < 2y puts no bound on the 2
            meaning = meaning_of(text, start, end)
    formula = prose.formulas[start]
    return Numeral(
        prose.shown[start:end],
        value,
        replace(meaning, unclear=doubt) if doubt else meaning,
        prose.offsets[start],
        prose.offsets[end - 1] + 1,
        formula.offset if formula else None,
        formula is not None and _is_notation(text, formula, start),
        (start, end),
    )


def numbers_in(prose: Prose, start: int, end: int) -> tuple[list[Numeral], dict[Span, str]]:
    """Give the numerals between two indices of a block, and the places of its references and names."""
    numerals, labels, position = [], {}, start
    while found := _NEXT.search(prose.text, position, end):
        kind, span = _kind(prose, found)
        if kind in (REFERENCE, NAME):
            labels[span], start = kind, span[1]
        elif kind != WORD:
            numerals.append(_numeral(prose, found, start, doubt="" if kind == QUANTITY else kind))
            start = numerals[-1].indices[1]
        position = max(start, found.end())
    return numerals, labels
