"""§3.5: does an f-GAN minimise its divergence?"""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.case_names import CASE_NAMES
from fixtures.fgan_line import MINIMAX, NON_SATURATING, Start
from fixtures.finite import pairs
from fixtures.frozen_critic import of_divergence, through_critic
from fixtures.gaussian_fits import Fitting, best_fit, descent, mass_near, objective
from fixtures.setups import Bimodal
from lecture_audit import judge
from lecture_audit.claims import Claims
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import POSITION
from lib import quadrature
from lib.divergences import DIVERGENCES
from lib.search import maximise

claim = Claims("lecture10", CASE_NAMES)
STALLING = ["hellinger", "js", "gan"]
SAME_OPTIMUM = POSITION.overridden("the claim says which optimum, and those lie over 1 apart", absolute=0.25)


def ends_at(run, fit):
    return (
        near(run.last("mean"), fit.mean, SAME_OPTIMUM, "final μ"),
        near(run.last("sd"), fit.sd, SAME_OPTIMUM, "final σ"),
    )


@claim.trained("line.global", runs=MINIMAX, s=Fitting)
@pytest.mark.parametrize("name", ["kl", "pearson", "reverse_kl"])
def test_three_reach_their_global_optimum(runs, s, name):
    """The KL, Pearson and reverse-KL f-GANs end at their divergence's global minimum."""
    fit, other = best_fit(s.mixture, name, s.starts), "kl" if name == "reverse_kl" else "reverse_kl"
    judge.conclusion(*ends_at(runs[name], fit))
    judge.control(f"the f-GAN of {DIVERGENCES[other].title}", *ends_at(runs[other], fit))


@claim.unverifiable("line.paper", reason="It compares with a table in another paper.")
def test_agrees_with_the_f_gan_paper():
    """These outcomes agree with an experiment in the f-GAN paper."""


@claim.exact("line.local", s=Start, fitting=Fitting)
@pytest.mark.parametrize("name", STALLING)
def test_exact_descent_stalls(s, fitting, name):
    """Exact descent on Hellinger, JS and the GAN objective ends in a wide minimum that is only local."""
    end = descent(s.mixture, name, s.start_mean, s.start_sd)
    judge.ordered([mass_near(end, part) for part in s.mixture.parts], ">", 0.1, "mass near each mode")
    narrow = mass_near(best_fit(s.mixture, name, fitting.starts), s.mixture.parts[1])
    judge.control("the global minimum", compare(narrow, ">", 0.1, "mass near the light mode", percent=True))
    judge.ordered(
        end.value, ">", best_fit(s.mixture, name, fitting.starts).value, "against the global minimum"
    )
    point = torch.tensor([end.mean, np.log(end.sd)])
    curvature = torch.linalg.eigvalsh(torch.autograd.functional.hessian(objective(s.mixture, name), point))
    judge.ordered(curvature, ">", 0, "curvature there")


@claim.trained("line.local", runs=MINIMAX)
@pytest.mark.parametrize("name", STALLING)
def test_three_stall_where_exact_descent_does(runs, name):
    """The Hellinger, JS and GAN runs end at the wide local minimum in which exact descent stalls."""
    s = runs[name].settings
    fit = descent(s.mixture, name, s.start_mean, s.start_sd)
    judge.conclusion(*ends_at(runs[name], fit))
    judge.control("the f-GAN of reverse KL", *ends_at(runs["reverse_kl"], fit))


@claim.identity("line.envelope", s=Bimodal)
@pytest.mark.parametrize("name", [name for name in DIVERGENCES if name != "tv"])
@given(mean=st.floats(-2, 2), sd=st.floats(0.9, 1.6))
def test_best_critic_gives_the_true_gradient(s, name, mean, sd):
    """Through the best critic, the minimax generator gets the gradient of the divergence itself."""
    f = DIVERGENCES[name]
    seen = through_critic(
        s.mixture, mean, sd, lambda logit: -f.conjugate(f.derivative(logit.clamp(-340, 340).exp()))
    )
    true = of_divergence(s.mixture, mean, sd, partial(quadrature.f_divergence, f))
    judge.equal(seen, true, "through the frozen critic")


@claim.trained("tv.diverges", run=MINIMAX["tv"], control=MINIMAX["js"])
def test_total_variation_diverges(run, control):
    """The total-variation f-GAN diverges: it ends at least twice as far from the data, in W1, as it began."""
    distance = objective(run.settings.mixture, "w1")
    w1 = np.vectorize(lambda mean, sd: float(distance(torch.tensor([mean, np.log(sd)]))))

    def diverges(run):
        first, last = w1(run["mean"][:, [0, -1]], run["sd"][:, [0, -1]]).T
        return compare(last, ">", 2 * first, "final W1 to the data, within |x| ≤ 20")

    judge.conclusion(diverges(run))
    judge.control("the f-GAN of JS", diverges(control))


@claim.trained("tv.saturates", run=MINIMAX["tv"], control=MINIMAX["js"])
def test_total_variation_critic_saturates(run, control):
    """The total-variation critic's tanh is saturated at most real and fake points, with under a hundredth of
    its slope."""

    def saturates(run):
        return compare(
            np.median(run["saturated"][:, 1:], 1),
            ">",
            0.5,
            "share of points at which it is saturated, over the run",
            percent=True,
        )

    judge.conclusion(saturates(run))
    judge.control("a tanh on the critic of JS", saturates(control))


@claim.identity("tv.critic")
@given(pair=pairs())
def test_total_variation_critic_is_a_step(pair):
    """The best total-variation critic is half the sign of p − q."""
    p, q = pair
    tv = DIVERGENCES["tv"]
    _, best = maximise(lambda t: p[:, None] * t - q[:, None] * tv.conjugate(t), *tv.domain)
    judge.equal(best * (p - q), (p / q - 1).sign() / 2 * (p - q), "searched critic, weighted by p − q")


@claim.trained("line.non_saturating", run=NON_SATURATING, control=MINIMAX["gan"], s=Fitting)
def test_non_saturating_gan_reaches_the_heavy_mode(run, control, s):
    """With the non-saturating loss, the GAN goes from the same start to the global minimum of JS."""
    fit = best_fit(s.mixture, "js", s.starts)
    judge.conclusion(*ends_at(run, fit))
    judge.control("the minimax loss", *ends_at(control, fit))
