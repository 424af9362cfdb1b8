"""The one table of tolerances."""

import dataclasses
from dataclasses import dataclass
from statistics import NormalDist

FLOAT64 = 1e-9  # an identity's allowance for rounding, relative to max(1, |value|)
ABOUT = 0.2  # how far, relatively, an exact figure printed with "about" may be off

# Bonferroni: a suite of true sampled claims raises a false alarm on at most 1% of seeds.
FALSE_ALARMS, SAMPLED_CHECKS = 0.01, 100
STANDARD_ERRORS = NormalDist().inv_cdf(1 - FALSE_ALARMS / SAMPLED_CHECKS / 2)


@dataclass(frozen=True)
class Quantity:
    """A kind of trained quantity, and how far a seed may fall from the figure."""

    name: str
    absolute: float = 0.0
    relative: float = 0.0
    factor: float = 1.0
    reason: str = ""
    is_share: bool = False  # The report shows its values as percentages.

    def around(self, low: float, high: float) -> tuple[float, float]:
        """The values that count as showing a figure, or a range of them."""
        below = min(low - self._slack(low), low / self.factor, low * self.factor)
        above = max(high + self._slack(high), high / self.factor, high * self.factor)
        return below, above

    def _slack(self, value: float) -> float:
        return max(self.absolute, self.relative * abs(value))

    def overridden(self, reason: str, **tolerance: float) -> "Quantity":
        """Another tolerance for one claim. The report shows the reason."""
        return dataclasses.replace(self, name=self.name, is_share=self.is_share, reason=reason, **tolerance)

    def __str__(self) -> str:
        parts = [f"±{self.absolute:g}"] if self.absolute else []
        parts += [f"±{self.relative:.0%}"] if self.relative else []
        parts += [f"a factor of {self.factor:g}"] if self.factor != 1 else []
        override = f" (overridden: {self.reason})" if self.reason else ""
        return f"{self.name}: {' or '.join(parts) or 'exactly'}{override}"


LARGE_SHARE = Quantity("a large share", absolute=0.10, is_share=True)
MAGNITUDE = Quantity("an error, distance, gradient or small share", factor=2)
POSITION = Quantity("a position or slope", absolute=0.05, relative=0.05)
COUNT = Quantity("a count")
