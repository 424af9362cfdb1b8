"""The plan that an audit would make of a suite, without the cost of starting pytest."""

import importlib.util
import sys
from functools import cache, partial
from types import SimpleNamespace

from lecture_audit.judge.outcome import decide
from lecture_audit.ledger import documents
from lecture_audit.model.errors import Unusable
from lecture_audit.model.given import Given
from lecture_audit.model.schema import Finding
from lecture_audit.model.suite import Suite
from lecture_audit.plugin.attempt import Attempt
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.collection import linked
from lecture_audit.plugin.plan import Plan
from tests.conftest import ROOT


@cache
def claims_in(path):
    """Each test function, with the arguments of every finding on it or on one of its cases."""
    spec = importlib.util.spec_from_file_location(f"planned_{path.stem}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = {}
    for name, test in vars(module).items():
        if hasattr(test, "declared"):
            marks = list(getattr(test, "pytestmark", []))
            cases = [case for mark in marks if mark.name == "parametrize" for case in mark.args[1]]
            marks += [mark for case in cases for mark in getattr(case, "marks", ())]
            found[name] = test, [mark.kwargs for mark in marks if mark.name == "finding"]
    return found


class Runs:
    """Stands in for the executor and the run cache: it trains an experiment when it is asked for."""

    def load(self, trials):
        recipe = trials[0].recipe
        return recipe.experiment.run(recipe.settings, [each.seed for each in trials], "cpu")

    def wait_for(self, wanted):
        return False


def plan_of(comparison):
    """The plan for the example's claims, with their ids shortened to the functions' names."""
    claims = ROOT / "examples/claims"
    options = SimpleNamespace(
        seeds=None,
        first_seed=0,
        device="cpu",
        markexpr="",
        ignore_record=True,
        survey=False,
        refresh_record=False,
    )
    audit = Audit(Suite(claims), options, None, {"dice": comparison}, {}, Runs(), records={}, given=Given({}))
    audit.executor = Runs()
    tests = claims_in(claims / "test_dice.py")
    cases = []
    for name, (test, findings) in tests.items():
        finding = Finding(**findings[0], corrected_by=[findings[0]["correction"]]) if findings else None
        cases.append(Case(audit, name, test, test.declared, finding))
    return Plan(audit, linked(cases))


def passes(case):
    """Whether a claim of the example passes, by the audit's own judging."""
    for parameters in [{"dice": 2}, {"dice": 4}] if case.id == "test_table" else [{}]:
        try:
            shown = Attempt(case, partial(case.test, **parameters)).examine().evidence
        except Unusable:
            return False
        outcome, _ = decide(shown.verdict, case.allowed, falls_short=shown.falls_short(case.allowed))
        if outcome == "failed" and not shown.nothing_left_to_judge:
            return False
    return True


def planned(project):
    return plan_of(documents.read(Suite(project.ledger.parent)).comparisons["dice"])


def standing(plan):
    """For each claim that would be run: whether its finding is in force, and whether it has to hold."""
    live = [case for case in plan.cases.values() if case.declared.kind and not case.retired]
    return {case.id: (bool(case.finding), case.edited) for case in live}
