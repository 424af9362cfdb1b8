"""How far the training has got: a bar in a terminal, and a line for each tenth in a log."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from tqdm import tqdm

from lecture_audit.train.trial import Stack


def time_left(
    waiting: Sequence[float],
    running: Sequence[tuple[float, float]],
    finished: Sequence[tuple[float, float]],
    trainers: int = 1,
) -> float:
    """The seconds left, from the stacks' costs, each paired with the time it has taken if it has started.

    Costs are seconds on an ordinary core. Finished stacks show how this machine compares, and so does
    a running one that is overdue. Of the `trainers`, one may be between two stacks just now.
    """
    known = [*finished, *((cost, taken) for cost, taken in running if taken > cost)]
    # Ten seconds at the ordinary pace keep one tiny stack from setting it.
    pace = (10 + sum(taken for _, taken in known)) / (10 + sum(cost for cost, _ in known))
    free_in = [max(cost * pace - taken, 0.1 * cost * pace) for cost, taken in running]
    free_in += [0.0] * (trainers - len(running))
    for cost in waiting:
        free_in[free_in.index(min(free_in))] += cost * pace
    return max(free_in)


class Progress:
    """Keeps count of the stacks that are waiting, running and finished, and shows it."""

    def __init__(self, stream: TextIO, *, as_bar: bool) -> None:
        self._stream, self._where, self._as_bar = stream, "", as_bar
        self._waiting: list[Stack] = []
        self._running: dict[Stack, float] = {}  # when each was started
        self._finished: list[tuple[float, float]] = []
        self._tenths_told = 0
        self._trainers = 1  # the most stacks that have been running at once
        self._lock, self._closed = threading.RLock(), threading.Event()
        self.bar: Any = None

    def add(self, stacks: Sequence[Stack], where: str) -> None:
        names = list(dict.fromkeys(name for stack in stacks for name in stack.names))
        listed = ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
        with self._lock:
            self._waiting += stacks
            self._where, self._tenths_told = where, 0  # The share that is done has just fallen.
            self.say(f"Training on {self._where}, as the cache lacks these settings, seeds or code: {listed}")
            if self._as_bar and self.bar is None:
                shape = "{percentage:3.0f}% |{bar}| {desc}"
                self.bar = tqdm(total=1, file=self._stream, bar_format=shape, leave=False, dynamic_ncols=True)
                threading.Thread(target=self._tick, daemon=True).start()

    @contextmanager
    def training(self, stack: Stack) -> Iterator[None]:
        with self._lock:
            self._waiting.remove(stack)
            self._running[stack] = time.monotonic()
            self._trainers = max(self._trainers, len(self._running))
        try:
            yield
        finally:
            with self._lock:
                self._finished.append((stack.cost, time.monotonic() - self._running.pop(stack)))
                self._show()

    def say(self, message: str) -> None:
        """Write a line above the bar, or below whatever pytest has printed."""
        tqdm.write(f"\n{message}" if self.bar is None else message, file=self._stream)
        self._stream.flush()

    def _tick(self) -> None:
        while not self._closed.wait(0.5):
            with self._lock:
                self._show()

    def _show(self) -> None:
        if self._closed.is_set():
            return
        running = [(stack.cost, time.monotonic() - start) for stack, start in self._running.items()]
        waiting = [stack.cost for stack in self._waiting]
        left = time_left(waiting, running, self._finished, self._trainers)
        done = sum(cost for cost, _ in self._finished) + sum(
            min(taken, 0.9 * cost) for cost, taken in running
        )
        share = done / max(1e-9, sum(waiting) + sum(cost for cost, _ in [*running, *self._finished]))
        status = (
            f"trained {len(self._finished)} of {len(self._finished) + len(running) + len(waiting)} stacks"
        )
        if (running or waiting) and (self._finished or self._where == "cpu"):  # Costs are a CPU's.
            status += f", about {left / 60:.0f} min left" if left > 90 else f", about {left:.0f} s left"
        if self.bar is not None:
            self.bar.n = share
            self.bar.set_description_str(status)
        elif int(10 * share) > self._tenths_told:
            self._tenths_told = int(10 * share)
            self.say(f"{share:.0%}: {status}")

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            if self.bar is not None:
                self.bar.close()
