"""The hooks that gather every claim's record and store the results. They act in the main process."""

import json
import platform
import shlex
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pytest

from lecture_audit import BUILT_IN
from lecture_audit.errors import Unusable
from lecture_audit.ledger.reading import Reading
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.judging import ROSTER
from lecture_audit.plugin.summary import summarise
from lecture_audit.record import results, schema


def _commit() -> str | None:
    with suppress(OSError):
        if (BUILT_IN / ".git").exists():
            command = ["git", "-C", str(BUILT_IN), "describe", "--always", "--dirty"]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    return None


def _document(reading: Reading) -> schema.Document:
    records = [record for record in reading.ledger.records if not record.removed]
    return schema.Document(
        title=reading.ledger.title,
        text=reading.path.name if reading.path else None,
        sections=reading.sections,
        figures=reading.figures,
        excuses=[
            {"printed": slot.printed, "reason": slot.excuse, "line": record.line}
            for record in records
            for slot in record.numerals
            if slot.excuse
        ],
    )


class Recording:
    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        self.folder = Path(audit.options.report_dir).expanduser()
        self.previous = results.load(self.folder) if (self.folder / "results.json").exists() else None
        self.payloads: dict[str, dict[str, Any]] = {}
        self.finished: set[str] = set()
        self.broken: dict[str, str] = {}  # what failed outside any claim's own judgement
        self.crashed = False
        self.stored: schema.Results | None = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["audit_meeting"] = str(self.audit.meeting)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Replace the last report at once: if this audit is killed outright, no page calls it complete."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            self._store(complete=False, with_texts=False)
        except Unusable as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_report_header(self) -> list[str]:
        readings = self.audit.readings.items()
        sources = [f"{name} from {reading.path or 'its ledger'}" for name, reading in readings]
        strangers = [f"not read, as it matches no ledger: {path}" for path in self.audit.strangers]
        return [
            f"figures: {', '.join(sources)}",
            *strangers,
            f"run cache: {self.audit.workload.cache.folder}",
        ]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.broken[report.nodeid], self.crashed = "could not be collected", True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "setup" or not report.passed:
            self.finished.add(report.nodeid)
        payload = json.loads(getattr(report, "audit", "{}"))
        if payload:
            self.payloads[report.nodeid] = payload
        if report.when not in ("setup", "call", "teardown"):
            self.broken[report.nodeid], self.crashed = "its worker crashed", True
        elif report.failed and "claim" not in payload:
            self.broken[report.nodeid] = "failed"

    def _roster(self) -> dict[str, Any]:
        path = self.audit.meeting / ROSTER
        empty: dict[str, Any] = {"claims": {}, "selected": [], "retired": [], "unused": {}, "device": None}
        return json.loads(path.read_bytes()) if path.exists() else empty

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and self.audit.options.changed:
            session.exitstatus = pytest.ExitCode.OK
        ended = exitstatus in (
            pytest.ExitCode.OK,
            pytest.ExitCode.TESTS_FAILED,
            pytest.ExitCode.NO_TESTS_COLLECTED,
        )
        complete = ended and not self.crashed and self.finished >= {*self._roster()["selected"]}
        try:
            self._store(complete, with_texts=True)
        except Unusable as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.stored:
            summarise(terminalreporter, self.stored, self.folder / "index.html")

    def _claims(self, roster: dict[str, Any]) -> list[schema.Claim]:
        claims = []
        for nodeid, waiting in roster["claims"].items():
            claim = self.payloads.get(nodeid, {}).get("claim", waiting)
            if nodeid in self.broken:
                claim = waiting | {"verdict": "error", "failed": True, "message": self.broken[nodeid]}
            claims.append(claim)
        return claims

    def _partial(self, roster: dict[str, Any], claims: list[schema.Claim], complete: bool) -> list[str]:
        reasons = (
            []
            if complete
            else ["The audit did not finish: it is still running, was interrupted, or crashed."]
        )
        waiting = Counter(claim["message"] for claim in claims if claim["verdict"] == "not-run")
        reasons += [f"{count} of {len(claims)} claims were not run: {why}." for why, count in waiting.items()]
        if unseen := [name for name in self.audit.readings if name not in roster["unused"]]:
            reasons.append(f"Not every file of claims was collected for {', '.join(unseen)}.")
        others = {
            id: why
            for id, why in self.broken.items()
            if id not in roster["claims"] and "ledger.toml" not in id
        }
        return reasons + [f"{nodeid}: {why}." for nodeid, why in others.items()]

    def _runs(self, payloads: list[dict[str, Any]]) -> dict[str, schema.Run]:
        """Of each experiment, the use with the most seeds."""
        used = [run for payload in payloads for run in payload["runs"].values()]
        return {run["name"]: run for run in sorted(used, key=lambda run: (run["name"], len(run["seeds"])))}

    def _store(self, complete: bool, with_texts: bool) -> None:
        audit, roster = self.audit, self._roster()
        retired = [nodeid for nodeid, payload in self.payloads.items() if payload["retired"]]
        roster["retired"] += [roster["claims"].pop(nodeid)["id"] for nodeid in retired]
        claims = self._claims(roster)
        payloads = [self.payloads[nodeid] for nodeid in roster["selected"] if nodeid in self.payloads]
        differences: list[Any] = [
            {"document": name} | {key: each[key] for key in ("state", "line", "column", "id", "message")}
            for name, reading in audit.readings.items()
            for each in [*map(vars, reading.differences), *roster["unused"].get(name, [])]
        ]
        stored = schema.Results(
            format=schema.FORMAT,
            complete=complete,
            partial=self._partial(roster, claims, complete),
            claims=claims,
            tables=[table for payload in payloads for table in payload.get("tables", [])],
            coverage={name: reading.coverage for name, reading in audit.readings.items()},
            documents={name: _document(reading) for name, reading in audit.readings.items()},
            differences=differences,
            runs=self._runs(payloads),
            retired=roster["retired"],
            previous=None,
            changes=[],
            last_verdicts={},
            environment={
                "started": datetime.fromtimestamp(audit.started, UTC).strftime("%Y-%m-%d %H:%M:%S UTC"),
                "seconds": round(time.time() - audit.started, 1),
                "command": shlex.join(["pytest", *audit.config.invocation_params.args]),
                "device": roster["device"],
                "commit": _commit(),
                "versions": {"python": platform.python_version()}
                | {
                    name: version(name)
                    for name in ("lecture-audit", "torch", "numpy", "scipy", "pytest", "hypothesis")
                },
            },
        )
        results.compare(stored, self.previous)
        texts = {
            name: schema.Text(source=reading.text.source, marks=list(reading.marks))
            for name, reading in audit.readings.items()
            if reading.text and with_texts
        }
        pictures = [picture for payload in payloads for picture in payload.get("pictures", [])]
        results.store(self.folder, stored, schema.Page(format=schema.FORMAT, pictures=pictures, texts=texts))
        audit.config.hook.pytest_audit_stored(folder=self.folder)
        self.stored = stored
