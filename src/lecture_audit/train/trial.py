"""What gets trained. A trial is one experiment's settings on one seed; a stack is trials trained at once."""

import dataclasses
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from lecture_audit.settings import Experiment
from lecture_audit.train.code import software

CUDA_STACK = 64

TrialId = tuple[str, int]  # the recipe's key, and the seed


@dataclass(frozen=True, eq=False)
class Recipe:
    """Everything but the seed that decides a trial's outcome."""

    experiment: Experiment
    settings: Any
    device: str
    card: str = ""  # on CUDA: what else decides how the card rounds

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {
            "experiment": self.experiment.name,
            "settings": dataclasses.asdict(self.settings),
            "device": f"{self.device} {self.card}".strip(),
            "software": software(self.experiment.run, self.experiment.settings),
        }

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self.identity, sort_keys=True).encode()).hexdigest()[:24]

    @cached_property
    def family(self) -> str:
        """Recipes of one family may share a stack. They differ only in the settings named in `BY_ROW`."""
        by_row = getattr(self.settings, "BY_ROW", ())
        shared = {name: value for name, value in self.identity["settings"].items() if name not in by_row}
        return json.dumps(self.identity | {"settings": shared}, sort_keys=True)


@dataclass(frozen=True, eq=False)
class Trial:
    recipe: Recipe
    seed: int

    @property
    def id(self) -> TrialId:
        return self.recipe.key, self.seed


@dataclass(frozen=True, eq=False)
class Stack:
    trials: tuple[Trial, ...]

    @property
    def recipe(self) -> Recipe:
        return self.trials[0].recipe

    @property
    def cost(self) -> float:
        return self.recipe.experiment.cost * len(self.trials)

    @property
    def rows(self) -> list[Trial]:
        """The trials, with the last one repeated where a seed's values would depend on the stack's size.

        A CPU multiplies a stack of one by other kernels, which round differently. A card chooses its
        kernels by the size, so there every stack is as wide as the widest.
        """
        least = CUDA_STACK if self.recipe.device == "cuda" else 2
        return [*self.trials, *self.trials[-1:] * (least - len(self.trials))]


def stacks_of(trials: Iterable[Trial]) -> list[Stack]:
    """The trials in even stacks of limited size, so that memory does not grow. The costliest comes first."""
    groups: dict[str, list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda each: each.id):
        groups[trial.recipe.family].append(trial)
    stacks = []
    for group in groups.values():
        recipe = group[0].recipe
        most = CUDA_STACK if recipe.device == "cuda" else recipe.experiment.stack
        pieces = -(-len(group) // most)
        edges = [len(group) * piece // pieces for piece in range(pieces + 1)]
        stacks += [Stack(tuple(group[start:end])) for start, end in pairwise(edges)]
    return sorted(stacks, key=lambda stack: -stack.cost)
