"""§3.2 and §3.3: the variational bound, and the f-GAN objective."""

from math import log

import pytest
import torch
from hypothesis import given

from fixtures.case_names import CASE_NAMES
from fixtures.finite import PEAK, best_discriminator, exactly, gan_value, numbers, pairs
from lecture_audit import judge
from lecture_audit.claims import Claims, headline
from lib.divergences import DIVERGENCES
from lib.search import gradient, maximise

claim = Claims("lecture10", CASE_NAMES)
each_divergence = pytest.mark.parametrize("f", DIVERGENCES.values(), ids=DIVERGENCES)
PRINTED_ACTIVATIONS = {
    "reverse_kl": lambda v: -torch.exp(-v),
    "hellinger": lambda v: 1 - torch.exp(-v),
    "js": lambda v: log(2) - torch.log(1 + torch.exp(-v)),
}


@claim.identity("bound.lower", "goals.bound")
@each_divergence
@given(case=pairs((-6, 6)))
def test_no_critic_beats_the_divergence(f, case):
    """Every critic gives a lower bound: E_p[T] − E_q[f*(T)] ≤ D_f(p, q)."""
    p, q, v = case
    judge.ordered(f.bound(p, q, f.activation(v)), "<=", f.between(p, q), "a random critic's bound")


@claim.identity("conjugate.inverse")
def test_derivatives_are_inverse():
    """The derivative of f* is the inverse of the derivative of f."""

    def round_trip(f, u):
        judge.equal(gradient(f.conjugate, gradient(f.f, u)), u, f"f*'(f'(u)) for {f.title}")

    @given(u=numbers(0.01, 100, 4), t=numbers(-0.5, 0.5, 4))
    def for_all_seven(u, t):
        for f in (f for name, f in DIVERGENCES.items() if name != "tv"):
            round_trip(f, u)
        at = gradient(tv.f, u)
        line = tv.conjugate(at) + u * (t - at)
        judge.ordered(
            tv.conjugate(t), ">=", line, "total variation's f*, against its line of slope u at f'(u)"
        )

    tv = DIVERGENCES["tv"]
    for_all_seven()
    judge.needs(
        "at a corner, as total variation has, the slope of any line that touches from below is a derivative",
        lambda: round_trip(tv, exactly([2.0])),
    )


@headline("The bound is tight at T*")
@claim.identity("bound.best_critic", "goals.bound", "bound.rewritten")
@each_divergence
@given(pair=pairs())
def test_best_critic_is_the_derivative_at_the_ratio(f, pair):
    """T* = f'(p/q) makes the bound tight, and a search over all critics finds none better."""
    p, q = pair
    at_formula = f.bound(p, q, f.derivative(p / q))
    searched, _ = maximise(lambda t: p[:, None] * t - q[:, None] * f.conjugate(t), *f.domain)
    judge.equal(at_formula, f.between(p, q), "the bound at T* against the divergence")
    judge.equal(searched.sum(), at_formula, "the bound of the best critic, found by search")


@claim.identity("bound.gan_critic")
@given(pair=pairs())
def test_gan_critic_is_log_d(pair):
    """For the GAN's generator, T* is the logarithm of the best discriminator."""
    p, q = pair
    judge.equal(
        gradient(DIVERGENCES["gan"].f, p / q),
        best_discriminator(p, q)[1].log(),
        "f'(p/q) against log D*",
        **PEAK,
    )


@claim.identity("bound.ratio")
@pytest.mark.parametrize("name", [name for name in DIVERGENCES if name != "tv"])
@given(pair=pairs())
def test_best_critic_reveals_the_ratio(name, pair):
    """The best critic estimates the density ratio: for a smooth f, the slope of f* at T* is p/q."""
    (p, q), f = pair, DIVERGENCES[name]
    _, best = maximise(lambda t: p[:, None] * t - q[:, None] * f.conjugate(t), *f.domain)
    judge.equal(gradient(f.conjugate, best) / (p / q), 1, "the ratio read off, over the true one", **PEAK)


@claim.identity("fgan.game")
@each_divergence
@given(pair=pairs())
def test_game_is_won_at_the_data(f, pair):
    """Once the critic has tightened the bound, no generator does better than the data's own law."""

    def tightened(p, q):
        return maximise(lambda t: p[:, None] * t - q[:, None] * f.conjugate(t), *f.domain)[0].sum()

    p, q = pair
    margin = (p - q).abs().sum() ** 2 / 4  # Each of the seven is at least this far above its least value.
    judge.ordered(tightened(p, q), ">=", tightened(p, p) + margin, "another generator's value")


@claim.identity("activations")
@given(t=numbers(0.01, 9, 1))
def test_reverse_kl_conjugate_needs_a_negative_argument(t):
    """The conjugate of reverse KL is finite for t < 0. For t > 0 its supremum runs away."""

    def supremum(t, reach):
        return maximise(lambda u: t * u - DIVERGENCES["reverse_kl"].f(u), 0, reach)[0]

    judge.equal(supremum(-t, 1e4), supremum(-t, 1e3), "t < 0: a search ten times as wide finds the same")
    judge.ordered(supremum(t, 1e4), ">", supremum(t, 1e3) + 10, "t > 0: it finds far more")


@claim.identity("activations")
@pytest.mark.parametrize("name", PRINTED_ACTIVATIONS)
@given(v=numbers(-12, 12, 4), u=numbers(0.01, 100, 4))
def test_activations_fill_the_domain(name, v, u):
    """Each printed activation keeps to the conjugate's domain, and can reach every best critic f'(u)."""
    f, activation = DIVERGENCES[name], PRINTED_ACTIVATIONS[name]
    judge.equal(activation(v), f.activation(v), "against the activation that our experiments use")
    judge.ordered(f.conjugate(activation(v)).abs(), "<", torch.inf, "|f*(g(v))|")
    best = gradient(f.f, u)
    nearest, _ = maximise(lambda v: -(activation(v) - best[:, None]).abs(), -12, 12)
    judge.equal(nearest, 0, "distance from f'(u) to the nearest g(v)")


@claim.identity("gan.special_case")
@given(case=pairs((-12, 12)))
def test_gan_is_an_f_gan(case):
    """With T = log σ(V), the f-GAN objective of the GAN's generator is the GAN's value."""
    p, q, v = case
    gan = DIVERGENCES["gan"]
    judge.equal(
        gan.bound(p, q, gan.activation(v)),
        gan_value(p, q, v.sigmoid()),
        "the f-GAN objective against the GAN's value",
    )
