"""What the reader learns from a record: which settings a claim needs."""

import numpy as np

from lecture_audit.judge.evidence import Evidence
from lecture_audit.model.schema import ChoiceCount, SettingEffect, Survey
from lecture_audit.plugin.case import Case

MATTERS = 0.02  # the chance that a setting with no effect is said to matter


def matters(choices: list[ChoiceCount]) -> bool:
    """Say whether one of a setting's choices differs from all the others together by more than chance."""
    from scipy.stats import fisher_exact

    counts = np.array([[each.showing, each.runs - each.showing] for each in choices])
    chances = [fisher_exact([own, counts.sum(0) - own]).pvalue for own in counts]
    comparisons = len(choices) if len(choices) > 2 else 1  # Two choices make only one comparison.
    return bool(min(chances) * comparisons < MATTERS)


def lessons_for(case: Case, shown: Evidence) -> Survey | None:
    """Give what the record says of a claim and its own arms, or None if the record was not used."""
    if not (record := case.record) or not shown.recorded:
        return None
    designs = [tally.design for tally in shown.main_tallies if tally.design]
    showing, counted = np.all(designs, axis=0) if designs else np.zeros((2, 0), dtype=bool)
    effects = []
    for each in record.settings:
        if designs and any(map(each.applies_to, case.declared.experiments)):
            had = {value: np.equal(each.runs, index) for index, value in enumerate(each.choices)}
            counts = [
                ChoiceCount(it, int(showing[runs].sum()), int(counted[runs].sum()))
                for it, runs in had.items()
            ]
            effects.append(SettingEffect(each.name, each.choices[each.chosen], matters(counts), counts))
    return Survey(
        record.study, len(record.confirming_agreement), int(showing.sum()), int(counted.sum()), effects
    )
