"""The one training loop: players take turns, each descending its own loss with Adam."""

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

_RECORDING = threading.Lock()  # A process records one CUDA graph at a time.
# Adam moves a parameter by a good part of its rate. On average that part is still about a hundredth for a
# discriminator that has long since won, and it falls below this only when a player has seized up.
FROZEN_BELOW = 1e-3


@dataclass(frozen=True)
class Player:
    """Some parameters, and the loss that they descend."""

    parameters: list[Tensor]
    loss: Callable[[], Tensor]  # one value per seed, on a fresh batch
    lr: float | list[float]  # A list has a value for each seed.
    betas: tuple[float, float] | list[tuple[float, float]]
    turns: int = 1  # updates per step
    clip: float | None = None  # after each update, parameters are clipped to ±clip
    # Whether `loss` is the same work on tensors at every call: it keeps no count in Python, and takes its
    # batches from a `Stack`. A card then records one round and replays it, which is several times as fast.
    replayable: bool = False
    gradient_limit: float | list[float | None] | None = None  # A longer gradient is scaled down to this norm.


def train(
    players: Sequence[Player], steps: int, watch: Callable[[], dict[str, Tensor]] = dict, every: int = 0
) -> dict[str, Tensor]:
    """Play `steps` rounds. Return what `watch` saw, as (seed, time, ...), and the "step" of each time.

    It looks at the start, after each `every` steps and at the end. Only the player on turn has
    gradients, so no loss needs a `detach`. Seeds share nothing: the gradient of the summed loss is
    each seed's own, and Adam works element by element.

    "frozen" is 1 for each seed on which a player has stopped moving by the end, and 0 for the others.
    """
    can_replay = players[0].parameters[0].is_cuda and all(player.replayable for player in players)
    # Once glibc has freed one large block it keeps smaller ones for reuse, instead of paying the
    # kernel for fresh pages at every step.
    torch.empty(31 << 20, dtype=torch.uint8, device="cpu")
    game, seen, times = Game(players), [watch()], [0]
    with closing((_replayed if can_replay else _played)(game.play_round)) as rounds:
        for step in range(1, steps + 1):
            next(rounds)
            if step == steps or (every and step % every == 0):
                seen.append(watch())
                times.append(step)
    history = {name: torch.stack([each[name] for each in seen], 1) for name in seen[0]}
    frozen = game.frozen()
    return history | {"step": torch.tensor(times).expand(len(frozen), -1), "frozen": frozen.float()}


class Game:
    """Some players, with the state of their optimisers."""

    def __init__(self, players: Sequence[Player]) -> None:
        self.optimisers = [_Optimiser(player) for player in players]

    def play_round(self) -> None:
        """Give every player its turns.

        All that this changes lies in tensors, which it updates in place. So with counted noise every round
        is the same list of kernels, and can be recorded once and replayed.
        """
        with torch.autograd.set_multithreading_enabled(False):  # Gradients are taken in this thread.
            for optimiser in self.optimisers:
                optimiser.take_turns()

    def frozen(self) -> Tensor:
        """For each seed, whether some player's last update was next to nothing.

        That happens when its gradient has vanished, or when Adam still divides by a huge earlier one.
        """
        by_player = [torch.cat([adam.frozen() for adam in each.adams]) for each in self.optimisers]
        return torch.stack(by_player).any(0)


def _played(play_round: Callable[[], None]) -> Generator[None, None, None]:
    """Play a round each time that the generator is advanced."""
    while True:
        play_round()
        yield


def _replayed(play_round: Callable[[], None]) -> Generator[None, None, None]:
    """As `_played`, but every round after the first is the replay of a CUDA graph: a record of kernels."""
    play_round()  # This loads the kernels, which cannot be done while they are recorded.
    yield
    graph, finished = torch.cuda.CUDAGraph(), torch.cuda.Event(blocking=True)
    try:
        _record(play_round, graph)
        while True:
            for _ in range(10):
                graph.replay()
                yield
            finished.record()
            finished.synchronize()  # A long queue of rounds would hold up other threads that use the card.
    finally:
        with _RECORDING:  # A graph that is left to the garbage collector may end in another's recording.
            graph.reset()
            del graph


def _record(play_round: Callable[[], None], graph: torch.cuda.CUDAGraph) -> None:
    """Record a round without running it.

    Other threads may be using the card, each on its own stream. `torch.cuda.graph` would wait for them all.
    """
    stream = torch.cuda.current_stream()
    if stream == torch.cuda.default_stream():  # That one cannot be recorded.
        stream = torch.cuda.Stream()
    with _RECORDING, torch.cuda.stream(stream):
        torch.cuda.empty_cache()  # Nothing else frees the memory of earlier graphs.
        graph.capture_begin(capture_error_mode="thread_local")
        try:
            play_round()
        finally:
            graph.capture_end()


class _Adam:
    """torch's fused Adam on some rows. Its `Optimizer` class would cost more than the update."""

    EPSILON = 1e-8

    def __init__(
        self,
        parameters: list[Tensor],
        rows: slice,
        lr: float,
        betas: tuple[float, float],
        limit: float | None,
    ) -> None:
        self.rows, self.lr, self.betas, self.limit = rows, lr, betas, limit
        self.parameters = [each.detach()[rows] for each in parameters]
        self.first, self.second = ([torch.zeros_like(each) for each in self.parameters] for _ in range(2))
        self.count = torch.zeros((), device=parameters[0].device, dtype=torch.float32)

    def update(self, gradients: Sequence[Tensor]) -> None:
        own = [each[self.rows].contiguous() for each in gradients]  # The fused kernel ignores strides.
        if self.limit:
            norm = torch.linalg.vector_norm(torch.cat(own, 1), dim=1, keepdim=True)
            excess = (norm / self.limit).clamp(min=1)
            own = [each / excess for each in own]
        self.count += 1
        torch._fused_adam_(
            self.parameters,
            own,
            self.first,
            self.second,
            [],
            [self.count] * len(gradients),
            lr=self.lr,
            beta1=self.betas[0],
            beta2=self.betas[1],
            eps=self.EPSILON,
            weight_decay=0.0,
            amsgrad=False,
            maximize=False,
        )

    def frozen(self) -> Tensor:
        """For each row, whether the mean update, as a share of the rate, is below `FROZEN_BELOW`.

        Parameters that never had a gradient, such as padding, are left out of the mean.
        """
        first, second = torch.cat(self.first, 1), torch.cat(self.second, 1)
        updates = first.abs() / (second.sqrt() + self.EPSILON)
        return updates.sum(1) <= FROZEN_BELOW * (second > 0).sum(1)


class _Optimiser:
    """Takes a player's turns. Neighbouring seeds with the same options are updated together."""

    def __init__(self, player: Player) -> None:
        self.player, self.adams, start = player, [], 0
        seeds = len(player.parameters[0])
        given = (player.lr, player.betas, player.gradient_limit)
        columns: list[list[Any]] = [each if isinstance(each, list) else [each] * seeds for each in given]
        if any(len(each) != seeds for each in columns):
            raise ValueError(f"a list of rates, betas or limits needs a value for each of the {seeds} seeds")
        for options, alike in groupby(zip(*columns, strict=True)):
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
