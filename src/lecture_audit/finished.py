"""Runs that were finished elsewhere, and are audited from a CSV or JSON file."""

import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lecture_audit.model.errors import Unusable
from lecture_audit.text.files import decode, read_bytes


@dataclass(frozen=True)
class Finished:
    """A file of runs, named from the folder that holds `claims/`. A claim is judged on all of them.

    A CSV file has a line of names, and then a line for each run. A JSON file has a list with an object
    for each run, whose values may be lists. An empty cell or a null is a run that diverged.
    """

    path: str

    def rows(self, root: Path) -> list[dict[str, Any]]:
        """Give each run's values by name."""
        text, _ = decode(read_bytes(root / self.path), self.path)
        try:
            lines = io.StringIO(text, newline="")
            is_json = self.path.lower().endswith(".json")
            rows = json.load(lines) if is_json else list(csv.DictReader(lines, skipinitialspace=True))
        except (ValueError, csv.Error) as error:
            raise Unusable(f"{self.path}: {error}") from None
        is_list = isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
        # A spreadsheet may add lines of empty cells.
        if not (rows := [row for row in rows if any(it != "" for it in row.values())] if is_list else []):
            raise Unusable(f"{self.path}: it needs a line for each run, or in JSON a list of objects")
        if any(None in row for row in rows):
            raise Unusable(f"{self.path}: a line has more cells than names: separate both by commas")
        seeds = [str(row["seed"]) for row in rows if "seed" in row]
        if len(set(seeds)) < len(seeds):
            raise Unusable(f"{self.path}: a seed has several lines, and each line is to be a run of its own")
        return rows

    def column(self, rows: list[dict[str, Any]], name: str) -> Any:
        """Give the values of one name as an array, with a row for each run."""
        import numpy as np

        if not any(name in row for row in rows):
            raise Unusable(f"{self.path} has no {name!r}: its names are {', '.join(map(repr, rows[0]))}")
        try:
            return np.array([None if row.get(name) == "" else row.get(name) for row in rows], dtype=float)
        except (ValueError, TypeError) as error:
            raise Unusable(f"{self.path}: {name} needs plain numbers, as many in each run: {error}") from None
