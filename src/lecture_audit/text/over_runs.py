"""Figures that summarise several runs: a median, a mean, a ± b or a range, and over how many seeds."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from lecture_audit.text.numerals import Token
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


def _meant_by(word: re.Match[str], figures: Sequence[Token]) -> Token | None:
    """Find the figure that a word such as "median" is said of: its clause's next, or the only one."""
    text = word.string
    index = bisect_left(figures, word.start(), key=lambda each: each.start)
    before, after = figures[max(0, index - 1) : index], figures[index : index + 1]
    if before and _IN_BRACKETS.fullmatch(text, before[0].end, word.end() + 1):
        return before[0]
    if after and not _CLAUSE_END.search(text, word.end(), after[0].start):
        return after[0]
    return figures[0] if len(figures) == 1 else None


def with_summaries(text: str, start: int, end: int, found: list[Token]) -> list[Token]:
    """Give the tokens of the sentence between `start` and `end`, with what its words say of runs."""
    quantities = [each for each in found if each.role == "quantity"]
    counts = {each.start: each.value for each in quantities if _COUNTS_RUNS.match(text, each.end)}
    figures = [each for each in quantities if each.start not in counts]
    if not figures:
        return found
    has_spread = any(each.value.spread is not None for each in figures)
    words: dict[Statistic, re.Pattern[str]] = {"median": _MEDIAN}
    if has_spread or re.search(_RUNS, text[start:end]):
        words["mean"] = _MEAN if has_spread else _MEAN_OF_RUNS
    statistics = {
        figure.start: statistic
        for statistic, pattern in words.items()
        for word in pattern.finditer(text, start, end)
        if (figure := _meant_by(word, figures))
    }
    stated = [value for value in counts.values() if value.low == value.high >= 2 and value.low % 1 == 0]
    seeds = int(stated[0].low) if len(stated) == len(counts) == 1 else None

    def summarised(token: Token) -> Token:
        if token.start in counts:
            return replace(token, meaning=replace(token.meaning, counts_seeds=seeds is not None))
        if token.start in statistics or (token.value.parts and not token.value.vague):
            return replace(
                token, meaning=replace(token.meaning, statistic=statistics.get(token.start), seeds=seeds)
            )
        return token

    return [summarised(each) for each in found] if counts or statistics else found
