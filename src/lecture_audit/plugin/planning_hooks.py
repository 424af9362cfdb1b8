"""The pytest hooks that make the plan. They act in every process."""

import dataclasses
from collections.abc import Generator
from pathlib import Path

import pytest

from lecture_audit.ledger.changes import changes
from lecture_audit.ledger.contents import SUFFIX
from lecture_audit.model.errors import Unusable
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.collection import all_cases, case_id
from lecture_audit.plugin.ledger_item import LedgerFile, LedgerItem
from lecture_audit.plugin.plan import Passes, Plan

_PASSES = "lecture-audit/passes"


class Planning:
    def __init__(self, audit: Audit) -> None:
        self.audit, self.plan, self.passes = audit, Plan(audit), Passes()

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if cache := getattr(session.config, "cache", None):
            self.passes = Passes(cache.get(_PASSES, {}))

    def case_of(self, item: pytest.Item) -> Case | None:
        return self.plan.cases.get(case_id(item, self.audit) or "")

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool | None:
        """xdist collects only in its workers, but the main process needs the plan to train and record."""
        if not session.config.pluginmanager.has_plugin("dsession"):
            return None
        session.perform_collect()
        if session.testsfailed and not session.config.option.continue_on_collection_errors:
            raise session.Interrupted("a file of claims could not be collected")
        return True

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        is_ledger = file_path.name.endswith(SUFFIX) and file_path.is_relative_to(self.audit.suite.claims)
        return LedgerFile.from_parent(parent, path=file_path) if is_ledger else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        try:
            cases, unreadable = all_cases(self.audit, session, items)
        except Unusable as error:
            raise pytest.UsageError(str(error)) from None
        self.plan = Plan(self.audit, cases, tuple(unreadable))
        for item in items:
            self._prepare(item)
        session.config.hook.pytest_deselected(items=[item for item in items if not self._wanted(item)])
        items[:] = filter(self._wanted, items)
        yield
        items.sort(key=self._trains)

    def _trains(self, item: pytest.Item) -> bool:
        case = self.case_of(item)
        return bool(case and case.declared.experiments)

    def _prepare(self, item: pytest.Item) -> None:
        if isinstance(item, LedgerItem):
            comparison = self.audit.comparisons[item.document]
            failing = [each for each in self.plan.differences(comparison) if each.needs_author]
            item.complaints = list(map(str, changes(comparison, self.audit.suite, failing)))

    def _wanted(self, item: pytest.Item) -> bool:
        everything = not self.audit.options.changed
        if isinstance(item, LedgerItem):
            return self.audit.covers(item.document) and (everything or bool(item.complaints))
        if case := self.case_of(item):
            is_wanted = everything or self.passes.is_due(case)
            return self.audit.covers(case.declared.document) and not case.retired and is_wanted
        return everything and not self.audit.options.document

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (case := self.plan.selected.get(report.nodeid)) and (report.when == "call" or report.failed):
            self.passes.note(case, has_passed=report.passed or hasattr(report, "wasxfail"))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (cache := getattr(session.config, "cache", None)) and not hasattr(session.config, "workerinput"):
            cache.set(_PASSES, self.passes.digests)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        option = session.config.option
        selected = {item.nodeid: self.case_of(item) for item in session.items}
        if len(selected) < len({(item.path, item.nodeid) for item in session.items}):
            raise pytest.UsageError(
                "two claims have one id, as they lie outside pytest's rootdir: set --rootdir"
            )
        aborted = session.testsfailed and not option.continue_on_collection_errors
        if not (
            aborted
            or option.collectonly
            or option.setuponly
            or option.showfixtures
            or option.show_fixtures_per_test
        ):
            running = [selected[item.nodeid] for item in session.items if not item.get_closest_marker("skip")]
            self.plan = dataclasses.replace(self.plan, selected=selected, to_run=tuple(filter(None, running)))
