"""The pytest hooks that run a case and report on it. Under xdist they act in the workers."""

import gc
import inspect
from collections.abc import Generator
from functools import partial
from typing import Any

import pytest

from lecture_audit.judge.outcome import Decision, Ending, decide
from lecture_audit.model import wording
from lecture_audit.model.errors import Unusable
from lecture_audit.model.results import dumps
from lecture_audit.model.schema import Claim
from lecture_audit.model.verdicts import AGAINST
from lecture_audit.plugin.arguments import Arguments, WaitFor
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.entries import case_result, claim_entry
from lecture_audit.plugin.examination import Examination, Test, examine
from lecture_audit.plugin.planning_hooks import Planning
from lecture_audit.train.device import why_no_cuda

EXAMINED = pytest.StashKey[Examination]()


def bound_test(item: pytest.Function) -> Test:
    """Give the item's test, with pytest's own arguments filled in."""
    return partial(item.obj, **{name: item.funcargs[name] for name in inspect.signature(item.obj).parameters})


def _message(case: Case, decision: Decision, examined: Examination, error: BaseException | None) -> str:
    if isinstance(error, pytest.skip.Exception):
        return f"skipped: {error.msg}"
    if error:
        return str(error) if isinstance(error, Unusable) else f"{type(error).__name__}: {error}"
    if decision.verdict in AGAINST:
        lines, seeds = list(map(wording.check_line, examined.evidence.deciding)), examined.evidence.seeds
        return "\n".join(
            lines + ([f"This audit's own seeds were {seeds[0]} to {seeds[-1]}."] if seeds else [])
        )
    return decision.remark or case.declared.reason


def _properties(claim: Claim) -> list[tuple[str, object]]:
    """Give what `--junitxml` keeps of a claim: its verdict, and the checks that decided it."""
    deciding = [check for check in claim.checks if check.verdict == claim.verdict and not check.control]
    parts = list(map(wording.parts, [check for check in deciding if check.figure] or deciding[:1]))
    names = ("printed", "measured", "tolerance")
    return [
        ("verdict", claim.verdict),
        *((name, "; ".join(each.get(name, "") for each in parts)) for name in names),
    ]


class Judging:
    def __init__(self, planning: Planning, wait_for: WaitFor) -> None:
        self.planning, self.wait_for = planning, wait_for

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Skip the wide sweep where there is no card for it, unless a device was named."""
        audit = self.planning.audit
        if audit.options.sweep and audit.options.device == "auto" and audit.device != "cuda":
            why = "a cluster needs --device=cuda" if audit.options.scheduler else why_no_cuda()
            for item in (item for item in items if item.get_closest_marker("gpu")):
                item.add_marker(pytest.mark.skip(f"the wide sweep needs CUDA, and {why}; try --device=cpu"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        __tracebackhide__ = True
        if not (case := self.planning.case_of(pyfuncitem)):
            return None
        examined = pyfuncitem.stash[EXAMINED] = examine(
            bound_test(pyfuncitem), Arguments(case, self.wait_for)
        )
        if case.declared.kind and examined.evidence.nothing_left_to_judge:
            pytest.skip("retired: the text no longer prints what it judges")
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        case, error = self.planning.case_of(item), call.excinfo.value if call.excinfo else None
        if not case or (call.when != "call" and not error):
            return report
        examined, claim = item.stash.get(EXAMINED, Examination()), None
        if isinstance(error, Unusable):
            lines = [f"{case.heading}: {case.statement}", str(error), *getattr(error, "__notes__", [])]
            report.longrepr = "\n".join(lines)
        if case.declared.kind:
            ending: Ending = "finished"
            if error:
                ending = "skipped" if isinstance(error, pytest.skip.Exception) else "crashed"
            decision = decide(
                case.declared.kind,
                ending,
                examined.evidence.verdict,
                recorded=case.recorded.verdict if case.recorded else None,
                edited=case.edited,
                runxfail=item.config.option.runxfail,
                illustration=case.declared.illustration,
            )
            message = _message(case, decision, examined, error)
            if not error:
                notes = getattr(examined.refutation, "__notes__", [])
                lines = [f"{case.heading}: {case.statement}", message, *notes, decision.remark]
                report.longrepr = "\n".join(filter(None, dict.fromkeys(lines)))
            self._set_outcome(report, item, decision, f"{decision.verdict}: {case.heading}", message)
            claim = claim_entry(case, decision.verdict, message, report.failed, examined)
            item.user_properties += _properties(claim)
            report.user_properties = list(item.user_properties)
        report.audit = dumps(case_result(case, examined, claim))  # As text: xdist refuses most other types.
        return report

    def pytest_unconfigure(self) -> None:
        """Spare pytest and Python their last searches for garbage, which take a second with torch loaded."""
        gc.freeze()

    @staticmethod
    def _set_outcome(report: Any, item: pytest.Item, decision: Decision, label: str, message: str) -> None:
        """Put the decision in pytest's report, whatever an `xfail` mark on the test has made of it."""
        vars(report).pop("wasxfail", None)
        report.verdict, report.outcome = decision.verdict, decision.outcome
        if decision.outcome == "xfailed":
            report.outcome, report.wasxfail = "skipped", label
        elif decision.outcome == "passed":
            report.longrepr = None
        elif decision.verdict == "unverifiable":
            report.longrepr = (str(item.path), (item.location[1] or 0) + 1, f"Skipped: {message}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> pytest.TestShortLogReport | None:
        verdict = getattr(report, "verdict", "")
        if report.skipped and (letter := {"seed-dependent": "~", "unverifiable": "?"}.get(verdict)):
            return pytest.TestShortLogReport(verdict, letter, (verdict.upper(), {"yellow": True}))
        return None
