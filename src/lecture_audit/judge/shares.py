"""What some runs say of a claim: the share of them that show it, or a summary of their values."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from lecture_audit.judge.conditions import Condition
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.verdicts import Verdict
from lecture_audit.tolerances import MAGNITUDE, Quantity

FIGURE, CONCLUSION = 1 / 2, 4 / 5  # the shares of runs from which each holds
SOMETIMES = 1 / 10  # From this share up to those a claim is seed-dependent, and below it not reproduced.
TAIL, FAR_TAIL = 0.05, 0.001  # what an interval leaves out on each side, and what a wide one does
UNSTATED_SEEDS = 5  # A range or a summary is taken to be over this many seeds, if the text does not say.
SUMMARY_TAIL, RESAMPLES = 0.005, 2000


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
    tolerance: Quantity | None = None  # the one that decided a summary's verdict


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
def summary(near_it: Condition) -> Estimate:
    """Give our median or mean for one that the text prints.

    The printed one must be what another set of runs could give, of as many seeds as the text's. To learn
    what they could, ours are resampled. It must be within the usual tolerance too, however few ours are.
    """
    figure = near_it.figure
    assert figure
    # A run that diverged counts against, and so does having none.
    values = np.where(np.isfinite(near_it.values), near_it.values, inf) if near_it.values.size else [inf]
    statistic, random = np.median if figure.statistic == "median" else np.mean, np.random.default_rng(0)
    ours, resampled = float(statistic(values)), random.choice(values, (RESAMPLES, len(values)))
    picks = random.integers(len(values), size=(RESAMPLES, min(figure.seeds or UNSTATED_SEEDS, 1000)))
    theirs = statistic(np.take_along_axis(resampled, picks, 1), axis=1)

    def agrees(tolerance: Quantity) -> bool:
        tolerance = tolerance if near_it.relation == "=" else near_it.tolerance  # A bound has no slack.
        return bool(np.isfinite(ours) and replace(near_it, tolerance=tolerance).put_to(ours).met[0])

    def sampling_error(tail: float, widening: float) -> Quantity:
        end = np.quantile(theirs, 1 - tail if figure.low > ours else tail, method="nearest")
        name = f"what sampling explains in a {figure.statistic or 'mean'}"
        return Quantity(name, absolute=widening * abs(end - ours) + figure.unit / 2)

    # Few runs understate how far a summary moves, so Student's t widens it.
    sampling = sampling_error(
        SUMMARY_TAIL, stdtrit(max(len(values) - 1, 1), SUMMARY_TAIL) / ndtri(SUMMARY_TAIL)
    )
    verdict: Verdict = "holds" if agrees(near_it.tolerance) else "seed-dependent"
    if not (agrees(sampling) and _has_the_spread(figure, float(np.std(values)))):
        verdict = "not-reproduced"
    is_thin = verdict == "holds" and not agrees(sampling_error(TAIL, widening=1))
    low, high = np.quantile(statistic(resampled, axis=1), [TAIL, 1 - TAIL], method="nearest")
    points_to = "seed-dependent" if is_thin else verdict
    deciding = near_it.tolerance if verdict == "seed-dependent" else sampling
    return Estimate(ours, (low, high), (-inf, inf), verdict, (verdict, verdict), "holds", points_to, deciding)


def _has_the_spread(figure: Figure, ours: float) -> bool:
    """Say whether our σ is within a factor of 2 of a figure's ±, if it has one."""
    if figure.spread is None:
        return True
    rounding = figure.spread_unit / 2
    least, most = MAGNITUDE.around(max(0, figure.spread - rounding), figure.spread + rounding)
    return bool(least <= ours <= most)
