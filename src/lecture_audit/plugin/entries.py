"""What is stored about one case."""

import msgspec
from msgspec.structs import replace

from lecture_audit.judge.evidence import Evidence
from lecture_audit.model import schema
from lecture_audit.model.verdicts import CALIBRATED, OUR_EXPERIMENT, SINGLE_SEEDS, Verdict
from lecture_audit.plugin.case import Case, statement_of
from lecture_audit.plugin.examination import Examination
from lecture_audit.plugin.publishing import rerun_command, without_paths
from lecture_audit.plugin.survey import lessons


class CaseResult(msgspec.Struct):
    """All that passes from the process that judges a case to the one that stores the results."""

    claim: schema.Claim | None  # None for an exhibit
    retired: bool  # Running it showed that the text no longer prints what it judges.
    runs: list[schema.UsedRun]
    tables: list[schema.Cells]
    pictures: list[schema.Picture]


def case_result(case: Case, examined: Examination, claim: schema.Claim | None) -> CaseResult:
    """Give what a case has made, with its tables and pictures put in their place."""
    shown, line = examined.evidence, case.places[0].line if case.places else 0
    at = {"document": case.declared.document, "section": case.section, "line": line}
    at["title"] = statement_of(case.test)
    return CaseResult(
        claim=claim,
        retired=bool(claim) and shown.nothing_left_to_judge,
        runs=list(examined.runs.values()),
        tables=[replace(table, id=case.table_id(index), **at) for index, table in enumerate(shown.tables)],
        pictures=[replace(picture, **at) for picture in shown.pictures],
    )


def _why_it_confirms_nothing(case: Case, shown: Evidence, verdict: Verdict) -> str:
    """Give the reason, if there is one. A figure of the text's own that does not hold counts as any claim."""
    if case.declared.illustration:
        return OUR_EXPERIMENT
    if verdict == "holds" and case.declared.calibration:
        return CALIBRATED
    return SINGLE_SEEDS if verdict == "holds" and shown.of_single_seeds else ""


def claim_entry(
    case: Case, verdict: Verdict, message: str, failed: bool = False, examined: Examination | None = None
) -> schema.Claim:
    """Give what is stored about a claim. Only one that was judged keeps its checks."""
    assert case.declared.kind
    examined = examined or Examination()
    shown, judged = examined.evidence, verdict not in ("error", "not-run", "unverifiable")
    claim = schema.Claim(
        id=case.id,
        document=case.declared.document,
        section=case.section,
        lines=list(dict.fromkeys(place.line for place in case.places)),
        entries=case.declared.entries,
        kind=case.declared.kind,
        statement=case.statement,
        verdict=verdict,
        case=case.parameters,
        failed=failed,
        message=message if judged else without_paths(message, case.audit),
        condition=shown.condition if verdict == "qualified" else "",
        confirms_nothing=_why_it_confirms_nothing(case, shown, verdict),
        checks=shown.checks if judged else [],
        runs=list(examined.runs),
        seeds=list(shown.seeds),
        sensitivity=examined.sensitivity,
        headline=getattr(case.test, "headline", ""),
        edited=case.edited,
        finding=case.finding,
        corrects=case.corrects,
        repairs=list(case.repairs),
        table=case.table,
        source=case.source,
        command=rerun_command(case),
    )
    if judged and (share := shown.share):
        claim.share, claim.interval, claim.settled = share.value, (share.low, share.high), shown.settled
        claim.survey = (
            lessons.of_claim(shown, case.record, case.declared.experiments) if case.record else None
        )
    return claim
