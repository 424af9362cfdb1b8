"""Running a case's test: once, again on more seeds if the rule says so, and under `--sensitivity`."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field

from lecture_audit.judge import evidence
from lecture_audit.judge.evidence import Evidence, Refuted
from lecture_audit.judge.pooling import Pool
from lecture_audit.judge.shares import more_seeds
from lecture_audit.model import wording
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Sensitivity, UsedRun
from lecture_audit.plugin.additions import judge_what_was_added
from lecture_audit.plugin.arguments import Arguments
from lecture_audit.plugin.publishing import without_paths

Test = Callable[..., object]


@dataclass(frozen=True)
class Examination:
    """What came of running a case's test."""

    evidence: Evidence = field(default_factory=Evidence)
    runs: dict[str, UsedRun] = field(default_factory=dict)
    refutation: Refuted | None = None  # what ended the test, with Hypothesis's example in its notes
    sensitivity: list[Sensitivity] = field(default_factory=list)


def attempt(test: Test, arguments: Arguments) -> Examination:
    """Call the test once. A refutation is a result, and any other exception is a crash."""
    __tracebackhide__ = True
    case, runs = arguments.case, dict[str, UsedRun]()
    shown = Evidence(arguments.seeds or case.seeds(), Pool(arguments.recorded))
    filled = arguments.fill(case.declared.inputs, runs)
    try:
        with evidence.collecting(shown):
            test(**filled)
            judge_what_was_added(case)
    except Refuted as refutation:
        if shown.verdict != "refuted" or not case.declared.kind:
            raise
        return Examination(shown, runs, refutation)
    return Examination(shown, runs)


def _varied(test: Test, arguments: Arguments) -> Sensitivity:
    """Give the verdict under another setting. Whatever happens there is reported, and fails nothing."""
    ((setting, _, value),) = arguments.choices
    try:
        shown = attempt(test, arguments).evidence
    except Exception as error:
        return Sensitivity(setting, value, "error", without_paths(str(error), arguments.case.audit))
    return Sensitivity(setting, value, shown.verdict, "".join(map(wording.measured, shown.deciding[:1])))


def examine(test: Test, arguments: Arguments) -> Examination:
    """Run a case's test as often as its verdict needs. Raise if the text under it has to be settled first."""
    __tracebackhide__ = True
    case = arguments.case
    for comparison, id in map(case.audit.entry, case.declared.references):
        comparison.where(id)  # This raises if the ledger has no such entry.
    if case.troubles:
        lines = [
            f"{comparison.locate(each)}: {each.state}: {each.message}" for comparison, each in case.troubles
        ]
        raise Unusable("; ".join(dict.fromkeys(lines)))
    if case.declared.kind == "unverifiable":
        return Examination()
    result = first = attempt(test, arguments)
    # A finding on record fails nothing. A claim touched by an edit has to hold, which more seeds are not
    # there to bring about. A table gets them whoever typed it, as its numbers may come from other seeds.
    while not case.recorded and (case.table or not case.edited):
        shown = result.evidence
        if not (count := more_seeds(shown.verdict, shown.settled, len(shown.seeds), case.edited)):
            break
        result = attempt(test, dataclasses.replace(arguments, seeds=case.audit.seeds(count)))
    result.evidence.tables = first.evidence.tables  # Extra seeds judge a table, and do not change it.
    varied = [_varied(test, dataclasses.replace(arguments, choices=[each])) for each in case.variations]
    return dataclasses.replace(result, sensitivity=varied)
