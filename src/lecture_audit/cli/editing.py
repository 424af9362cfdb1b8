"""The commands for a text that has been edited: `check` and `accept`. Neither runs a claim."""

import argparse
import json
import sys
from typing import Any

from lecture_audit.cli import texts
from lecture_audit.ledger import accepting
from lecture_audit.ledger.changes import Change, changes
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.comparison import Comparison, Difference
from lecture_audit.ledger.docstrings import uses_of
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairing import find_repairs
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite


def _as_json(comparison: Comparison, each: Difference, suite: Suite) -> dict[str, Any]:
    message = "\n".join([each.message, *Change(comparison, suite, [each]).advice()])
    place = {"file": str(comparison.path), "line": each.line, "column": each.column}
    return place | {"state": each.state, "id": each.id, "message": message}


def _count_unaudited(comparison: Comparison) -> None:
    if sentences := sum(row.cover == "unaudited" for row in comparison.rows):
        numerals = sum(role == "unaudited" for row in comparison.rows for _, _, role in row.numerals())
        print(
            f"{comparison.path}: note: {sentences} sentences and {numerals} numerals are in "
            "sections that are not yet audited; see `lecture-audit adopt --help`"
        )


def check(options: argparse.Namespace) -> int:
    found = texts.comparisons(options.suite, *options.path, skip_unrelated=options.skip_unrelated)
    if options.json:
        differences = [_as_json(each, it, options.suite) for each in found for it in each.differences]
        notes = [_as_json(each, it, options.suite) for each in found for it in each.notes]
        print(json.dumps({"differences": differences, "notes": notes}))
    else:
        for each in found:
            for change in changes(each, options.suite, [*each.differences, *each.notes]):
                print(change)
            _count_unaudited(each)
    return int(any(each.differences for each in found))


def _picked(comparison: Comparison, options: argparse.Namespace) -> list[Match]:
    """Give the matches of the change that `check` prints at the place in `--at`, if that is given."""
    listed = changes(comparison, options.suite, [*comparison.differences, *comparison.notes])
    there = (each for each in listed if options.at in [f"{it.line}:{it.column}" for it in each.differences])
    picked = [found for each in there for found in each.matches]
    if options.at and not picked:
        raise Unusable(f"no change is at {options.at}: see `lecture-audit check`")
    return picked


def _chosen(comparison: Comparison, picked: list[Match], options: argparse.Namespace) -> list[Match]:
    """Give the matches that the command records besides its repairs."""
    if options.ids or options.repaired:
        matches, lost = accepting.with_entries(comparison, options.ids), accepting.losses(comparison)
        matches = [each for each in matches if each in lost or not options.cut]
    else:
        new = [each for each in picked if not each.earlier]  # Once picked, it waits for nothing that is lost.
        matches = [*accepting.routine(comparison, options.cut), *new]
    return [each for each in matches if each in picked or not picked]


def _accepted(before: Comparison, options: argparse.Namespace) -> Comparison:
    """Give the comparison once the command's entries, or else all that is routine, have been recorded."""
    confirmed = [] if options.cut else options.ids
    repaired = [id for id in options.repaired if id in before.places]
    if confirmed or repaired:
        before = compare(before.ledger, before.text, before.path, rewritten=[*confirmed, *repaired])
    picked = _picked(before, options)
    matches = _chosen(before, picked, options)
    repairs = find_repairs(before, repaired, options.rest_stands, picked)
    chosen = {*matches, *repairs}
    recorded = [each for each in (*before.differences, *before.notes) if each.match in chosen]
    for lost in (each for each in recorded if each.state == "lost" and each.match not in repairs):
        if not options.cut:
            raise Unusable(f"{before.locate(lost)}: {lost.message}, and only --cut drops an entry")
    after = compare(accepting.accept(before, matches, confirmed, repairs), before.text, before.path)
    settled = [each for each in recorded if each.state not in ("new", "dangling")]
    for change in changes(before, options.suite, settled):
        print("accept", "\n    ".join([*change.summary(), *change.quotes()]))
    if any(each.id and faulted_entry(each.id) == each.id and not after.has(each.id) for each in recorded):
        print("The claims that rest mainly on what is gone are retired until it returns.")
    for found, ids in repairs.items():
        assert before.text
        print(f"repaired, on your word: {', '.join(ids)}:", *map(before.text.quote, found.sentences))
        for use in uses_of(options.suite.claims, before.ledger.name, list(ids)):
            if use.kind in ("finding", "correction"):
                print(f"    {use}")
    return after


def accept(options: argparse.Namespace) -> int:
    suite, named = options.suite, {*options.ids, *options.repaired}
    is_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if is_terminal and not (named or options.at or options.cut or options.dry_run):
        from lecture_audit.cli.walk import walk

        return walk(suite, options.path, options.parser)
    with texts.writing():
        found = texts.comparisons(suite, suite.last_given(options.path))
        if unknown := sorted(named.difference(*(each.places for each in found))):
            raise Unusable(f"no ledger of that text has the entry {unknown[0]}")
        results = [_accepted(each, options) for each in found if not named or named & each.places.keys()]
        for after in results:
            if not options.dry_run:
                print("recorded in", texts.save(after.ledger, suite, after.path))
            for change in changes(after, suite, after.differences):
                print("still", change)
    return int(any(after.differences for after in results))
