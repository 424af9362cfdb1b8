"""The one table of tolerances."""

import dataclasses
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

FLOAT64 = 1e-9  # an identity's allowance for rounding, relative to max(1, |value|)
ABOUT = 0.2  # how far, relatively, an exact figure printed with "about" may be off

# Bonferroni: a suite of true sampled claims raises a false alarm on at most 1% of seeds.
FALSE_ALARMS, SAMPLED_CHECKS = 0.01, 100
STANDARD_ERRORS = NormalDist().inv_cdf(1 - FALSE_ALARMS / SAMPLED_CHECKS / 2)


@dataclass(frozen=True)
class Quantity:
    """A tolerance: a kind of value, and how far one may fall from its target. The widest size counts."""

    name: str
    absolute: float = 0.0
    relative: float = 0.0
    factor: float = 1.0
    reason: str = ""
    is_share: bool = False  # The report shows its values as percentages.

    def around(self, low: Any, high: Any) -> tuple[Any, Any]:
        """Give the least and the most that agree with a target from `low` to `high`, which may be arrays."""
        return self._lowest(low), -self._lowest(-high)

    def _lowest(self, target: Any) -> Any:
        import numpy as np  # `lecture-audit check` loads this module, and starts without numpy.

        slack = np.maximum(self.absolute, self.relative * np.abs(np.where(np.isfinite(target), target, 0)))
        return np.minimum(target - slack, np.minimum(target / self.factor, target * self.factor))

    def overridden(self, reason: str, **sizes: Any) -> "Quantity":
        """Give another tolerance for one claim. The report shows the reason."""
        return dataclasses.replace(self, reason=reason, **sizes)

    def __post_init__(self) -> None:
        """Make each size a plain float, as it may come from numpy and has to be stored."""
        for size in ("absolute", "relative", "factor"):
            object.__setattr__(self, size, float(getattr(self, size)))


LARGE_SHARE = Quantity("a large share", absolute=0.10, is_share=True)
MAGNITUDE = Quantity("an error, distance, gradient or small share", factor=2)
POSITION = Quantity("a position or slope", absolute=0.05, relative=0.05)
COUNT = Quantity("a count")


def usual_quantity(typical: float, is_share: bool) -> Quantity:
    """Give the tolerance for a trained value of which nobody has said what it is."""
    return LARGE_SHARE if is_share and typical >= 0.25 else MAGNITUDE
