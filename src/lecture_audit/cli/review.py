"""The command `review`: what a change of a text means for its claims, as Markdown for a pull request.

Today's ledger is first brought to the text at the base. What has changed is then the comparison of
today's text with that ledger.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from lecture_audit.cli import history, running, texts
from lecture_audit.ledger.changes import changes
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.comparison import Comparison, Difference
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.ledger.rewriting import rewritten
from lecture_audit.model.schema import Claim, Results
from lecture_audit.model.suite import Suite
from lecture_audit.model.verdicts import AGAINST
from lecture_audit.model.wording import check_line
from lecture_audit.text.sentences import Text

if TYPE_CHECKING:
    from lecture_audit.plugin.case import Case
    from lecture_audit.plugin.plan import Plan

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


def revisions(old_text: Text, after: Comparison, suite: Suite) -> Iterator[Revision]:
    """The sentences and tables in which today's text differs from an old one."""
    text, before = after.text, compare(after.ledger, old_text)
    assert text
    standing = rewritten(before, {found: found.now for found in before.matches}).wordings
    settled = (replace(each, to_confirm=(), added=False) for each in standing if not each.removed)
    ledger = replace(before.ledger, wordings=tuple(settled))
    between, old_words = compare(ledger, text, rewritten=before.places), history.OldWords([old_text])
    ids_now = {row.sentence.start: row.wording.ids for row in after.rows if row.sentence}
    differing = [
        each for each in (*between.differences, *between.notes) if each.match and each.state != "dangling"
    ]
    # A numeral that is new in an unchanged sentence was open at the base too.
    differing = [each for each in differing if each.state != "new" or (each.match and each.match.is_changed)]
    respelled = (row for row in between.rows if row.wording.added)
    differing += [Difference("changed", row.wording.line, 1, None, "", row.match) for row in respelled]
    for change in changes(between, suite, differing):
        ids = [id for found in change.matches for id in found.ids]
        ids += [id for found in change.matches for each in found.sentences for id in ids_now[each.start]]
        words = f"a table, in which {len(change.matches)} cells have changed"
        if len(change.matches) == 1:
            words = old_words.marked(
                change.matches[0],
                text,
                kept=_plain,
                cut=lambda cut: f"<del>{_plain(cut)}</del>",
                added=lambda added: f"<ins>{_plain(added)}</ins>",
            )
        first = change.differences[0]
        yield Revision(first.line, f"*{first.state}:* {words}", frozenset([*ids, *map(faulted_entry, ids)]))


def _fails(claim: Claim) -> bool:
    return claim.failed or claim.verdict == "not-run"


def _verdict(claim: Claim) -> str:
    """A claim on one line, with the checks that failed it or that judged an edited figure."""
    verdict = f"**{claim.verdict}**" + (", which fails" if _fails(claim) else "")
    if claim.repairs and not _fails(claim):
        verdict = "**repaired, on the author's word**"
    checks = [each for each in claim.checks if each.verdict in AGAINST] if claim.failed else []
    checks = checks or [each for each in claim.checks if each.figure and claim.edited]
    details = [*map(check_line, checks[:MOST_CHECKS])] or ([claim.message] if _fails(claim) else [])
    return f"{verdict}: " + _plain(" ".join([claim.statement, *(f"({each})" for each in details)]))


def _rests_on(case: "Case", document: str, ids: frozenset[str]) -> bool:
    return bool(case.declared.kind) and any(f"{document}:{id}" in case.declared.references for id in ids)


def _entry(revision: Revision, document: str, plan: "Plan", results: Results) -> list[str]:
    """The lines under a changed sentence. Claims that pass and only take a setting from it are counted."""
    resting = {id for id, case in plan.cases.items() if _rests_on(case, document, revision.ids)}
    claims = [each for each in results.claims if each.id in resting]
    own = [each for each in claims if _fails(each) or not revision.ids.isdisjoint(each.entries)]
    counts = {"Other claims that take a setting from it, and pass": len(claims) - len(own)}
    counts["Retired claims"] = len(resting.intersection(results.retired))
    lines = [*dict.fromkeys(map(_verdict, own)), *(f"{what}: {n}." for what, n in counts.items() if n)]
    return lines or ["No claim covers it."]


def review(options: argparse.Namespace) -> int:
    afters = {each.ledger.name: each for each in texts.comparisons(options.suite, options.path)}
    revised = {
        name: list(revisions(history.text_at(each.path, options.base) or Text(""), each, options.suite))
        for name, each in afters.items()
        if each.path
    }
    touched = {name: frozenset(id for each in found for id in each.ids) for name, found in revised.items()}

    def is_touched(case: "Case") -> bool:
        rests_on_a_change = any(_rests_on(case, name, ids) for name, ids in touched.items())
        return rests_on_a_change or case.differs or case.points_anew

    def is_wanted(case: "Case") -> bool:
        return is_touched(case) and not (options.no_training and case.declared.experiments)

    plan, results = running.judged(options, is_wanted)
    failing = [each for each in results.claims if _fails(each) and is_touched(plan.cases[each.id])]
    count = len(failing)
    for name, after in afters.items():
        print(f"## {_plain(after.path.name if after.path else name)}, against {_plain(options.base)}\n")
        for each in revised[name]:
            print(f"- **Line {each.line},** {each.words}", *_entry(each, name, plan, results), sep="\n  - ")
        unsettled = changes(after, options.suite, plan.unsettled(after))
        lines = [_plain(each.summary()[0]) for each in unsettled]
        for claim in (each for each in failing if each.document == name):
            if not _rests_on(plan.cases[claim.id], name, touched[name]):
                lines.append(_verdict(claim))
        print("\n### Still to settle\n" if lines else "", *lines, sep="\n- ")
        count += len(unsettled)
    print(f"\n**Claims that fail or were not run, and changes to settle: {count}.**")
    return int(count > 0)
