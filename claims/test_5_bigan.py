"""§5: inferring the latent."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fixtures.bigan import BIGAN, Data
from fixtures.chance import one_draw, two_batches
from fixtures.features import FEATURES
from fixtures.finite import exactly
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from lib.stack import distance

claim = Claims("lecture10")


@claim.trained("features.useful", run=FEATURES)
def test_discriminator_learns_useful_features(run):
    """A linear probe reads a point's mode better from a trained discriminator's last layer than from an
    untrained one's."""
    judge.conclusion(compare(run.last("error"), "<", run["error"][:, 0], "held-out squared error"))


@claim.identity("bigan.inversion")
@given(
    counts=st.lists(st.integers(0, 2), min_size=3, max_size=3).filter(any), order=st.permutations(range(3))
)
def test_equal_joints_make_inverses(counts, order):
    """If the two joint distributions are equal, E and G invert each other almost everywhere."""
    data = np.array(counts) / sum(counts)
    prior, maps = data[list(order)], np.eye(3)[list(product(range(3), repeat=3))]  # all 27 maps, as matrices
    encoded, generated = data[:, None] * maps, (prior[:, None] * maps).mT
    encoders, generators = (
        maps[each] for each in np.nonzero((encoded[:, None] == generated[None]).all((2, 3)))
    )
    judge.equal(np.einsum("x,nxz,nzx->n", data, encoders, generators), 1, "chance that G(E(x)) = x")
    judge.equal(np.einsum("z,nzx,nxz->n", prior, generators, encoders), 1, "chance that E(G(z)) = z")


@claim.trained(printed="bigan.same_mode", run=BIGAN)
def test_reconstructions_return_to_their_mode(printed, run):
    """The printed share of reconstructions G(E(x)) lands in the mode of x."""
    judge.trained(printed, run.last("same_mode"), LARGE_SHARE, "share in the same mode")


@finding("seed-dependent", correction="test_reconstructions_beat_chance")
@claim.trained("bigan.inverse", "bigan.setup", run=BIGAN)
def test_encoder_and_generator_are_roughly_inverse(run):
    """E and G are inverse, but only roughly: far above chance on the mode, yet off by more than a mode's
    σ."""
    judge.conclusion(
        compare(
            run.last("same_mode"),
            ">",
            4 / run.settings.modes,
            "share in the same mode, against four times chance",
        ),
        compare(run.last("error"), ">", run.settings.sd, "reconstruction error"),
    )


@claim.trained("bigan.inverse", run=BIGAN)
def test_reconstructions_beat_chance(run):
    """Reconstructions find their mode at over twice the chance rate, but on some seeds fewer than half do."""
    judge.conclusion(compare(run.last("same_mode"), ">", 2 / run.settings.modes, "share in the same mode"))


@claim.exact(printed="bigan.chance", s=Data)
def test_chance_of_the_same_mode(printed, s):
    """A random point lands in the same mode with the printed chance."""
    angles = (np.arange(360 * s.modes) + 0.5) * 2 * np.pi / (360 * s.modes)
    shares = s.ring.mode(exactly(np.array([np.cos(angles), np.sin(angles)]))).mean(1)
    judge.exact(printed, shares @ shares, "collision chance of the modes' sectors")


@claim.trained(printed="bigan.error", run=BIGAN)
def test_reconstruction_error(printed, run):
    """The reconstruction error is the printed one."""
    judge.trained(printed, run.last("error"), MAGNITUDE, "mean distance from x")


@finding("seed-dependent", correction="test_codes_miss_the_prior")
@claim.trained("bigan.narrow", run=BIGAN)
def test_codes_are_narrower_than_the_prior(run):
    """The codes E(x) are clearly narrower than the prior: their σ is over a tenth below one."""
    judge.conclusion(compare(run.last("code_sd"), "<", 0.9, "σ of the codes"))


@claim.trained("bigan.narrow", run=BIGAN)
def test_codes_miss_the_prior(run):
    """The codes' σ swings about the prior's, too narrow or too wide: late in training it is off by over a
    tenth."""
    late = run["code_sd"][:, -8:]
    judge.conclusion(compare(abs(late - 1).mean(1), ">", 0.1, "mean |σ − 1| over the last checkpoints"))


@claim.sampled(printed="bigan.random_error", s=Data)
def test_error_of_a_random_pairing(printed, s):
    """Pairing points at random gives the printed error; we take it to be from 4,000 pairs."""
    judge.sampled(printed, *one_draw(distance(*two_batches(s.ring, 4000, 50))), "mean distance")
