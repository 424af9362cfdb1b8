"""The verdicts as the terminal shows them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest

from lecture_audit.model import tally
from lecture_audit.model.schema import Claim, Results
from lecture_audit.model.verdicts import AGAINST, WORST_FIRST, place_name
from lecture_audit.model.wording import counted


def _line(claim: Claim) -> str:
    place = place_name(claim.document, claim.section, claim.lines[:1])
    return f"{place}: {claim.statement}" + (f" [{claim.case}]" if claim.case else "")


def _listed(counts: dict) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _counts(claims: list[Claim]) -> Iterator[str]:
    for group, title in tally.TITLES.items():
        if members := [claim for claim in claims if tally.group_of(claim) == group]:
            yield f"{title}: {len(members) if group == 'repaired' else _listed(tally.counts(members))}"
    if weights := Counter(map(tally.weight, tally.findings(claims))):
        yield f"Findings by weight: {_listed(weights)}"


def _not_checked(results: Results) -> Iterator[str]:
    """Give a line for each thing that the audit has not checked, though it fails nothing."""
    for claim in (claim for claim in results.claims if tally.group_of(claim) == "repaired"):
        yield f"repaired, on the author's word: {_line(claim)}"
    for name, document in results.documents.items():
        notes = [note for note in results.notes if note.document == name and note.state == "unclaimed"]
        if places := sorted({(note.line, note.column) for note in notes}):
            sentences = counted(len(places), "new sentence")
            yield f"No claim covers {sentences} of {name}, from line {places[0][0]} on."
        if document.unaudited:
            counts = results.sentences[name].unaudited, results.coverage[name].unaudited
            yield f"Unaudited: {counts[0]} sentences and {counts[1]} numerals of {name} are not yet adopted."
    if unread := [name for name, document in results.documents.items() if not document.text]:
        yield f"No text was read, so the ledger's figures were judged: {', '.join(unread)}"
    yield from (f"Partial audit. {reason}" for reason in results.partial)


def first_lines(results: Results, page: Path) -> list[str]:
    """Give what is known once the claims that train nothing have been judged."""
    judged = [claim for claim in results.claims if claim.verdict != "not-run"]
    pending = sum(claim.pending for claim in results.claims)
    return [
        *(f"FAILED, {claim.verdict}: {_line(claim)}" for claim in judged if claim.failed),
        *(f"So far. {line}" for line in _counts(judged)),
        f"First report: {page} ({pending} claims are pending until their training ends)",
    ]


def _about_the_runs(results: Results) -> Iterator[str]:
    """Give a line for each way in which the evidence is other than our default seeds and settings."""
    if results.given:
        values = ", ".join(f"{name}={value}" for name, value in results.given.items())
        yield f"These verdicts are under your own settings: {values}"
    lapsed = {run.partition("/")[0] for it in results.claims if it.record_lapsed for run in it.runs}
    if studies := ", ".join(sorted(lapsed & results.studies.keys())):
        remedy = "" if results.given else ". --refresh-record records their runs again."
        yield f"The survey's record is of other settings or code, and was not used for: {studies}{remedy}"
    if doubted := sum(claim.extra_seeds > 0 for claim in results.claims):
        yield f"More seeds were trained for {counted(doubted, 'claim')}, which the first ones left in doubt."
    for fault in ("diverged", "frozen"):
        runs = [(run, len(getattr(run, fault))) for run in results.runs.values()]
        if listed := [f"{it.name} {n} of {len(it.seeds) + it.recorded}" for it, n in runs if n]:
            yield f"Runs that are {fault}: {', '.join(listed)}"


def summarise(terminal: pytest.TerminalReporter, results: Results, page: Path) -> None:
    """Print what is wrong, what was not checked, and the counts. Given texts come before the others."""
    terminal.section("audit")
    claims = sorted(results.claims, key=lambda claim: WORST_FIRST.index(claim.verdict))
    read = {name for name, document in results.documents.items() if document.text} or {*results.documents}
    for claim in claims:
        if claim.failed or (claim.verdict in AGAINST and claim.document in read):
            terminal.line(f"{'FAILED, ' * claim.failed}{claim.verdict}: {_line(claim)}", red=claim.failed)
    if states := Counter(each.state for each in results.differences):
        terminal.line(f"Differences from the ledgers: {_listed(states)}")
    for line in (*_about_the_runs(results), *_not_checked(results)):
        terminal.line(line, yellow=True)
    for line in _counts([claim for claim in claims if claim.document in read]):
        terminal.line(line, bold=True)
    if others := tally.counts(claim for claim in claims if claim.document not in read):
        terminal.line(f"In the other documents: {_listed(others)}")
    terminal.line(f"Report: {page}")
