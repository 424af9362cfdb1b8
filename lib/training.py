"""The one training loop: players take turns, each descending its own loss with Adam."""

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor

_RECORDING = threading.Lock()  # A process records one CUDA graph at a time.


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


def train(
    players: Sequence[Player], steps: int, watch: Callable[[], dict[str, Tensor]] = dict, every: int = 0
) -> dict[str, Tensor]:
    """Play `steps` rounds. Return what `watch` saw, as (seed, time, ...), and the "step" of each time.

    It looks at the start, after each `every` steps and at the end. Only the player on turn has
    gradients, so no loss needs a `detach`. Seeds share nothing: the gradient of the summed loss is
    each seed's own, and Adam works element by element.
    """
    can_replay = players[0].parameters[0].is_cuda and all(player.replayable for player in players)
    # Once glibc has freed one large block it keeps smaller ones for reuse, instead of paying the
    # kernel for fresh pages at every step.
    torch.empty(31 << 20, dtype=torch.uint8, device="cpu")
    seen, times = [watch()], [0]
    with closing((_replayed if can_replay else _played)(one_round(players))) as rounds:
        for step in range(1, steps + 1):
            next(rounds)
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
        with torch.autograd.set_multithreading_enabled(False):  # Gradients are taken in this thread.
            for optimiser in optimisers:
                optimiser.take_turns()

    return play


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

    def __init__(self, parameters: list[Tensor], rows: slice, lr: float, betas: tuple[float, float]) -> None:
        self.rows, self.lr, self.betas = rows, lr, betas
        self.parameters = [each.detach()[rows] for each in parameters]
        self.first, self.second = ([torch.zeros_like(each) for each in self.parameters] for _ in range(2))
        self.count = torch.zeros((), device=parameters[0].device, dtype=torch.float32)

    def update(self, gradients: Sequence[Tensor]) -> None:
        self.count += 1
        torch._fused_adam_(
            self.parameters,
            [each[self.rows] for each in gradients],
            self.first,
            self.second,
            [],
            [self.count] * len(gradients),
            lr=self.lr,
            beta1=self.betas[0],
            beta2=self.betas[1],
            eps=1e-8,
            weight_decay=0.0,
            amsgrad=False,
            maximize=False,
        )


class _Optimiser:
    """Takes a player's turns. Neighbouring seeds with the same rate and betas are updated together."""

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
