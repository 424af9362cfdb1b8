"""What some runs say of a claim: the share of them that show it, or a summary of their values."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from lecture_audit.judge.conditions import Condition, Floats
from lecture_audit.model.verdicts import Verdict
from lecture_audit.tolerances import MAGNITUDE, Quantity

FIGURE, CONCLUSION = 1 / 2, 4 / 5  # the shares of runs from which each holds
SOMETIMES = 1 / 10  # From this share up to those a claim is seed-dependent, and below it not reproduced.
TAIL, FAR_TAIL = 0.05, 0.001  # what an interval leaves out on each side, and what a wide one does
UNSTATED_SEEDS = 5  # A range or a summary is taken to be over this many seeds, if the text does not say.
SUMMARY_TAIL, RESAMPLES = 0.005, 4000


@dataclass(frozen=True)
class Estimate:
    """A share or a summary of some runs, with how far sampling may have moved it."""

    value: float
    interval: tuple[float, float]  # 90%
    wide: tuple[float, float]  # 99.8%, for deciding before all the seeds have been trained
    verdict: Verdict
    ends: tuple[Verdict, Verdict]  # the verdicts at the two ends of the interval
    at_very_best: Verdict  # the verdict at the high end of the wide interval
    points_to: Verdict  # the verdict, unless it holds on too few runs to be trusted


def share(showing: int, runs: int, needed: float) -> Estimate:
    """Give the share of a count, where the claim holds from `needed`. Its intervals are Clopper–Pearson's."""

    def verdict(share: float) -> Verdict:
        return "holds" if share >= needed else "seed-dependent" if share >= SOMETIMES else "not-reproduced"

    def interval(tail: float) -> tuple[float, float]:
        low = betaincinv(showing, runs - showing + 1, tail) if showing else 0
        high = betaincinv(showing + 1, runs - showing, 1 - tail) if showing < runs else 1
        return float(low), float(high)

    value, (low, high), wide = showing / runs if runs else 0.0, interval(TAIL), interval(FAR_TAIL)
    # A figure that a fifth of all runs show is shown by three of five in 6% of audits, so that is too few.
    is_thin = FIGURE <= value < CONCLUSION and low < FIGURE / 2
    points_to = "seed-dependent" if is_thin else verdict(value)
    ends = verdict(low), verdict(high)
    return Estimate(value, (low, high), wide, verdict(value), ends, verdict(wide[1]), points_to)


def all_among(seeds: int) -> float:
    """Give the share needed for what the text says of all its seeds: one set of that many in ten shows it."""
    return max(FIGURE, SOMETIMES ** (1 / seeds))


def reaching(showing: int, runs: int, seeds: int | None) -> Estimate:
    """Give the share of runs that reach one end of a range: one set of the text's `seeds` in ten has one.

    A text that does not say how many it had may have had as many as we have, so one run is then enough.
    That five seeds lack so rare a run says nothing against the record, so the interval is left open.
    """
    needed = 1 - (1 - SOMETIMES) ** (1 / (seeds or UNSTATED_SEEDS))
    return replace(share(showing, runs, needed if seeds else min(needed, 1 / max(runs, 1))), interval=(0, 1))


@np.errstate(invalid="ignore")
def summary(near_it: Condition) -> tuple[Estimate, Quantity]:
    """Give our median or mean for one that the text prints, and the tolerance that decides between them.

    The printed one must be what another set of runs could give, of as many seeds as the text's. To learn
    what they could, ours are resampled. It must be within the usual tolerance too, however few ours are.
    """
    figure, tolerance = near_it.figure, near_it.tolerance
    assert figure
    values = np.where(np.isfinite(near_it.values), near_it.values, inf)  # A diverged run counts against.
    values = values if values.size else np.array([inf])
    statistic, random = np.median if figure.statistic == "median" else np.mean, np.random.default_rng(0)
    ours, resampled = float(statistic(values)), random.choice(values, (RESAMPLES, len(values)))

    def middle(sets: Floats, tail: float) -> tuple[float, float]:
        """Give the middle of the sets' statistics. Few runs understate it, so Student's t widens it."""
        widening = stdtrit(max(len(values) - 1, 1), tail) / ndtri(tail)
        low, high = np.quantile(statistic(sets, axis=1), [tail, 1 - tail], method="nearest")
        return ours + widening * (low - ours), ours + widening * (high - ours)

    is_close = is_possible = bool(np.isfinite(ours) and near_it.put_to(ours).met[0])
    if near_it.relation == "=":
        picks = random.integers(len(values), size=(RESAMPLES, min(figure.seeds or UNSTATED_SEEDS, 1000)))
        low, high = middle(np.take_along_axis(resampled, picks, 1), SUMMARY_TAIL)
        reach = (high - ours if figure.low > ours else ours - low) + figure.unit / 2
        sampling = Quantity(f"what sampling explains in a {figure.statistic or 'mean'}", absolute=reach)
        is_possible = bool(np.isfinite(ours) and replace(near_it, tolerance=sampling).put_to(ours).met[0])
        tolerance = tolerance if is_possible and not is_close else sampling
    if figure.spread is not None:
        rounding = figure.spread_unit / 2
        least, most = MAGNITUDE.around(max(0, figure.spread - rounding), figure.spread + rounding)
        is_possible &= bool(least <= values.std() <= most)
    verdict: Verdict = "not-reproduced" if not is_possible else "holds" if is_close else "seed-dependent"
    ends = verdict, verdict
    return Estimate(ours, middle(resampled, TAIL), (-inf, inf), verdict, ends, "holds", verdict), tolerance
