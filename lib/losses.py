"""The adversarial objectives. Each gives one value per seed."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus

from .divergences import Divergence
from .networks import MLP
from .stack import by_row, mean


def on_both(critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor) -> tuple[Tensor, ...]:
    """The critic's outputs on two batches of one size, from one pass."""
    return critic(torch.cat([real, fake], 2)).chunk(2, 2)


def f_bound(divergence: Divergence, on_real: Tensor, on_fake: Tensor) -> Tensor:
    """E_p[T] − E_q[f*(T)], with T = g(V)."""
    return mean(divergence.activation(on_real) - divergence.conjugate_of_activation(on_fake))


def f_generator_loss(divergence: Divergence, on_fake: Tensor) -> Tensor:
    """The generator's part of that bound: the minimax loss."""
    return -mean(divergence.conjugate_of_activation(on_fake))


def discriminator_loss(on_real: Tensor, on_fake: Tensor) -> Tensor:
    """−E_p[log D] − E_q[log(1 − D)], from logits."""
    return mean(softplus(-on_real) + softplus(on_fake))


def non_saturating_loss(on_fake: Tensor) -> Tensor:
    """−E_q[log D], from logits."""
    return mean(softplus(-on_fake))


def mean_gap(on_real: Tensor, on_fake: Tensor) -> Tensor:
    """E_p[D] − E_q[D]: a Wasserstein critic's estimate."""
    return mean(on_real - on_fake)


def norm_penalty(slope: Tensor, one_sided: bool | list[bool]) -> Tensor:
    """E[(‖slope‖ − 1)²], or only its part above 1. The floor keeps the gradient finite at 0."""
    excess = slope.square().sum(1, keepdim=True).clamp(min=1e-24).sqrt() - 1
    counted = by_row(one_sided, lambda above_only, each: each.relu() if above_only else each, excess)
    return mean(counted.square())


def penalised_loss(
    critic: MLP, real: Tensor, fake: Tensor, mix: Tensor, weight: float, one_sided: bool | list[bool]
) -> Tensor:
    """WGAN-GP's critic loss. `mix` holds one uniform weight per pair of points."""
    scores, slope = critic.output_and_slope(torch.cat([real, fake], 2), fake + mix * (real - fake))
    return weight * norm_penalty(slope, one_sided) - mean_gap(*scores.chunk(2, 2))


def cycle_loss(x: Tensor, back: Tensor) -> Tensor:
    """E‖back − x‖₁."""
    return (back - x).abs().sum(1).mean(1)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """−E[log Q(label)], for one-hot labels."""
    return -(logits.log_softmax(1) * labels).sum(1).mean(1)
