"""The executor: the only thing that fills the run cache. There is one, in the audit's main process."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout

from lecture_audit.model.errors import Unusable
from lecture_audit.train.cache import Arrays, Cache
from lecture_audit.train.cluster import Cluster
from lecture_audit.train.device import MOST_AT_ONCE
from lecture_audit.train.processes import Processes
from lecture_audit.train.progress import Progress
from lecture_audit.train.trainer import Order
from lecture_audit.train.trial import Recipe, Stack, Trial, TrialId, stacks_of

CLUSTER_STACKS = 1024  # how many are handed to Dask at a time


class Executor:
    """Fills the cache. A thread sees to each stack: it locks it, hands it to a trainer and stores it."""

    def __init__(self, cache: Cache, progress: Progress, cores: int, scheduler: str | None = None) -> None:
        self._cache, self._scheduler, self._progress = cache, scheduler, progress
        # How many stacks are trained at once. A card gets one process, as each would keep a context on it.
        at_once = {"cpu": cores, "cuda": 1, "shared": MOST_AT_ONCE, "the cluster": CLUSTER_STACKS}
        self._threads = {where: ThreadPoolExecutor(count) for where, count in at_once.items()}
        self._card_lock, self._locking_card = cache.card_lock(), threading.Lock()
        self._trainers: Processes | Cluster | None = None
        self._recipes: dict[str, Recipe] = {}
        self._queued: dict[TrialId, Future[None] | None] = {}  # None for a trial that was in the cache
        self._queueing = threading.Lock()
        self._stopped = False

    @property
    def busy(self) -> bool:
        with self._queueing:
            return any(future and not future.done() for future in self._queued.values())

    def submit(self, trials: Iterable[Trial]) -> None:
        """Begin on these trials, in the background."""
        with self._queueing:
            fresh = {trial.id: trial for trial in trials if trial.id not in self._queued}
            self._recipes |= {trial.recipe.key: trial.recipe for trial in fresh.values()}
            stacks = stacks_of(trial for trial in fresh.values() if not self._cache.holds(trial))
            if stacks and not self._stopped:
                self._trainers = self._trainers or (
                    Cluster(self._scheduler) if self._scheduler else Processes()
                )
                where = "the cluster" if self._scheduler else stacks[0].recipe.device
                self._progress.add(stacks, where)
                for stack in stacks:
                    threads = self._threads["shared" if where == "cuda" and stack.shares_card else where]
                    future = threads.submit(self._fill, stack)
                    self._queued |= {trial.id: future for trial in stack.trials}
            self._queued = dict.fromkeys(fresh) | self._queued

    def wait_for(self, wanted: list[TrialId]) -> bool:
        """Return once these trials are cached, and say whether this audit had to train any of them.

        They may be further seeds of a recipe that was submitted. It raises `CancelledError` once stopped.
        """
        if any(key not in self._recipes for key, _ in wanted):
            raise Unusable("an experiment or a text changed while the audit was starting: run it again")
        self.submit(Trial(self._recipes[key], seed) for key, seed in wanted)
        futures = [future for id in wanted if (future := self._queued[id])]
        error = next(filter(None, (future.exception() for future in futures)), None)
        if self._stopped:
            raise CancelledError
        if error:
            raise error if isinstance(error, Unusable) else Unusable(f"training failed: {error!r}")
        return bool(futures)

    def train(self, trials: Sequence[Trial]) -> Arrays:
        """Give the arrays of these trials, once those that the cache lacks have been trained."""
        self.submit(trials)
        self.wait_for([trial.id for trial in trials])
        return self._cache.load(trials)

    def _fill(self, stack: Stack) -> None:
        assert self._trainers
        with self._progress.training(stack), ExitStack() as held:
            if not self._scheduler:
                self._take_locks(stack, held)
            # Another audit may have trained some while this one waited.
            if missing := tuple(trial for trial in stack.trials if not self._cache.holds(trial)):
                delivery = self._trainers.train(Order.of(Stack(missing), self._cache.root))
                for trial, archive in zip(missing, delivery.archives[: len(missing)], strict=True):
                    self._cache.store(trial, archive, delivery.files)

    def _take_locks(self, stack: Stack, held: ExitStack) -> None:
        """Keep other audits from training these trials, or from using the card until this audit ends.

        The system frees a lock when its holder dies. Taking them in one order rules out a deadlock.
        """
        with self._cache.writing():
            if stack.recipe.device == "cuda":
                with self._locking_card:
                    self._acquire(self._card_lock)
            else:
                for trial in sorted(stack.trials, key=lambda each: each.id):
                    held.callback(self._acquire(self._cache.lock(trial)).release)

    def _acquire(self, lock: BaseFileLock) -> BaseFileLock:
        Path(lock.lock_file).parent.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            if self._stopped:
                raise CancelledError
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
        return lock

    def close(self) -> None:
        """Give up what is not finished. What is finished stays in the cache."""
        with self._queueing:
            self._stopped = True
        self._progress.close()
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
        if self._trainers:
            self._trainers.close()
        self._card_lock.release(force=True)
