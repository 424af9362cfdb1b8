"""Several seeds side by side. Every tensor of points has the shape (seed, coordinate, point).

A sampler draws n points from a stream, as (coordinate, point). It takes all its randomness from `normal`,
`uniform` and `integers`, and makes each point apart from the others. It then works on any stream.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

BLOCK = 32  # batches that one of torch's generators draws at a time

# The constants of SplitMix64 (Steele, Lea and Flood 2014), as signed integers.
_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_MIXERS = ((30, 0xBF58476D1CE4E5B9 - 2**64), (27, 0x94D049BB133111EB - 2**64))


class CountedStream:
    """The streams of several seeds, drawn at once. A seed's k-th number is a hash of its key and k.

    So a draw takes the same few kernels for any number of seeds, and its only state is a tensor.
    """

    def __init__(self, keys: Sequence[int], device: str) -> None:
        self.states = torch.tensor(keys, dtype=torch.int64, device=device)[:, None]

    def bits(self, rows: int, n: int) -> Tensor:
        """Numbers of 23 random bits, as (row, point). The seeds take equal shares of the points in turn."""
        count = rows * n // len(self.states)
        steps = torch.arange(1, count + 1, device=self.states.device) * _GAMMA
        x = self.states + steps
        self.states += steps[-1:]
        for shift, factor in _MIXERS:
            x = (x ^ ((x >> shift) & (2 ** (64 - shift) - 1))) * factor
        return ((x >> 41) & (2**23 - 1)).unflatten(1, (rows, -1)).transpose(0, 1).flatten(1)


Stream = torch.Generator | CountedStream
Sampler = Callable[[int, Stream], Tensor]


def counts_noise(device: str) -> bool:
    """Whether a device uses one `CountedStream`, as suits a card, or a torch generator for each seed."""
    return device != "cpu"


class Stack:
    """The random streams of some seeds. Stacks of another `purpose` are independent of it."""

    def __init__(self, seeds: Sequence[int], device: str = "cpu", purpose: int = 0) -> None:
        self.size, self.device = len(seeds), device
        keys = [int(np.random.SeedSequence([seed, purpose]).generate_state(1)[0]) for seed in seeds]
        self.counted = CountedStream(keys, device) if counts_noise(device) else None
        self.generators = [] if self.counted else [torch.Generator(device).manual_seed(key) for key in keys]

    def draw(self, sampler: Sampler, n: int) -> Tensor:
        """n points for each seed."""
        if self.counted:
            return (
                sampler(self.size * n, self.counted).unflatten(1, (self.size, n)).movedim(1, 0).contiguous()
            )
        return torch.stack([sampler(n, generator) for generator in self.generators])

    def batches(self, sampler: Sampler, size: int) -> Iterator[Tensor]:
        """Fresh batches without end. From a counted stream each is drawn when it is asked for."""
        while True:
            if self.counted:
                yield self.draw(sampler, size)
            else:
                blocks = [sampler(BLOCK * size, each).unflatten(1, (BLOCK, size)) for each in self.generators]
                yield from torch.stack([block.transpose(0, 1) for block in blocks], 1).unbind()


def _inside_unit_interval(bits: Tensor) -> Tensor:
    return (bits + 0.5) / 2**23


def normal(dimensions: int) -> Sampler:
    def sample(n: int, stream: Stream) -> Tensor:
        if isinstance(stream, torch.Generator):
            return torch.randn(dimensions, n, generator=stream, device=stream.device)
        if not dimensions:
            return torch.empty(0, n, device=stream.states.device)
        return torch.special.ndtri(_inside_unit_interval(stream.bits(dimensions, n)))

    return sample


def uniform(n: int, stream: Stream) -> Tensor:
    if isinstance(stream, torch.Generator):
        return torch.rand(1, n, generator=stream, device=stream.device)
    return _inside_unit_interval(stream.bits(1, n))


def integers(below: int) -> Sampler:
    def sample(n: int, stream: Stream) -> Tensor:
        if isinstance(stream, torch.Generator):
            return torch.randint(below, (1, n), generator=stream, device=stream.device)
        return stream.bits(1, n) * below >> 23

    return sample


def one_hot(classes: int) -> Sampler:
    def sample(n: int, stream: Stream) -> Tensor:
        labels = integers(classes)(n, stream)
        return (labels == torch.arange(classes, device=labels.device)[:, None]).float()

    return sample


def by_row(setting: Any, function: Callable[..., Tensor], *tensors: Tensor) -> Tensor:
    """`function(setting, *tensors)`, where the setting may be a list with a value for each seed."""
    if not isinstance(setting, list):
        return function(setting, *tensors)
    runs = [(value, len(list(alike))) for value, alike in groupby(setting)]
    parts = [each.split([length for _, length in runs]) for each in tensors]
    return torch.cat([function(value, *rows) for (value, _), *rows in zip(runs, *parts, strict=True)])


def mean(values: Tensor) -> Tensor:
    """Each seed's mean."""
    return values.mean((1, 2))


def distance(x: Tensor, y: Tensor) -> Tensor:
    """Each seed's mean Euclidean distance between paired points."""
    return (x - y).square().sum(1).sqrt().mean(1)
