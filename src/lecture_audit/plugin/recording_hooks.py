"""The pytest hooks that gather the cases' results and store them. They act in the main process."""

import time
from importlib import import_module
from typing import Any

import msgspec
import pytest

from lecture_audit.model import results, schema
from lecture_audit.model.errors import Unusable
from lecture_audit.plugin import summary
from lecture_audit.plugin.assembly import Reported, assemble, environment
from lecture_audit.plugin.entries import CaseResult
from lecture_audit.plugin.ledger_item import LedgerItem
from lecture_audit.plugin.planning_hooks import Planning
from lecture_audit.plugin.publishing import audit_command
from lecture_audit.plugin.training_hooks import Training


class Recording:
    """Gathers the results. When pytest has ended they are in `results`, also under `--no-report`."""

    def __init__(self, planning: Planning, training: Training, command: list[str]) -> None:
        self.planning, self.training, self.audit = planning, training, planning.audit
        self.command, self.started = audit_command(command, self.audit), time.time()
        self.folder = self.audit.options.report
        self.previous = results.load_previous(self.folder) if self.folder else None
        self.reported, self.crashed = Reported(), False
        self.ledgers: set[str] = set()  # pytest's ids of the ledgers' own tests
        self.untrained: set[str] = set()  # and of the cases that train nothing, until all have reported
        self.results: schema.Results | None = None

    def pytest_report_header(self) -> list[str]:
        comparisons = [
            (name, each) for name, each in self.audit.comparisons.items() if self.audit.covers(name)
        ]
        return [
            f"suite: {self.audit.suite.claims}",
            "figures: " + ", ".join(f"{name} from {each.path or 'its ledger'}" for name, each in comparisons),
            *(f"not read: {path}: {why}" for path, why in self.audit.unread.items()),
            f"run cache: {self.audit.cache.folder}",
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """Replace the last report at once, so that no page calls this audit complete if it is killed.

        A run that has selected no claim leaves the last report alone.
        """
        plan = self.planning.plan
        ledgers = [
            each for each in session.items if isinstance(each, LedgerItem) and each.nodeid in plan.selected
        ]
        self.ledgers = {each.nodeid for each in ledgers}
        self.untrained = {id for id, case in plan.selected.items() if case and not case.declared.experiments}
        if any(plan.selected.values()) or any(each.complaints for each in ledgers) or not self.folder:
            self._store(running=True, with_page=False)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        id, result = report.nodeid, None
        if text := getattr(report, "audit", None):
            result = self.reported.results[id] = msgspec.json.decode(text, type=CaseResult, strict=False)
        if report.when not in ("setup", "call", "teardown"):
            self.reported.broken[id], self.crashed = "its worker crashed", True
        elif report.failed and not (result and result.claim) and id not in self.ledgers:
            self.reported.broken[id] = "failed"
        if report.when != "setup" or not report.passed:
            self.reported.finished.add(id)
        if self.untrained and self.untrained <= self.reported.finished:
            self.untrained = set()
            if self.folder and self.training.executor.busy:
                first = self._store(running=True)
                self.training.progress.say("\n".join(summary.first_lines(first, self.folder / "index.html")))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and self.audit.options.changed:
            session.exitstatus = pytest.ExitCode.OK
        if self.results:
            ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not self.crashed
            self._store(complete=ended and self.reported.finished >= self.planning.plan.selected.keys())

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if self.folder and self.results:
            summary.summarise(terminalreporter, self.results, self.folder / "index.html")
        elif self.folder and not config.option.collectonly:
            terminalreporter.line("No claim was judged, so no report was written.")

    def _store(
        self, *, complete: bool = False, running: bool = False, with_page: bool = True
    ) -> schema.Results:
        plan = self.planning.plan
        setting = environment(plan, self.started, self.command)
        stored, page = assemble(plan, self.reported, setting, complete=complete, running=running)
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
