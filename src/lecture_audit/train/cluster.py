"""Training on a Dask cluster. Results come back over the connection, so no disk is shared."""

import dataclasses
import socket
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from lecture_audit import BUILT_IN
from lecture_audit.errors import Unusable
from lecture_audit.train.job import Job, software, train


def _on_worker(
    names: list[tuple[str, str]], expected: dict[str, str], values: dict[str, Any], *where: Any
) -> list[bytes]:
    """Code travels by name only, so the worker runs its own copy, and first shows it to be the same."""
    if str(BUILT_IN) not in sys.path:
        sys.path.append(str(BUILT_IN))
    refusal = f"refused the Dask worker on {socket.gethostname()}"
    try:
        run, settings = (getattr(import_module(module), name) for module, name in names)
    except (ImportError, AttributeError) as error:
        raise Unusable(f"{refusal}: it has other code ({error})") from None
    if other := [name for name, each in software(run, settings).items() if each != expected[name]]:
        raise Unusable(f"{refusal}: it has other {' and '.join(other)} than this audit")
    return train(run, settings(**values), *where)


def train_on(address: str, stacks: Sequence[Job]) -> Iterator[tuple[Job, list[bytes]]]:
    """Each stack with its results, as it finishes. Dask reassigns the work of a worker that dies."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise Unusable('--scheduler needs the "cluster" extra: pip install ".[cluster]"') from None
    try:
        client = Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError):
        raise Unusable(f"no Dask scheduler answers at {address}") from None
    with client:
        pending = {}
        for stack in stacks:
            code = stack.experiment.run, stack.experiment.settings
            names = [(each.__module__, each.__name__) for each in code]
            arguments = names, software(*code), dataclasses.asdict(stack.settings), stack.seeds, stack.device
            pending[client.submit(_on_worker, *arguments, pure=False, priority=round(stack.cost))] = stack
        for future in as_completed(list(pending), loop=client.loop):
            yield pending.pop(future), future.result()
            future.release()
