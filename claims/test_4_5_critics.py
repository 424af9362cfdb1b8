"""§4.5: clipping and gradient penalties, on fixed pairs of distributions."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures import linear_critic
from fixtures.chance import one_draw
from fixtures.critics import CRITICS, PAIRS, exact_w1, pair
from fixtures.finite import SOLVER, distances, pairs, w1
from fixtures.setups import Bimodal
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare
from lecture_audit.tolerances import MAGNITUDE
from lib.stack import Stack
from lib.transport import best_critic, w1_sorted

claim = Claims("lecture10")
STUCK = CRITICS["two-sided"]["equal-means"]


def each_pair_but_equal_means(verdict):
    """Each pair, with a finding on the one whose means are equal."""
    found = finding(verdict, correction="test_clipped_critics_are_weak_on_equal_means")
    return pytest.mark.parametrize(
        "name", [pytest.param(name, marks=[found] * (name == "equal-means")) for name in PAIRS]
    )


def over_w1(run):
    return run["estimate"] / exact_w1(run.settings, run.settings.pair)


@claim.identity("clip.bound", "critics.setup")
@given(clip=st.floats(0.005, 0.5), hidden=st.lists(st.integers(1, 24), max_size=3), seed=st.integers(0, 999))
def test_clipping_bounds_the_slope(clip, hidden, seed):
    """Clipping bounds the slope by a number that c and the architecture set, and that need not be one."""
    sizes, limit = [1, *hidden, 1], clip ** (len(hidden) + 1) * np.prod(hidden)
    judge.ordered(
        linear_critic.top_slope(linear_critic.clipped(sizes, clip, seed)), "<=", limit, "a random network"
    )
    judge.equal(linear_critic.top_slope(linear_critic.clipped(sizes, clip)), limit, "the steepest network")


@claim.identity("clip.scaled")
def test_bounded_slope_scales_w1():
    """A critic of bounded slope estimates W1 times a constant."""

    @given(case=pairs((-3, 3)), limit=st.floats(0.01, 10))
    def over_all_such_critics(case, limit):
        p, q, points = case
        best, _ = best_critic(p.numpy(), q.numpy(), limit * distances(points))
        judge.equal(best, limit * w1(p, q, points), "the best K-Lipschitz critic", **SOLVER)

    over_all_such_critics()
    # A single clipped layer is steepest at slope ±c, and sees only the means: here they are equal.
    p, q, points = np.array([0.5, 0, 0.5]), np.array([0, 1.0, 0]), np.array([-1.0, 0, 1])
    judge.needs(
        "the network can express every function of that slope; a clipped one cannot",
        lambda: judge.equal(
            0.01 * abs((p - q) @ points), 0.01 * w1(p, q, points), "one layer clipped at 0.01"
        ),
    )


@finding("not-reproduced", correction="test_clipped_critics_are_weak_on_equal_means")
@claim.trained("clip.scaled", runs=CRITICS["tight-clip"])
def test_tight_clip_scales_every_pair_alike(runs):
    """Under the tight clip, the estimate is W1 times one small constant: the same, to a factor of two, on
    each pair."""
    ratios = np.array([over_w1(run) for run in runs.values()])
    judge.conclusion(compare(ratios.max(0), "<", MAGNITUDE.factor * ratios.min(0), "largest ratio to W1"))


@claim.trained(printed="clip.tight_slope", runs=CRITICS["tight-clip"])
@each_pair_but_equal_means("seed-dependent")
def test_slope_under_the_tight_clip(printed, runs, name):
    """Under the tight clip, the critic's top slope is a few thousandths."""
    judge.trained(printed, runs[name]["top_slope"], MAGNITUDE, "top slope")


@claim.trained(printed="clip.loose_slope", runs=CRITICS["loose-clip"])
@each_pair_but_equal_means("not-reproduced")
def test_slope_under_the_loose_clip(printed, runs, name):
    """Under the loose clip, the critic's top slope passes the printed value."""
    judge.trained(printed, runs[name]["top_slope"], MAGNITUDE, "top slope")


@claim.trained("clip.too_high", runs=CRITICS["loose-clip"])
@each_pair_but_equal_means("not-reproduced")
def test_loose_clip_overestimates(runs, name):
    """Under the loose clip, the estimate is too high."""
    judge.conclusion(compare(over_w1(runs[name]), ">", 1, "estimate over W1"))


@claim.trained("clip.scaled", "clip.too_high", tight=CRITICS["tight-clip"], loose=CRITICS["loose-clip"])
def test_clipped_critics_are_weak_on_equal_means(tight, loose):
    """The factor depends on the pair. With equal means a clipped critic has under half its usual slope, and
    even the loose clip underestimates."""
    slopes = [runs["equal-means"]["top_slope"] / runs["shifted"]["top_slope"] for runs in (tight, loose)]
    judge.conclusion(
        compare(np.max(slopes, 0), "<", 0.5, "top slope, over that on the shifted pair"),
        compare(over_w1(loose["equal-means"]), "<", 1, "the loose clip's estimate over W1"),
    )


@claim.trained("one_sided.close", printed="one_sided.excess", runs=CRITICS["one-sided"])
@pytest.mark.parametrize("name", PAIRS)
def test_one_sided_penalty_is_a_little_high(printed, runs, name):
    """With the one-sided penalty, the estimate is too high by the printed share on each pair."""
    judge.trained(printed, over_w1(runs[name]) - 1, MAGNITUDE, "excess over W1")


@claim.trained(printed="two_sided.estimate", run=STUCK)
def test_two_sided_estimate_on_equal_means(printed, run):
    """With the two-sided penalty, the estimate for the pair with equal means is the printed one."""
    judge.trained(printed, run["estimate"], MAGNITUDE, "estimate")


@claim.trained("two_sided.fails", run=STUCK)
def test_two_sided_penalty_fails_on_equal_means(run):
    """The two-sided penalty fails on that pair: it finds less than half of W1."""
    judge.conclusion(compare(over_w1(run), "<", 0.5, "estimate over W1"))


@claim.trained("two_sided.linear", run=STUCK)
def test_two_sided_critic_stays_linear(run):
    """That critic stays nearly linear where the data lie."""
    inside = abs(run["x"][0]) < 4
    fit = [np.corrcoef(run["x"][0, inside], critic[inside])[0, 1] ** 2 for critic in run["critic"]]
    judge.conclusion(compare(fit, ">", 0.9, "share of its variance that a line explains"))


@claim.sampled(printed="two_sided.true_w1", s=Bimodal)
def test_w1_of_the_equal_mean_pair(printed, s):
    """Sorting samples of that pair gives the printed W1; we take it to be 20,000 of each."""
    stack = Stack(range(24))
    mean, error = one_draw(w1_sorted(*(stack.draw(each, 20_000) for each in pair(s, "equal-means"))))
    judge.sampled(printed, mean, error, "W1 by sorting")


@claim.identity("zigzag", up="zigzag.up", down="zigzag.down", s=Bimodal)
def test_best_critic_is_a_zigzag(up, down, s):
    """For that pair, the best critic is a broken line whose slope switches between the two printed values."""
    x = torch.linspace(-5, 5, 41, dtype=torch.float64)
    p, q = (each.log_density(x).softmax(0).numpy() for each in pair(s, "equal-means"))
    slopes = np.diff(best_critic(p, q, distances(x))[1]) / np.diff(x.numpy())
    judge.equal(slopes[slopes > 0], up, "rising pieces of the dual programme's critic", **SOLVER)
    judge.equal(slopes[slopes <= 0], down, "falling pieces", **SOLVER)
