"""Several seeds side by side. Every tensor of points has the shape (seed, coordinate, point)."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

Sampler = Callable[[int, torch.Generator], Tensor]  # n points of one seed, as (coordinate, point)

BLOCK = 32  # batches drawn at a time


class Stack:
    """One random stream per seed. Stacks of another `purpose` are independent of it."""

    def __init__(self, seeds: Sequence[int], device: str = "cpu", purpose: int = 0) -> None:
        states = [int(np.random.SeedSequence([seed, purpose]).generate_state(1)[0]) for seed in seeds]
        self.generators = [torch.Generator(device).manual_seed(state) for state in states]

    def draw(self, sampler: Sampler, n: int) -> Tensor:
        return torch.stack([sampler(n, generator) for generator in self.generators])

    def batches(self, sampler: Sampler, size: int) -> Iterator[Tensor]:
        """Fresh batches without end."""
        while True:
            yield from self.draw(sampler, BLOCK * size).unflatten(2, (BLOCK, size)).unbind(2)


def normal(dimensions: int) -> Sampler:
    return lambda n, generator: torch.randn(dimensions, n, generator=generator, device=generator.device)


def uniform(n: int, generator: torch.Generator) -> Tensor:
    return torch.rand(1, n, generator=generator, device=generator.device)


def one_hot(classes: int) -> Sampler:
    def sample(n: int, generator: torch.Generator) -> Tensor:
        labels = torch.randint(classes, (1, n), generator=generator, device=generator.device)
        return (labels == torch.arange(classes, device=generator.device)[:, None]).float()

    return sample


def mean(values: Tensor) -> Tensor:
    """Each seed's mean."""
    return values.mean((1, 2))


def distance(x: Tensor, y: Tensor) -> Tensor:
    """Each seed's mean Euclidean distance between paired points."""
    return (x - y).square().sum(1).sqrt().mean(1)
