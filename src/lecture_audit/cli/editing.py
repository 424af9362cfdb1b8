"""The commands for a text that has been edited: `check` and `accept`. Neither runs a claim."""

import argparse
import json
from pathlib import Path
from typing import Any

from lecture_audit.cli import texts
from lecture_audit.ledger import accepting, documents, storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.explain import advice, by_sentence, explain_entry, summary
from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.ledger.repairs import faulted_entry, stand_in
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite, find_suite


def _as_json(reading: Reading, each: Difference, suite: Suite) -> dict[str, Any]:
    message = "\n".join([each.message, *advice(reading, [each], suite)])
    place = {"file": str(reading.path), "line": each.line, "column": each.column}
    return place | {"state": each.state, "id": each.id, "message": message}


def _count_unaudited(reading: Reading) -> None:
    if sentences := reading.sentence_coverage["unaudited"]:
        print(
            f"{reading.path}: note: {sentences} sentences and {reading.roles['unaudited']} numerals are in "
            "sections that are not yet audited; see `lecture-audit adopt --help`"
        )


def check(options: argparse.Namespace) -> int:
    suite = find_suite(options.claims)
    if options.skip_unrelated and options.path:
        found, passed_over = documents.read_among(documents.ledgers_in(suite), [*map(Path, options.path)])
        readings = list(found.values())
        texts.name_passed_over(passed_over)
    else:
        readings = texts.readings(suite, *options.path)
    if options.json:
        differences = [_as_json(reading, each, suite) for reading in readings for each in reading.differences]
        notes = [_as_json(reading, each, suite) for reading in readings for each in reading.notes]
        print(json.dumps({"differences": differences, "notes": notes}))
    else:
        for reading in readings:
            for entry in by_sentence([*reading.differences, *reading.notes]):
                print(explain_entry(reading, entry, suite))
            _count_unaudited(reading)
    return int(any(reading.differences for reading in readings))


def _consequences(done: list[Difference], after: Reading) -> list[str]:
    ids = dict.fromkeys(faulted_entry(each.id) for each in done if each.id)
    mended = [
        id for id in ids if any(each in after.places and after.repaired(each) for each in (id, stand_in(id)))
    ]
    is_retiring = any(each.state == "lost" and each.id and each.id not in mended for each in done)
    return [
        *([f"recorded as repaired: {', '.join(mended)}"] if mended else []),
        *(["you vouch that its words say our correction; only its numbers are checked"] if mended else []),
        *(["claims that rest mainly on what is gone are retired until it returns"] if is_retiring else []),
    ]


def _show_accepted(before: Reading, after: Reading, suite: Suite) -> None:
    """One entry for each sentence: what was recorded of it, and what is still to do."""
    left = dict.fromkeys([*after.differences, *after.notes])
    recorded = [
        each for each in (*before.differences, *before.notes) if each not in left and each.state != "new"
    ]
    for entry in by_sentence([*recorded, *left]):
        done, to_do = [each for each in entry if each not in left], [each for each in entry if each in left]
        if not done:
            print("still", explain_entry(after, to_do, suite))
            continue
        lines = [*summary(before, done), *_consequences(done, after)]
        if to_do:
            first, *more = summary(after, to_do)
            lines += [
                "still to do:",
                first.removeprefix(f"{after.locate(to_do[0])}: "),
                *more,
                *advice(after, to_do, suite),
            ]
        print("accept", "\n    ".join(lines))


def accept(options: argparse.Namespace) -> int:
    suite, named = find_suite(options.claims), {*options.ids, *options.repaired}
    with storage.writing_to(suite.claims):
        readings = texts.readings(suite, options.path)
        if unknown := sorted(named.difference(*(each.places for each in readings))):
            raise Unusable(f"no ledger of that text has the entry {unknown[0]}")
        changes = []
        for before in (each for each in readings if not named or named & each.places.keys()):
            if repaired := [id for id in options.repaired if id in before.places]:
                before = compare(before.ledger, before.text, before.path, repaired)
            ledger = accepting.accept(
                before, options.ids, repaired, cut=options.cut, rest_stands=options.rest_stands
            )
            changes.append((before, compare(ledger, before.text, before.path)))
        for before, after in changes:
            _show_accepted(before, after, suite)
            if not options.dry_run:
                texts.save(after.ledger, suite)
    return int(any(after.differences for _, after in changes))


def add_commands(commands: Any) -> None:
    """Add these commands to argparse's subparsers."""
    sub = texts.add_command(commands, check, "compare texts with their ledgers; nothing is run", "*")
    sub.add_argument("--json", action="store_true", help="print the differences and notes as JSON")
    sub.add_argument(
        "--skip-unrelated", action="store_true", help="pass over files that match no ledger, as a hook must"
    )
    sub = texts.add_command(commands, accept, "record the reviewed text in its ledger", "?")
    sub.add_argument(
        "ids",
        metavar="ID",
        nargs="*",
        help="accept only these entries, and confirm that they mean their claims",
    )
    sub.add_argument(
        "--repaired", metavar="ID", action="append", default=[], help="its sentence now says the correction"
    )
    sub.add_argument(
        "--rest-stands", action="store_true", help="a repaired entry's other sentences are right"
    )
    sub.add_argument("--cut", action="store_true", help="much of the text is gone on purpose")
    sub.add_argument("--dry-run", action="store_true", help="show what would be recorded")
