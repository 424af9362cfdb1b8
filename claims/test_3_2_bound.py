"""§3.2 and §3.3: the variational bound, and the f-GAN objective."""

import pytest
import torch
from hypothesis import given

from fixtures.finite import PEAK, best_discriminator, exactly, gan_value, numbers, pairs
from lecture_audit import judge
from lecture_audit.claims import Claims
from lib.divergences import DIVERGENCES
from lib.search import gradient, maximise

claim = Claims("lecture10")
each_divergence = pytest.mark.parametrize("f", DIVERGENCES.values(), ids=DIVERGENCES)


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

    @given(u=numbers(0.01, 100, 4))
    def for_the_smooth_six(u):
        for f in (f for name, f in DIVERGENCES.items() if name != "tv"):
            round_trip(f, u)

    for_the_smooth_six()
    judge.needs("f is smooth and strictly convex", lambda: round_trip(DIVERGENCES["tv"], exactly([2.0])))


@claim.identity("bound.best_critic", "goals.bound")
@each_divergence
@given(pair=pairs())
def test_best_critic_is_the_derivative_at_the_ratio(f, pair):
    """T* = f'(p/q) makes the bound tight, and a search over all critics finds none better."""
    p, q = pair
    at_formula = f.bound(p, q, f.derivative(p / q))
    searched, _ = maximise(lambda t: p[:, None] * t - q[:, None] * f.conjugate(t), *f.domain)
    judge.equal(at_formula, f.between(p, q), "the bound at T* against the divergence")
    judge.equal(searched.sum(), at_formula, "the best critic found by search")


@claim.identity("bound.gan_critic")
@given(pair=pairs())
def test_gan_critic_is_log_d(pair):
    """For the GAN's generator, T* is the logarithm of the best discriminator."""
    p, q = pair
    judge.equal(gradient(DIVERGENCES["gan"].f, p / q), best_discriminator(p, q)[1].log(), "f'(p/q)", **PEAK)


@claim.identity("activations")
@each_divergence
@given(v=numbers(-12, 12, 4))
def test_activations_land_in_the_domain(f, v):
    """Each output activation maps every real number to where the conjugate is finite."""
    t = f.activation(v)
    judge.ordered(t, ">=", f.domain[0], "g(v) against the domain's lower end")
    judge.ordered(t, "<=", f.domain[1], "g(v) against the domain's upper end")
    judge.ordered(f.conjugate(t).abs(), "<", torch.inf, "|f*(g(v))|")


@claim.identity("gan.special_case")
@given(case=pairs((-12, 12)))
def test_gan_is_an_f_gan(case):
    """With T = log σ(V), the f-GAN objective of the GAN's generator is the GAN's value."""
    p, q, v = case
    gan = DIVERGENCES["gan"]
    judge.equal(gan.bound(p, q, gan.activation(v)), gan_value(p, q, v.sigmoid()), "F against V")
