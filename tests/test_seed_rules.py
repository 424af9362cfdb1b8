"""How often the seed-counting rules err, by simulation. docs/verdicts.md prints this table."""

from functools import cache

import numpy as np
import pytest

from lecture_audit.tolerances import (
    CONCLUSION_QUORUM,
    FIGURE_QUORUM,
    MAGNITUDE,
    count_seeds,
    seeds_for_second_try,
)
from tests.conftest import ROOT

TRIALS, SEEDS = 20_000, (5, 12, 64)


@cache
def rates(case, seeds):
    """The share of audits that end in holds, and in not-reproduced."""
    random = np.random.default_rng(0)
    kind, amount, second_branch = case
    if kind == "conclusion":
        shown, quorum = random.random((TRIALS, 2 * seeds)) < amount, CONCLUSION_QUORUM
    else:  # the printed figure is one more draw from the same spread, times `amount`
        draws = np.exp(random.normal(0, 0.3, (TRIALS, 2 * seeds + 1)))
        draws *= np.where(random.random(draws.shape) < second_branch, 100, 1)
        low, high = np.array([MAGNITUDE.around(each, each) for each in amount * draws[:, 0]]).T[..., None]
        shown, quorum = (low <= draws[:, 1:]) & (draws[:, 1:] <= high), FIGURE_QUORUM
    verdicts = []
    for counts in shown.cumsum(1).tolist():
        verdict = count_seeds(counts[seeds - 1], seeds, quorum)
        if more := seeds_for_second_try(verdict, seeds):
            verdict = count_seeds(counts[more - 1], more, quorum)
        verdicts.append(verdict)
    return verdicts.count("holds") / TRIALS, verdicts.count("not-reproduced") / TRIALS


CASES = {
    "True figure, one branch": ("figure", 1, 0),
    "True figure, branches of 70% and 30%": ("figure", 1, 0.3),
    "Figure wrong by 4×, one branch": ("figure", 4, 0),
    "Figure wrong by 4×, two branches": ("figure", 4, 0.3),
    "Figure wrong by 10×, one branch": ("figure", 10, 0),
    "Conclusion true of 95% of seeds": ("conclusion", 0.95, 0),
    "Conclusion true of 50% of seeds": ("conclusion", 0.5, 0),
    "Conclusion true of 10% of seeds": ("conclusion", 0.1, 0),
}


def row(title):
    cells = ["{:.1%} / {:.1%}".format(*rates(CASES[title], seeds)) for seeds in SEEDS]
    return f"| {' | '.join([title, *cells])} |"


@pytest.mark.parametrize("seeds", SEEDS)
def test_a_true_figure_seldom_fails_and_a_wrong_one_seldom_holds(seeds):
    assert rates(("figure", 1, 0), seeds)[1] < 0.01
    assert rates(("figure", 1, 0.3), seeds)[1] < 0.03
    assert rates(("figure", 4, 0), seeds)[0] < 0.03
    assert rates(("figure", 10, 0), seeds)[0] < 0.001


@pytest.mark.parametrize("title", CASES)
def test_the_manual_prints_these_rates(title):
    assert row(title) in (ROOT / "docs/verdicts.md").read_text(encoding="utf-8")
