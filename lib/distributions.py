"""The toy distributions. Calling one draws points, as (coordinate, point)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from .stack import Stream, integers, normal, uniform


@dataclass(frozen=True)
class Mixture:
    """Gaussians on the line, each given as (weight, mean, sd)."""

    parts: tuple[tuple[float, float, float], ...]

    @classmethod
    def gaussian(cls, mean: float, sd: float) -> "Mixture":
        return cls(((1.0, mean, sd),))

    def __call__(self, n: int, generator: Stream) -> Tensor:
        z, u = normal(1)(n, generator), uniform(n, generator)
        x, below = z, 0.0
        for weight, mean, sd in self.parts:
            x = torch.where(u >= below, mean + sd * z, x)
            below += weight
        return x

    def log_density(self, x: Tensor) -> Tensor:
        parts = [math.log(weight) + log_normal(x, mean, sd) for weight, mean, sd in self.parts]
        return torch.stack(parts).logsumexp(0)

    def cdf(self, x: Tensor) -> Tensor:
        return torch.stack([w * torch.special.ndtr((x - mean) / sd) for w, mean, sd in self.parts]).sum(0)

    @property
    def mean(self) -> float:
        return sum(weight * mean for weight, mean, _ in self.parts)

    @property
    def sd(self) -> float:
        return math.sqrt(sum(weight * (sd**2 + (mean - self.mean) ** 2) for weight, mean, sd in self.parts))


def log_normal(x: Tensor, mean: Tensor | float, sd: Tensor | float) -> Tensor:
    log_sd = sd.log() if isinstance(sd, Tensor) else math.log(sd)
    return -(((x - mean) / sd) ** 2) / 2 - log_sd - math.log(2 * math.pi) / 2


@dataclass(frozen=True)
class Ring:
    """Equal Gaussians, evenly spaced on a circle."""

    modes: int
    radius: float
    sd: float

    def _centres(self, index: Tensor) -> Tensor:
        angle = index * (2 * math.pi / self.modes)
        return self.radius * torch.stack([angle.cos(), angle.sin()])

    def __call__(self, n: int, generator: Stream) -> Tensor:
        index = integers(self.modes)(n, generator)[0]
        return self._centres(index) + self.sd * normal(2)(n, generator)

    def _squared_distances(self, x: Tensor) -> Tensor:
        centres = self._centres(torch.arange(self.modes, device=x.device))
        return (x[..., None, :] - centres[..., None]).square().sum(-3)

    def log_density(self, x: Tensor) -> Tensor:
        nearness = (-self._squared_distances(x) / (2 * self.sd**2)).logsumexp(-2, keepdim=True)
        return nearness - math.log(2 * math.pi * self.sd**2 * self.modes)

    def mode(self, x: Tensor) -> Tensor:
        """The centre nearest to each point, as a one-hot vector. All NaN for a point that is NaN."""
        distances = self._squared_distances(x)
        return torch.zeros_like(distances).scatter(-2, distances.argmin(-2, keepdim=True), 1) + 0 * distances

    def shares(self, x: Tensor, reach: float) -> Tensor:
        """For each mode, the share of all points that lie nearest to it and within `reach` sds."""
        return (self.mode(x) * (self._squared_distances(x) < (reach * self.sd) ** 2)).mean(-1)


@dataclass(frozen=True)
class Moons:
    """Two interlocking unit half-circles about the origin, then turned, scaled and shifted."""

    noise: float
    degrees: float = 0.0
    scale: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)

    def place(self, x: Tensor) -> Tensor:
        """The map from the plain moons to these."""
        a, b = _turn(x, self.degrees)
        return torch.stack([self.scale * a + self.shift[0], self.scale * b + self.shift[1]], -2)

    def __call__(self, n: int, generator: Stream) -> Tensor:
        angle = math.pi * uniform(n, generator)
        side = 1 - 2 * (uniform(n, generator) < 0.5).float()
        upper = torch.cat([angle.cos() - 0.5, angle.sin() - 0.25])
        return self.place(side * upper + self.noise * normal(2)(n, generator))

    def distances(self, x: Tensor) -> Tensor:
        """The distance from each point to the upper and to the lower arc, as (..., arc, point)."""
        moved = torch.stack([x[..., 0, :] - self.shift[0], x[..., 1, :] - self.shift[1]], -2)
        a, b = _turn(moved / self.scale, -self.degrees)
        a, b = torch.stack([a, -a], -2) + 0.5, torch.stack([b, -b], -2) + 0.25
        return self.scale * torch.where(b >= 0, (a.hypot(b) - 1).abs(), (a.abs() - 1).hypot(b))

    def arc(self, x: Tensor) -> Tensor:
        """1 for a point nearer to the upper arc, −1 for the lower, NaN for NaN."""
        upper, lower = self.distances(x).unbind(-2)
        return (lower - upper).sign() + 0 * upper


def _turn(x: Tensor, degrees: float) -> tuple[Tensor, Tensor]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    a, b = x.unbind(-2)
    return cos * a - sin * b, sin * a + cos * b
