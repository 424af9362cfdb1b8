"""A condition: measured values, each held against a target, with a tolerance."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, nan
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Check, Relation
from lecture_audit.tolerances import FLOAT64, Quantity

Floats = NDArray[np.float64]
Ordering = Literal["<", "<=", ">", ">="]
NO_TOLERANCE = Quantity("")


def floats(values: Any) -> Floats:
    """Give numbers, an array or a CPU tensor as an array of float64."""
    return np.asarray(values.detach() if hasattr(values, "detach") else values, dtype=np.float64)


def median(values: Any) -> float:
    """Give the median of the values that are not NaN, or NaN if there is none."""
    return nan if np.isnan(floats(values)).all() else float(np.nanmedian(floats(values)))


@dataclass
class Condition:
    """Measured values, and how each should stand to its reference or to a printed figure."""

    what: str
    values: Any  # These and the references become flat arrays of one length.
    relation: Relation
    references: Any  # what each value is compared with, unless there is a `target`
    tolerance: Quantity = NO_TOLERANCE  # "<" and ">" have to clear it, and the other relations may use it
    target: tuple[float, float] | None = None  # the two ends of a printed figure
    figure: Figure | None = None
    percent: bool = False  # The values are shares.
    compared_with: str = ""  # what the references are, in words
    of_an_end: bool = False  # It only asks whether the values reach one end of a printed range.

    def __post_init__(self) -> None:
        both = np.broadcast_arrays(floats(self.values), floats(self.references))
        self.values, self.references = (each.ravel() for each in both)

    @cached_property
    def limits(self) -> list[Floats]:
        """The least and the most that pass, for each value."""
        below, above = self.tolerance.around(*(self.target or (self.references, self.references)))
        one_sided = {"<": (-inf, below), "<=": (-inf, above), ">": (above, inf), ">=": (below, inf)}
        return [
            np.broadcast_to(end, self.values.shape) for end in one_sided.get(self.relation, (below, above))
        ]

    @cached_property
    def met(self) -> NDArray[np.bool_]:
        """Whether each value passes. NaN never does."""
        low, high = self.limits
        above = low < self.values if self.relation == ">" else low <= self.values
        below = self.values < high if self.relation == "<" else self.values <= high
        return above & below

    def put_to(self, values: Any, references: Any = 0) -> "Condition":
        """Give the same condition on other values."""
        return replace(self, values=values, references=references)

    def as_check(self, at: int) -> Check:
        """Give the evidence of the value at this index."""
        figure, (low, high) = self.figure, self.limits
        return Check(
            what=self.what,
            verdict="holds" if self.met[at] else "refuted",
            measured=float(self.values[at]),
            relation=self.relation,
            target=self.target or (float(self.references[at]), float(self.references[at])),
            tolerance=self.tolerance,
            limits=(float(low[at]), float(high[at])),
            figure=figure.id if figure else None,
            printed=figure.text if figure else None,
            percent=figure.text.endswith(("%", "％")) if figure else self.percent,
            cases=len(self.values),
            of_an_end=self.of_an_end,
            compared_with=self.compared_with,
        )


def against(figure: Figure, values: Any, tolerance: Quantity, what: str) -> Condition:
    """Give the condition that values agree with a printed figure. A bound has no tolerance but rounding."""
    if figure.sense not in ("at most", "at least"):
        return Condition(what, values, "=", 0, tolerance, (float(figure.low), float(figure.high)), figure)
    relation: Relation
    if figure.sense == "at most":
        bound, relation = float(figure.high), "<" if figure.strict else "<="
    else:
        bound, relation = float(figure.low), ">" if figure.strict else ">="
    return Condition(
        what, values, relation, 0, Quantity("float64 rounding", relative=FLOAT64), (bound, bound), figure
    )


def reaching_the_ends(
    figure: Figure, least: Any, most: Any, tolerance: Quantity, what: str
) -> list[Condition]:
    """Give the conditions under which a printed range is tight: our values come as low, and as high.

    A figure that is no range has none. Nor has a bound, or one vague quantity such as "a few thousand".
    """
    if figure.low == figure.high or figure.sense not in ("equal", "about") or figure.vague:
        return []
    low, high = map(float, figure.inner_ends or (figure.low, figure.high))
    name = f"{what}, against the range's"
    return [
        Condition(f"{name} low end", least, "<=", 0, tolerance, (low, low), figure, of_an_end=True),
        Condition(f"{name} high end", most, ">=", 0, tolerance, (high, high), figure, of_an_end=True),
    ]


def compare(
    left: Any, relation: Ordering, right: Any, what: str, *, to: str = "", percent: bool = False
) -> Condition:
    """Give an ordering, as a condition for `conclusion` or for a figure's `branch`.

    `what` names the left side for the report, and `to` the right side if that differs from run to run.
    With `percent`, the report shows the values as percentages.
    """
    if relation not in ("<", "<=", ">", ">="):
        raise ValueError(f"{what}: an ordering is <, <=, > or >=, not {relation!r}")
    return Condition(what, left, relation, right, percent=percent, compared_with=to)


def near(values: Any, target: Any, quantity: Quantity, what: str, *, to: str = "") -> Condition:
    """Give closeness to a value of ours, as a condition for `conclusion`. `to` is as for `compare`."""
    return Condition(what, values, "=", target, quantity, percent=quantity.is_share, compared_with=to)
