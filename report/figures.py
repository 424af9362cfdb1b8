"""Numbers as the page shows them: in table cells, and as dots along a line."""

import math
import re
from dataclasses import dataclass
from typing import Any

from lecture_audit.judge.evidence import show, show_tolerance
from lecture_audit.record.schema import Check, Table


def number(value: Any, digits: int = 4) -> str:
    value = float(value) + 0.0  # no −0
    text = f"{value:.0f}" if 10**digits <= abs(value) < 1e6 else show(value, digits)
    return text.replace("inf", "∞").replace("nan", "NaN").replace("-", "−")


def tolerance(check: Check) -> str:
    return re.sub(r"-(?=\d)", "−", show_tolerance(check))


def cell(value: Any) -> tuple[str, str]:
    """The value, and for a spread its range over the seeds."""
    if isinstance(value, dict):
        lost = sum(not math.isfinite(float(each)) for each in value["values"])
        span = f"{number(value['low'], 3)} to {number(value['high'], 3)}" + f", {lost} diverged" * bool(lost)
        return number(value["median"], 3), span
    return (value if isinstance(value, str) else number(value)), ""


def markdown(table: Table) -> str:
    rows = [
        [f"{value} ({span})" if span else value for value, span in map(cell, row)] for row in table["rows"]
    ]
    lines = [table["columns"], ["---"] * len(table["columns"]), *rows]
    return "\n".join("| " + " | ".join(each.replace("|", r"\|") for each in line) + " |" for line in lines)


@dataclass(frozen=True)
class Strip:
    """Positions are percentages of the width."""

    dots: list[tuple[float, int, str, bool]]  # position, seed, value, whether it shows the claim
    band: tuple[float, float] | None  # the range that passes
    target: tuple[float, float] | None
    ends: tuple[str, str]
    log: bool


def strip(check: Check) -> Strip | None:
    values = [float(each) for each in check.get("values", [])]
    marks = [float(each) for each in [*(check["passing"] or []), *(check["target"] or [])]]
    finite = [each for each in values + marks if math.isfinite(each)]
    if not any(map(math.isfinite, values)):
        return None
    low, high = min(finite), max(finite)
    log = low > 0 and high > 30 * low
    scale = math.log if log else float

    def position(value: Any) -> float:
        if math.isinf(float(value)):
            return 0 if float(value) < 0 else 100
        return (
            round(4 + 92 * (scale(float(value)) - scale(low)) / (scale(high) - scale(low)), 2)
            if high > low
            else 50
        )

    band, target = (
        ends and (position(ends[0]), position(ends[1])) for ends in (check["passing"], check["target"])
    )
    seeds = zip(values, check["seeds"], check["shown"], strict=True)
    dots = [
        (position(value), seed, number(value), shown) for value, seed, shown in seeds if math.isfinite(value)
    ]
    return Strip(dots, band or None, target or None, (number(low, 3), number(high, 3)), log)
