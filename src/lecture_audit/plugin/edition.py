"""How an author's new edition changes the cases: an exhibit judges its table, and a correction its repair."""

from collections import defaultdict
from dataclasses import replace

from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.repairs import stand_in
from lecture_audit.ledger.tables import entry_of
from lecture_audit.model.errors import Unusable
from lecture_audit.plugin.case import Case


def _judging_its_table(case: Case) -> Case:
    judging = replace(case, table=case.table_id())
    if not judging.tables_in_text:
        return case
    entries = tuple(map(entry_of, judging.tables_in_text))
    declared = replace(
        case.declared, kind="trained" if case.declared.experiments else "exact", statements=entries
    )
    return replace(judging, declared=declared)


def _judging_its_repairs(case: Case, faulting: list[Case], reading: Reading) -> Case:
    """`faulting` are the claims that name this case as their correction."""

    def is_printed(id: str) -> bool:
        return id in reading.places and not reading.where(id)[0].gone

    faulted = dict.fromkeys(id for each in faulting for id in each.main_entries)
    repaired = [
        id
        for id in faulted
        if is_printed(id) and any(id in each.record.repaired for each in reading.where(id))
    ]
    repaired += [stand_in(id) for id in faulted if is_printed(stand_in(id))]
    offers = [each for each in reading.ledger.repairs if faulted.keys() & each.of]
    measured = [(each.figure(name), what) for each in offers for name, what in each.measured.items()]
    measured = [(id, what) for id, what in measured if is_printed(id)]
    if not (repaired or measured):
        return case
    entries = dict.fromkeys([*repaired, *case.declared.statements, *(id for id, _ in measured)])
    return replace(
        case,
        declared=replace(case.declared, statements=tuple(entries)),
        corrects=not all(each.retired for each in faulting),
        repairs=tuple(repaired),
        measured=tuple(measured),
    )


def as_edited(cases: dict[str, Case]) -> dict[str, Case]:
    faulting = defaultdict(list)
    for case in cases.values():
        for id in case.recorded.corrected_by if case.recorded else []:
            faulting[id].append(case)
    result, makers = {}, dict[tuple[str, str], str]()
    for id, case in cases.items():
        reading = case.audit.readings.get(case.declared.document)
        if reading and id in faulting:
            case = _judging_its_repairs(case, faulting[id], reading)
        elif reading and not case.declared.kind:
            case = _judging_its_table(case)
        if case.table and (other := makers.setdefault((case.declared.document, case.table), id)) != id:
            raise Unusable(f"{other} and {id} both make the table {case.table}: rename one of them")
        result[id] = case
    return result
