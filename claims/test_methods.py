"""Our experiments use the lecture's own methods.

Where the lecture defines a loss or a step of training, a claim here sets the code that our experiments train
with against that definition, written out afresh. A fault in that code then fails the audit at once.
These claims are about our code, so they confirm nothing in the text.
"""

from dataclasses import dataclass
from itertools import islice

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cityblock
from torch.nn.functional import linear, silu

from fixtures.case_names import CASE_NAMES
from fixtures.finite import exactly, gan_value, numbers
from fixtures.setups import Penalty, stacks
from lecture_audit import judge
from lecture_audit.claims import Claims
from lecture_audit.settings import stated
from lib import losses
from lib.divergences import DIVERGENCES
from lib.networks import MLP
from lib.search import gradient
from lib.stack import BLOCK, Stack, normal, uniform
from lib.training import Player, train

claim = Claims("lecture10", CASE_NAMES)
OUTPUTS = numbers(-6, 6, 1, 1, 4)  # what a network gives on four points
POINTS = numbers(-3, 3, 1, 2, 4)  # four points of the plane


@dataclass(frozen=True, kw_only=True)
class Turns:
    turns: int = stated("lecture10:collapse.many_turns", within=(1, 50))


def climbing(weights, **options):
    """Give a player whose loss has a constant slope, so that each of Adam's updates adds 0.01 to a weight."""
    return Player([weights], lambda: -weights.sum(1), 0.01, (0.5, 0.999), **options)


def plain_critic(weights, x):
    """Give the output at the points x of a network with three SiLU units, in plain torch."""
    first, bias, last, offset = weights[:13].split([6, 3, 3, 1])
    return silu(linear(x, first.view(3, 2), bias)) @ last + offset


@claim.illustrated("gan.value")
@given(on_real=OUTPUTS, on_fake=OUTPUTS)
def test_discriminator_maximises_the_value(on_real, on_fake):
    """The discriminator maximises V: the loss that ours descends is −V on a batch."""
    real, fake = torch.eye(2, dtype=torch.float64).repeat_interleave(4, 1) / 4
    value = gan_value(real, fake, torch.cat([on_real, on_fake], 2).sigmoid())
    judge.equal(losses.discriminator_loss(on_real, on_fake), -value, "our discriminator's loss against −V")


@claim.illustrated("fgan.game", "line.minimax")
@pytest.mark.parametrize("f", DIVERGENCES.values(), ids=DIVERGENCES)
@given(on_real=OUTPUTS, on_fake=OUTPUTS)
def test_f_gan_plays_for_the_bound(f, on_real, on_fake):
    """An f-GAN's two networks play for F = E_p[T] − E_q[f*(T)], with T = g(V). So do ours."""
    of_real, of_fake = f.activation(on_real).mean(), -f.conjugate(f.activation(on_fake)).mean()
    judge.equal(losses.f_bound(f, on_real, on_fake), of_real + of_fake, "our critic's objective against F")
    judge.equal(losses.f_generator_loss(f, on_fake), of_fake, "our generator's loss against its part of F")


@claim.illustrated("wgan.penalty", s=Penalty)
@given(real=POINTS, fake=POINTS, seed=st.integers(0, 999))
def test_critic_descends_the_penalised_loss(s, real, fake, seed):
    """WGAN-GP's critic raises its gap in means, less λ(‖∇D‖ − 1)² at a random point on the line from each
    fake sample to a real one. So does ours."""
    stack = Stack([seed])
    critic, mix = MLP(stack, [2, 3, 1], "silu"), stack.draw(uniform, 4).double()
    weights = critic.parameters[0].double().requires_grad_()
    critic.load(weights)
    ours = losses.penalised_loss(critic, real, fake, mix, s.penalty_weight, one_sided=False)

    between = torch.lerp(fake, real, mix)[0].T.requires_grad_()
    (slope,) = torch.autograd.grad(plain_critic(weights[0], between).sum(), between, create_graph=True)
    gap = plain_critic(weights[0], real[0].T).mean() - plain_critic(weights[0], fake[0].T).mean()
    printed = s.penalty_weight * (slope.norm(dim=1) - 1).square().mean() - gap

    judge.ordered((mix - 0.5).abs(), "<=", 0.5, "distance of a point from the middle of its line, in lengths")
    judge.equal(ours.detach(), printed.detach(), "our critic's loss against the formula")
    judge.equal(*(torch.autograd.grad(each, weights)[0] for each in (ours, printed)), "its gradient")


@claim.illustrated("one_sided.close")
@given(size=st.floats(0, 3), angle=numbers(0, 6.3, 1))
def test_one_sided_penalty_spares_small_slopes(size, angle):
    """The one-sided penalty counts only the part of a slope above one. So does ours, even for a flat
    critic."""
    slope, excess = size * torch.cat([angle.cos(), angle.sin()]).view(1, 2, 1), max(size - 1, 0)
    judge.equal(losses.norm_penalty(slope, True), excess**2, "our penalty against the squared excess")
    push = gradient(lambda slope: losses.norm_penalty(slope, True), slope).norm()
    judge.equal(push, 2 * excess, "size of its gradient, against twice the excess")


@claim.illustrated("wgan.penalty")
@given(start=numbers(-1, 1, 1, 4), clip=st.floats(0.005, 0.5))
def test_weights_are_clipped_after_an_update(start, clip):
    """Weight clipping cuts every weight back to [−c, c] after an update. So does our training loop."""
    weights = start.clone()
    train([climbing(weights, clip=clip)], steps=1)
    expected = (start + 0.01).clamp(-clip, clip)
    judge.equal(weights, expected, "our weights after one update", within=1e-6, why="Adam's ε")


@claim.illustrated("collapse.many", s=Turns)
def test_critic_takes_several_updates_in_a_step(s):
    """The discriminator is updated the printed number of times for each update of the generator. So is
    ours."""
    critic, generator = exactly([[0.0]]), exactly([[0.0]])
    train([climbing(critic, turns=s.turns), climbing(generator)], steps=3)
    judge.equal(
        critic / generator,
        s.turns,
        "updates of our critic for each of the generator",
        within=1e-6,
        why="Adam's ε",
    )


@claim.illustrated("cycle.loss")
@given(x=POINTS, back=POINTS)
def test_cycle_loss_is_the_mean_l1_distance(x, back):
    """A cycle term is the mean ℓ₁ distance between a point and its round trip. So is ours."""
    distances = exactly([cityblock(*ends) for ends in zip(x[0].T, back[0].T, strict=True)])
    judge.equal(losses.cycle_loss(x, back), distances.mean(), "our cycle loss against the mean ℓ₁ distance")


def test_no_noise_is_used_twice():
    """Counting seeds is evidence only if no two seeds, steps, or training and measuring share their noise.

    No text says so, and so this is a plain test and no claim.
    """
    streams = [stack.batches(normal(1), 8) for stack in stacks([0, 1], "cpu")]
    batches = torch.cat([batch for stream in streams for batch in islice(stream, 3 * BLOCK)])
    assert len(batches.unique(dim=0)) == len(batches)
