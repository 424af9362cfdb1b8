"""The comparisons that count runs. None of them ends a test: the claim gets the worst of their verdicts."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecture_audit.judge import evidence, shares, summaries
from lecture_audit.judge.conditions import Condition, against, between, floats
from lecture_audit.judge.evidence import Tally
from lecture_audit.judge.pooling import Runs
from lecture_audit.judge.shares import Bands, Share
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Check, Counted
from lecture_audit.tolerances import Quantity

UNSTATED_SEEDS = 5  # A range is taken to be over this many seeds, if the text does not say.


@dataclass(frozen=True)
class _Group:
    """The conditions of one comparison, on one group of runs."""

    conditions: Sequence[Condition]
    counted: NDArray[np.bool_]  # the runs in the branch

    @classmethod
    def of(cls, name: str, conditions: Sequence[Runs], branch: Runs | None) -> "_Group | None":
        found = [getattr(each, name) for each in [*conditions, *filter(None, [branch])]]
        if None in found:
            return None
        if not branch:
            return cls(found, np.ones(len(found[0].values), dtype=bool))
        # A run that diverged is in no branch, and must not vanish from the count.
        return cls(found[:-1], found[-1].met | ~np.isfinite(found[-1].values))

    @property
    def met(self) -> list[NDArray[np.bool_]]:
        return [each.met & np.isfinite(each.values) & self.counted for each in self.conditions]

    @property
    def shown(self) -> NDArray[np.bool_]:
        return np.all(self.met, axis=0)

    def listed(self, index: int, with_limits: bool) -> Counted:
        condition = self.conditions[index]
        listed = Counted(
            values=condition.values[self.counted].tolist(), shown=self.met[index][self.counted].tolist()
        )
        if with_limits:
            listed["limits"] = condition.references[self.counted].tolist()
        return listed


def _runs_of(condition: Condition) -> Runs:
    case = evidence.current()
    if len(condition.values) != len(case.seeds):
        raise ValueError(f"{condition.what}: expected one value for each of {len(case.seeds)} seeds")
    return case.pool.runs_of(condition)


@dataclass(frozen=True)
class _Count:
    """One comparison. A run shows it if it meets all the conditions."""

    own: _Group
    recorded: _Group | None
    design: _Group | None
    branch: Runs | None

    @classmethod
    def of(cls, conditions: Sequence[Runs], branch: Runs | None = None) -> "_Count":
        own, recorded, design = (
            _Group.of(name, conditions, branch) for name in ("own", "confirming", "design")
        )
        assert own
        return cls(own, recorded, design, branch)

    @property
    def pooled(self) -> list[_Group]:
        return [self.own, self.recorded] if self.recorded else [self.own]

    @property
    def showing(self) -> int:
        return sum(int(group.shown.sum()) for group in self.pooled)

    @property
    def runs(self) -> int:
        return sum(int(group.counted.sum()) for group in self.pooled)

    def values(self, index: int = 0) -> NDArray[np.float64]:
        return np.concatenate([group.conditions[index].values[group.counted] for group in self.pooled])

    def _words(self, bands: Bands) -> str:
        words = f"{self.showing} of {self.runs} runs; {bands.holds:.0%} needed"
        if len(self.own.conditions) > 1:
            words += f" (all {len(self.own.conditions)} conditions at once)"
        if self.branch:
            total = sum(len(group.counted) for group in self.pooled)
            words += f" (branch: {self.branch.own.what}, {self.runs} of {total} runs)"
        return words

    def _check(self, index: int, share: Share) -> Check:
        check = self.own.conditions[index].as_check(0)
        references = np.concatenate([group.conditions[index].references for group in self.pooled])
        if own_limits := not np.allclose(references, references[0], rtol=1e-3, atol=0):
            check["passing"] = None
            check["tolerance"] += f", which is per seed (median {evidence.median(references):.4g})"
        check.update(self.own.listed(index, own_limits))
        if self.recorded:
            check["recorded"] = self.recorded.listed(index, own_limits)
        if self.branch:
            check["branch"] = self.branch.own.what
        check["verdict"], check["measured"] = share.verdict, evidence.median(self.values(index))
        check["seeds"] = np.asarray(evidence.current().seeds)[self.own.counted].tolist()
        check["showing"], check["runs"] = self.showing, self.runs
        check["tally"], check["cases"] = self._words(share.bands), 1
        return check

    def judge(self, bands: Bands, of_an_end: bool = False) -> None:
        self.note(Share.counted(self.showing, self.runs, bands), of_an_end)

    def note(self, share: Share, of_an_end: bool = False) -> list[Check]:
        """Add it to the claim's evidence."""
        case, anecdote = evidence.current(), share.bands.holds <= shares.ANECDOTE.holds
        checks = [self._check(index, share) for index in range(len(self.own.conditions))]
        for check in checks if anecdote else []:
            check["anecdote"] = True
        case.checks += checks
        design = (self.design.shown, self.design.counted) if self.design else None
        figure = self.own.conditions[0].figure
        id = figure.id if figure else None
        case.tallies.append(Tally(share, anecdote, id, of_an_end, self.own.shown, design))
        return checks


def conclusion(first: Condition, *more: Condition, branch: Condition | None = None) -> None:
    """At least four runs in five meet all the conditions."""
    conditions = [_runs_of(each) for each in (first, *more)]
    _Count.of(conditions, _runs_of(branch) if branch else None).judge(shares.CONCLUSION)


def sometimes(first: Condition, *more: Condition) -> None:
    """At least one run in ten meets all the conditions, as the text says that one of its own did."""
    _Count.of([_runs_of(each) for each in (first, *more)]).judge(shares.ANECDOTE)


def _reach_the_ends(figure: Figure, quantity: Quantity, extremes: list[Runs], branch: Runs | None) -> None:
    """A range must be tight: our runs have to come as low, and as high."""
    low, high = figure.inner_ends or (figure.low, figure.high)
    down_to, up_to = quantity.around(low, low)[1], quantity.around(high, high)[0]
    for runs, end, limits in zip(extremes, ("low", "high"), [(-inf, down_to), (up_to, inf)], strict=True):
        what = f"{runs.own.what}, against the range's {end} end"
        condition = between([], *limits, what, str(quantity), figure)
        condition = dataclasses.replace(condition, percent=quantity.is_share)
        groups = [runs.own, runs.confirming, runs.design]
        own, *others = (condition.put_to(each.values, 0) if each else None for each in groups)
        assert own
        bands = shares.one_among(figure.seeds or UNSTATED_SEEDS)
        _Count.of([Runs(own, *others)], branch).judge(bands, of_an_end=True)


def _judge_figure(
    figure: Figure,
    values: Any,
    quantity: Quantity,
    what: str,
    bands: Bands,
    branch: Condition | None,
    among: Any,
) -> None:
    def runs_of(values: Any, what: str) -> Runs:
        condition = against(figure, values, *quantity.around(figure.low, figure.high), what, str(quantity))
        return _runs_of(dataclasses.replace(condition, percent=quantity.is_share))

    runs, in_branch = runs_of(values, what), _runs_of(branch) if branch else None
    extremes = [runs, runs]
    if among is not None:
        extremes = [
            runs_of(floats(among).min(1), "least value"),
            runs_of(floats(among).max(1), "greatest value"),
        ]
    if evidence.current().passes_over(figure):
        return
    count = _Count.of([runs], in_branch)
    is_range = figure.low < figure.high and figure.sense in ("equal", "about") and not figure.vague
    if figure.statistic or figure.spread is not None:
        summary = summaries.judged(figure, count.values(), runs.own)
        count.note(summary.share)[0].update(summary.fields)  # type: ignore[typeddict-item]
    elif is_range and figure.seeds and bands is shares.FIGURE:
        count.judge(shares.all_among(figure.seeds))
    else:
        count.judge(bands)
    if is_range:
        _reach_the_ends(figure, quantity, extremes, in_branch)


def trained(
    figure: Figure,
    values: Any,
    quantity: Quantity,
    what: str,
    *,
    branch: Condition | None = None,
    among: Any = None,
) -> None:
    """At least half of the runs, or of those in the `branch`, come within tolerance of the figure.

    A median or a mean ± sd is judged as that statistic of our runs. A range must also be tight. If it spans
    something other than seeds, such as checkpoints, `among` has a row of those values for each seed.
    """
    _judge_figure(figure, values, quantity, what, shares.FIGURE, branch, among)


def plausible(
    figure: Figure, values: Any, quantity: Quantity, what: str, *, branch: Condition | None = None
) -> None:
    """At least one run in ten comes within tolerance of a figure that the text gives for one seed."""
    _judge_figure(figure, values, quantity, what, shares.ANECDOTE, branch, None)


def control(name: str, first: Condition, *more: Condition) -> None:
    """Show that a threshold of ours can fail: put to it something, here named, that should not pass.

    If half of the control's values meet all the conditions, the test tells nothing apart, and is an `error`.
    """
    __tracebackhide__ = True
    case, conditions = evidence.current(), [first, *more]
    groups: list[Sequence[Condition]] = [conditions]
    if case.seeds and all(len(each.values) == len(case.seeds) for each in conditions):
        groups = [group.conditions for group in _Count.of([_runs_of(each) for each in conditions]).pooled]
    # A control that diverged has not been seen to fail.
    passes = np.concatenate([np.all([c.met | np.isnan(c.values) for c in group], axis=0) for group in groups])
    count = f"{passes.sum()} of {passes.size}"
    if 2 * passes.sum() >= passes.size and not case.surveying:
        raise ValueError(f"{first.what}: the control ({name}) should fail this test, yet {count} pass it")
    for condition in conditions:
        check = condition.as_check(int(np.argsort(condition.values)[len(condition.values) // 2]))
        check["verdict"], check["control"], check["cases"] = "holds", name, 1
        check["tolerance"] += f"; {count} pass"
        case.checks.append(check)
