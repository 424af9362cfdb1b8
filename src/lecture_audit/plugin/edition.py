"""How an author's new edition changes the cases: an exhibit judges its table, and a correction its repair."""

from collections import defaultdict
from dataclasses import replace

from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import table_entry
from lecture_audit.ledger.repairs import repair_entry
from lecture_audit.model.errors import Unusable
from lecture_audit.plugin.case import Case


def _judging_its_table(case: Case) -> Case:
    """An exhibit whose table stands in the text is a claim on that table."""
    judging = replace(case, table=case.table_id())
    if not judging.tables_in_text:
        return case
    entries = tuple(map(table_entry, judging.tables_in_text))
    declared = replace(
        case.declared, kind="trained" if case.declared.experiments else "exact", statements=entries
    )
    return replace(judging, declared=declared)


def _judging_its_repairs(case: Case, faulting: list[Case], comparison: Comparison) -> Case:
    """A correction rests on the sentences that repair its finding. `faulting` are that finding's claims."""
    faulted = dict.fromkeys(id for each in faulting for id in each.main_entries)
    repairs = list(filter(comparison.has, map(repair_entry, faulted)))
    offers = [each for each in comparison.ledger.repairs if faulted.keys() & each.of]
    measured = [(each.figure(name), what) for each in offers for name, what in each.measured.items()]
    measured = [(id, what) for id, what in measured if comparison.has(id)]
    entries = dict.fromkeys([*repairs, *case.declared.statements, *(id for id, _ in measured)])
    declared = replace(case.declared, statements=tuple(entries))
    return replace(case, declared=declared, repairs=tuple(repairs), measured=tuple(measured))


def as_edited(cases: dict[str, Case]) -> dict[str, Case]:
    faulting = defaultdict(list)
    for case in cases.values():
        for id in case.recorded.corrected_by if case.recorded else []:
            faulting[id].append(case)
    result, makers = {}, dict[tuple[str, str], str]()
    for id, case in cases.items():
        comparison = case.audit.comparisons.get(case.declared.document)
        if comparison and id in faulting:
            case = _judging_its_repairs(case, faulting[id], comparison)
        elif comparison and not case.declared.kind:
            case = _judging_its_table(case)
        if case.table and (other := makers.setdefault((case.declared.document, case.table), id)) != id:
            raise Unusable(f"{other} and {id} both make the table {case.table}: rename one of them")
        result[id] = case
    return result
