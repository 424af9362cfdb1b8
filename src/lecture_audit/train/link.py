"""How a claim in an xdist worker waits for the executor in the main process."""

import os
import threading
from contextlib import suppress
from multiprocessing.connection import Client, Connection, Listener

from lecture_audit.train.executor import Executor, Receipt
from lecture_audit.train.trial import TrialId

Address = tuple[str, bytes]  # a local socket, and the secret that opens it


def serve(executor: Executor) -> Address:
    secret = os.urandom(32)
    listener = Listener(backlog=128, authkey=secret)

    def answer(connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):  # The worker may be gone by now.
            connection.send(executor.wait_for(connection.recv()))

    def accept() -> None:
        while True:
            with suppress(EOFError, ConnectionError):
                threading.Thread(target=answer, args=(listener.accept(),), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return str(listener.address), secret


def wait_at(address: Address, wanted: list[TrialId]) -> Receipt:
    with Client(address[0], authkey=address[1]) as connection:
        connection.send(wanted)
        return connection.recv()
