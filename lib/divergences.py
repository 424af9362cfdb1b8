"""Seven f-divergences, D_f(p, q) = E_q[f(p/q)], after Nowozin, Cseke and Tomioka (2016)."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, log

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

Function = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Divergence:
    title: str
    formula: str  # of f, for tables
    f: Function
    derivative: Function
    conjugate: Function  # f*(t) = sup_u (ut − f(u))
    domain: tuple[float, float]  # of the conjugate
    activation: Function  # g, from a network's output into that domain
    conjugate_of_activation: Function  # f*(g(v)), in a form that keeps its digits in float32

    def between(self, p: Tensor, q: Tensor) -> Tensor:
        """D_f for positive masses along the last axis."""
        return (q * self.f(p / q)).sum(-1)

    def bound(self, p: Tensor, q: Tensor, critic: Tensor) -> Tensor:
        """E_p[T] − E_q[f*(T)] for masses and critic values along the last axis."""
        return (p * critic - q * self.conjugate(critic)).sum(-1)


def _gan_f(u: Tensor) -> Tensor:
    """u log u − (u + 1) log(u + 1), without cancellation at large u."""
    return -u * torch.log1p(1 / u) - torch.log1p(u)


DIVERGENCES = {
    "kl": Divergence(
        title="KL",
        formula="u log u",
        f=lambda u: torch.xlogy(u, u),
        derivative=lambda u: 1 + u.log(),
        conjugate=lambda t: (t - 1).exp(),
        domain=(-inf, inf),
        activation=lambda v: v,
        conjugate_of_activation=lambda v: (v - 1).exp(),
    ),
    "reverse_kl": Divergence(
        title="Reverse KL",
        formula="−log u",
        f=lambda u: -u.log(),
        derivative=lambda u: -1 / u,
        conjugate=lambda t: -1 - (-t).log(),
        domain=(-inf, 0),
        activation=lambda v: -(-v).exp(),
        conjugate_of_activation=lambda v: v - 1,
    ),
    # The conjugate is that of f over all real u. Over u ≥ 0 alone it would be −1 for t < −2.
    "pearson": Divergence(
        title="Pearson χ²",
        formula="(u − 1)²",
        f=lambda u: (u - 1) ** 2,
        derivative=lambda u: 2 * (u - 1),
        conjugate=lambda t: t**2 / 4 + t,
        domain=(-inf, inf),
        activation=lambda v: v,
        conjugate_of_activation=lambda v: v * v / 4 + v,
    ),
    "hellinger": Divergence(
        title="Squared Hellinger",
        formula="(√u − 1)²",
        f=lambda u: (u.sqrt() - 1) ** 2,
        derivative=lambda u: 1 - u.rsqrt(),
        conjugate=lambda t: t / (1 - t),
        domain=(-inf, 1),
        activation=lambda v: -(-v).expm1(),
        conjugate_of_activation=lambda v: v.expm1(),
    ),
    # This generator gives twice the Jensen–Shannon divergence.
    "js": Divergence(
        title="Jensen–Shannon (×2)",
        formula="u log u − (u + 1) log((u + 1)/2)",
        f=lambda u: _gan_f(u) + (u + 1) * log(2),
        derivative=lambda u: log(2) - torch.log1p(1 / u),
        conjugate=lambda t: -(2 - t.exp()).log(),
        domain=(-inf, log(2)),
        activation=lambda v: log(2) + logsigmoid(v),
        conjugate_of_activation=lambda v: -logsigmoid(-v) - log(2),
    ),
    "gan": Divergence(
        title="GAN",
        formula="u log u − (u + 1) log(u + 1)",
        f=_gan_f,
        derivative=lambda u: -torch.log1p(1 / u),
        conjugate=lambda t: -(-t.expm1()).log(),
        domain=(-inf, 0),
        activation=logsigmoid,
        conjugate_of_activation=lambda v: -logsigmoid(-v),
    ),
    "tv": Divergence(
        title="Total variation",
        formula="|u − 1| / 2",
        f=lambda u: (u - 1).abs() / 2,
        derivative=lambda u: (u - 1).sign() / 2,
        conjugate=lambda t: t,
        domain=(-0.5, 0.5),
        activation=lambda v: v.tanh() / 2,
        conjugate_of_activation=lambda v: v.tanh() / 2,
    ),
}
