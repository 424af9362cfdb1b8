"""The `lecture-audit` command."""

import argparse
import io
import json
import os
import re
import sys
import time
from pathlib import Path

from lecture_audit import launch, places
from lecture_audit.explain import advice, explain
from lecture_audit.ledger import editing, library, records
from lecture_audit.ledger.reading import Reading
from lecture_audit.text.files import read_text
from lecture_audit.text.sentences import Text
from lecture_audit.verdicts import Unusable

_AUDIT = """\
With no command, it runs the audit and writes build/report/index.html. It takes any pytest
option, a folder named claims (default: the built-in claims), and these:

  -n auto                 use every core
  -m "not slow"           train nothing;  -m gpu: the wide sweep, on CUDA
  --lecture=PATH          read the figures from this text or folder of texts
  --changed               only the claims that an edit of that text touches
  --seeds=N               train on N seeds, counted from --first-seed=N
  --sensitivity           judge trained claims again, one assumed setting changed
  --device=auto|cpu|cuda  where to train;  --scheduler=ADDRESS: on a Dask cluster
  --report-dir=DIR        where the report goes

Exit status: 0 nothing new is wrong; 1 a claim fails or the text differs; 2 or more, unusable input.
LECTURE_AUDIT_TEXT gives a default text. LECTURE_AUDIT_CACHE moves the run cache.
"""


def _folders(options: argparse.Namespace) -> list[Path]:
    """A suite of one's own in this folder comes before the built-in one."""
    own = Path("claims").resolve()
    if options.claims or not any(own.rglob(f"*{records.SUFFIX}")):
        return [Path(options.claims).resolve() if options.claims else places.CLAIMS]
    names = {path.name for path in own.rglob(f"*{records.SUFFIX}")}
    return [own] if names & {path.name for path in places.CLAIMS.rglob("*.toml")} else [own, places.CLAIMS]


def _readings(options: argparse.Namespace) -> list[Reading]:
    paths = options.path if isinstance(options.path, list) else [options.path]
    paths = [each for each in paths or [os.environ.get("LECTURE_AUDIT_TEXT")] if each]
    if not paths:
        raise Unusable("name a text, or set LECTURE_AUDIT_TEXT")
    ledgers, found = library.ledgers_in(_folders(options)), []
    for path in paths:
        readings, strangers = library.read(ledgers, Path(path).expanduser())
        found += [reading for reading in readings.values() if reading.text]
        for stranger in strangers:
            print(f"not read, as it matches no ledger: {stranger}", file=sys.stderr)
    return found


def _save(reading: Reading) -> None:
    target = library.writable(reading.ledger.path)
    records.save(reading.ledger, target)
    print(f"recorded in {target}")


def check(options: argparse.Namespace) -> int:
    folders = _folders(options)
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
            | {"message": "\n".join([each.message, *advice(reading, each, folders)])}
            for reading, each in found
        ]
        print(json.dumps({"differences": listed}))
    else:
        for reading, each in found:
            print(explain(reading, each, folders))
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
            print(f"accept {explain(reading, each, _folders(options))}{retires}")
        for each in left:
            print(f"still {explain(reading, each, _folders(options))}")
        remaining += len(left)
        if not options.dry_run:
            _save(reading)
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
    _save(reading)
    return 0


def init(options: argparse.Namespace) -> int:
    path = Path(options.path)
    text, name = Text(read_text(path)), options.name or path.stem
    target = Path(options.claims or "claims", name + records.SUFFIX)
    if not records.ID.fullmatch(name):
        raise Unusable(f"{name!r} cannot name a ledger: give --name with letters, digits, '.', '_' and '-'")
    if target.exists():
        raise Unusable(f"{target} exists already")
    reading = Reading(editing.start(target, name, text), text, path)
    for each in reading.differences:
        print(f"{reading.locate(each)}: {each.state}: {each.message}")
    _save(reading)
    print("Next, give each numeral a figure's id or an excuse: see `lecture-audit bind --help`.")
    return 0


def cache(options: argparse.Namespace) -> int:
    from lecture_audit.runs.cache import Cache

    store, size = Cache(places.cache_folder()), 0
    for entry in store.listing():
        days = (time.time() - entry.used) / 86400
        stale = options.prune is not None and days >= options.prune
        if stale:
            store.remove(entry)
        size += 0 if stale else entry.size
        use = "removed" if stale else f"used {days:.0f} days ago"
        print(f"{entry.experiment:<36} {entry.seeds:>4} seeds {entry.size / 1e6:>7.2f} MB  {use}")
    print(f"{size / 1e6:.1f} MB in {store.folder}")
    return 0


def _parser() -> tuple[argparse.ArgumentParser, set[str]]:
    parser = argparse.ArgumentParser(
        "lecture-audit",
        usage="%(prog)s [pytest options]\n       %(prog)s COMMAND ...",
        description="Test what a text says, and show the evidence beside it.",
        epilog=_AUDIT,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="lecture-audit")

    def command(run: object, name: str, summary: str, texts: str | None = None) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run)
        if texts is not None:
            sub.add_argument("path", metavar="PATH", nargs=texts or None, help="the text")
            sub.add_argument(
                "--claims", metavar="DIR", help="where the ledgers are (default: ./claims, then built in)"
            )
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
    sub = command(
        lambda options: launch.report(options.folder), "report", "rebuild the page from stored results"
    )
    sub.add_argument("--report-dir", dest="folder", metavar="DIR", type=Path, default=places.REPORT)
    sub = command(cache, "cache", "list the run cache")
    sub.add_argument("--prune", metavar="DAYS", type=float, help="remove runs unused for this many days")
    return parser, set(commands.choices)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser, commands = _parser()
    if not {*arguments[:1]} & {*commands, "-h", "--help", "--version"}:
        return launch.audit(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser.parse_args(arguments)
    if options.version:
        from importlib.metadata import version

        print("lecture-audit", version("lecture-audit"))
        return 0
    try:
        return options.run(options)
    except Unusable as error:
        print(f"lecture-audit: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
