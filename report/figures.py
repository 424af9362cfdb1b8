"""The cells of a table, as the page shows them."""

from typing import Any

from lecture_audit.ledger.rebuilt import summary_of
from lecture_audit.model.schema import Cells, Spread
from lecture_audit.model.wording import amount, number


def cell(value: Any) -> tuple[str, str]:
    """Give a cell's value, and for a spread its range over the seeds."""
    if isinstance(value, Spread):
        lost = len(value.values) - len(value.finite)
        median, low, high = (amount(each, value.percent, 3) for each in summary_of(value))
        return median, f"{low} to {high}" + (f", {lost} diverged" if lost else "")
    return (value if isinstance(value, str) else number(value)), ""


def markdown(table: Cells) -> str:
    """Give a table as Markdown, for the reader to copy."""
    rows = [[f"{value} ({span})" if span else value for value, span in map(cell, row)] for row in table.rows]
    lines = [table.columns, ["---"] * len(table.columns), *rows]
    return "\n".join("| " + " | ".join(each.replace("|", r"\|") for each in line) + " |" for line in lines)
