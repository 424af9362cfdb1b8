"""The hooks that collect, select and run claims. Under xdist they act in the workers."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import hypothesis
import pytest

from lecture_audit.errors import Unusable
from lecture_audit.ledger.reading import Difference
from lecture_audit.ledger.records import SUFFIX
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.ledger_item import LedgerFile, LedgerItem
from lecture_audit.record import results
from lecture_audit.saving import write_whole
from lecture_audit.verdicts import Judged, Refuted, SeedDependent, Verdict

ROSTER = "roster.json"

hypothesis.settings.register_profile(
    "audit",
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    print_blob=False,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("audit")


class Judging:
    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        self.cases: dict[pytest.Item, Case] = {}
        self.roster: dict[str, Any] = {"unused": {}}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        known = file_path.name.endswith(SUFFIX) and file_path.name.removesuffix(SUFFIX) in self.audit.readings
        return LedgerFile.from_parent(parent, path=file_path) if known else None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and (declared := getattr(item.function, "declared", None)):
            self.cases[item] = Case(self.audit, item, declared)
            if declared.experiments and self.audit.sweep:
                item.add_marker("gpu")
                if self.audit.options.device == "auto" and self.audit.device != "cuda":
                    item.add_marker(
                        pytest.mark.skip(reason="the wide sweep needs CUDA; --device=cpu runs it here")
                    )

    def _link_corrections(self) -> None:
        by_name: dict[tuple[Path, str], list[Case]] = {}
        for case in self.cases.values():
            by_name.setdefault((case.item.path, case.item.originalname), []).append(case)
        for case in (each for each in self.cases.values() if each.recorded):
            name = case.recorded["correction"]
            correction = getattr(case.item.module, name, None)
            if not hasattr(correction, "declared"):
                raise pytest.UsageError(f"{case.id}: its correction {name} is not a claim in that file")
            case.correction = " ".join(str(correction.__doc__).split())
            case.corrections = by_name.get((case.item.path, name), [])
            for each in case.corrections:
                each.corrects = True

    def _unused(self, item: LedgerItem) -> list[Difference]:
        live = [case for case in self.cases.values() if case.declared.kind and not case.retired]
        used = {reference for case in live for reference in case.declared.references}
        name = item.reading.ledger.name
        firsts = {id: item.reading.where(id)[0] for id in item.reading.places if f"{name}:{id}" not in used}
        return [
            Difference("unused", place.line, place.column, id, f"no claim rests on {id}")
            for id, place in firsts.items()
            if not place.gone
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        self._link_corrections()
        for item in (each for each in items if isinstance(each, LedgerItem)):
            item.reading = self.audit.readings[item.path.name.removesuffix(SUFFIX)]
            unused = self._unused(item)
            item.differences = [each for each in item.reading.differences if each.fails] + unused
            self.roster["unused"][item.reading.ledger.name] = [vars(each) for each in unused]

        def wanted(item: pytest.Item) -> bool:
            if case := self.cases.get(item):
                return not case.retired and (case.touched or not config.option.changed)
            return not config.option.changed or (isinstance(item, LedgerItem) and bool(item.differences))

        config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
        items[:] = filter(wanted, items)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Leave word of every claim, so that one which never reports is still shown."""
        selected = set(session.items)
        claims = [case for case in self.cases.values() if case.declared.kind]
        self.roster["retired"] = [case.id for case in claims if case.retired]
        self.roster["claims"] = {
            case.item.nodeid: case.record(
                "not-run", "the audit ended first" if case.item in selected else "not selected"
            )
            for case in claims
            if not case.retired
        }
        self.roster["selected"] = [item.nodeid for item in session.items]
        self.roster["device"] = (
            self.audit.device if any(case.declared.experiments for case in claims) else "cpu"
        )
        write_whole(self.audit.meeting / ROSTER, results.dumps(self.roster).encode(errors="replace"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if not session.config.option.collectonly and not session.testsfailed:
            items = [
                item for item in session.items if item in self.cases and not item.get_closest_marker("skip")
            ]
            self.audit.workload.prepare(job for item in items for job in self.cases[item].jobs())

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        __tracebackhide__ = True
        case = self.cases.get(pyfuncitem)
        if not case:
            return None
        case.run()
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        case = self.cases.get(item)
        if not case or (report.passed and call.when != "call"):
            return report
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, Judged | Unusable):
            report.longrepr = "\n".join(
                [f"{case.heading}: {case.statement}", str(error), *getattr(error, "__notes__", [])]
            )
        payload: dict[str, Any] = {"runs": case.runs, "retired": case.retired and report.skipped}
        if case.declared.kind:
            verdict, message = self._settle(case, report, error)
            claim = payload["claim"] = case.record(verdict, message, report.failed)
            report.verdict = verdict
            item.user_properties += [
                (name, claim.get(name) or "") for name in ("verdict", "printed", "measured", "tolerance")
            ]
            report.user_properties = list(item.user_properties)
        elif report.passed:
            payload |= {
                "tables": case.exhibits(case.evidence.tables),
                "pictures": case.exhibits(case.evidence.pictures),
            }
        report.audit = results.dumps(payload)  # as text: xdist refuses most other types
        return report

    def _settle(self, case: Case, report: Any, error: BaseException | None) -> tuple[Verdict, str]:
        """The verdict and its message. Sets the report's outcome to what the verdict means in pytest."""
        recorded = case.finding.get("verdict")
        if error is None and case.declared.kind == "unverifiable":
            report.outcome, report.longrepr = (
                "skipped",
                (str(case.item.path), 1, f"Skipped: {case.declared.reason}"),
            )
            return "unverifiable", case.declared.reason
        if error is None and recorded == "refuted":
            report.outcome = "failed"
            report.longrepr = f"{case.heading}: on record as refuted, but the evidence agrees with the text"
            return case.evidence.verdict, report.longrepr
        if error is None:
            return case.evidence.verdict, ""
        if isinstance(error, pytest.skip.Exception):
            return "not-run", f"skipped: {error.msg}"
        if not isinstance(error, Judged) or case.evidence.verdict != error.verdict:
            return "error", str(error) if isinstance(error, Unusable) else f"{type(error).__name__}: {error}"
        on_record = bool(recorded) and (recorded == "refuted") == isinstance(error, Refuted)
        tolerated = isinstance(error, SeedDependent) and not case.edited
        if not self.audit.options.runxfail if on_record else tolerated:
            report.outcome, report.wasxfail = "skipped", f"{error.verdict}: {case.heading}"
        elif case.edited:
            report.longrepr += f"\n{error.verdict}: a claim touched by an edit passes only if it holds"
        return error.verdict, str(error)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> tuple[str, str, tuple[str, dict[str, bool]]] | None:
        verdict = getattr(report, "verdict", "")
        if report.skipped and verdict in ("seed-dependent", "unverifiable"):
            return verdict, "~" if verdict == "seed-dependent" else "?", (verdict.upper(), {"yellow": True})
        return None
