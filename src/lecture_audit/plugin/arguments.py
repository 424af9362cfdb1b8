"""What a claim receives: figures, settings and runs. Runs are only read here, from the cache."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pytest

from lecture_audit.claims import Pointers, leaves
from lecture_audit.judge.pooling import OWN_SEEDS
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Setting, UsedRun
from lecture_audit.model.survey_record import FIRST_CONFIRMING_SEED, ClaimRecord
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.survey.fingerprint import fingerprint
from lecture_audit.settings import Choice, Experiment, Origin, origins
from lecture_audit.train.executor import Receipt
from lecture_audit.train.trial import Trial, TrialId

WaitFor = Callable[[list[TrialId]], Receipt]


class Run(dict[str, Any]):
    """An experiment's arrays, each with a row per seed."""

    def __init__(self, arrays: Mapping[str, Any], trials: Sequence[Trial]) -> None:
        super().__init__(arrays)
        self.settings, self.seeds = trials[0].recipe.settings, tuple(trial.seed for trial in trials)

    def last(self, name: str) -> Any:
        """Give the end of each seed's history."""
        return self[name][:, -1]

    def __repr__(self) -> str:
        return f"<run on seeds {self.seeds}>"


@dataclass(frozen=True)
class Arguments:
    """The arguments for one call of a case's test."""

    case: Case
    wait_for: WaitFor
    seeds: range | None = None  # in place of the case's own
    choices: Sequence[Choice] = ()  # in place of the survey's
    figures: Mapping[str, Figure] = field(default_factory=dict)  # in place of the text's, by id

    @property
    def fingerprint(self) -> str:
        """What ties the case to its part of the survey's record."""
        audit, settings, figures = self.case.audit, {}, {}
        for name, wanted in self.case.declared.inputs.items():
            runs = [each for each in leaves(wanted) if isinstance(each, Experiment)]
            plain = [self.fill(each, {}) for each in leaves(wanted) if isinstance(each, type)]
            printed = [self.fill(each, {}) for each in leaves(wanted) if isinstance(each, str)]
            settings[name] = [[each.name, asdict(audit.settings_of(each, self.choices))] for each in runs]
            settings[name] += [[asdict(each)] for each in plain]
            figures[name] = [[each.low, each.high] for each in printed]
        return fingerprint(self.case.test, settings, figures)

    @property
    def recorded(self) -> ClaimRecord | None:
        """What the survey measured for this case, if it may be pooled with these seeds."""
        case, seeds = self.case, self.seeds or self.case.seeds()
        if case.audit.options.ignore_record or self.choices or not case.record:
            return None
        if len(seeds) < OWN_SEEDS or seeds[-1] >= FIRST_CONFIRMING_SEED:
            return None
        found = case.record.claims[case.id]
        return found if found.fingerprint == self.fingerprint else None

    def fill(self, wanted: Any, used: dict[str, UsedRun]) -> Any:
        """Give what a keyword of the claim's decorator stands for, and note settings and runs in `used`."""
        audit = self.case.audit
        if isinstance(wanted, str):
            return self.figures.get(wanted) or audit.figure(f"{self.case.declared.document}:{wanted}")
        if isinstance(wanted, tuple):
            return tuple(self.fill(each, used) for each in wanted)
        if isinstance(wanted, dict):
            return {name: self.fill(each, used) for name, each in wanted.items()}
        if isinstance(wanted, Pointers):
            return self.case.pointing(wanted)
        if isinstance(wanted, Experiment):
            run, used[wanted.name] = self._run(wanted)
            return run
        settings, name = audit.settings(wanted, origins(wanted)), f"{wanted.__module__}.{wanted.__name__}"
        used[name] = UsedRun(name, self._listed(settings, origins(wanted)))
        return settings

    def _run(self, experiment: Experiment) -> tuple[Run, UsedRun]:
        audit = self.case.audit
        trials = audit.trials(experiment, self.seeds or self.case.seeds(experiment), self.choices)
        receipt = self.wait_for([trial.id for trial in trials])
        if receipt.stopped:
            pytest.skip("the audit ended first")
        if receipt.failure:
            raise receipt.failure
        run = Run(audit.cache.load(trials), trials)
        finite = [all(np.isfinite(each[row]).all() for each in run.values()) for row in range(len(trials))]
        return run, UsedRun(
            name=experiment.name,
            settings=self._listed(run.settings, experiment.origins),
            seeds=list(run.seeds),
            cached=not receipt.trained_now,
            diverged=[seed for seed, fine in zip(run.seeds, finite, strict=True) if not fine],
        )

    def _listed(self, settings: Any, sources: Mapping[str, Origin]) -> list[Setting]:
        listed = []
        for name, origin in sources.items():
            line = None
            if origin.entry:
                comparison, id = self.case.audit.entry(origin.entry)
                line = comparison.where(id)[0].line
            value, why = getattr(settings, name), origin.why
            sources_of = {origin.value: origin.why, **dict(origin.choices)} if origin.choices else {}
            if sources_of and value != origin.value:
                why = f"{sources_of[value]}; the survey chose it for its agreement with the text"
            others = [f"{other} ({source})" for other, source in sources_of.items() if other != value]
            others = [each.removesuffix(" ()") for each in others]
            listed.append(Setting(name, value, origin.mark, why, origin.entry, line, others))
        return listed
