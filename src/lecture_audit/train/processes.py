"""Training in processes on this machine."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

from lecture_audit.model.errors import Unusable
from lecture_audit.train.device import stacks_at_once
from lecture_audit.train.trainer import Delivery, Order, carry_out

_UNDER_WAY: dict[int, Future[Delivery]] = {}  # in the card's process: the work for each thread that asked


def _start_process(lifeline: Any) -> None:
    """Make this process end when the audit lets go of the lifeline, as it also does by being killed."""

    def end_with_the_audit() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_audit, daemon=True).start()
    if os.name == "posix":
        os.nice(10)  # The claims that train nothing go first.


@cache
def _card_threads() -> ThreadPoolExecutor:
    """Threads with a CUDA stream each. A card overlaps the work of streams, but not that of processes."""
    import torch

    return ThreadPoolExecutor(stacks_at_once(), "card", lambda: torch.cuda.set_stream(torch.cuda.Stream()))


def _ask_after(asker: int, order: Order) -> Delivery | None:
    """Begin on an order in the background, unless that is done already. Give its result once there is one."""
    if asker not in _UNDER_WAY:
        _UNDER_WAY[asker] = _card_threads().submit(carry_out, order)
    return _UNDER_WAY.pop(asker).result() if _UNDER_WAY[asker].done() else None


class Processes:
    """The training processes of one audit.

    Each calling thread has a process to itself, so that a process that dies takes only its own stack.
    The orders that may share a card all go to one further process.
    """

    def __init__(self) -> None:
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._held_end = self._context.Pipe(duplex=False)
        self._processes: dict[int | str, ProcessPoolExecutor] = {}
        self._starting = threading.Lock()

    def train(self, order: Order) -> Delivery:
        asker = threading.get_ident()
        owner = "the card" if order.shares_card else asker
        with self._starting:
            process = self._processes[owner] = self._processes.get(owner) or ProcessPoolExecutor(
                1, self._context, _start_process, (self._lifeline,)
            )
        try:
            if not order.shares_card:
                return process.submit(carry_out, order).result()
            while not (delivery := process.submit(_ask_after, asker, order).result()):
                time.sleep(0.1)
            return delivery
        except BrokenExecutor:
            if self._processes.get(owner) is process:
                self._processes.pop(owner, None)
            raise Unusable(f"the process that trained {order.experiment} crashed or was killed") from None

    def close(self) -> None:
        self._held_end.close()
