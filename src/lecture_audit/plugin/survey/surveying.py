"""Running the survey: `--survey` takes over pytest's loop, and writes each study's record as it ends.

Runs go through the audit's executor and cache, so a survey that is stopped resumes where it was.
"""

import dataclasses
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import nan
from statistics import fmean

import numpy as np
import pytest

from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.model import survey_record as record
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Environment, SurveyedSetting
from lecture_audit.model.survey_record import ClaimRecord, Series, StudyRecord
from lecture_audit.plugin.arguments import Arguments
from lecture_audit.plugin.assembly import environment
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.examination import Test
from lecture_audit.plugin.planning_hooks import Planning
from lecture_audit.plugin.survey import design
from lecture_audit.plugin.survey.studies import Study, studies_of
from lecture_audit.plugin.training_hooks import Training
from lecture_audit.settings import Choice

ON_A_CARD = 256, 64  # runs over the design, and then fresh seeds at the chosen settings
ON_A_CPU, COSTLY_ON_A_CPU = (36, 24), (18, 24)
COSTLY = 30  # CPU seconds for one run of all a study's arms


@dataclasses.dataclass(frozen=True)
class Batch:
    """Some seeds of a study, under one set of choices."""

    choices: Sequence[Choice]
    seeds: range


Shown = Mapping[str, Evidence]  # what each claim showed on one batch, by its id


def _figures(cases: Sequence[Case], batches: Sequence[tuple[Batch, Shown]]) -> dict[str, list[float]]:
    """Give, for each printed figure and each run, the share of the figure's checks that the run meets."""
    checks: dict[str, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for case in (case for case in cases if not case.corrects):
        for batch, shown in batches:
            for tally in (
                each for each in shown[case.id].tallies if each.check.figure and not each.check.of_an_end
            ):
                for seed, met in zip(batch.seeds, tally.own, strict=True):
                    checks[f"{case.declared.document}:{tally.check.figure}"][seed].append(bool(met))
    seeds = [seed for batch, _ in batches for seed in batch.seeds]
    return {figure: [fmean(checks[figure][seed] or [0]) for seed in seeds] for figure in sorted(checks)}


def _agreement(cases: Sequence[Case], batches: Sequence[tuple[Batch, Shown]]) -> list[float]:
    """Give, for each run, how many of the printed figures it agrees with."""
    figures, runs = _figures(cases, batches), sum(len(batch.seeds) for batch, _ in batches)
    return [round(sum((each[run] for each in figures.values()), 0.0), 3) for run in range(runs)]


def _series(id: str, batches: Sequence[tuple[Batch, Shown]]) -> dict[str, Series]:
    """Give a claim's values by condition. A run whose test ended early has none, and counts against it."""
    found = {}
    for key in dict.fromkeys(key for _, shown in batches for key in shown[id].pool.own):
        columns = []
        for batch, shown in batches:
            condition = shown[id].pool.own.get(key)
            missing = np.full((2, len(batch.seeds)), nan)
            columns.append(np.stack([condition.values, condition.references]) if condition else missing)
        found[key] = Series.of(*np.concatenate(columns, axis=1))
    return found


class Surveying:
    def __init__(self, planning: Planning, training: Training) -> None:
        self.planning, self.audit, self.executor = planning, planning.audit, training.executor
        self.say = training.progress.say
        self.tests: dict[str, Test] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.config.option.collectonly or session.testsfailed:
            return None
        for item in session.items:
            if isinstance(item, pytest.Function) and (case := self.planning.case_of(item)):
                parameters = item.callspec.params if hasattr(item, "callspec") else {}
                self.tests[case.id] = partial(item.obj, **parameters)
        studies = self._wanted()
        setting = environment(self.planning.plan, time.time(), "")  # before a record changes the checkout
        self._queue(studies[0], self._design(studies[0]))
        for study, following in zip(studies, [*studies[1:], None], strict=True):
            if following:  # It keeps the cores busy while this study's settings are chosen.
                self._queue(following, self._design(following))
            self.say(f"Recorded {record.save(self._survey(study, setting), self.audit.suite.claims)}")
        self.say("The survey is complete. It gives no verdict, so pytest counts no test: run an audit next.")
        return True

    def _wanted(self) -> list[Study]:
        live = [case for case in self.planning.plan.cases.values() if not case.retired]
        studies, names = {study.name: study for study in studies_of(live)}, self.audit.options.survey
        if not studies:
            raise Unusable("--survey: this suite has no trained claim")
        if unknown := [name for name in names or [] if name not in studies]:
            raise Unusable(f"--survey: there is no study {unknown[0]}; the studies are {', '.join(studies)}")
        wanted = [studies[name] for name in names or studies]
        for case in (case for study in wanted for case in study.cases):
            if case.id not in self.tests:
                raise Unusable(f"--survey needs every claim of a study, but {case.id} is not selected")
            if case.troubles:
                raise Unusable(f"--survey: the text under {case.id} has changed: run `lecture-audit check`")
        return wanted

    def _sizes(self, study: Study) -> tuple[int, int]:
        if self.audit.device == "cuda":
            usual = ON_A_CARD
        else:
            usual = COSTLY_ON_A_CPU if study.cost > COSTLY and not self.audit.options.scheduler else ON_A_CPU
        return self.audit.options.survey_runs or usual

    def _rows(self, study: Study) -> list[list[int]]:
        settings = study.open_settings
        runs = self._sizes(study)[0] if settings else 0
        return design.balanced([len(s.among) for s in settings], [s.by_row for s in settings], runs)

    def _design(self, study: Study) -> list[Batch]:
        settings = study.open_settings
        return [
            Batch(
                [each.choice(index) for each, index in zip(settings, row, strict=True)], range(seed, seed + 1)
            )
            for seed, row in enumerate(self._rows(study), record.FIRST_DESIGN_SEED)
        ]

    def _queue(self, study: Study, batches: Sequence[Batch]) -> None:
        self.executor.submit(
            trial
            for arm in study.arms
            for batch in batches
            for trial in self.audit.trials(arm, batch.seeds, batch.choices)
        )

    def _measure(self, study: Study, batch: Batch) -> tuple[Batch, Shown]:
        shown = {}
        for case in study.cases:
            arguments = Arguments(case, self.executor.wait_for, batch.seeds, batch.choices)
            filled = arguments.fill(case.declared.inputs, {})
            shown[case.id] = Evidence(batch.seeds, surveying=True)
            with collecting(shown[case.id]), suppress(Refuted, FloatingPointError), np.errstate(all="ignore"):
                self.tests[case.id](**filled)
        return batch, shown

    def _confirm(self, study: Study, chosen: Sequence[int]) -> tuple[Batch, Shown]:
        first, count = record.FIRST_CONFIRMING_SEED, self._sizes(study)[1]
        choices = [each.choice(index) for each, index in zip(study.open_settings, chosen, strict=True)]
        fresh = Batch(choices, range(first, first + count))
        self._queue(study, [fresh])
        return self._measure(study, fresh)

    def _survey(self, study: Study, setting: Environment) -> StudyRecord:
        settings, rows = study.open_settings, self._rows(study)
        over_design = [self._measure(study, batch) for batch in self._design(study)]
        agreement = _agreement(study.cases, over_design)
        fit = design.fit([len(each.among) for each in settings], rows, agreement)
        chosen, unconfirmed = fit.best, list[float]()
        confirming = self._confirm(study, chosen)
        if not fit.is_confirmed_by(_agreement(study.cases, [confirming])):
            chosen, unconfirmed = [0] * len(settings), _agreement(study.cases, [confirming])
            confirming = self._confirm(study, chosen)

        surveyed = [
            SurveyedSetting(
                name=each.name,
                setting=each.setting,
                choices=list(each.among),
                runs=[row[index] for row in rows],
                gains=fit.gains[index],
                margins=fit.margins[index],
                chosen=chosen[index],
            )
            for index, each in enumerate(settings)
        ]
        fresh = confirming[0]
        return StudyRecord(
            format=record.FORMAT,
            study=study.name,
            commit=setting.commit,
            device=f"{self.audit.device} {self.audit.card}".strip(),
            versions=setting.versions,
            figures=list(_figures(study.cases, [confirming])),
            settings=surveyed,
            design_agreement=agreement,
            declared_agreement=fit.declared,
            unconfirmed_agreement=unconfirmed,
            confirming_agreement=_agreement(study.cases, [confirming]),
            claims={
                case.id: ClaimRecord(
                    Arguments(case, self.executor.wait_for, fresh.seeds, fresh.choices).fingerprint,
                    _series(case.id, over_design),
                    _series(case.id, [confirming]),
                )
                for case in study.cases
            },
        )
