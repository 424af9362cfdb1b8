"""§7 and §8. The summary in §9 repeats earlier statements, and is bound with them."""

import numpy as np
import torch

from fixtures.collapse import modes_covered
from fixtures.fgan_line import Start
from fixtures.fgan_ring import RING_FLOWS
from fixtures.frozen_critic import both_sides
from fixtures.gaussian_fits import Fitting, best_fit, descent
from fixtures.setups import OnRing
from lecture_audit import judge
from lecture_audit.claims import Claims, seed_dependent
from lecture_audit.judge import compare
from lib.stack import Stack
from lib.transport import w1_sliced

claim = Claims("lecture10")


@seed_dependent
@claim.illustrated(
    "summary.likelihood", seeking=RING_FLOWS["reverse_kl"], likelihood=RING_FLOWS["likelihood"]
)
def test_samples_and_likelihood(seeking, likelihood):
    """Good samples and high likelihood do not go together: on the ring, the reverse-KL flow has the better
    samples, and the worse likelihood."""
    good = [run.last("shares").sum(1) for run in (seeking, likelihood)]
    judge.conclusion(
        compare(good[0], ">", good[1], "share of good samples", to="maximum likelihood's", percent=True),
        compare(
            seeking.last("forward_kl"),
            ">",
            likelihood.last("forward_kl"),
            "forward KL",
            to="maximum likelihood's",
        ),
    )


@claim.exact("summary.nominal", s=Start, fitting=Fitting)
def test_objective_is_not_the_nominal_divergence(s, fitting):
    """A GAN often does not minimise its nominal divergence. The non-saturating loss has another gradient than
    JSD, and the minimax loss, which has the same, stops above JSD's minimum."""
    sides = both_sides(s.mixture, s.start_mean, s.start_sd)
    _, nominal = sides["minimax"]

    def departure(loss):
        return (sides[loss][0] - nominal).norm() / nominal.norm()

    what = "relative distance of the gradient from that of 2·JSD"
    judge.ordered(departure("non-saturating"), ">", 0.1, what)
    judge.control("the minimax loss", compare(departure("minimax"), ">", 0.1, what))
    stop, best = descent(s.mixture, "js", s.start_mean, s.start_sd), best_fit(s.mixture, "js", fitting.starts)
    judge.ordered(stop.value, ">", 1.01 * best.value, "JSD where descent stops, against 1% over its minimum")


@claim.exact("summary.blind_spots", s=OnRing)
def test_each_statistic_has_a_blind_spot(s):
    """Each sample statistic has a blind spot. The share of good samples misses a collapse, and the count of
    modes misses junk. Sliced W1 prefers a smeared ring to one that has more good samples but lacks a mode."""
    stack = Stack([0])
    real, other = (stack.draw(s.ring, 4000)[0] for _ in range(2))
    mode = s.ring.mode(other).argmax(0)

    def good(x):
        return s.ring.shares(x, 3)

    collapsed, junk = other[:, mode == 0], torch.cat([other[:, :1000], 10 * other[:, 1000:]], 1)
    judge.equal(
        good(collapsed).sum(), good(real).sum(), "good share of one mode", within=0.02, why="sampling"
    )
    judge.equal(modes_covered(good(junk).numpy()), s.modes, "modes covered, with three quarters of junk")
    smeared = other + s.sd * torch.as_tensor(np.random.default_rng(0).normal(size=other.shape)).float()
    lacking = torch.where(mode == 0, -other, other)
    judge.ordered(good(smeared).sum(), "<", good(lacking).sum(), "good share of the smeared ring")
    judge.ordered(w1_sliced(smeared, real), "<", w1_sliced(lacking, real), "its sliced W1")


@claim.unverifiable("outlook.papers", reason="It describes other papers.")
def test_later_work():
    """Later work uses these ideas in preference alignment, flow matching and diffusion."""
