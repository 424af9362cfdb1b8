"""Runs as a claim receives them: arrays by name, each with a row for each run."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lecture_audit.model.errors import Unusable, using
from lecture_audit.model.schema import Fault
from lecture_audit.text.files import decode, read_bytes


class Run(dict[str, Any]):
    """An experiment's arrays. The audit's own seeds come first, and then those of the survey's record."""

    def __init__(self, arrays: Mapping[str, Any], settings: Any, seeds: Sequence[int]) -> None:
        super().__init__(arrays)
        self.settings, self.seeds = settings, tuple(seeds)

    def last(self, name: str) -> Any:
        """Give the end of each seed's history."""
        return self[name][:, -1]

    @property
    def faults(self) -> dict[int, Fault]:
        """The rows that diverged, as a value is not finite, and those that the array "frozen" marks."""
        found: dict[int, Fault] = dict.fromkeys(np.flatnonzero(self.get("frozen", [])).tolist(), "frozen")
        for values in self.values():
            finite = np.isfinite(values).reshape(len(self.seeds), -1).all(1)
            found |= dict.fromkeys(np.flatnonzero(~finite).tolist(), "diverged")
        return dict(sorted(found.items()))

    def seeds_that(self, fault: Fault) -> list[int]:
        """Give the seeds of the runs that have this fault."""
        return [self.seeds[row] for row, found in self.faults.items() if found == fault]

    def __repr__(self) -> str:
        return f"<run on seeds {self.seeds}>"


class FinishedRun(Run):
    """The runs of a file, numbered from 0. Only a column that a claim asks for has to hold numbers."""

    def __init__(self, path: str, root: Path) -> None:
        lines = io.StringIO(decode(read_bytes(root / path), path)[0], newline="")
        try:
            is_json = path.lower().endswith(".json")
            rows = json.load(lines) if is_json else list(csv.DictReader(lines, skipinitialspace=True))
        except (ValueError, csv.Error) as error:
            raise Unusable(f"{path}: {error}") from None
        is_list = isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
        # A spreadsheet may add lines of empty cells.
        if not (rows := [row for row in rows if any(it != "" for it in row.values())] if is_list else []):
            raise Unusable(f"{path}: it needs a line for each run, or in JSON a list of objects")
        if any(None in row for row in rows):
            raise Unusable(f"{path}: a line has more cells than names: separate both by commas")
        seeds = [str(row["seed"]) for row in rows if "seed" in row]
        if len(set(seeds)) < len(seeds):
            raise Unusable(f"{path}: a seed has several lines, and each line is to be a run of its own")
        self.path, self.rows = path, rows
        super().__init__({}, None, range(len(rows)))

    def __missing__(self, name: str) -> Any:
        """Give the values of one name as an array, with a row for each run."""
        if not any(name in row for row in self.rows):
            raise Unusable(f"{self.path} has no {name!r}: its names are {', '.join(map(repr, self.rows[0]))}")
        with using(f"{self.path}: {name}", "it needs plain numbers, as many in each run: {}"):
            return np.array(
                [None if row.get(name) == "" else row.get(name) for row in self.rows], dtype=float
            )
