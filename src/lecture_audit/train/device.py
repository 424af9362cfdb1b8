"""Choosing between the CPU and a CUDA card."""

import os
from collections.abc import Sequence

from lecture_audit.train.trial import CUDA_STACK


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

    mode = "graphs" if os.environ.get("LECTURE_AUDIT_CUDA_GRAPHS") else "no graphs"
    return f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, stacks of {CUDA_STACK}, {mode}"
