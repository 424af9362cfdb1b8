"""The Wasserstein-1 distance: by sorting, by slicing, and as two linear programmes."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import linprog
from torch import Tensor

Array = NDArray[np.float64]


def _sorted(values: Tensor) -> Tensor:
    """The values in order along the last axis. numpy sorts several times faster, where it can be used."""
    if values.is_cpu and not values.requires_grad:
        return torch.from_numpy(np.sort(values.numpy()))
    return values.sort().values


def w1_sorted(x: Tensor, y: Tensor) -> Tensor:
    """The W1 between equally many points on a line, along the last axis."""
    return (_sorted(x) - _sorted(y)).abs().mean(-1)


def w1_sliced(x: Tensor, y: Tensor, directions: int = 32) -> Tensor:
    """The mean W1 of plane points, (..., 2, n), projected on evenly spaced directions."""
    angle = torch.arange(directions, device=x.device, dtype=x.dtype)[:, None] * (math.pi / directions)
    x, y = (angle.cos() * each[..., :1, :] + angle.sin() * each[..., 1:, :] for each in (x, y))
    return w1_sorted(x, y).mean(-1)


def _minimum(cost: Array, **constraints: object) -> tuple[float, Array]:
    exactly = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    result = linprog(cost, options=exactly, **constraints)
    if not result.success:
        raise ArithmeticError(result.message)
    return result.fun, result.x


def cheapest_plan(p: Array, q: Array, cost: Array) -> float:
    """The primal: the least expected cost over couplings of the masses p and q."""
    rows, columns = np.kron(np.eye(len(p)), np.ones(len(q))), np.kron(np.ones(len(p)), np.eye(len(q)))
    return _minimum(cost.ravel(), A_eq=np.vstack([rows, columns[:-1]]), b_eq=np.concatenate([p, q[:-1]]))[0]


def best_critic(p: Array, q: Array, cost: Array) -> tuple[float, Array]:
    """The dual: the largest E_p f − E_q f with f(i) − f(j) ≤ cost(i, j), and that f."""
    eye = np.eye(len(p))
    differences = (eye[:, None] - eye[None]).reshape(-1, len(p))
    bounds = [(0, 0)] + [(None, None)] * (len(p) - 1)
    value, critic = _minimum(q - p, A_ub=differences, b_ub=cost.ravel(), bounds=bounds)
    return -value, critic
