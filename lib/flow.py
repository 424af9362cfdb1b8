"""The one flow: RealNVP in the plane, a separate copy for each seed of a stack."""

import math

import torch
from torch import Tensor

from .networks import MLP, Activation
from .stack import Stack


class Flow:
    """A chain of couplings, each mapping (a, b) to (b·exp(tanh s(a)) + t(a), a), with s = t = 0 at first."""

    def __init__(self, stack: Stack, couplings: int, hidden: list[int], activation: Activation) -> None:
        self.nets = [MLP(stack, [1, *hidden, 2], activation) for _ in range(couplings)]
        self.parameters = [net.parameters[0] for net in self.nets]
        for net in self.nets:
            net.weights[-1].zero_()
            net.biases[-1].zero_()

    def __call__(self, z: Tensor) -> Tensor:
        """The data points that these latent points map to."""
        a, b = z.split(1, 1)
        for net in self.nets:
            s, t = net(a).split(1, 1)
            a, b = torch.addcmul(t, b, s.tanh().exp()), a
        return torch.cat([a, b], 1)

    def inverse(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The latent points that these data points come from, with the log-determinant of that map."""
        a, b = x.split(1, 1)
        log_det = torch.zeros_like(a)
        for net in reversed(self.nets):
            s, t = net(b).split(1, 1)
            shrink = -s.tanh()
            a, b, log_det = b, (a - t) * shrink.exp(), log_det + shrink
        return torch.cat([a, b], 1), log_det

    def log_density(self, x: Tensor) -> Tensor:
        z, log_det = self.inverse(x)
        return log_det - z.square().sum(1, keepdim=True) / 2 - math.log(2 * math.pi)

    def double(self) -> "Flow":
        """Continue in float64, for evaluation."""
        for net in self.nets:
            net.load(net.parameters[0].detach().double())
        return self
