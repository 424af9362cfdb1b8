"""A pytest plugin that falsifies each claimed figure, and reverses each ordering, one at a time.

Each claim is run again on the cached runs. A falsehood survives if every claim on it still holds.
"""

from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import hypothesis
import pytest

from lecture_audit import judge, tolerances
from lecture_audit.judge import conditions
from lecture_audit.judge.evidence import is_about_single_seeds
from lecture_audit.ledger.figure import Figure
from lecture_audit.plugin.judging_hooks import ATTEMPT

REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# Where every claim on a figure is a trained finding, a gross change may land on the truth. Such figures
# are tried and listed too, but do not fail the run.
TRUSTED = set()
CAUGHT = defaultdict(bool)


def falsehoods(figure, kind, check, quantity):
    """Give false figures: too high, too low, of the other sign, and so wide as to cover anything.

    One seed's share may be nearly anything, so it is false only beyond all of ours, and is moved from there.
    """

    def shifted(step):
        return {f"{sign * step:+.3g}": lambda x, sign=sign: x + sign * step for sign in (1, -1)}

    def scaled(factor):
        return {f"×{factor}": lambda x: x * factor, f"÷{factor}": lambda x: x / factor}

    if figure.sense in ("at most", "at least"):  # only a tighter bound is false
        changes = dict([list(scaled(1000 if kind == "exact" else 10).items())[figure.sense == "at most"]])
    elif quantity == tolerances.MAGNITUDE.name:
        changes = scaled(10)
    elif quantity == tolerances.LARGE_SHARE.name and is_about_single_seeds(check):
        ours = [run.value for run in check.runs]
        reach = max(*ours, *(1 - each for each in ours)) + 0.2
        changes = {"above all seeds": lambda _: reach, "below all seeds": lambda _: 1 - reach}
    elif quantity == tolerances.LARGE_SHARE.name:
        changes = shifted(0.4)
    elif quantity == tolerances.POSITION.name:
        # "About" allows a fifth of the false value, so a quarter more would not be false.
        changes = shifted(max(0.25, abs(figure.low) / (3 if figure.sense == "about" else 4)))
    elif kind == "sampled" or (kind == "trained" and not check):
        changes = scaled(3)
    else:
        changes = shifted(3 * figure.unit or 0.25)
    if figure.low and figure.sense != "at least":
        changes["sign flipped"] = lambda x: -x
    for name, change in changes.items():
        low, high = sorted(map(change, (figure.low, figure.high)))
        yield name, replace(figure, low=low, high=high, inner_ends=None)
    if check and check.relation == "=":
        reach = 1 if quantity == tolerances.LARGE_SHARE.name else 100 * (abs(figure.high) or 1)
        low = 0 if figure.low > 0 else -reach
        yield "a range that covers anything", Figure(figure.id, "anything", low, reach, figure.unit)
        yield (
            "a ± that covers anything",
            replace(figure, high=figure.low, spread=100 * reach, inner_ends=None),
        )


def holds(attempt, **changes):
    with suppress(Exception):
        return replace(attempt, seeds=None, **changes).run().evidence.verdict in ("holds", "qualified")
    return False


def falsify_figures(attempt, quantities):
    case, checks = attempt.case, attempt.evidence.checks
    for id in (id for id in case.declared.entries if id not in case.declared.statements):
        figure = case.audit.figure(f"{case.declared.document}:{id}")
        check = next((each for each in checks if each.figure == id), None)
        for name, false in falsehoods(figure, case.declared.kind, check, quantities.get(id)):
            key = "figures", f"{case.declared.document}:{id} = {figure.text}, {name}"
            CAUGHT[key] |= not holds(attempt, figures={id: false})
            if not (case.recorded and case.declared.kind == "trained"):
                TRUSTED.add(key)


@contextmanager
def comparing_by(compare, module):
    with pytest.MonkeyPatch.context() as patch:
        for each in (judge, conditions, module):
            patch.setattr(each, "compare", compare, raising=False)
        yield


@contextmanager
def reversing(module, target, seen):
    """Reverse the ordering named `target`, and note in `seen` the name of each that is made."""
    compare, needs = judge.compare, judge.needs

    def unreversed(condition, counterexample):
        """A counterexample is meant to fail, so its orderings are left as they are."""
        with comparing_by(compare, module):
            needs(condition, counterexample)

    def replacement(left, relation, right, what, **options):
        seen[what] = None
        return compare(left, REVERSED[relation] if what == target else relation, right, what, **options)

    with comparing_by(replacement, module), pytest.MonkeyPatch.context() as patch:
        if target:  # The claim itself has to catch the reversal, and not its control.
            patch.setattr(judge, "control", lambda *_: None)
        patch.setattr(judge, "needs", unreversed)
        yield


def claimed_orderings(orderings, shown):
    """Give the orderings whose reverse is false. That of a control, or of "on some seeds", need not be."""
    if shown.verdict not in ("holds", "qualified") or shown.of_single_seeds:
        return []
    apart = {check.what for check in shown.checks if check.control or is_about_single_seeds(check)}
    claimed = {check.what for check in shown.checks if not (check.control or is_about_single_seeds(check))}
    return [what for what in orderings if what in claimed or what not in apart]


def pytest_sessionstart():
    """Keep Hypothesis from shrinking a failing example."""
    phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]
    hypothesis.settings.register_profile("falsify", hypothesis.settings.get_profile("audit"), phases=phases)
    hypothesis.settings.load_profile("falsify")


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    orderings, quantities = {}, {}

    def noting(comparison, figure, values, quantity, *more, **options):
        quantities.setdefault(figure.id, quantity.name)
        return comparison(figure, values, quantity, *more, **options)

    with reversing(pyfuncitem.module, None, orderings), pytest.MonkeyPatch.context() as patch:
        patch.setattr(judge, "trained", partial(noting, judge.trained))
        patch.setattr(judge, "plausible", partial(noting, judge.plausible))
        result = yield
    attempt = pyfuncitem.stash.get(ATTEMPT, None)
    if attempt and attempt.case.declared.kind and attempt.evidence.checks:
        falsify_figures(attempt, quantities)
        for what in claimed_orderings(orderings, attempt.evidence):
            with reversing(pyfuncitem.module, what, {}):
                CAUGHT["orderings", f"{attempt.case.id.partition('[')[0]}: {what}"] |= not holds(attempt)
    return result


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
