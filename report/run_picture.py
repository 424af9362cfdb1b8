"""The picture that `lecture-audit run` makes of an experiment: a panel for each array that can be drawn."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

MOST_SEEDS, COLUMNS = 10, 4  # matplotlib has ten colours.


def _is_points(values: Any) -> bool:
    """Say whether an array holds points in the plane, as (seed, 2, point)."""
    return values.ndim == 3 and values.shape[1] == 2 < values.shape[2]


def _draw(axes: Any, values: Any, seeds: Sequence[int], steps: Any) -> None:
    """Draw one number for each seed as a dot, a history as a line, and the first seed's points as a cloud."""
    if _is_points(values):
        axes.plot(*values[0], ".", markersize=3, alpha=0.5)
        axes.set(aspect="equal", adjustable="datalim", xlabel=f"seed {seeds[0]}")
        return
    is_history = steps is not None and steps.shape == values.shape
    for row, seed in enumerate(seeds[:MOST_SEEDS]):
        if values.ndim == 1:
            axes.plot(str(seed), values[row], "o", label=f"seed {seed}")
        else:
            axes.plot(steps[row] if is_history else range(values.shape[1]), values[row], label=f"seed {seed}")
    axes.set_xlabel("seed" if values.ndim == 1 else "step" if is_history else "index")
    if 0 < 1000 * values.min() < values.max():
        axes.set_yscale("log")


def save(arrays: Mapping[str, Any], seeds: Sequence[int], path: Path) -> None:
    """Write the picture as a PNG file."""
    drawn = {name: each for name, each in arrays.items() if each.size and name not in ("step", "frozen")}
    drawn = {name: each for name, each in drawn.items() if each.ndim <= 2 or _is_points(each)}
    rows, columns = max(1, -(-len(drawn) // COLUMNS)), max(1, min(len(drawn), COLUMNS))
    figure, keys = Figure((3.2 * columns + 1, 2.8 * rows), layout="constrained"), dict[str, Any]()
    for index, (name, values) in enumerate(drawn.items(), 1):
        axes = figure.add_subplot(rows, columns, index)
        axes.set_title(name, parse_math=False)
        _draw(axes, values, seeds, arrays.get("step"))
        keys |= {label: line for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend([*keys.values()], [*keys], loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=110)
