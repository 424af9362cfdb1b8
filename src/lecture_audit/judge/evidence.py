"""What one test has shown so far."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from lecture_audit.judge.conditions import Condition
from lecture_audit.judge.shares import ANECDOTE, Share
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Cells, Check, Picture
from lecture_audit.model.survey_record import ClaimRecord
from lecture_audit.model.verdicts import AGAINST, Verdict, worst


class Refuted(AssertionError):
    """A comparison has failed, which ends the test."""


@dataclass(frozen=True)
class Tally:
    """How one comparison came out over the runs."""

    share: Share
    check: Check  # the first of its checks
    own: NDArray[np.bool_]  # which of the audit's own seeds show it
    design: tuple[NDArray[np.bool_], NDArray[np.bool_]] | None  # which runs of the design show it, and count


def is_about_single_seeds(check: Check) -> bool:
    """Say whether a few runs are enough for a check, as the text speaks of single seeds."""
    return 0 < check.needed <= ANECDOTE.holds


@dataclass
class Evidence:
    """The checks, tables and pictures of one call of a test."""

    seeds: Sequence[int] = ()
    recorded: ClaimRecord | None = None  # what the survey measured, to be pooled with these seeds
    conditions: dict[str, Condition] = field(default_factory=dict)  # those on seeds, as a survey records them
    surveying: bool = False  # The values are only being recorded, so a control that passes stops nothing.
    tallies: list[Tally] = field(default_factory=list)
    counterexamples: list["Evidence"] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    condition: str = ""
    passed_over: bool = False  # a comparison was left out, as the text no longer prints its figure
    tables: list[Cells] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    _closest: dict[tuple[str, str | None], tuple[int, float]] = field(default_factory=dict)

    def keep(self, check: Check, excess: float) -> None:
        """Keep, of all checks of one name and figure, the one nearest to failing; of failures, the last."""
        key = check.what, check.figure
        if key not in self._closest:
            self._closest[key] = len(self.checks), excess
            self.checks.append(check)
            return
        index, furthest = self._closest[key]
        cases = self.checks[index].cases + check.cases
        if excess >= furthest:
            self._closest[key], self.checks[index] = (index, excess), check
        self.checks[index].cases = cases

    def passes_over(self, figure: Figure | None) -> bool:
        """Say whether a figure is left unjudged, as the text no longer prints it."""
        removed = bool(figure and figure.removed)
        self.passed_over |= removed
        return removed

    @property
    def pooled_runs(self) -> int:
        """How many runs there are under the audit's settings: its own, and the record's confirming ones."""
        series = self.recorded.confirming.values() if self.recorded else ()
        return len(self.seeds) + max((len(each.values) for each in series), default=0)

    @property
    def _own(self) -> list[Check]:
        """The checks that speak of the claim. A control is only about the test."""
        return [check for check in self.checks if not check.control]

    @property
    def of_single_seeds(self) -> bool:
        """Whether all that it judges is said of single seeds."""
        return bool(self._own) and all(map(is_about_single_seeds, self._own))

    @property
    def verdict(self) -> Verdict:
        """The verdict of the worst check. A counterexample alone shows nothing to be true."""
        verdicts = {check.verdict for check in self._own}
        return worst(verdicts) if verdicts - {"qualified"} else "error"

    def _verdict_at(self, end: int) -> Verdict:
        """Give the verdict if every share lay at one end of its interval: 0 is low, and 1 high."""
        verdicts = [tally.share.ends[end] for tally in self.tallies]
        verdicts += ["refuted" for check in self.checks if check.verdict == "refuted"]
        verdicts += ["qualified" for each in self.counterexamples if each._verdict_at(end) in AGAINST]
        return worst(verdicts)

    @property
    def at_best(self) -> Verdict:
        """The best verdict that the intervals of its shares allow."""
        return self._verdict_at(1)

    @property
    def settled(self) -> bool:
        """Whether the intervals of its shares give one verdict throughout."""
        return self._verdict_at(0) == self.at_best

    @property
    def main_tallies(self) -> list[Tally]:
        """The comparisons that a run must all meet to show the claim.

        Those about single seeds are about different runs, so where there is no other, it is the rarest.
        """
        tallies = [tally for tally in self.tallies if not tally.check.of_an_end]
        rarest = sorted(tallies, key=lambda tally: tally.share.value)[:1]
        return [tally for tally in tallies if not is_about_single_seeds(tally.check)] or rarest

    @property
    def share(self) -> Share | None:
        """The share of the comparison that decides the verdict, or else comes nearest to doing so."""
        failing = [tally for tally in self.tallies if tally.share.verdict == self.verdict != "holds"]
        shares = [tally.share for tally in failing or self.main_tallies]
        return min(shares, key=lambda share: share.value, default=None)

    @property
    def nothing_left_to_judge(self) -> bool:
        """Whether every comparison was left out, as the text no longer prints its figure."""
        return self.passed_over and self.verdict == "error"

    @property
    def deciding(self) -> list[Check]:
        """The checks that gave the verdict."""
        return [check for check in self._own if check.verdict == self.verdict]


_current: ContextVar[Evidence] = ContextVar("evidence")


def current() -> Evidence:
    """Give the evidence of the claim that is running."""
    try:
        return _current.get()
    except LookupError:
        raise RuntimeError("evidence can be gathered only while a claim runs") from None


@contextmanager
def collecting(evidence: Evidence) -> Iterator[Evidence]:
    """Send the comparisons that are made inside this block to the given evidence."""
    token = _current.set(evidence)
    try:
        yield evidence
    finally:
        _current.reset(token)


def needs(condition: str, counterexample: Callable[[], object]) -> None:
    """Make the claim `qualified`: it held under a `condition` that the text omits.

    `counterexample` makes the claim's comparison where the condition is not met, and must be refuted.
    One that counts runs must fall short. If on these runs it does not, the claim is left unqualified.
    """
    __tracebackhide__ = True
    case = current()
    without = Evidence(case.seeds, case.recorded, case.conditions, case.surveying)
    with collecting(without), suppress(Refuted):
        counterexample()
    case.counterexamples.append(without)
    if without.verdict not in AGAINST:
        if without.tallies or without.passed_over:
            return
        raise ValueError(f"the counterexample does not show that this is needed: {condition}")
    check = min(without.deciding, key=lambda each: each.showing)
    case.checks.append(replace(check, verdict="qualified", what=f"without the condition: {check.what}"))
    case.condition = condition
