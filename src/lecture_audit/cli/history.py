"""Earlier versions of a text, from git, and how the words of two versions of a sentence differ."""

import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.contents import Ledger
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
    """The text as a commit has it, or None if that has no such file."""
    commit = _git(path, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit.returncode:
        if _git(path, "rev-parse").returncode:
            raise Unusable(f"{path}: git cannot read a repository there")
        raise Unusable(f"{path}: its repository has no commit {revision}")
    blob = f"{commit.stdout.decode().strip()}:./{path.resolve().name}"
    content = _git(path, "cat-file", "blob", blob).stdout
    return files.text_of(content, path) if content.strip() else None


def versions(path: Path) -> Iterator[Text]:
    """The last committed versions of a text, the newest first. There are none outside a repository."""
    with suppress(Unusable):
        log = _git(path, "log", f"-{MOST_VERSIONS}", "--format=%H", "--", f":(literal){path.resolve().name}")
        yield from filter(None, (text_at(path, commit) for commit in log.stdout.decode().split()))


class OldWords:
    """The words that a ledger's wordings had, sought in earlier versions of its text as they are needed."""

    def __init__(self, ledger: Ledger, versions: Iterable[Text]) -> None:
        self.ledger, self.versions = ledger, iter(versions)
        self.known: dict[tuple[str, tuple[str, ...]], str] = {}  # by a wording's sketch and entries

    def of(self, found: Match) -> str:
        wanted = [(each.sketch, each.ids) for each in found.earlier if each.sketch]
        while not self.known.keys() >= {*wanted} and (version := next(self.versions, None)):
            then = compare(self.ledger, version)
            differing = {each.match for each in then.differences if each.state != "new"}
            for each in then.matches:
                if each.earlier and each.now and each not in differing:
                    words = version.quote(each.sentences[0], whole=True)
                    self.known.setdefault((each.earlier[0].sketch, each.earlier[0].ids), words)
        return " ".join(self.known.get(each, "") for each in wanted).strip()

    def marked(self, found: Match, text: Text, kept: Marker, cut: Marker, added: Marker) -> str:
        """A match's sentences on one line, with each run of words marked as kept, cut or added."""
        old = self.of(found)
        new = " ".join(text.quote(each, whole=True) for each in found.sentences or found.instead)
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
