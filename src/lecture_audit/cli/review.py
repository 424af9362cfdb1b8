"""The command `review`: what a change of a text means for its claims, as Markdown for a pull request."""

import argparse
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lecture_audit.cli import running, texts
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.reading import Accounted, Reading
from lecture_audit.ledger.revision import Revised, revised
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Claim
from lecture_audit.model.suite import find_suite
from lecture_audit.model.verdicts import AGAINST
from lecture_audit.model.wording import check_line
from lecture_audit.text import files

if TYPE_CHECKING:
    from lecture_audit.plugin.case import Case

MOST_CHECKS = 5  # that are listed for one claim


def _git(folder: Path, *words: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "-C", str(folder), *words], capture_output=True)
    except OSError as error:
        raise Unusable(f"review needs git: {error.strerror}") from None


def _at_base(reading: Reading, base: str) -> Reading | None:
    """The text as it was, read by today's ledger, which remembers earlier wordings. None if it is new."""
    assert reading.path
    path = reading.path.resolve()
    commit = _git(path.parent, "rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}")
    if commit.returncode:
        is_outside = _git(path.parent, "rev-parse").returncode
        fault = "git cannot read a repository there" if is_outside else f"its repository has no commit {base}"
        raise Unusable(f"{reading.path}: {fault}")
    old = _git(path.parent, "cat-file", "blob", f"{commit.stdout.decode().strip()}:./{path.name}")
    return compare(reading.ledger, files.text_of(old.stdout, path)) if old.stdout.strip() else None


def _plain(words: str) -> str:
    """On one line, and with nothing that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_\[\]<>&|$~#@!]", r"\\\g<0>", " ".join(words.split()))


def _quoted(reading: Reading | None, sentences: list[Accounted], as_rows: bool) -> list[str]:
    if not (reading and reading.text):
        return []
    text = reading.text
    if as_rows:
        rows = (
            text.visible[text.line_start(line) : text.line_end(line)]
            for line in dict.fromkeys(e.line for e in sentences)
        )
        return [" ".join("".join(filter(str.isprintable, row)).split()) for row in rows]
    return [text.quote(each.sentence) for each in sentences if each.sentence]


def _diff(before: Reading | None, after: Reading, change: Revised) -> str:
    lines = [f"- {each}" for each in _quoted(before, change.old, bool(change.table))]
    lines += [f"+ {each}" for each in _quoted(after, change.new, bool(change.table))]
    fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
    return "\n".join([f"{fence}diff", *lines, fence])


def _verdict(claim: Claim, ids: frozenset[str]) -> Iterator[str]:
    remarks = {
        "fails the audit": claim.failed,
        "a finding on record": claim.finding and claim.verdict in AGAINST,
        "repaired": claim.repairs,
        "our correction": claim.corrects,
    }
    said = ", ".join([f"**{claim.verdict}**", *(remark for remark, applies in remarks.items() if applies)])
    yield f"- {said}: {_plain(claim.statement)}" + (f" ({_plain(claim.case)})" if claim.case else "")
    checks = [
        each for each in claim.checks if each.figure in ids or (claim.failed and each.verdict in AGAINST)
    ]
    for check in (each for each in checks[:MOST_CHECKS] if each.printed):
        yield f"  - {_plain(check_line(check))}"
    if claim.verdict in ("error", "not-run"):
        yield f"  - {_plain(claim.message)}"


def _rests_on(case: "Case", document: str, ids: frozenset[str]) -> bool:
    return bool(case.declared.kind) and any(f"{document}:{id}" in case.declared.references for id in ids)


def _place(change: Revised) -> str:
    place = f"Line {change.new[0].line}" if change.new else f"Removed from line {change.old[0].line}"
    if change.moved:
        return f"**{place}**, which now follows another sentence"
    return f"**{place}**" + (f", the table {_plain(change.table)}" if change.table else "")


def _new_figures(before: Reading | None, after: Reading, changes: list[Revised]) -> list[str]:
    figures = [
        f"- Line {after.where(id)[0].line}: " + _plain(f"{printed}, bound as {id}")
        for id, printed in after.figures.items()
        if not before or id not in before.figures
    ]
    figures += [
        f"- Line {each.line}: {_plain(each.message)}" for each in after.differences if each.state == "new"
    ]
    records = {found.sentence: found.record for found in after.matches}
    excused = {
        (slot.printed, slot.excuse)
        for found in (before.matches if before else ())
        if found.sentence
        for slot in found.record.numerals
    }
    for each in (each for change in changes for each in change.new if each.sentence in records):
        slots = (
            slot
            for slot in records[each.sentence].numerals
            if slot.excuse and (slot.printed, slot.excuse) not in excused
        )
        figures += [
            f"- Line {each.line}: " + _plain(f"{slot.printed}, excused: {slot.excuse}") for slot in slots
        ]
    return figures


def _sections(
    before: Reading | None, after: Reading, changes: list[Revised], judged: running.Judged
) -> dict[str, list[str]]:
    name, cases = after.ledger.name, judged.plan.cases
    claims = judged.results.claims if judged.results else []
    retired = judged.results.retired if judged.results else [id for id, case in cases.items() if case.retired]
    claimed: list[str] = []
    unclaimed: list[str] = []
    for change in changes:
        resting = [each for each in claims if _rests_on(cases[each.id], name, change.ids)]
        verdicts = "\n".join(line for each in resting for line in _verdict(each, change.ids))
        entry = "\n\n".join(filter(None, [_place(change), _diff(before, after, change), verdicts]))
        is_claimed = resting or (not change.new and change.ids)
        (claimed if is_claimed else unclaimed).append(entry)
    touched = frozenset(id for change in changes for id in change.ids)
    gone = [cases[id] for id in retired if _rests_on(cases[id], name, touched)]
    unsettled = [each for each in judged.plan.differences(after) if each.fails]
    lists = {
        "New figures": _new_figures(before, after, changes),
        "Retired claims": list(dict.fromkeys(f"- {_plain(case.statement)}" for case in gone)),
        "To settle in the ledger": [f"- Line {e.line}: {e.state}: {_plain(e.message)}" for e in unsettled],
    }
    return {
        "Changed sentences and their claims": claimed,
        **{title: ["\n".join(lines)] if lines else [] for title, lines in lists.items()},
        "Changed prose that no claim covers": unclaimed,
    }


def review(options: argparse.Namespace) -> int:
    suite = find_suite(options.claims)
    readings = {each.ledger.name: each for each in texts.readings(suite, options.path)}
    befores = {name: _at_base(each, options.base) for name, each in readings.items()}
    changes = {name: revised(befores[name], each) for name, each in readings.items()}
    touched = {name: frozenset(id for change in each for id in change.ids) for name, each in changes.items()}

    def is_wanted(case: "Case") -> bool:
        is_changed = any(_rests_on(case, name, ids) for name, ids in touched.items())
        return is_changed and not (options.no_training and case.declared.experiments)

    judged = running.judged(suite, options, Path(options.path).expanduser(), is_wanted)
    failing = sum(each.failed for each in judged.results.claims) if judged.results else 0
    for name, after in readings.items():
        assert after.path
        unsettled = sum(each.fails for each in judged.plan.differences(after))
        failing += unsettled
        print(f"## {_plain(after.path.name)}, against {_plain(options.base)}\n")
        print(f"Sentences or tables changed: {len(changes[name])}.\n")
        for title, entries in _sections(befores[name], after, changes[name], judged).items():
            if entries:
                print("\n\n".join([f"### {title}", *entries]), end="\n\n")
    print(f"**Claims that fail, and differences to settle: {failing}.**")
    return int(failing > 0)


def add_commands(commands: Any) -> None:
    """Add this command to argparse's subparsers."""
    sub = texts.add_command(commands, review, "write Markdown for a pull request that changes a text")
    sub.add_argument("--base", metavar="REV", required=True, help="the git revision to compare with")
    sub.add_argument("--no-training", action="store_true", help="list the trained claims as not run")
    running.add_options(sub)
