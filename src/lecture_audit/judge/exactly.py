"""The comparisons that count no seeds. The first one that fails refutes the claim and ends its test."""

from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from lecture_audit.judge import conditions, evidence
from lecture_audit.judge.conditions import Condition, Ordering, against, reaching_the_ends
from lecture_audit.judge.evidence import Refuted
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.pointers import Pointing
from lecture_audit.model.verdicts import section_name
from lecture_audit.model.wording import check_line
from lecture_audit.tolerances import ABOUT, FLOAT64, MAGNITUDE, STANDARD_ERRORS, Quantity

ROUNDING = Quantity("float64 rounding", absolute=FLOAT64, relative=FLOAT64)


def require(condition: Condition) -> None:
    """Keep the evidence of a condition, and raise `Refuted` unless all its values meet it."""
    __tracebackhide__ = True
    if evidence.current().passes_over(condition.figure):
        return
    if not condition.values.size:
        raise ValueError(f"{condition.what}: there is nothing to compare")
    low, high = condition.limits
    with np.errstate(invalid="ignore"):
        excess = np.fmax(low - condition.values, condition.values - high)
    excess = np.where(condition.met, np.nan_to_num(excess, nan=-inf), inf)
    closest = int(excess.argmax())
    if np.isnan([condition.values[closest], low[closest], high[closest]]).any():
        raise FloatingPointError(f"{condition.what}: the measurement gave NaN, which is no evidence")
    check = condition.as_check(closest)
    evidence.current().keep(check, float(excess[closest]))
    if check.verdict != "holds":
        raise Refuted(check_line(check))


def _require_figure(figure: Figure, measured: Any, tolerance: Quantity, what: str) -> None:
    """Require values to agree with a figure. Here a ± b is a range, and a range must be tight."""
    __tracebackhide__ = True
    if figure.spread and figure.sense in ("equal", "about"):
        figure = replace(figure, low=figure.low - figure.spread, high=figure.high + figure.spread)
    require(covered := against(figure, measured, tolerance, what))
    nearly = replace(
        MAGNITUDE, name="a range or ± must be tight", absolute=tolerance.absolute + figure.unit / 2
    )
    for reached in reaching_the_ends(figure, covered.values.min(), covered.values.max(), nearly, what):
        require(reached)


def equal(measured: Any, expected: Any, what: str, *, within: float = FLOAT64, why: str = "") -> None:
    """Require both sides to agree to `within` × max(1, |expected|). A looser `within` needs its `why`.

    `expected` may be a figure that the text means exactly, not to its printed digits.
    """
    __tracebackhide__ = True
    if within > FLOAT64 and not why:
        raise ValueError(f"{what}: say why the tolerance is looser than {FLOAT64:g}")
    tolerance = Quantity(why or ROUNDING.name, absolute=within, relative=within)
    if isinstance(expected, Figure):
        # Asking for its one value refuses a range.
        _require_figure(replace(expected, low=expected.value), measured, tolerance, what)
    else:
        require(Condition(what, measured, "=", expected, tolerance))


def ordered(left: Any, relation: Ordering, right: Any, what: str) -> None:
    """Require an ordering, elementwise. "<=" and ">=" allow for rounding; "<" and ">" must clear it."""
    __tracebackhide__ = True
    require(replace(conditions.compare(left, relation, right, what), tolerance=ROUNDING))


def exact(figure: Figure, measured: Any, what: str, *, from_grid: bool = False) -> None:
    """Require the true value to round to the printed one, or to lie within its bound, range, ± or "about".

    `from_grid`: the text got it from a grid or an optimiser, so its last digit may be one off.
    """
    __tracebackhide__ = True
    noise = 1e-12 * abs(figure.high)
    tolerance = Quantity("rounds to the printed digits", absolute=figure.unit / 2 + noise)
    if from_grid:
        tolerance = tolerance.overridden(
            "or one unit off, as it came from a grid", absolute=1.5 * figure.unit + noise
        )
    if figure.spread is not None:
        tolerance = Quantity("within the printed ±", absolute=figure.spread_unit / 2)
    elif figure.sense == "about" and ABOUT * abs(figure.high) > tolerance.absolute:
        tolerance = Quantity(f'"about" allows {ABOUT:.0%}', absolute=ABOUT * abs(figure.high))
    elif figure.sense == "equal" and figure.unit == 1 and figure.low == figure.high and figure.low % 2 == 1:
        # 3.5 rounds to 4, whether halves go up or to the even number. Nobody rounds it to 3.
        figure = replace(figure, low=figure.low * (1 - 2e-12), high=figure.high * (1 - 2e-12))
    _require_figure(figure, measured, tolerance, what)


def sampled(expected: Figure | float, measured: Any, standard_error: float, what: str) -> None:
    """Require no more of a difference than sampling explains. `standard_error` is that of the difference."""
    __tracebackhide__ = True
    slack = STANDARD_ERRORS * float(standard_error)
    if not np.isfinite(slack):
        raise FloatingPointError(f"{what}: the standard error is not finite")
    why = f"{STANDARD_ERRORS:.2f} standard errors"
    if isinstance(expected, Figure):
        # A printed ± is part of the slack.
        slack = max(0, slack - (expected.spread or 0)) + expected.unit / 2
        _require_figure(expected, measured, Quantity("sampling", absolute=slack, reason=why), what)
    else:
        require(Condition(what, measured, "=", expected, Quantity("sampling", absolute=slack, reason=why)))


def leads_there(pointers: Pointing) -> None:
    """Require that each section pointed to holds its subject. A dangling pointer is only a note."""
    __tracebackhide__ = True
    evidence.current().passed_over |= not pointers.live
    for label, subject in pointers.live:
        what = (
            f"the subject, found in {section_name(pointers.found_in[subject])}, is in {section_name(label)}"
        )
        require(Condition(what, pointers.holds(label, subject), "true", 1))
