"""The command `review`: what a change of a text means for its claims, as Markdown for a pull request.

The text at the base gets a ledger of its own, in which every sentence is claimed. What has changed is then
the comparison of today's text with that ledger.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from lecture_audit.cli import history, running, texts
from lecture_audit.ledger.changes import changes
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.comparison import Comparison, Row
from lecture_audit.ledger.contents import Ledger
from lecture_audit.ledger.likeness import groups, sketch_of
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.model.schema import Claim
from lecture_audit.model.suite import find_suite
from lecture_audit.model.verdicts import AGAINST
from lecture_audit.model.wording import check_line
from lecture_audit.text.sentences import Text

if TYPE_CHECKING:
    from lecture_audit.plugin.case import Case

MOST_CHECKS = 3  # that are listed for one claim


@dataclass(frozen=True)
class Revision:
    """A changed sentence or table, in its old and its new form."""

    line: int
    words: str  # as Markdown
    ids: frozenset[str]  # the entries that stand or stood in it


def _plain(words: str) -> str:
    """Words on one line, with nothing that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_\[\]<>&|$~#@!]", r"\\\g<0>", re.sub(r"\s+", " ", words))


def _all_claimed(before: Comparison) -> Ledger:
    """A ledger in which each sentence is a statement, named by its index, and each numeral is excused."""
    wordings = tuple(
        replace(
            row.wording,
            statements=(str(index),),
            sketch=sketch_of(row.sentence),
            numerals=tuple(replace(slot.without_role(), excuse="watched") for slot in row.wording.numerals),
            to_confirm=(),
        )
        for index, row in enumerate(before.rows)
        if row.sentence
    )
    return Ledger(before.ledger.path, "", wordings=wordings)


def revisions(old_text: Text | None, after: Comparison) -> list[Revision]:
    """The sentences and tables that differ between two versions. `old_text` is None for a new text."""
    text, before = after.text, compare(after.ledger, old_text or Text(""))
    assert text
    rows = {row.sentence.start: row for row in after.rows if row.sentence}
    between = compare(_all_claimed(before), text)
    differing = {each.match for each in between.differences if each.state != "new"}

    def sides(found: Match) -> tuple[list[Row], list[Row]]:
        olds = [before.rows[int(each.statements[0])] for each in found.earlier]
        return olds, [rows[each.start] for each in found.sentences]

    def subject(found: Match) -> object:
        olds, news = sides(found)
        sentence = (news or olds)[0].sentence
        return ("table", sentence.cell.table) if sentence and sentence.cell else found

    def quoted(side: list[Row], version: Text | None) -> str:
        return " ".join(version.quote(row.sentence) for row in side if version and row.sentence)

    result = []
    for key, matches in groups(
        (each for each in between.matches if each in differing or not each.earlier), subject
    ).items():
        olds, news = ([row for each in matches for row in sides(each)[side]] for side in (0, 1))
        ids = frozenset(
            name for row in (*olds, *news) for id in row.wording.ids for name in (id, faulted_entry(id))
        )
        words = history.marked(
            quoted(olds, old_text),
            quoted(news, text),
            kept=_plain,
            cut=lambda cut: f"<del>{_plain(cut)}</del>",
            added=lambda added: f"<ins>{_plain(added)}</ins>",
        )
        if isinstance(key, tuple) and len(matches) > 1:
            words = f"a table, in which {len(matches)} cells have changed"
        elif quoted(olds, old_text) == quoted(news, text):
            words += " (it follows another sentence, or points elsewhere)"
        result.append(Revision((news or olds)[0].wording.line, words, ids))
    return sorted(result, key=lambda each: each.line)


def _fails(claim: Claim) -> bool:
    return claim.failed or claim.verdict == "not-run"


def _verdicts(claims: list[Claim], ids: frozenset[str]) -> Iterator[str]:
    """A line for each claim on some entries. Those that pass and only take a setting are counted."""
    own = [each for each in claims if _fails(each) or not ids.isdisjoint(each.entries)]
    for claim, *_ in groups(own, lambda each: (each.statement, each.verdict)).values():
        verdict = (
            "**repaired, on the author's word**"
            if claim.repairs and not _fails(claim)
            else f"**{claim.verdict}**"
        )
        remark = ", which fails" if _fails(claim) else " (on record)" if claim.verdict in AGAINST else ""
        checks = [
            each for each in claim.checks if each.figure in ids or (claim.failed and each.verdict in AGAINST)
        ]
        details = [*map(check_line, checks[:MOST_CHECKS])] or [claim.message] * _fails(claim)
        yield f"  - {verdict}{remark}: " + _plain(
            " ".join([claim.statement, *(f"({each})" for each in details)])
        )
    if len(own) < len(claims):
        yield f"  - {len(claims) - len(own)} more claims take a setting from it, and pass."


def _rests_on(case: "Case", document: str, ids: frozenset[str]) -> bool:
    return bool(case.declared.kind) and any(f"{document}:{id}" in case.declared.references for id in ids)


def _entry(revision: Revision, document: str, judged: running.Judged) -> Iterator[str]:
    yield f"- **Line {revision.line}:** {revision.words}"
    resting = {id: case for id, case in judged.plan.cases.items() if _rests_on(case, document, revision.ids)}
    yield from _verdicts([each for each in judged.results.claims if each.id in resting], revision.ids)
    judged_now = {each.id for each in judged.results.claims}
    retired = (
        case
        for id, case in resting.items()
        if id not in judged_now and revision.ids & {*case.declared.entries}
    )
    yield from (f"  - retired: {_plain(each)}" for each in dict.fromkeys(case.statement for case in retired))
    if not resting:
        yield "  - No claim covers it."


def review(options: argparse.Namespace) -> int:
    suite = find_suite(options.claims)
    afters = {each.ledger.name: each for each in texts.comparisons(suite, options.path)}
    revised = {
        name: revisions(history.text_at(each.path, options.base), each)
        for name, each in afters.items()
        if each.path
    }
    touched = {name: frozenset(id for each in found for id in each.ids) for name, found in revised.items()}

    def is_touched(case: "Case") -> bool:
        return case.differs or any(_rests_on(case, name, ids) for name, ids in touched.items())

    def is_wanted(case: "Case") -> bool:
        return is_touched(case) and not (options.no_training and case.declared.experiments)

    judged = running.judged(suite, options, is_wanted)
    failing = [
        each for each in judged.results.claims if _fails(each) and is_touched(judged.plan.cases[each.id])
    ]
    count = len(failing)
    for name, after in afters.items():
        print(f"## {_plain(after.path.name if after.path else name)}, against {_plain(options.base)}\n")
        lines = [line for each in revised[name] for line in _entry(each, name, judged)]
        print("\n".join(lines or ["No sentence has changed."]), end="\n\n")
        unsettled = changes(
            after, suite, [each for each in judged.plan.differences(after) if each.needs_author]
        )
        elsewhere = [
            each
            for each in failing
            if each.document == name and not _rests_on(judged.plan.cases[each.id], name, touched[name])
        ]
        lines = [f"- {_plain(each.summary()[0])}" for each in unsettled]
        if lines := [*lines, *(line.lstrip() for line in _verdicts(elsewhere, frozenset()))]:
            print("\n".join(["### Still to settle\n", *lines]), end="\n\n")
        count += len(unsettled)
    print(f"**Claims that fail or were not run, and changes to settle: {count}.**")
    return int(count > 0)


def add_commands(commands: Any) -> None:
    """Add this command to argparse's subparsers."""
    sub = texts.add_command(commands, review, "write Markdown for a pull request that changes a text")
    sub.add_argument("--base", metavar="REV", required=True, help="the git revision to compare with")
    sub.add_argument(
        "--no-training", action="store_true", help="run no trained claim; a touched one then fails"
    )
    running.add_options(sub)
