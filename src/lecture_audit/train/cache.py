"""The run cache: a folder per key, and in it one checksummed file per seed. Nothing is unpickled."""

import hashlib
import io
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from lecture_audit.errors import Unusable
from lecture_audit.saving import write_whole
from lecture_audit.train.job import Job, train


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("LECTURE_AUDIT_CACHE") or user_cache_path("lecture-audit")).absolute()


@dataclass(frozen=True)
class Listing:
    folder: Path
    experiment: str
    seeds: int
    size: int
    used: float


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _path(self, job: Job, seed: int, suffix: str = "run") -> Path:
        return self.folder / job.key / f"{seed}.{suffix}"

    @staticmethod
    def _checksum(job: Job, seed: int, payload: bytes) -> bytes:
        return hashlib.sha256(f"{job.key}/{seed}/".encode() + payload).digest()

    def _read(self, job: Job, seed: int) -> bytes | None:
        """None for an entry that is absent, cut short, altered, or another run's."""
        try:
            content = self._path(job, seed).read_bytes()
        except OSError:
            return None
        return content[32:] if content[:32] == self._checksum(job, seed, content[32:]) else None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise
        except OSError as error:
            raise Unusable(
                f"cannot write to the run cache {self.folder}: {error.strerror}. "
                "Make room there, or set LECTURE_AUDIT_CACHE to another folder"
            ) from None

    def missing(self, job: Job) -> Job:
        return job.on([seed for seed in job.seeds if self._read(job, seed) is None])

    def present(self, job: Job) -> bool:
        """A quick look, for progress alone: it does not verify."""
        return all(self._path(job, seed).exists() for seed in job.seeds)

    def written_since(self, job: Job, moment: float) -> bool:
        return any(self._path(job, seed).stat().st_mtime >= moment for seed in job.seeds)

    def store(self, job: Job, payloads: Sequence[bytes]) -> None:
        with self._writing():
            write_whole(self.folder / job.key / "run.json", json.dumps(job.identity, indent=1).encode())
            for seed, payload in zip(job.seeds, payloads, strict=True):
                write_whole(self._path(job, seed), self._checksum(job, seed, payload) + payload)

    @contextmanager
    def lock(self, *paths: Path, wait: bool) -> Iterator[None]:
        """The system frees a lock when its holder dies. Without `wait`, a held one raises Timeout."""
        with ExitStack() as held:
            with self._writing():
                for path in paths:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    held.enter_context(FileLock(path).acquire(blocking=wait))
            yield

    def fill(self, stack: Job, *, wait: bool) -> bool:
        """Train what the cache lacks of one stack. Say whether this call trained anything."""
        locks = [self._path(stack, seed, "lock") for seed in sorted(self.missing(stack).seeds)]
        if stack.device == "cuda" and locks:  # one stack on the card at a time
            locks.append(self.folder / "cuda.lock")
        with suppress(Timeout), self.lock(*locks, wait=wait):
            if (todo := self.missing(stack)).seeds:
                self.store(todo, train(todo.experiment.run, todo.settings, todo.seeds, todo.device))
                return True
        return False

    def load(self, job: Job) -> dict[str, NDArray[np.float64]]:
        """The job's arrays, a row per seed."""
        rows = []
        for seed in job.seeds:
            payload = self._read(job, seed)
            if payload is None:
                raise Unusable(f"{job} vanished from the run cache {self.folder}")
            rows.append(dict(np.load(io.BytesIO(payload), allow_pickle=False)))
        with suppress(OSError):  # a read-only cache can still be read
            os.utime(self.folder / job.key)
        return {name: np.stack([row[name] for row in rows]).astype(float) for name in rows[0]}

    def listing(self) -> list[Listing]:
        """Only folders that the cache made: the user may have pointed it at a folder of their own."""
        found = []
        for folder in self.folder.glob("*/"):
            if re.fullmatch(r"[0-9a-f]{24}", folder.name) and {".run", ".lock"} & {
                f.suffix for f in folder.iterdir()
            }:
                name = "(unfinished)"
                with suppress(OSError, ValueError, LookupError, TypeError):
                    name = json.loads((folder / "run.json").read_bytes())["experiment"]
                sizes = [file.stat().st_size for file in folder.glob("*.run")]
                found.append(Listing(folder, name, len(sizes), sum(sizes), folder.stat().st_mtime))
        return sorted(found, key=lambda each: (each.experiment, each.used))

    def remove(self, entry: Listing) -> None:
        with self._writing():
            shutil.rmtree(entry.folder)
