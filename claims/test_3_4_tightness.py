"""§3.4: how tight the bound is, between the mixture and its moment-matched Gaussian."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from fixtures import sampled_bound as bound
from fixtures.case_names import CASE_NAMES
from fixtures.finite import exactly, numbers, pairs
from fixtures.learned_bound import BARELY_TRAINED, LEARNED_BOUND, Pair
from fixtures.sampled_bound import Sampling
from fixtures.setups import Bimodal
from lecture_audit import judge
from lecture_audit.claims import Claims, finding, headline
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from lib.divergences import DIVERGENCES
from lib.quadrature import GRID, integral
from lib.search import maximise

claim = Claims("lecture10", CASE_NAMES)
NOISY = finding(
    "refuted",
    correction="test_sampling_error_depends_on_the_divergence",
    weight="error",
    proof=(
        "The text gives one error for the whole comparison. For five of the seven divergences it will do.",
        "For reverse KL the estimate averages T* = −q/p over samples of p, so its variance holds ∫ q²/p.",
        "In the tails q²/p grows like exp(x²·(1/(2·0.5²) − 1/1.9²)), so that integral is infinite.",
        "For Pearson the variance is finite, and 200,000 pairs leave a standard error of 0.009.",
    ),
)
OTHERS = [name for name in DIVERGENCES if name != "reverse_kl"]


def share_reached(run, name):
    """How far the learned bound has come from f(1), which a constant critic gets, to the divergence."""
    floor = float(DIVERGENCES[name].f(exactly(1)))
    return (run["bound"] - floor) / (bound.divergence(run.settings, name) - floor)


@claim.exact("bound.moments", mean="bound.q_mean", sd="bound.q_sd", s=Bimodal)
def test_gaussian_matches_the_moments(mean, sd, s):
    """The printed Gaussian has the mixture's mean and standard deviation."""
    p = s.mixture.log_density(GRID).exp()
    judge.exact(mean, integral(p * GRID), "integrated mean")
    judge.exact(sd, (integral(p * GRID**2) - integral(p * GRID) ** 2).sqrt(), "integrated standard deviation")


@claim.sampled(error="bound.error", s=Sampling)
def test_sampling_error_of_kl(error, s):
    """The Monte Carlo error of the forward-KL bound is about the printed one."""
    judge.exact(error, bound.standard_error(s, "kl"), "standard error at T*")


@claim.sampled("bound.error_for_all", error="bound.error", s=Sampling)
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=NOISY) if name in ("reverse_kl", "pearson") else name for name in DIVERGENCES],
)
def test_sampling_error_of_each(error, s, name):
    """For every divergence, the bound's Monte Carlo error is no more than about the printed one."""
    misses = np.array([bound.sampled(s, name, seed=seed) for seed in range(12)]) - bound.divergence(s, name)
    judge.exact(
        replace(error, high=MAGNITUDE.factor * error.high, sense="at most"),
        np.sqrt(np.mean(misses**2)),
        "typical miss of twelve estimates at T*, against twice the printed error",
    )


@claim.sampled("bound.error_for_all", s=Sampling)
def test_sampling_error_depends_on_the_divergence(s):
    """Pearson's error is about three times KL's, and the reverse-KL estimate has infinite variance."""
    ratio = bound.standard_error(s, "pearson") / bound.standard_error(s, "kl")
    judge.equal(ratio, 3, "Pearson's error over KL's", within=0.2, why='"about"')

    def growth(name):
        errors = np.array([bound.standard_error(s, name, reach=reach) for reach in (6, 8, 10, 12)])
        return errors[1:] / errors[:-1]

    judge.ordered(growth("reverse_kl"), ">", 1000, "growth of reverse KL's error with each wider window")
    judge.control(
        "Pearson's error", compare(growth("pearson"), ">", 1000, "growth of the error with each wider window")
    )


@headline("The bound is tight at T*")
@claim.exact("bound.tight", s=Pair)
@pytest.mark.parametrize("name", DIVERGENCES)
def test_bound_is_tight_by_quadrature(s, name):
    """At T* the integrated bound equals the divergence."""
    measured = bound.integrated(s, name, bound.best_critic(s, name, GRID))
    judge.equal(measured, bound.divergence(s, name), "the bound at T*")


@headline("The bound is tight at T*")
@claim.sampled("bound.tight", "bound.samples_only", s=Sampling)
@pytest.mark.parametrize("name", OTHERS)
def test_bound_is_tight_on_samples(s, name):
    """At T* the bound, estimated from the stated number of sample pairs, equals the divergence."""
    error = bound.standard_error(s, name)
    judge.sampled(bound.divergence(s, name), bound.sampled(s, name), error, "the sampled bound at T*")


@headline("The bound is tight at T*")
@claim.sampled("bound.tight", s=Sampling)
def test_reverse_kl_bound_on_samples(s):
    """For reverse KL too, the bound estimated from samples equals its integral."""
    name, floor = "reverse_kl", 0.01
    error = bound.standard_error(s, name, floor)
    capped = bound.integrated(s, name, bound.best_critic(s, name, GRID, floor))
    judge.sampled(capped, bound.sampled(s, name, floor), error, "the sampled bound, with |T*| capped at 100")
    uncapped = [bound.sampled(s, name, seed=seed) for seed in range(10)]
    judge.needs(
        "T* = −q/p is capped, which lowers the bound: at T* itself the estimate has infinite variance",
        lambda: judge.sampled(
            bound.divergence(s, name), uncapped, error, "the worst of ten estimates at T* itself"
        ),
    )


def comes_close(run, name):
    return near(share_reached(run, name), 1, LARGE_SHARE, f"share of {DIVERGENCES[name].title} reached")


@claim.trained("bound.network", runs=LEARNED_BOUND, controls=BARELY_TRAINED)
def test_small_network_comes_close(runs, controls):
    """A small network's bound comes close to the divergence. Reverse KL, which the lecture excepts, is left
    out."""
    for name in (name for name in OTHERS if name != "tv"):
        judge.conclusion(comes_close(runs[name], name))
        judge.control("the network after ten steps", comes_close(controls[name], name))
    judge.needs(
        "total variation is left out too: there the network stalls well short",
        lambda: judge.conclusion(comes_close(runs["tv"], "tv")),
    )


@claim.trained("bound.network", runs=LEARNED_BOUND)
def test_reverse_kl_is_hardest(runs):
    """The network falls furthest short for reverse KL."""
    shortfall = {name: bound.divergence(run.settings, name) - run["bound"] for name, run in runs.items()}
    others = np.max([shortfall[name] for name in OTHERS], axis=0)
    judge.conclusion(
        compare(
            shortfall["reverse_kl"],
            ">",
            others,
            "the network's shortfall for reverse KL",
            to="its largest for any other divergence",
        )
    )


@claim.identity("bound.reverse_critic", s=Pair)
def test_reverse_kl_critic_is_huge_off_the_modes(s):
    """The best reverse-KL critic is −q/p, which is huge between the modes and in the tails."""
    x = exactly([s.heavy_mean - 3, (s.heavy_mean + s.light_mean) / 2, s.light_mean + 3])
    p, q = s.mixture.log_density(x).exp()[:, None], s.gaussian.log_density(x).exp()[:, None]
    conjugate = DIVERGENCES["reverse_kl"].conjugate
    _, log_size = maximise(lambda v: -p / q * v.exp() - conjugate(-v.exp()), -50, 50)
    judge.equal(
        log_size, (q / p).log().flatten(), "searched log |T*|", within=1e-5, why="the place of a peak"
    )
    judge.ordered(log_size.exp(), ">", 100, "|T*| at the middle and in both tails")
    modes = exactly([s.heavy_mean, s.light_mean])
    judge.control("on the modes", compare(bound.best_critic(s, "reverse_kl", modes).abs(), ">", 100, "|T*|"))


@claim.exact("bound.linear", zero="bound.linear_value", s=Pair)
@pytest.mark.parametrize("name", ["kl", "pearson"])
def test_linear_critic_sees_nothing(zero, s, name):
    """With equal means, the best linear critic's bound is zero."""
    best = minimize_scalar(lambda slope: -bound.best_affine(s, name, slope), bounds=(-1, 0.9))
    judge.equal(-best.fun, zero, "searched best bound", within=1e-6, why="the search's tolerance")


@claim.identity("bound.linear")
@pytest.mark.parametrize("f", DIVERGENCES.values(), ids=DIVERGENCES)
@given(case=pairs((-1, 1)), ends=numbers(-3, 3, 2))
def test_linear_critic_is_no_better_than_a_constant(f, case, ends):
    """With equal means, no linear critic inside the conjugate's domain beats the best constant."""
    p, q, x = case
    p, q, x = torch.cat([p, p]) / 2, torch.cat([q, q]) / 2, torch.cat([x, -x])  # both means are zero
    critic = torch.lerp(*f.activation(ends), (x + 1) / 2)
    judge.ordered(f.bound(p, q, critic), "<=", f.f(exactly(1)), "a random linear critic's bound")


@claim.identity("bound.linear_formula", s=Pair)
@given(slope=st.floats(-1, 1), mean=st.floats(-2, 2), sd=st.floats(0.5, 1.8))
def test_linear_kl_bound(s, slope, mean, sd):
    """For forward KL, T = ax + b at its best b gives a(μ_p − μ_q) − a²σ_q²/2."""
    searched = bound.best_affine(replace(s, q_mean=mean, q_sd=sd), "kl", slope)
    judge.equal(searched, slope * (s.mixture.mean - mean) - (slope * sd) ** 2 / 2, "searched best intercept")


@claim.exact("bound.capacity", s=Pair)
@pytest.mark.parametrize("name", DIVERGENCES)
def test_capacity_sets_what_the_critic_sees(s, name):
    """The critic's capacity sets how much of the divergence it sees: a critic of more steps sees more."""
    seen = [bound.best_in_steps(s, name, steps) for steps in (1, 4, 16, 64)]
    judge.ordered(np.diff([*seen, bound.divergence(s, name)]), ">", 0, "gain with each finer critic")


@claim.identity("bound.constant")
@pytest.mark.parametrize("f", DIVERGENCES.values(), ids=DIVERGENCES)
@given(pair=pairs())
def test_constant_critic_scores_f_of_one(f, pair):
    """The best constant critic's bound is exactly f(1), as if the two distributions were the same."""
    best, _ = maximise(lambda t: f.bound(*pair, t[..., None]), *f.domain)
    judge.equal(best, f.f(exactly(1)), "the best constant's bound")
