"""Finding the numerals of a sentence. Where a numeral could be read in two ways, it is marked unclear."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from lecture_audit.text import surroundings, values
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.prose import POINTER, Formula, Prose
from lecture_audit.text.senses import Meaning, Statistic, meaning_of
from lecture_audit.text.surroundings import NAME, QUANTITY, REFERENCE, WORD, outcome, snippet
from lecture_audit.text.values import CHINESE, ENGLISH, VULGAR, Term, Value, term_at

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
    rf"(?![^ -~\d{POINTER}{VULGAR}{CHINESE}几幾数數上])(?!(?<=[A-Za-z])[A-Za-z]| )(?:"  # for speed
    rf"(?P<reference>{_REFERENCE})|(?P<name>{_VERSION_OR_HASH})"
    r"|(?P<exponent>(?<=\^)[0-9]+(?:\.[0-9]+)?)"  # It joins nothing: x^2/2 has no fraction 2/2.
    rf"|(?P<digits>[0-9]+|(?<![\w.])\.[0-9]|(?<=[一-鿿])\.[0-9]|[{VULGAR}]|\\[td]?frac)|(?P<foreign>\d+)"
    rf"|(?P<chinese>(?<![第同每另这這那{CHINESE}])[{CHINESE}几幾数數上])|(?P<english>{ENGLISH}))"
)
_SIGN = re.compile(rf"{values.SIGN.pattern}$")
_AND = re.compile(r"\s*(?:and|or|vs\.?|to|[和或与、到至])\s*")
_OPERATION = re.compile(r"\s*(?:[-+*/^(A-Za-z]|\\(?!q?quad|text|[lg]eq?|[lg]t|right|end|\W))")

# A figure may summarise several runs: it is a median, a mean, a ± b or a range over some seeds.
_RUNS = (
    r"(?:(?:random|independent|different) )?(?:seeds|runs)\b|[个個](?:不同的?|随机)*[种種]子|次(?:独立)?运行"
)
_COUNTS_RUNS = re.compile(rf"\s*(?:{_RUNS})")
_MEDIAN = re.compile(r"(?i:\bmedian\b)|中位[数數]|中值(?!定理)")
_MEAN = re.compile(r"(?i:\b(?:mean|averaged?)\b)|平均|均值")
# "The Gaussian's mean is −0.8 on five seeds" is no mean over seeds, so the two words must belong together.
_MEAN_OF_RUNS = re.compile(
    rf"(?i:\b(?:mean|averaged?)\b(?: \w+)? (?:over|across|of) (?:[\w-]+ ){{0,2}}(?:seeds|runs)\b)"
    rf"|[Oo]n average\b|(?:{_RUNS})[上中间]?[的取，,]?\s*(?:平均|均值)"
)
_IN_BRACKETS = re.compile(r"\s*\((?:the )?\w+\)")  # as in 0.3 (the median)
_CLAUSE_END = re.compile(r"[;，。、]|,\s")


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
    """Tell what `_NEXT` has found, as an outcome of `surroundings.py`, and where that stands."""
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
    around = snippet(text, start, term.end)
    if not found["digits"]:  # In "three to five seeds", only the last number has the unit.
        table = surroundings.ENGLISH_WORDS if found["english"] else surroundings.CHINESE_WORDS
        link, last = values.linked(text, term)
        if last and text[start] not in "数數上" and outcome(table, around) != QUANTITY:
            around = text[max(0, start - 24) : start] + snippet(text, term.end + len(link), last.end, 0)
        return outcome(table, around, WORD), found.span()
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
    if sign[0][0] in "-+" and prose.formulas[start] and (formula := prose.formulas[at]):
        lead, table = max(lead, formula.start), surroundings.SIGNS_IN_FORMULA
    kind = outcome(table, f"{prose.text[lead:at]}⟦{prose.shown[at:start]}⟧")
    return (at, "") if kind == surroundings.SIGN else (start, kind)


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
        if kind != surroundings.APART and not descends:
            return value, second.end, kind
    # In "between 4 and 19%" the first figure may be a percentage too. In "1 and 1e-3" it stands as it is.
    joint = _AND.match(text, first.end) if first.is_bare and abs(first.low) < 1000 and not in_maths else None
    other = term_at(text, joint.end()) if joint else None
    may_share = other and other.magnitude and not re.search(r"[eE][-+]?\d", text[first.end : other.end])
    return first.value, first.end, "the magnitude of the next figure may apply to it too" if may_share else ""


def _doubt(prose: Prose, start: int, end: int) -> str:
    """Say why a figure is unclear from its spelling or from what touches it. Give "" if it is clear."""
    text, offsets = prose.text, prose.offsets
    why = outcome(surroundings.DOUBTS, snippet(text, start, end, 14))
    if why or (prose.formulas[start] and prose.formulas[end]):
        return why
    if any(text[a : b + 1].isdigit() and offsets[b] > offsets[a] + 1 for a, b in pairwise(range(start, end))):
        why = "a line break or markup stands between its digits"
    reach = 0 if prose.formulas[start] else 24  # In a formula, what stands before it is mathematics.
    return outcome(surroundings.DOUBTS_IN_PROSE, snippet(text, start, end, reach), why)


def _is_notation(text: str, formula: Formula, start: int) -> bool:
    """Tell whether an index is in a subscript or superscript. Groups that have closed are taken out first."""
    before, closed = re.sub(r"\\[^A-Za-z]", "x", text[max(formula.start, start - 400) : start]), 1
    while closed:
        before, closed = re.subn(r"\{[^{}]*\}", "x", before)
    return bool(re.search(r"[_^]\s*(?:\{|$)|\\sqrt\[$", before))


def _quantity(prose: Prose, found: re.Match[str], earliest: int, doubt: str) -> tuple[Span, Value, Meaning]:
    """Read the quantity that `_NEXT` has found. Its sign may stand no earlier than the index `earliest`."""
    start, sign_doubt = _signed(prose, found.start(), earliest)
    formula = prose.formulas[start]
    term = term_at(prose.text, start, bool(prose.formulas[found.start()]))
    if found["exponent"] or not term:  # Digits of another script are unclear, and get no value.
        return found.span(), values.value_of(found["exponent"] or "0"), Meaning(unclear=doubt)
    value, end, link_doubt = _figure(prose, start, term)
    if not math.isfinite(value.high - value.low) or (term.low and not value.low and not value.high):
        value, doubt = Value(0, 0, 0), "it is too large or too small to compute with"
    if end > found.endpos or end - 1 in prose.references:
        end, doubt = found.end(), "it runs into a label or past the end of its sentence"
    is_operand = formula and _OPERATION.match(prose.text, end, formula.end)  # x < 2y puts no bound on the 2.
    meaning = Meaning() if is_operand else meaning_of(prose.text, start, end)
    doubt = doubt or sign_doubt or link_doubt or _doubt(prose, start, end)
    return (start, end), value, replace(meaning, unclear=doubt) if doubt else meaning


def _numeral(prose: Prose, indices: Span, value: Value, meaning: Meaning) -> Numeral:
    """Give the numeral that stands at the indices, with its place in the source."""
    (start, end), formula = indices, prose.formulas[indices[0]]
    place = prose.offsets[start], prose.offsets[end - 1] + 1, formula.offset if formula else None
    notation = formula is not None and _is_notation(prose.text, formula, start)
    return Numeral(prose.shown[start:end], value, meaning, *place, notation, indices)


def _meant_by(word: re.Match[str], figures: list[Numeral]) -> Numeral | None:
    """Find the figure that a word such as "median" is said of: its clause's next, or the only one."""
    text, index = word.string, bisect_left(figures, word.start(), key=lambda each: each.indices[0])
    if index and _IN_BRACKETS.fullmatch(text, figures[index - 1].indices[1], word.end() + 1):
        return figures[index - 1]
    if index < len(figures) and not _CLAUSE_END.search(text, word.end(), figures[index].indices[0]):
        return figures[index]
    return figures[0] if len(figures) == 1 else None


def _with_summaries(text: str, start: int, end: int, numerals: list[Numeral]) -> Iterator[Numeral]:
    """Give the numerals of the sentence between `start` and `end`, with what its words say of runs."""
    counts = {each for each in numerals if _COUNTS_RUNS.match(text, each.indices[1])}
    figures = [each for each in numerals if each not in counts]
    words: dict[Statistic, re.Pattern[str]] = {"median": _MEDIAN}
    if any(each.value.spread is not None for each in figures):
        words["mean"] = _MEAN
    elif re.search(_RUNS, text[start:end]):
        words["mean"] = _MEAN_OF_RUNS
    statistics = {
        _meant_by(word, figures): name for name in words for word in words[name].finditer(text, start, end)
    }
    stated = [each.value.low for each in counts if each.value.low == each.value.high >= 2]
    seeds = int(stated[0]) if figures and len(stated) == len(counts) == 1 and stated[0] % 1 == 0 else None
    for each in numerals:
        if each in counts:
            yield replace(each, meaning=replace(each.meaning, counts_seeds=seeds is not None))
        elif each in statistics or (each.value.parts and not each.value.vague):
            yield replace(each, meaning=replace(each.meaning, statistic=statistics.get(each), seeds=seeds))
        else:
            yield each


def numbers_in(prose: Prose, start: int, end: int) -> tuple[list[Numeral], dict[Span, str]]:
    """Give the numerals between two indices of a block, and the places of its references and names."""
    numerals, labels = [], {}
    position = taken = start  # where to search on, and where the last number ended
    while found := _NEXT.search(prose.text, position, end):
        kind, span = _kind(prose, found)
        if kind in (REFERENCE, NAME):
            labels[span], taken = kind, span[1]
        elif kind != WORD:
            span, value, meaning = _quantity(prose, found, taken, doubt="" if kind == QUANTITY else kind)
            numerals.append(_numeral(prose, span, value, meaning))
            taken = span[1]
        position = max(taken, found.end())
    return list(_with_summaries(prose.text, start, end, numerals)) if numerals else [], labels
