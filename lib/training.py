"""The one training loop: players take turns, each descending its own loss with Adam."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor
from torch.optim.adam import adam


@dataclass(frozen=True)
class Player:
    parameters: list[Tensor]
    loss: Callable[[], Tensor]  # one value per seed, on a fresh batch
    lr: float | list[float]  # A list has a value for each seed.
    betas: tuple[float, float] | list[tuple[float, float]]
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
    play_round = one_round(players)
    if players[0].parameters[0].is_cuda and os.environ.get("LECTURE_AUDIT_CUDA_GRAPHS"):
        play_round = _as_cuda_graph(play_round)
    # Once glibc has freed one large block it keeps smaller ones for reuse, instead of paying the
    # kernel for fresh pages at every step.
    torch.empty(31 << 20, dtype=torch.uint8, device="cpu")
    seen, times = [watch()], [0]
    for step in range(1, steps + 1):
        play_round()
        if step == steps or (every and step % every == 0):
            seen.append(watch())
            times.append(step)
    history = {name: torch.stack([each[name] for each in seen], 1) for name in seen[0]}
    return history | {"step": torch.tensor(times).expand(len(players[0].parameters[0]), -1)}


def one_round(players: Sequence[Player]) -> Callable[[], None]:
    """A function that gives every player its turns.

    All that it changes lies in tensors, which it updates in place. So with counted noise every round
    is the same list of kernels, and can be recorded once and replayed.
    """
    optimisers = [_Optimiser(player) for player in players]

    def play() -> None:
        for optimiser in optimisers:
            optimiser.take_turns()

    return play


def _as_cuda_graph(play_round: Callable[[], None]) -> Callable[[], None]:
    """The first three rounds warm up on a side stream, as capture requires. Later ones are replays."""
    graph, side, played = torch.cuda.CUDAGraph(), torch.cuda.Stream(), 0

    def play() -> None:
        nonlocal played
        played += 1
        if played <= 3:
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                play_round()
            torch.cuda.current_stream().wait_stream(side)
            return
        if played == 4:
            with torch.cuda.graph(graph):  # This records a round without running it.
                play_round()
        graph.replay()

    return play


class _Adam:
    """torch's fused Adam on some rows. The `Optimizer` class would cost more than the update."""

    def __init__(self, parameters: list[Tensor], rows: slice, lr: float, betas: tuple[float, float]) -> None:
        self.rows, self.lr, self.betas = rows, lr, betas
        self.parameters = [each.detach()[rows] for each in parameters]
        self.first, self.second = ([torch.zeros_like(each) for each in self.parameters] for _ in range(2))
        self.counts = [torch.zeros((), device=each.device, dtype=torch.float32) for each in parameters]

    def update(self, gradients: Sequence[Tensor]) -> None:
        adam(
            self.parameters,
            [each[self.rows] for each in gradients],
            self.first,
            self.second,
            [],
            self.counts,
            lr=self.lr,
            beta1=self.betas[0],
            beta2=self.betas[1],
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
            fused=True,
        )


class _Optimiser:
    """Neighbouring seeds with the same rate and betas are updated together."""

    def __init__(self, player: Player) -> None:
        self.player, self.adams, start = player, [], 0
        seeds = len(player.parameters[0])
        rates = player.lr if isinstance(player.lr, list) else [player.lr] * seeds
        betas = player.betas if isinstance(player.betas, list) else [player.betas] * seeds
        if not len(rates) == len(betas) == seeds:
            raise ValueError(f"a list of rates or betas needs a value for each of the {seeds} seeds")
        for options, alike in groupby(zip(rates, betas, strict=True)):
            end = start + len(list(alike))
            self.adams.append(_Adam(player.parameters, slice(start, end), *options))
            start = end

    def take_turns(self) -> None:
        player = self.player
        for rows in player.parameters:
            rows.requires_grad_(True)
        for _ in range(player.turns):
            gradients = torch.autograd.grad(player.loss().sum(), player.parameters)
            with torch.no_grad():
                for each in self.adams:
                    each.update(gradients)
                if player.clip:
                    for rows in player.parameters:
                        rows.clamp_(-player.clip, player.clip)
        for rows in player.parameters:
            rows.requires_grad_(False)
