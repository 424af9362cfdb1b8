"""How a claim in an xdist worker waits for the executor in the main process."""

import os
import threading
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener, answer_challenge, deliver_challenge

from lecture_audit.train.executor import Executor, Receipt
from lecture_audit.train.trial import TrialId

Address = tuple[int, bytes]  # a port of the loopback interface, and the secret that opens it
_LOOPBACK = "127.0.0.1"  # A socket in the file system would need a path of about 100 characters at most.


def serve(executor: Executor) -> Address:
    """Answer the workers in the background, and give the address at which they can ask."""
    secret = os.urandom(32)
    listener = Listener((_LOOPBACK, 0), backlog=128)

    def answer(connection: Connection) -> None:
        """Check the caller's secret and answer it. One that fails or falls silent holds up no other."""
        with connection, suppress(EOFError, OSError, AuthenticationError, AssertionError):
            deliver_challenge(connection, secret)
            answer_challenge(connection, secret)
            connection.send("ready")  # Two messages in a row from the caller would make TCP wait 40 ms.
            connection.send(executor.wait_for(connection.recv()))

    def accept() -> None:
        while True:
            with suppress(ConnectionError):
                threading.Thread(target=answer, args=(listener.accept(),), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return int(listener.address[1]), secret


def wait_at(address: Address, wanted: list[TrialId]) -> Receipt:
    """Wait until the executor at this address has these trials in the cache."""
    port, secret = address
    with Client((_LOOPBACK, port), authkey=secret) as connection:
        connection.recv()
        connection.send(wanted)
        return connection.recv()
