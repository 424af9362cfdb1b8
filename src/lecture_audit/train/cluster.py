"""Training on a Dask cluster. Results come back over the connection, so no disk is shared."""

from lecture_audit.model.errors import Unusable
from lecture_audit.train.device import describe_card
from lecture_audit.train.trainer import Delivery, Order, carry_out


class Cluster:
    """A connection to a Dask scheduler, whose workers train the stacks."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise Unusable('--scheduler needs the "cluster" extra: pip install ".[cluster]"') from None
        try:
            self._client = Client(address, set_as_default=False, timeout=10)
        except (OSError, ValueError):
            raise Unusable(f"no Dask scheduler answers at {address}") from None

    def train(self, order: Order) -> Delivery:
        """Train a stack on some worker. Dask gives the work of a worker that dies to another."""
        return self._client.submit(carry_out, order, pure=False).result()

    def describe_card(self) -> str:
        """The description of a worker's card. A worker with another card will refuse to train."""
        return self._client.submit(describe_card, pure=False).result()

    def close(self) -> None:
        self._client.close()
