"""Runs as a claim receives them: arrays by name, each with a row for each run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lecture_audit.finished import Finished
from lecture_audit.model.schema import Fault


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

    def __init__(self, file: Finished, root: Path) -> None:
        self.file, self.rows = file, file.rows(root)
        super().__init__({}, None, range(len(self.rows)))

    def __missing__(self, name: str) -> Any:
        return self.file.column(self.rows, name)
