"""What is stored about one case, and about one document."""

from typing import TypedDict

from lecture_audit.judge import evidence
from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.model import schema
from lecture_audit.model.verdicts import Verdict
from lecture_audit.plugin.case import Case, statement_of
from lecture_audit.plugin.examination import Examination
from lecture_audit.plugin.publishing import rerun_command, without_paths
from lecture_audit.plugin.survey import lessons


class CaseResult(TypedDict):
    """All that passes from judging a case to recording it."""

    claim: schema.Claim | None  # None for an exhibit
    retired: bool  # Running it showed that the text no longer prints what it judges.
    runs: list[schema.UsedRun]
    tables: list[schema.Table]
    pictures: list[schema.Picture]


def case_result(case: Case, examined: Examination, claim: schema.Claim | None) -> CaseResult:
    shown = examined.evidence
    line = case.places[0].line if case.places else 0
    at = schema.Placed(
        document=case.declared.document, section=case.section, line=line, title=statement_of(case.test)
    )
    return CaseResult(
        claim=claim,
        retired=bool(claim) and shown.nothing_left_to_judge,
        runs=list(examined.runs.values()),
        tables=[{**at, **table, "id": case.table_id(index)} for index, table in enumerate(shown.tables)],
        pictures=[{**at, **picture} for picture in shown.pictures],
    )


def claim_entry(
    case: Case, verdict: Verdict, message: str, failed: bool = False, examined: Examination | None = None
) -> schema.Claim:
    assert case.declared.kind
    examined = examined or Examination()
    shown, judged = examined.evidence, verdict not in ("error", "not-run", "unverifiable")
    deciding = shown.deciding if judged else []
    deciding = [check for check in deciding if check["figure"]] or deciding[:1]
    share, arms = shown.share if judged else None, case.declared.experiments
    return schema.Claim(
        id=case.id,
        document=case.declared.document,
        section=case.section,
        lines=list(dict.fromkeys(place.line for place in case.places)),
        kind=case.declared.kind,
        statement=case.statement,
        case=case.parameters,
        verdict=verdict,
        printed="; ".join(dict.fromkeys(each["printed"] for each in deciding if each["printed"])) or None,
        measured="; ".join(map(evidence.show_measured, deciding)) or None,
        tolerance="; ".join(map(evidence.show_tolerance, deciding)) or None,
        seeds=list(shown.seeds),
        share=share.value if share else None,
        interval=[share.low, share.high] if share else None,
        settled=shown.settled if share else None,
        survey=lessons.of_claim(shown, case.record, arms) if share and case.record else None,
        headline=getattr(case.test, "headline", ""),
        failed=failed,
        message=message if judged else without_paths(message, case.audit),
        condition=shown.condition if verdict == "qualified" else "",
        entries=case.declared.entries,
        edited=case.edited,
        unconfirmed=case.unconfirmed,
        repairs=list(case.repairs),
        table=case.table,
        checks=shown.checks if judged else [],
        runs=list(examined.runs),
        finding=case.finding,
        corrects=case.corrects,
        calibration=case.declared.calibration,
        illustration=case.declared.illustration,
        anecdote=shown.is_anecdote,
        sensitivity=[
            {**each, "measured": without_paths(each["measured"], case.audit)} for each in examined.sensitivity
        ],
        source=case.source,
        command=rerun_command(case),
    )


def difference_entry(document: str, each: Difference) -> schema.StoredDifference:
    return schema.StoredDifference(
        document=document,
        state=each.state,
        line=each.line,
        column=each.column,
        id=each.id,
        message=each.message,
    )


def document_entry(reading: Reading) -> schema.Document:
    records = [record for record in reading.ledger.records if not record.removed]
    return schema.Document(
        title=reading.ledger.title,
        text=reading.path.name if reading.path else None,
        sections=reading.sections,
        figures=reading.figures,
        excuses=[
            {"printed": slot.printed, "reason": slot.excuse, "line": record.line}
            for record in records
            for slot in record.numerals
            if slot.excuse
        ],
        unaudited=reading.unaudited,
    )
