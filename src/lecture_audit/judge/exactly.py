"""The comparisons that count no seeds. The first one that fails refutes the claim and ends its test."""

import dataclasses
from math import inf
from typing import Any

import numpy as np

from lecture_audit import tolerances
from lecture_audit.judge import conditions, evidence
from lecture_audit.judge.conditions import Condition, Relation, against, between, level_with
from lecture_audit.judge.evidence import Refuted
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.pointers import Pointing
from lecture_audit.model.verdicts import section_name


def _require(condition: Condition) -> None:
    __tracebackhide__ = True
    if evidence.current().passes_over(condition.figure):
        return
    if not condition.values.size:
        raise ValueError(f"{condition.what}: there is nothing to compare")
    low, high = condition.ends
    with np.errstate(invalid="ignore"):
        excess = np.fmax(low - condition.values, condition.values - high)
    excess = np.where(condition.met, np.nan_to_num(excess, nan=-inf), inf)
    closest = int(excess.argmax())
    check = condition.as_check(closest)
    if np.isnan([condition.values[closest], low[closest], high[closest]]).any():
        raise FloatingPointError(f"{condition.what}: the measurement gave NaN, which is no evidence")
    evidence.current().record(check, float(excess[closest]))
    if check["verdict"] != "holds":
        raise Refuted(evidence.describe(check))


def equal(
    measured: Any, expected: Any, what: str, *, within: float = tolerances.FLOAT64, why: str = ""
) -> None:
    """Both sides agree to `within` × max(1, |expected|). A looser `within` needs its `why`.

    `expected` may be a figure that the text means exactly, not to its printed digits.
    """
    __tracebackhide__ = True
    if within > tolerances.FLOAT64 and not why:
        raise ValueError(f"{what}: say why the tolerance is looser than {tolerances.FLOAT64:g}")
    tolerance = f"within {within:g}: {why or 'float64 rounding'}"
    if isinstance(expected, Figure):
        slack = within * max(1, abs(expected.value)) + (expected.spread or 0)
        _require(against(expected, measured, expected.value - slack, expected.value + slack, what, tolerance))
    else:
        _require(level_with(measured, expected, within, what, tolerance))


def ordered(left: Any, relation: Relation, right: Any, what: str) -> None:
    """The ordering holds elementwise. "<=" and ">=" allow for rounding; "<" and ">" must clear it."""
    __tracebackhide__ = True
    slack = tolerances.FLOAT64 if relation.endswith("=") else -tolerances.FLOAT64
    _require(conditions.compare(left, relation, right, what, slack=slack))


def _is_odd_whole_number(figure: Figure) -> bool:
    is_plain = figure.sense == "equal" and figure.spread is None and figure.low == figure.high
    return is_plain and figure.unit == 1 and figure.low % 2 == 1


def exact(figure: Figure, measured: Any, what: str, *, from_grid: bool = False) -> None:
    """The true value rounds to the printed one, or lies within its bound, range, ± or "about".

    `from_grid`: the text got it from a grid or an optimiser, so its last digit may be one off.
    """
    __tracebackhide__ = True
    slack = figure.unit * (1.5 if from_grid else 0.5) + 1e-12 * abs(figure.high)
    why = "rounds to the printed digits" + (", or one unit off: it came from a grid" if from_grid else "")
    if figure.sense == "about" and tolerances.ABOUT * abs(figure.high) > slack:
        slack, why = tolerances.ABOUT * abs(figure.high), f'"about": within {tolerances.ABOUT:.0%}'
    if figure.spread is not None:
        slack, why = figure.spread + figure.spread_unit / 2, "within the printed ±"
    low, high = figure.low - slack, figure.high + slack
    if slack < figure.unit and _is_odd_whole_number(figure):
        # 3.5 rounds to 4, whether halves go up or to the even number. Nobody rounds it to 3.
        margin = 2e-12 * abs(figure.high)
        low, high = (low, high - margin) if figure.high > 0 else (low + margin, high)
    _require(against(figure, measured, low, high, what, why))


def sampled(expected: Figure | float, measured: Any, standard_error: float, what: str) -> None:
    """They differ by no more than sampling explains. `standard_error` is that of the difference."""
    __tracebackhide__ = True
    slack = tolerances.STANDARD_ERRORS * float(standard_error)
    if not np.isfinite(slack):
        raise FloatingPointError(f"{what}: the standard error is not finite")
    why = f"{tolerances.STANDARD_ERRORS:.2f} standard errors of {float(standard_error):.2g}"
    if isinstance(expected, Figure):
        slack = max(slack, expected.spread or 0) + expected.unit / 2
        _require(against(expected, measured, expected.low - slack, expected.high + slack, what, why))
    else:
        condition = level_with(measured, expected, 0, what, why)
        _require(dataclasses.replace(condition, limits=lambda middle: (middle - slack, middle + slack)))


def leads_there(pointers: Pointing) -> None:
    """Each section that a sentence points to holds its subject. A dangling pointer is only a note."""
    __tracebackhide__ = True
    evidence.current().passed_over |= not pointers.live
    for label, subject in pointers.live:
        what = f"{section_name(label)} treats the subject of {section_name(pointers.found_in[subject])}"
        _require(between(pointers.holds(label, subject), 1, 1, what, "1 is yes, and 0 is no"))
