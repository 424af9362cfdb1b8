"""The process in which stacks share a card, with threads standing in for it and its streams."""

import threading
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.train import processes


@pytest.fixture
def train(monkeypatch):
    """A function that trains an order which may share the card."""
    streams, trainers = ThreadPoolExecutor(3), processes.Processes()
    monkeypatch.setattr(processes, "_card_threads", lambda: streams)
    monkeypatch.setattr(processes, "ProcessPoolExecutor", lambda *arguments: ThreadPoolExecutor(1))
    monkeypatch.setattr(processes, "carry_out", lambda order: order.work())
    return lambda work: trainers.train(SimpleNamespace(shares_card=True, experiment="toy", work=work))


def test_orders_run_at_once_and_each_gets_its_own_result(train):
    all_begun = threading.Barrier(3, timeout=30)

    def ask(name):
        return train(lambda: (all_begun.wait(), name))[1]

    with ThreadPoolExecutor(3) as askers:
        assert list(askers.map(ask, "abcdef")) == list("abcdef")


@pytest.mark.parametrize(
    ("error", "message"), [(Unusable("failed"), "failed"), (BrokenExecutor(), "crashed")]
)
def test_an_order_that_fails_does_not_take_the_next_with_it(train, error, message):
    def fail():
        raise error

    with pytest.raises(Unusable, match=message):
        train(fail)
    assert train(lambda: "done") == "done"
