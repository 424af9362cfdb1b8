"""Earlier versions of a text, from git, and how the words of two versions of a sentence differ."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from lecture_audit.ledger.matching import Match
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
    """Give the text as a commit has it, under the name that it had then, or None if it was not there."""
    commit = _git(path, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit.returncode:
        if _git(path, "rev-parse").returncode:
            raise Unusable(f"{path}: git cannot read a repository there")
        raise Unusable(f"{path}: its repository has no commit {revision}")
    base, name = commit.stdout.decode().strip(), path.resolve().name
    renames = _git(path, "diff", "-z", "-M", "--no-relative", "--name-status", "--diff-filter=R", base).stdout
    fields = os.fsdecode(renames).split("\0")  # Each rename has its status, its old name and its new one.
    full_name = os.fsdecode(_git(path, "rev-parse", "--show-prefix").stdout).rstrip("\n") + name
    old_name = dict(zip(fields[2::3], fields[1::3], strict=True)).get(full_name, full_name)
    content = _git(path, "cat-file", "blob", f"{base}:{old_name}").stdout
    return files.text_of(content, path) if content.strip() else None


def versions(path: Path) -> Iterator[Text]:
    """The last committed versions of a text, the newest first. There are none outside a repository."""
    with suppress(Unusable):
        log = _git(path, "log", f"-{MOST_VERSIONS}", "--format=%H", "--", f":(literal){path.resolve().name}")
        yield from filter(None, (text_at(path, commit) for commit in log.stdout.decode().split()))


class OldWords:
    """The words that a ledger's wordings had, sought in earlier versions of its text as they are needed."""

    def __init__(self, versions: Iterable[Text]) -> None:
        self.versions = iter(versions)
        self.known: dict[str, str] = {}  # by fingerprint

    def of(self, found: Match) -> str:
        wanted = [each.fingerprint for each in found.earlier]
        while not self.known.keys() >= {*wanted} and (version := next(self.versions, None)):
            for each in version.sentences:  # A marked table's cell is known without its labels.
                self.known[each.fingerprint] = version.quote(each)
                self.known[each.without_labels().fingerprint] = version.quote(each)
        return " ".join(self.known.get(each, "") for each in wanted).strip()

    def marked(self, found: Match, text: Text, kept: Marker, cut: Marker, added: Marker) -> str:
        """A match's sentences on one line, with each run of words marked as kept, cut or added."""
        old = self.of(found)
        new = " ".join(map(text.quote, found.sentences or found.instead))
        if not old:
            return kept(new)
        before, after = _WORD.findall(old), _WORD.findall(new)
        matcher = SequenceMatcher(None, before, after, autojunk=False)
        if matcher.ratio() <= 0.5:
            return cut(old) + (added(new) if new else "")
        pieces = []
        for step, *ends in matcher.get_opcodes():
            was, now = "".join(before[ends[0] : ends[1]]), "".join(after[ends[2] : ends[3]])
            pieces += [kept(now)] if step == "equal" else [was and cut(was), now and added(now)]
        return "".join(pieces)
