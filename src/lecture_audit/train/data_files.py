"""The files that experiments read, so that a trial is trained again when one of them changes."""

import hashlib
import os
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_SUITE = "<suite>"  # This stands for the suite's folder, so that a copy of a project checks its own files.
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", sysconfig.get_path("stdlib"))


def is_installed(path: Path) -> bool:
    """Whether a file belongs to an installed package."""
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
    """The names of a trial's data files that now differ, for the suite in `root`."""
    return [name for name, was in files.items() if fingerprint(Path(name.replace(_SUITE, str(root)))) != was]


class FileWatch:
    """Notes what this process reads. It forgets no data file, since a module may keep what it once loaded."""

    def __init__(self) -> None:
        self._read: dict[str, str] = {}
        self._written: set[str] = set()
        self._roots: list[Path] = []  # the suite's folder, once for each stack that is being trained
        self._thread = threading.local()
        sys.addaudithook(self._hear)

    @contextmanager
    def watching(self, root: Path) -> Iterator[None]:
        self._roots.append(root)
        try:
            yield
        finally:
            self._roots.remove(root)

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and self._roots and not isinstance(details[0], int):
            name = os.fsdecode(details[0])
            if details[2] & (os.O_WRONLY | os.O_RDWR):
                self._written.add(name)
            elif not name.endswith((".py", ".pyc")):  # Code has a digest of its own.
                self.note(name)

    def note(self, name: str) -> None:
        """Count this file as read, unless it is the system's or this process wrote it."""
        path, root = Path(name), next(iter(self._roots), None)
        is_data = name not in self._written and not name.startswith(_SYSTEM) and not is_installed(path)
        if root and is_data and not getattr(self._thread, "noting", False):
            self._thread.noting = True  # Our own reading of the file is not to be heard.
            name = str(_SUITE / path.relative_to(root)) if path.is_relative_to(root) else name
            self._read[name] = fingerprint(path)
            self._thread.noting = False

    def data_files(self) -> dict[str, str]:
        """The fingerprints of the files read so far.

        A temporary file that has been deleted again was scratch, such as the output of a compiler.
        """
        for name, content in self._read.copy().items():
            if content and Path(name).is_relative_to(tempfile.gettempdir()) and not Path(name).exists():
                self._read.pop(name, None)
        return self._read.copy()
