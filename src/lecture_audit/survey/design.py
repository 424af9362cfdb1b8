"""Which runs a survey makes, and the one rule by which it then chooses among the settings."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np
from scipy.special import stdtrit

MOST_STACKS = 18  # Runs that differ in more than their optimiser cannot be trained side by side.


def balanced(counts: Sequence[int], by_row: Sequence[bool], runs: int) -> list[list[int]]:
    """For each run, the index of its choice for each setting. A setting has `counts[i]` choices.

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


def choose(
    counts: Sequence[int], rows: Sequence[Sequence[int]], agreement: Sequence[float]
) -> list[tuple[list[float], list[float], int]]:
    """For each setting: each choice's gain over the first, the margin of that gain, and the choice taken.

    `agreement` is the number of printed figures that each run agrees with. A least-squares fit shares it out
    among the choices, and the set with the most is the reading. A gain whose 90% interval reaches zero is a
    tie, which goes to the first choice, the declared one.
    """
    others = [(setting, choice) for setting, count in enumerate(counts) for choice in range(1, count)]
    table = np.array([[1, *(row[setting] == choice for setting, choice in others)] for row in rows], float)
    freedom = len(rows) - table.shape[1]
    gains, margins = np.zeros(table.shape[1]), np.zeros(table.shape[1])
    if freedom > 0 and np.linalg.matrix_rank(table) == table.shape[1]:  # Too few runs tell nothing apart.
        gains = np.linalg.lstsq(table, np.array(agreement))[0]
        variance = np.square(agreement - table @ gains).sum() / freedom
        margins = stdtrit(freedom, 0.95) * np.sqrt(variance * np.linalg.inv(table.T @ table).diagonal())
    found = []
    for setting, count in enumerate(counts):
        places = [1 + others.index((setting, choice)) for choice in range(1, count)]
        gain, margin = ([0.0, *(each[places].round(3) + 0.0).tolist()] for each in (gains, margins))
        clear = [choice for choice in range(count) if gain[choice] > margin[choice]]
        found.append((gain, margin, max(clear, key=gain.__getitem__, default=0)))
    return found
