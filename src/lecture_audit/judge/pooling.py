"""Joining an audit's own seeds with the runs that the survey has on record."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import comb
from typing import Any

import numpy as np

from lecture_audit.judge.conditions import Condition, Floats, floats
from lecture_audit.model.errors import Unusable
from lecture_audit.model.survey_record import ClaimRecord, Series, rounded

OWN_SEEDS = 5  # With fewer, a fault could not show against the record, so the record is not used.
# Bonferroni: a clean audit of up to so many recorded comparisons raises a false alarm under 1% of the time.
FALSE_ALARMS, COMPARISONS = 0.01, 400


def chance_of_such_a_gap(own: Floats, recorded: Floats) -> float:
    """The p-value of the Mann–Whitney test. A run that diverged ranks lowest."""
    from scipy.stats import mannwhitneyu

    own, recorded = (np.nan_to_num(each, nan=-np.inf) for each in (own, recorded))
    # Ties only make the exact test more cautious. The approximate one cannot reach so far into the tail.
    few = comb(len(own) + len(recorded), len(own)) < 1e15
    return float(mannwhitneyu(own, recorded, method="exact" if few else "asymptotic").pvalue)


def _gaps(condition: Condition) -> Floats:
    """Rounded as the record is, so that rounding alone tells nothing apart."""
    return floats(rounded(condition.values)) - floats(rounded(condition.references))


@dataclass(frozen=True)
class Runs:
    """One condition, on each group of runs. The record's groups are None if it has no such condition."""

    own: Condition
    confirming: Condition | None = None  # fresh seeds under the same settings as the audit's own
    design: Condition | None = None  # runs over the choices of settings


@dataclass
class Pool:
    recorded: ClaimRecord | None = None
    own: dict[str, Condition] = field(default_factory=dict)  # by key; this is what a survey records
    _uses: Counter[str] = field(default_factory=Counter)

    def lend(self, what: str, figure: str, values: Iterable[Any]) -> None:
        """Let a figure that was printed after the survey be judged on these recorded values too."""
        assert self.recorded
        lent = {f"{what} [{figure}]": Series.of(map(float, values), [0])}
        self.recorded = ClaimRecord(
            self.recorded.fingerprint, self.recorded.design, self.recorded.confirming | lent
        )

    def runs_of(self, condition: Condition) -> Runs:
        name = f"{condition.what} [{condition.figure.id}]" if condition.figure else condition.what
        self._uses[name] += 1
        key = name if self._uses[name] == 1 else f"{name} #{self._uses[name]}"
        self.own[key] = condition
        if not self.recorded or key not in self.recorded.confirming:
            return Runs(condition)

        def put_to(series: Series) -> Condition:
            return condition.put_to(series.values, series.references)

        confirming, design = put_to(self.recorded.confirming[key]), self.recorded.design.get(key)
        if chance_of_such_a_gap(_gaps(condition), _gaps(confirming)) < FALSE_ALARMS / COMPARISONS:
            medians = [f"{np.median(each.values):.4g}" for each in (condition, confirming)]
            raise Unusable(
                f"{condition.what}: this audit's seeds differ from the survey's record by more than chance "
                f"(medians {medians[0]} and {medians[1]}). Either the training code has a fault, or it was "
                "changed on purpose and needs a new survey. --ignore-record judges on the audit's seeds alone"
            )
        return Runs(condition, confirming, put_to(design) if design else None)
