"""What the commands on texts share: their arguments, reading the texts, and saving a ledger."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lecture_audit.ledger import documents, storage
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import Ledger
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite


def add_command(
    commands: Any, run: Callable[[argparse.Namespace], int], summary: str, texts: str | None = None
) -> argparse.ArgumentParser:
    """A command that is named as its function is. `texts` is argparse's `nargs` for its paths."""
    sub = commands.add_parser(run.__name__, help=summary, description=summary)
    sub.set_defaults(run=run)
    sub.add_argument("path", metavar="PATH", nargs=texts, help="the text")
    sub.add_argument("--claims", metavar="DIR", help="the suite's folder of claims and ledgers")
    return sub


def name_passed_over(passed_over: dict[Path, str]) -> None:
    for path, why in passed_over.items():
        print(f"not read: {path}: {why}", file=sys.stderr)


def readings(suite: Suite, *named: str | None) -> list[Reading]:
    """Of the texts that are named, or else of those in LECTURE_AUDIT_TEXT."""
    paths = [each for each in named if each] or [os.environ.get("LECTURE_AUDIT_TEXT", "")]
    if not paths[0]:
        raise Unusable("name a text, or set LECTURE_AUDIT_TEXT")
    ledgers, found = documents.ledgers_in(suite), []
    for path in paths:
        texts, passed_over = documents.read_texts(ledgers, Path(path).expanduser())
        found += list(texts.values())
        name_passed_over(passed_over)
    return found


def one_reading(suite: Suite, path: str) -> Reading:
    if Path(path).is_dir():
        raise Unusable(f"{path}: name one text, not a folder")
    return readings(suite, path)[0]


def save(ledger: Ledger, suite: Suite) -> None:
    target = suite.writable(ledger.path)
    storage.save(ledger, target)
    print(f"recorded in {target}")
