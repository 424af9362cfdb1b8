"""Which runs a survey makes, and the one rule by which it then chooses among the settings."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np
from scipy.special import stdtrit

from lecture_audit.model.survey_record import OpenSetting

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


def choose(settings: Sequence[OpenSetting], agreement: Sequence[float]) -> float:
    """Fill in each setting's gains and margins, and take its best choice. Give what the declared ones score.

    `agreement` is the number of printed figures that each run agrees with. A least-squares fit shares it out
    among the choices. A gain whose 90% interval reaches zero is a tie, which goes to the declared choice.
    """
    had = [np.equal(each.runs, choice) for each in settings for choice in range(1, len(each.choices))]
    table, unknowns = np.column_stack([np.ones(len(agreement)), *had]), 1 + len(had)
    gains, margins, freedom = np.zeros(unknowns), np.zeros(unknowns), len(agreement) - unknowns
    if freedom > 0 and np.linalg.matrix_rank(table) == unknowns:  # Too few runs tell nothing apart.
        gains = np.linalg.lstsq(table, np.array(agreement))[0]
        variance = np.square(agreement - table @ gains).sum() / freedom
        margins = stdtrit(freedom, 0.95) * np.sqrt(variance * np.linalg.inv(table.T @ table).diagonal())
    gains, margins, start = gains.round(3) + 0.0, margins.round(3), 1  # Adding zero turns −0.0 into 0.0.
    for each in settings:
        own = slice(start, start + len(each.choices) - 1)
        each.gains, each.margins = [0.0, *gains[own].tolist()], [0.0, *margins[own].tolist()]
        clear = [choice for choice, gain in enumerate(each.gains) if gain > each.margins[choice]]
        each.chosen, start = max(clear, key=each.gains.__getitem__, default=0), own.stop
    return float(gains[0])


def is_confirmed(settings: Sequence[OpenSetting], declared: float, agreement: Sequence[float]) -> bool:
    """Say whether fresh seeds at the chosen settings beat the declared ones too, as luck would not."""
    return not any(each.chosen for each in settings) or float(np.mean(agreement)) > declared
