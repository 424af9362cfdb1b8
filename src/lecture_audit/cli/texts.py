"""What the commands on texts share: reading the texts, and saving a ledger."""

import getpass
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from lecture_audit.ledger import documents, storage
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import Ledger
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite


def comparisons(suite: Suite, *named: str | None, skip_unrelated: bool = False) -> list[Comparison]:
    """The comparisons of the named texts, or else of all that LECTURE_AUDIT_TEXT or a ledger names."""
    given = [each for each in named if each]
    paths = [Path(each).expanduser() for each in given or [os.environ.get("LECTURE_AUDIT_TEXT", "")] if each]
    found = documents.read(suite, paths, skip_unrelated=skip_unrelated)
    for path, why in found.passed_over.items():
        print(f"not read: {path}: {why}", file=sys.stderr)
    wanted = found.given if given else [each for each in found.comparisons.values() if each.text]
    if not wanted and not skip_unrelated:
        raise Unusable("no ledger names its text yet: give its path, or set LECTURE_AUDIT_TEXT")
    return wanted


def one_comparison(suite: Suite, path: str | None) -> Comparison:
    first, *others = comparisons(suite, path)
    if others:
        raise Unusable(f"name one text: {', '.join(str(each.path) for each in (first, *others))}")
    return first


@contextmanager
def writing() -> Iterator[None]:
    """Hold a lock from loading ledgers until they are saved, so that two writers take turns.

    It is held only briefly, so a user has one for all suites, and files do not pile up. What is printed
    meanwhile comes afterwards, so that a reader who stops, as `| head` does, cannot prevent the saving.
    """
    from filelock import FileLock

    lock = Path(tempfile.gettempdir(), f"lecture-audit-{quote(getpass.getuser(), safe='')}.lock")
    with FileLock(lock), redirect_stdout(io.StringIO()) as printed:
        yield
    print(printed.getvalue(), end="")


def save(ledger: Ledger, suite: Suite, text: Path | None) -> Path:
    """Write a ledger, which from now on names its text if that is inside the project. It gives the file."""
    target = suite.writable(ledger.path)
    storage.save(replace(ledger, text=(text and suite.name_of_text(text)) or ledger.text), target)
    return target
