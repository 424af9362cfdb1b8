"""The run cache: a folder for each recipe, and in it a file for each seed. Nothing is unpickled.

A file holds a checksum, a line of JSON with the data files that the trial read, and an .npz of its arrays.
"""

import hashlib
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import BaseFileLock, FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from lecture_audit.model.errors import Unusable
from lecture_audit.model.saving import write_whole
from lecture_audit.train import data_files
from lecture_audit.train.trial import Trial

Arrays = dict[str, NDArray[np.float64]]  # by name, each with a row for each seed


def cache_folder() -> Path:
    return Path(os.environ.get("LECTURE_AUDIT_CACHE") or user_cache_path("lecture-audit")).absolute()


def _checksum(trial: Trial, content: bytes) -> bytes:
    return hashlib.sha256(repr(trial.id).encode() + content).digest()


@dataclass(frozen=True)
class Cache:
    folder: Path
    root: Path = Path()  # the suite's folder, where its data files lie

    def _path(self, trial: Trial) -> Path:
        name = re.sub(r"[^\w.-]", "_", trial.recipe.experiment.name)[:60]
        return self.folder / f"{name}-{trial.recipe.key}" / f"{trial.seed}.run"

    def _read(self, trial: Trial) -> tuple[dict[str, str], bytes] | None:
        """A trial's data files and .npz. None if it is absent, damaged, another's, or from other data."""
        with suppress(OSError):
            content = self._path(trial).read_bytes()
            if content[:32] == _checksum(trial, content[32:]):
                files, _, archive = content[32:].partition(b"\n")
                read = json.loads(files)
                return None if data_files.changed(read, self.root) else (read, archive)
        return None

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unusable(
                f"cannot write to the run cache {self.folder}: {error.strerror}. "
                "Make room there, or set LECTURE_AUDIT_CACHE to another folder"
            ) from None

    def holds(self, trial: Trial) -> bool:
        return self._read(trial) is not None

    def files_read_by(self, trial: Trial) -> dict[str, str]:
        """The fingerprints of the data files that a trial read."""
        return entry[0] if (entry := self._read(trial)) else {}

    def store(self, trial: Trial, archive: bytes, files: dict[str, str]) -> None:
        if other := data_files.changed(files, self.root):
            raise Unusable(f"{trial.recipe.experiment.name} was trained on another {other[0]} than is here")
        content = json.dumps(files).encode() + b"\n" + archive
        with self.writing():
            write_whole(self._path(trial), _checksum(trial, content) + content)

    def lock(self, trial: Trial) -> BaseFileLock:
        """The lock that an audit holds while it trains this trial on a CPU."""
        return FileLock(self._path(trial).with_suffix(".lock"))

    def card_lock(self) -> BaseFileLock:
        """The lock that an audit holds, for all of its threads, while it uses the card."""
        return FileLock(self.folder / "cuda.lock", thread_local=False)

    def load(self, trials: Sequence[Trial]) -> Arrays:
        """The arrays of these trials, with a row for each."""
        rows = []
        for trial in trials:
            if not (entry := self._read(trial)):
                raise Unusable(f"{trial.recipe.experiment.name}, seed {trial.seed} has left the run cache")
            rows.append(dict(np.load(io.BytesIO(entry[1]), allow_pickle=False)))
            with suppress(OSError):  # A read-only cache can still be read.
                os.utime(self._path(trial).parent)
        return {name: np.stack([row[name] for row in rows]).astype(float) for name in rows[0]}

    def folders(self) -> list[Path]:
        """Give the folders that hold runs. Any other is the user's, who may have chosen the cache's place."""
        named = (each for each in self.folder.glob("*/") if re.fullmatch(r"(.+-)?[0-9a-f]{24}", each.name))
        return sorted(each for each in named if any(each.glob("*.run")) or any(each.glob("*.lock")))
