"""Finding every case of a suite, whatever part of it pytest was asked to run.

A claim's record names its correction, and a ledger's test asks which entries have no claim. Neither may
depend on the selection, so all the files of claims are read.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Finding
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case, statement_of
from lecture_audit.plugin.edition import as_edited


def case_id(item: pytest.Item, audit: Audit) -> str | None:
    """None for a test that is no claim or exhibit of this suite."""
    if not hasattr(getattr(item, "function", None), "declared") or not item.path.is_relative_to(
        audit.suite.claims
    ):
        return None
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([item.path.relative_to(audit.suite.root).as_posix(), *classes, item.name])


def _items_under(node: pytest.Collector) -> Iterator[pytest.Item]:
    for child in node.collect():
        yield from [child] if isinstance(child, pytest.Item) else _items_under(child)


def _finding(item: pytest.Function, id: str, by_name: dict[tuple[Path, str], list[str]]) -> Finding | None:
    marker = item.get_closest_marker("finding")
    if not marker:
        return None
    name = marker.kwargs["correction"]
    if item.function.declared.illustration:
        raise Unusable(f"{id}: an illustration is our own experiment, so it cannot be a finding")
    if (item.path, name) not in by_name or not hasattr(item.module, name):
        raise Unusable(f"{id}: its correction {name} is not a claim in that file")
    return Finding(
        verdict=marker.kwargs["verdict"],
        correction=statement_of(getattr(item.module, name)),
        corrected_by=by_name[item.path, name],
        weight=marker.kwargs["weight"],
        proof=marker.kwargs["proof"],
        wording="",
        repair_command="",
    )


def all_cases(
    audit: Audit, session: pytest.Session, collected: Sequence[pytest.Item]
) -> tuple[dict[str, Case], list[str]]:
    """The suite's cases by id, and the files of claims that could not be read."""
    modules = {item.path: item.getparent(pytest.Module) for item in collected}
    patterns = session.config.getini("python_files")
    paths = {path for pattern in patterns for path in audit.suite.claims.rglob(pattern)}
    found, unreadable = [], []
    for path in sorted(paths):
        try:
            found += list(_items_under(modules.get(path) or pytest.Module.from_parent(session, path=path)))
        except (Exception, pytest.skip.Exception):  # If the file is selected, pytest reports the cause.
            unreadable.append(path.relative_to(audit.suite.root).as_posix())
    functions = [item for item in [*found, *collected] if isinstance(item, pytest.Function)]
    items = {id: item for item in functions if (id := case_id(item, audit))}

    by_name = defaultdict(list)
    for id, item in items.items():
        by_name[item.path, item.originalname].append(id)
    findings = {id: _finding(item, id, by_name) for id, item in items.items()}
    corrections = {id for finding in findings.values() if finding for id in finding.corrected_by}
    cases = {}
    for id, item in items.items():
        parameters = item.callspec.id if hasattr(item, "callspec") else ""
        test = item.function
        cases[id] = Case(audit, id, test, test.declared, parameters, findings[id], id in corrections)
    return as_edited(cases), unreadable
