"""Judging the cells of a table in the text against the table that its exhibit has just made.

A number must round to ours. A cell of seeds may give their median, their range, both, or mean ± sd, and
each must round to that of this audit's seeds. Only a cell that is still as `lecture-audit tables` wrote it
may come from other seeds: it is then one sample, and ours is another.
"""

import math
import statistics
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lecture_audit import judge
from lecture_audit.judge import evidence
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.reading import TableCell
from lecture_audit.ledger.rebuilt import OF_SEEDS, Rebuilt, summary_of, written
from lecture_audit.ledger.tables import HEAD, entry_of
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Check
from lecture_audit.model.verdicts import Verdict
from lecture_audit.text.sentences import Text


def _check(figure: Figure | None, verdict: Verdict, measured: float, tolerance: str) -> Check:
    return Check(
        what="",
        verdict=verdict,
        figure=figure.id if figure else None,
        printed=figure.text if figure else None,
        target=[figure.low, figure.high] if figure and math.isfinite(figure.low) else None,
        measured=measured,
        passing=None,
        tolerance=tolerance,
        cases=1,
    )


def _rounds(figure: Figure, value: float) -> Check:
    if not math.isfinite(figure.low + value) or figure.low != figure.high or figure.spread is not None:
        return _check(figure, "refuted", value, "one clear number, which ours rounds to")
    with evidence.collecting(evidence.Evidence()) as shown, suppress(evidence.Refuted):
        judge.exact(replace(figure, statistic=None, seeds=None), value, "")
    return shown.checks[0]


def _of_words(cell: TableCell, ours: str) -> list[Check]:
    """A label may be translated, and may drop numerals. Those that it keeps are ours, in our order."""
    left = [each for sentence in Text(f"It is {written(ours)}").sentences for each in sentence.numerals]
    checks, why = [], f"as in “{ours}”"
    for figure in cell.figures:
        same = [
            each.printed == figure.text or (each.value.low, each.value.high) == (figure.low, figure.high)
            for each in left
        ]
        if any(same):
            checks.append(_check(figure, "holds", left[same.index(True)].value.low, why))
            left = left[same.index(True) + 1 :]
        else:
            checks.append(_check(figure, "refuted", left[0].value.low if left else math.nan, why))
    return checks


def _single_values(figures: Sequence[Figure]) -> list[Figure]:
    """A range is its two ends, and a ± b its two parts."""
    parts = []
    for each in figures:
        parts.append(replace(each, high=each.low, spread=None))
        if each.spread is not None:
            parts.append(replace(each, low=each.spread, high=each.spread, unit=each.spread_unit, spread=None))
        elif each.low < each.high:
            parts.append(replace(each, low=each.high))
    return parts


def _statistics_meant(
    figures: Sequence[Figure], count: int, spread: dict[str, Any]
) -> list[tuple[str, float]]:
    values = [float(each) for each in spread["values"]]
    median, least, most = zip(("median", "least", "most"), summary_of(spread), strict=True)
    if len(figures) == 1 and (figures[0].spread is not None or figures[0].statistic == "mean"):
        is_defined = len(values) > 1 and math.isfinite(sum(values))
        mean, sd = (statistics.fmean(values), statistics.stdev(values)) if is_defined else (math.nan,) * 2
        return [("mean", mean), ("sd", sd)][:count]
    if len(finite := [each for each in (median, least, most) if math.isfinite(each[1])]) < 3:
        return finite
    return {1: [median], 2: [least, most]}.get(count, finite)


def _as_another_sample(parts: Sequence[Figure], spread: dict[str, Any]) -> tuple[Verdict, str]:
    """Two samples of five from one normal law fail to overlap once in 126 times, and then only narrowly."""
    low = min(0 if each.sense == "at most" else each.low - each.unit / 2 for each in parts)
    high = max(each.high + each.unit / 2 for each in parts)
    _, least, most = summary_of(spread)
    gap = max(low - most, least - high)
    if gap <= 0:
        return "holds", "written from other seeds, whose range overlaps that of ours"
    verdict: Verdict = "seed-dependent" if gap <= (high - low) + (most - least) else "not-reproduced"
    return verdict, f"written from other seeds, whose range misses ours of {least:.3g} to {most:.3g}"


def _of_seeds(cell: TableCell, spread: dict[str, Any]) -> list[Check]:
    parts = _single_values(cell.figures)
    meant = _statistics_meant(cell.figures, len(parts), spread)
    checks: list[Check]
    if len(meant) == len(parts):
        checks = [
            {**_rounds(part, value), "what": name} for part, (name, value) in zip(parts, meant, strict=True)
        ]
    else:
        checks = [
            _check(cell.figures[0], "refuted", spread["median"], "a median, a range, both, or mean ± sd")
        ]
    if all(each["verdict"] == "holds" for each in checks):
        return checks
    if cell.edited:
        return [
            each if each["verdict"] == "holds" else {**each, "verdict": "not-reproduced"} for each in checks
        ]
    verdict, why = _as_another_sample(parts, spread)
    return [{**each, "verdict": verdict, "passing": None, "tolerance": why} for each in checks]


def checks_of(cell: TableCell, ours: Any) -> list[Check]:
    """Each is named, if at all, by the statistic that it judges."""
    if isinstance(ours, str):
        return _of_words(cell, ours)
    value = float(ours["median"] if isinstance(ours, dict) else ours)
    if not cell.has_numerals and math.isfinite(value):
        return [_check(None, "refuted", value, "a number, or an empty cell")]
    if isinstance(ours, dict) and cell.figures:
        return _of_seeds(cell, ours)
    return [_rounds(figure, value) for figure in cell.figures]


def our_cell(table: str, ours: Rebuilt, row: str, column: str) -> Any:
    for kind, key, known in (("row", row, [*ours.rows][1:]), ("column", column, ours.rows[HEAD])):
        if key not in known and (kind, key) != ("row", HEAD):
            raise Unusable(f"the table {table} has no {kind} {key}: its {kind}s are {', '.join(known)}")
    return ours.rows[row][column]


def judge_table(table: str, cells: Sequence[TableCell], ours: Rebuilt) -> None:
    shown = evidence.current()
    for cell in cells:
        for check in checks_of(cell, our_cell(table, ours, cell.row, cell.column)):
            title = str(ours.rows[HEAD][cell.column]).removesuffix(OF_SEEDS)
            check["what"] = ", ".join(filter(None, [ours.labels[cell.row], title, check["what"]]))
            check["figure"] = entry_of(f"{table}/{cell.row}/{cell.column}")
            shown.checks.append(check)
    shown.passed_over |= not shown.checks
