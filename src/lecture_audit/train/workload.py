"""Sharing the training among the processes of an audit, and saying how far it has got."""

import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from lecture_audit.train import cluster
from lecture_audit.train.cache import Cache
from lecture_audit.train.job import Job


class Workload:
    """Every process walks the same list, costliest first, and passes over what another has locked."""

    def __init__(self, cache: Cache, scheduler: str | None, meeting: Path) -> None:
        self.cache, self.scheduler = cache, scheduler
        self.meeting = meeting  # a folder that the processes of this audit share
        self.failures: dict[str, Exception] = {}

    def _first_to(self, event: str) -> bool:
        with suppress(OSError):
            (self.meeting / event).touch(exist_ok=False)
            return True
        return False

    def _say(self, event: str, message: str) -> None:
        if self._first_to(event):
            print(f"\n{message}" if event == "start" else message, file=sys.__stderr__, flush=True)

    def prepare(self, jobs: Iterable[Job]) -> None:
        """Train ahead of the tests. A failure is kept for the claims that need that run."""
        whole: dict[str, Job] = {}
        for job in jobs:
            whole[job.key] = job.on(sorted({*job.seeds, *whole.get(job.key, job).seeds}))
        stacks = [stack for job in whole.values() for stack in self.cache.missing(job).stacks()]
        stacks.sort(key=lambda stack: (-stack.cost, stack.key, stack.seeds))
        if not stacks:
            return
        names = list(dict.fromkeys(stack.experiment.name for stack in stacks))
        listed = ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
        where = f"the cluster at {self.scheduler}" if self.scheduler else stacks[0].device
        self._say("start", f"Training on {where}, as the cache lacks these settings, seeds or code: {listed}")
        if self.scheduler:
            self._on_cluster(stacks, report=True)
        elif stacks[0].device == "cuda":
            # One process does it all: each that touched the card would keep a context in its memory.
            with self.cache.lock(self.meeting / "cuda.lock", wait=True):
                self._here(stacks, wait=True)
        else:
            self._here(stacks, wait=False)

    def _here(self, stacks: Sequence[Job], wait: bool) -> None:
        started = time.monotonic()
        for stack in stacks:
            try:
                if stack.key not in self.failures and self.cache.fill(stack, wait=wait):
                    self._progress(stacks, started)
            except Exception as error:
                self.failures[stack.key] = error

    def _on_cluster(self, stacks: Sequence[Job], report: bool = False) -> None:
        assert self.scheduler
        started = time.monotonic()
        try:
            with self.cache.lock(self.meeting / "cluster.lock", wait=True):
                todo = [each for each in map(self.cache.missing, stacks) if each.seeds]
                for stack, payloads in cluster.train_on(self.scheduler, todo) if todo else ():
                    self.cache.store(stack, payloads)
                    if report:
                        self._progress(stacks, started)
        except Exception as error:
            self.failures |= dict.fromkeys((stack.key for stack in stacks), error)

    def _progress(self, stacks: Sequence[Job], started: float) -> None:
        """A terminal hears of every hundredth of the work, a log of every tenth."""
        done = [stack for stack in stacks if self.cache.present(stack)]
        share = sum(stack.cost for stack in done) / sum(stack.cost for stack in stacks)
        left = (time.monotonic() - started) * (1 - share) / max(share, 1e-3)
        time_left = f"{left / 60:.0f} min" if left > 90 else f"{left:.0f} s"
        steps = 100 if sys.__stderr__ and sys.__stderr__.isatty() else 10
        message = f"  trained {len(done)} of {len(stacks)} stacks ({share:.0%}), about {time_left} left"
        self._say(f"progress-{int(share * steps)}", message)

    def ensure(self, job: Job) -> None:
        """Return once the cache holds the job, training it or waiting for whoever does."""
        stacks = self.cache.missing(job).stacks()
        if stacks and self.scheduler and job.key not in self.failures:
            self._on_cluster(stacks)
        if job.key in self.failures and self.cache.missing(job).seeds:
            raise self.failures[job.key]
        for stack in stacks:
            self.cache.fill(stack, wait=True)
