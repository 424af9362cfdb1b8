"""§2: f-divergences, and the single Gaussian that each prefers."""

from dataclasses import replace
from math import exp, log

import pytest
import torch
from hypothesis import given

from fixtures.case_names import CASE_NAMES
from fixtures.conjugates import biconjugate_on_unit_interval
from fixtures.finite import PEAK, SOLVER, exactly, kl, numbers, pairs, w1
from fixtures.gaussian_fits import Fitting, best_fit, mass_near
from fixtures.learned_bound import Pair
from fixtures.setups import Bimodal
from lecture_audit import judge
from lecture_audit.claims import Claims
from lecture_audit.judge import compare
from lib import quadrature
from lib.distributions import Mixture
from lib.divergences import DIVERGENCES
from lib.quadrature import GRID
from lib.stack import Stack

claim = Claims("lecture10", CASE_NAMES)
PROPER = [divergence for name, divergence in DIVERGENCES.items() if name != "gan"]


def fit(s, name):
    return best_fit(s.mixture, name, s.starts)


def sits_on_the_heavy_mode(s, name):
    heavy, light = (mass_near(fit(s, name), part) for part in s.mixture.parts)
    judge.ordered(heavy, ">", 0.9, "mass within 3σ of the heavy mode")
    judge.ordered(light, "<", 0.01, "mass within 3σ of the light mode")
    wide_heavy, wide_light = (mass_near(fit(s, "kl"), part) for part in s.mixture.parts)
    judge.control(
        "forward KL's Gaussian", compare(wide_heavy, ">", 0.9, "mass near the heavy mode", percent=True)
    )
    judge.control(
        "forward KL's Gaussian", compare(wide_light, "<", 0.01, "mass near the light mode", percent=True)
    )


def spans_both_modes(s, name):
    shares = [mass_near(fit(s, name), part) for part in s.mixture.parts]
    judge.ordered(shares, ">", 0.1, "mass within 3σ of each mode")
    narrow = min(mass_near(fit(s, "reverse_kl"), part) for part in s.mixture.parts)
    judge.control(
        "reverse KL's Gaussian", compare(narrow, ">", 0.1, "mass near the mode that gets less", percent=True)
    )


@claim.identity("f.definition")
@given(u=numbers(0.01, 100, 2), mix=numbers(0, 1, 1))
def test_generators_meet_the_definition(u, mix):
    """Each generator but the GAN's is convex, and zero at one, as the definition asks."""
    for each in PROPER:
        judge.ordered(
            each.f(u[0].lerp(u[1], mix)),
            "<=",
            torch.lerp(*each.f(u), mix),
            "the graph of f against its chord",
        )
        judge.equal(each.f(exactly(1)), 0, "f(1)")


@claim.identity("f.semicontinuous")
def test_duality_needs_semicontinuity():
    """Lower semicontinuity is what makes the duality exact: a convex f that lacks it is not f**."""
    judge.equal(biconjugate_on_unit_interval(torch.square, 0.0), 0, "f** at 0, for u² on [0, 1]")
    raised = biconjugate_on_unit_interval(lambda u: u**2 + (u == 0), 0.0)
    judge.ordered(raised, "<", 1, "f** at 0, once f is raised to 1 at that point alone")


@claim.identity("f.non_negative")
def test_divergences_are_not_negative():
    """By Jensen's inequality, E_q[f(p/q)] is never negative for a convex f with f(1) = 0."""

    @given(pair=pairs(), lines=numbers(-5, 5, 2, 4))
    def on_one_support(pair, lines):
        p, q = pair
        judge.ordered(
            [each.between(p, q) for each in PROPER], ">=", 0, "each of the six divergences with f(1) = 0"
        )
        convex = (lines[0] * (p / q)[:, None] + lines[1]).amax(1) - lines.sum(0).max()
        judge.ordered(q @ convex, ">=", 0, "the divergence of a random convex f")

    on_one_support()
    # p = (1/2, 1/2) and q = (1, 0): the expectation over q sees the first outcome alone.
    half_outside = DIVERGENCES["kl"].between(exactly([0.5]), exactly([1.0]))
    judge.needs(
        "p has no mass where q has none, which the lecture asks for only in §4.1",
        lambda: judge.ordered(half_outside, ">=", 0, "KL's generator, half of p outside q"),
    )


@claim.identity("f.kl")
@given(pair=pairs())
def test_u_log_u_gives_kl(pair):
    """The generator u log u gives the forward KL divergence."""
    judge.equal(DIVERGENCES["kl"].between(*pair), kl(*pair), "E_q[f(p/q)] against KL")


@claim.exact("gan.f_at_one", four="gan.offset")
@given(pair=pairs())
def test_gan_generator_is_off_by_a_constant(four, pair):
    """The GAN's generator is −log 4 at one, and its objective is that of JS moved by this constant."""
    gan, js = DIVERGENCES["gan"], DIVERGENCES["js"]
    judge.equal(exp(-gan.f(exactly(1))), four, "exp(−f(1))")
    judge.equal(js.between(*pair) - gan.between(*pair), log(four.value), "JS objective less GAN objective")


@claim.identity("f.growth")
@given(power=numbers(1, 40, 1))
def test_growth_at_the_two_ends(power):
    """u log u outgrows every line, (u − 1)² outgrows u log u, and −log u is unbounded at zero."""
    u = torch.cat([10**power, 10 ** (power + 1)])
    forward, reverse, pearson = (DIVERGENCES[name].f for name in ("kl", "reverse_kl", "pearson"))
    judge.ordered((forward(u) / u).diff(), ">", 1, "gain of f(u)/u in every decade")
    judge.ordered((pearson(u) / forward(u)).diff(), ">", 1, "gain of Pearson over KL in every decade")
    judge.ordered(reverse(1 / u).diff(), ">", 1, "gain of −log u in every decade towards 0")


@claim.identity("f.fears")
@given(power=numbers(3, 40, 1))
def test_each_kl_fears_its_own_mistake(power):
    """Forward KL charges without limit for mass that q misses, and reverse KL for mass that q adds. For
    the other mistake each charges at most log 2, where half of the mass is at stake."""
    rare = 10 ** -torch.cat([power, power + 1])
    both, one = exactly([0.5, 0.5]), torch.stack([1 - rare, rare], 1)
    forward, reverse = DIVERGENCES["kl"].between, DIVERGENCES["reverse_kl"].between
    judge.ordered(forward(both, one).diff(), ">", 1, "forward KL's gain in each decade, as q misses")
    judge.ordered(reverse(one, both).diff(), ">", 1, "reverse KL's gain in each decade, as q adds")
    judge.ordered(forward(one, both), "<=", log(2), "forward KL where q adds")
    judge.ordered(reverse(both, one), "<=", log(2), "reverse KL where q misses")


@claim.exact("fit.kl", "fit.task", s=Fitting)
def test_kl_matches_moments(s):
    """The best Gaussian under forward KL has the data's mean and variance."""
    judge.equal(
        fit(s, "kl")[:2],
        [s.mixture.mean, s.mixture.sd],
        "μ and σ of the best Gaussian, found by search",
        **PEAK,
    )


@claim.exact("fit.pearson", s=Fitting)
def test_pearson_is_a_little_wider(s):
    """The best Gaussian under Pearson's χ² spans both modes, and is a little wider than KL's."""
    spans_both_modes(s, "pearson")
    widening = fit(s, "pearson").sd / fit(s, "kl").sd
    judge.ordered(widening, ">", 1, "σ as a multiple of KL's")
    judge.ordered(widening, "<", 1.25, "σ as a multiple of KL's, which is to be only a little over one")
    much_wider = fit(s, "kl").sd / fit(s, "reverse_kl").sd
    judge.control(
        "KL's σ over reverse KL's", compare(much_wider, "<", 1.25, "one σ as a multiple of the other")
    )


@claim.exact("fit.heavy", "goals.modes", s=Fitting)
@pytest.mark.parametrize("name", ["reverse_kl", "hellinger", "js"])
def test_mode_seekers(s, name):
    """The best Gaussian under reverse KL, Hellinger and JS sits on the heavy mode."""
    sits_on_the_heavy_mode(s, name)


@claim.exact("fit.tv", s=Fitting)
def test_total_variation_takes_the_heavy_mode_more_widely(s):
    """The best Gaussian under total variation sits on the heavy mode, with a larger σ than the other
    three."""
    sits_on_the_heavy_mode(s, "tv")
    others = [fit(s, name).sd for name in ("reverse_kl", "hellinger", "js")]
    judge.ordered(fit(s, "tv").sd, ">", others, "σ against that under reverse KL, Hellinger and JS")


@claim.identity("tv.even_handed")
@given(pair=pairs())
def test_total_variation_prices_both_mistakes_alike(pair):
    """Total variation is the area that q misses, and equally the area that q adds."""
    p, q = pair
    areas = [(p - q).relu().sum(), (q - p).relu().sum()]
    judge.equal(areas, DIVERGENCES["tv"].between(p, q), "the missed area and the added area")


@claim.identity("w1.not_f")
@given(pair=pairs())
def test_w1_is_no_f_divergence(pair):
    """W1 is no f-divergence: it doubles when the line is stretched, which leaves every ratio p/q as it is."""
    p, q = pair
    points = torch.arange(len(p))
    judge.equal(w1(p, q, 2 * points), 2 * w1(p, q, points), "W1 on the stretched line", **SOLVER)
    judge.ordered(w1(p, q, points) + 1e-7, ">=", (p - q).abs().sum() / 2, "W1, which is positive if p ≠ q")


@claim.exact("fit.w1", s=Fitting)
def test_w1_spans_both_modes(s):
    """The best Gaussian under W1 spans both modes."""
    spans_both_modes(s, "w1")


@claim.exact(share="fit.moved_share", distance="fit.moved_distance", s=Bimodal)
def test_the_cost_of_ignoring_the_light_mode(share, distance, s):
    """Turning the data into its heavy mode alone moves the printed share of mass by the printed distance."""
    p, q = s.mixture, Mixture.gaussian(s.heavy_mean, s.heavy_sd)
    moved = quadrature.f_divergence(DIVERGENCES["tv"], p.log_density(GRID), q.log_density(GRID))
    judge.exact(share, moved, "mass that has to move")
    judge.exact(distance, quadrature.w1(p.cdf(GRID), q.cdf(GRID)) / moved, "W1 for each unit of it")


@claim.exact("fit.equal_weights", s=Fitting)
def test_js_is_wide_at_equal_weights(s):
    """When the modes weigh the same, the best Gaussian under JS is a wide one."""
    spans_both_modes(replace(s, heavy_weight=0.5, light_weight=0.5), "js")


@claim.identity("f.zero")
@given(pair=pairs())
def test_equal_distributions_have_no_divergence(pair):
    """The divergence of a distribution from itself is zero."""
    judge.equal([each.between(pair[0], pair[0]) for each in PROPER], 0, "D_f(p, p)")


@claim.sampled("f.needs_ratio", s=Pair)
def test_samples_and_the_ratio_give_the_divergence(s):
    """Given the ratio of the two densities, samples of the second estimate the divergence. Shown for JS."""
    js, x = DIVERGENCES["js"], Stack([0]).draw(s.gaussian, 100_000).double()
    terms = js.f((s.mixture.log_density(x) - s.gaussian.log_density(x)).exp())
    integrated = quadrature.f_divergence(js, s.mixture.log_density(GRID), s.gaussian.log_density(GRID))
    judge.sampled(float(integrated), terms.mean(), terms.std() / terms.numel() ** 0.5, "the sampled mean")
