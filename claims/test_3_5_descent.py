"""§3.5: does an f-GAN minimise its divergence?"""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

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

claim = Claims("lecture10")
STALLING = ["hellinger", "js", "gan"]
SAME_OPTIMUM = POSITION.overridden("the claim says which optimum, and those lie over 1 apart", absolute=0.25)


def ends_at(run, fit):
    judge.conclusion(
        near(run.last("mean"), fit.mean, SAME_OPTIMUM, "final μ"),
        near(run.last("sd"), fit.sd, SAME_OPTIMUM, "final σ"),
    )


@claim.trained("line.global", runs=MINIMAX, s=Fitting)
@pytest.mark.parametrize("name", ["kl", "pearson", "reverse_kl"])
def test_three_reach_their_global_optimum(runs, s, name):
    """The KL, Pearson and reverse-KL f-GANs end at their divergence's global minimum."""
    ends_at(runs[name], best_fit(s.mixture, name, s.starts))


@claim.unverifiable("line.paper", reason="It compares with a table in another paper.")
def test_agrees_with_the_f_gan_paper():
    """These outcomes agree with an experiment in the f-GAN paper."""


@claim.exact("line.local", s=Start, fitting=Fitting)
@pytest.mark.parametrize("name", STALLING)
def test_exact_descent_stalls(s, fitting, name):
    """Exact descent on Hellinger, JS and the GAN objective ends in a wide minimum that is only local."""
    end = descent(s.mixture, name, s.start_mean, s.start_sd)
    judge.ordered([mass_near(end, part) for part in s.mixture.parts], ">", 0.1, "mass near each mode")
    judge.ordered(
        end.value, ">", best_fit(s.mixture, name, fitting.starts).value, "against the global minimum"
    )
    point = torch.tensor([end.mean, np.log(end.sd)])
    curvature = torch.linalg.eigvalsh(torch.autograd.functional.hessian(objective(s.mixture, name), point))
    judge.ordered(curvature, ">", 0, "curvature there")


@claim.trained("line.local", runs=MINIMAX)
@pytest.mark.parametrize("name", STALLING)
def test_three_stall_where_exact_descent_does(runs, name):
    """The Hellinger, JS and GAN runs end at that same wide local minimum."""
    s = runs[name].settings
    ends_at(runs[name], descent(s.mixture, name, s.start_mean, s.start_sd))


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


@claim.trained("tv.diverges", run=MINIMAX["tv"])
def test_total_variation_diverges(run):
    """The total-variation f-GAN diverges: it ends at least twice as far from the data, in W1, as it began."""
    w1 = np.vectorize(
        lambda mean, sd: float(objective(run.settings.mixture, "w1")(torch.tensor([mean, np.log(sd)])))
    )
    first, last = w1(run["mean"][:, [0, -1]], run["sd"][:, [0, -1]]).T
    judge.conclusion(compare(last, ">", 2 * first, "final W1 to the data, within |x| ≤ 20"))


@claim.identity("tv.critic")
@given(pair=pairs())
def test_total_variation_critic_is_a_step(pair):
    """The best total-variation critic is half the sign of p − q."""
    p, q = pair
    tv = DIVERGENCES["tv"]
    _, best = maximise(lambda t: p[:, None] * t - q[:, None] * tv.conjugate(t), *tv.domain)
    judge.equal(best * (p - q), (p / q - 1).sign() / 2 * (p - q), "searched critic, weighted by p − q")


@claim.trained("line.non_saturating", run=NON_SATURATING, s=Fitting)
def test_non_saturating_gan_reaches_the_heavy_mode(run, s):
    """With the non-saturating loss, the GAN goes from the same start to the global minimum of JS."""
    ends_at(run, best_fit(s.mixture, "js", s.starts))
