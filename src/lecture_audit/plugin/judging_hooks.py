"""The pytest hooks that run a case and report on it. Under xdist they act in the workers."""

import gc
import inspect
from collections.abc import Generator
from functools import partial
from typing import Any

import pytest

from lecture_audit.claims import Declared
from lecture_audit.judge.evidence import Evidence
from lecture_audit.judge.outcome import decide
from lecture_audit.model import wording
from lecture_audit.model.errors import Unusable
from lecture_audit.model.results import dumps
from lecture_audit.model.schema import Claim
from lecture_audit.model.verdicts import AGAINST, Verdict
from lecture_audit.plugin.attempt import Attempt
from lecture_audit.plugin.case import CASE
from lecture_audit.plugin.entries import case_result, claim_entry

ATTEMPT = pytest.StashKey[Attempt]()  # the one that decided, once a case's test has ended without a crash


def what_came_of(declared: Declared, shown: Evidence, error: BaseException | None) -> tuple[Verdict, str]:
    """Give the verdict that a claim's test has shown, and the reason, unless it agrees with the text."""
    if isinstance(error, pytest.skip.Exception):
        return "not-run", f"skipped: {error.msg}"
    if error:
        return "error", str(error) if isinstance(error, Unusable) else f"{type(error).__name__}: {error}"
    if declared.kind == "unverifiable":
        return "unverifiable", declared.reason
    if shown.verdict == "error":
        return "error", "the test made no comparison through `judge`, so there is no evidence"
    lines = list(map(wording.check_line, shown.deciding))
    lines += [f"This audit's own seeds were {shown.seeds[0]} to {shown.seeds[-1]}."] if shown.seeds else []
    return shown.verdict, "\n".join(lines) if shown.verdict in AGAINST else ""


def _in_brief(claim: Claim) -> str:
    """Give what `-v` shows of a claim: how many runs show it, or else the value of its first figure."""
    if claim.own:
        counts = {"own": claim.own, "recorded": claim.recorded}
        return ", ".join(f"{it.showing} of {it.runs} {whose} runs" for whose, it in counts.items() if it)
    checks = sorted(claim.checks, key=lambda check: (check.verdict != claim.verdict, not check.figure))
    return f"measured {wording.parts(checks[0])['measured']}" if checks else ""


def _properties(claim: Claim) -> list[tuple[str, object]]:
    """Give what `--junitxml` keeps of a claim: its verdict, and the checks that decided it."""
    deciding = [check for check in claim.checks if check.verdict == claim.verdict and not check.control]
    parts = list(map(wording.parts, [check for check in deciding if check.figure] or deciding[:1]))
    names = ("printed", "measured", "tolerance")
    return [
        ("verdict", claim.verdict),
        *((name, "; ".join(each.get(name, "") for each in parts)) for name in names),
    ]


def _settle(report: Any, item: pytest.Item, attempt: Attempt, error: BaseException | None) -> Claim:
    """Give a claim's entry, and put its outcome in pytest's report, whatever an `xfail` mark says."""
    case = attempt.case
    verdict, message = what_came_of(case.declared, attempt.evidence, error)
    falls_short = attempt.evidence.falls_short(case.allowed, edited=case.edited)
    outcome, remark = decide(verdict, case.allowed, falls_short=falls_short)
    if outcome == "xfailed" and case.finding and item.config.option.runxfail:
        outcome = "failed"
    if verdict in AGAINST and outcome == "failed" and case.edited:
        remark += ", since an edit has touched it"
    message = message or remark
    vars(report).pop("wasxfail", None)
    report.verdict, report.outcome = verdict, outcome
    if outcome == "xfailed":
        report.outcome, report.wasxfail = "skipped", f"{verdict}: {case.heading}"
    if verdict == "unverifiable":
        report.longrepr = (str(item.path), (item.location[1] or 0) + 1, f"Skipped: {message}")
    elif not error:
        places = [f"{case.id.partition('::')[0]}:{it.line}" for it in attempt.evidence.deciding if it.line]
        lines = [f"{case.heading}: {case.statement}", message, *attempt.example, remark, *places]
        report.longrepr = None if report.passed else "\n".join(filter(None, dict.fromkeys(lines)))
    claim = claim_entry(case, verdict, message, attempt)
    claim.failed, report.brief = report.failed, _in_brief(claim)
    item.user_properties += _properties(claim)
    report.user_properties = list(item.user_properties)
    return claim


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    __tracebackhide__ = True
    if not (case := pyfuncitem.stash.get(CASE, None)):
        return None
    given = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
    attempt = Attempt(case, partial(pyfuncitem.obj, **given)).examine()
    pyfuncitem.stash[ATTEMPT] = attempt
    if case.declared.kind and attempt.evidence.nothing_left_to_judge:
        pytest.skip("retired: the text no longer prints what it judges")
    return True


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    case, error = item.stash.get(CASE, None), call.excinfo.value if call.excinfo else None
    if not case or (call.when != "call" and not error):
        return report
    if isinstance(error, Unusable):
        lines = [f"{case.heading}: {case.statement}", str(error), *getattr(error, "__notes__", [])]
        report.longrepr = "\n".join(lines)
    attempt = item.stash.get(ATTEMPT, Attempt(case, case.test))
    is_claim = case.declared.kind and not attempt.evidence.nothing_left_to_judge
    result = case_result(attempt, _settle(report, item, attempt, error) if is_claim else None)
    report.audit = dumps(result)  # As text: xdist refuses most other types.
    return report


@pytest.hookimpl(wrapper=True)
def pytest_report_teststatus(report: pytest.TestReport, config: pytest.Config) -> Generator[None, Any, Any]:
    category, letter, word = yield
    verdict, brief = getattr(report, "verdict", ""), getattr(report, "brief", "")
    if report.skipped and verdict in ("seed-dependent", "unverifiable"):
        category, letter, word = verdict, "?" if verdict == "unverifiable" else "~", verdict.upper()
    return category, letter, f"{word} [{brief}]" if brief and config.option.verbose > 0 else word


def pytest_unconfigure() -> None:
    """Spare pytest and Python their last searches for garbage, which take a second with torch loaded."""
    gc.freeze()
