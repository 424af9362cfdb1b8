"""Putting the results together from the plan and from what the cases have reported so far."""

import platform
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version

from msgspec.structs import replace

from lecture_audit import __version__
from lecture_audit.model import schema
from lecture_audit.plugin.coverage import (
    difference_entry,
    document_entry,
    marks_of,
    numeral_coverage,
    sentence_coverage,
)
from lecture_audit.plugin.entries import CaseResult, claim_entry
from lecture_audit.plugin.offers import with_offers
from lecture_audit.plugin.plan import Plan
from lecture_audit.plugin.survey import lessons


@dataclass
class Reported:
    """What pytest has reported, by its id of each test."""

    results: dict[str, CaseResult] = field(default_factory=dict)
    finished: set[str] = field(default_factory=set)
    broken: dict[str, str] = field(default_factory=dict)  # why a test failed that gave no verdict


def environment(plan: Plan, started: float, command: str) -> schema.Environment:
    """Give when, how and with what software this audit is run."""
    root, commit = plan.audit.suite.root, None
    with suppress(OSError):
        if (root / ".git").exists():
            git = ["git", "-C", str(root), "describe", "--always", "--dirty"]
            commit = subprocess.run(git, capture_output=True, text=True).stdout.strip() or None
    versions = {"python": platform.python_version(), "lecture-audit": __version__}
    versions |= {name: version(name) for name in ("torch", "numpy", "scipy", "pytest", "hypothesis")}
    return schema.Environment(
        started=datetime.fromtimestamp(started, UTC).strftime("%Y-%m-%d %H:%M:%S UTC"),
        seconds=round(time.time() - started, 1),
        command=command,
        device=plan.audit.device if any(case.declared.experiments for case in plan.to_run) else "cpu",
        commit=commit,
        versions=versions,
    )


def _claims(plan: Plan, reported: Reported, running: bool) -> tuple[list[schema.Claim], list[str]]:
    """Give every claim of the audited documents, reported or not, and the ids of the retired ones."""
    node_ids = {case.id: node_id for node_id, case in plan.selected.items() if case}
    claims, retired = [], []
    for case in plan.cases.values():
        if not case.declared.kind or not plan.audit.covers(case.declared.document):
            continue
        node_id = node_ids.get(case.id, "")
        result = reported.results.get(node_id)
        if case.retired or (result and result.retired):
            retired.append(case.id)
        elif node_id in reported.broken:
            claims.append(claim_entry(case, "error", reported.broken[node_id], failed=True))
        elif result and result.claim:
            claims.append(result.claim)
        else:
            why = "not selected" if not node_id else "pending" if running else "the audit ended first"
            claims.append(replace(claim_entry(case, "not-run", why), pending=running and bool(node_id)))
    return claims, retired


def _why_partial(plan: Plan, reported: Reported, claims: list[schema.Claim], complete: bool) -> list[str]:
    reasons = (
        [] if complete else ["The audit did not finish: it is still running, was interrupted, or crashed."]
    )
    if plan.audit.options.document and len(plan.audit.comparisons) > 1:
        reasons.append(f"Of the suite's documents, only {plan.audit.options.document} was audited.")
    waiting = Counter(claim.message for claim in claims if claim.verdict == "not-run")
    reasons += [f"{count} of {len(claims)} claims were not run: {why}." for why, count in waiting.items()]
    reasons += [f"{file} could not be collected." for file in plan.unreadable]
    for node_id, why in reported.broken.items():
        case = plan.selected.get(node_id)
        if not (case and case.declared.kind):
            reasons.append(f"{case.id if case else node_id.rpartition('/')[2]}: {why}.")
    return reasons


def assemble(
    plan: Plan, reported: Reported, setting: schema.Environment, *, complete: bool, running: bool
) -> tuple[schema.Results, schema.Page]:
    """Give the results so far. A claim that has not reported is `not-run`."""
    comparisons = {name: each for name, each in plan.audit.comparisons.items() if plan.audit.covers(name)}
    claims, retired = _claims(plan, reported, running)
    by_case = {case.id: reported.results.get(node_id) for node_id, case in plan.selected.items() if case}
    results = [result for id in plan.cases if (result := by_case.get(id))]
    runs = sorted((run for each in results for run in each.runs), key=lambda run: (run.name, len(run.seeds)))
    differences = [
        difference_entry(name, d) for name, each in comparisons.items() for d in plan.differences(each)
    ]
    stored = schema.Results(
        complete=complete,
        partial=_why_partial(plan, reported, claims, complete),
        claims=with_offers(plan, claims),
        tables=[table for each in results for table in each.tables],
        coverage={name: numeral_coverage(plan, comparison) for name, comparison in comparisons.items()},
        sentences={name: sentence_coverage(plan, comparison) for name, comparison in comparisons.items()},
        documents={name: document_entry(comparison) for name, comparison in comparisons.items()},
        differences=differences,
        notes=[
            difference_entry(name, note) for name, each in comparisons.items() for note in plan.notes(each)
        ],
        runs={run.name: run for run in runs},  # Of each experiment, the use with the most seeds is kept.
        studies={name: lessons.of_study(record) for name, record in plan.audit.records.items()},
        retired=retired,
        environment=setting,
    )
    texts = {
        name: schema.MarkedText(source=comparison.text.visible, marks=marks_of(plan, comparison))
        for name, comparison in comparisons.items()
        if comparison.text
    }
    pictures = [picture for each in results for picture in each.pictures]
    return stored, schema.Page(pictures=pictures, texts=texts)
