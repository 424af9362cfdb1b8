"""The plan that an audit would make of a suite, without the cost of starting pytest."""

import importlib.util
from functools import cache

from lecture_audit.ledger import documents
from lecture_audit.model.schema import Finding
from lecture_audit.model.suite import Suite
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.edition import as_edited
from lecture_audit.plugin.plan import Plan
from tests.conftest import ROOT


@cache
def claims_in(path):
    """Each test function, with the arguments of every finding on it or on one of its cases."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = {}
    for name, test in vars(module).items():
        if hasattr(test, "declared"):
            marks = list(getattr(test, "pytestmark", []))
            cases = [case for mark in marks if mark.name == "parametrize" for case in mark.args[1]]
            marks += [mark for case in cases for mark in getattr(case, "marks", ())]
            found[name] = test, [mark.kwargs for mark in marks if mark.name == "finding"]
    return found


def plan_of(comparison):
    """Of the example's claims, with their ids shortened to the functions' names."""
    claims = ROOT / "examples/claims"
    audit = Audit(Suite(claims), None, {"dice": comparison}, unread={}, cache=None, records={})
    tests = claims_in(claims / "test_dice.py")
    corrections = {each["correction"] for _, findings in tests.values() for each in findings}
    cases = {}
    for name, (test, findings) in tests.items():
        finding = Finding(**findings[0], corrected_by=[findings[0]["correction"]]) if findings else None
        cases[name] = Case(audit, name, test, test.declared, "", finding, name in corrections)
    return Plan(audit, as_edited(cases))


def planned(project):
    return plan_of(documents.read(Suite(project.ledger.parent)).comparisons["dice"])


def standing(plan):
    """For each claim that would be run: whether its finding is in force, and whether it has to hold."""
    live = [case for case in plan.cases.values() if case.declared.kind and not case.retired]
    return {case.id: (bool(case.finding), case.edited) for case in live}
