"""The commands that hold a text against its ledger. None of them runs a claim."""

import argparse
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from lecture_audit.cli.explain import advice, explain
from lecture_audit.errors import Unusable
from lecture_audit.ledger import documents, editing, records
from lecture_audit.ledger.reading import Reading
from lecture_audit.plan.suite import Suite, find_suite, suite_around
from lecture_audit.text.files import read_text
from lecture_audit.text.sentences import Text


def _readings(options: argparse.Namespace) -> list[Reading]:
    paths = options.path if isinstance(options.path, list) else [options.path]
    paths = [each for each in paths or [os.environ.get("LECTURE_AUDIT_TEXT")] if each]
    if not paths:
        raise Unusable("name a text, or set LECTURE_AUDIT_TEXT")
    ledgers, found = documents.ledgers_in(find_suite(options.claims)), []
    for path in paths:
        readings, strangers = documents.read(ledgers, Path(path).expanduser())
        found += [reading for reading in readings.values() if reading.text]
        for stranger in strangers:
            print(f"not read, as it matches no ledger: {stranger}", file=sys.stderr)
    return found


def _save(reading: Reading, suite: Suite) -> None:
    target = suite.writable(reading.ledger.path)
    records.save(reading.ledger, target)
    print(f"recorded in {target}")


def check(options: argparse.Namespace) -> int:
    suite = find_suite(options.claims)
    found = [(reading, each) for reading in _readings(options) for each in reading.differences]
    if options.json:
        listed = [
            {
                "file": str(reading.path),
                "column": each.column,
                "state": each.state,
                "line": each.line,
                "id": each.id,
            }
            | {"message": "\n".join([each.message, *advice(reading, each, suite)])}
            for reading, each in found
        ]
        print(json.dumps({"differences": listed}))
    else:
        for reading, each in found:
            print(explain(reading, each, suite))
    return int(bool(found))


def accept(options: argparse.Namespace) -> int:
    readings, remaining = _readings(options), 0
    if unknown := [
        id for id in options.ids + options.repaired if not any(id in each.places for each in readings)
    ]:
        raise Unusable(f"no ledger of that text has the entry {unknown[0]}")
    readings = [each for each in readings if not options.ids or {*options.ids} & each.places.keys()]
    for reading in readings:
        editing.accept(reading, options.ids, [id for id in options.repaired if id in reading.places])
    for reading in readings:
        left = Reading(reading.ledger, reading.text, reading.path).differences
        for each in (each for each in reading.differences if each not in left):
            retires = " (claims that rest mainly on it will be retired)" * (each.state == "lost")
            print(f"accept {explain(reading, each, find_suite(options.claims))}{retires}")
        for each in left:
            print(f"still {explain(reading, each, find_suite(options.claims))}")
        remaining += len(left)
        if not options.dry_run:
            _save(reading, find_suite(options.claims))
    return int(bool(remaining))


def bind(options: argparse.Namespace) -> int:
    place = re.fullmatch(r"(\d{1,9})(?::(\d{1,9}))?", options.place)
    if not place or Path(options.path).is_dir():
        raise Unusable("give one text, and a place in it as LINE:COLUMN")
    roles = {name: getattr(options, name) or "" for name in ("figure", "statement", "excuse")}
    if not options.constant and not "".join(roles.values()).strip():
        raise Unusable("the id or the reason is empty")
    (reading,) = _readings(options)
    print(
        "bound:", editing.bind(reading, int(place[1]), int(place[2] or 1), constant=options.constant, **roles)
    )
    _save(reading, find_suite(options.claims))
    return 0


def init(options: argparse.Namespace) -> int:
    path = Path(options.path)
    text, name = Text(read_text(path)), options.name or path.stem
    suite = suite_around(Path.cwd()) if not options.claims else None
    suite = suite or Suite(Path(options.claims or "claims").absolute())
    target = suite.claims / (name + records.SUFFIX)
    if not records.ID.fullmatch(name):
        raise Unusable(f"{name!r} cannot name a ledger: give --name with letters, digits, '.', '_' and '-'")
    if target.exists():
        raise Unusable(f"{target} exists already")
    reading = Reading(editing.start(target, name, text), text, path)
    for each in reading.differences:
        print(f"{reading.locate(each)}: {each.state}: {each.message}")
    _save(reading, suite)
    print("Next, give each numeral a figure's id or an excuse: see `lecture-audit bind --help`.")
    return 0


def add_commands(commands: Any) -> None:
    """Add these commands to argparse's subparsers."""

    def command(run: object, name: str, summary: str, texts: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run)
        sub.add_argument("path", metavar="PATH", nargs=texts or None, help="the text")
        sub.add_argument("--claims", metavar="DIR", help="the suite's folder of claims and ledgers")
        return sub

    sub = command(check, "check", "compare texts with their ledgers; nothing is run", "*")
    sub.add_argument("--json", action="store_true", help="print the differences as JSON")
    sub = command(accept, "accept", "record the reviewed text in its ledger", "?")
    sub.add_argument("ids", metavar="ID", nargs="*", help="accept only these entries")
    sub.add_argument(
        "--repaired", metavar="ID", action="append", default=[], help="retire this statement's finding"
    )
    sub.add_argument("--dry-run", action="store_true", help="show what would be recorded")
    sub = command(bind, "bind", "name or excuse a numeral, or name a sentence", "")
    sub.add_argument("place", metavar="LINE:COLUMN", help="as `check` prints it")
    role = sub.add_mutually_exclusive_group(required=True)
    role.add_argument(
        "--figure", metavar="ID", help="a claim will receive this numeral; reuse an id for a repeat"
    )
    role.add_argument("--statement", metavar="ID", help="a claim will rest on this sentence and its formulas")
    role.add_argument("--constant", action="store_true", help="the sentence's statement covers this numeral")
    role.add_argument("--excuse", metavar="REASON", help="why no claim covers this numeral")
    sub = command(init, "init", "start the ledger of another document", "")
    sub.add_argument("--name", help="of the document (default: the file's)")
