"""Training in processes on this machine."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from typing import Any

from lecture_audit.model.errors import Unusable
from lecture_audit.train.trainer import Delivery, Order, carry_out


def _start_process(lifeline: Any) -> None:
    """A training process ends when the audit lets go of the lifeline, as it also does by being killed."""

    def end_with_the_audit() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_audit, daemon=True).start()
    if os.name == "posix":
        os.nice(10)  # The claims that train nothing go first.


class Processes:
    """Each calling thread has a process to itself, so that a process that dies takes only its own stack."""

    def __init__(self) -> None:
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._held_end = self._context.Pipe(duplex=False)
        self._own = threading.local()

    def train(self, order: Order) -> Delivery:
        if not hasattr(self._own, "process"):
            self._own.process = ProcessPoolExecutor(1, self._context, _start_process, (self._lifeline,))
        try:
            return self._own.process.submit(carry_out, order).result()
        except BrokenExecutor:
            del self._own.process
            raise Unusable(f"the process that trained {order.experiment} crashed or was killed") from None

    def close(self) -> None:
        self._held_end.close()
