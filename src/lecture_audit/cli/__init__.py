"""The `lecture-audit` command."""

import argparse
import io
import os
import sys

from lecture_audit import __version__
from lecture_audit.cli import adopting, auditing, editing, findings, housekeeping, review, table_writing
from lecture_audit.model.errors import Unusable


def _parser() -> tuple[argparse.ArgumentParser, set[str]]:
    parser = argparse.ArgumentParser(
        "lecture-audit",
        usage="%(prog)s [pytest options]\n       %(prog)s COMMAND ...",
        description="Test what a text says, and show the evidence beside it.",
        epilog=auditing.HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="lecture-audit")
    for module in (editing, findings, table_writing, review, adopting, housekeeping):
        module.add_commands(commands)
    return parser, set(commands.choices)


def _run(arguments: list[str]) -> int:
    parser, commands = _parser()
    if not arguments or arguments[0] not in (*commands, "-h", "--help", "--version"):
        return auditing.run(arguments)
    options = parser.parse_args(arguments)
    if options.version:
        print("lecture-audit", __version__)
        return 0
    return options.run(options)


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # What is piped goes to a file or a program, which takes UTF-8 whatever the locale.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except Unusable as error:
        print(f"lecture-audit: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("lecture-audit: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
