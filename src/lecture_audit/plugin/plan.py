"""The plan: a suite's cases, which of them are to run, and what they leave unclaimed."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from lecture_audit.ledger.changes import changes
from lecture_audit.ledger.comparison import Comparison, Difference, State
from lecture_audit.ledger.contents import SUFFIX, table_entry
from lecture_audit.model.errors import Unusable
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import CASE, Case
from lecture_audit.plugin.collection import all_cases
from lecture_audit.train.device import why_no_cuda

_PASSES = "lecture-audit/passes"
_ONLY_LISTING = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test")  # pytest's options


class Passes(dict[str, str]):
    """What each revised case last passed on, by its id, so that `--changed` runs it until it has passed."""

    def is_due(self, case: Case) -> bool:
        return case.differs or (case.is_revised and self.get(case.id) != case.digest)

    def note(self, case: Case, has_passed: bool) -> None:
        self.pop(case.id, None)
        if has_passed and case.is_revised:
            self[case.id] = case.digest


class LedgerItem(pytest.Item):
    """A ledger's own test: its text is accounted for, and each entry has a claim."""

    complaints: list[str]  # set when the plan is made

    @property
    def document(self) -> str:
        return self.path.name.removesuffix(SUFFIX)

    def runtest(self) -> None:
        if self.complaints:
            pytest.fail("\n".join(self.complaints), pytrace=False)

    def reportinfo(self) -> tuple[Any, None, str]:
        return self.path, None, f"the ledger of {self.document}"


class LedgerFile(pytest.File):
    def collect(self) -> Iterator[LedgerItem]:
        yield LedgerItem.from_parent(self, name="accounted_for")


@dataclass(eq=False)
class Plan:
    """The plugin that fills itself in while pytest collects. Every process makes the same plan."""

    audit: Audit
    cases: dict[str, Case] = field(default_factory=dict)  # the whole suite's, by id
    unreadable: list[str] = field(default_factory=list)  # files of claims that could not be collected
    selected: dict[str, pytest.Item] = field(default_factory=dict)  # by pytest's id
    passes: Passes = field(default_factory=Passes)
    is_run: bool = False  # pytest is to run the selected tests, and not only to list them.

    def case_of(self, node_id: str) -> Case | None:
        """Give the case of a selected test, unless it is no claim or exhibit."""
        return self.selected[node_id].stash.get(CASE, None) if node_id in self.selected else None

    def to_train(self) -> list[Case]:
        """Give the selected cases that need runs, and are not marked to be skipped."""
        items = (item for item in self.selected.values() if not item.get_closest_marker("skip"))
        return [item.stash[CASE] for item in items if trains(item)]

    def _unclaimed(self, comparison: Comparison) -> Iterator[Difference]:
        """Give the entries that no claim rests on: "unclaimed" if their claims are retired, else "unused"."""
        if self.unreadable:
            return
        name, claims = comparison.ledger.name, [case for case in self.cases.values() if case.declared.kind]
        live = [case for case in claims if not case.retired]
        used = {id for case in live for id in case.declared.references}
        once_used = {id for case in claims for id in case.declared.references}
        for id, (place, *_) in comparison.places.items():
            if place.gone or f"{name}:{id}" in used:
                continue
            state: State = "unused"
            message = f"no claim rests on {id}: write one, or run `bind --release {id}`"
            if f"{name}:{id}" in once_used:
                state, message = "unclaimed", f"nothing checks {id}, since its claims are retired"
            elif id == table_entry(place.wording.table):
                message = f"no exhibit makes {id}: `lecture-audit tables --list` has those that do"
            yield Difference(state, place.line, 1, id, message)
        had, has = (any(case.declared.document == name for case in each) for each in (claims, live))
        if not has and (had or not live):
            yield Difference("unused", 1, 1, None, f"no claim is left, so nothing of {name} is audited")

    def differences(self, comparison: Comparison) -> list[Difference]:
        """Give how a text departs from its ledger, and the ledger's entries that have never had a claim."""
        return [*comparison.differences, *(it for it in self._unclaimed(comparison) if it.state == "unused")]

    def unsettled(self, comparison: Comparison) -> list[Difference]:
        """Give those differences that fail the audit until the author settles them."""
        return [each for each in self.differences(comparison) if each.needs_author]

    def notes(self, comparison: Comparison) -> list[Difference]:
        """Give the comparison's notes, and the entries whose claims are all retired. They fail nothing."""
        return [*comparison.notes, *(it for it in self._unclaimed(comparison) if it.state != "unused")]

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if cache := getattr(session.config, "cache", None):
            self.passes.update(cache.get(_PASSES, {}))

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
            self.cases, self.unreadable = all_cases(self.audit, session, items)
            used = {each for case in self.cases.values() for each in case.declared.experiments}
            self.audit.experiments = sorted(used, key=lambda each: each.name)
            if not self.unreadable:
                self.audit.given.check(self.audit.experiments, self.audit.line_of)
        except Unusable as error:
            raise pytest.UsageError(str(error)) from None
        for item in items:
            self._prepare(item)
        session.config.hook.pytest_deselected(items=[item for item in items if not self._keeps(item)])
        items[:] = filter(self._keeps, items)
        yield
        items.sort(key=trains)

    def _prepare(self, item: pytest.Item) -> None:
        """Give a ledger's test its complaints, and skip the wide sweep where there is no card for it."""
        audit = self.audit
        if isinstance(item, LedgerItem):
            comparison = audit.comparisons[item.document]
            item.complaints = list(map(str, changes(comparison, audit.suite, self.unsettled(comparison))))
        lacks_a_card = audit.is_sweep and audit.options.device == "auto" and audit.device != "cuda"
        if lacks_a_card and item.get_closest_marker("gpu"):
            why = "a cluster needs --device=cuda" if audit.options.scheduler else why_no_cuda()
            item.add_marker(pytest.mark.skip(f"the wide sweep needs CUDA, and {why}; try --device=cpu"))

    def is_wanted(self, case: Case) -> bool:
        """Say whether the audit is to run a case, before pytest's own options narrow that."""
        is_due = not self.audit.options.changed or self.passes.is_due(case)
        return self.audit.covers(case.declared.document) and not case.retired and is_due

    def _keeps(self, item: pytest.Item) -> bool:
        everything = not self.audit.options.changed
        if isinstance(item, LedgerItem):
            return self.audit.covers(item.document) and (everything or bool(item.complaints))
        if case := item.stash.get(CASE, None):
            return self.is_wanted(case)
        return everything and not self.audit.options.document

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if len({item.nodeid for item in session.items}) < len({(it.path, it.nodeid) for it in session.items}):
            raise pytest.UsageError(
                "two claims have one id, as they lie outside pytest's rootdir: set --rootdir"
            )
        aborted = session.testsfailed and not session.config.option.continue_on_collection_errors
        self.is_run = not aborted and not any(map(session.config.getoption, _ONLY_LISTING))
        if self.is_run:
            self.selected = {item.nodeid: item for item in session.items}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (case := self.case_of(report.nodeid)) and (report.when == "call" or report.failed):
            self.passes.note(case, has_passed=report.passed or hasattr(report, "wasxfail"))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (cache := getattr(session.config, "cache", None)) and not hasattr(session.config, "workerinput"):
            cache.set(_PASSES, self.passes)


def trains(item: pytest.Item) -> bool:
    """Say whether a test needs runs. Those that need none go first, while the executor works."""
    return CASE in item.stash and bool(item.stash[CASE].declared.experiments)
