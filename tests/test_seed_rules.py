"""How often the rule for trained claims errs, by simulation. docs/verdicts.md prints this table."""

from functools import cache

import numpy as np
import pytest

from lecture_audit.judge import shares
from lecture_audit.judge.shares import Share, more_seeds
from lecture_audit.tolerances import MAGNITUDE
from tests.conftest import ROOT

AUDITS, RUNS = 20_000, (5, 32, 64, 256)
CASES = {
    "True figure": ("figure", 1, 0),
    "True figure, where 30% of runs go another way": ("figure", 1, 0.3),
    "Figure wrong by 4×": ("figure", 4, 0),
    "Figure wrong by 10×": ("figure", 10, 0),
    "Conclusion true of 95% of runs": ("conclusion", 0.95, 0),
    "Conclusion true of 50% of runs": ("conclusion", 0.5, 0),
    "Conclusion true of 2% of runs": ("conclusion", 0.02, 0),
}
counted = cache(Share.counted)


def audit(counts, runs, bands):
    """`counts[n]` of the first n + 1 runs show the claim."""
    while True:
        share = counted(counts[runs - 1], runs, bands)
        if not (runs := more_seeds(share.verdict, share.ends[1], runs)):
            return share.verdict


@cache
def rates(title, runs):
    """The share of audits that end in holds, and in not-reproduced."""
    random, most = np.random.default_rng(0), max(runs, shares.MOST_SEEDS)
    kind, amount, other_way = CASES[title]
    if kind == "conclusion":
        shown, bands = random.random((AUDITS, most)) < amount, shares.CONCLUSION
    else:  # The printed figure is one more draw from the same spread, times `amount`.
        draws = np.exp(random.normal(0, 0.3, (AUDITS, most + 1)))
        draws *= np.where(random.random(draws.shape) < other_way, 100, 1)
        low, high = np.array([MAGNITUDE.around(each, each) for each in amount * draws[:, 0]]).T[..., None]
        shown, bands = (low <= draws[:, 1:]) & (draws[:, 1:] <= high), shares.FIGURE
    verdicts = [audit(counts, runs, bands) for counts in shown.cumsum(1).tolist()]
    return verdicts.count("holds") / AUDITS, verdicts.count("not-reproduced") / AUDITS


def row(title):
    cells = ["{:.1%} / {:.1%}".format(*rates(title, runs)) for runs in RUNS]
    return f"| {' | '.join([title, *cells])} |"


@pytest.mark.parametrize("runs", RUNS)
def test_a_true_figure_seldom_fails_and_a_wrong_one_mostly_does(runs):
    assert rates("True figure", runs)[1] < 0.01
    assert rates("Figure wrong by 4×", runs)[1] >= 0.8 or runs < 32
    assert rates("Figure wrong by 4×", runs)[0] < 0.03
    assert rates("Figure wrong by 10×", runs)[0] < 0.001


@pytest.mark.parametrize(
    ("verdict", "at_best", "if_free", "if_it_must_hold"),
    [
        ("holds", "holds", None, None),
        ("seed-dependent", "holds", None, 10),
        ("not-reproduced", "holds", 10, 10),
        ("not-reproduced", "seed-dependent", 10, None),
        ("not-reproduced", "not-reproduced", None, None),
        ("refuted", "refuted", None, None),
    ],
)
def test_extra_seeds_are_only_for_a_failure_that_they_could_undo(verdict, at_best, if_free, if_it_must_hold):
    assert [more_seeds(verdict, at_best, 5, must) for must in (False, True)] == [if_free, if_it_must_hold]


@pytest.mark.parametrize("title", CASES)
def test_the_manual_prints_these_rates(title):
    assert row(title) in (ROOT / "docs/verdicts.md").read_text(encoding="utf-8")
