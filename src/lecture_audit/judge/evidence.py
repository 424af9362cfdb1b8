"""What one test has shown so far."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from lecture_audit.judge.weighing import Weighing
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Cells, Check, Fault, Picture
from lecture_audit.model.verdicts import AGAINST, Verdict, is_worse, worst


class Refuted(AssertionError):
    """A comparison has failed, which ends the test."""


@dataclass(frozen=True)
class Tally:
    """How one comparison came out over the runs."""

    weighing: Weighing
    check: Check  # the first of its checks
    shown: NDArray[np.bool_]  # which runs show it: the audit's own, and then the recorded ones
    counted: NDArray[np.bool_]  # which are in the branch that it is about
    of_single_runs: bool  # The text itself says that this is how some runs went.

    def allowed(self, on_record: Verdict) -> Verdict:
        """Give the worst verdict that it may have, in a claim with this verdict on record."""
        return worst([on_record, "seed-dependent"]) if self.of_single_runs else on_record


@dataclass
class Evidence:
    """The checks, tables and pictures of one call of a test."""

    seeds: Sequence[int] = ()  # the audit's own
    recorded: int = 0  # how many runs of the survey's record come after them
    faults: dict[int, Fault] = field(default_factory=dict)  # by row, of the runs that have one
    file: str = ""  # of the test
    surveying: bool = False  # Settings are only being scored, so a control that passes stops nothing.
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
        key, check.line = (check.what, check.figure), self.line()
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

    def line(self) -> int:
        """Give the line of the test's file that is now being run, or 0 if none is."""
        calls = traceback.walk_stack(sys._getframe())
        return next((line for frame, line in calls if frame.f_code.co_filename == self.file), 0)

    @property
    def _own(self) -> list[Check]:
        """The checks that speak of the claim. A control is only about the test."""
        return [check for check in self.checks if not check.control]

    @property
    def verdict(self) -> Verdict:
        """The verdict of the worst check. A counterexample alone shows nothing to be true."""
        verdicts = {check.verdict for check in self._own}
        return worst(verdicts) if verdicts - {"qualified"} else "error"

    def _verdict_at(self, end: int) -> Verdict:
        """Give the verdict if every share lay at one end of its interval: 0 is low, and 1 high."""
        verdicts = [tally.weighing.pooled.ends[end] for tally in self.tallies]
        verdicts += ["refuted" for check in self.checks if check.verdict == "refuted"]
        verdicts += ["qualified" for each in self.counterexamples if each._verdict_at(end) in AGAINST]
        return worst(verdicts)

    @property
    def settled(self) -> bool:
        """Whether the intervals of its shares give one verdict throughout."""
        return self._verdict_at(0) == self._verdict_at(1)

    def is_in_doubt(self, on_record: Verdict) -> bool:
        """Say whether more seeds are needed to judge a claim that has this verdict on record."""
        doubts = (each.weighing.is_in_doubt(each.allowed(on_record)) for each in self.tallies)
        return self.verdict != "refuted" and any(doubts)

    def falls_short(self, on_record: Verdict, *, edited: bool = False) -> bool:
        """Say whether the claim is worse than this verdict on record. Once `edited`, it has to hold."""
        if self.verdict == "refuted":
            return is_worse(self.verdict, on_record)
        if edited:
            return any(each.weighing.falls_short("holds") for each in self.tallies)
        return any(each.weighing.falls_short(each.allowed(on_record)) for each in self.tallies)

    @property
    def main_tally(self) -> Tally | None:
        """The count of runs that decides the verdict, or else comes nearest to doing so."""
        failing = [each for each in self.tallies if each.check.verdict == self.verdict != "holds"]
        tallies = failing or [each for each in self.tallies if not each.check.of_an_end]
        shares = [each for each in tallies if not each.check.summary]
        return min(shares, key=lambda each: each.weighing.pooled.value, default=None)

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
    without = Evidence(case.seeds, case.recorded, case.faults, case.file, case.surveying)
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
