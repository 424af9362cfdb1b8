"""§3.6: what the non-saturating loss optimises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax
from torch.nn.functional import logsigmoid

from fixtures.case_names import CASE_NAMES
from fixtures.fgan_line import Start
from fixtures.finite import gan_value, jsd, kl, numbers, pairs
from fixtures.frozen_critic import Points, both_sides, of_divergence, through_critic
from fixtures.gaussian_fits import descent, mass_near
from lecture_audit import judge
from lecture_audit.claims import Claims, finding, headline
from lecture_audit.judge import compare
from lib import quadrature
from lib.distributions import Mixture
from lib.losses import non_saturating_loss
from lib.search import gradient

claim = Claims("lecture10", CASE_NAMES)
MEANS, SDS = st.floats(-3, 3), st.floats(0.5, 2)
MIXTURES = st.builds(
    lambda w, *parts: Mixture(((w, *parts[:2]), (1 - w, *parts[2:]))), st.floats(0.1, 0.9), *[MEANS, SDS] * 2
)


@headline("The gradient identities")
@claim.identity("ns.gradient", "goals.gradient")
@given(p=MIXTURES, mean=MEANS, sd=SDS)
def test_non_saturating_gradient(p, mean, sd):
    """Through a frozen D*, the non-saturating loss has the gradient of KL(q‖p) − 2·JSD."""
    judge.equal(
        *both_sides(p, mean, sd)["non-saturating"], "the loss's gradient against that of the divergences"
    )


@claim.identity("ns.split")
@given(logit=numbers(-12, 12, 1, 1, 4))
def test_the_loss_splits(logit):
    """−log D is minus the log-odds of D, less log(1 − D)."""
    d = logit.sigmoid()
    judge.equal(
        non_saturating_loss(logit),
        (-(d / (1 - d)).log() - (1 - d).log()).mean(),
        "the loss against the sum of the two terms",
    )


@claim.identity("ns.envelope")
@given(pair=pairs())
def test_value_is_flat_in_d(pair):
    """V has no slope in D at D*, so holding D* still leaves the gradient of V unchanged."""
    p, q = pair
    judge.equal(gradient(lambda d: gan_value(p, q, d), p / (p + q)), 0, "∂V/∂D at D*")
    following = gradient(lambda moved: gan_value(p, moved, p / (p + moved)), q)
    judge.equal(
        gradient(lambda moved: gan_value(p, moved, p / (p + q)), q),
        following,
        "gradient with D* held still, against that with D* following",
    )


@claim.identity("ns.score")
@given(p=MIXTURES, mean=MEANS, sd=SDS)
def test_freezing_log_q_costs_nothing(p, mean, sd):
    """The score has mean zero, so minus the frozen log-odds has the gradient of KL(q‖p)."""
    score = of_divergence(p, mean, sd, lambda _, log_q: quadrature.integral(log_q.exp().detach() * log_q))
    judge.equal(score, 0, "mean of the score")
    reverse_kl = of_divergence(p, mean, sd, lambda log_p, log_q: quadrature.kl(log_q, log_p))
    odds = through_critic(p, mean, sd, lambda logit: logsigmoid(-logit) - logsigmoid(logit))
    judge.equal(odds, reverse_kl, "gradient of minus the log-odds")


@headline("The gradient identities")
@claim.identity("minimax.gradient")
@given(p=MIXTURES, mean=MEANS, sd=SDS)
def test_minimax_gradient(p, mean, sd):
    """Through a frozen D*, the minimax loss has the gradient of 2·JSD."""
    judge.equal(*both_sides(p, mean, sd)["minimax"], "the loss's gradient against that of the divergences")


@headline("The gradient identities")
@claim.exact(bound="gradient.error", s=Points)
@pytest.mark.parametrize("loss", ["non-saturating", "minimax"])
def test_identities_hold_to_the_printed_error(bound, s, loss):
    """On a grid in float64, both gradient identities hold to the printed error at each point."""
    sides = [both_sides(s.mixture, *point)[loss] for point in s.gaussians]
    judge.exact(bound, [(left - right).abs().max() for left, right in sides], "largest difference")


@claim.exact("ns.escapes", s=Start)
def test_reverse_kl_term_leaves_the_wide_solution(s):
    """With the reverse KL added, exact descent from the same start goes to the heavy mode."""
    end = descent(s.mixture, "non_saturating", s.start_mean, s.start_sd)
    judge.ordered(mass_near(end, s.mixture.parts[0]), ">", 0.9, "mass within 3σ of the heavy mode")
    stalled = mass_near(descent(s.mixture, "js", s.start_mean, s.start_sd), s.mixture.parts[0])
    judge.control("descent on JS alone", compare(stalled, ">", 0.9, "mass near the heavy mode", percent=True))


@claim.identity("ns.collapse")
@given(modes=st.integers(2, 8), power=st.floats(12, 40))
def test_dropping_modes_is_cheap(modes, power):
    """The added reverse KL favours collapse. With it, keeping one mode alone costs less than putting a fifth
    of the mass where the data have 1e-12 or less. Under JSD alone it costs more."""
    data = np.array([*[1 / modes] * modes, 10**-power])
    collapsed, straying = np.eye(modes + 1)[0], np.array([*[0.8 / modes] * modes, 0.2])
    cost = [kl(q, data) - 2 * jsd(data, q) for q in (collapsed, straying)]
    judge.ordered(cost[0], "<", cost[1], "KL(q‖p) − 2·JSD of the collapsed model, against the straying one")
    judge.ordered(jsd(data, collapsed), ">", jsd(data, straying), "JSD of the same two")


@finding(
    "refuted",
    correction="test_objective_is_a_divergence",
    weight="error",
    proof=(
        "Write m = (p + q)/2, so that 2·JSD = KL(p‖m) + KL(q‖m).",
        "KL(q‖p) − KL(q‖m) = ∫ q log(m/p), and −KL(p‖m) = ∫ p log(m/p).",
        "Their sum is ∫ (p + q) log(m/p) = 2·KL(m‖p), which is never negative.",
    ),
)
@claim.identity("ns.negative")
def test_objective_can_be_negative():
    """KL(q‖p) − 2·JSD can be negative, so it is not a divergence."""

    def objective(logits):
        p, q = softmax(logits.reshape(2, -1), axis=1)
        return kl(q, p) - 2 * jsd(p, q)

    starts = np.random.default_rng(0).normal(0, 3, (12, 6))
    least = min(minimize(objective, start).fun for start in starts)
    judge.ordered(least, "<", 0, "least value that a search over both distributions finds")


@claim.identity("ns.negative")
@given(pair=pairs(), u=numbers(0.01, 100, 2))
def test_objective_is_a_divergence(pair, u):
    """KL(q‖p) − 2·JSD equals 2·KL((p + q)/2 ‖ p), and is never negative. With u = p/q, as in §2.2, it is the
    f-divergence of the convex f(u) = (1 + u) log((1 + u)/(2u))."""

    def f(u):
        return (1 + u) * ((1 + u) / (2 * u)).log()

    p, q = pair
    objective = kl(q, p) - 2 * jsd(p, q)
    judge.equal(objective, 2 * kl((p + q) / 2, p), "KL(q‖p) − 2·JSD against 2·KL((p + q)/2 ‖ p)")
    judge.ordered(objective, ">=", 0, "KL(q‖p) − 2·JSD")
    judge.equal(q @ f(p / q), objective, "E_q[f(p/q)] against KL(q‖p) − 2·JSD")
    judge.ordered(f(u.mean()), "<=", f(u).mean(), "the graph of f against its chord")
