"""Training steps of every experiment: stacked as the audit runs them, and plainly."""

import sys

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import plain
from lecture_audit.train.trial import Recipe, Trial, stacks_of
from lib.stack import BLOCK
from lib.training import train
from tests.fixtures.catalogue import EXPERIMENTS, settings_of

ROUNDS = 5


class Players(Exception):
    """Carries an experiment's players out of its run."""


@pytest.mark.parametrize("side", ["plain", "stacked"])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_steps(benchmark, monkeypatch, name, side):
    experiment = EXPERIMENTS[name]
    s, module = settings_of(experiment), sys.modules[experiment.run.__module__]
    kind = "flows" if hasattr(s, "couplings") else f"{s.width}-wide"
    benchmark.extra_info.update(
        name=name, side=side, kind=kind, audit_steps=s.steps * experiment.seeds, steps=BLOCK
    )
    if side == "plain":
        step = getattr(plain, module.__name__.removeprefix("fixtures."))(s)
        benchmark.pedantic(lambda: [step() for _ in range(BLOCK)], rounds=ROUNDS)
        return

    def hand_over(players, *arguments, **options):
        raise Players(players)

    recipe = Recipe(experiment, s, "cpu")
    first = stacks_of(Trial(recipe, seed) for seed in range(experiment.seeds))[0]
    seeds = [trial.seed for trial in first.trials]
    monkeypatch.setattr(module, "train", hand_over)
    with pytest.raises(Players) as caught:
        experiment.run(s, seeds, "cpu")
    (players,) = caught.value.args
    with FlopCounterMode(display=False) as counter:
        train(players, 1)
    benchmark.extra_info.update(steps=BLOCK * len(seeds), flops=counter.get_total_flops() / len(seeds))
    benchmark.pedantic(train, (players, BLOCK), rounds=ROUNDS)


@pytest.mark.parametrize("size", [256, 1024])
def test_matrix_multiply(benchmark, size):
    a, b, out = torch.randn(3, size, size)
    benchmark.extra_info.update(side="peak", flops=2 * size**3)
    benchmark(torch.mm, a, b, out=out)
