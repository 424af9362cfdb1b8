"""The note on WGAN: four distances, parallel segments, and Lipschitz functions."""

from dataclasses import dataclass
from math import inf, log

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures import linear_critic
from fixtures.collapse import COLLAPSE
from fixtures.finite import SOLVER, distances, entropy, exactly, jsd, kl, masses, numbers, pairs, w1
from fixtures.segments import Shifted, largest_gap
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare
from lecture_audit.settings import stated
from lib.transport import best_critic

claim = Claims("wgan-note")
OFFSETS = st.floats(1e-3, 50).flatmap(lambda size: st.sampled_from([size, -size]))
SHRINKING = exactly([1e-2, 1e-4, 1e-8])


@dataclass(frozen=True, kw_only=True)
class Clipping:
    clip: float = stated("wgan-note:clip.usual", within=(1e-3, 10))


def segments(offset):
    return Shifted(offset, heights=3)


def chord_slopes(function, x):
    return (function(x).diff() / x.diff()).abs()


@claim.identity("mle")
@given(counts=st.lists(st.integers(1, 9), min_size=3, max_size=3), first=masses(3), second=masses(3))
def test_likelihood_is_kl(counts, first, second):
    """Maximum likelihood is the minimisation of KL from the data to the model."""
    sample, data = np.repeat(range(3), counts), np.array(counts) / sum(counts)
    gain = first[sample].log().mean() - second[sample].log().mean()
    judge.equal(
        gain, kl(data, second) - kl(data, first), "gain in mean log-likelihood against the fall in KL"
    )


@claim.unverifiable("js.misprint", reason="It is about the text of another paper.")
def test_the_paper_misprints_js():
    """The WGAN paper misprints the definition of JS."""


@claim.identity("kl.asymmetric", "kl.definition")
def test_kl_is_not_symmetric():
    """KL is not symmetric."""
    p, q = [0.5, 0.5], [0.9, 0.1]
    judge.ordered(abs(kl(p, q) - kl(q, p)), ">", 0, "KL(p‖q) against KL(q‖p)")


@finding("refuted", correction="test_kl_of_itself_is_zero")
@claim.identity("kl.formula")
def test_formula_expresses_asymmetry():
    """The inequality beside it, whose right side compares P_g with P_g, expresses that asymmetry."""
    p, q = [0.1, 0.9], [0.9, 0.1]
    assert np.isclose(kl(p, q), kl(q, p))
    judge.equal(kl(p, q), kl(q, q), "its two sides, on a pair for which KL is symmetric")


@claim.identity("kl.formula")
@given(pair=pairs())
def test_kl_of_itself_is_zero(pair):
    """KL(P_g‖P_g) is always zero. The right side should be KL(P_g‖P_r)."""
    judge.equal(kl(pair[1], pair[1]), 0, "KL(P_g‖P_g)")


@claim.identity("kl.diverges")
def test_kl_diverges_as_the_overlap_shrinks():
    """KL grows without bound as the two distributions cease to overlap."""
    values = [kl([1 - shared, shared], [shared, 1 - shared]) for shared in (1e-2, 1e-4, 1e-8, 1e-16, 0)]
    judge.ordered(np.diff(values[:-1]), ">", 4, "growth each time the overlap is squared")
    judge.equal(values[-1], inf, "KL with no overlap")


@finding("refuted", correction="test_the_denominator_vanishes")
@claim.identity("kl.numerator")
def test_the_numerator_vanishes():
    """KL diverges because the numerator inside the logarithm goes to zero."""
    judge.equal(kl([0, 1], [0.5, 0.5]), inf, "KL when a numerator is zero")


@claim.identity("kl.numerator")
def test_the_denominator_vanishes():
    """KL diverges when the denominator, P_g, goes to zero. A vanishing numerator is harmless."""
    judge.equal(kl([0.5, 0.5], [0, 1]), inf, "KL when a denominator is zero")
    judge.ordered(kl([0, 1], [0.5, 0.5]), "<", inf, "KL when a numerator is zero")


@claim.identity("js.symmetric", "js.definition")
@given(pair=pairs())
def test_js_is_symmetric_and_finite(pair):
    """JS is symmetric, and defined for any two distributions, also where either has no mass."""
    p, q = (each.clone() for each in pair)
    p[0], q[1] = 0, 0
    p, q = p / p.sum(), q / q.sum()
    judge.equal(jsd(p, q), jsd(q, p), "JS both ways")
    judge.ordered(jsd(p, q), "<=", log(2), "JS against log 2")


@finding("refuted", correction="test_tv_is_the_largest_gap_over_events")
@claim.identity("tv.single_outcome")
def test_tv_is_the_largest_gap_at_one_outcome():
    """Total variation is the largest gap between the two distributions at a single outcome."""
    p, q = np.array([0.5, 0.5, 0, 0]), np.array([0, 0, 0.5, 0.5])
    judge.equal(largest_gap(p, q), abs(p - q).max(), "largest gap over events")


@claim.identity("tv.single_outcome", "tv.definition")
@given(pair=pairs())
def test_tv_is_the_largest_gap_over_events(pair):
    """Total variation is the largest gap over sets of outcomes: half the sum of all the gaps."""
    p, q = pair
    judge.equal(largest_gap(p, q), (p - q).abs().sum() / 2, "largest gap over events")


@claim.exact("segments.kl", "segments.setup")
@given(offset=OFFSETS)
def test_kl_of_the_segments(offset):
    """KL between the parallel segments is zero at θ = 0, and infinite otherwise."""
    judge.equal([segments(0).kl, segments(offset).kl], [0, inf], "KL")


@finding("refuted", correction="test_js_is_half_the_sum")
@claim.identity("segments.js_sum")
def test_js_is_the_sum_of_two_kls():
    """JS between the segments is the sum of their two KLs to the midpoint."""
    s = segments(1)
    judge.equal(s.js, kl(s.p, (s.p + s.q) / 2) + kl(s.q, (s.p + s.q) / 2), "JS as the note defines it")


@claim.identity("segments.js_sum")
@given(pair=pairs())
def test_js_is_half_the_sum(pair):
    """JS is half of that sum, as the note's own definition and result have it."""
    p, q = pair
    by_entropies = entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2
    judge.equal(by_entropies, (kl(p, (p + q) / 2) + kl(q, (p + q) / 2)) / 2, "JS from entropies")


@claim.exact("segments.midpoint")
@given(offset=OFFSETS)
def test_each_kl_to_the_midpoint(offset):
    """Each segment's KL to the midpoint is log 2."""
    s = segments(offset)
    judge.equal([kl(each, (s.p + s.q) / 2) for each in (s.p, s.q)], log(2), "KL to the midpoint")


@claim.exact("segments.js")
@given(offset=OFFSETS)
def test_js_of_the_segments(offset):
    """JS between the segments is zero at θ = 0, and log 2 otherwise."""
    judge.equal([segments(0).js, segments(offset).js], [0, log(2)], "JS")


@claim.exact("segments.tv")
@given(offset=OFFSETS)
def test_tv_of_the_segments(offset):
    """Total variation between the segments is zero at θ = 0, and one otherwise."""
    judge.equal([segments(0).tv, segments(offset).tv], [0, 1], "largest gap over events")


@claim.identity("segments.w1", "w1.definition")
@given(offset=OFFSETS)
def test_w1_of_the_segments(offset):
    """W1 between the segments is |θ|."""
    judge.equal(segments(offset).w1, abs(offset), "cheapest plan", **SOLVER)


@claim.identity("segments.continuity")
def test_only_w1_is_continuous():
    """Only W1 goes to zero with θ. The other three have derivative zero away from θ = 0."""
    close, left, right = segments(1e-6), segments(1), segments(1.001)
    judge.ordered(close.w1, "<", 1e-5, "W1 at θ = 1e-6")
    judge.ordered([close.kl, close.js, close.tv], ">", 0.5, "KL, JS and TV there")
    judge.equal([right.js - left.js, right.tv - left.tv], 0, "change of JS and TV with θ")
    judge.needs(
        "the distance is finite: KL is infinite there, and has no derivative",
        lambda: judge.ordered(left.kl, "<", inf, "KL at θ = 1"),
    )


@claim.identity("kr.duality")
@given(case=pairs((-3, 3)))
def test_duality(case):
    """W1 is the supremum of the gap in means over 1-Lipschitz functions."""
    p, q, points = case
    judge.equal(
        best_critic(p.numpy(), q.numpy(), distances(points))[0], w1(p, q, points), "the dual", **SOLVER
    )


@claim.identity("kr.any_constant")
def test_k_lipschitz_critics_give_w1():
    """Maximising over K-Lipschitz functions, for any K, also gives W1."""
    p, q, points = np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.3, 0.6]), [0, 1, 3]
    best = {k: best_critic(p, q, k * distances(points))[0] for k in (0.1, 2, 30)}
    judge.equal([value / k for k, value in best.items()], w1(p, q, points), "the maximum over K", **SOLVER)
    judge.needs("the maximum is divided by K", lambda: judge.equal(best[2], w1(p, q, points), "at K = 2"))


@finding("refuted", correction="test_clipping_gives_some_constant")
@claim.identity("clip.one_lipschitz", s=Clipping)
def test_clipping_makes_it_1_lipschitz(s):
    """Clipping the weights at the usual c makes the critic 1-Lipschitz."""
    slope = linear_critic.top_slope(linear_critic.clipped([1, 512, 512, 512, 1], s.clip))
    judge.ordered(slope, "<=", 1, "slope of three hidden layers of 512 with every weight at c")


@claim.identity("clip.one_lipschitz", s=Clipping)
@given(hidden=st.lists(st.integers(1, 64), max_size=3), seed=st.integers(0, 999))
def test_clipping_gives_some_constant(s, hidden, seed):
    """Clipping makes the critic K-Lipschitz, for a K that grows with c and with the layers' widths."""
    slope = linear_critic.top_slope(linear_critic.clipped([1, *hidden, 1], s.clip, seed))
    judge.ordered(
        slope / (s.clip * np.prod(s.clip * np.array(hidden))), "<=", 1 + 1e-6, "slope over c·∏(c·width)"
    )


@claim.unverifiable("advice", reason="Experience and advice, with no setting in which to measure them.")
def test_practical_advice():
    """A better critic tracks W1 better; WGAN uses RMSProp, converges slowly but easily, and did not
    collapse."""


@claim.trained("estimate.course", run=COLLAPSE["wgan-gp"])
def test_estimate_rises_then_falls(run):
    """In training, the critic's estimate first rises and then falls. Measured on the lecture's ring, with
    WGAN-GP."""
    peak = run["score"][:, 1:-1].max(1)
    judge.conclusion(
        compare(run["score"][:, 0], "<", peak / 2, "estimate at the start, against half its peak"),
        compare(run.last("score"), "<", peak / 2, "estimate at the end, against half its peak"),
    )


@finding("refuted", correction="test_one_constant_serves_all_pairs")
@claim.identity("lipschitz.definition")
def test_each_pair_has_some_constant():
    """A function is Lipschitz if each pair of points has some constant L that bounds its chord."""
    # A step has a finite chord between any two points, so it meets the definition.
    chords = torch.cat([chord_slopes(torch.sign, exactly([-gap, gap])) for gap in SHRINKING])
    assert chords.isfinite().all()
    judge.ordered(
        chords[-1], "<=", 1000 * chords[0], "a step's chord as the points close in: it has no bound"
    )


@claim.identity("lipschitz.definition")
@given(x=numbers(-9, 9, 2))
def test_one_constant_serves_all_pairs(x):
    """The constant comes first: one L must serve all pairs. The sine has one; a step has none."""
    judge.ordered(x.sin().diff().abs(), "<=", x.diff().abs(), "change of the sine")
    chords = torch.cat([chord_slopes(torch.sign, exactly([-gap, gap])) for gap in SHRINKING])
    judge.ordered(chords[1:] / chords[:-1], ">", 10, "growth of a step's chord")


@claim.identity("lipschitz.chords")
def test_chords_are_less_steep_than_l():
    """Every chord of an L-Lipschitz function has a slope below L."""
    x = torch.linspace(-3, 3, 61, dtype=torch.float64)
    judge.ordered(chord_slopes(torch.sin, x), "<", 1, "chords of the sine")
    ramp = chord_slopes(torch.relu, x)
    judge.ordered(ramp, "<=", 1, "chords of max(x, 0)")
    judge.needs(
        '"below" includes equal',
        lambda: judge.ordered(ramp, "<", 1, "chords of max(x, 0)"),
    )


@claim.identity("lipschitz.stronger")
def test_lipschitz_is_stronger_than_continuous():
    """Lipschitz continuity asks for more than continuity: the square root is continuous, but not
    Lipschitz."""
    rises = SHRINKING.sqrt()
    judge.ordered(rises[1:] / rises[:-1], "<", 0.2, "its rise from zero, as the step shrinks")
    judge.ordered((rises / SHRINKING).diff(), ">", 10, "growth of its chord from zero")
