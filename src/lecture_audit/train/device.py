"""Whether there is a CUDA card to train on, and which it is."""

import os
from collections.abc import Sequence

from lecture_audit.model.errors import Unusable
from lecture_audit.train.trial import CUDA_STACK

MOST_AT_ONCE = 8  # CUDA has this many queues of work for a card, unless it is told otherwise.
MEMORY_OF_A_STACK = 2 << 30  # in bytes: about what the largest of the lecture's experiments takes

# From 2.13, torch writes some CUDA kernels with Triton when they are first used, which needs a C compiler.
# It reads this when it is imported, and then keeps to its ready-made kernels.
os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")


def has_kernels(built_for: Sequence[str], capability: tuple[int, int]) -> bool:
    """Whether a build of torch runs on a card.

    Code for "sm_86" runs on capabilities 8.6 to 8.9, and "compute_86" can be compiled for any later card.
    """
    for name in built_for:
        kind, _, number = name.partition("_")
        if kind not in ("sm", "compute"):  # an AMD card
            return True
        major, minor = divmod(int(number.rstrip("af")), 10)
        if (major, minor) <= capability and (kind == "compute" or major == capability[0]):
            return True
    return False


def why_no_cuda() -> str:
    """The reason why torch cannot train on CUDA here, or "" if it can."""
    import torch

    if not torch.cuda.is_available():
        return "torch finds no CUDA device here"
    if not has_kernels(torch.cuda.get_arch_list(), torch.cuda.get_device_capability()):
        return f"this build of torch has no kernels for the {torch.cuda.get_device_name()}"
    return ""


def describe_card() -> str:
    """What a seed's values depend on under CUDA, besides the settings and the code."""
    import torch

    if reason := why_no_cuda():
        raise Unusable(f"cannot train on CUDA: {reason}")
    return f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, stacks of {CUDA_STACK}, no TF32"


def stacks_at_once() -> int:
    """How many stacks the card has room to train at the same time."""
    import torch

    return max(1, min(MOST_AT_ONCE, torch.cuda.get_device_properties().total_memory // MEMORY_OF_A_STACK))
