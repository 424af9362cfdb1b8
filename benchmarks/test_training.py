"""The time of a round of every experiment: as the audit trains it, in a plain loop, and in JAX."""

import math
import time
from importlib.util import find_spec
from timeit import timeit

import pytest

from benchmarks import plain
from lib.stack import BLOCK
from lib.training import Game
from tests.fixtures.catalogue import EXPERIMENTS, arguments_for, default_stacks, players_of, settings_of

IN_JAX = ["bigan", "collapse/wgan-gp", "wall/two-sided"] if find_spec("jax") else []


def block_of(play):
    """A function that plays as many rounds as we draw noise for at a time."""
    return lambda: [play() for _ in range(BLOCK)]


def rivals_of(experiment, s):
    """For each rival: its name, a function that plays a block of rounds, and its number of seeds."""
    yield "plain", block_of(plain.step_of(experiment, s)), 1
    if experiment.name in IN_JAX:
        from benchmarks.jax_peer import trainer

        for side_by_side in (True, False):  # The quicker of the two counts.
            play = trainer(experiment.name, s, experiment.seeds, BLOCK, side_by_side=side_by_side)
            yield "jax", play, experiment.seeds


@pytest.mark.benchmark(timer=time.process_time)
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_rounds(benchmark, name):
    """The rivals are timed between our repeats, so that a busy spell of the machine slows all alike."""
    experiment = EXPERIMENTS[name]
    s, stack = settings_of(experiment), next(each for each in default_stacks() if name in each.names)
    rivals, fastest = list(rivals_of(experiment, s)), {}

    def time_the_rivals():
        for rival, play, seeds in rivals:
            seconds = timeit(play, timer=time.process_time, number=1) / (BLOCK * seeds)
            fastest[rival] = min(seconds, fastest.get(rival, math.inf))

    ours = block_of(Game(players_of(experiment, *arguments_for(stack))).play_round)
    benchmark.pedantic(ours, setup=time_the_rivals, rounds=15 if name in IN_JAX else 4)
    benchmark.extra_info.update(
        name=name,
        kind="Flows" if hasattr(s, "couplings") else f"{s.width}-wide networks",
        audit_rounds=s.steps * experiment.seeds,
        round=fastest | {"ours": benchmark.stats.stats.min / (BLOCK * len(stack.rows))},
    )
