"""§4.5: clipping and gradient penalties, on fixed pairs of distributions."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures import linear_critic
from fixtures.case_names import CASE_NAMES
from fixtures.chance import one_draw
from fixtures.critics import CRITICS, PAIRS, SecondPair, over_w1, pair, straightness
from fixtures.finite import SOLVER, distances, exactly, numbers
from fixtures.setups import Bimodal, Penalty
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed, finding, seed_dependent
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import MAGNITUDE
from lib.losses import penalised_loss
from lib.networks import MLP
from lib.stack import Stack, normal, uniform
from lib.transport import best_critic, w1_sorted

claim = Claims("lecture10", CASE_NAMES)
STUCK, FREE = (CRITICS[kind]["equal-means"] for kind in ("two-sided", "one-sided"))
UNEQUAL_MEANS = [name for name in PAIRS if name != "equal-means"]


@claim.identity("clip.bound", "critics.setup")
@given(clip=st.floats(0.005, 0.5), hidden=st.lists(st.integers(1, 24), max_size=3), seed=st.integers(0, 999))
def test_clipping_bounds_the_slope(clip, hidden, seed):
    """Clipping bounds the slope by a number that c and the architecture set, and that need not be one."""
    sizes, limit = [1, *hidden, 1], clip ** (len(hidden) + 1) * np.prod(hidden)
    judge.ordered(
        linear_critic.top_slope(linear_critic.clipped(sizes, clip, seed)), "<=", limit, "a random network"
    )
    judge.equal(linear_critic.top_slope(linear_critic.clipped(sizes, clip)), limit, "the steepest network")


@claim.identity("wgan.penalty", s=Penalty)
@given(slope=numbers(-3, 3, 2), seed=st.integers(0, 999))
def test_penalty_pulls_the_slope_to_one(s, slope, seed):
    """The gradient penalty charges a linear critic λ(‖∇D‖ − 1)²."""
    stack = Stack([seed])
    critic = MLP(stack, [2, 1], activation="leaky")
    critic.load(torch.cat([slope, exactly([0])])[None])
    x, mix = stack.draw(normal(2), 8).double(), stack.draw(uniform, 8).double()
    charged = penalised_loss(critic, x, x.flip(2), mix, s.penalty_weight, one_sided=False)
    judge.equal(charged, s.penalty_weight * (slope.norm() - 1) ** 2, "loss of a linear critic, at equal laws")


def factors(runs):
    """Give each seed's least and largest estimate over W1, among the pairs."""
    ratios = np.array([over_w1(run) for run in runs.values()])
    return ratios.min(0), ratios.max(0)


@finding("not-reproduced", correction="test_tight_clip_scales_w1_down")
@disclosed("We first read the constant as one that may differ between pairs, which emptied the sentence.")
@claim.trained("clip.scaled", runs=CRITICS["tight-clip"])
def test_tight_clip_gives_a_constant_times_w1(runs):
    """Under the tight clip, the estimate is W1 times one constant, whatever the pair."""
    least, largest = factors(runs)
    judge.conclusion(near(largest, least, MAGNITUDE, "largest estimate over W1 of the pairs", to="the least"))


@claim.trained("clip.scaled", runs=CRITICS["tight-clip"], control=CRITICS["loose-clip"])
def test_tight_clip_scales_w1_down(runs, control):
    """Under the tight clip, the estimate is under a hundredth of W1, by a factor that differs more than
    twofold from pair to pair."""

    def scaled_down(runs):
        least, largest = factors(runs)
        return (
            compare(largest, "<", 0.01, "largest estimate over W1"),
            compare(largest, ">", 2 * least, "that largest factor", to="twice the least of the pairs"),
        )

    judge.conclusion(*scaled_down(runs))
    judge.control("the loose clip", *scaled_down(control))


@disclosed(
    "The sentence names no pair. That it need not hold for the pair with equal means, where our runs go "
    "otherwise, was decided after they were seen."
)
@claim.trained(
    "clip.too_high",
    tight_slope="clip.tight_slope",
    loose_slope="clip.loose_slope",
    tight=CRITICS["tight-clip"],
    loose=CRITICS["loose-clip"],
)
def test_slopes_under_the_two_clips(tight_slope, loose_slope, tight, loose):
    """The top slope is a few thousandths under the tight clip. Under the loose one it passes the printed
    value, and the estimate is too high. That is so on both of our pairs whose means differ."""
    for name in UNEQUAL_MEANS:
        judge.trained(tight_slope, tight[name]["top_slope"], MAGNITUDE, f"{name}: top slope, tight clip")
        judge.trained(loose_slope, loose[name]["top_slope"], MAGNITUDE, f"{name}: top slope, loose clip")
        judge.conclusion(compare(over_w1(loose[name]), ">", 1, f"{name}: estimate over W1, loose clip"))


@claim.illustrated("clip.too_high", run=CRITICS["loose-clip"]["equal-means"])
def test_loose_clip_is_too_low_on_equal_means(run):
    """The loose clip does not overestimate on every pair: where the means are equal, its estimate is too
    low."""
    judge.conclusion(compare(over_w1(run), "<", 1, "estimate over W1"))


@claim.illustrated("clip.simple", clipped=CRITICS["tight-clip"]["equal-means"], penalised=FREE)
def test_clipped_critic_is_too_simple(clipped, penalised):
    """Clipping favours critics that are too simple: for its top slope, a clipped one finds less of W1 than a
    penalised one."""
    found = [run["estimate"] / run["top_slope"] for run in (clipped, penalised)]
    judge.conclusion(
        compare(found[0], "<", found[1], "estimate for each unit of top slope", to="the penalised critic's")
    )


@claim.trained("one_sided.close", printed="one_sided.excess", runs=CRITICS["one-sided"])
@pytest.mark.parametrize("name", PAIRS)
def test_one_sided_penalty_is_a_little_high(printed, runs, name):
    """With the one-sided penalty, the estimate is too high by the printed share on each pair."""
    of_all = np.stack([over_w1(run) - 1 for run in runs.values()], 1)
    judge.trained(printed, over_w1(runs[name]) - 1, MAGNITUDE, "excess over W1", among=of_all)


@claim.trained(printed="two_sided.estimate", run=STUCK)
def test_two_sided_estimate_on_equal_means(printed, run):
    """With the two-sided penalty, the estimate for the pair with equal means is the printed one."""
    judge.trained(printed, run["estimate"], MAGNITUDE, "estimate")


@seed_dependent
@claim.trained("two_sided.fails", run=STUCK, control=FREE)
def test_two_sided_penalty_fails_on_equal_means(run, control):
    """The two-sided penalty fails on the pair with equal means: it finds less than half of W1."""
    judge.conclusion(compare(over_w1(run), "<", 0.5, "estimate over W1"))
    judge.control("the one-sided penalty", compare(over_w1(control), "<", 0.5, "estimate over W1"))


@seed_dependent
@claim.trained("two_sided.linear", run=STUCK, control=FREE)
def test_two_sided_critic_stays_linear(run, control):
    """On the pair with equal means, the two-sided critic stays nearly linear where the data lie."""

    def linear(run):
        return compare(
            straightness(run), ">", 0.9, "share of the critic's variance that a line explains", percent=True
        )

    judge.conclusion(linear(run))
    judge.control("the one-sided penalty", linear(control))


@claim.sampled(printed="two_sided.true_w1", s=SecondPair)
def test_w1_of_the_equal_mean_pair(printed, s):
    """Sorting samples of the pair with equal means gives the printed W1."""
    stack = Stack(range(24))
    mean, error = one_draw(w1_sorted(*(stack.draw(each, s.points) for each in pair(s, s.pair))))
    judge.sampled(printed, mean, error, "W1 by sorting")


@claim.identity("zigzag", up="zigzag.up", down="zigzag.down", s=Bimodal)
def test_best_critic_is_a_zigzag(up, down, s):
    """For the pair with equal means, the best critic is a broken line whose slope switches between the two
    printed values."""
    x = torch.linspace(-5, 5, 41, dtype=torch.float64)
    p, q = (each.log_density(x).softmax(0).numpy() for each in pair(s, "equal-means"))
    slopes = np.diff(best_critic(p, q, distances(x))[1]) / np.diff(x.numpy())
    judge.equal(slopes[slopes > 0], up, "rising pieces of the dual programme's critic", **SOLVER)
    judge.equal(slopes[slopes <= 0], down, "falling pieces", **SOLVER)
