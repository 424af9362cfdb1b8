"""A pytest plugin that falsifies each claimed figure, and reverses each ordering, one at a time.

Each claim is run again on the cached and recorded runs. A falsehood survives if no claim on it would fail the
audit. A trained figure is also moved to the other values that the text could have printed: a test that takes
every one of them cannot fail.
"""

from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import hypothesis
import numpy as np
import pytest

from lecture_audit import judge, tolerances
from lecture_audit.judge import conditions
from lecture_audit.ledger.figure import Figure
from lecture_audit.plugin.judging_hooks import ATTEMPT

REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
CAUGHT = defaultdict(bool)
JUDGED = set()  # the figures that some check is about, and their falsehoods there
ONLY_USED = defaultdict(list)  # for a figure, its falsehoods in the claims that only compute with it
KINDS = {
    "figures": "false figures caught",
    "ranges": "trained figures told from others that the text could have printed",
    "orderings": "false orderings caught",
}


def falsehoods(figure, kind, check, quantity):
    """Give false figures: too high, too low, of the other sign, and so wide as to cover anything."""

    def shifted(step):
        return {f"{sign * step:+.3g}": lambda x, sign=sign: x + sign * step for sign in (1, -1)}

    def scaled(factor):
        return {f"×{factor}": lambda x: x * factor, f"÷{factor}": lambda x: x / factor}

    if figure.sense in ("at most", "at least"):  # only a tighter bound is false
        changes = dict([list(scaled(1000 if kind == "exact" else 10).items())[figure.sense == "at most"]])
    elif quantity == tolerances.MAGNITUDE.name:
        changes = scaled(10)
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
    ours = [run.value for run in (check and check.runs) or []]
    is_true_of_ours = ours and check.percent and np.nanmin(ours) < 0.1 and np.nanmax(ours) > 0.9
    if check and check.relation == "=" and not is_true_of_ours:
        reach = 1 if quantity == tolerances.LARGE_SHARE.name else 100 * (abs(figure.high) or 1)
        low = 0 if figure.low > 0 else -reach
        yield "a range that covers anything", Figure(figure.id, "anything", low, reach, figure.unit)
        yield (
            "a ± that covers anything",
            replace(figure, high=figure.low, spread=100 * reach, inner_ends=None),
        )


def printable(figure, check, steps):
    """Give other values that the text could have printed, and none that its experiment makes impossible."""
    if figure.low == figure.high >= 100 and figure.low in steps:  # It names a checkpoint.
        others = max(steps) * np.arange(2, 7) / 6
    elif figure.vague:  # It names an order of magnitude.
        others = figure.low * np.array([1 / 10, 10])
    elif check.percent:
        others = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
    elif check.tolerance.name == tolerances.COUNT.name:
        others = figure.low - np.arange(1, 3)
    else:
        others = figure.low * np.array([1 / 3, 2 / 3, 3 / 2, 3])
    for low in others[others != figure.low]:
        high = low + figure.high - figure.low if check.percent else low * figure.high / figure.low
        yield replace(figure, low=low, high=high, inner_ends=None)


def is_caught(attempt, **changes):
    """Say whether an edit would fail the claim. No mark speaks for what has been edited."""
    with suppress(Exception):
        shown = replace(attempt, **changes).run().evidence
        return shown.verdict == "error" or shown.falls_short("holds", edited=True)
    return True


def falsify_figures(attempt, quantities):
    case, checks = attempt.case, attempt.evidence.checks
    steps = {step for each in case.declared.experiments for step in checkpoints(attempt, each)}
    for id in (id for id in case.declared.entries if id not in case.declared.statements):
        figure = case.audit.figure(f"{case.declared.document}:{id}")
        check = next((each for each in checks if each.figure == id), None)
        name = f"{case.declared.document}:{id} = {figure.text}"
        for change, false in falsehoods(figure, case.declared.kind, check, quantities.get(id)):
            key = "figures", f"{name}, {change}"
            CAUGHT[key] |= is_caught(attempt, figures={id: false})
            if check:
                JUDGED.update([name, key])
            else:
                ONLY_USED[name].append(key)
        if check and check.runs and figure.low:
            others = printable(figure, check, steps)
            CAUGHT["ranges", name] |= any(is_caught(attempt, figures={id: each}) for each in others)


def checkpoints(attempt, experiment):
    trials = attempt.case.audit.trials(experiment, attempt.case.seeds())
    return attempt.case.audit.cache.load(trials).get("step", np.zeros(0)).ravel().tolist()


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
    """Give the orderings whose reverse is false. That of a control need not be."""
    if shown.verdict not in ("holds", "qualified"):
        return []
    apart = {check.what for check in shown.checks if check.control}
    claimed = {check.what for check in shown.checks if not check.control}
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
                CAUGHT["orderings", f"{attempt.case.id.partition('[')[0]}: {what}"] |= is_caught(attempt)
    return result


def pytest_sessionfinish(session):
    """A claim that only computes with a figure need not notice its falsehood, if another one judges it."""
    for key in (key for name in ONLY_USED.keys() & JUDGED for key in ONLY_USED[name] if key not in JUDGED):
        CAUGHT.pop(key, None)
    if not (CAUGHT and all(CAUGHT.values())):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("falsified claims")
    for kind, title in KINDS.items():
        tried = {name: caught for (its_kind, name), caught in CAUGHT.items() if its_kind == kind}
        for name in (name for name, caught in tried.items() if not caught):
            terminalreporter.line(f"SURVIVED: {name}", red=True)
        terminalreporter.line(f"{sum(tried.values())} of {len(tried)} {title}")
