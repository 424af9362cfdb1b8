"""What the reader learns from a record: which settings a claim needs, and why they were chosen."""

from collections.abc import Collection
from statistics import fmean

import numpy as np

from lecture_audit.judge.evidence import Evidence
from lecture_audit.model import schema
from lecture_audit.model.survey_record import StudyRecord, choice_of
from lecture_audit.settings import Experiment

MATTERS = 0.02  # the chance that a setting with no effect is said to matter


def matters(choices: list[schema.ChoiceCount]) -> bool:
    """Say whether one of a setting's choices differs from all the others together by more than chance."""
    from scipy.stats import fisher_exact

    counts = np.array([[each.showing, each.runs - each.showing] for each in choices])
    chances = [fisher_exact([own, counts.sum(0) - own]).pvalue for own in counts]
    comparisons = len(choices) if len(choices) > 2 else 1  # Two choices make only one comparison.
    return bool(min(chances) * comparisons < MATTERS)


def of_claim(shown: Evidence, record: StudyRecord, arms: Collection[Experiment]) -> schema.Survey | None:
    """Give what the record says of a claim and its own `arms`, or None if the record was not used."""
    if not shown.pool.recorded or not shown.tallies:
        return None
    designs = [tally.design for tally in shown.main_tallies if tally.design]
    showing, counted = np.all(designs, axis=0) if designs else np.zeros((2, 0), dtype=bool)
    settings = []
    used = [each for each in record.settings if any(choice_of(each).applies_to(arm) for arm in arms)]
    for each in used if designs else []:
        had = [np.array(each.runs) == index for index in range(len(each.choices))]
        choices = [
            schema.ChoiceCount(value=value, showing=int(showing[runs].sum()), runs=int(counted[runs].sum()))
            for value, runs in zip(each.choices, had, strict=True)
        ]
        settings.append(schema.SettingEffect(each.name, each.choices[each.chosen], matters(choices), choices))
    return schema.Survey(
        study=record.study,
        pooled=len(record.confirming_agreement),
        showing=int(showing.sum()),
        runs=int(counted.sum()),
        settings=settings,
    )


def of_study(record: StudyRecord) -> schema.Study:
    """Give how the survey chose a study's settings."""
    return schema.Study(
        commit=record.commit,
        device=record.device,
        figures=record.figures,
        runs=len(record.design_agreement),
        agreement=fmean(record.design_agreement or [0]),
        declared_agreement=record.declared_agreement,
        unconfirmed_agreement=fmean(record.unconfirmed_agreement) if record.unconfirmed_agreement else None,
        confirming_runs=len(record.confirming_agreement),
        confirming_agreement=fmean(record.confirming_agreement),
        settings=record.settings,
    )
