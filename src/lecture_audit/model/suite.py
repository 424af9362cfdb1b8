"""The suite that a command works on. A suite is a folder that holds `claims/`."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lecture_audit import BUILT_IN
from lecture_audit.model.errors import Unusable

INSTALLED = BUILT_IN.name == "suite" and BUILT_IN.parent.name == "lecture_audit"
KEPT_LEDGERS = Path("ledgers")  # An installed ledger is never written to, so its edited copy is kept here.
LAST_TEXT = "lecture-audit/last-text"  # the key under which pytest remembers the path that was last given


@dataclass(frozen=True)
class Suite:
    claims: Path  # the folder of claims and ledgers, as an absolute path

    @property
    def root(self) -> Path:
        """The folder from which the suite's own packages are imported."""
        return self.claims.parent

    @property
    def is_installed(self) -> bool:
        return INSTALLED and self.root == BUILT_IN

    def writable(self, ledger: Path) -> Path:
        """Where changes to one of the suite's ledgers are kept."""
        return KEPT_LEDGERS / ledger.name if self.is_installed else ledger

    @property
    def _home(self) -> Path:
        """The folder from which ledgers name their texts."""
        return Path.cwd() if self.is_installed else self.root

    @property
    def settings_file(self) -> Path:
        """Where the user's own values of settings are kept."""
        return self._home / "claims" / "settings.toml"

    @property
    def memory(self) -> Path:
        """The folder in which pytest keeps what it remembers from one audit to the next."""
        return self._home / ".pytest_cache"

    def last_given(self, name: str | None) -> str | None:
        """The path of a text that a report names without its folder, if an audit was last given it."""
        with suppress(OSError, ValueError, TypeError):
            last = Path(json.loads((self.memory / "v" / LAST_TEXT).read_bytes()))
            path = last / (name or "") if last.is_dir() else last
            return str(path) if path.name == name and path.exists() and not Path(name).exists() else name
        return name

    def text_named(self, name: str) -> Path:
        """The path of a text that a ledger names, from the working folder."""
        return Path(os.path.relpath(self._home / name))

    def name_of_text(self, path: Path) -> str:
        """What a ledger is to call its text, or "" if that lies outside the project.

        The project is the suite's git repository. Without one, it is the suite's folder, or the working
        folder if the suite lies directly in that.
        """
        home, path = self._home.resolve(), path.parent.resolve() / path.name
        repositories = (folder for folder in (home, *home.parents) if (folder / ".git").exists())
        project = next(repositories, home.parent if home.parent == Path.cwd() else home)
        return Path(os.path.relpath(path, home)).as_posix() if path.is_relative_to(project) else ""


def for_pytest(path: Path) -> str:
    """Give a path as pytest can take it. To pytest, a "[" starts the parameters of a test."""
    word = os.path.relpath(path) if "[" in str(path) else str(path)
    if "[" in word:
        raise Unusable(f"pytest cannot be given the [ in {path}: run the command from inside that folder")
    return word


def _holds_claims(folder: Path) -> bool:
    """An unrelated folder may be named `claims` too."""
    return folder.name == "claims" and (any(folder.glob("test_*.py")) or any(folder.rglob("*.ledger.toml")))


def suite_around(path: Path) -> Suite | None:
    """The nearest suite in or above a path."""
    path = Path(os.path.abspath(path))
    folders = (folder / "claims" for folder in (path, *path.parents))
    return next((Suite(folder) for folder in folders if _holds_claims(folder)), None)


def suite_named_by(arguments: Iterable[str]) -> Suite | None:
    """The suite that pytest's arguments point at: by its folder, or by anything in its `claims/`."""
    named = set()
    for argument in (each for each in arguments if each and not each.startswith("-")):
        path = Path(os.path.abspath(argument.partition("::")[0]))
        suite = suite_around(path) if os.path.exists(path) else None
        if suite and (path == suite.root or path.is_relative_to(suite.claims)):
            named.add(suite)
    if len(named) > 1:
        raise Unusable(
            f"audit one suite at a time: {' or '.join(sorted(str(each.claims) for each in named))}"
        )
    return named.pop() if named else None


def find_suite(named: str | None = None) -> Suite:
    """The suite that is named, else the one in or above the working folder, else the built-in one."""
    if not named:
        return suite_around(Path.cwd()) or Suite(BUILT_IN / "claims")
    folder = Path(os.path.abspath(os.path.expanduser(named)))
    if not folder.is_dir():
        raise Unusable(f"{named}: there is no such folder of claims")
    return Suite(folder / "claims" if (folder / "claims").is_dir() else folder)
