"""What is stored about one case."""

import shlex
from collections.abc import Mapping

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from lecture_audit.judge.evidence import Evidence
from lecture_audit.model.schema import (
    Cells,
    ChoiceCount,
    Claim,
    Finding,
    Picture,
    SettingEffect,
    Survey,
    UsedRun,
)
from lecture_audit.model.verdicts import CALIBRATED, OUR_EXPERIMENT, SINGLE_SEEDS, Verdict
from lecture_audit.model.wording import number
from lecture_audit.plugin.attempt import Attempt, check_called
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.publishing import rerun_command, without_paths

MATTERS = 0.02  # the chance that a setting with no effect is said to matter


class CaseResult(Struct):
    """All that passes from the process that judges a case to the one that stores the results."""

    claim: Claim | None  # None for an exhibit, and if the text no longer prints what the claim judges
    runs: list[UsedRun] = []
    tables: list[Cells] = []
    pictures: list[Picture] = []


def case_result(attempt: Attempt, claim: Claim | None) -> CaseResult:
    """Give what a case has made, with its tables and pictures put in their place."""
    case, shown = attempt.case, attempt.evidence
    line = case.places[0].line if case.places else 0
    at = {"document": case.declared.document, "section": case.section, "line": line, "title": case.title}
    tables = [replace(table, id=case.table_id(index), **at) for index, table in enumerate(shown.tables)]
    pictures = [replace(picture, claim=case.id if claim else "", **at) for picture in shown.pictures]
    return CaseResult(claim, list(attempt.runs.values()), tables, pictures)


def matters(choices: list[ChoiceCount]) -> bool:
    """Say whether one of a setting's choices differs from all the others together by more than chance."""
    from scipy.stats import fisher_exact

    counts = np.array([[each.showing, each.runs - each.showing] for each in choices])
    chances = [fisher_exact([own, counts.sum(0) - own]).pvalue for own in counts]
    comparisons = len(choices) if len(choices) > 2 else 1  # Two choices make only one comparison.
    return bool(min(chances) * comparisons < MATTERS)


def _lessons(case: Case, shown: Evidence) -> Survey | None:
    """Give what the record says of a claim and its own arms, or None if the record was not used."""
    if not (record := case.record) or not shown.recorded:
        return None
    designs = [tally.design for tally in shown.main_tallies if tally.design]
    showing, counted = np.all(designs, axis=0) if designs else np.zeros((2, 0), dtype=bool)
    survey = Survey(record.study, len(record.confirming_agreement), int(showing.sum()), int(counted.sum()))
    for each in record.settings:
        if designs and any(map(each.applies_to, case.declared.experiments)):
            counts = []
            for index, value in enumerate(each.choices):
                had_it = np.equal(each.runs, index)
                counts.append(ChoiceCount(value, int(showing[had_it].sum()), int(counted[had_it].sum())))
            survey.settings.append(
                SettingEffect(each.name, each.choices[each.chosen], matters(counts), counts)
            )
    return survey


def claim_entry(case: Case, verdict: Verdict, message: str, attempt: Attempt | None = None) -> Claim:
    """Give what is stored about a claim. Only one that was judged keeps its checks."""
    assert case.declared.kind
    shown = attempt.evidence if attempt else Evidence()
    judged = verdict not in ("error", "not-run", "unverifiable")
    claim = Claim(
        id=case.id,
        document=case.declared.document,
        section=case.section,
        lines=list(dict.fromkeys(place.line for place in case.places)),
        entries=case.declared.entries,
        kind=case.declared.kind,
        statement=case.statement,
        verdict=verdict,
        case=case.name,
        failed=verdict == "error",
        message=message if judged else without_paths(message, case.audit),
        condition=shown.condition if verdict == "qualified" else "",
        checks=shown.checks if judged else [],
        runs=list(attempt.runs) if attempt else [],
        seeds=list(shown.seeds),
        headline=getattr(case.test, "headline", ""),
        explains=list(case.explains),
        disclosure=getattr(case.test, "disclosure", ""),
        edited=case.edited,
        finding=case.finding,
        corrects=case.corrects,
        repairs=list(case.repairs),
        table=case.table,
        source=case.source,
        command=rerun_command(case),
    )
    if case.declared.illustration:
        claim.confirms_nothing = OUR_EXPERIMENT
    elif verdict == "holds" and (case.declared.calibration or shown.of_single_seeds):
        claim.confirms_nothing = CALIBRATED if case.declared.calibration else SINGLE_SEEDS
    if judged and (share := shown.share):
        claim.share, claim.interval, claim.settled = share.value, (share.low, share.high), shown.settled
        claim.survey = _lessons(case, shown)
    return claim


def with_offer(finding: Finding, case: Case, claims: Mapping[str, Claim]) -> Finding:
    """Give a finding with its offered wording, and with the command that records the repair.

    The wording's blanks are filled from the checks of its correction, as far as that is among `claims`.
    """
    comparison, wording = case.audit.comparisons[case.declared.document], ""
    if repair := case.offer:
        checks = [check for id in finding.corrected_by if id in claims for check in claims[id].checks]
        values = {}
        for name, what in repair.measured.items():
            if check := check_called(what, checks):
                scale = 100 if f"{{{{{name}}}}}%" in repair.wording else 1
                values[name] = number(scale * check.measured, 2, padded=True)
        wording = comparison.offered(repair, values)
    path = without_paths(str(comparison.path), case.audit) if comparison.path else "PATH"
    command = ["lecture-audit", "accept", path, *(f"--repaired={id}" for id in case.repairable_entries)]
    return replace(finding, wording=wording, repair_command=shlex.join(command))
