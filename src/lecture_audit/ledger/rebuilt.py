"""An exhibit's table as it is written into a text: the keys of its rows and columns, and its cells' words."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from lecture_audit.ledger.tables import HEAD
from lecture_audit.model.schema import Cells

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
    """Each row's first cell, and where those repeat, its other cells of words."""
    firsts = [
        "" if isinstance(row[0], dict) else f"{row[0]}" if isinstance(row[0], str) else f"{row[0]:g}"
        for row in rows
    ]
    if len(set(firsts)) == len(rows):
        return firsts
    return [
        " ".join([first, *(each for each in row[1:] if isinstance(each, str))])
        for first, row in zip(firsts, rows, strict=True)
    ]


def number(value: float) -> str:
    """Three digits, unless it is a count."""
    if not math.isfinite(value):
        written = "–" if math.isnan(value) else "∞" if value > 0 else "-∞"
    elif isinstance(value, int):
        written = str(value)
    elif abs(value) < ROUNDING_ERROR:
        written = "< 1e-9" if value > 0 else "0.00"
    elif 1e-3 <= abs(value) < 1e6:
        written = f"{value:.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"
    else:
        written = re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.2e}")
    return re.sub("^-", "−", written)


def percentage(share: float) -> str:
    return f"{number(100 * share)}%" if math.isfinite(share) else number(share)


def summary_of(spread: dict[str, Any]) -> list[float]:
    """The median of the seeds, the least and the most."""
    values = [float(spread[name]) for name in ("median", "low", "high")]
    are_counts = all(float(each).is_integer() for each in (*values, *spread["values"]))
    return [int(each) for each in values] if are_counts else values


def written(cell: Any) -> str:
    """As Markdown."""
    if isinstance(cell, dict):
        return "{} [{}, {}]".format(*map(percentage if cell.get("percent") else number, summary_of(cell)))
    if isinstance(cell, str):
        return re.sub(r"[\\|*_<`\[$]", r"\\\g<0>", " ".join(cell.split()))
    return number(cell)


@dataclass(frozen=True)
class Rebuilt:
    rows: dict[str, dict[str, Any]]  # the cells by the keys of their row and column; the head comes first
    labels: dict[str, str]  # of each row, by its key

    @classmethod
    def of(cls, table: Cells) -> "Rebuilt":
        # A stored result has a number that is not finite as a word.
        body: list[list[Any]] = [
            [float(each) if each in ("nan", "inf", "-inf") else each for each in row] for row in table["rows"]
        ]
        head: list[Any] = [
            title + OF_SEEDS if any(isinstance(row[at], dict) for row in body) else title
            for at, title in enumerate(table["columns"])
        ]
        labels, columns = _row_labels(body), _keys(table["columns"])
        keys = [HEAD, *_keys(labels, taken=[HEAD])]
        rows = {
            key: dict(zip(columns, row, strict=True)) for key, row in zip(keys, [head, *body], strict=True)
        }
        return cls(rows, dict(zip(keys, ["The head", *labels], strict=True)))

    def lines(self) -> list[str]:
        head = [f"{written(title)} <!-- audit-column: {key} -->" for key, title in self.rows[HEAD].items()]
        rows = [head, ["---"] * len(head)]
        for key, row in [*self.rows.items()][1:]:
            first, *rest = map(written, row.values())
            rows.append([f"{first} <!-- audit-row: {key} -->", *rest])
        return [f"| {' | '.join(row)} |" for row in rows]
