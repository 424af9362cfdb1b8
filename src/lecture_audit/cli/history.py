"""Earlier versions of a text, from git, and how the words of two versions of a sentence differ."""

import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from lecture_audit.model.errors import Unusable
from lecture_audit.text import files
from lecture_audit.text.sentences import Text

MOST_VERSIONS = 10
_WORD = re.compile(r"\\?[A-Za-z]+|\d+(?:[.,]\d+)*|.")

Marker = Callable[[str], str]


def _git(path: Path, *words: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "-C", str(path.resolve().parent), *words], capture_output=True)
    except OSError as error:
        raise Unusable(f"git cannot be run: {error.strerror}") from None


def text_at(path: Path, revision: str) -> Text | None:
    """The text as a commit has it, or None if that has no such file."""
    commit = _git(path, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit.returncode:
        is_outside = _git(path, "rev-parse").returncode
        fault = (
            "git cannot read a repository there" if is_outside else f"its repository has no commit {revision}"
        )
        raise Unusable(f"{path}: {fault}")
    content = _git(
        path, "cat-file", "blob", f"{commit.stdout.decode().strip()}:./{path.resolve().name}"
    ).stdout
    return files.text_of(content, path) if content.strip() else None


def versions(path: Path) -> Iterator[Text]:
    """The last committed versions of a text, the newest first. There are none outside a repository."""
    with suppress(Unusable):
        log = _git(path, "log", f"-{MOST_VERSIONS}", "--format=%H", "--", f":(literal){path.resolve().name}")
        yield from filter(None, (text_at(path, commit) for commit in log.stdout.decode().split()))


def marked(old: str, new: str, kept: Marker, cut: Marker, added: Marker) -> str:
    """One line with the words of both versions, each passed through the marker for what became of it."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    steps = matcher.get_opcodes() if matcher.ratio() > 0.5 else [("replace", 0, len(before), 0, len(after))]
    pieces = []
    for step, *ends in steps:
        was, now = "".join(before[ends[0] : ends[1]]), "".join(after[ends[2] : ends[3]])
        pieces += [kept(now)] if step == "equal" else [was and cut(was), now and added(now)]
    return "".join(pieces)
