"""The files that experiments read, so that a trial is trained again when one of them changes."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_SUITE = "<suite>"  # This stands for the suite's folder, so that a copy of a project checks its own files.
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", sysconfig.get_path("stdlib"))


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


@cache
def _content_hash(path: Path, stamp: tuple[int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(path: Path) -> str:
    """The hash of a file's content, or "" if there is no file to read."""
    try:
        status = path.stat()
        return _content_hash(path.absolute(), (status.st_ctime_ns, status.st_size)) if path.is_file() else ""
    except OSError:
        return ""


def changed(files: dict[str, str], root: Path) -> list[str]:
    """Those of a trial's files that now differ, for the suite in `root`."""
    return [name for name, was in files.items() if fingerprint(Path(name.replace(_SUITE, str(root)))) != was]


class FileWatch:
    """Notes what this process reads. It forgets nothing, since a module may keep what it once loaded."""

    def __init__(self) -> None:
        self.read: dict[str, str] = {}
        self.written: set[str] = set()
        self.root: Path | None = None  # the suite's folder, while the watch is on
        sys.addaudithook(self._hear)

    @contextmanager
    def watching(self, root: Path) -> Iterator[None]:
        self.root = root
        try:
            yield
        finally:
            self.root = None

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and self.root and not isinstance(details[0], int):
            name = os.fsdecode(details[0])
            if details[2] & (os.O_WRONLY | os.O_RDWR):
                self.written.add(name)
            elif not name.endswith((".py", ".pyc")):  # Code has a digest of its own.
                self.note(name)

    def note(self, name: str) -> None:
        path, root = Path(name), self.root
        if root and name not in self.written and not name.startswith(_SYSTEM) and not is_installed(path):
            self.root = None  # Our own reading of the file is not to be heard.
            name = str(_SUITE / path.relative_to(root)) if path.is_relative_to(root) else name
            self.read[name] = fingerprint(path)
            self.root = root
