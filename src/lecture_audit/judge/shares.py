"""The rule that turns the share of runs that show a claim into its verdict."""

from dataclasses import dataclass

from scipy.special import betaincinv

from lecture_audit.model.verdicts import Verdict

CONFIDENCE = 0.9
MOST_SEEDS = 64  # A verdict that is still unsettled on this many of the audit's own seeds stands.
UNSTATED_SEEDS = 5  # A range or a summary is taken to be over this many seeds, if the text does not say.


@dataclass(frozen=True)
class Bands:
    """The shares at which a verdict changes."""

    holds: float  # from this share up
    seed_dependent: float  # and from this one up; below it the claim is not reproduced

    def verdict(self, share: float) -> Verdict:
        if share >= self.holds:
            return "holds"
        return "seed-dependent" if share >= self.seed_dependent else "not-reproduced"


CONCLUSION = Bands(4 / 5, 1 / 10)
FIGURE = Bands(1 / 2, 1 / 10)
ANECDOTE = Bands(1 / 10, 1 / 10)  # The text speaks of one seed, which has to be a plausible draw from ours.


def all_among(seeds: int) -> Bands:
    """Give the bands for what the text says of all its seeds: one set of that many in ten must show it."""
    return Bands(max(FIGURE.holds, ANECDOTE.holds ** (1 / seeds)), FIGURE.seed_dependent)


def one_among(seeds: int | None, runs: int) -> Bands:
    """Give the bands for what the text says of one of its seeds: one set of that many in ten must have one.

    A text that does not say how many it had may have had as many as our `runs`, so one of those is enough.
    """
    least = 1 - (1 - ANECDOTE.holds) ** (1 / (seeds or UNSTATED_SEEDS))
    least = least if seeds else min(least, 1 / runs)
    return Bands(least, least)


@dataclass(frozen=True)
class Share:
    """The share of runs that show a claim, with its interval."""

    value: float
    low: float  # of its interval
    high: float
    bands: Bands

    @classmethod
    def counted(cls, showing: float, runs: int, bands: Bands) -> "Share":
        """Give the share of a count. The interval is Clopper and Pearson's, which is exact."""
        tail = (1 - CONFIDENCE) / 2
        low = betaincinv(showing, runs - showing + 1, tail) if showing else 0
        high = betaincinv(showing + 1, runs - showing, 1 - tail) if showing < runs else 1
        return cls(showing / runs if runs else 0.0, float(low), float(high), bands)

    @property
    def verdict(self) -> Verdict:
        return self.bands.verdict(self.value)

    @property
    def ends(self) -> tuple[Verdict, Verdict]:
        """The verdicts at the two ends of the interval. If they are the same, the verdict is settled."""
        return self.bands.verdict(self.low), self.bands.verdict(self.high)


def more_seeds(verdict: Verdict, at_best: Verdict, seeds: int, must_hold: bool = False) -> int | None:
    """Give how many seeds to judge on next, if the verdict would fail and its interval allows a pass."""
    failing = ["refuted", "not-reproduced", *(["seed-dependent"] if must_hold else [])]
    is_in_doubt = verdict in failing and at_best not in failing
    return min(2 * seeds, MOST_SEEDS) if is_in_doubt and 0 < seeds < MOST_SEEDS else None
