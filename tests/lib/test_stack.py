"""Both kinds of random stream."""

import pytest
import torch
from scipy.stats import kstest
from torch.testing import assert_close

from lib import stack
from lib.stack import CountedStream, Stack, by_row, normal, one_hot, uniform

SEEDS = [0, 1, 2]


@pytest.fixture(autouse=True, params=[False, True], ids=["generators", "counted"])
def _kind_of_stream(request, monkeypatch):
    monkeypatch.setattr(stack, "counts_noise", lambda device: request.param)


def test_each_seed_and_purpose_has_its_own_stream():
    draws = torch.cat([Stack(SEEDS, purpose=purpose).draw(normal(1), 4000)[:, 0] for purpose in (0, 1)])
    assert (draws.corrcoef() - torch.eye(6)).abs().max() < 0.07
    assert torch.equal(Stack([2]).draw(normal(1), 4000)[0, 0], draws[2])


def test_batches_never_repeat():
    batches = Stack([0]).batches(normal(2), 8)
    assert len({tuple(next(batches).flatten().tolist()) for _ in range(100)}) == 100


def test_a_setting_may_have_a_value_for_each_row():
    x = torch.arange(4.0)
    assert by_row([2, 2, 3, 2], torch.mul, x).tolist() == [0, 2, 6, 6]
    assert by_row(3, torch.mul, x).tolist() == [0, 3, 6, 9]


def test_one_hot_labels_are_uniform():
    labels = Stack([0]).draw(one_hot(4), 20_000)[0]
    assert (labels.sum(0) == 1).all()
    assert_close(labels.mean(1), torch.full((4,), 0.25), atol=0.015, rtol=0)


@pytest.mark.parametrize(("sampler", "law"), [(normal(3), "norm"), (uniform, "uniform")])
def test_draws_follow_their_law_and_are_uncorrelated(sampler, law):
    draws = Stack(SEEDS).draw(sampler, 20_001).flatten(0, 1)
    assert kstest(draws.flatten(), law).pvalue > 1e-4
    with_next = torch.cat([draws[:, 1:], draws[:, :-1]])
    assert (with_next.corrcoef() - torch.eye(len(with_next))).abs().max() < 0.035


def test_the_counted_stream_is_splitmix64():
    """Against the algorithm in Python's own integers."""
    state, expected = 1234567, []
    for _ in range(6):
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        expected.append((z ^ z >> 31) >> 41)
    stream = CountedStream([1234567], "cpu")
    assert [*stream.bits(2, 2).flatten().tolist(), *stream.bits(1, 2)[0].tolist()] == expected
