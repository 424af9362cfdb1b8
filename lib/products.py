"""Matrix products of a stack, in true float32, each by the quickest route that torch has for its shape.

On a CPU, torch multiplies with MKL. That is the quickest on Intel, but uses under half of an AMD core with
AVX-512. torch also ships oneDNN, which uses nearly all of it, but turns to it only if float32 may be rounded
to bfloat16. oneDNN takes up that permission on some processors, so we try a product before we give it.
"""

from functools import cache

import torch
from torch import Tensor

WIDE = 64  # A product with fewer rows or columns does not repay the cost of a call to oneDNN.
_ONEDNN = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]


def product(a: Tensor, b: Tensor) -> Tensor:
    """a @ b for each seed. The route never depends on the number of seeds, as its rounding would."""
    _, inner, columns = b.shape
    if inner == 1:  # This is quicker, and on a card torch 2.13 would compile a kernel for `bmm`.
        return a * b
    if a.is_cpu and a.shape[1] >= WIDE and columns >= WIDE and cpu_library() == "oneDNN":
        return _through_onednn(a, b)
    return torch.bmm(a, b)


def _through_onednn(a: Tensor, b: Tensor) -> Tensor:
    _ONEDNN.fp32_precision = "bf16"
    try:
        return torch.bmm(a, b)
    finally:
        _ONEDNN.fp32_precision = "none"


@cache
def cpu_library() -> str:
    """The library that takes the wide products on this processor: "oneDNN", or torch's usual "BLAS"."""
    is_amd = "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")
    if not (is_amd and torch.backends.cpu.get_cpu_capability() == "AVX512"):
        return "BLAS"
    a, b = torch.randn(2, 2, 256, 256, generator=torch.Generator().manual_seed(0), device="cpu")
    error = (_through_onednn(a, b) - a.double() @ b.double()).abs().max()
    return "oneDNN" if error < 1e-3 else "BLAS"  # It is about 5e-5 in float32, and 0.2 in bfloat16.
