"""An experiment with its settings filled in, on some seeds and one device."""

import dataclasses
import hashlib
import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from lecture_audit.settings import Experiment
from lecture_audit.train import code

CUDA_STACK = 64


@dataclass(frozen=True)
class Job:
    experiment: Experiment
    settings: Any
    seeds: tuple[int, ...]
    device: str

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Everything but the seed that decides a run's outcome."""
        return {
            "experiment": self.experiment.name,
            "settings": dataclasses.asdict(self.settings),
            "device": self.device,
            **software(self.experiment.run, self.experiment.settings),
        }

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self.identity, sort_keys=True).encode()).hexdigest()[:24]

    @property
    def cost(self) -> float:
        return self.experiment.cost * len(self.seeds)

    def on(self, seeds: Sequence[int]) -> "Job":
        return dataclasses.replace(self, seeds=tuple(seeds))

    def stacks(self) -> list["Job"]:
        """Cut evenly into pieces that fit one stack, so memory does not grow with the seeds."""
        size = CUDA_STACK if self.device == "cuda" else self.experiment.stack
        count, pieces = len(self.seeds), -(-len(self.seeds) // size)
        return [self.on(self.seeds[i * count // pieces : (i + 1) * count // pieces]) for i in range(pieces)]

    def __str__(self) -> str:
        return f"{self.experiment.name}, seeds {self.seeds[0]}–{self.seeds[-1]}"


def software(run: Callable[..., Any], settings: type) -> dict[str, str]:
    return {"code": code.digest(run, settings), "torch": version("torch").partition("+")[0]}


def train(
    run: Callable[..., Mapping[str, Any]], settings: Any, seeds: Sequence[int], device: str
) -> list[bytes]:
    """Each seed's arrays, as the bytes of an .npz file."""
    import torch

    torch.set_num_threads(1)
    # A stack of one is multiplied by other kernels, which round differently. So a lone seed gets a twin.
    stack = list(seeds) * (2 if len(seeds) == 1 else 1)
    arrays = {
        name: torch.as_tensor(each).detach().cpu().numpy()
        for name, each in run(settings, stack, device).items()
    }
    torch.cuda.empty_cache()
    if any(each.shape[:1] != (len(stack),) for each in arrays.values()):
        raise ValueError(f"{run.__name__} must return arrays with one row per seed")
    files = [io.BytesIO() for _ in seeds]
    for row, file in enumerate(files):
        np.savez(file, allow_pickle=False, **{name: each[row] for name, each in arrays.items()})
    return [file.getvalue() for file in files]
