"""Tables and pictures for the report, as plain data. The test's docstring is their title."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from lecture_audit.judge import evidence
from lecture_audit.model.schema import Layer, Panel


def spread(values: Any, *, percent: bool = False) -> dict[str, Any]:
    """A table cell for one value per seed. With `percent`, the values are shares, and are shown as such."""
    values = np.asarray(values, dtype=float).tolist()
    numbers = [value for value in values if not np.isnan(value)] or [np.nan]
    cell = {"median": evidence.median(values), "low": min(numbers), "high": max(numbers), "values": values}
    return cell | {"percent": True} if percent else cell


def table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells are text, unrounded numbers or spreads."""
    cells = [[cell if isinstance(cell, str | dict | int) else float(cell) for cell in row] for row in rows]
    if not cells or any(len(row) != len(columns) for row in cells):
        raise ValueError(f"a table needs rows of {len(columns)} cells")
    evidence.current().tables.append({"columns": list(columns), "rows": cells})


def _drawn(values: Any) -> Any:
    """Five digits are more than a picture shows."""
    return np.char.mod("%.5g", np.asarray(values, dtype=float)).astype(float).tolist()


def layer(style: Literal["line", "dashed", "dots"], x: Any, y: Any, label: str = "") -> Layer:
    """Layers of one label share a colour and a legend entry. Unlabelled ones are grey."""
    return Layer(style=style, x=_drawn(x), y=_drawn(y), label=label)


def seed_lines(x: Any, y: Any, label: str = "") -> list[Layer]:
    """A line for each row, of the first 16 seeds."""
    return [layer("line", *row, label) for row in zip(x[:16], y[:16], strict=True)]


def density(
    x_edges: Sequence[float],
    y_edges: Sequence[float],
    rows: Any,
    label: str = "",
    log_range: tuple[float, float] | None = None,
) -> Layer:
    """An image between the given [low, high] edges, bottom row first. `label` names its scale of colours.

    With `log_range` that scale is logarithmic between these two values, so that images can share it.
    """
    image = Layer(style="density", x=_drawn(x_edges), y=_drawn(y_edges), z=_drawn(rows), label=label)
    if log_range:
        if not 0 < log_range[0] < log_range[1]:
            raise ValueError(f"log_range needs two positive values, the lower first, not {log_range}")
        image["log_range"] = [*map(float, log_range)]
    return image


def panel(
    title: str,
    layers: Iterable[Layer],
    *,
    x: str = "",
    y: str = "",
    log_x: bool = False,
    log_y: bool = False,
    square: bool = False,
    y_range: tuple[float, float] | None = None,
) -> Panel:
    return Panel(
        title=title,
        x_label=x,
        y_label=y,
        log_x=log_x,
        log_y=log_y,
        square=square,
        y_range=list(y_range) if y_range else None,
        layers=list(layers),
    )


def picture(*panels: Panel, caption: str = "") -> None:
    """Up to about eight panels, laid out in rows, with one legend. `caption` says what to see in them."""
    evidence.current().pictures.append({"panels": list(panels), "caption": caption})
