"""What a finding offers: a wording with this audit's values, and the command that records the repair."""

import shlex
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from lecture_audit.ledger.repairs import Repair
from lecture_audit.model.schema import Check, Claim
from lecture_audit.model.wording import number
from lecture_audit.plugin.plan import Plan
from lecture_audit.plugin.publishing import without_paths


def check_called(what: str, checks: Iterable[Check]) -> Check | None:
    return next((each for each in checks if each.what == what and not each.control), None)


def _measured(repair: Repair, checks: Sequence[Check]) -> dict[str, str]:
    """The values for a wording's blanks, as far as its correction has been run."""
    values = {}
    for name, what in repair.measured.items():
        if check := check_called(what, checks):
            scale = 100 if f"{{{{{name}}}}}%" in repair.wording else 1
            values[name] = number(scale * check.measured, 2, padded=True)
    return values


def with_offers(plan: Plan, claims: list[Claim]) -> list[Claim]:
    """The claims, in which each finding has its offered wording and the command that records a repair."""
    checks, offered = {claim.id: claim.checks for claim in claims}, []
    for claim in claims:
        case, finding = plan.cases[claim.id], claim.finding
        if finding and case.places:
            comparison = plan.audit.comparisons[claim.document]
            repair = next(
                (each for each in comparison.ledger.repairs if {*each.of} & {*case.main_entries}), None
            )
            shown = [check for id in finding.corrected_by for check in checks.get(id, [])]
            path = without_paths(str(comparison.path), plan.audit) if comparison.path else "PATH"
            options = [f"--repaired={id}" for id in case.repairable_entries]
            finding = replace(
                finding,
                wording=comparison.offered(repair, _measured(repair, shown)) if repair else "",
                repair_command=shlex.join(["lecture-audit", "accept", path, *options]),
            )
        offered.append(replace(claim, finding=finding))
    return offered
