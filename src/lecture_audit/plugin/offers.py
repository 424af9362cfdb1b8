"""What a finding offers: a wording with this audit's values, and the command that records the repair."""

import re
import shlex
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.repairs import BLANK, Repair, faulted_entry
from lecture_audit.model.schema import Check, Claim
from lecture_audit.model.wording import number
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.plan import Plan
from lecture_audit.plugin.publishing import without_paths


def check_called(what: str, checks: Iterable[Check]) -> Check | None:
    return next((each for each in checks if each.what == what and not each.control), None)


def _filled(repair: Repair, reading: Reading, checks: Sequence[Check]) -> str:
    """A value whose correction has not been run is left as "…"."""

    def value(blank: re.Match[str]) -> str:
        if blank[1] not in repair.measured:
            return reading.where(blank[1])[0].section if blank[1] in reading.places else "…"
        check = check_called(repair.measured[blank[1]], checks)
        if not check:
            return "…"
        measured = float(check.measured) * (100 if repair.wording.startswith("%", blank.end()) else 1)
        return number(measured, 2, padded=True)

    return BLANK.sub(value, repair.wording)


def _command(case: Case, fellows: list[Case], repair: Repair | None, reading: Reading) -> str:
    """`fellows` are the claims of its finding. A sentence's earlier repairs end with its wording."""
    path = without_paths(str(reading.path), case.audit) if reading.path else "PATH"
    if case.declared.pointers:  # A section's number is no part of a wording.
        return shlex.join(["lecture-audit", "accept", path])
    ids = [
        id for each in fellows for id in each.main_entries if (id in repair.of if repair else each is case)
    ]
    ids += [
        faulted_entry(id) for each in ids for place in reading.where(each) for id in place.record.repaired
    ]
    words = [word for id in dict.fromkeys(ids) for word in ("--repaired", id)]
    rest = ["--rest-stands"] if repair and repair.rest_stands else []
    return shlex.join(["lecture-audit", "accept", path, *words, *rest])


def with_offers(plan: Plan, claims: list[Claim]) -> list[Claim]:
    checks = {claim.id: claim.checks for claim in claims}
    offered: list[Claim] = []
    for claim in claims:
        case, finding = plan.cases[claim.id], claim.finding
        reading = plan.audit.readings.get(claim.document)
        if finding and reading and case.places:
            corrections = finding.corrected_by
            fellows = [
                plan.cases[each.id]
                for each in claims
                if each.finding and each.finding.corrected_by == corrections
            ]
            repair = next(
                (each for each in reading.ledger.repairs if {*each.of} & {*case.main_entries}), None
            )
            shown = [check for id in corrections for check in checks.get(id, [])]
            wording = _filled(repair, reading, shown) if repair else ""
            command = _command(case, [each for each in fellows if each.places], repair, reading)
            claim = replace(claim, finding=replace(finding, wording=wording, repair_command=command))
        offered.append(claim)
    return offered
