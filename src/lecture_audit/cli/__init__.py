"""The `lecture-audit` command."""

import io
import os
import sys

from lecture_audit.cli import auditing
from lecture_audit.cli.arguments import COMMANDS, PARSER
from lecture_audit.model.errors import Unusable


def _run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in (*COMMANDS.choices, "-h", "--help", "--version"):
        return auditing.run(arguments)
    options = PARSER.parse_args(arguments)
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
