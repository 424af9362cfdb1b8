"""One thread, and a closing table of ratios made from each benchmark's fastest round."""

import pytest
import torch

torch.set_num_threads(1)
MEASURED = []


@pytest.fixture(autouse=True)
def _keep(benchmark):
    yield
    if benchmark.stats:
        MEASURED.append(benchmark.extra_info | {"seconds": benchmark.stats.stats.min})


def _row(title, names, sides, peak):
    """Experiments are weighted by the steps that the default audit takes of each."""
    plain, stacked = (
        sum(side[n]["seconds"] / side[n]["steps"] * side[n]["audit_steps"] for n in names) for side in sides
    )
    flops = sum(sides[1][n]["flops"] * sides[1][n]["audit_steps"] for n in names)
    return (
        f"| {title} | {plain:.0f} | {stacked:.0f} | {plain / stacked:.1f}× | {flops / stacked / peak:.0%} |"
    )


def pytest_terminal_summary(terminalreporter):
    sides = [
        {each["name"]: each for each in MEASURED if each.get("side") == side} for side in ("plain", "stacked")
    ]
    peak = max(
        (each["flops"] / each["seconds"] for each in MEASURED if each.get("side") == "peak"), default=0
    )
    names = [name for name in sides[0] if name in sides[1]]
    terminalreporter.section("ratios")
    if names and peak:
        terminalreporter.line(f"Matrix multiply: {peak / 1e9:.0f} GFLOP/s on one core")
        terminalreporter.line(
            "| Experiments | Plain, CPU s | Stacked, CPU s | Ratio | Share of matrix-multiply rate |"
        )
        groups = {}
        for key in (
            lambda name: name.split("/")[0],
            lambda name: f"all {sides[0][name]['kind']}",
            lambda _: "whole audit",
        ):
            for name in names:
                groups.setdefault(key(name), []).append(name)
        for title, group in groups.items():
            terminalreporter.line(_row(title, group, sides, peak))
    for each in (each for each in MEASURED if "title" in each):
        terminalreporter.line(f"{each['title']}: {each['seconds']:.2f} s")
