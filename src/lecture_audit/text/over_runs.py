"""Figures that summarise several runs: a median, a mean, a ± b or a range, and over how many seeds."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from lecture_audit.text.numerals import Numeral
from lecture_audit.text.senses import Statistic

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


def _meant_by(word: re.Match[str], figures: list[Numeral]) -> Numeral | None:
    """Find the figure that a word such as "median" is said of: its clause's next, or the only one."""
    text, index = word.string, bisect_left(figures, word.start(), key=lambda each: each.indices[0])
    if index and _IN_BRACKETS.fullmatch(text, figures[index - 1].indices[1], word.end() + 1):
        return figures[index - 1]
    if index < len(figures) and not _CLAUSE_END.search(text, word.end(), figures[index].indices[0]):
        return figures[index]
    return figures[0] if len(figures) == 1 else None


def with_summaries(text: str, start: int, end: int, numerals: list[Numeral]) -> Iterator[Numeral]:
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
