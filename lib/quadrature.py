"""Integrals on the line, in float64, on one fine grid. All are differentiable."""

import torch
from torch import Tensor

from .divergences import Divergence

STEP = 0.005
GRID = torch.arange(-4000, 4001, dtype=torch.float64) * STEP


def integral(values: Tensor) -> Tensor:
    """The trapezoid rule, for integrands that have died out by ±20."""
    return values.sum(-1) * STEP


def log_ratio(log_p: Tensor, log_q: Tensor) -> Tensor:
    """log(p/q), capped so that the ratio's square is still finite."""
    return (log_p - log_q).clamp(-340, 340)


def f_divergence(divergence: Divergence, log_p: Tensor, log_q: Tensor) -> Tensor:
    """∫ q f(p/q), weighted by the larger density so that the other may underflow."""
    ratio = log_ratio(log_p, log_q)
    return integral((torch.maximum(log_p, log_q) - ratio.relu()).exp() * divergence.f(ratio.exp()))


def kl(log_p: Tensor, log_q: Tensor) -> Tensor:
    return integral(log_p.exp() * (log_p - log_q))


def jsd(log_p: Tensor, log_q: Tensor) -> Tensor:
    log_middle = torch.stack([log_p, log_q]).logsumexp(0) - torch.tensor(2.0, dtype=torch.float64).log()
    return (kl(log_p, log_middle) + kl(log_q, log_middle)) / 2


def w1(cdf_p: Tensor, cdf_q: Tensor) -> Tensor:
    """∫ |F_p − F_q|, with the corner cut off where the gap changes sign inside a cell."""
    left, right = (cdf_p - cdf_q)[:-1], (cdf_p - cdf_q)[1:]
    spread = (left.abs() + right.abs()).clamp(min=1e-150)
    return integral(torch.where(left * right < 0, (left**2 + right**2) / spread, spread) / 2)
