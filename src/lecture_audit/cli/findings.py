"""The command `repairs`: each finding of a text, with a wording and the command that records its repair."""

import argparse
from collections.abc import Iterator, Sequence

from lecture_audit.cli import running, texts
from lecture_audit.ledger.changes import command
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.likeness import groups
from lecture_audit.model.schema import Claim
from lecture_audit.model.suite import Suite
from lecture_audit.model.tally import on_record


def _entry(comparison: Comparison, suite: Suite, claims: list[Claim], ids: Sequence[str]) -> Iterator[str]:
    """The lines for some claims of one finding, which one wording repairs. `ids` are their main entries."""
    finding, text = claims[0].finding, comparison.text
    assert finding
    assert text
    rows = [row for row in comparison.rows if not {*ids, *claims[0].entries[:1]}.isdisjoint(row.wording.ids)]
    yield f"{comparison.path}:{rows[0].wording.line if rows else claims[0].lines[0]}: {finding.weight}"
    yield from (f"line {row.wording.line}: {text.quote(row.sentence)}" for row in rows if row.sentence)
    yield from dict.fromkeys(f"{claim.verdict}: {claim.statement}" for claim in claims)
    yield f"true instead: {finding.correction}"
    if finding.wording:
        yield f"you could write: {finding.wording}"
    yield f"then: {command(suite, 'accept', str(comparison.path), *(f'--repaired={id}' for id in ids))}"


def repairs(options: argparse.Namespace) -> int:
    comparison = texts.one_comparison(options.suite, options.path)
    suite, name = options.suite, comparison.ledger.name
    plan, results = running.judged(
        options, lambda case: case.declared.document == name and bool(case.finding or case.corrects)
    )
    findings = on_record(each for each in results.claims if each.document == name)
    # On these seeds, a finding on a trained claim may not be borne out.
    findings = [
        each for each in findings if any(claim.verdict not in ("holds", "qualified") for claim in each)
    ]
    for finding in findings:
        for ids, claims in groups(finding, lambda it: tuple(plan.cases[it.id].repairable_entries)).items():
            print(*_entry(comparison, suite, claims, ids), sep="\n    ")
    print(f"{comparison.path}: findings left to repair: {len(findings)}")
    if findings:
        print(f"On a terminal, `{command(suite, 'accept', str(comparison.path))}` records all your edits.")
    return 0
