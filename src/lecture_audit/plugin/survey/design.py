"""Which runs a survey makes, and the one rule by which it then chooses among the settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy.special import stdtrit

MOST_STACKS = 18  # Runs that differ in more than their optimiser cannot be trained side by side.


def balanced(counts: Sequence[int], by_row: Sequence[bool], runs: int) -> list[list[int]]:
    """Give each run's choice for each setting, as an index. A setting has `counts[i]` choices.

    Each next run is the one that so far is rarest: in its single choices first, then in its pairs, then in
    its triples. Runs come in blocks that differ only in the settings marked `by_row`, and share a stack.
    """
    sets = np.array(list(product(*map(range, counts))), dtype=int)
    repeats = np.zeros((3, len(sets)))
    fixed, block = ~np.array(by_row, dtype=bool), max(2, -(-runs // MOST_STACKS))
    rows: list[np.ndarray] = []
    for run in range(runs):
        in_block = (sets[:, fixed] == rows[-1][fixed]).all(1) if run % block else np.ones(len(sets), bool)
        rows.append(sets[np.lexsort([*repeats[::-1], ~in_block])[0]])
        same = sets == rows[-1]
        for size in (1, 2, 3):
            for settings in combinations(range(len(counts)), size):
                repeats[size - 1] += same[:, settings].all(1)
    return [row.tolist() for row in rows]


@dataclass(frozen=True)
class Fit:
    """How the printed figures that runs agree with are shared out among the choices."""

    declared: float  # how many a run agrees with under the declared choices
    gains: list[list[float]]  # for each setting, how many more under each of its choices
    margins: list[list[float]]  # A gain within its margin has a 90% interval that reaches zero.

    @property
    def best(self) -> list[int]:
        """The choice, for each setting, with the largest clear gain. A tie goes to the declared one."""
        best = []
        for gains, margins in zip(self.gains, self.margins, strict=True):
            clear = [choice for choice, gain in enumerate(gains) if gain > margins[choice]]
            best.append(max(clear, key=gains.__getitem__, default=0))
        return best

    def is_confirmed_by(self, agreement: Sequence[float]) -> bool:
        """Say whether fresh seeds at the best choices beat the declared ones too, as luck would not."""
        return not any(self.best) or float(np.mean(agreement)) > self.declared


def fit(counts: Sequence[int], rows: Sequence[Sequence[int]], agreement: Sequence[float]) -> Fit:
    """Give the least-squares fit. `agreement` is the number of printed figures that each run agrees with."""
    others = [(setting, choice) for setting, count in enumerate(counts) for choice in range(1, count)]
    table = np.array([[1, *(row[setting] == choice for setting, choice in others)] for row in rows], float)
    unknowns = 1 + len(others)
    gains, margins, freedom = np.zeros(unknowns), np.zeros(unknowns), len(rows) - unknowns
    if freedom > 0 and np.linalg.matrix_rank(table) == unknowns:  # Too few runs tell nothing apart.
        gains = np.linalg.lstsq(table, np.array(agreement))[0]
        variance = np.square(agreement - table @ gains).sum() / freedom
        margins = stdtrit(freedom, 0.95) * np.sqrt(variance * np.linalg.inv(table.T @ table).diagonal())

    def by_setting(values: np.ndarray) -> list[list[float]]:
        listed = iter((values[1:].round(3) + 0.0).tolist())  # Adding zero turns −0.0 into 0.0.
        return [[0.0, *(next(listed) for _ in range(1, count))] for count in counts]

    return Fit(round(float(gains[0]), 3), by_setting(gains), by_setting(margins))
