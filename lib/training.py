"""The one training loop: players take turns, each descending its own loss with Adam."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam


@dataclass(frozen=True)
class Player:
    parameters: list[Tensor]
    loss: Callable[[], Tensor]  # one value per seed, on a fresh batch
    lr: float
    betas: tuple[float, float]
    turns: int = 1  # updates per step
    clip: float | None = None  # after each update, parameters are clipped to ±clip


def train(
    players: Sequence[Player], steps: int, watch: Callable[[], dict[str, Tensor]] = dict, every: int = 0
) -> dict[str, Tensor]:
    """Play `steps` rounds. Return what `watch` saw, as (seed, time, ...), and the "step" of each time.

    It looks at the start, after each `every` steps and at the end. Only the player on turn has
    gradients, so no loss needs a `detach`. Seeds share nothing: the gradient of the summed loss is
    each seed's own, and Adam works element by element.
    """
    optimisers = [_Optimiser(player) for player in players]
    # Once glibc has freed one large block it keeps smaller ones for reuse, instead of paying the
    # kernel for fresh pages at every step.
    torch.empty(31 << 20, dtype=torch.uint8, device="cpu")
    seen, times = [watch()], [0]
    for step in range(1, steps + 1):
        for optimiser in optimisers:
            optimiser.take_turns()
        if step == steps or (every and step % every == 0):
            seen.append(watch())
            times.append(step)
    history = {name: torch.stack([each[name] for each in seen], 1) for name in seen[0]}
    return history | {"step": torch.tensor(times).expand(len(players[0].parameters[0]), -1)}


class _Optimiser:
    """torch's fused Adam, called without the `Optimizer` class, which costs more than the update."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.first, self.second = ([torch.zeros_like(rows) for rows in player.parameters] for _ in range(2))
        self.counts = [torch.zeros((), device=rows.device, dtype=torch.float32) for rows in player.parameters]
        plain = {"eps": 1e-8, "weight_decay": 0, "amsgrad": False, "maximize": False, "fused": True}
        self.options: dict[str, Any] = {
            "lr": player.lr,
            "beta1": player.betas[0],
            "beta2": player.betas[1],
            **plain,
        }

    def take_turns(self) -> None:
        player = self.player
        for rows in player.parameters:
            rows.requires_grad_(True)
        for _ in range(player.turns):
            gradients = list(torch.autograd.grad(player.loss().sum(), player.parameters))
            with torch.no_grad():
                adam(player.parameters, gradients, self.first, self.second, [], self.counts, **self.options)
                if player.clip:
                    for rows in player.parameters:
                        rows.clamp_(-player.clip, player.clip)
        for rows in player.parameters:
            rows.requires_grad_(False)
