"""The small plot of a trained check: histograms of its own and recorded runs, over the range that passes."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from operator import sub, truediv
from statistics import median

from msgspec.structs import replace

from lecture_audit.model.schema import Check, CountedRun
from lecture_audit.model.wording import amount

WIDTH, MARGIN = 360, 12  # of the drawing, in its own units
BLOCK, TALLEST = 8, 64  # A run is a square block, which is flattened if its pile would be taller than this.
LABEL = 24  # the room above a row for its label


@dataclass(frozen=True)
class Row:
    """The runs of one origin."""

    label: str
    top: int
    floor: int
    blocks: dict[str, str]  # an SVG path for each class of block: "showing", "missing" or "faulty"


@dataclass(frozen=True)
class Strip:
    rows: list[Row]
    band: list[float]  # the ends of the range that passes, if all runs share it
    target: list[float]  # the ends of the printed figure
    ends: list[str]  # the values at the two ends of the line
    log: bool
    relative: str  # If each run has a limit of its own, it is drawn "less" or "divided by" that limit.


def _row(name: str, runs: list[CountedRun], position: Callable[[float], float], top: int) -> Row:
    """Pile up some runs below `top`. One whose value is not finite is counted, but has no block."""
    drawn = sorted((run for run in runs if math.isfinite(run.value)), key=lambda run: (run.passes, run.fault))
    columns = [int(position(run.value) // BLOCK) for run in drawn]
    most = max(Counter(columns).values(), default=1)
    rise = min(BLOCK, TALLEST / most)
    floor = top + LABEL + round(rise * most)
    piled: Counter[int] = Counter()
    blocks: dict[str, str] = {}
    for run, column in zip(drawn, columns, strict=True):
        kind = "faulty" if run.fault else "showing" if run.passes else "missing"
        outline = f"M{column * BLOCK} {floor - rise * piled[column]:.1f}v-{rise:.1f}h{BLOCK}v{rise:.1f}z"
        blocks[kind] = blocks.get(kind, "") + outline
        piled[column] += 1
    return Row(f"{name}: {sum(run.passes for run in runs)} of {len(runs)} pass", top, floor, blocks)


def strip(check: Check) -> Strip | None:
    """Give the plot of a check, or None if it has no run to draw."""
    band, target, relative = list(check.limits or ()), list(check.target or ()) if check.printed else [], ""
    runs = check.runs or []
    ended = [run for run in runs if math.isfinite(run.value + (run.target or 0))]
    if not ended:
        return None
    if check.relation != "=" and ended[0].target is not None:
        # A ratio can take a logarithmic scale, where one huge difference would crowd out all the others.
        is_ratio = all(run.value > 0 and (run.target or 0) > 0 for run in ended) and not check.percent
        relative, operation, level = ("divided by", truediv, 1) if is_ratio else ("less", sub, 0)
        runs = [
            replace(run, value=operation(run.value, run.target) if run in ended else math.nan) for run in runs
        ]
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

    rows: list[Row] = []
    for name, is_recorded in (("This audit's runs", False), ("Recorded runs", True)):
        if these := [run for run in runs if (run.seed is None) == is_recorded]:
            rows.append(_row(name, these, position, rows[-1].floor if rows else 0))
    ends = [amount(end, check.percent, 3) for end in (low, high)]
    return Strip(rows, [*map(position, band)], [*map(position, target)], ends, log, relative)
