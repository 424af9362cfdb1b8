"""§5: inferring the latent."""

from itertools import product
from math import log, pi, sqrt

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.bigan import BIGAN, Data
from fixtures.chance import one_draw, random_flow, two_batches
from fixtures.features import FEATURES
from fixtures.finite import best_discriminator, exactly, masses, numbers
from lecture_audit import judge
from lecture_audit.claims import Claims, headline, seed_dependent
from lecture_audit.judge import compare
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from lib.stack import distance

claim = Claims("lecture10")


def round_trip(data):
    flow = random_flow(0)
    return torch.cat([flow(flow.inverse(points[None])[0]) for points in data])


@claim.identity("generator.not_invertible")
@given(data=masses(3), split=numbers(0.1, 0.9, 3))
def test_a_perfect_generator_need_not_be_invertible(data, split):
    """G need not be invertible: one that sends two latents to each x can fool the best discriminator."""
    prior, generator = torch.cat([data * split, data * (1 - split)]), torch.arange(6) % 3
    value, _ = best_discriminator(data, torch.bincount(generator, prior))
    judge.equal(value, -log(4), "the GAN's value, against its least")


@seed_dependent
@claim.illustrated("features.useful", run=FEATURES)
def test_discriminator_learns_useful_features(run):
    """A linear probe reads a point's mode from a trained discriminator's last layer with under half of the
    error that the raw coordinates give, and with less than an untrained layer gives."""
    limit = run["raw_error"] / 2
    judge.conclusion(
        compare(
            run.last("error"), "<", limit, "held-out squared error", to="half that of the raw coordinates"
        ),
        compare(
            run.last("error"),
            "<",
            run["error"][:, 0],
            "the trained layer's error",
            to="the untrained layer's",
        ),
    )
    judge.control(
        "another seed's raw x", compare(np.roll(run["raw_error"], 1), "<", limit, "held-out squared error")
    )


@claim.identity("bigan.joint")
@given(data=masses(3), order=st.permutations(range(3)))
def test_joint_samples_test_the_encoder(data, order):
    """A discriminator of joint samples (x, z) tests the encoder: beside a perfect G, the best one is fooled
    by the inverse of G, and by none of the other 26 encoders of three points."""
    maps = torch.eye(3, dtype=torch.float64)[list(product(range(3), repeat=3)),]  # all 27, as matrices
    generator = torch.eye(3, dtype=torch.float64)[list(order)]
    generated = (data[list(order), None] * generator).T  # x along the rows, and z along the columns
    values = exactly(
        [best_discriminator((data[:, None] * e).flatten(), generated.flatten())[0] for e in maps]
    )
    is_inverse = (maps == generator.T).all((1, 2))
    judge.equal(values[is_inverse], -log(4), "the GAN's value with the inverse of G, against its least")
    judge.ordered(values[~is_inverse], ">", -log(4), "the GAN's value with any other encoder")


@claim.identity("bigan.inversion", "goals.bigan")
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


@headline("BiGAN returns to the right mode")
@seed_dependent
@claim.trained("bigan.setup", printed="bigan.same_mode", run=BIGAN)
def test_reconstructions_return_to_their_mode(printed, run):
    """The printed share of reconstructions G(E(x)) lands in the mode of x."""
    judge.trained(printed, run.last("same_mode"), LARGE_SHARE, "share in the same mode")


@claim.trained("bigan.inverse", run=BIGAN)
def test_encoder_and_generator_are_roughly_inverse(run):
    """E and G are roughly inverse: most reconstructions G(E(x)) land in the mode of x, and E(G(z)) is under
    half as far from z as a second draw from the prior would be."""

    def inverse_at(checkpoint):
        two_draws_apart = sqrt(pi)  # on average, under N(0, I₂)
        return (
            compare(run["same_mode"][:, checkpoint], ">", 0.5, "share in the same mode", percent=True),
            compare(
                run["latent_error"][:, checkpoint], "<", two_draws_apart / 2, "distance of E(G(z)) from z"
            ),
        )

    judge.conclusion(*inverse_at(-1))
    judge.control("before training", *inverse_at(0))


@claim.trained("bigan.within_mode", run=BIGAN)
def test_place_within_the_mode_is_lost(run):
    """The place within a mode is not recovered: even reconstructions in the right mode are off by over half
    of its σ."""
    ring, data = run.settings.ring, torch.tensor(run["data"])

    def lost(back):
        in_its_mode = (ring.mode(data) * ring.mode(back)).sum(1)
        error = (in_its_mode * (data - back).norm(dim=1)).sum(1) / in_its_mode.sum(1)
        return compare(error, ">", ring.sd / 2, "mean distance from x of those in the right mode")

    judge.conclusion(lost(torch.tensor(run["back"])))
    judge.control("a flow's round trip", lost(round_trip(data)))


@claim.exact(printed="bigan.chance", s=Data)
def test_chance_of_the_same_mode(printed, s):
    """A random point lands in the same mode with the printed chance."""
    angles = (np.arange(360 * s.modes) + 0.5) * 2 * np.pi / (360 * s.modes)
    shares = s.ring.mode(exactly(np.array([np.cos(angles), np.sin(angles)]))).mean(1)
    judge.exact(printed, shares @ shares, "collision chance of the modes' sectors")


@claim.trained(printed="bigan.error", run=BIGAN)
def test_reconstruction_error(printed, run):
    """BiGAN's reconstruction error is the printed one."""
    judge.trained(printed, run.last("error"), MAGNITUDE, "mean distance from x")


@claim.trained("bigan.narrow", run=BIGAN)
def test_codes_are_narrower_than_the_prior(run):
    """In the lecture's run, the codes E(x) are clearly narrower than the prior: their σ is over a tenth below
    one."""
    judge.sometimes(compare(run.last("code_sd"), "<", 0.9, "σ of the codes"))
    prior = np.random.default_rng(0).normal(size=(len(run.seeds), run.settings.points))
    judge.control("samples of the prior", compare(prior.std(1), "<", 0.9, "σ of the codes"))


@claim.trained("bigan.loosest", run=BIGAN)
def test_inference_is_looser_than_a_flows(run):
    """BiGAN's inference is looser than a flow's, which is exact."""
    data = torch.tensor(run["data"])
    judge.conclusion(
        compare(
            run.last("error"), ">", distance(round_trip(data), data), "reconstruction error", to="a flow's"
        )
    )


@claim.unverifiable("bigan.vae", reason="The lecture describes no VAE, and the answer hangs on its settings.")
def test_inference_is_looser_than_a_vaes():
    """BiGAN's inference is looser than a VAE's."""


@claim.sampled(printed="bigan.random_error", s=Data)
def test_error_of_a_random_pairing(printed, s):
    """Pairing points at random gives the printed error; we take it to be from 4,000 pairs."""
    judge.sampled(printed, *one_draw(distance(*two_batches(s.ring, 4000, 50))), "mean distance")
