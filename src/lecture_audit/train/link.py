"""How a claim in an xdist worker reaches the executor in the main process."""

import os
import threading
from multiprocessing.managers import BaseManager
from typing import Any

from lecture_audit.train.executor import Executor

Address = tuple[int, bytes]  # a port of the loopback interface, and the secret that opens it
_LOOPBACK = "127.0.0.1"  # A socket in the file system would need a path of about 100 characters at most.
_SERVED: dict[bytes, Executor] = {}  # by its secret

BaseManager.register("executor", _SERVED.get, exposed=["wait_for"])


def serve(executor: Executor) -> Address:
    """Answer the workers in the background, and give the address at which they can ask."""
    _SERVED[secret := os.urandom(32)] = executor
    server: Any = BaseManager((_LOOPBACK, 0), secret).get_server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.address[1], secret


def executor_at(address: Address) -> Executor:
    """Give a stand-in for the executor at this address. It has only `wait_for`."""
    port, secret = address
    manager: Any = BaseManager((_LOOPBACK, port), secret)
    manager.connect()
    return manager.executor(secret)
