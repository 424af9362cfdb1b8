"""The note on WGAN: four distances, parallel segments, and Lipschitz functions."""

from dataclasses import dataclass
from math import inf, log

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures import linear_critic
from fixtures.collapse import COLLAPSE
from fixtures.critics import BRIEFLY, CRITICS, exact_w1
from fixtures.finite import SOLVER, distances, entropy, exactly, jsd, kl, masses, numbers, pairs, w1
from fixtures.segments import Shifted, largest_gap
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare
from lecture_audit.settings import stated
from lib.distributions import Mixture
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


@claim.identity("gaussian.covers")
@given(data=masses(4), points=numbers(-9, 9, 4), mean=st.floats(-3, 3), sd=st.floats(0.3, 3))
def test_a_gaussian_gives_any_data_a_likelihood(data, points, mean, sd):
    """A Gaussian model covers any data, so their log-likelihood is finite. A narrower family may not."""
    judge.ordered(data @ Mixture.gaussian(mean, sd).log_density(points), ">", -inf, "mean log-likelihood")
    judge.equal(kl(data, [0, *[1 / 3] * 3]), inf, "KL to a model that misses one outcome")


@claim.unverifiable("js.misprint", reason="It is about the text of another paper.")
def test_the_paper_misprints_js():
    """The WGAN paper misprints the definition of JS."""


@claim.identity("kl.asymmetric", "kl.definition")
def test_kl_is_not_symmetric():
    """KL is not symmetric."""
    p, q = [0.5, 0.5], [0.9, 0.1]
    judge.ordered(abs(kl(p, q) - kl(q, p)), ">", 0, "KL(p‖q) against KL(q‖p)")


@finding(
    "refuted",
    correction="test_right_side_is_the_swapped_kl",
    weight="slip",
    proof=(
        "KL(P_g‖P_g) is always zero, so the inequality says only that P_r ≠ P_g.",
        "For (0.1, 0.9) and (0.9, 0.1) it holds, as 1.76 ≠ 0, though KL is 1.76 both ways.",
    ),
)
@claim.identity("kl.formula")
def test_formula_expresses_asymmetry():
    """The inequality KL(P_r‖P_g) ≠ KL(P_g‖P_g) expresses that KL is not symmetric."""
    p, q = [0.1, 0.9], [0.9, 0.1]
    assert np.isclose(kl(p, q), kl(q, p))
    judge.equal(kl(p, q), kl(q, q), "its two sides, on a pair for which KL is symmetric")


@claim.identity("kl.formula")
def test_right_side_is_the_swapped_kl():
    """KL(P_g‖P_g) is zero. With KL(P_g‖P_r) on the right, the sides differ only where KL is asymmetric."""
    p, mirrored, even = [0.1, 0.9], [0.9, 0.1], [0.5, 0.5]
    judge.equal(kl(mirrored, mirrored), 0, "KL(P_g‖P_g)")
    judge.equal(kl(p, mirrored), kl(mirrored, p), "the two sides, on a mirrored pair")
    judge.ordered(abs(kl(p, even) - kl(even, p)), ">", 0, "their difference on another pair")


@claim.identity("kl.diverges")
def test_kl_diverges_as_the_overlap_shrinks():
    """KL grows without bound as the two distributions cease to overlap."""
    values = [kl([1 - shared, shared], [shared, 1 - shared]) for shared in (1e-2, 1e-4, 1e-8, 1e-16, 0)]
    judge.ordered(np.diff(values[:-1]), ">", 4, "growth each time the overlap is squared")
    judge.equal(values[-1], inf, "KL with no overlap")


@finding(
    "refuted",
    correction="test_the_denominator_vanishes",
    weight="slip",
    proof=(
        "The integrand is P_r·log(P_r/P_g), with P_g below the line.",
        "A vanishing numerator adds nothing: KL((0, 1)‖(1/2, 1/2)) is log 2.",
    ),
)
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


@claim.unverifiable(
    "tv.single_outcome", reason="A garbled gloss on the definition above it, which is tested."
)
def test_gloss_on_total_variation():
    """Total variation is some largest value that the two distributions have for one sample."""


@claim.identity("tv.definition")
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


@finding(
    "refuted",
    correction="test_js_is_half_the_sum",
    weight="slip",
    proof=(
        "Each KL to the midpoint is log 2, so their sum is log 4.",
        "The note's definition has a factor 1/2, and its result is log 2.",
    ),
)
@claim.identity("segments.js_sum")
def test_js_is_the_sum_of_two_kls():
    """JS between the segments is the sum of their two KLs to the midpoint."""
    s = segments(1)
    judge.equal(s.js, kl(s.p, (s.p + s.q) / 2) + kl(s.q, (s.p + s.q) / 2), "JS as the note defines it")


@claim.identity("segments.js_sum")
@given(pair=pairs())
def test_js_is_half_the_sum(pair):
    """JS is half the sum of the two KLs to the midpoint."""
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
    """Total variation between the segments is zero at θ = 0, and one otherwise. The note's formula for the
    gap at θ = 0 has lost its "= 0", and is read with it."""
    judge.equal([segments(0).tv, segments(offset).tv], [0, 1], "largest gap over events")


@claim.identity("segments.w1", "w1.definition")
@given(offset=OFFSETS)
def test_w1_of_the_segments(offset):
    """W1 between the segments is |θ|."""
    judge.equal(segments(offset).w1, abs(offset), "cost of the cheapest plan", **SOLVER)


@claim.identity("segments.same_height")
@given(offset=OFFSETS)
def test_cheapest_plan_keeps_each_height(offset):
    """The cheapest plan pairs the points of one height, as the formula's single Z does. Read as true of every
    plan, the formula would be false: pairing at random costs more."""
    s = segments(offset)
    cost = distances(s.points)[np.ix_(s.p > 0, s.q > 0)]
    judge.equal(cost.diagonal().mean(), s.w1, "cost of keeping each height, against the least", **SOLVER)
    judge.ordered(cost.mean(), ">", s.w1, "cost of pairing the points at random")


@claim.identity("segments.continuity", "segments.purpose")
def test_only_w1_is_continuous():
    """Only W1 goes to zero with θ. The other three have "derivative zero" away from θ = 0, read as no change
    with θ: KL stays infinite, and so strictly has no derivative."""
    close, left, right = segments(1e-6), segments(1), segments(1.001)
    judge.ordered(close.w1, "<", 1e-5, "W1 at θ = 1e-6")
    judge.ordered([close.kl, close.js, close.tv], ">", 0.5, "KL, JS and TV there")
    judge.equal([right.js - left.js, right.tv - left.tv], 0, "change of JS and TV from θ = 1 to 1.001")
    judge.equal([left.kl, right.kl], inf, "KL at both")
    judge.ordered(right.w1, ">", left.w1, "W1 at the second, against W1 at the first")


@claim.identity("kr.duality")
@given(case=pairs((-3, 3)))
def test_duality(case):
    """W1 is the supremum of the gap in means over 1-Lipschitz functions."""
    p, q, points = case
    judge.equal(
        best_critic(p.numpy(), q.numpy(), distances(points))[0],
        w1(p, q, points),
        "the best critic's gap in means",
        **SOLVER,
    )


@claim.identity("kr.any_constant")
def test_k_lipschitz_critics_give_w1():
    """Maximising over K-Lipschitz functions, for any K, also gives W1."""
    p, q, points = np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.3, 0.6]), [0, 1, 3]
    best = {k: best_critic(p, q, k * distances(points))[0] for k in (0.1, 2, 30)}
    judge.equal(
        [value / k for k, value in best.items()], w1(p, q, points), "the maximum, divided by K", **SOLVER
    )
    judge.needs(
        "only what minimises it matters, as in training: the maximum itself is K times W1",
        lambda: judge.equal(best[2], w1(p, q, points), "the maximum at K = 2"),
    )


@finding(
    "refuted",
    correction="test_clipping_gives_some_constant",
    weight="slip",
    proof=(
        "Take three hidden layers of 512 units, with every weight at 0.01.",
        "Where all units are active, the slope is 0.01 · (512 · 0.01)³ = 1.34.",
        "The note has said before that any constant K will do, and that is what clipping gives.",
    ),
)
@claim.identity("clip.one_lipschitz", s=Clipping)
def test_clipping_makes_it_1_lipschitz(s):
    """Clipping the weights at the usual c makes the critic 1-Lipschitz."""
    slope = linear_critic.top_slope(linear_critic.clipped([1, 512, 512, 512, 1], s.clip))
    judge.ordered(slope, "<=", 1, "slope of three hidden layers of 512 with every weight at c")


@claim.identity("clip.one_lipschitz", s=Clipping)
def test_clipping_gives_some_constant(s):
    """Clipping makes the critic K-Lipschitz, where K is c times the product of c·width over its hidden
    layers. K can pass one."""

    def limit(hidden):
        return s.clip * np.prod(s.clip * np.array(hidden))

    @given(hidden=st.lists(st.integers(1, 64), max_size=3), seed=st.integers(0, 999))
    def on_random_networks(hidden, seed):
        slope = linear_critic.top_slope(linear_critic.clipped([1, *hidden, 1], s.clip, seed))
        judge.ordered(slope / limit(hidden), "<=", 1 + 1e-6, "slope over K")

    on_random_networks()
    steepest = linear_critic.top_slope(linear_critic.clipped([1, 512, 512, 512, 1], s.clip))
    judge.equal(steepest, limit([512] * 3), "slope with every weight at c, against K")
    judge.ordered(steepest, ">", 1, "slope of three hidden layers of 512 with every weight at c")


@claim.illustrated("critic.better", brief=BRIEFLY, full=CRITICS["one-sided"]["equal-means"])
def test_longer_training_tracks_w1_better(brief, full):
    """The better the critic is trained, the nearer its estimate is to W1. Shown on a pair of the lecture."""
    true = exact_w1(full.settings, full.settings.pair)
    errors = [abs(run["estimate"] - true) for run in (*brief, full)]
    judge.conclusion(compare(np.diff(errors, axis=0).max(0), "<", 0, "largest change in the error"))


@claim.illustrated("clip.simple", runs=CRITICS)
def test_clipping_makes_the_critic_simple(runs):
    """Clipping makes the critic simple: for its top slope, it finds less of W1 than a penalised critic."""
    clipped, penalised = (runs[kind]["equal-means"] for kind in ("tight-clip", "one-sided"))
    found = [run["estimate"] / run["top_slope"] for run in (clipped, penalised)]
    judge.conclusion(
        compare(found[0], "<", found[1], "estimate for each unit of top slope", to="the penalised critic's")
    )


@claim.unverifiable("advice", reason="Experience and advice, with no setting in which to measure them.")
def test_practical_advice():
    """WGAN uses RMSProp and WGAN-GP Adam; WGAN converges slowly but easily, and did not collapse."""


@claim.illustrated("estimate.course", run=COLLAPSE["wgan-gp"], control=COLLAPSE["gan-many"])
def test_estimate_rises_then_falls(run, control):
    """In training, the critic's estimate first rises and then falls. Shown on the lecture's ring, with
    WGAN-GP."""

    def rises_then_falls(run):
        half_peak = run["score"][:, 1:-1].max(1) / 2
        return (
            compare(run["score"][:, 0], "<", half_peak, "estimate at the start", to="half of its peak"),
            compare(run.last("score"), "<", half_peak, "estimate at the end", to="half of its peak"),
        )

    judge.conclusion(*rises_then_falls(run))
    judge.control("a GAN's discriminator loss", *rises_then_falls(control))


@finding(
    "refuted",
    correction="test_one_constant_serves_all_pairs",
    weight="slip",
    proof=(
        "If L may depend on the pair, then L = |f(x₁) − f(x₂)| / |x₁ − x₂| serves for any function.",
        "So a step would be Lipschitz, though its chord from −ε to ε has slope 1/ε.",
        "The next two paragraphs speak of one constant for all pairs, as they should.",
    ),
)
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
@given(slopes=numbers(-1, 1, 8), limit=st.floats(0.1, 9))
def test_chords_are_no_steeper_than_l(slopes, limit):
    """No chord of an L-Lipschitz function is steeper than L."""
    x, heights = torch.arange(8, dtype=torch.float64), limit * slopes.cumsum(0)
    chords = torch.pdist(heights[:, None], p=1) / torch.pdist(x[:, None])
    judge.ordered(chords, "<=", limit, "every chord of a broken line whose pieces are no steeper than L")


@claim.identity("lipschitz.stronger")
def test_lipschitz_is_stronger_than_continuous():
    """Lipschitz continuity asks for more than continuity: the square root is continuous, but not
    Lipschitz."""
    rises = SHRINKING.sqrt()
    judge.ordered(rises[1:] / rises[:-1], "<", 0.2, "its rise from zero, as the step shrinks")
    judge.ordered((rises / SHRINKING).diff(), ">", 10, "growth of its chord from zero")
