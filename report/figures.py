"""Numbers as the page shows them, alone and in the cells of a table."""

import math
import re
from typing import Any

from lecture_audit.model.schema import Table


def number(value: Any, digits: int = 4) -> str:
    value = float(value) + 0.0  # no −0
    text = f"{value:.0f}" if 10**digits <= abs(value) < 1e6 else f"{value:.{digits}g}"
    text = re.sub(r"e\+?(-?)0*", r"e\1", text)
    return text.replace("inf", "∞").replace("nan", "NaN").replace("-", "−")


def amount(value: Any, percent: bool, digits: int = 4) -> str:
    """A share is shown as a percentage where the text prints one."""
    return f"{number(100 * float(value), digits)}%" if percent else number(value, digits)


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def cell(value: Any) -> tuple[str, str]:
    """The value, and for a spread its range over the seeds."""
    if isinstance(value, dict):
        lost = sum(not math.isfinite(float(each)) for each in value["values"])
        percent = value.get("percent", False)
        median, low, high = (amount(value[name], percent, 3) for name in ("median", "low", "high"))
        return median, f"{low} to {high}" + (f", {lost} diverged" if lost else "")
    return (value if isinstance(value, str) else number(value)), ""


def markdown(table: Table) -> str:
    rows = [
        [f"{value} ({span})" if span else value for value, span in map(cell, row)] for row in table["rows"]
    ]
    lines = [table["columns"], ["---"] * len(table["columns"]), *rows]
    return "\n".join("| " + " | ".join(each.replace("|", r"\|") for each in line) + " |" for line in lines)
