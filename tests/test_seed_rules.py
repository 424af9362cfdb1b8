"""How often the rule for trained claims errs, by simulation. docs/verdicts.md prints these rates."""

from functools import cache

import numpy as np
import pytest

from lecture_audit.judge.shares import CONCLUSION, FIGURE, share
from lecture_audit.judge.weighing import MOST_SEEDS, Weighing, more_seeds
from tests.conftest import ROOT

AUDITS, FIRST_SEEDS, RECORDED = 20_000, 5, 24
counted = cache(share)


def audit(counts, needed, recorded=None, allowed="holds"):
    """Give whether a claim fails, and on how many seeds. `counts[n]` of the first n + 1 seeds show it.

    `recorded` is how many runs of the record show it, and of how many.
    """
    seeds, (showing, runs) = FIRST_SEEDS, recorded or (0, 0)
    while True:
        own = counts[seeds - 1]
        weighing = Weighing(
            counted(own + showing, seeds + runs, needed),
            counted(own, seeds, needed),
            counted(showing, runs, needed) if runs else None,
        )
        if not (weighing.is_in_doubt(allowed) and more_seeds(seeds)):
            return weighing.rules_out_the_record or weighing.falls_short(allowed), seeds
        seeds = more_seeds(seeds)


@cache
def rates(true_share, needed, recorded):
    """Give the share of audits that fail, and the mean number of seeds that they add."""
    counts = (np.random.default_rng(0).random((AUDITS, MOST_SEEDS)) < true_share).cumsum(1).tolist()
    fails, seeds = np.mean([audit(each, needed, recorded and (recorded, RECORDED)) for each in counts], 0)
    return fails, seeds - FIRST_SEEDS


def row(true_share):
    cases = [(needed, recorded) for needed in (FIGURE, CONCLUSION) for recorded in (20, None)]
    cells = ["{:.1%} / {:.1f}".format(*rates(true_share, *case)) for case in cases]
    return f"| {true_share:.0%} | {' | '.join(cells)} |"


@pytest.mark.parametrize("recorded", [20, 21, None])
@pytest.mark.parametrize("needed", [FIGURE, CONCLUSION])
def test_a_share_that_falls_from_85_to_20_percent_fails(needed, recorded):
    assert rates(0.2, needed, recorded)[0] >= 0.95


@pytest.mark.parametrize("recorded", [20, 21])
@pytest.mark.parametrize("needed", [FIGURE, CONCLUSION])
def test_a_share_that_stays_at_85_percent_does_not(needed, recorded):
    assert rates(0.85, needed, recorded)[0] < 0.001


@pytest.mark.parametrize("needed", [FIGURE, CONCLUSION])
@pytest.mark.parametrize("recorded", range(RECORDED + 1))
def test_no_record_makes_a_claim_pass_that_no_own_seed_shows(needed, recorded):
    assert audit([0] * MOST_SEEDS, needed, (recorded, RECORDED))[0]


def test_a_record_that_is_worse_than_the_mark_is_not_excused_by_its_interval():
    counts = [n * 7 // 10 for n in range(1, MOST_SEEDS + 1)]
    assert audit(counts, CONCLUSION, (18, RECORDED))[0]
    assert not audit(counts, CONCLUSION, (18, RECORDED), "seed-dependent")[0]


def test_own_seeds_also_rule_out_a_record_that_is_too_harsh():
    assert audit(range(1, MOST_SEEDS + 1), CONCLUSION, (6, RECORDED), "seed-dependent")[0]


@pytest.mark.parametrize("true_share", [0.95, 0.85, 0.6, 0.4, 0.2, 0.02])
def test_the_manual_prints_these_rates(true_share):
    assert row(true_share) in (ROOT / "docs/verdicts.md").read_text(encoding="utf-8")
