"""Calling a case's test with its figures, settings and runs. Runs are only read here, from the cache."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pytest

from lecture_audit.claims import Pointers, leaves
from lecture_audit.judge.cells import judge_quotation, judge_table
from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.judge.pooling import OWN_SEEDS
from lecture_audit.judge.shares import more_seeds
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.rebuilt import Rebuilt
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Check, Setting, UsedRun
from lecture_audit.model.survey_record import FIRST_CONFIRMING_SEED, ClaimRecord, OpenSetting
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.survey.fingerprint import fingerprint
from lecture_audit.settings import Experiment, Origin, origins
from lecture_audit.train.trial import Trial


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


def check_called(what: str, checks: Sequence[Check]) -> Check | None:
    """Give the check that a repair quotes under this name."""
    return next((each for each in checks if each.what == what and not each.control), None)


@dataclass
class Attempt:
    """One call of a case's test: what it is given, and once it has been `run`, what it has shown."""

    case: Case
    test: Callable[..., object]  # with pytest's own arguments filled in
    seeds: range | None = None  # in place of the case's own
    tried: Sequence[OpenSetting] = ()  # the choices that a survey tries, in place of those on record
    figures: Mapping[str, Figure] = field(default_factory=dict)  # in place of the text's, by id
    evidence: Evidence = field(init=False, default_factory=Evidence)
    runs: dict[str, UsedRun] = field(init=False, default_factory=dict)
    example: list[str] = field(init=False, default_factory=list)  # Hypothesis's, if one refuted the claim

    def run(self) -> "Attempt":
        """Call the test. A refutation is a result, and any other exception is a crash."""
        __tracebackhide__ = True
        arguments = self._fill(self.case.declared.inputs)
        seeds, surveying = self.seeds or self.case.seeds(), self.case.audit.options.survey
        self.evidence = Evidence(seeds, self._recorded(seeds), surveying=surveying)
        try:
            with collecting(self.evidence):
                self.test(**arguments)
                if not surveying:
                    self._judge_what_was_added()
        except Refuted as refutation:
            if self.evidence.verdict != "refuted" or not self.case.declared.kind:
                raise
            self.example = getattr(refutation, "__notes__", [])
        return self

    def examine(self) -> "Attempt":
        """Give the attempt that decides the verdict: this one, or one on more seeds if the rule says so."""
        __tracebackhide__ = True
        case = self.case
        for comparison, id in map(case.audit.entry, case.declared.references):
            comparison.where(id)  # This raises if the ledger has no such entry.
        if case.troubles:
            raise Unusable("; ".join(case.troubles))
        last = self if case.declared.kind == "unverifiable" else self.run()
        # A finding on record fails nothing. A claim touched by an edit has to hold, which more seeds are not
        # there to bring about. A table gets them whoever typed it, as its numbers may come from other seeds.
        while not case.recorded and (case.table or not case.edited):
            shown = last.evidence
            if not (count := more_seeds(shown.verdict, shown.at_best, len(shown.seeds), case.edited)):
                break
            last = replace(self, seeds=case.audit.seeds(count)).run()
        last.evidence.tables = self.evidence.tables  # Extra seeds judge a table, and do not change it.
        return last

    def _judge_what_was_added(self) -> None:
        """Judge what an author's new edition adds to the test: a table's cells, and a repair's numbers."""
        __tracebackhide__ = True
        made = {self.case.table_id(index): table for index, table in enumerate(self.evidence.tables)}
        for table, cells in self.case.tables_in_text.items():
            if table not in made:
                raise Unusable(f"the text marks the table {table}, which its exhibit does not make")
            judge_table(table, cells, Rebuilt.of(made[table]))
        for id, what in self.case.measured:
            if not (check := check_called(what, self.evidence.checks)):
                raise Unusable(f"{id} is to be judged by a check called “{what}”, which the correction lacks")
            judge_quotation(self._fill(id), check)

    def fingerprint(self) -> str:
        """Give what ties the case to its part of the survey's record."""
        audit, settings, figures = self.case.audit, {}, {}
        for name, wanted in self.case.declared.inputs.items():
            runs = [each for each in leaves(wanted) if isinstance(each, Experiment)]
            plain = [self._fill(each) for each in leaves(wanted) if isinstance(each, type)]
            printed = [self._fill(each) for each in leaves(wanted) if isinstance(each, str)]
            settings[name] = [[each.name, asdict(audit.settings_of(each, self.tried))] for each in runs]
            settings[name] += [[asdict(each)] for each in plain]
            figures[name] = [[each.low, each.high] for each in printed]
        return fingerprint(self.case.test, settings, figures)

    def _recorded(self, seeds: range) -> ClaimRecord | None:
        """Give what the survey measured for this case, if it may be pooled with these seeds."""
        case = self.case
        if case.audit.options.ignore_record or case.audit.options.survey or not case.record:
            return None
        if len(seeds) < OWN_SEEDS or seeds[-1] >= FIRST_CONFIRMING_SEED:
            return None
        found = case.record.claims[case.id]
        return found if found.fingerprint == self.fingerprint() else None

    def _fill(self, wanted: Any) -> Any:
        """Give what a keyword of the claim's decorator stands for, and note the settings and runs."""
        audit = self.case.audit
        if isinstance(wanted, str):
            return self.figures.get(wanted) or audit.figure(f"{self.case.declared.document}:{wanted}")
        if isinstance(wanted, tuple):
            return tuple(map(self._fill, wanted))
        if isinstance(wanted, dict):
            return {name: self._fill(each) for name, each in wanted.items()}
        if isinstance(wanted, Pointers):
            return self.case.pointing(wanted)
        if isinstance(wanted, Experiment):
            return self._trained(wanted)
        settings, name = audit.settings(wanted, origins(wanted)), f"{wanted.__module__}.{wanted.__name__}"
        self.runs[name] = UsedRun(name, self._listed(settings, origins(wanted)))
        return settings

    def _trained(self, experiment: Experiment) -> Run:
        trials = self.case.audit.trials(experiment, self.seeds or self.case.seeds(experiment), self.tried)
        receipt = self.case.audit.wait_for([trial.id for trial in trials])
        if receipt.stopped:
            pytest.skip("the audit ended first")
        if receipt.failure:
            raise receipt.failure
        run = Run(self.case.audit.cache.load(trials), trials)
        finite = [all(np.isfinite(each[row]).all() for each in run.values()) for row in range(len(trials))]
        self.runs[experiment.name] = UsedRun(
            name=experiment.name,
            settings=self._listed(run.settings, experiment.origins),
            seeds=list(run.seeds),
            cached=not receipt.trained_now,
            diverged=[seed for seed, fine in zip(run.seeds, finite, strict=True) if not fine],
        )
        return run

    def _listed(self, settings: Any, sources: Mapping[str, Origin]) -> list[Setting]:
        """Give each setting as it is stored: with its value, and where that comes from."""
        listed = []
        for name, origin in sources.items():
            value, why, line = getattr(settings, name), origin.why, None
            if origin.entry:
                comparison, id = self.case.audit.entry(origin.entry)
                line = comparison.where(id)[0].line
            if origin.choices and value != origin.value:
                why = f"{origin.choices[value]}; the survey chose it for its agreement with the text"
            others = [f"{other} ({source})" for other, source in origin.choices.items() if other != value]
            others = [each.removesuffix(" ()") for each in others]
            listed.append(Setting(name, value, origin.mark, why, origin.entry, line, others))
        return listed
