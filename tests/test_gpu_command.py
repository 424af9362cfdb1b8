"""How `make gpu` compares the results of two devices."""

import numpy as np
import pytest

from benchmarks.gpu import disagreements, final_values


def values(seed, seeds, **others):
    random = np.random.default_rng(seed)
    return {str(name): random.normal(size=seeds) for name in range(100)} | others


@pytest.mark.parametrize(
    ("on_card", "on_cpu", "differ"),
    [
        (np.linspace(0, 1, 64), np.linspace(1, 2, 16), True),
        (np.linspace(1, 2, 64), np.linspace(0, 1, 16), True),
        (np.full(64, np.nan), np.linspace(0, 1, 16), True),
        (np.full(64, 0.5), np.full(16, 0.501), True),
        (np.full(64, 0.69314718), np.full(16, 0.69314724), False),
        (np.full(64, 2e-15), np.full(16, 1e-15), False),
    ],
    ids=["lower", "higher", "diverged", "another constant", "a rounded constant", "a rounded zero"],
)
def test_devices_are_said_to_differ_only_where_they_do(on_card, on_cpu, differ):
    assert disagreements(values(0, 64, x=on_card), values(1, 16, x=on_cpu)) == (["x"] if differ else [])


def test_the_final_values_are_scalars_and_the_ends_of_histories():
    history = np.arange(6.0).reshape(2, 3)
    arrays = {"step": history * 0, "error": history, "bound": np.ones(2), "samples": np.ones((2, 9))}
    found = {name: each.tolist() for name, each in final_values({"toy": arrays}).items()}
    assert found == {"toy: step": [0, 0], "toy: error": [2, 5], "toy: bound": [1, 1]}
