"""Joining an audit's own seeds with the runs that the survey has on record."""

from itertools import count
from math import comb

import numpy as np

from lecture_audit.judge import evidence
from lecture_audit.judge.conditions import Condition, Floats, floats
from lecture_audit.model.errors import Unusable
from lecture_audit.model.survey_record import rounded
from lecture_audit.model.wording import number

OWN_SEEDS = 5  # With fewer, a fault could not show against the record, so the record is not used.
# Bonferroni: a clean audit of up to so many recorded comparisons raises a false alarm under 1% of the time.
FALSE_ALARMS, COMPARISONS = 0.01, 400


def chance_of_such_a_gap(own: Floats, recorded: Floats) -> float:
    """Give the p-value of the Mann–Whitney test. A run that diverged ranks lowest."""
    from scipy.stats import mannwhitneyu

    own, recorded = (np.nan_to_num(each, nan=-np.inf) for each in (own, recorded))
    # Ties only make the exact test more cautious. The approximate one cannot reach so far into the tail.
    few = comb(len(own) + len(recorded), len(own)) < 1e15
    return float(mannwhitneyu(own, recorded, method="exact" if few else "asymptotic").pvalue)


def _gaps(condition: Condition) -> Floats:
    """Give each value less its reference. Both are rounded as the record is."""
    return floats(rounded(condition.values)) - floats(rounded(condition.references))


def pooled(condition: Condition) -> Condition:
    """Give a condition on the audit's seeds, then the record's confirming runs, then its design's."""
    case = evidence.current()
    if len(condition.values) != len(case.seeds):
        raise ValueError(f"{condition.what}: expected one value for each of {len(case.seeds)} seeds")
    key = name = f"{condition.what} [{condition.figure.id}]" if condition.figure else condition.what
    uses = count(2)
    while key in case.conditions:
        key = f"{name} #{next(uses)}"
    case.conditions[key] = condition
    if not case.recorded or key not in case.recorded.confirming:
        return condition
    series = filter(None, [case.recorded.confirming[key], case.recorded.design.get(key)])
    groups = [condition, *(condition.put_to(each.values, each.references) for each in series)]
    if chance_of_such_a_gap(_gaps(condition), _gaps(groups[1])) < FALSE_ALARMS / COMPARISONS:
        medians = [number(np.median(each.values)) for each in groups[:2]]
        raise Unusable(
            f"{condition.what}: this audit's seeds differ from the survey's record by more than chance "
            f"(medians {medians[0]} and {medians[1]}). Either the training code has a fault, or it was "
            "changed on purpose and needs a new survey. --ignore-record judges on the audit's seeds alone"
        )
    return condition.put_to(*np.concatenate([[each.values, each.references] for each in groups], axis=1))
