"""One core, and closing tables made from each benchmark's fastest repeat."""

import os

import pytest
import torch
from cpuinfo import get_cpu_info

from lecture_audit.train.trainer import keep_freed_memory
from lib.products import cpu_library

MEASURED = []


@pytest.fixture(scope="session", autouse=True)
def _as_in_a_trainer():
    torch.set_num_threads(1)
    keep_freed_memory()
    os.environ["JAX_PLATFORMS"] = "cpu"
    if hasattr(os, "sched_setaffinity"):  # JAX starts a thread for each core that it may use.
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


@pytest.fixture(autouse=True)
def _keep(benchmark):
    yield
    if benchmark.stats:
        MEASURED.append(benchmark.extra_info | {"seconds": benchmark.stats.stats.min})


def _training_tables(measured):
    """The lines of two tables: the default audit's rounds against the plain loop, and a round against JAX."""
    yield "| Experiments | Plain, CPU s | Ours, CPU s | Ratio |\n|---|---|---|---|"
    for kind in [*sorted({each["kind"] for each in measured}), "All"]:
        group = [each for each in measured if kind in (each["kind"], "All")]
        plain, ours = (
            sum(each["round"][side] * each["audit_rounds"] for each in group) for side in ("plain", "ours")
        )
        yield f"| {kind} | {plain:.0f} | {ours:.0f} | {plain / ours:.1f}× |"
    if in_jax := {each["name"]: each["round"] for each in measured if "jax" in each["round"]}:
        yield "\n| One round of one seed, ms | Plain | Ours | JAX | Ours / JAX |\n|---|---|---|---|---|"
    for name, seconds in in_jax.items():
        cells = " | ".join(f"{1000 * seconds[side]:.2f}" for side in ("plain", "ours", "jax"))
        yield f"| {name} | {cells} | {seconds['ours'] / seconds['jax']:.2f} |"


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("ratios")
    if training := [each for each in MEASURED if "round" in each]:
        processor = get_cpu_info().get("brand_raw")
        terminalreporter.line(f"One core of {processor}; torch {torch.__version__}, with {cpu_library()}\n")
        for line in _training_tables(training):
            terminalreporter.line(line)
    for each in (each for each in MEASURED if "title" in each):
        terminalreporter.line(f"{each['title']}: {each['seconds']:.2f} s")
