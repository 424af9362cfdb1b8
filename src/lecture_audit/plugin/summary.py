"""The verdicts as the terminal shows them."""

from collections import Counter
from pathlib import Path

import pytest

from lecture_audit.model.schema import Claim, Results
from lecture_audit.model.tally import TITLES, findings, standing, state, weight
from lecture_audit.model.verdicts import AGAINST, WORST_FIRST, place_name


def _line(claim: Claim) -> str:
    place = place_name(claim["document"], claim["section"], claim["lines"][:1])
    return f"{place}: {claim['statement']}" + (f" [{claim['case']}]" if claim["case"] else "")


def _counts(claims: list[Claim]) -> list[str]:
    lines = []
    for kind, title in TITLES.items():
        tally = Counter(state(claim) for claim in claims if standing(claim) == kind)
        if counts := [
            f"{tally[each]} {each}" for each in (*reversed(WORST_FIRST), "unconfirmed") if tally[each]
        ]:
            lines.append(f"{title}: {', '.join(counts)}")
    if weights := Counter(map(weight, findings(claims))):
        lines.append(f"Findings by weight: {', '.join(f'{count} {name}' for name, count in weights.items())}")
    return lines


def first_lines(results: Results, page: Path) -> list[str]:
    """What is known once the claims that train nothing have been judged."""
    judged = [claim for claim in results["claims"] if claim["verdict"] != "not-run"]
    pending = sum(claim["message"] == "pending" for claim in results["claims"])
    return [
        *(f"FAILED, {claim['verdict']}: {_line(claim)}" for claim in judged if claim["failed"]),
        *(f"So far. {line}" for line in _counts(judged)),
        f"First report: {page} ({pending} claims are pending until their training ends)",
    ]


def summarise(terminal: pytest.TerminalReporter, results: Results, page: Path) -> None:
    terminal.section("audit")
    claims = sorted(results["claims"], key=lambda claim: WORST_FIRST.index(claim["verdict"]))
    for claim in claims:
        if claim["verdict"] in AGAINST or claim["failed"]:
            remark = "FAILED, " if claim["failed"] else "" if claim["finding"] else "not on record, "
            terminal.line(f"{remark}{claim['verdict']}: {_line(claim)}", red=claim["failed"])
    for claim in claims:
        for each in (each for each in claim["sensitivity"] if each["verdict"] != claim["verdict"]):
            moved = f"{claim['verdict']} becomes {each['verdict']}"
            terminal.line(f"with {each['setting']} = {each['value']}, {moved}: {_line(claim)}")
    for name, run in results["runs"].items():
        if run["diverged"]:
            terminal.line(f"{name} diverged on seeds {run['diverged']}; they count against its claims")
    if states := Counter(each["state"] for each in results["differences"]):
        terminal.line(
            f"Differences from the ledgers: {', '.join(f'{n} {name}' for name, n in states.items())}"
        )
    for claim in (claim for claim in claims if claim["unconfirmed"]):
        terminal.line(f"wording changed since it was tested: {_line(claim)}", yellow=True)
    for note in (each for each in results["notes"] if each["state"] == "unclaimed"):
        terminal.line(f"{note['document']} line {note['line']}: {note['message']}", yellow=True)
    if unread := [name for name, document in results["documents"].items() if not document["text"]]:
        terminal.line(f"Judged as its ledger records it, since --lecture gave no text: {', '.join(unread)}")
    for name, counts in results["sentences"].items():
        if counts["unaudited"]:
            left = f"{counts['unaudited']} sentences and {results['coverage'][name]['unaudited']} numerals"
            terminal.line(f"Unaudited: {left} of {name} are in sections not yet adopted.", yellow=True)
    for reason in results["partial"]:
        terminal.line(f"Partial audit. {reason}", yellow=True)
    for line in _counts(claims):
        terminal.line(line, bold=True)
    terminal.line(f"Report: {page}")
