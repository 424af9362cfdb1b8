"""The note on f-GAN: the family, the conjugate, and the bound."""

import torch
from hypothesis import given

from fixtures.conjugates import biconjugate_on_unit_interval
from fixtures.finite import exactly, jsd, kl, numbers, pairs
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lib.divergences import DIVERGENCES
from lib.search import maximise

claim = Claims("fgan-note")
PROPER = [divergence for name, divergence in DIVERGENCES.items() if name != "gan"]
KL = DIVERGENCES["kl"]
P, Q = exactly([0.9, 0.1]), exactly([0.2, 0.8])


def best_bound(f, p, q):
    return maximise(lambda t: p[:, None] * t - q[:, None] * f.conjugate(t), *f.domain)[0].sum()


@claim.identity("family.members", "family.definition")
@given(pair=pairs())
def test_members_of_the_family(pair):
    """KL, reverse KL and "JD", read as Jensen–Shannon or as Jeffreys, each have a generator."""
    p, q = pair
    measured = [DIVERGENCES[name].between(p, q) for name in ("kl", "reverse_kl", "js")]
    judge.equal(measured, [kl(p, q), kl(q, p), 2 * jsd(p, q)], "KL, reverse KL and twice JS")
    judge.equal(
        q @ ((p / q - 1) * (p / q).log()), kl(p, q) + kl(q, p), "Jeffreys' divergence, the sum of the two KLs"
    )


@claim.identity("jensen")
def test_jensen():
    """Jensen's inequality bounds the divergence below by f(1) = 0."""

    @given(pair=pairs())
    def on_one_support(pair):
        p, q = pair
        at_mean = [f.f(q @ (p / q)) for f in PROPER]
        judge.ordered(
            [f.between(p, q) for f in PROPER],
            ">=",
            at_mean,
            "the mean of f(P/Q), against f at the mean of P/Q",
        )
        judge.equal(at_mean, 0, "f at the mean of P/Q")

    on_one_support()
    # P = (1/2, 1/2) and Q = (1, 0): the integral over Q sees the first outcome alone.
    half_outside = KL.between(exactly([0.5]), exactly([1.0]))
    judge.needs(
        "P has no mass where Q has none",
        lambda: judge.ordered(half_outside, ">=", 0, "KL's generator, half of P outside Q"),
    )


@claim.identity("positive")
@given(pair=pairs())
def test_always_positive(pair):
    """The divergence is "always positive", read as never negative: the same sentence has it zero at P = Q.
    Read strictly it would fail even for P ≠ Q, with the convex f(u) = u − 1."""
    judge.ordered([f.between(*pair) for f in PROPER], ">=", 0, "each of the six divergences with f(1) = 0")
    judge.ordered([f.between(P, Q) for f in PROPER], ">", 0, "the same six, on one pair with P ≠ Q")
    p, q = pair
    judge.equal(q @ (p / q - 1), 0, "the divergence of f(u) = u − 1")


@claim.identity("zero")
@given(pair=pairs())
def test_zero_for_equal_laws(pair):
    """The divergence is zero when P = Q."""
    judge.equal([f.between(pair[0], pair[0]) for f in PROPER], 0, "D_f(P, P)")


@claim.identity("conjugate.exists", "conjugate.definition")
@given(lines=numbers(-5, 5, 2, 4))
def test_every_convex_function_has_a_conjugate(lines):
    """Every convex function has a conjugate, and it is finite at each slope that the function takes."""
    slopes, heights = lines
    conjugate, _ = maximise(
        lambda x: slopes[:, None] * x - (x[..., None] * slopes + heights).amax(-1), -100, 100
    )
    judge.ordered(conjugate, "<=", -heights, "the conjugate of a random convex broken line, found by search")


@claim.identity("biconjugate")
def test_biconjugate():
    """A convex function is the conjugate of its conjugate."""

    def comes_back(f, u):
        judge.equal(biconjugate_on_unit_interval(f, u), f(exactly(u)), "f** on [0, 1]")

    for u in (0.0, 0.3, 1.0):
        comes_back(torch.square, u)
    judge.needs(
        "it is lower semicontinuous too",
        lambda: comes_back(lambda x: x**2 + (x == 0), 0.0),
    )


@claim.identity("pointwise")
@given(pair=pairs())
def test_divergence_is_a_pointwise_maximum(pair):
    """The divergence is the integral of a maximum over the conjugate's domain, taken at each point."""
    judge.equal(
        [best_bound(f, *pair) for f in PROPER],
        [f.between(*pair) for f in PROPER],
        "the maxima, found by search and summed",
    )


@claim.identity("bound.lower")
@given(case=pairs((-6, 6)))
def test_any_critic_gives_a_lower_bound(case):
    """Any function D in place of that maximiser gives a lower bound."""
    p, q, v = case
    bounds = [f.bound(p, q, f.activation(v)) for f in PROPER]
    judge.ordered(bounds, "<=", [f.between(p, q) for f in PROPER], "a random critic's bound")


@finding(
    "refuted",
    correction="test_bound_is_maximised_over_d",
    weight="slip",
    proof=(
        "x is integrated out, so a maximum over x leaves the bound of whichever D was given.",
        "Take KL, P = (0.9, 0.1), Q = (0.2, 0.8) and D = 1. The bound is 1 − e⁰ = 0, and KL is 1.15.",
        "The note's next formula takes the maximum over D.",
    ),
)
@claim.identity("bound.over_x")
def test_bound_is_maximised_over_x():
    """The divergence is about the maximum of the variational bound over x."""
    # x is integrated out, so a maximum over it leaves the bound of whichever D was given: here D = 1.
    measured = KL.bound(P, Q, exactly([1, 1]))
    judge.equal(measured, KL.between(P, Q), "the bound for a constant D", within=0.2, why='"about"')


@claim.identity("bound.over_x")
@given(pair=pairs())
def test_bound_is_maximised_over_d(pair):
    """The variational bound is maximised over the function D."""
    judge.equal(best_bound(KL, *pair), kl(*pair), "largest bound over all D, found by search")


@claim.identity("game")
@given(p=numbers(0.1, 0.9, 1))
def test_generator_minimises_the_best_bound(p):
    """The divergence is the best bound, so the minimax game's best generator is the data's own law. Shown
    for KL."""
    data, shares = torch.cat([p, 1 - p]), p + torch.linspace(-0.08, 0.08, 5, dtype=torch.float64)
    values = exactly([best_bound(KL, data, torch.stack([share, 1 - share])) for share in shares])
    judge.equal(shares[values.argmin()], p, "the generator with the least best bound")
    judge.equal(values.min(), 0, "the game's value")
