"""The comparisons that a claim makes. Each records its evidence for the report.

A claim that records none is an `error`, and so is a failed `assert`: use `assert` only for what
the measurement itself needs. Values may be numbers, arrays or CPU tensors. NaN never passes.
`what` names the comparison in a few words, and is the same for every example of a property.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lecture_audit import tolerances
from lecture_audit.judge import evidence
from lecture_audit.judge.evidence import Refuted
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.pointers import Pointing
from lecture_audit.record.schema import Check
from lecture_audit.tolerances import Quantity
from lecture_audit.verdicts import AGAINST, section_name

Relation = Literal["<", "<=", ">", ">="]
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _floats(values: Any) -> NDArray[np.float64]:
    return np.asarray(values.detach() if hasattr(values, "detach") else values, dtype=np.float64)


@dataclass(frozen=True)
class Condition:
    """Values, elementwise against the range that each should lie in."""

    what: str
    values: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    met: NDArray[np.bool_]
    tolerance: str
    figure: Figure | None = None

    def as_check(self, at: int) -> Check:
        figure = self.figure
        return Check(
            what=self.what,
            verdict="holds" if self.met[at] else "refuted",
            figure=figure.id if figure else None,
            printed=figure.text if figure else None,
            target=[figure.low, figure.high] if figure else None,
            measured=float(self.values[at]),
            passing=[float(self.low[at]), float(self.high[at])],
            tolerance=self.tolerance,
            cases=len(self.values),
        )


def _between(
    values: Any, low: Any, high: Any, what: str, tolerance: str, figure: Figure | None = None
) -> Condition:
    values, low, high = (each.ravel() for each in np.broadcast_arrays(*map(_floats, (values, low, high))))
    return Condition(what, values, low, high, (low <= values) & (values <= high), tolerance, figure)


def _slack(values: NDArray[np.float64], within: float) -> NDArray[np.float64]:
    return within * np.maximum(1, np.abs(np.where(np.isfinite(values), values, 0)))


def compare(left: Any, relation: Relation, right: Any, what: str, *, slack: float = 0.0) -> Condition:
    """An ordering, as a condition for `conclusion` or for a figure's `branch`."""
    left, right = (each.ravel() for each in np.broadcast_arrays(_floats(left), _floats(right)))
    upper = relation.startswith("<")
    limit = right + _slack(right, slack) * (1 if upper else -1)
    open_end = np.full_like(limit, -inf if upper else inf)
    low, high = (open_end, limit) if upper else (limit, open_end)
    words = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}[relation]
    tolerance = f"{words} the limit" + (f", with {abs(slack):g} for rounding" if slack else "")
    return Condition(what, left, low, high, _RELATIONS[relation](left, limit), tolerance)


def near(values: Any, target: Any, quantity: Quantity, what: str) -> Condition:
    """Closeness to a value that we computed, as a condition for `conclusion`."""
    low, high = np.vectorize(quantity.around, otypes=[float, float])(_floats(target), _floats(target))
    return _between(values, low, high, what, str(quantity))


def _passed_over(condition: Condition) -> bool:
    removed = bool(condition.figure and condition.figure.removed)
    evidence.current().passed_over |= removed
    return removed


def _require(condition: Condition) -> None:
    __tracebackhide__ = True
    if _passed_over(condition):
        return
    if not condition.values.size:
        raise ValueError(f"{condition.what}: there is nothing to compare")
    with np.errstate(invalid="ignore"):
        excess = np.fmax(condition.low - condition.values, condition.values - condition.high)
    excess = np.where(condition.met, np.nan_to_num(excess, nan=-inf), inf)
    closest = int(excess.argmax())
    check = condition.as_check(closest)
    if np.isnan([condition.values[closest], condition.low[closest], condition.high[closest]]).any():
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
    figure = expected if isinstance(expected, Figure) else None
    expected = _floats(figure.value if figure else expected)
    slack = _slack(expected, within)
    tolerance = f"within {within:g}: {why or 'float64 rounding'}"
    _require(_between(measured, expected - slack, expected + slack, what, tolerance, figure))


def ordered(left: Any, relation: Relation, right: Any, what: str) -> None:
    """The ordering holds elementwise. "<=" and ">=" allow for rounding; "<" and ">" must clear it."""
    __tracebackhide__ = True
    slack = tolerances.FLOAT64 if relation.endswith("=") else -tolerances.FLOAT64
    _require(compare(left, relation, right, what, slack=slack))


def exact(figure: Figure, measured: Any, what: str, *, from_grid: bool = False) -> None:
    """The true value rounds to the printed one, or lies within its bound, range or "about".

    `from_grid`: the text got it from a grid or an optimiser, so its last digit may be one off.
    """
    __tracebackhide__ = True
    slack = figure.unit * (1.5 if from_grid else 0.5) + 1e-12 * abs(figure.high)
    why = "rounds to the printed digits" + (", or one unit off: it came from a grid" if from_grid else "")
    if figure.sense == "about" and tolerances.ABOUT * abs(figure.high) > slack:
        slack, why = tolerances.ABOUT * abs(figure.high), f'"about": within {tolerances.ABOUT:.0%}'
    _require(_against(figure, measured, figure.low - slack, figure.high + slack, what, why))


def _against(figure: Figure, values: Any, low: float, high: float, what: str, why: str) -> Condition:
    if figure.sense == "at most":
        low, high, why = -inf, figure.high, "an upper bound"
    elif figure.sense == "at least":
        low, high, why = figure.low, inf, "a lower bound"
    return _between(values, low, high, what, why, figure)


def sampled(expected: Figure | float, measured: Any, standard_error: float, what: str) -> None:
    """They differ by no more than sampling explains. `standard_error` is that of the difference."""
    __tracebackhide__ = True
    slack = tolerances.STANDARD_ERRORS * float(standard_error)
    if not np.isfinite(slack):
        raise FloatingPointError(f"{what}: the standard error is not finite")
    why = f"{tolerances.STANDARD_ERRORS:.2f} standard errors of {float(standard_error):.2g}"
    if isinstance(expected, Figure):
        slack += expected.unit / 2
        _require(_against(expected, measured, expected.low - slack, expected.high + slack, what, why))
    else:
        _require(_between(measured, expected - slack, expected + slack, what, why))


def _count(conditions: list[Condition], quorum: Fraction, branch: Condition | None) -> None:
    """Record each condition's seeds. A seed counts if it meets them all."""
    case = evidence.current()
    if any(len(each.values) != len(case.seeds) for each in [*conditions, *filter(None, [branch])]):
        raise ValueError(f"{conditions[0].what}: expected one value for each of {len(case.seeds)} seeds")
    counted = np.ones(len(case.seeds), dtype=bool)
    if branch:  # a seed that diverged is in no branch, and must not vanish from the count
        counted = branch.met | ~np.isfinite(branch.values)
    met = [each.met & np.isfinite(each.values) for each in conditions]
    showing, total = int(np.all(met, axis=0)[counted].sum()), int(counted.sum())
    tally = f"{showing} of {total} seeds; {tolerances.seeds_needed(total, quorum)} needed"
    tally += f" (all {len(conditions)} conditions at once)" if len(conditions) > 1 else ""
    tally += f" (branch: {branch.what}, {total} of {len(counted)} seeds)" if branch else ""
    for condition, shown in zip(conditions, met, strict=True):
        values = condition.values[counted]
        check = condition.as_check(0)
        if len({*condition.low}) > 1 or len({*condition.high}) > 1:  # each seed has a limit of its own
            limits = np.where(np.isfinite(condition.low), condition.low, condition.high)
            check["passing"] = None
            check["tolerance"] += f", which is per seed (median {evidence.median(limits):.4g})"
        check["verdict"] = tolerances.count_seeds(showing, total, quorum)
        check["measured"] = evidence.median(values)
        check["seeds"] = np.asarray(case.seeds)[counted].tolist()
        check["values"], check["shown"] = values.tolist(), shown[counted].tolist()
        check["tally"], check["cases"] = tally, 1
        if quorum == tolerances.ANECDOTE_QUORUM:
            check["anecdote"] = True
        case.checks.append(check)


def _count_figure(
    figure: Figure, values: Any, quantity: Quantity, what: str, quorum: Fraction, branch: Condition | None
) -> None:
    low, high = quantity.around(figure.low, figure.high)
    condition = _against(figure, values, low, high, what, str(quantity))
    if not _passed_over(condition):
        _count([condition], quorum, branch)


def trained(
    figure: Figure, values: Any, quantity: Quantity, what: str, *, branch: Condition | None = None
) -> None:
    """At least half of the seeds, or of those in the `branch`, come within tolerance of the figure."""
    _count_figure(figure, values, quantity, what, tolerances.FIGURE_QUORUM, branch)


def plausible(
    figure: Figure, values: Any, quantity: Quantity, what: str, *, branch: Condition | None = None
) -> None:
    """Some seed comes within tolerance of a figure that the text gives for one seed of its own."""
    _count_figure(figure, values, quantity, what, tolerances.ANECDOTE_QUORUM, branch)


def conclusion(first: Condition, *more: Condition, branch: Condition | None = None) -> None:
    """At least four seeds in five meet all the conditions."""
    _count([first, *more], tolerances.CONCLUSION_QUORUM, branch)


def sometimes(first: Condition, *more: Condition) -> None:
    """Some seed meets all the conditions, as the text says that one of its own did."""
    _count([first, *more], tolerances.ANECDOTE_QUORUM, None)


def control(name: str, first: Condition, *more: Condition) -> None:
    """Show that a threshold of ours can fail: put to it something, here named, that should not pass.

    If half of the control's values meet all the conditions, the test tells nothing apart, and is an `error`.
    """
    __tracebackhide__ = True
    conditions = [first, *more]
    # A control that diverged has not been seen to fail.
    passes = np.all([each.met | np.isnan(each.values) for each in conditions], axis=0)
    count = f"{passes.sum()} of {passes.size}"
    if 2 * passes.sum() >= passes.size:
        raise ValueError(f"{first.what}: the control ({name}) should fail this test, yet {count} pass it")
    for condition in conditions:
        check = condition.as_check(int(np.argsort(condition.values)[len(condition.values) // 2]))
        check["verdict"], check["control"], check["cases"] = "holds", name, 1
        check["tolerance"] += f"; {count} pass"
        evidence.current().checks.append(check)


def needs(condition: str, counterexample: Callable[[], object]) -> None:
    """Make the claim `qualified`: it held under a `condition` that the text omits.

    `counterexample` makes the claim's comparison where the condition is not met, and must be refuted.
    One that counts seeds must fall short. If on these seeds it does not, the claim is left unqualified.
    """
    __tracebackhide__ = True
    case = evidence.current()
    without = evidence.Evidence(case.seeds, is_counterexample=True)
    with evidence.collecting(without), suppress(Refuted):
        counterexample()
    if without.verdict not in AGAINST:
        if without.checks and all("tally" in check for check in without.checks):
            return
        raise ValueError(f"the counterexample does not show that this is needed: {condition}")
    check = min(without.deciding, key=lambda each: sum(each.get("shown", [])))
    check["verdict"], check["what"] = "qualified", f"without the condition: {check['what']}"
    case.checks.append(check)
    case.condition = condition


def leads_there(pointers: Pointing) -> None:
    """Each section that a sentence points to holds its subject. A dangling pointer is only a note."""
    __tracebackhide__ = True
    evidence.current().passed_over |= not pointers.live
    for label, subject in pointers.live:
        home = section_name(pointers.found_in[subject])
        what = f"{section_name(label)} holds {subject}, which stands in {home}"
        _require(_between(pointers.holds(label, subject), 1, 1, what, "1 is yes, and 0 is no"))
