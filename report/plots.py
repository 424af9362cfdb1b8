"""Pictures, drawn by matplotlib as one small SVG per panel, so that they wrap and suit either theme."""

import base64
import colorsys
import io
import re
from typing import Any, NamedTuple

from lecture_audit.model.schema import Layer, Panel, Picture
from lecture_audit.model.wording import number

# Readable on white and on near-black, and apart for most colour-blind readers.
COLOURS = ["#2f8fd6", "#e8862a", "#1fa880", "#cc6fae", "#b8a200", "#8c78e8", "#e0534a", "#4fb8c9"]
GREY = "#7d848e"
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "audit", "font.size": 10, "text.parse_math": False}
_STYLE |= dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), GREY)
_STYLE |= {"xtick.labelsize": 9, "ytick.labelsize": 9, "axes.labelpad": 2}
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "font.sans-serif": ["DejaVu Sans", "Arial"]}


class Key(NamedTuple):
    colour: str
    style: str


def _colours(count: int) -> list[str]:
    """Give so many colours, no two alike. Past the palette, hues are spread evenly."""
    if count <= len(COLOURS):
        return COLOURS[:count]
    hues = (colorsys.hls_to_rgb(index / count, 0.4 + 0.2 * (index % 2), 0.65) for index in range(count))
    return ["#" + "".join(f"{round(255 * part):02x}" for part in colour) for colour in hues]


def legend(picture: Picture) -> dict[str, Key]:
    layers = (layer for panel in picture.panels for layer in panel.layers)
    styles = {layer.label: layer.style for layer in layers if layer.label and layer.z is None}
    return dict(zip(styles, map(Key, _colours(len(styles)), styles.values()), strict=True))


def _tick(value: float, position: object) -> str:
    return number(value)


def _density(figure: Any, axes: Any, layer: Layer) -> None:
    import numpy as np
    from matplotlib.colors import LogNorm

    values, scale = np.array(layer.z, float), layer.log_range
    image = axes.imshow(
        values.clip(scale[0], scale[1]) if scale else values,
        "YlGnBu",
        LogNorm(scale[0], scale[1]) if scale else None,
        origin="lower",
        extent=(*layer.x, *layer.y),
        interpolation="none",
    )
    axes.set_position((0.17, 0.2, 0.53, 0.76))
    bar = figure.colorbar(
        image, figure.add_axes((0.73, 0.25, 0.03, 0.66)), label=layer.label, format=_formatter()
    )
    bar.minorticks_off()
    bar.ax.tick_params(labelsize=8)


def _formatter() -> Any:
    from matplotlib.ticker import FuncFormatter

    return FuncFormatter(_tick)


def _ticks(axis: Any, log: bool) -> None:
    """Put ticks on an axis. A logarithmic one that spans few decades gets some between them."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    low, high = axis.get_view_interval()
    if log and high > 10 * low:
        axis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 3), numticks=6))
    else:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(_formatter())


def drawn(panel: Panel, keys: dict[str, Key]) -> Any:
    """Give a panel as a matplotlib figure."""
    import numpy as np
    from matplotlib.figure import Figure

    figure = Figure((2.9, 2.3))
    axes = figure.add_axes((0.27, 0.2, 0.67, 0.76))
    for layer in panel.layers:
        x, y = np.array(layer.x, float), np.array(layer.y, float)
        colour = keys[layer.label].colour if layer.label in keys else GREY
        if layer.style == "density":
            _density(figure, axes, layer)
        elif layer.style == "dots":
            size = 8 if len(x) < 40 else 4
            axes.plot(x, y, ".", color=colour, markersize=size, markeredgewidth=0, alpha=0.7)
        else:
            axes.plot(x, y, "--" if layer.style == "dashed" else "-", color=colour, linewidth=1.2, alpha=0.85)
    for axis, scale, label, log in (
        (axes.xaxis, axes.set_xscale, panel.x, panel.log_x),
        (axes.yaxis, axes.set_yscale, panel.y, panel.log_y),
    ):
        scale("log" if log else "linear")
        axis.set_label_text(f"{label} (log scale)" if log else label)
    if panel.y_range:
        axes.set_ylim(panel.y_range[0], panel.y_range[1])
    if panel.square:
        axes.set_aspect("equal", "box" if axes.images else "datalim")
    _ticks(axes.xaxis, panel.log_x)
    _ticks(axes.yaxis, panel.log_y)
    return figure


def _compact(svg: str) -> str:
    """Give an SVG in a third of its bytes. matplotlib writes six decimals, and a style on every dot."""
    svg = re.sub(
        r' [dxy]="[^"]*"', lambda place: re.sub(r"(\.\d)\d+", r"\1", place[0]), re.sub(r"\s+", " ", svg)
    )
    same_dots = r'<use [^<>]*( style="[^"]*")/>(?: <use [^<>]*\1/>)+'
    return re.sub(same_dots, lambda dots: f"<g{dots[1]}>{dots[0].replace(dots[1], '')}</g>", svg)


def data_uri(panel: Panel, keys: dict[str, Key]) -> str:
    import matplotlib

    svg = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        drawn(panel, keys).savefig(
            svg, format="svg", transparent=True, metadata={"Date": None, "Creator": None}
        )
    return (
        "data:image/svg+xml;base64," + base64.b64encode(_compact(svg.getvalue().decode()).encode()).decode()
    )
