"""The pytest hooks that gather the cases' results and store them. They act in the main process."""

import time
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import msgspec
import pytest

from lecture_audit.ledger.contents import SUFFIX
from lecture_audit.model import results
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Claim, Page, Results
from lecture_audit.plugin import summary
from lecture_audit.plugin.coverage import add_document
from lecture_audit.plugin.entries import CaseResult, claim_entry, with_offer
from lecture_audit.plugin.plan import LedgerItem, trains
from lecture_audit.plugin.publishing import environment
from lecture_audit.plugin.training_hooks import Training


class Recording:
    """The plugin that gathers the results. In the end they are in `results`, also under `--no-report`."""

    def __init__(self, training: Training, arguments: list[str]) -> None:
        self.training, self.plan, self.audit = training, training.plan, training.plan.audit
        self.started, self.environment = time.time(), environment(self.audit, arguments)
        self.folder = self.audit.report_folder
        self.previous = results.load_previous(self.folder) if self.folder else None
        self.reported: dict[str, CaseResult] = {}  # by the case's id
        self.broken: dict[str, str] = {}  # why each test failed that is neither a claim nor a ledger's
        self.finished: set[str] = set()  # pytest's ids
        self.untrained: set[str] = set()  # those of the cases that train nothing, until all have finished
        self.left_out: list[str] = []  # what `--changed` should have judged, a line for each
        self.results: Results | None = None

    def pytest_report_header(self) -> list[str]:
        sources = [f"{name} from {each.path or 'its ledger'}" for name, each in self.audit.audited.items()]
        return [
            f"suite: {self.audit.suite.claims}",
            f"figures: {', '.join(sources)}",
            *(f"not read: {path}: {why}" for path, why in self.audit.unread.items()),
            f"run cache: {self.audit.cache.folder}",
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> None:
        """Replace the last report at once, so that no page calls this audit complete if it is killed.

        A run that has selected no claim leaves the last report alone.
        """
        plan = self.plan
        self.environment.device = self.audit.device if plan.to_train() else "cpu"
        self.untrained = {id for id, item in plan.selected.items() if plan.case_of(id) and not trains(item)}
        complains = any(isinstance(item, LedgerItem) and item.complaints for item in plan.selected.values())
        if any(map(plan.case_of, plan.selected)) or complains or not self.folder:
            self._store(running=True, with_page=False)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        id, case = report.nodeid, self.plan.case_of(report.nodeid)
        if case and hasattr(report, "audit"):
            self.reported[case.id] = msgspec.json.decode(report.audit, type=CaseResult, strict=False)
        name = case.id if case else id.rpartition("/")[2]
        if report.when not in ("setup", "call", "teardown"):
            self.finished.discard(id)
            if case and case.declared.kind:
                self.reported[case.id] = CaseResult(claim_entry(case, "error", "its worker crashed"))
            else:
                self.broken[name] = "its worker crashed"
            return
        if report.failed and not hasattr(report, "verdict") and not report.fspath.endswith(SUFFIX):
            self.broken[name] = "failed"
        if report.when != "setup" or not report.passed:
            self.finished.add(id)
        if self.untrained and self.untrained <= self.finished:
            self.untrained = set()
            if self.folder and self.training.executor.busy:
                first = self._store(running=True)
                self.training.progress.say("\n".join(summary.first_lines(first, self.folder / "index.html")))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        is_green = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if is_green and self.audit.options.changed:
            self.left_out = list(self._touched_and_not_judged()) if self.plan.is_run else []
            session.exitstatus = pytest.ExitCode.TESTS_FAILED if self.left_out else pytest.ExitCode.OK
        if self.results:
            ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
            self._store(complete=ended and self.finished >= self.plan.selected.keys())

    def _touched_and_not_judged(self) -> Iterator[str]:
        """Give what `--changed` had to judge, and a selection or a skip has left out."""
        for case in (each for each in self.plan.cases.values() if each.declared.kind):
            result = self.reported.get(case.id)
            was_skipped = result and result.claim and result.claim.verdict == "not-run"
            if self.plan.is_wanted(case) and (was_skipped or not result):
                yield f"{case.heading}: {case.statement}"
        yield from (f"{file} could not be collected" for file in self.plan.unreadable)
        for comparison in self.audit.audited.values():
            yield from map(comparison.describe, self.plan.unsettled(comparison))

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if self.folder and self.results:
            summary.summarise(terminalreporter, self.results, self.folder / "index.html")
        elif self.folder and not config.option.collectonly:
            terminalreporter.line("No claim was judged, so no report was written.")
        for each in dict.fromkeys(self.left_out):
            terminalreporter.line(f"FAILED, as an edit touches it and it was not judged: {each}", red=True)

    def _claims(self, running: bool) -> tuple[list[Claim], list[str]]:
        """Give every claim of the audited documents, reported or not, and the ids of the retired ones."""
        selected, claims, retired = set(map(self.plan.case_of, self.plan.selected)), {}, []
        for id, case in self.plan.cases.items():
            if not case.declared.kind or not self.audit.covers(case.declared.document):
                continue
            result = self.reported.get(id)
            if result and result.claim:
                claims[id] = result.claim
            elif result or case.retired:
                retired.append(id)
            else:
                why = "pending" if running else "the audit ended first"
                claims[id] = claim_entry(case, "not-run", why if case in selected else "not selected")
                claims[id].pending = running and case in selected
        for id, claim in claims.items():
            if claim.finding and self.plan.cases[id].places:
                claim.finding = with_offer(claim.finding, self.plan.cases[id], claims)
        return list(claims.values()), retired

    def _why_partial(self, claims: list[Claim], complete: bool) -> list[str]:
        reasons = []
        if not complete:
            reasons.append("The audit did not finish: it is still running, was interrupted, or crashed.")
        if len(self.audit.audited) < len(self.audit.comparisons):
            reasons.append(f"Of the suite's documents, only {self.audit.options.document} was audited.")
        waiting = Counter(claim.message for claim in claims if claim.verdict == "not-run")
        reasons += [f"{count} of {len(claims)} claims were not run: {why}." for why, count in waiting.items()]
        reasons += [f"{file} could not be collected." for file in self.plan.unreadable]
        return reasons + [f"{name}: {why}." for name, why in self.broken.items()]

    def _store(self, *, complete: bool = False, running: bool = False, with_page: bool = True) -> Results:
        """Put the results so far together, and write them. A claim that has not reported is `not-run`."""
        claims, retired = self._claims(running)
        reported = [self.reported[id] for id in self.plan.cases if id in self.reported]
        runs = [run for each in reported for run in each.runs]
        runs.sort(key=lambda run: (run.name, len(run.seeds)))
        self.environment.seconds = round(time.time() - self.started, 1)
        stored = Results(
            complete=complete,
            partial=self._why_partial(claims, complete),
            claims=claims,
            environment=self.environment,
            tables=[table for each in reported for table in each.tables],
            runs={run.name: run for run in runs},  # Of each experiment, the use with the most seeds is kept.
            studies={name: record.for_the_report() for name, record in self.audit.records.items()},
            given=dict(self.audit.given),
            retired=retired,
        )
        page = Page(pictures=[picture for each in reported for picture in each.pictures])
        for comparison in self.audit.audited.values():
            add_document(self.plan, comparison, stored, page)
        results.note_changes(stored, self.previous)
        self.results = None
        try:
            if self.folder:
                results.store(self.folder, stored, page)
            if self.folder and with_page:
                import_module("lecture_audit.report.page").write_page(self.folder, stored, page)
        except Unusable as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        self.results = stored
        return stored
