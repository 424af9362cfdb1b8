"""Training one stack. This is what runs in a training process, or on a Dask worker."""

import ctypes
import dataclasses
import io
import platform
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from lecture_audit import BUILT_IN
from lecture_audit.model.errors import Unusable
from lecture_audit.train.code import software
from lecture_audit.train.data_files import FileWatch
from lecture_audit.train.device import describe_card
from lecture_audit.train.trial import Stack

_IMPORTING = threading.Lock()  # Stacks that share a card load their code one at a time.
_DIGESTED: set[str] = set()  # the modules that were loaded as some order's code


@dataclass(frozen=True)
class Order:
    """A stack as it is sent to a trainer. Code goes by name, so the trainer checks its own copy first."""

    experiment: str
    code: list[tuple[str, str]]  # the module and name of the function, and of the settings class
    software: dict[str, str]
    settings: dict[str, Any]  # A setting that differs by row is a list.
    seeds: list[int]
    device: str
    card: str  # the card that the cache key names, or "" for the CPU
    shares_card: bool
    root: Path | None  # the suite's folder; None means the trainer's own built-in suite

    @classmethod
    def of(cls, stack: Stack, root: Path) -> "Order":
        recipe, experiment = stack.recipe, stack.recipe.experiment
        settings = {}
        for field in dataclasses.fields(recipe.settings):
            values = [getattr(row.recipe.settings, field.name) for row in stack.rows]
            settings[field.name] = values if any(each != values[0] for each in values) else values[0]
        return cls(
            experiment=", ".join(stack.names),
            code=[(each.__module__, each.__name__) for each in (experiment.run, experiment.settings)],
            software=recipe.identity["software"],
            settings=settings,
            seeds=[trial.seed for trial in stack.rows],
            device=recipe.device,
            card=recipe.card,
            shares_card=stack.shares_card,
            root=None if root == BUILT_IN else root,
        )


@dataclass(frozen=True)
class Delivery:
    """What a trainer sends back for an order."""

    archives: list[bytes]  # each row's arrays, as an .npz file
    files: dict[str, str]  # the fingerprints of the files that were read


def train_seeds(
    run: Callable[..., Mapping[str, Any]], settings: Any, seeds: Sequence[int], device: str
) -> list[bytes]:
    """Call an experiment's function, and cut its arrays into an .npz file for each seed."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
        if device == "cuda":  # A variable of the environment may have asked for TF32, which keeps 10 bits.
            torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    arrays = {
        name: np.asarray(each.detach().cpu() if hasattr(each, "detach") else each)
        for name, each in run(settings, seeds, device).items()
    }
    if not arrays or any(
        each.shape[:1] != (len(seeds),) or each.dtype.kind not in "biuf" for each in arrays.values()
    ):
        raise ValueError(f"{run.__name__} must return arrays of real numbers, with one row per seed")
    files = [io.BytesIO() for _ in seeds]
    for row, file in enumerate(files):
        np.savez(file, **{name: each[row] for name, each in arrays.items()})
    return [file.getvalue() for file in files]


def keep_freed_memory() -> None:
    """Make glibc keep freed blocks for reuse. Otherwise every step pays the kernel for fresh pages."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, largest_fast_block = -1, -3, 1
        ctypes.CDLL(None).mallopt(trim_threshold, 256 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
        ctypes.CDLL(None).mallopt(largest_fast_block, 0)  # Their lists are swept for every large tensor.


@cache
def _prepare_process() -> FileWatch:
    """Set this process up for training, and give the watch on the files that it reads."""
    keep_freed_memory()
    return FileWatch()


def _load_code(order: Order) -> list[Any]:
    """The order's function and settings class, if this trainer has what the cache key names."""
    refusal = f"refused to train {order.experiment}: the training process or Dask worker has other"
    try:
        code = [getattr(import_module(module), name) for module, name in order.code]
    except (ImportError, AttributeError) as error:
        raise Unusable(f"{refusal} code than this audit ({error})") from None
    if other := [name for name, each in software(*code).items() if each != order.software[name]]:
        raise Unusable(f"{refusal} {' and '.join(other)} than this audit")
    if order.card and order.card != describe_card():
        raise Unusable(f"{refusal} hardware ({describe_card()}) than this audit ({order.card})")
    return code


def carry_out(order: Order) -> Delivery:
    """Train a stack. Whatever goes wrong is raised as `Unusable`, which can travel back."""
    root, watch = order.root or BUILT_IN, _prepare_process()
    if str(root) not in sys.path:
        sys.path.append(str(root))
    with watch.watching(root):
        with _IMPORTING:
            loaded = set(sys.modules)
            run, settings = _load_code(order)
            _DIGESTED.update(set(sys.modules) - loaded)
        try:
            archives = train_seeds(run, settings(**order.settings), order.seeds, order.device)
        except BaseException as error:  # This includes sys.exit() and pytest.skip().
            failure = Unusable(f"training {order.experiment} failed: {type(error).__name__}: {error}")
            failure.add_note(traceback.format_exc())
            raise failure from None
        with _IMPORTING:
            loaded_by_the_run = set(sys.modules) - loaded - _DIGESTED
        for name in loaded_by_the_run:  # The digest cannot follow a name that was computed.
            file = vars(sys.modules[name]).get("__file__")
            if file and Path(file).is_relative_to(root):
                watch.note(file)
    return Delivery(archives, watch.data_files())
