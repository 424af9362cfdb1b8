"""Running the survey, which takes over pytest's loop, and writes each study's record as it ends.

Runs go through the audit's executor and cache, so a survey that is stopped resumes where it was.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pytest
from msgspec.structs import replace

from lecture_audit.judge.evidence import Refuted
from lecture_audit.model import survey_record
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Environment
from lecture_audit.model.survey_record import OpenSetting, RecordedArm, StudyRecord
from lecture_audit.plugin.attempt import Attempt
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.publishing import environment
from lecture_audit.plugin.survey import design
from lecture_audit.plugin.training_hooks import Training
from lecture_audit.settings import Experiment
from lecture_audit.train.recorded import packed

ON_A_CARD = 256, 64  # runs over the design, and then fresh seeds at the chosen settings
ON_A_CPU = 36, 24


def _open_settings(arms: Sequence[Experiment], audit: Audit) -> tuple[list[OpenSetting], list[bool]]:
    """Give the settings that list choices and that the user leaves open, and which may differ in a stack.

    Arms that list the same choices for a setting take the same.
    """
    users = defaultdict(list)
    for arm in arms:
        for setting, origin in arm.origins.items():
            if origin.choices and setting not in audit.given.of(arm):
                users[setting, tuple(origin.choices)].append(arm)
    declarations, settings, by_row = Counter(setting for setting, _ in users), [], []
    for (setting, choices), sharing in sorted(users.items(), key=repr):
        whose = ", ".join(dict.fromkeys(arm.name.rpartition("/")[2] for arm in sharing))
        name = f"{setting} ({whose})" if declarations[setting] > 1 else setting
        settings.append(OpenSetting(name, setting, list(choices)))
        by_row.append(all(setting in getattr(arm.settings, "BY_ROW", ()) for arm in sharing))
    return settings, by_row


def _agreement(attempts: Sequence[Attempt]) -> tuple[list[str], list[float]]:
    """Call tests on the same seeds. Give the printed figures that they judge, and how many each run meets."""
    checks = defaultdict(list)  # for each figure, which runs meet each of its checks
    for attempt in attempts:
        with suppress(Refuted, FloatingPointError), np.errstate(all="ignore"):
            attempt.run()
        for tally in attempt.evidence.tallies:
            if tally.check.figure and not tally.check.of_an_end:
                checks[f"{attempt.case.declared.document}:{tally.check.figure}"].append(tally.shown)
    none = np.zeros(len(attempts[0].evidence.seeds))
    agreement = sum((np.mean(each, axis=0) for each in checks.values()), none)
    return sorted(checks), agreement.round(3).tolist()


@dataclass
class Study:
    """The survey of one study."""

    audit: Audit
    arms: list[Experiment]
    record: StudyRecord  # as it stands so far
    tests: dict[Case, Callable[..., object]]  # of the claims that score its settings, if any are chosen

    def start(self) -> None:
        """Lay out the design, and start to train it. Without one, start on the fresh seeds."""
        given, usual = self.audit.options.survey_runs, ON_A_CARD if self.audit.device == "cuda" else ON_A_CPU
        runs, fresh = map(int, given.split(",")) if given else usual
        self.fresh = range(survey_record.FIRST_RECORDED_SEED, survey_record.FIRST_RECORDED_SEED + fresh)
        self.scored = [arm for arm in self.arms if any(arm in it.declared.experiments for it in self.tests)]
        settings, by_row = _open_settings(self.scored, self.audit)
        rows = design.balanced([len(it.choices) for it in settings], by_row, runs if settings else 0)
        for index, each in enumerate(settings):
            self.record.settings.append(replace(each, runs=[row[index] for row in rows]))
        seeded = enumerate(rows, survey_record.FIRST_DESIGN_SEED)
        self.over_design = self._train(self.scored, {range(seed, seed + 1): row for seed, row in seeded})
        self._train([] if rows else self.arms, self._chosen)

    @property
    def _chosen(self) -> dict[range, list[int]]:
        return {self.fresh: [each.chosen for each in self.record.settings]}

    def _train(self, arms: Sequence[Experiment], rows: Mapping[range, Sequence[int]]) -> list[list[Attempt]]:
        """Start to train each range of seeds under its row of choices. Give the attempts that score each."""
        attempts, trials = [], []
        for seeds, row in rows.items():
            tried = [replace(it, chosen=chosen) for it, chosen in zip(self.record.settings, row, strict=True)]
            trials += [trial for arm in arms for trial in self.audit.trials(arm, seeds, tried)]
            attempts.append([Attempt(case, test, seeds, tried) for case, test in self.tests.items()])
        self.audit.executor.submit(trials)
        return attempts

    def choose(self) -> None:
        """Choose the settings from the design's runs, and confirm them on the fresh seeds."""
        record = self.record
        record.design_agreement = [_agreement(attempts)[1][0] for attempts in self.over_design]
        record.declared_agreement = design.choose(record.settings, record.design_agreement)
        record.figures, record.confirming_agreement = _agreement(self._train(self.scored, self._chosen)[0])
        if not design.is_confirmed(record.settings, record.declared_agreement, record.confirming_agreement):
            record.settings = [replace(each, chosen=0) for each in record.settings]
            record.unconfirmed_agreement = record.confirming_agreement
            _, record.confirming_agreement = _agreement(self._train(self.scored, self._chosen)[0])

    def save(self, software: Environment) -> str:
        """Train every arm on the fresh seeds, write the record, and give its path."""
        audit, record, runs = self.audit, self.record, {}
        self._train(self.arms, self._chosen)
        record.commit, record.versions, record.seeds = software.commit, software.versions, len(self.fresh)
        record.device, record.arms = f"{audit.device} {audit.card}".strip(), {}
        for arm in self.arms:
            trials = audit.trials(arm, self.fresh, record.settings)
            runs[arm.name] = audit.executor.train(trials)
            files = {name: it for trial in trials for name, it in audit.cache.files_read_by(trial).items()}
            # A file outside the suite has a path that means nothing on another machine.
            files = {name: content for name, content in files.items() if not os.path.isabs(name)}
            record.arms[arm.name] = RecordedArm(trials[0].recipe.made_by, files)
        return str(survey_record.save(record, packed(runs), audit.suite.claims))


class Surveying:
    """The plugin that surveys the wanted studies, or only refreshes their runs, in place of the audit."""

    def __init__(self, training: Training) -> None:
        self.plan, self.audit = training.plan, training.plan.audit
        self.say = training.progress.say

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.config.option.collectonly or session.testsfailed:
            return None
        studies, software = self._studies(), environment(self.audit)  # before a record changes the checkout
        studies[0].start()
        for study, following in zip(studies, [*studies[1:], None], strict=True):
            if following:  # It keeps the cores busy while this study's settings are chosen.
                following.start()
            if study.tests:
                study.choose()
            self.say(f"Recorded {study.save(software)}")
        self.say("The record is complete. It gives no verdict, so pytest counts no test: run an audit next.")
        return True

    def _studies(self) -> list[Study]:
        """Give the wanted studies, the cheapest first."""
        arms, audit = defaultdict(list), self.audit
        for arm in audit.experiments:
            arms[arm.study].append(arm)
        known, studies = sorted(arms, key=lambda name: (sum(arm.cost for arm in arms[name]), name)), []
        if audit.suite.is_installed:
            raise Unusable("the installed suite is never written to: make your own with `lecture-audit copy`")
        if not known:
            raise Unusable("this suite has no experiment to survey")
        for name in audit.options.study or known:
            if name not in known:
                raise Unusable(f"there is no study {name}; the studies are {', '.join(known)}")
            standing = audit.records.get(name) if audit.options.refresh_record else None
            cases = [it for it in self.plan.cases.values() if audit.options.survey and _scores(it, name)]
            tests = {case: self._test(case) for case in cases}
            studies.append(Study(audit, arms[name], standing or StudyRecord(name), tests))
        return studies

    def _test(self, case: Case) -> Callable[..., object]:
        item: Any = next((it for id, it in self.plan.selected.items() if self.plan.case_of(id) is case), None)
        if not item:
            raise Unusable(f"--survey needs every claim of a study, but {case.id} is not selected")
        if case.troubles:
            raise Unusable(f"--survey: the text under {case.id} has changed: run `lecture-audit check`")
        return partial(item.obj, **(item.callspec.params if hasattr(item, "callspec") else {}))


def _scores(case: Case, study: str) -> bool:
    """Say whether a case scores a study's settings: it is a claim of the text on a printed figure."""
    declared = case.declared
    if not declared.kind or declared.illustration or case.corrects or case.table or case.retired:
        return False
    return bool(declared.inputs_of(str)) and {each.study for each in declared.experiments} == {study}
