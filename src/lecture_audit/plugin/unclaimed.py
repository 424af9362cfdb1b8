"""The entries of a ledger that no claim rests on. Why that is decides whether the audit fails."""

from collections.abc import Collection

from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.ledger.tables import entry_of
from lecture_audit.plugin.case import Case

UNCHECKED = "the claim that judged it is retired"


def unclaimed(reading: Reading, cases: Collection[Case]) -> list[Difference]:
    """An entry is "unchecked" if edits have retired its claims, and "unused" if it never had one."""
    name, claims = reading.ledger.name, [case for case in cases if case.declared.kind]
    live = [case for case in claims if not case.retired]
    used, once_used = ({id for case in each for id in case.declared.references} for each in (live, claims))
    tables = {entry_of(table): table for table in reading.tables}
    found = []
    for id in reading.places:
        place = reading.where(id)[0]
        if place.gone or f"{name}:{id}" in used:
            continue
        state, message = "unused", f"no claim rests on {id}"
        if f"{name}:{id}" in once_used or faulted_entry(id) != id:
            state, message = "unchecked", f"nothing checks {id}: {UNCHECKED}"
        elif id in tables:
            message = f"no exhibit makes the table {tables[id]}: `lecture-audit tables` lists them"
        found.append(Difference(state, place.line, place.column, id, message))
    had, has = (any(case.declared.document == name for case in each) for each in (claims, live))
    if not has and (had or not live):
        found.append(Difference("unused", 1, 1, None, f"no claim is left, so nothing of {name} is audited"))
    return found
