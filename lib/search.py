"""Optima found numerically, without any formula for them."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.integrate import solve_ivp
from torch import Tensor

FAR = 1e4  # stands for infinity at the end of an interval


def maximise(function: Callable[[Tensor], Tensor], low: float, high: float) -> tuple[Tensor, Tensor]:
    """The supremum of a one-peaked function on an interval, and where it is, by zooming in on a grid.

    The function gets candidates along the last axis, and may broadcast them to many problems.
    """
    fractions = torch.linspace(0, 1, 65, dtype=torch.float64)
    x = torch.linspace(max(low, -FAR), min(high, FAR), 65, dtype=torch.float64)
    for _ in range(12):
        values = function(x).nan_to_num(-torch.inf, torch.inf, -torch.inf)
        x, best = x.expand_as(values), values.argmax(-1, keepdim=True)
        top, where = values.gather(-1, best), x.gather(-1, best)
        x = torch.lerp(
            x.gather(-1, (best - 1).clamp(min=0)), x.gather(-1, (best + 1).clamp(max=64)), fractions
        )
    return top[..., 0], where[..., 0]


def gradient(function: Callable[[Tensor], Tensor], point: Sequence[float] | Tensor) -> Tensor:
    """The gradient at a point of the sum of the function's values."""
    x = torch.as_tensor(point, dtype=torch.float64).clone().requires_grad_()
    return torch.autograd.grad(function(x).sum(), x)[0]


def descend(function: Callable[[Tensor], Tensor], start: Sequence[float], time: float = 1e4) -> Tensor:
    """Where gradient descent with vanishing steps has come to by that time: it jumps no barrier."""

    def downhill(_: float, point: np.ndarray) -> np.ndarray:
        return -gradient(function, point.tolist()).numpy()

    path = solve_ivp(downhill, (0, time), list(start), "LSODA", rtol=1e-6, atol=1e-9)
    if not path.success:
        raise ArithmeticError(path.message)
    return torch.tensor(path.y[:, -1])
