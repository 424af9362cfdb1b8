"""Running the survey: `--survey` takes over pytest's loop, and writes each study's record as it ends.

A study is the arms of one of the text's experiments, with the claims that rest on them alone.
Runs go through the audit's executor and cache, so a survey that is stopped resumes where it was.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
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
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.publishing import environment
from lecture_audit.plugin.survey import design
from lecture_audit.plugin.training_hooks import Training
from lecture_audit.settings import Experiment
from lecture_audit.train.executor import Executor

ON_A_CARD = 256, 64  # runs over the design, and then fresh seeds at the chosen settings
ON_A_CPU, COSTLY_ON_A_CPU = (36, 24), (18, 24)
COSTLY = 30  # CPU seconds for one run of all a study's arms

Batch = dict[Case, Attempt]  # all the claims of a study, on the same seeds and choices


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


def _measure(batch: Batch, runs: int) -> tuple[list[str], list[float]]:
    """Call a batch's tests. Give the printed figures that they judge, and how many each run agrees with."""
    checks = defaultdict(list)  # for each figure, which runs meet each of its checks
    for case, attempt in batch.items():
        with suppress(Refuted, FloatingPointError), np.errstate(all="ignore"):
            attempt.run()
        for tally in attempt.evidence.tallies:
            if tally.check.figure and not tally.check.of_an_end and not case.corrects:
                checks[f"{case.declared.document}:{tally.check.figure}"].append(tally.own)
    agreement = sum((np.mean(each, axis=0) for each in checks.values()), np.zeros(runs))
    return sorted(checks), agreement.round(3).tolist()


def _series(case: Case, batches: Sequence[Batch]) -> dict[str, Series]:
    """Give a claim's values by condition. A run whose test ended early has none, and counts against it."""
    found, shown = {}, [batch[case].evidence for batch in batches]
    for key in dict.fromkeys(key for each in shown for key in each.conditions):
        columns = []
        for each in shown:
            condition, missing = each.conditions.get(key), np.full((2, len(each.seeds)), nan)
            columns.append(np.stack([condition.values, condition.references]) if condition else missing)
        found[key] = Series.of(*np.concatenate(columns, axis=1))
    return found


@dataclass
class Study:
    """The survey of one study."""

    audit: Audit
    executor: Executor
    arms: list[Experiment]
    tests: dict[Case, Callable[..., object]]  # of its claims, with their parameters filled in

    def start(self) -> None:
        """Lay out the design, and start to train it."""
        self.settings, by_row = _open_settings(self.arms)
        runs, self.fresh_seeds = self._sizes()
        rows = design.balanced(
            [len(it.choices) for it in self.settings], by_row, runs if self.settings else 0
        )
        for index, each in enumerate(self.settings):
            each.runs = [row[index] for row in rows]
        seeded = enumerate(rows, record.FIRST_DESIGN_SEED)
        self.over_design = self._train({range(seed, seed + 1): row for seed, row in seeded})

    def _sizes(self) -> Sequence[int]:
        if given := self.audit.options.survey_runs:
            return list(map(int, given.split(",")))
        if self.audit.device == "cuda":
            return ON_A_CARD
        is_costly = sum(arm.cost for arm in self.arms) > COSTLY and not self.audit.options.scheduler
        return COSTLY_ON_A_CPU if is_costly else ON_A_CPU

    def _train(self, rows: Mapping[range, Sequence[int]]) -> list[Batch]:
        """Start to train each range of seeds under its row of choices. Give the batches that read them."""
        batches, trials = [], []
        for seeds, row in rows.items():
            tried = [replace(each, chosen=chosen) for each, chosen in zip(self.settings, row, strict=True)]
            trials += [trial for arm in self.arms for trial in self.audit.trials(arm, seeds, tried)]
            batches.append({case: Attempt(case, test, seeds, tried) for case, test in self.tests.items()})
        self.executor.submit(trials)
        return batches

    def _confirm(self) -> tuple[Batch, list[str], list[float]]:
        """Run fresh seeds at the chosen settings. Give the batch, its figures, and each run's agreement."""
        first, chosen = record.FIRST_CONFIRMING_SEED, [each.chosen for each in self.settings]
        (batch,) = self._train({range(first, first + self.fresh_seeds): chosen})
        return batch, *_measure(batch, self.fresh_seeds)

    def finish(self, software: Environment) -> StudyRecord:
        """Choose the settings, confirm them on fresh seeds, and give the record."""
        agreement = [each for batch in self.over_design for each in _measure(batch, runs=1)[1]]
        declared, unconfirmed = design.choose(self.settings, agreement), list[float]()
        fresh, figures, confirming = self._confirm()
        if not design.is_confirmed(self.settings, declared, confirming):
            self.settings, unconfirmed = [replace(each, chosen=0) for each in self.settings], confirming
            fresh, figures, confirming = self._confirm()
        return StudyRecord(
            format=record.FORMAT,
            study=self.arms[0].study,
            commit=software.commit,
            device=f"{self.audit.device} {self.audit.card}".strip(),
            versions=software.versions,
            figures=figures,
            settings=self.settings,
            design_agreement=agreement,
            declared_agreement=declared,
            unconfirmed_agreement=unconfirmed,
            confirming_agreement=confirming,
            claims={
                case.id: ClaimRecord(
                    it.fingerprint(), _series(case, self.over_design), _series(case, [fresh])
                )
                for case, it in fresh.items()
            },
        )


class Surveying:
    """The plugin that surveys the wanted studies, in place of the audit."""

    def __init__(self, training: Training) -> None:
        self.plan, self.audit = training.plan, training.plan.audit
        self.executor, self.say = training.executor, training.progress.say

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.config.option.collectonly or session.testsfailed:
            return None
        studies, software = self._studies(), environment(self.audit)  # before a record changes the checkout
        studies[0].start()
        for study, following in zip(studies, [*studies[1:], None], strict=True):
            if following:  # It keeps the cores busy while this study's settings are chosen.
                following.start()
            self.say(f"Recorded {record.save(study.finish(software), self.audit.suite.claims)}")
        self.say("The survey is complete. It gives no verdict, so pytest counts no test: run an audit next.")
        return True

    def _studies(self) -> list[Study]:
        """Give the wanted studies, the cheapest first. An arm that only illustrates is not surveyed."""
        trained = [case for case in self.plan.cases.values() if case.declared.experiments]
        claims = [case for case in trained if case.declared.kind and not case.retired]
        reported = {arm for it in claims if not it.declared.illustration for arm in it.declared.experiments}
        arms = defaultdict(list)
        for arm in sorted(reported, key=lambda arm: arm.name):
            arms[arm.study].append(arm)
        known = sorted(arms, key=lambda name: (sum(arm.cost for arm in arms[name]), name))
        if not known:
            raise Unusable("--survey: this suite has no trained claim")
        studies = []
        for name in self.audit.options.study or known:
            if name not in known:
                raise Unusable(f"--survey: there is no study {name}; the studies are {', '.join(known)}")
            cases = [case for case in claims if {*case.declared.experiments} <= {*arms[name]}]
            studies.append(Study(self.audit, self.executor, arms[name], {it: self._test(it) for it in cases}))
        return studies

    def _test(self, case: Case) -> Callable[..., object]:
        item: Any = next((it for id, it in self.plan.selected.items() if self.plan.case_of(id) is case), None)
        if not item:
            raise Unusable(f"--survey needs every claim of a study, but {case.id} is not selected")
        if case.troubles:
            raise Unusable(f"--survey: the text under {case.id} has changed: run `lecture-audit check`")
        return partial(item.obj, **(item.callspec.params if hasattr(item, "callspec") else {}))
