"""How far the training has got: a bar in a terminal, and a line for each tenth in a log."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from tqdm import tqdm

from lecture_audit.train.trial import Stack


class Progress:
    """Shows the share of the stacks' cost that is done, and the time that the rest takes at that pace."""

    def __init__(self, stream: TextIO, *, as_bar: bool) -> None:
        self._stream, self._where, self._as_bar = stream, "", as_bar
        self._all: list[Stack] = []
        self._finished: list[Stack] = []
        self._running: dict[Stack, float] = {}  # when each was started
        self._began = 0.0
        self._tenths_told = 0
        self._lock, self._closed = threading.RLock(), threading.Event()
        self.bar: Any = None

    def add(self, stacks: Sequence[Stack], where: str) -> None:
        names = list(dict.fromkeys(name for stack in stacks for name in stack.names))
        listed = ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
        with self._lock:
            self._all += stacks
            self._began = self._began or time.monotonic()
            self._where, self._tenths_told = where, 0  # The share that is done has just fallen.
            self.say(f"Training on {self._where}, as the cache lacks these settings, seeds or code: {listed}")
            if self._as_bar and self.bar is None:
                shape = "{percentage:3.0f}% |{bar}| {desc}"
                self.bar = tqdm(total=1, file=self._stream, bar_format=shape, leave=False, dynamic_ncols=True)
                threading.Thread(target=self._tick, daemon=True).start()

    @contextmanager
    def training(self, stack: Stack) -> Iterator[None]:
        with self._lock:
            self._running[stack] = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                del self._running[stack]
                self._finished.append(stack)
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
        now = time.monotonic()  # A cost is in seconds on an ordinary core, so time tells how far a stack is.
        under_way = sum(min(now - start, 0.9 * stack.cost) for stack, start in self._running.items())
        done = under_way + sum(stack.cost for stack in self._finished)
        share = done / max(1e-9, sum(stack.cost for stack in self._all))
        status = f"trained {len(self._finished)} of {len(self._all)} stacks"
        if 0 < share < 1 and (self._finished or self._where == "cpu"):
            left = (now - self._began) * (1 - share) / share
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
