"""Frozen seeds, and the limit on a gradient."""

from itertools import count

import pytest
import torch
from torch.testing import assert_close

from lib.networks import Gaussian
from lib.stack import Stack, mean, normal
from lib.training import Player, train

BETAS = (0.5, 0.999)


def fitting(first_gradients=(1, 1, 1), later_gradients=(1, 1, 1), **options):
    """A player that fits a mean to noisy data. Its first loss and its later ones are scaled, seed by seed."""
    stack, calls = Stack([0, 1, 2]), count()
    gaussian, data = Gaussian(stack, 1.0, 1.0), stack.batches(normal(1), 16)

    def loss():
        scale = torch.tensor(later_gradients if next(calls) else first_gradients)
        return scale * mean((gaussian.mean - next(data)).square())

    return Player(gaussian.parameters, loss, 0.05, BETAS, **options)


@pytest.mark.parametrize(
    ("options", "frozen"),
    [
        pytest.param({}, [0, 0, 0], id="converged"),
        pytest.param({"first_gradients": (1, 1e9, 1e30)}, [0, 1, 1], id="one huge gradient"),
        pytest.param({"later_gradients": (0, 1, 1)}, [1, 0, 0], id="a vanished gradient"),
        pytest.param({"later_gradients": (1, torch.nan, 1)}, [0, 0, 0], id="diverged"),
        pytest.param(
            {"first_gradients": (1e9, 1e9, 1), "gradient_limit": [5, None, 5]}, [0, 1, 0], id="limited"
        ),
    ],
)
def test_a_seed_is_frozen_if_any_player_has_seized_up(options, frozen):
    assert train([fitting(), fitting(**options)], 200)["frozen"].tolist() == frozen


def test_a_player_that_rests_against_its_clip_is_not_frozen():
    rows = torch.zeros(1, 64)
    history = train([Player([rows], lambda: rows.sum(1), 0.05, BETAS, clip=0.1)], 50)
    assert (rows == -0.1).all()  # The gradient of a sum is one number, broadcast.
    assert not history["frozen"].any()


def test_the_limit_is_that_of_clip_grad_norm_for_each_seed():
    def loss(a, b):
        return a.exp().sum(-1) + b.square().sum(-1)

    start = torch.linspace(-1, 3, 64)
    a, b = start.repeat(3, 1), start.repeat(3, 1)
    limits = [60.0, None, 5.0]
    train([Player([a, b], lambda: loss(a, b), 0.1, BETAS, gradient_limit=limits)], 20)
    for row, limit in enumerate(limits):
        twins = [start.clone().requires_grad_() for _ in range(2)]
        adam = torch.optim.Adam(twins, 0.1, BETAS)
        for _ in range(20):
            adam.zero_grad()
            loss(*twins).backward()
            torch.nn.utils.clip_grad_norm_(twins, limit or torch.inf)
            adam.step()
        assert_close([a[row], b[row]], twins, atol=1e-4, rtol=0)
