"""Products are true float32 by every route, and a seed's does not depend on the size of the stack."""

import pytest
import torch

from lib import products
from lib.products import cpu_library, product

# As (rows, inner, columns): layers, their gradients, and thin and outer products.
SHAPES = [(64, 64, 256), (128, 128, 768), (128, 512, 128), (64, 2, 256), (2, 64, 256), (64, 1, 256)]


def factors(shape, seeds):
    (rows, inner, columns), generator = shape, torch.Generator().manual_seed(0)
    return [torch.randn(seeds, *size, generator=generator) for size in ((rows, inner), (inner, columns))]


def relative_error(a, b):
    exact = a.double() @ b.double()
    return (product(a, b) - exact).norm() / exact.norm()


@pytest.fixture
def chosen_afresh():
    cpu_library.cache_clear()
    yield
    cpu_library.cache_clear()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_product_is_as_exact_as_float32(shape):
    assert relative_error(*factors(shape, 3)) < 1e-6


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("transposed", [None, 0, 1])
def test_a_product_does_not_depend_on_the_size_of_the_stack(shape, transposed):
    torch.set_num_threads(1)
    a, b = (x.mT.contiguous().mT if place == transposed else x for place, x in enumerate(factors(shape, 20)))
    widest = product(a, b)
    assert all(torch.equal(product(a[-seeds:], b[-seeds:]), widest[-seeds:]) for seeds in range(2, 20))


@pytest.mark.parametrize(
    ("processor", "instructions", "kept", "library"),
    [
        ("AMD EPYC", "AVX512", torch.float32, "oneDNN"),
        ("AMD EPYC", "AVX512", torch.bfloat16, "BLAS"),
        ("AMD EPYC", "AVX2", torch.float32, "BLAS"),
        ("Intel Xeon", "AVX512", torch.float32, "BLAS"),
    ],
)
def test_onednn_is_used_only_where_it_is_quicker_and_does_not_round(
    chosen_afresh, monkeypatch, processor, instructions, kept, library
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"cpu_name": processor})
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: instructions)
    monkeypatch.setattr(products, "_through_onednn", lambda a, b: a.to(kept).float() @ b.to(kept).float())
    assert (cpu_library(), relative_error(*factors(SHAPES[0], 2)) < 1e-6) == (library, True)


def test_the_permission_to_round_ends_with_the_product():
    with pytest.raises(RuntimeError):
        products._through_onednn(torch.ones(2, 3, 4), torch.ones(2, 5, 6))
    assert torch.get_float32_matmul_precision() == "highest"
