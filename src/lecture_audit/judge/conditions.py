"""A condition: measured values, each against the range that it should lie in."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lecture_audit import tolerances
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Check
from lecture_audit.tolerances import Quantity

Floats = NDArray[np.float64]
Relation = Literal["<", "<=", ">", ">="]
_EXCLUDED: dict[Relation, Literal["low", "high"]] = {"<": "high", ">": "low"}


def floats(values: Any) -> Floats:
    return np.asarray(values.detach() if hasattr(values, "detach") else values, dtype=np.float64)


def _side_by_side(*arrays: Any) -> list[Floats]:
    return [each.ravel() for each in np.broadcast_arrays(*map(floats, arrays))]


@dataclass(frozen=True)
class Condition:
    what: str
    values: Floats
    references: Floats  # what each value is compared with; 0 where that is a printed figure
    limits: Callable[[Floats], tuple[Any, Any]]  # the lowest and highest value that pass, from the references
    tolerance: str
    figure: Figure | None = None
    excluded: Literal["low", "high", None] = None  # A value on that limit does not pass.
    percent: bool = False  # The values are shares.
    compared_with: str = ""  # what the references are, in words

    @property
    def ends(self) -> list[Floats]:
        return _side_by_side(*self.limits(self.references), self.values)[:2]

    @property
    def met(self) -> NDArray[np.bool_]:
        low, high = self.ends
        above = low < self.values if self.excluded == "low" else low <= self.values
        below = self.values < high if self.excluded == "high" else self.values <= high
        return above & below

    def put_to(self, values: Any, references: Any) -> "Condition":
        """The same condition on other runs."""
        values, references = _side_by_side(values, references)
        return dataclasses.replace(self, values=values, references=references)

    def as_check(self, at: int) -> Check:
        figure = self.figure
        check = Check(
            what=self.what,
            verdict="holds" if self.met[at] else "refuted",
            figure=figure.id if figure else None,
            printed=figure.text if figure else None,
            target=[figure.low, figure.high] if figure else None,
            measured=float(self.values[at]),
            passing=[float(end[at]) for end in self.ends],
            tolerance=self.tolerance,
            cases=len(self.values),
        )
        if self.percent:
            check["percent"] = True
        if self.compared_with:
            check["compared_with"] = self.compared_with
        return check


def between(
    values: Any, low: float, high: float, what: str, tolerance: str, figure: Figure | None = None
) -> Condition:
    values, references = _side_by_side(values, 0)
    return Condition(what, values, references, lambda _: (low, high), tolerance, figure)


def against(figure: Figure, values: Any, low: float, high: float, what: str, why: str) -> Condition:
    """The values lie from `low` to `high`, unless the figure is a bound. A bound has no tolerance."""
    if figure.sense not in ("at most", "at least"):
        return between(values, low, high, what, why, figure)
    upper = figure.sense == "at most"
    bound = figure.high if upper else figure.low
    # Rounding must neither fail a value that lies on the bound, nor pass one that the text rules out.
    inwards = abs(bound) * tolerances.FLOAT64 * (1 if figure.strict else -1)
    low, high = (-inf, bound - inwards) if upper else (bound + inwards, inf)
    why = ("an upper bound" if upper else "a lower bound") + (", itself ruled out" if figure.strict else "")
    condition = between(values, low, high, what, why, figure)
    return dataclasses.replace(condition, excluded="high" if upper else "low") if figure.strict else condition


def _slack(values: Floats, within: float) -> Floats:
    return within * np.maximum(1, np.abs(np.where(np.isfinite(values), values, 0)))


def level_with(values: Any, expected: Any, within: float, what: str, tolerance: str) -> Condition:
    def limits(expected: Floats) -> tuple[Any, Any]:
        return expected - _slack(expected, within), expected + _slack(expected, within)

    values, references = _side_by_side(values, expected)
    return Condition(what, values, references, limits, tolerance)


def compare(
    left: Any,
    relation: Relation,
    right: Any,
    what: str,
    *,
    to: str = "",
    slack: float = 0.0,
    percent: bool = False,
) -> Condition:
    """An ordering, as a condition for `conclusion` or for a figure's `branch`.

    `what` names the left side for the report, and `to` the right side if that differs from run to run.
    With `percent`, the report shows the values as percentages.
    """
    words = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}[relation]

    def limits(right: Floats) -> tuple[Any, Any]:
        allowance = _slack(right, slack)
        return (-inf, right + allowance) if relation.startswith("<") else (right - allowance, inf)

    tolerance = f"{words} the limit" + (f", with {abs(slack):g} for rounding" if slack else "")
    values, references = _side_by_side(left, right)
    condition = Condition(what, values, references, limits, tolerance, excluded=_EXCLUDED.get(relation))
    return dataclasses.replace(condition, percent=percent, compared_with=to)


def near(values: Any, target: Any, quantity: Quantity, what: str, *, to: str = "") -> Condition:
    """Closeness to a value that we computed, as a condition for `conclusion`. `to` is as for `compare`."""

    def limits(target: Floats) -> tuple[Any, Any]:
        return np.vectorize(quantity.around, otypes=[float, float])(target, target)

    values, references = _side_by_side(values, target)
    return Condition(
        what, values, references, limits, str(quantity), percent=quantity.is_share, compared_with=to
    )
