"""The small plot of a trained check: a dot for each run along a line, over the range that passes."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from operator import sub, truediv
from statistics import median

from lecture_audit.model.schema import Check, CountedRun
from lecture_audit.model.wording import amount

WIDTH, MARGIN = 360, 12  # of the drawing, in its own units
FLOOR, HEADROOM, DOT = 42, 34, 8  # Dots that would overlap are piled up from the floor.


@dataclass(frozen=True)
class Strip:
    showing: str  # the dots of the runs that pass, as an SVG path
    missing: str  # and of those that do not
    band: list[float]  # the ends of the range that passes, if all runs share it
    target: list[float]  # the ends of the printed figure
    ends: list[str]  # the values at the two ends of the line
    log: bool
    relative: str  # If each run has a limit of its own, its dot is "less" or "divided by" that limit.


def strip(check: Check) -> Strip | None:
    """Give the plot of a check, or None if it has no run to draw."""
    band, target, relative = list(check.limits or ()), list(check.target or ()) if check.printed else [], ""
    runs = [run for run in check.runs or [] if math.isfinite(run.value + (run.target or 0))]
    if not runs:
        return None
    if check.relation != "=" and runs[0].target is not None:
        # A ratio can take a logarithmic scale, where one huge difference would crowd out all the others.
        is_ratio = all(run.value > 0 and (run.target or 0) > 0 for run in runs) and not check.percent
        relative, operation, level = ("divided by", truediv, 1) if is_ratio else ("less", sub, 0)
        runs = [CountedRun(operation(run.value, run.target), run.passes) for run in runs]
        band = [-math.inf, level] if check.relation.startswith("<") else [level, math.inf]
    finite = [each for each in (*(run.value for run in runs), *band, *target) if math.isfinite(each)]
    low, high = min(finite), max(finite)
    log = low > 0 and high > 30 * low
    scale: Callable[[float], float] = math.log if log else float
    if low < 0 < high and (typical := median(map(abs, finite))) and max(-low, high) > 30 * typical:
        log, scale = True, lambda value: math.asinh(value / typical)  # logarithmic on either side of zero

    def position(value: float) -> float:
        if math.isinf(value):
            return 0 if value < 0 else WIDTH
        along = (scale(value) - scale(low)) / (scale(high) - scale(low)) if high > low else 0.5
        return round(MARGIN + along * (WIDTH - 2 * MARGIN), 1)

    columns = [int(position(run.value) // DOT) for run in runs]
    rise = min(DOT, HEADROOM / max(Counter(columns).values()))
    piled: Counter[int] = Counter()
    dots = {True: "", False: ""}
    for run, column in zip(runs, columns, strict=True):
        dots[run.passes] += f"M{position(run.value)} {FLOOR - rise * piled[column]:.0f}h0"
        piled[column] += 1
    ends = [amount(end, check.percent, 3) for end in (low, high)]
    return Strip(
        dots[True], dots[False], [*map(position, band)], [*map(position, target)], ends, log, relative
    )
