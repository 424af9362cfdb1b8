"""Finding every case of a suite, whatever part of it pytest was asked to run.

A claim's record names its correction, and a ledger's test asks which entries have no claim. Neither may
depend on the selection, so all the files of claims are read.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pytest

from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import table_entry
from lecture_audit.ledger.repairs import repair_entry
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Finding
from lecture_audit.model.verdicts import Kind
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import CASE, Case, statement_of


def _items_under(node: pytest.Collector) -> Iterator[pytest.Item]:
    for child in node.collect():
        yield from [child] if isinstance(child, pytest.Item) else _items_under(child)


def _finding(id: str, items: Mapping[str, pytest.Function]) -> Finding | None:
    """Give the finding that one of the items has on record, if it has one."""
    item = items[id]
    if not (marker := item.get_closest_marker("finding")):
        return None
    name = marker.kwargs["correction"]
    corrections = [id for id, each in items.items() if (each.originalname, each.path) == (name, item.path)]
    if item.function.declared.illustration:
        raise Unusable(f"{id}: an illustration is our own experiment, so it cannot be a finding")
    if not corrections or not hasattr(item.module, name):
        raise Unusable(f"{id}: its correction {name} is not a claim in that file")
    correction = statement_of(getattr(item.module, name))
    return Finding(**{**marker.kwargs, "correction": correction}, corrected_by=corrections)


def _case(audit: Audit, id: str, items: Mapping[str, pytest.Function]) -> Case:
    test, is_lucky = items[id].function, bool(items[id].get_closest_marker("seed_dependent"))
    return Case(audit, id, test, test.declared, _finding(id, items), is_lucky)


def _explained_by(case: Case, cases: Sequence[Case]) -> Iterator[str]:
    """Give the ids of the cases whose tests `@explains` names on this one."""
    for name in getattr(case.test, "explains", ()):
        if not (named := [each.id for each in cases if each.test.__name__ == name]):
            raise Unusable(f"{case.id}: it explains {name}, which is not a claim of this suite")
        yield from named


def _judging_its_table(case: Case) -> Case:
    """An exhibit whose table stands in the text is a claim on that table."""
    judging = replace(case, table=case.table_id())
    if not judging.tables_in_text:
        return case
    entries = tuple(map(table_entry, judging.tables_in_text))
    kind: Kind = "trained" if case.declared.experiments else "exact"
    return replace(judging, declared=replace(case.declared, kind=kind, statements=entries))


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


def linked(cases: Sequence[Case]) -> dict[str, Case]:
    """Give the cases by id, with each correction tied to its repairs, and each exhibit to its table."""
    result, makers = {}, dict[tuple[str, str], str]()
    with_findings = [(case, case.recorded) for case in cases if case.recorded]
    for case in cases:
        comparison = case.audit.comparisons.get(case.declared.document)
        faulting = [each for each, finding in with_findings if case.id in finding.corrected_by]
        if comparison and faulting:
            case = _judging_its_repairs(case, faulting, comparison)
        elif comparison and not case.declared.kind:
            case = _judging_its_table(case)
        maker = makers.setdefault((case.declared.document, case.table), case.id)
        if case.table and maker != case.id:
            raise Unusable(f"{maker} and {case.id} both make the table {case.table}: rename one of them")
        result[case.id] = replace(case, corrects=bool(faulting), explains=tuple(_explained_by(case, cases)))
    return result


def all_cases(
    audit: Audit, session: pytest.Session, collected: Sequence[pytest.Item]
) -> tuple[dict[str, Case], list[str]]:
    """Give the suite's cases by id, and the files that could not be read. Each item is given its case."""
    suite, modules = audit.suite, {item.path: item.getparent(pytest.Module) for item in collected}
    patterns = session.config.getini("python_files")
    found, unreadable = [], []
    for path in sorted({path for pattern in patterns for path in suite.claims.rglob(pattern)}):
        try:
            found += list(_items_under(modules.get(path) or pytest.Module.from_parent(session, path=path)))
        except (Exception, pytest.skip.Exception, pytest.fail.Exception):
            # If the file is selected, pytest reports the cause.
            unreadable.append(path.relative_to(suite.root).as_posix())
    items = {}
    for item in (each for each in [*found, *collected] if isinstance(each, pytest.Function)):
        if hasattr(item.function, "declared") and item.path.is_relative_to(suite.claims):
            classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
            items["::".join([item.path.relative_to(suite.root).as_posix(), *classes, item.name])] = item
    cases = linked([_case(audit, id, items) for id in items])
    for id, item in items.items():
        item.stash[CASE] = cases[id]
    return cases, unreadable
