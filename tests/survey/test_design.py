"""The survey's design, and its rule for choosing a reading."""

import numpy as np
import pytest

from lecture_audit.model.survey_record import OpenSetting
from lecture_audit.plugin.survey.design import balanced, choose, is_confirmed

COUNTS, BY_ROW = [3, 2, 3, 3, 2], [False, False, True, True, False]
ROWS = np.array(balanced(COUNTS, BY_ROW, 36))


def fitted(agreement, counts=COUNTS, rows=ROWS):
    """The settings with their best choices, and what the declared ones score."""
    columns = zip(counts, np.transpose(rows).tolist(), strict=True)
    settings = [OpenSetting("", "", list(range(count)), runs=runs) for count, runs in columns]
    return settings, choose(settings, list(agreement))


def reading(agreement, **design):
    return [each.chosen for each in fitted(agreement, **design)[0]]


def test_every_choice_is_tried_equally_often_and_beside_every_other():
    assert all(np.ptp(np.bincount(column)) == 0 for column in ROWS.T)
    for first in range(len(COUNTS)):
        for second in range(first):
            assert len({*map(tuple, ROWS[:, [first, second]])}) == COUNTS[first] * COUNTS[second]


@pytest.mark.parametrize("runs", [18, 36, 256])
def test_runs_share_few_stacks(runs):
    rows = np.array(balanced([3, 2, 2, 2, 2, 3], [False] * 5 + [True], runs))
    _, sizes = np.unique(rows[:, :5], axis=0, return_counts=True)
    assert len(sizes) <= 18
    assert np.median(sizes) >= 2


def test_the_set_that_agrees_with_most_figures_is_chosen():
    agreement = 2.0 * (ROWS[:, 0] == 2) + 1.0 * (ROWS[:, 0] == 1) + (ROWS[:, 4] == 1) - (ROWS[:, 2] == 1)
    assert reading(agreement) == [2, 0, 0, 0, 1]


@pytest.mark.parametrize("figures", [0, 3])
def test_a_tie_keeps_the_declared_choices(figures):
    assert reading([figures] * 36) == [0] * 5


def test_chance_alone_seldom_moves_a_setting():
    random = np.random.default_rng(0)
    moved = [np.array(reading(random.binomial(2, 0.5, 36))) > 0 for _ in range(200)]
    assert np.mean(moved) < 0.1


def test_fresh_seeds_must_beat_the_declared_choices():
    moved = fitted(1.0 + (ROWS[:, 1] == 1))
    assert (is_confirmed(*moved, [1, 2]), is_confirmed(*moved, [1, 1])) == (True, False)
    assert is_confirmed(*fitted([1] * 36), [0, 0])


def test_too_few_runs_move_nothing():
    assert reading([0, 5, 9], counts=[3, 3], rows=[[0, 0], [1, 1], [2, 2]]) == [0, 0]
