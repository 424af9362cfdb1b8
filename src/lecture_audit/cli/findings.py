"""The command `repairs`: each finding of a text, with a wording and the command that records its repair."""

import argparse
import shlex
from typing import Any

from lecture_audit.cli import running, texts
from lecture_audit.ledger.reading import Reading
from lecture_audit.model.schema import Claim
from lecture_audit.model.suite import find_suite
from lecture_audit.model.tally import on_record


def _entry(reading: Reading, claims: list[Claim], main_entries: set[str]) -> str:
    """Of claims that share a wording."""
    finding, text = claims[0].finding, reading.text
    assert finding
    assert text
    sentences = [each for each in reading.sentences if main_entries & {*each.ids}]
    line, column = (sentences[0].line, sentences[0].column) if sentences else (claims[0].lines[0], 1)
    words = shlex.split(finding.repair_command)
    words[2] = str(reading.path)  # The stored command names no folder outside the project.
    lines = [
        f"{reading.path}:{line}:{column}: {finding.weight}",
        *(f"line {each.line}: {text.quote(each.sentence)}" for each in sentences if each.sentence),
        *dict.fromkeys(f"{claim.verdict}: {claim.statement}" for claim in claims),
        f"true instead: {finding.correction}",
        *([f"you could write: {finding.wording}"] if finding.wording else []),
        f"then: {shlex.join(words)}",
    ]
    return "\n    ".join(lines)


def repairs(options: argparse.Namespace) -> int:
    suite, count = find_suite(options.claims), 0
    reading = texts.one_reading(suite, options.path)
    assert reading.path
    name = reading.ledger.name
    judged = running.judged(
        suite,
        options,
        reading.path,
        lambda case: case.declared.document == name and bool(case.finding or case.corrects),
    )
    claims = [each for each in judged.results.claims if each.document == name] if judged.results else []
    for finding in on_record(claims):
        if all(
            claim.verdict in ("holds", "qualified") for claim in finding
        ):  # These seeds do not bear it out.
            continue
        by_command: dict[str, list[Claim]] = {}
        for claim in finding:
            assert claim.finding
            by_command.setdefault(claim.finding.repair_command, []).append(claim)
        for group in by_command.values():
            print(
                _entry(
                    reading,
                    group,
                    {id for each in group for id in judged.plan.cases[each.id].main_entries},
                )
            )
        count += 1
    print(f"{reading.path}: findings left to repair: {count}")
    return 0


def add_commands(commands: Any) -> None:
    """Add this command to argparse's subparsers."""
    running.add_options(texts.add_command(commands, repairs, "offer a wording for each finding of a text"))
