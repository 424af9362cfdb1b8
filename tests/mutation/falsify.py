"""A pytest plugin that falsifies each claimed figure, and reverses each ordering, one at a time.

Each claim is run again on the cached runs. A falsehood survives if every claim on it still holds.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import hypothesis
import pytest

from lecture_audit import judge, tolerances
from lecture_audit.judge import evidence
from lecture_audit.plugin.inputs import Inputs

REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# Where every claim on a figure is a trained finding, a gross change may land on the truth. Such figures
# are tried and listed too, but do not fail the run.
TRUSTED = set()
CAUGHT = defaultdict(bool)


def falsehoods(figure, check, kind):
    """Too high, too low and of the other sign, by an amount that is fixed for each kind."""

    def shifted(step):
        return {f"{sign * step:+.3g}": lambda x, sign=sign: x + sign * step for sign in (1, -1)}

    def scaled(factor):
        return {f"×{factor}": lambda x: x * factor, f"÷{factor}": lambda x: x / factor}

    tolerance = check["tolerance"] if check else ""
    if figure.sense in ("at most", "at least"):  # only a tighter bound is false
        changes = dict([list(scaled(1000 if kind == "exact" else 10).items())[figure.sense == "at most"]])
    elif tolerance.startswith(tolerances.MAGNITUDE.name):
        changes = scaled(10)
    elif tolerance.startswith(tolerances.LARGE_SHARE.name):
        changes = shifted(0.4)
    elif tolerance.startswith(tolerances.POSITION.name):
        changes = shifted(max(0.25, 0.25 * abs(figure.low)))
    elif kind == "sampled" or (kind == "trained" and not check):
        changes = scaled(3)
    else:
        changes = shifted(3 * figure.unit or 0.25)
    if figure.low and figure.sense != "at least":
        changes["sign flipped"] = lambda x: -x
    for name, change in changes.items():
        low, high = sorted(map(change, (figure.low, figure.high)))
        yield name, replace(figure, low=low, high=high)


def holds(case):
    with suppress(Exception):
        case.run()
        return True
    return False


def falsify_figures(case, checks):
    resolve = Inputs._resolve
    for id in (id for id in case.declared.entries if id not in case.declared.statements):
        figure = case.audit.figure(f"{case.declared.document}:{id}")
        check = next((each for each in checks if each["figure"] == id), None)
        for name, false in falsehoods(figure, check, case.declared.kind):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(
                    Inputs,
                    "_resolve",
                    lambda self, each, id=id, false=false: false if each == id else resolve(self, each),
                )
                key = "figures", f"{case.declared.document}:{id} = {figure.text}, {name}"
                CAUGHT[key] |= not holds(case)
                if not (case.recorded and case.declared.kind == "trained"):
                    TRUSTED.add(key)


def reverse_orderings(case):
    compare, seen = judge.compare, {}

    def run(target):
        def reversing(left, relation, right, what, **options):
            if evidence.current() is not case.evidence:  # a counterexample is no claim
                return compare(left, relation, right, what, **options)
            seen[what] = None
            return compare(left, REVERSED[relation] if what == target else relation, right, what, **options)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(judge, "compare", reversing)
            patch.setattr(case.item.module, "compare", reversing, raising=False)
            return holds(case)

    if run(None):
        for what in list(seen):
            CAUGHT["orderings", f"{case.id.partition('[')[0]}: {what}"] |= not run(what)


def pytest_sessionstart():
    """A failing example need not be shrunk."""
    phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]
    hypothesis.settings.register_profile("falsify", hypothesis.settings.get_profile("audit"), phases=phases)
    hypothesis.settings.load_profile("falsify")


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    case = pyfuncitem.config.pluginmanager.get_plugin("audit-judging").cases.get(pyfuncitem)
    try:
        return (yield)
    finally:
        if case and case.declared.kind and case.evidence.checks:
            shown, runs, edited = case.evidence, case.runs, case.edited
            case.edited = True  # as after a real edit: no extra seeds
            falsify_figures(case, shown.checks)
            if any(
                check["tolerance"].startswith(("below", "above", "at most", "at least"))
                for check in shown.checks
            ):
                reverse_orderings(case)
            case.evidence, case.runs, case.edited = shown, runs, edited


def survivors_that_count():
    return [key for key, caught in CAUGHT.items() if not caught and (key in TRUSTED or key[0] == "orderings")]


def pytest_sessionfinish(session):
    if not CAUGHT or survivors_that_count():
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("falsified claims")
    for kind in ("figures", "orderings"):
        tried = {key: caught for key, caught in CAUGHT.items() if key[0] == kind}
        for key in (key for key, caught in tried.items() if not caught):
            excuse = "" if key in survivors_that_count() else " (the printed figure is itself a finding)"
            terminalreporter.line(f"SURVIVED: {key[1]}{excuse}", red=not excuse)
        terminalreporter.line(f"{sum(tried.values())} of {len(tried)} false {kind} caught")
