"""The comparisons that count runs. None of them ends a test: the claim gets the worst of their verdicts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from lecture_audit.judge import evidence, shares
from lecture_audit.judge.conditions import Condition, Floats, against, floats, median, reaching_the_ends
from lecture_audit.judge.evidence import Tally
from lecture_audit.judge.pooling import pooled
from lecture_audit.judge.shares import Bands, Share
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Check, CountedRun
from lecture_audit.tolerances import MAGNITUDE, Quantity

RESAMPLES = 200


def _check(condition: Condition, rows: Sequence[int]) -> Check:
    """Give the evidence of a condition on the runs with these indices."""
    seeds, values, references = evidence.current().seeds, condition.values, condition.references
    passes = condition.met & np.isfinite(values)
    own_targets = not np.allclose(references[rows], references[0], rtol=1e-3, atol=0)
    runs = [
        CountedRun(
            value=float(values[row]),
            passes=bool(passes[row]),
            seed=seeds[row] if row < len(seeds) else None,
            target=float(references[row]) if own_targets else None,
        )
        for row in rows
    ]
    check = replace(condition.as_check(0), measured=median(values[rows]), runs=runs, cases=1)
    return replace(check, target=None, limits=None) if own_targets else check


@np.errstate(invalid="ignore")
def _share_of_summary(figure: Figure, near_it: Condition, check: Check) -> Share:
    """Give the share for a printed median, mean or mean ± sd, and put our own statistic in its check.

    It holds if our statistic is within tolerance. The share says how often another set of runs would be, of
    as many seeds as the text's: such sets are drawn from ours.
    """
    check.summary = figure.statistic or "mean"
    # A run that diverged counts against.
    values = np.where(np.isfinite(near_it.values), near_it.values, np.inf)
    if not values.size:
        return Share.counted(0, 0, shares.FIGURE)
    statistic = np.median if check.summary == "median" else np.mean
    check.measured = float(statistic(values))
    check.sd = None if figure.spread is None else float(values.std())

    def agrees(sets: Floats) -> Any:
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
    return Share.counted(share * len(values), len(values), shares.FIGURE)


def _count(conditions: Sequence[Condition], bands: Bands, branch: Condition | None = None) -> None:
    """Judge one comparison, of pooled conditions. A run shows it if it meets them all."""
    case, first = evidence.current(), conditions[0]
    # The record's runs count only if it has every one of the conditions.
    total = min(len(each.values) for each in [*conditions, *filter(None, [branch])])
    # A run that diverged is in no branch, and must not vanish from the count.
    counted = (branch.met | ~np.isfinite(branch.values))[:total] if branch else np.ones(total, dtype=bool)
    shown = np.all([counted, *((each.met & np.isfinite(each.values))[:total] for each in conditions)], axis=0)
    ours = case.pooled_runs  # The runs after these are the design's.
    rows, showing = np.flatnonzero(counted[:ours]).tolist(), int(shown[:ours].sum())

    checks = [_check(each, rows) for each in conditions]
    share = Share.counted(showing, len(rows), bands)
    if first.figure and (first.figure.statistic or first.figure.spread is not None) and not first.of_an_end:
        share = _share_of_summary(first.figure, first.put_to(first.values[rows]), checks[0])
    for check in checks:
        check.verdict, check.showing, check.needed = share.verdict, showing, share.bands.holds
        check.branch = branch.what if branch else ""
    case.checks += checks
    design = (shown[ours:], counted[ours:]) if total > ours else None
    case.tallies.append(Tally(share, checks[0], shown[: len(case.seeds)], design))


def conclusion(first: Condition, *more: Condition, branch: Condition | None = None) -> None:
    """Ask that at least four runs in five meet all the conditions."""
    _count([pooled(each) for each in (first, *more)], shares.CONCLUSION, pooled(branch) if branch else None)


def sometimes(first: Condition, *more: Condition) -> None:
    """Ask that at least one run in ten meets all the conditions, as the text says that one of its own did."""
    _count([pooled(each) for each in (first, *more)], shares.ANECDOTE)


def trained(
    figure: Figure,
    values: Any,
    quantity: Quantity,
    what: str,
    *,
    branch: Condition | None = None,
    among: Any = None,
    bands: Bands = shares.FIGURE,
) -> None:
    """Ask that at least half of the runs, or of those in the `branch`, come within tolerance of the figure.

    A median or a mean ± sd is judged as that statistic of our runs. A range must also be tight. If it spans
    something other than seeds, such as checkpoints, `among` has a row of those values for each seed.
    `bands` is for `plausible`, which asks the same of fewer runs.
    """
    case = evidence.current()
    least = most = condition = pooled(against(figure, values, quantity, what))
    branch = pooled(branch) if branch else None
    if among is not None:
        least = pooled(against(figure, floats(among).min(1), quantity, "least value"))
        most = pooled(against(figure, floats(among).max(1), quantity, "greatest value"))
    if case.passes_over(figure):
        return
    ends = reaching_the_ends(figure, least.values, most.values, quantity, what)
    if ends and figure.seeds and bands is shares.FIGURE:
        bands = shares.all_among(figure.seeds)
    _count([condition], bands, branch)
    for end in ends:
        _count([end], shares.one_among(figure.seeds, case.pooled_runs), branch)


def plausible(
    figure: Figure, values: Any, quantity: Quantity, what: str, *, branch: Condition | None = None
) -> None:
    """Ask that one run in ten comes within tolerance of a figure that the text gives for one seed."""
    trained(figure, values, quantity, what, branch=branch, bands=shares.ANECDOTE)


def control(name: str, first: Condition, *more: Condition) -> None:
    """Show that a threshold of ours can fail: put to it something, here named, that should not pass.

    If half of the control's values meet all the conditions, the test tells nothing apart, and is an `error`.
    """
    __tracebackhide__ = True
    case, conditions = evidence.current(), [first, *more]
    tried, total = conditions, None
    if case.seeds and all(len(each.values) == len(case.seeds) for each in conditions):
        tried = [pooled(each) for each in conditions]
        total = min(case.pooled_runs, *(len(each.values) for each in tried))
    # A control that diverged has not been seen to fail.
    passes = np.all([(each.met | np.isnan(each.values))[:total] for each in tried], axis=0)
    showing = int(passes.sum())
    if 2 * showing >= passes.size and not case.surveying:
        fault = f"should fail this test, yet {showing} of {passes.size} pass it"
        raise ValueError(f"{first.what}: the control ({name}) {fault}")
    for condition in conditions:
        check = condition.as_check(int(np.argsort(condition.values)[len(condition.values) // 2]))
        case.checks.append(replace(check, verdict="holds", control=name, showing=showing, cases=passes.size))
