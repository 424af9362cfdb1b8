"""Pictures, drawn by matplotlib as one small SVG per panel, so that they wrap and suit either theme."""

import base64
import io
from itertools import cycle
from typing import Any

from lecture_audit.record.schema import Panel, Picture

# Readable on white and on near-black, and apart for most colour-blind readers.
COLOURS = ["#2f8fd6", "#e8862a", "#1fa880", "#cc6fae", "#b8a200", "#8c78e8", "#e0534a", "#4fb8c9"]
GREY = "#858b94"
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "audit", "font.size": 9, "text.parse_math": False}
_STYLE |= dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), GREY)
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "font.sans-serif": ["DejaVu Sans", "Arial"]}


def legend(picture: Picture) -> dict[str, str]:
    labels = [layer["label"] for panel in picture["panels"] for layer in panel["layers"] if layer["label"]]
    return dict(zip(dict.fromkeys(labels), cycle(COLOURS), strict=False))


def draw(panel: Panel, colours: dict[str, str]) -> str:
    """As a data URI."""
    import matplotlib
    import numpy as np
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

    with matplotlib.rc_context(_STYLE):
        figure = Figure((2.9, 2.3))
        axes = figure.add_axes((0.21, 0.19, 0.75, 0.78))
        for layer in panel["layers"]:
            x, y = np.array(layer["x"], float), np.array(layer["y"], float)
            colour = colours.get(layer["label"], GREY)
            if layer["style"] == "density":
                edges = (x[0], x[1], y[0], y[1])
                axes.imshow(
                    np.array(layer["z"], float), "magma", origin="lower", extent=edges, interpolation="none"
                )
            elif layer["style"] == "dots":
                axes.plot(x, y, ".", color=colour, markersize=4, markeredgewidth=0, alpha=0.7)
            else:
                axes.plot(
                    x, y, "--" if layer["style"] == "dashed" else "-", color=colour, linewidth=1.2, alpha=0.85
                )
        axes.set(xlabel=panel["x_label"], ylabel=panel["y_label"])
        if panel["y_range"]:
            axes.set_ylim(panel["y_range"][0], panel["y_range"][1])
        for axis, scale, log in (
            (axes.xaxis, axes.set_xscale, panel["log_x"]),
            (axes.yaxis, axes.set_yscale, panel["log_y"]),
        ):
            if log:
                scale("log")
            axis.set_major_locator(LogLocator(numticks=5) if log else MaxNLocator(4))
            axis.set_minor_locator(NullLocator())
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}".replace("-", "−")))
        if panel["square"]:
            axes.set_aspect("equal", "box" if axes.images else "datalim")
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
