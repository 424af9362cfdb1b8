"""What is stored about one case."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from lecture_audit.judge.evidence import Evidence, Tally
from lecture_audit.judge.shares import share
from lecture_audit.model.schema import Cells, Claim, Count, Finding, Picture, UsedRun
from lecture_audit.model.verdicts import CALIBRATED, OUR_EXPERIMENT, Verdict
from lecture_audit.model.wording import number
from lecture_audit.plugin.attempt import Attempt, check_called
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.publishing import command, rerun_command, without_paths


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


def _count(tally: Tally, rows: slice) -> Count:
    showing, runs = int(tally.shown[rows].sum()), int(tally.counted[rows].sum())
    return Count(showing, runs, share(showing, runs, needed=1).interval)


def _note_its_runs(claim: Claim, case: Case, shown: Evidence) -> None:
    """Fill in how many runs show a claim, and where they come from."""
    audit, own = case.audit, len(shown.seeds)
    if case.declared.experiments:
        is_surveyed = all(each.study in audit.records for each in case.declared.experiments)
        claim.record_lapsed = is_surveyed and not (shown.recorded or audit.options.ignore_record)
        claim.extra_seeds = own - len(case.seeds())
    if tally := shown.main_tally:
        pooled = _count(tally, slice(None))
        claim.share, claim.interval = tally.weighing.pooled.value, pooled.interval
        claim.own, claim.settled = _count(tally, slice(own)), shown.settled
        claim.recorded = _count(tally, slice(own, None)) if shown.recorded else None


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
    elif verdict == "holds" and case.declared.calibration:
        claim.confirms_nothing = CALIBRATED
    if judged:
        _note_its_runs(claim, case, shown)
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
    words = ["accept", path, *(f"--repaired={id}" for id in case.repairable_entries)]
    return replace(finding, wording=wording, repair_command=command(case.audit, *words))
