"""A printed median, mean or mean ± sd, judged as that statistic of our runs."""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from lecture_audit.judge import shares
from lecture_audit.judge.conditions import Condition, Floats
from lecture_audit.judge.shares import Share
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Check
from lecture_audit.tolerances import MAGNITUDE

RESAMPLES = 200


@np.errstate(invalid="ignore")
def judged(figure: Figure, near_it: Condition, check: Check) -> tuple[Share, Check]:
    """Give the share for a summary, and its check with our statistic in it.

    It holds if our statistic is within tolerance. The share says how often another set of runs would be, of
    as many seeds as the text's: such sets are drawn from ours.
    """
    check = replace(check, summary=figure.statistic or "mean")
    values = np.where(
        np.isfinite(near_it.values), near_it.values, np.inf
    )  # A run that diverged counts against.
    if not values.size:
        return Share.counted(0, 0, shares.FIGURE), check
    statistic = np.median if check.summary == "median" else np.mean

    def agrees(sets: Floats) -> NDArray[np.bool_]:
        """Say, for each row of runs, whether it gives the printed figure."""
        centres = statistic(sets, axis=1)
        met = near_it.put_to(centres).met & np.isfinite(centres)
        if figure.spread is None:
            return met
        rounding = figure.spread_unit / 2
        low, high = MAGNITUDE.around(max(0, figure.spread - rounding), figure.spread + rounding)
        return met & (low <= sets.std(1)) & (sets.std(1) <= high)

    sets = np.random.default_rng(0).choice(values, (RESAMPLES, figure.seeds or shares.UNSTATED_SEEDS))
    # A median that many single runs come near is no less likely than one of them would be as a figure.
    share, half = float(max(agrees(sets).mean(), agrees(values[:, None]).mean())), shares.FIGURE.holds
    # Our own statistic decides whether it holds, even where the drawn sets fall just the other way.
    share = max(share, half) if agrees(values[None])[0] else min(share, half - 1 / RESAMPLES)
    check.measured, check.sd = (
        float(statistic(values)),
        None if figure.spread is None else float(values.std()),
    )
    return Share.counted(share * len(values), len(values), shares.FIGURE), check
