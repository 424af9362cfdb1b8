"""A printed median, mean or mean ± sd, judged as that statistic of our runs.

It holds if our statistic is within tolerance. Resampling our runs shows how often another set would be.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecture_audit.judge import shares
from lecture_audit.judge.conditions import Condition, Floats
from lecture_audit.judge.shares import Share
from lecture_audit.ledger.figure import Figure
from lecture_audit.tolerances import MAGNITUDE

RESAMPLES = 200


@dataclass(frozen=True)
class Summary:
    share: Share
    fields: dict[str, Any]  # what its check says in place of a count of runs


def judged(figure: Figure, values: Floats, near_the_figure: Condition) -> Summary:
    name = figure.statistic or "mean"
    if not values.size:
        return Summary(Share(0, 0, 1, shares.FIGURE), {"summary": name})
    values = np.where(np.isfinite(values), values, np.inf)  # A run that diverged counts against the figure.
    statistic, random = np.median if name == "median" else np.mean, np.random.default_rng(0)

    def agrees(samples: Floats) -> NDArray[np.bool_]:
        """Of each row of runs."""
        centres = statistic(samples, axis=1)
        met = near_the_figure.put_to(centres, 0).met & np.isfinite(centres)
        if figure.spread is None:
            return met
        rounding = figure.spread_unit / 2
        low, high = MAGNITUDE.around(max(0, figure.spread - rounding), figure.spread + rounding)
        with np.errstate(invalid="ignore"):
            return met & (low <= samples.std(1)) & (samples.std(1) <= high)

    def resampled(runs: Floats) -> Floats:
        return random.choice(runs, (RESAMPLES, len(runs)))

    share = float(agrees(resampled(values)).mean())
    # Our own statistic decides whether it holds, even where the resamples fall just the other way.
    half = shares.FIGURE.holds
    share = max(share, half) if agrees(values[None])[0] else min(share, half - 1 / RESAMPLES)
    tail = (1 - shares.CONFIDENCE) / 2
    low, high = np.quantile([agrees(resampled(each)).mean() for each in resampled(values)], [tail, 1 - tail])

    measured = float(statistic(values))
    words = f"the {name} of our {len(values)} runs is {measured:.4g}"
    if figure.spread is not None:
        with np.errstate(invalid="ignore"):
            words += f", and their σ is {values.std():.2g}, which may be a factor of 2 off"
    interval = min(share, float(low)), max(share, float(high))
    return Summary(
        Share(share, *interval, shares.FIGURE), {"summary": name, "measured": measured, "tally": words}
    )
