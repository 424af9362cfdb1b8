"""An exhibit's table as it is written into a text: the keys of its rows and columns, and its cells' words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf, isfinite, isnan, nan
from statistics import median
from typing import Any

from lecture_audit.ledger.tables import HEAD
from lecture_audit.model.schema import Cells, Spread
from lecture_audit.model.wording import amount, number

Cell = str | int | float | Spread
NOTHING = ("–", "∞", "−∞")  # what is written for a cell that has no finite number
OF_SEEDS = " (median and range)"
ROUNDING_ERROR = 1e-9  # Below this, digits differ from machine to machine, so only the bound is printed.


def _keys(labels: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    keys, used = [], set(taken)
    for index, label in enumerate(labels, 1):
        key = re.sub(r"[^\w.]+", "-", label.lower()).strip("-.") or str(index)
        while key in used:
            key += f"-{index}"
        keys.append(key)
        used.add(key)
    return keys


def _row_labels(rows: Sequence[Sequence[Any]]) -> list[str]:
    """Give each row's label: its first cell, and where those repeat, its other cells of words too."""
    firsts = ["" if isinstance(row[0], Spread) else row[0] for row in rows]
    firsts = [each if isinstance(each, str) else f"{each:g}" for each in firsts]
    if len(set(firsts)) == len(rows):
        return firsts
    return [
        " ".join([first, *(each for each in row[1:] if isinstance(each, str))])
        for first, row in zip(firsts, rows, strict=True)
    ]


def summary_of(spread: Spread) -> list[float]:
    """Give the median, the least and the most of a cell's runs. A diverged run counts as the highest."""
    middle = median(spread.finite + [inf] * (len(spread.values) - len(spread.finite)) or [nan])
    return [middle, min(spread.finite, default=nan), max(spread.finite, default=nan)]


def written(cell: Cell) -> str:
    """Give a cell as Markdown, with its numbers to three digits unless they are counts."""
    if isinstance(cell, str):
        return re.sub(r"[\\|*_<`\[$]", r"\\\g<0>", " ".join(cell.split()))
    values: list[float] = summary_of(cell) if isinstance(cell, Spread) else [cell]
    if not isfinite(values[0]):
        return "–" if isnan(values[0]) or isinstance(cell, Spread) else number(values[0])
    if min(values) >= 0 and 0 < max(values) < ROUNDING_ERROR:
        return "< 1e-9"
    if not isinstance(cell, Spread):
        return number(0.0 if cell and abs(cell) < ROUNDING_ERROR else cell, 3, padded=True)
    if all(float(each).is_integer() for each in (*values, *cell.finite)):
        values = [int(each) for each in values]
    return "{} [{}, {}]".format(*(amount(each, cell.percent, 3, padded=True) for each in values))


@dataclass(frozen=True)
class Rebuilt:
    rows: dict[str, dict[str, Cell]]  # the cells by the keys of their row and column; the head comes first
    labels: dict[str, str]  # of each row, by its key
    from_grid: list[str]  # the keys of the columns in which a text's last digit may be one off

    @classmethod
    def of(cls, table: Cells) -> "Rebuilt":
        body = table.rows
        head: list[Any] = [
            title + OF_SEEDS if any(isinstance(row[at], Spread) for row in body) else title
            for at, title in enumerate(table.columns)
        ]
        labels, columns = _row_labels(body), _keys(table.columns)
        keys = [HEAD, *_keys(labels, taken=[HEAD])]
        rows = {
            key: dict(zip(columns, row, strict=True)) for key, row in zip(keys, [head, *body], strict=True)
        }
        from_grid = [
            key for key, title in zip(columns, table.columns, strict=True) if title in table.from_grid
        ]
        return cls(rows, dict(zip(keys, ["The head", *labels], strict=True)), from_grid)

    def lines(self) -> list[str]:
        head = [f"{written(title)} <!-- audit-column: {key} -->" for key, title in self.rows[HEAD].items()]
        rows = [head, ["---"] * len(head)]
        for key, row in [*self.rows.items()][1:]:
            first, *rest = map(written, row.values())
            rows.append([f"{first} <!-- audit-row: {key} -->", *rest])
        return [f"| {' | '.join(row)} |" for row in rows]
