"""Calling a case's test with its figures, settings and runs. Runs are only read here, from the cache."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pytest

from lecture_audit.claims import Finished, Pointers
from lecture_audit.judge.cells import judge_quotation, judge_table
from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.judge.weighing import more_seeds
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.rebuilt import Rebuilt
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Check, UsedRun
from lecture_audit.model.survey_record import FIRST_RECORDED_SEED, OpenSetting
from lecture_audit.model.wording import amount
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.publishing import play_command
from lecture_audit.plugin.runs import FinishedRun, Run
from lecture_audit.settings import Experiment, origins


def check_called(what: str, checks: Sequence[Check]) -> Check | None:
    """Give the check that a repair quotes under this name."""
    return next((each for each in checks if each.what == what and not each.control), None)


def _refuse_a_record_that_is_ruled_out(shown: Evidence) -> None:
    __tracebackhide__ = True
    for tally in shown.tallies:
        if tally.weighing.recorded and tally.weighing.rules_out_the_record:
            measure, is_share = tally.check.summary or "share that shows it", not tally.check.summary
            own, recorded = (
                f"{amount(each.value, is_share or tally.check.percent, 3)} ({each.verdict})"
                for each in (tally.weighing.own, tally.weighing.recorded)
            )
            raise Unusable(
                f"{tally.check.what}: this audit's {len(shown.seeds)} seeds rule out the survey's record. "
                f"The {measure} is {own} among them, and {recorded} among the recorded runs. Either training "
                "goes otherwise here, or the record is wrong. --refresh-record records its runs again"
            )


@dataclass
class Attempt:
    """One call of a case's test: what it is given, and once it has been `run`, what it has shown."""

    case: Case
    test: Callable[..., object]  # with pytest's own arguments filled in
    seeds: range | None = None  # in place of the case's own
    tried: Sequence[OpenSetting] | None = None  # the choices that a survey tries, in place of those on record
    figures: Mapping[str, Figure] = field(default_factory=dict)  # in place of the text's, by id
    evidence: Evidence = field(init=False, default_factory=Evidence)
    runs: dict[str, UsedRun] = field(init=False, default_factory=dict)
    example: list[str] = field(init=False, default_factory=list)  # Hypothesis's, if one refuted the claim

    def run(self) -> "Attempt":
        """Call the test. A refutation is a result, and any other exception is a crash."""
        __tracebackhide__ = True
        case, shown = self.case, Evidence(self.seeds or self.case.seeds())
        shown.recorded, shown.surveying = case.recorded_runs, case.audit.options.survey
        shown.file, self.evidence = inspect.unwrap(case.test).__code__.co_filename, shown
        arguments = self._fill(case.declared.inputs)
        try:
            with collecting(shown):
                self.test(**arguments)
                if not shown.surveying:
                    self._judge_what_was_added()
        except Refuted as refutation:
            if shown.verdict != "refuted" or not case.declared.kind:
                raise
            self.example = getattr(refutation, "__notes__", [])
        return self

    def examine(self) -> "Attempt":
        """Give the attempt that decides the verdict: this one, or one on more seeds while it is in doubt."""
        __tracebackhide__ = True
        case = self.case
        for comparison, id in map(case.audit.entry, case.declared.references):
            comparison.where(id)  # This raises if the ledger has no such entry.
        if case.troubles:
            raise Unusable("; ".join(case.troubles))
        last = self if case.declared.kind == "unverifiable" else self.run()
        while case.declared.experiments and last.evidence.is_in_doubt(case.marked):
            if not (count := more_seeds(len(last.evidence.seeds))):
                break
            last = replace(self, seeds=case.audit.seeds(count)).run()
        _refuse_a_record_that_is_ruled_out(last.evidence)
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
        if isinstance(wanted, Finished):
            run = FinishedRun(wanted.path, audit.suite.root)
            self.evidence.seeds = self.evidence.seeds or run.seeds
            return run
        if isinstance(wanted, Experiment):
            return self._trained(wanted)
        given = audit.given.shared_with(wanted, audit.experiments)
        name = f"{wanted.__module__}.{wanted.__name__}"
        settings = replace(audit.settings(wanted, origins(wanted)), **given)
        self.runs[name] = UsedRun(name, audit.listed(settings, origins(wanted), given))
        return settings

    def _trained(self, experiment: Experiment) -> Run:
        audit, recorded = self.case.audit, self.evidence.recorded
        seeds = self.seeds or self.case.seeds(experiment)
        trials = audit.trials(experiment, seeds, self.tried)
        try:
            is_new = audit.executor.wait_for([trial.id for trial in trials])
        except CancelledError:
            pytest.skip("the audit ended first")
        arrays, settings = audit.cache.load(trials), trials[0].recipe.settings
        for name, values in audit.recorded(experiment).items() if recorded else ():
            arrays[name] = np.concatenate([arrays[name], values[:recorded]])
        run = Run(arrays, settings, [*seeds, *range(FIRST_RECORDED_SEED, FIRST_RECORDED_SEED + recorded)])
        if len(seeds) == len(self.evidence.seeds):
            self.evidence.faults |= run.faults
        self.runs[experiment.name] = UsedRun(
            name=experiment.name,
            settings=audit.listed(settings, experiment.origins, audit.given.of(experiment)),
            seeds=list(seeds),
            recorded=recorded,
            cached=not is_new,
            diverged=run.seeds_that("diverged"),
            frozen=run.seeds_that("frozen"),
            command=play_command(audit, experiment),
        )
        return run
