"""A claim that is true only under a condition that the text omits."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from lecture_audit.judge import evidence
from lecture_audit.judge.evidence import Evidence, Refuted
from lecture_audit.model.verdicts import AGAINST


def needs(condition: str, counterexample: Callable[[], object]) -> None:
    """Make the claim `qualified`: it held under a `condition` that the text omits.

    `counterexample` makes the claim's comparison where the condition is not met, and must be refuted.
    One that counts runs must fall short. If on these runs it does not, the claim is left unqualified.
    """
    __tracebackhide__ = True
    case = evidence.current()
    without = Evidence(case.seeds, case.pool, surveying=case.surveying, is_counterexample=True)
    with evidence.collecting(without), suppress(Refuted):
        counterexample()
    case.counterexamples.append(without)
    if without.verdict not in AGAINST:
        if without.tallies or without.passed_over:
            return
        raise ValueError(f"the counterexample does not show that this is needed: {condition}")
    check = min(without.deciding, key=lambda each: each.showing)
    case.checks.append(replace(check, verdict="qualified", what=f"without the condition: {check.what}"))
    case.condition = condition
