"""The note on the original GAN: the game, the best discriminator, and C(G)."""

from dataclasses import dataclass
from math import log

import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from fixtures.finite import PEAK, best_discriminator, exactly, gan_value, jsd, kl, masses, numbers, pairs
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.settings import stated
from lib.distributions import Mixture
from lib.quadrature import GRID, integral
from lib.search import descend, gradient, maximise

claim = Claims("gan-note")
GAMES = pairs((0.01, 0.99))
TERMS = {"a": st.floats(0.01, 5), "b": st.floats(0.01, 5), "y": numbers(0.01, 0.99, 2)}
P, Q = exactly([0.9, 0.1]), exactly([0.2, 0.8])


@dataclass(frozen=True, kw_only=True)
class Plotted:
    a: float = stated("gan-note:plot.a", within=(1e-3, 1e3))
    b: float = stated("gan-note:plot.b", within=(1e-3, 1e3))


def term(a, b):
    return lambda y: a * y.log() + b * (1 - y).log()


def small_steps():
    """Give the path of (θ, ψ) when the data lie at 0, the fakes at θ, and D(x) = σ(ψx). Both should end at
    0."""
    theta, psi, path = 1.0, 1.0, []
    for _ in range(5000):
        psi -= 0.1 * theta * expit(psi * theta)  # D ascends V = log D(0) + log(1 − D(θ)),
        theta += 0.1 * psi * expit(psi * theta)  # and G descends it.
        path.append((theta, psi))
    return exactly(path)


def lies_under_its_chord(function, ends):
    judge.ordered(function(ends.mean()), "<=", function(ends).mean(), "the graph against its chord")


@claim.identity("game.story")
@given(case=GAMES)
def test_neither_player_gains_by_leaving(case):
    """At the equilibrium, where fakes follow the data and D is one half, neither player gains by leaving."""
    p, q, d = case
    half = torch.full_like(d, 0.5)
    judge.ordered(gan_value(p, p, d), "<=", gan_value(p, p, half), "V, if D alone moves")
    judge.equal(gan_value(p, q, half), gan_value(p, p, half), "V, if G alone moves")


@claim.identity("game.ends")
def test_play_ends_in_the_equilibrium():
    """The two players, improving in turn, end in the game's equilibrium."""
    logits = Q.log()
    for _ in range(100):
        _, d = best_discriminator(P, logits.softmax(0))
        logits = logits - gradient(lambda moved, d=d: gan_value(P, moved.softmax(0), d), logits)
    judge.ordered((logits.softmax(0) - P).norm() + (d - 0.5).norm(), "<", 0.01, "final distance from it")
    judge.needs(
        "D is the best one at each turn, as in the note's ideal picture: with small steps, play can circle",
        lambda: judge.ordered(small_steps().norm(dim=1).min(), "<", 0.01, "least distance in 5,000 turns"),
    )


@claim.identity("value.directions", "value.definition")
@given(case=GAMES)
def test_what_the_discriminator_wants(case):
    """The value rises as D nears one on data, and as it nears zero on fakes."""
    p, q, d = case
    judge.ordered(gradient(lambda d: gan_value(p, 0 * q, d), d), ">", 0, "slope in D on data")
    judge.ordered(gradient(lambda d: gan_value(0 * p, q, d), d), "<", 0, "slope in D on fakes")


@claim.identity("value.drop_data_term")
@given(case=GAMES)
def test_data_term_can_be_dropped(case):
    """With D held still, dropping the data term leaves the generator's gradient unchanged."""
    p, q, d = case
    judge.equal(
        gradient(lambda q: q @ (1 - d).log(), q),
        gradient(lambda q: gan_value(p, q, d), q),
        "the gradient without the data term",
    )


@claim.identity("value.generator")
@given(d=numbers(0.01, 0.999, 3))
def test_what_the_generator_wants(d):
    """The generator's loss falls as D on fakes nears one."""
    judge.ordered(gradient(lambda d: gan_value(exactly(0), exactly(1), d), d), "<", 0, "slope in D(G(z))")


@claim.exact("best.half", half="best.half_value")
@given(p=masses(4))
def test_discriminator_at_equal_laws(half, p):
    """When the two distributions agree, the best discriminator is one half everywhere."""
    judge.equal(best_discriminator(p, p)[1], half, "the best D, found by search", **PEAK)


@claim.identity("update.descent")
def test_discriminator_is_updated_by_descent():
    """The discriminator is improved by gradient descent on the objective."""
    d = exactly([0.5, 0.5])

    def improves_by_descending(loss):
        stepped = d - 0.01 * gradient(loss, d)
        judge.ordered(gan_value(P, Q, stepped), ">", gan_value(P, Q, d), "V after one step")

    improves_by_descending(lambda d: -gan_value(P, Q, d))
    judge.needs(
        "the loss that it descends is −V, as the note has it maximise V",
        lambda: improves_by_descending(lambda d: gan_value(P, Q, d)),
    )


@claim.identity("best.formula")
@given(pair=pairs())
def test_best_discriminator(pair):
    """The best discriminator is p / (p + q)."""
    p, q = pair
    judge.equal(best_discriminator(p, q)[1], p / (p + q), "the best D, found by search", **PEAK)


@claim.identity("value.integral")
@given(mean=st.floats(-2, 2), sd=st.floats(0.3, 2), slope=st.floats(-2, 2))
def test_expectation_over_noise_or_over_samples(mean, sd, slope):
    """The expectation of log(1 − D(G(z))) over the noise is that of log(1 − D(x)) over the generator's
    law."""
    noise, law = (
        each.log_density(GRID).exp() for each in (Mixture.gaussian(0, 1), Mixture.gaussian(mean, sd))
    )
    over_z = integral(noise * (-slope * (mean + sd * GRID)).sigmoid().log())
    judge.equal(over_z, integral(law * (-slope * GRID).sigmoid().log()), "integral over z")


@finding(
    "refuted",
    correction="test_densities_only_need_to_be_positive",
    weight="slip",
    proof=(
        "A density has area one, so a narrow one must be tall.",
        "That of N(0, 0.1²) at 0 is 1/(0.1·√(2π)) = 3.99.",
        "It would be true of discrete data. The proof that follows needs only that neither is negative.",
    ),
)
@claim.identity("density.unit_interval")
def test_densities_lie_between_zero_and_one():
    """The densities of the data and of the generator take values between zero and one."""
    judge.ordered(
        Mixture.gaussian(0, 0.1).log_density(exactly(0)).exp(), "<=", 1, "density of N(0, 0.1²) at 0"
    )


@claim.identity("density.unit_interval")
@given(a=st.floats(1, 500), b=st.floats(1, 500))
def test_densities_only_need_to_be_positive(a, b):
    """Densities may pass one, and the best D is still a / (a + b) where they do."""
    judge.ordered(Mixture.gaussian(0, 0.1).log_density(exactly(0)).exp(), ">", 1, "a narrow density's peak")
    judge.equal(maximise(term(a, b), 0, 1)[1], a / (a + b), "the peak for densities above one", **PEAK)


@finding(
    "refuted",
    correction="test_term_is_concave",
    weight="slip",
    proof=(
        "With a = b = 1, f is −1.39 at 0.5 and −2.41 at 0.1 and 0.9, so its graph lies above its chord.",
        "Some Chinese textbooks call that shape convex, but this note ties the word to a positive f''.",
        "It then negates f, which puts the argument right.",
    ),
)
@claim.identity("term.convex")
def test_term_is_convex():
    """f(y) = a log y + b log(1 − y) is convex."""
    lies_under_its_chord(term(1, 1), exactly([0.1, 0.9]))


@claim.identity("term.convex", "term.definition")
@given(**TERMS)
def test_term_is_concave(a, b, y):
    """f(y) = a log y + b log(1 − y) is concave: it is −f that is convex."""
    lies_under_its_chord(lambda y: -term(a, b)(y), y)


@claim.identity("term.derivative")
@given(**TERMS)
def test_first_derivative(a, b, y):
    """f'(y) = a/y − b/(1 − y)."""
    judge.equal(gradient(term(a, b), y), a / y - b / (1 - y), "f', by automatic differentiation")


@claim.identity("term.curvature")
@given(**TERMS)
def test_second_derivative(a, b, y):
    """f''(y) = −a/y² − b/(1 − y)², which is never positive."""
    curvature = torch.autograd.functional.hessian(lambda y: term(a, b)(y).sum(), y).diagonal()
    judge.equal(curvature, -a / y**2 - b / (1 - y) ** 2, "f'', by automatic differentiation")
    judge.ordered(curvature, "<=", 0, "f''")


@claim.identity("convexity.test")
@given(
    curvature=numbers(0.01, 5, 8),
    slope=st.floats(-9, 9),
    ends=st.tuples(st.integers(0, 3), st.integers(0, 3)),
)
def test_positive_curvature_gives_convexity(curvature, slope, ends):
    """A function whose second derivative is positive is convex."""
    values = (slope + curvature.cumsum(0)).cumsum(0)
    lies_under_its_chord(lambda index: values[index.long()], 2 * exactly(ends))


@claim.identity("term.peak", s=Plotted)
@given(a=TERMS["a"], b=TERMS["b"])
def test_peak_of_the_term(s, a, b):
    """f has its maximum at a / (a + b), in the plotted example too."""
    judge.equal(maximise(term(a, b), 0, 1)[1], a / (a + b), "place of the maximum, found by search", **PEAK)
    judge.equal(
        maximise(term(s.a, s.b), 0, 1)[1], s.a / (s.a + s.b), "that place in the plotted example", **PEAK
    )


@claim.unverifiable(
    "criterion.wording", reason="A loose lead-in; the formula after it lets D follow G, and is tested."
)
def test_criterion_holds_d_fixed():
    """C(G) is introduced as the problem for G with D held fixed."""


@claim.identity("criterion.expectations")
@given(pair=pairs())
def test_criterion(pair):
    """C(G) = E_p[log p/(p + q)] + E_q[log q/(p + q)]."""
    p, q = pair
    judge.equal(
        best_discriminator(p, q)[0],
        p @ (p / (p + q)).log() + q @ (q / (p + q)).log(),
        "largest V over all D, found by search",
    )


@finding(
    "refuted",
    correction="test_second_numerator_is_the_generators",
    weight="slip",
    proof=(
        "The second term is E_q[log(1 − D*)], and 1 − p/(p + q) = q/(p + q).",
        "For p = (0.9, 0.1) and q = (0.2, 0.8), C(G) is −0.84. With p in both numerators it would be −2.20.",
    ),
)
@claim.identity("criterion.integrals")
def test_criterion_as_integrals():
    """As integrals, C(G) has the data's density in the numerator of both logarithms."""
    judge.equal(
        best_discriminator(P, Q)[0], (P + Q) @ (P / (P + Q)).log(), "largest V over all D, found by search"
    )


@claim.identity("criterion.integrals")
@given(pair=pairs())
def test_second_numerator_is_the_generators(pair):
    """The second numerator is the generator's density."""
    p, q = pair
    middle = (p + q) / 2
    judge.equal(
        best_discriminator(p, q)[0],
        p @ (p / middle / 2).log() + q @ (q / middle / 2).log(),
        "largest V over all D, found by search",
    )


@claim.exact(mass="sum.mass")
def test_sum_of_densities(mass):
    """The sum of two densities has the printed mass, so it is no distribution."""
    both = (
        Mixture.gaussian(-1, 0.3).log_density(GRID).exp() + Mixture.gaussian(2, 1.5).log_density(GRID).exp()
    )
    judge.equal(integral(both), mass, "integral of the sum")


@claim.identity("criterion.kls")
@given(pair=pairs())
def test_criterion_is_two_kls(pair):
    """C(G) is the two KLs to the midpoint, less log 4."""
    p, q = pair
    judge.equal(
        best_discriminator(p, q)[0],
        kl(p, (p + q) / 2) + kl(q, (p + q) / 2) - log(4),
        "largest V over all D, found by search",
    )


@claim.identity("kl.non_negative")
@given(pair=pairs())
def test_kl_is_zero_only_for_equal_laws(pair):
    """KL is never negative, and is zero only for equal distributions."""
    p, q = pair
    judge.ordered(
        kl(p, q), ">=", (p - q).abs().sum() ** 2 / 2, "KL against Pinsker's bound, positive if p ≠ q"
    )
    judge.equal(kl(p, p), 0, "KL(p‖p)")


@claim.identity("criterion.jsd")
@given(pair=pairs())
def test_criterion_is_jsd(pair):
    """C(G) is twice the Jensen–Shannon divergence, less log 4."""
    judge.equal(
        best_discriminator(*pair)[0], 2 * jsd(*pair) - log(4), "largest V over all D, found by search"
    )


@claim.exact("criterion.minimum")
@given(pair=pairs())
def test_minimum_of_the_criterion(pair):
    """The least value of C(G) is −log 4, reached only when the distributions agree."""
    p, q = pair
    judge.equal(best_discriminator(p, p)[0], -log(4), "C(G) at equal distributions")
    excess = best_discriminator(p, q)[0] + log(4)
    judge.ordered(
        excess, ">=", (p - q).abs().sum() ** 2 / 4, "C(G) + log 4, against a bound that is positive if p ≠ q"
    )


@claim.identity("criterion.descent")
@settings(max_examples=6)
@given(pair=pairs())
def test_descent_on_the_criterion_finds_the_data(pair):
    """Descending C(G) brings a generator that can take any law to that of the data."""
    p, q = pair

    def criterion(logits):
        law = logits.softmax(0)
        return gan_value(p, law, p / (p + law))

    end = descend(criterion, q.log().tolist(), time=1e5).softmax(0)
    judge.equal(end, p, "the generator's law at the end", within=1e-5, why="the ODE's steps")
