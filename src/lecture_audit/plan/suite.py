"""The suite that a command works on. A suite is a folder that holds `claims/`."""

import os
from dataclasses import dataclass
from pathlib import Path

from lecture_audit import BUILT_IN
from lecture_audit.errors import Unusable

INSTALLED = BUILT_IN.name == "suite" and BUILT_IN.parent.name == "lecture_audit"
KEPT_LEDGERS = Path("ledgers")  # An installed ledger is never written to, so its edited copy is kept here.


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


def suite_around(path: Path) -> Suite | None:
    """The nearest suite in or above a path. Any other folder named `claims` has no ledger, and is none."""
    path = Path(os.path.abspath(path))
    for folder in (path, *path.parents):
        if any((folder / "claims").rglob("*.ledger.toml")):
            return Suite(folder / "claims")
    return None


def find_suite(named: str | None = None) -> Suite:
    """The suite that is named, else the one in or above the working folder, else the built-in one."""
    if not named:
        return suite_around(Path.cwd()) or Suite(BUILT_IN / "claims")
    folder = Path(os.path.abspath(os.path.expanduser(named)))
    if not folder.is_dir():
        raise Unusable(f"{named}: there is no such folder of claims")
    return Suite(folder / "claims" if (folder / "claims").is_dir() else folder)
