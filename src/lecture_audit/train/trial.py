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
        """What the cache's key is made from."""
        details = self.experiment.cpu_path() if self.device == "cpu" else self.card
        return {
            "experiment": self.experiment.name,
            "settings": dataclasses.asdict(self.settings),
            "device": f"{self.device} {details}".strip(),
            "software": software(self.experiment.run, self.experiment.settings),
        }

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self.identity, sort_keys=True).encode()).hexdigest()[:24]

    @property
    def made_by(self) -> str:
        """What the survey's record of it is tied to: the settings and the code, and no library or device."""
        content = json.dumps([self.identity["settings"], self.identity["software"]["code"]], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    @cached_property
    def family(self) -> str:
        """What recipes must have in common to share a stack.

        They are arms of one study with the same code, and differ only in the settings named in `BY_ROW`.
        """
        by_row, experiment = getattr(self.settings, "BY_ROW", ()), self.experiment
        code = [experiment.study, experiment.run.__name__, experiment.settings.__name__]
        shared = {name: value for name, value in self.identity["settings"].items() if name not in by_row}
        return json.dumps(self.identity | {"experiment": code, "settings": shared}, sort_keys=True)


@dataclass(frozen=True, eq=False)
class Trial:
    """One recipe on one seed."""

    recipe: Recipe
    seed: int

    @property
    def id(self) -> TrialId:
        return self.recipe.key, self.seed


@dataclass(frozen=True, eq=False)
class Stack:
    """Trials of one family, which one call of their experiment's function trains."""

    trials: tuple[Trial, ...]

    @property
    def recipe(self) -> Recipe:
        return self.trials[0].recipe

    @property
    def names(self) -> list[str]:
        """The names of its experiments."""
        return list(dict.fromkeys(trial.recipe.experiment.name for trial in self.trials))

    @property
    def shares_card(self) -> bool:
        return self.recipe.device == "cuda" and self.recipe.experiment.shares_card

    @property
    def cost(self) -> float:
        return sum(trial.recipe.experiment.cost for trial in self.trials)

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
        on_card = group[0].recipe.device == "cuda"
        most = CUDA_STACK if on_card else min(trial.recipe.experiment.stack for trial in group)
        pieces = -(-len(group) // most)
        edges = [len(group) * piece // pieces for piece in range(pieces + 1)]
        stacks += [Stack(tuple(group[start:end])) for start, end in pairwise(edges)]
    return sorted(stacks, key=lambda stack: -stack.cost)
