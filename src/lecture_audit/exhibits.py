"""Tables and pictures for the report, as plain data. The test's docstring is their title."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from lecture_audit.judge import evidence
from lecture_audit.judge.conditions import floats, median
from lecture_audit.model.schema import Cells, Layer, Panel, Picture, Spread
from lecture_audit.tolerances import Quantity, usual_quantity


def spread(values: Any, quantity: Quantity | None = None, *, percent: bool = False) -> Spread:
    """Give a table's cell for one value per seed. With `percent`, the values are shares, shown as such.

    `quantity` is the tolerance for a text's copy of the cell, as in `judge.trained`. If none is given, it is
    `LARGE_SHARE` for shares from a quarter up, and `MAGNITUDE` for anything else.
    """
    quantity = quantity or usual_quantity(median(values), percent)
    return Spread(floats(values).tolist(), quantity, percent or quantity.is_share)


def table(columns: Sequence[str], rows: Iterable[Sequence[Any]], *, from_grid: Sequence[str] = ()) -> None:
    """Add a table, whose cells are text, unrounded numbers or spreads.

    `from_grid` names the columns in which a text's last digit may be one off, as in `judge.exact`.
    """
    cells = [[cell if isinstance(cell, str | int | Spread) else float(cell) for cell in row] for row in rows]
    if not cells or any(len(row) != len(columns) for row in cells):
        raise ValueError(f"a table needs rows of {len(columns)} cells")
    if not {*from_grid} <= {*columns}:
        raise ValueError(f"from_grid must name some of the columns {', '.join(columns)}")
    evidence.current().tables.append(Cells(list(columns), cells, list(from_grid)))


def _drawn(values: Any) -> Any:
    """Give values to five digits, which is more than a picture shows."""
    return np.char.mod("%.5g", floats(values)).astype(float).tolist()


def layer(style: Literal["line", "dashed", "dots"], x: Any, y: Any, label: str = "") -> Layer:
    """Give a line or dots. Layers of one label share a colour and a legend entry; the unlabelled are grey."""
    return Layer(style=style, x=_drawn(x), y=_drawn(y), label=label)


def seed_lines(x: Any, y: Any, label: str = "") -> list[Layer]:
    """Give a line for each row, of the first 16 seeds."""
    return [layer("line", *row, label) for row in zip(x[:16], y[:16], strict=True)]


def density(
    x_edges: Sequence[float],
    y_edges: Sequence[float],
    rows: Any,
    label: str = "",
    log_range: tuple[float, float] | None = None,
) -> Layer:
    """Give an image between these [low, high] edges, bottom row first. `label` names its scale of colours.

    With `log_range` that scale is logarithmic between these two values, so that images can share it.
    """
    if log_range and not 0 < log_range[0] < log_range[1]:
        raise ValueError(f"log_range needs two positive values, the lower first, not {log_range}")
    ends = tuple(_drawn(log_range)) if log_range else None
    return Layer("density", _drawn(x_edges), _drawn(y_edges), label, _drawn(rows), ends)


panel = Panel  # Its fields are the arguments: `panel(title, layers, x=..., y=...)`.


def picture(*panels: Panel, caption: str = "") -> None:
    """Add a picture of up to about eight panels, with one legend. `caption` says what to see in them."""
    evidence.current().pictures.append(Picture(list(panels), caption))
