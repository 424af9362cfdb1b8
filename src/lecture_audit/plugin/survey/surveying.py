"""Running the survey: `--survey` takes over pytest's loop, and writes each study's record as it ends.

A study is the arms of one of the text's experiments, with the claims that rest on them alone.
Runs go through the audit's executor and cache, so a survey that is stopped resumes where it was.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from math import nan
from typing import Any

import numpy as np
import pytest
from msgspec.structs import replace

from lecture_audit.judge.evidence import Refuted
from lecture_audit.model import survey_record as record
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Environment
from lecture_audit.model.survey_record import ClaimRecord, OpenSetting, Series, StudyRecord
from lecture_audit.plugin.attempt import Attempt
from lecture_audit.plugin.case import CASE, Case
from lecture_audit.plugin.publishing import environment
from lecture_audit.plugin.survey import design
from lecture_audit.plugin.training_hooks import Training
from lecture_audit.settings import Experiment

ON_A_CARD = 256, 64  # runs over the design, and then fresh seeds at the chosen settings
ON_A_CPU, COSTLY_ON_A_CPU = (36, 24), (18, 24)
COSTLY = 30  # CPU seconds for one run of all a study's arms

Batch = dict[str, Attempt]  # each claim of a study, by its id, on the same seeds and choices


def _open_settings(arms: Sequence[Experiment]) -> tuple[list[OpenSetting], list[bool]]:
    """Give the settings that list choices, and whether each may differ within a stack.

    Arms that list the same choices for a setting take the same.
    """
    users = defaultdict(list)
    for arm in arms:
        for setting, origin in arm.origins.items():
            if origin.choices:
                users[setting, tuple(origin.choices)].append(arm)
    declarations, settings, by_row = Counter(setting for setting, _ in users), [], []
    for (setting, choices), sharing in sorted(users.items(), key=repr):
        whose = ", ".join(dict.fromkeys(arm.name.rpartition("/")[2] for arm in sharing))
        name = f"{setting} ({whose})" if declarations[setting] > 1 else setting
        settings.append(OpenSetting(name, setting, list(choices)))
        by_row.append(all(setting in getattr(arm.settings, "BY_ROW", ()) for arm in sharing))
    return settings, by_row


def _agreement(batch: Batch, runs: int) -> tuple[list[str], list[float]]:
    """Give the printed figures that a batch has judged, and for each run how many of them it agrees with."""
    checks = defaultdict(list)  # for each figure, which runs meet each of its checks
    for attempt in (each for each in batch.values() if not each.case.corrects):
        for tally in attempt.evidence.tallies:
            if tally.check.figure and not tally.check.of_an_end:
                checks[f"{attempt.case.declared.document}:{tally.check.figure}"].append(tally.own)
    agreement = sum((np.mean(each, axis=0) for each in checks.values()), np.zeros(runs))
    return sorted(checks), agreement.round(3).tolist()


def _series(attempts: Sequence[Attempt]) -> dict[str, Series]:
    """Give a claim's values by condition. A run whose test ended early has none, and counts against it."""
    found, shown = {}, [attempt.evidence for attempt in attempts]
    for key in dict.fromkeys(key for each in shown for key in each.conditions):
        columns = []
        for each in shown:
            condition, missing = each.conditions.get(key), np.full((2, len(each.seeds)), nan)
            columns.append(np.stack([condition.values, condition.references]) if condition else missing)
        found[key] = Series.of(*np.concatenate(columns, axis=1))
    return found


def _measure(batch: Batch) -> Batch:
    for attempt in batch.values():
        with suppress(Refuted, FloatingPointError), np.errstate(all="ignore"):
            attempt.run()
    return batch


class Study:
    """The survey of one study. Its runs over the design start to train as soon as it is made."""

    def __init__(self, training: Training, arms: list[Experiment], claims: Batch) -> None:
        self.audit, self.executor, self.arms, self.claims = (
            training.plan.audit,
            training.executor,
            arms,
            claims,
        )
        self.settings, by_row = _open_settings(arms)
        self.counts = [len(each.choices) for each in self.settings]
        runs, self.fresh_seeds = self._sizes()
        self.rows = design.balanced(self.counts, by_row, runs if self.settings else 0)
        self.over_design = self._start(self.rows, record.FIRST_DESIGN_SEED, seeds_each=1)

    def _sizes(self) -> Sequence[int]:
        if given := self.audit.options.survey_runs:
            return list(map(int, given.split(",")))
        if self.audit.device == "cuda":
            return ON_A_CARD
        is_costly = sum(arm.cost for arm in self.arms) > COSTLY and not self.audit.options.scheduler
        return COSTLY_ON_A_CPU if is_costly else ON_A_CPU

    def _start(self, rows: Sequence[Sequence[int]], first_seed: int, seeds_each: int) -> list[Batch]:
        """Start to train each row of choices on seeds of its own, and give the batches that read them."""
        batches, trials = [], []
        for index, row in enumerate(rows):
            seeds = range(first_seed + index * seeds_each, first_seed + (index + 1) * seeds_each)
            tried = [replace(each, chosen=chosen) for each, chosen in zip(self.settings, row, strict=True)]
            trials += [trial for arm in self.arms for trial in self.audit.trials(arm, seeds, tried)]
            batches.append(
                {id: Attempt(it.case, it.test, it.wait_for, seeds, tried) for id, it in self.claims.items()}
            )
        self.executor.submit(trials)
        return batches

    def _confirm(self, chosen: Sequence[int]) -> tuple[Batch, list[str], list[float]]:
        """Run fresh seeds at these choices. Give the batch, its figures, and each run's agreement."""
        (batch,) = self._start([chosen], record.FIRST_CONFIRMING_SEED, self.fresh_seeds)
        return batch, *_agreement(_measure(batch), self.fresh_seeds)

    def finish(self, software: Environment) -> StudyRecord:
        """Choose the settings, confirm them on fresh seeds, and give the record."""
        agreement = [_agreement(_measure(batch), runs=1)[1][0] for batch in self.over_design]
        fit = design.fit(self.counts, self.rows, agreement)
        chosen, unconfirmed = fit.best, list[float]()
        fresh, figures, confirming = self._confirm(chosen)
        if not fit.is_confirmed_by(confirming):
            chosen, unconfirmed = [0] * len(chosen), confirming
            fresh, figures, confirming = self._confirm(chosen)
        for index, each in enumerate(self.settings):
            each.chosen, each.gains, each.margins = chosen[index], fit.gains[index], fit.margins[index]
            each.runs = [row[index] for row in self.rows]
        return StudyRecord(
            format=record.FORMAT,
            study=self.arms[0].study,
            commit=software.commit,
            device=f"{self.audit.device} {self.audit.card}".strip(),
            versions=software.versions,
            figures=figures,
            settings=self.settings,
            design_agreement=agreement,
            declared_agreement=fit.declared,
            unconfirmed_agreement=unconfirmed,
            confirming_agreement=confirming,
            claims={
                id: ClaimRecord(
                    it.fingerprint(), _series([each[id] for each in self.over_design]), _series([it])
                )
                for id, it in fresh.items()
            },
        )


class Surveying:
    """The plugin that surveys the wanted studies, in place of the audit."""

    def __init__(self, training: Training) -> None:
        self.training, self.audit = training, training.plan.audit

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.config.option.collectonly or session.testsfailed:
            return None
        software, say = (
            environment(self.audit),
            self.training.progress.say,
        )  # before a record changes the checkout
        cases = self.training.plan.cases.values()
        claims = [
            case for case in cases if case.declared.kind and case.declared.experiments and not case.retired
        ]
        wanted = [(arms, self._resting_on(arms, claims, session)) for arms in self._wanted(claims)]
        studies = (Study(self.training, *each) for each in wanted)
        # The next study is started early, and keeps the cores busy while this one's settings are chosen.
        for study, _ in pairwise(chain(studies, [None])):
            assert study
            say(f"Recorded {record.save(study.finish(software), self.audit.suite.claims)}")
        say("The survey is complete. It gives no verdict, so pytest counts no test: run an audit next.")
        return True

    def _wanted(self, claims: Sequence[Case]) -> list[list[Experiment]]:
        """Give the arms of each wanted study, the cheapest first. One that only illustrates is left out."""
        reported = {
            arm for case in claims if not case.declared.illustration for arm in case.declared.experiments
        }
        studies = defaultdict(list)
        for arm in sorted(reported, key=lambda arm: arm.name):
            studies[arm.study].append(arm)
        known = sorted(studies, key=lambda name: (sum(arm.cost for arm in studies[name]), name))
        if not known:
            raise Unusable("--survey: this suite has no trained claim")
        names = self.audit.options.study or known
        if unknown := [name for name in names if name not in known]:
            raise Unusable(f"--survey: there is no study {unknown[0]}; the studies are {', '.join(known)}")
        return [studies[name] for name in names]

    def _resting_on(self, arms: list[Experiment], claims: Sequence[Case], session: pytest.Session) -> Batch:
        """Give the claims that rest on these arms alone, each with its test."""
        items: dict[Case | None, Any] = {item.stash.get(CASE, None): item for item in session.items}
        found = {}
        for case in (case for case in claims if {*case.declared.experiments} <= {*arms}):
            if case not in items:
                raise Unusable(f"--survey needs every claim of a study, but {case.id} is not selected")
            if case.troubles:
                raise Unusable(f"--survey: the text under {case.id} has changed: run `lecture-audit check`")
            parameters = items[case].callspec.params if hasattr(items[case], "callspec") else {}
            found[case.id] = Attempt(
                case, partial(items[case].obj, **parameters), self.training.executor.wait_for
            )
        return found
