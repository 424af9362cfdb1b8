"""The comparisons that count runs. None of them ends a test: the claim gets the worst of their verdicts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from lecture_audit.judge import evidence, shares
from lecture_audit.judge.conditions import Condition, against, floats, median, reaching_the_ends
from lecture_audit.judge.evidence import Tally
from lecture_audit.judge.shares import CONCLUSION, FIGURE, Estimate
from lecture_audit.judge.weighing import Weighing
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Check, CountedRun
from lecture_audit.tolerances import Quantity

Rows = NDArray[np.intp]


def _check(condition: Condition, rows: Rows) -> Check:
    """Give the evidence of a condition on the runs with these indices."""
    case, values, references = evidence.current(), condition.values, condition.references
    passes = condition.met & np.isfinite(values)
    own_targets = not np.allclose(references[rows], references[0], rtol=1e-3, atol=0)
    runs = [
        CountedRun(
            value=float(values[row]),
            passes=bool(passes[row]),
            seed=case.seeds[row] if row < len(case.seeds) else None,
            target=float(references[row]) if own_targets else None,
            fault=case.faults.get(row, ""),
        )
        for row in rows.tolist()
    ]
    check = replace(condition.as_check(0), measured=median(values[rows]), runs=runs, cases=1)
    return replace(check, target=None, limits=None) if own_targets else check


def _count(
    conditions: Sequence[Condition], needed: float, branch: Condition | None, of_single_runs: bool = False
) -> None:
    """Judge one comparison. A run shows it if it meets all the conditions."""
    case, first, figure = evidence.current(), conditions[0], conditions[0].figure
    total = len(case.seeds) + case.recorded
    for each in filter(None, [*conditions, branch]):
        if len(each.values) != total:
            raise ValueError(f"{each.what}: expected one value for each of {total} runs")
    # A run that diverged is in no branch, and must not vanish from the count.
    counted = branch.met | ~np.isfinite(branch.values) if branch else np.ones(total, dtype=bool)
    shown = np.all([counted, *(each.met & np.isfinite(each.values) for each in conditions)], axis=0)
    rows = np.flatnonzero(counted)
    checks = [_check(each, rows) for each in conditions]
    is_summary = figure and (figure.statistic or figure.spread is not None) and not first.of_an_end

    def estimate(rows: Rows) -> Estimate:
        if is_summary:
            return shares.summary(first.put_to(first.values[rows]))
        if figure and first.of_an_end:
            return shares.reaching(int(shown[rows].sum()), len(rows), figure.seeds)
        return shares.share(int(shown[rows].sum()), len(rows), needed)

    own, recorded = rows[rows < len(case.seeds)], rows[rows >= len(case.seeds)]
    weighing = Weighing(estimate(rows), estimate(own), estimate(recorded) if len(recorded) else None)
    if is_summary:
        checks[0] = _as_summary(checks[0], first.put_to(first.values[rows]), weighing.pooled)
    for check in checks:
        check.verdict, check.showing, check.needed = weighing.pooled.verdict, int(shown.sum()), needed
        check.branch, check.line = branch.what if branch else "", case.line()
    case.checks += checks
    case.tallies.append(Tally(weighing, checks[0], shown, counted, of_single_runs))


@np.errstate(invalid="ignore")
def _as_summary(check: Check, near_it: Condition, ours: Estimate) -> Check:
    """Give the evidence for a printed median, mean or mean ± sd: our own, and the tolerance for it."""
    figure, tolerance = near_it.figure, ours.tolerance
    assert figure
    sd = None if figure.spread is None or not near_it.values.size else float(near_it.values.std())
    check = replace(check, summary=figure.statistic or "mean", measured=ours.value, sd=sd)
    if near_it.relation != "=" or not tolerance:
        return check
    low, high = tolerance.around(figure.low, figure.high)
    return replace(check, tolerance=tolerance, limits=(float(low), float(high)))


def conclusion(first: Condition, *more: Condition, branch: Condition | None = None) -> None:
    """Ask that at least four runs in five meet all the conditions."""
    _count([first, *more], CONCLUSION, branch)


def sometimes(first: Condition, *more: Condition) -> None:
    """Judge a conclusion that the text draws from single runs, so that `seed-dependent` needs no mark."""
    _count([first, *more], CONCLUSION, None, of_single_runs=True)


def trained(
    figure: Figure,
    values: Any,
    quantity: Quantity,
    what: str,
    *,
    branch: Condition | None = None,
    among: Any = None,
    of_single_runs: bool = False,
) -> None:
    """Ask that at least half of the runs, or of those in the `branch`, come within tolerance of the figure.

    A median or a mean ± sd is judged as that statistic of our runs. A range must also be tight. If it spans
    something other than seeds, such as checkpoints, `among` has a row of those values for each seed.
    """
    if evidence.current().passes_over(figure):
        return
    spanned = floats(values).reshape(-1, 1) if among is None else floats(among)
    ends = reaching_the_ends(figure, spanned.min(1), spanned.max(1), quantity, what)
    needed = shares.all_among(figure.seeds) if ends and figure.seeds else FIGURE
    _count([against(figure, values, quantity, what)], needed, branch, of_single_runs)
    for end in ends:
        _count([end], 0, branch)


def plausible(
    figure: Figure, values: Any, quantity: Quantity, what: str, *, branch: Condition | None = None
) -> None:
    """Judge a figure that the text gives for a single run, so that `seed-dependent` needs no mark."""
    trained(figure, values, quantity, what, branch=branch, of_single_runs=True)


def control(name: str, first: Condition, *more: Condition) -> None:
    """Show that a threshold of ours can fail: put to it something, here named, that should not pass.

    If half of the control's values meet all the conditions, the test tells nothing apart, and is an `error`.
    """
    __tracebackhide__ = True
    case, conditions = evidence.current(), [first, *more]
    # A control that diverged has not been seen to fail.
    passes = np.all([each.met | np.isnan(each.values) for each in conditions], axis=0)
    showing = int(passes.sum())
    if 2 * showing >= passes.size and not case.surveying:
        fault = f"should fail this test, yet {showing} of {passes.size} pass it"
        raise ValueError(f"{first.what}: the control ({name}) {fault}")
    for condition in conditions:
        check = condition.as_check(int(np.argsort(condition.values)[len(condition.values) // 2]))
        case.checks.append(replace(check, verdict="holds", control=name, showing=showing, cases=passes.size))
