"""What one test has shown so far."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from math import isfinite, isnan, nan
from statistics import median as _median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecture_audit.judge.pooling import Pool
from lecture_audit.judge.shares import Share
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Cells, Check, Number, Panels
from lecture_audit.model.verdicts import AGAINST, WORST_FIRST, Verdict


class Refuted(AssertionError):
    """A comparison has failed, which ends the test."""


@dataclass(frozen=True)
class Tally:
    """How one comparison came out over the runs."""

    share: Share
    anecdote: bool  # A few runs are enough.
    figure: str | None  # the id of the figure that it judges
    of_an_end: bool  # It only asks whether the runs reach one end of a printed range.
    own: NDArray[np.bool_]  # which of the audit's own seeds show it
    design: tuple[NDArray[np.bool_], NDArray[np.bool_]] | None  # which runs of the design show it, and count


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=WORST_FIRST.index, default="holds")


@dataclass
class Evidence:
    seeds: Sequence[int] = ()
    pool: Pool = field(default_factory=Pool)
    surveying: bool = False  # The values are only being recorded, so a control that passes stops nothing.
    tallies: list[Tally] = field(default_factory=list)
    counterexamples: list["Evidence"] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    condition: str = ""
    is_counterexample: bool = False  # It shows why a condition is needed, and is meant to be refuted.
    passed_over: bool = False  # a comparison was left out, as the text no longer prints its figure
    tables: list[Cells] = field(default_factory=list)
    pictures: list[Panels] = field(default_factory=list)
    _closest: dict[str, tuple[int, float]] = field(default_factory=dict)

    def record(self, check: Check, excess: float) -> None:
        """Keep, of all checks of one name, the one nearest to failing; of failures, the last."""
        if check["what"] not in self._closest:
            self._closest[check["what"]] = len(self.checks), excess
            self.checks.append(check)
            return
        index, worst = self._closest[check["what"]]
        cases = self.checks[index]["cases"] + check["cases"]
        if excess >= worst:
            self._closest[check["what"]] = index, excess
            self.checks[index] = check
        self.checks[index]["cases"] = cases

    def passes_over(self, figure: Figure | None) -> bool:
        """A figure that the text no longer prints is not judged."""
        removed = bool(figure and figure.removed)
        self.passed_over |= removed
        return removed

    @property
    def _own(self) -> list[Check]:
        """A control is about the test, and says nothing of the claim."""
        return [check for check in self.checks if "control" not in check]

    @property
    def is_anecdote(self) -> bool:
        return bool(self._own) and all(check.get("anecdote") for check in self._own)

    @property
    def verdict(self) -> Verdict:
        """The verdict of the worst check. A counterexample alone shows nothing to be true."""
        verdicts = {check["verdict"] for check in self._own}
        return _worst(verdicts) if verdicts - {"qualified"} else "error"

    def _verdict_at(self, end: int) -> Verdict:
        """If every share lay at that end of its interval: 0 is the low one, and 1 the high."""
        verdicts = [tally.share.ends[end] for tally in self.tallies]
        verdicts += ["refuted" for check in self.checks if check["verdict"] == "refuted"]
        verdicts += ["qualified" for each in self.counterexamples if each._verdict_at(end) in AGAINST]
        return _worst(verdicts)

    @property
    def settled(self) -> bool:
        """The intervals of its shares give one verdict throughout."""
        return self._verdict_at(0) == self._verdict_at(1)

    @property
    def main_tallies(self) -> list[Tally]:
        """Those that a run must all meet to show the claim. Anecdotes are about different runs, so where
        there is nothing else, it is the rarest of them."""
        tallies = [tally for tally in self.tallies if not tally.of_an_end]
        rarest = sorted(tallies, key=lambda tally: tally.share.value)[:1]
        return [tally for tally in tallies if not tally.anecdote] or rarest

    @property
    def share(self) -> Share | None:
        """That of the comparison which decides the verdict, or else comes nearest to doing so."""
        failing = [tally for tally in self.tallies if tally.share.verdict == self.verdict != "holds"]
        shares = [tally.share for tally in failing or self.main_tallies]
        return min(shares, key=lambda share: share.value, default=None)

    @property
    def nothing_left_to_judge(self) -> bool:
        """Every comparison was left out, as the text no longer prints its figure."""
        return self.passed_over and self.verdict == "error"

    @property
    def deciding(self) -> list[Check]:
        return [check for check in self._own if check["verdict"] == self.verdict]


_current: ContextVar[Evidence] = ContextVar("evidence")


def current() -> Evidence:
    try:
        return _current.get()
    except LookupError:
        raise RuntimeError("evidence can be recorded only while a claim runs") from None


@contextmanager
def collecting(evidence: Evidence) -> Iterator[Evidence]:
    token = _current.set(evidence)
    try:
        yield evidence
    finally:
        _current.reset(token)


def median(values: Any) -> float:
    """Of the values that are numbers; NaN if there is none."""
    numbers = [float(value) for value in values if not isnan(value)]
    return _median(numbers) if numbers else nan


def show(value: Number | None, digits: int = 5) -> str:
    return "nothing" if value is None else f"{float(value):.{digits}g}"


def show_measured(check: Check) -> str:
    if "values" not in check:
        return show(check["measured"])
    values = ", ".join(show(value, 3) for value in check["values"][:12])
    more = ", …" if len(check["values"]) > 12 or "recorded" in check else ""
    return f"{check.get('summary', 'median')} {show(check['measured'], 4)} of [{values}{more}]"


def show_tolerance(check: Check) -> str:
    words = check["tolerance"]
    if check["passing"]:
        low, high = (float(end) for end in check["passing"])
        if show(low) == show(high):
            words = f"{show(low)} ({words})"
        elif isfinite(low) and isfinite(high):
            words = f"{show(low)} to {show(high)} ({words})"
        else:
            words = f"{'≥' if isfinite(low) else '≤'} {show(low if isfinite(low) else high)} ({words})"
    return f"{words}; {check['tally']}" if "tally" in check else words


def describe(check: Check) -> str:
    printed = f"printed {check['printed']}, " if check["printed"] else ""
    seeds = f"; seeds {check['seeds']}" if "seeds" in check else ""
    return (
        f"{check['what']}: {printed}measured {show_measured(check)}; tolerance {show_tolerance(check)}{seeds}"
    )
