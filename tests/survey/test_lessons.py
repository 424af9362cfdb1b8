"""Which settings a claim is said to need."""

import numpy as np
import pytest

from lecture_audit.model.schema import ChoiceCount
from lecture_audit.plugin.entries import MATTERS, matters


def choices(*showing, runs=12):
    return [ChoiceCount(index, each, runs) for index, each in enumerate(showing)]


@pytest.mark.parametrize(
    ("showing", "expected"),
    [
        ((5, 0, 0), True),  # Every run that shows the claim had one choice.
        ((12, 12, 7), True),
        ((10, 2), True),
        ((4, 1, 0), False),
        ((3, 2, 0), False),
        ((0, 0, 0), False),
        ((12, 12), False),
    ],
)
def test_a_setting_matters_if_one_choice_stands_out(showing, expected):
    assert matters(choices(*showing)) is expected


def test_a_choice_with_no_run_in_the_branch_is_no_evidence():
    assert not matters(choices(0, 0, runs=0))


def test_a_setting_with_no_effect_seldom_matters():
    draws = np.random.default_rng(0).binomial(12, 0.5, (500, 3))
    assert np.mean([matters(choices(*each)) for each in draws]) < MATTERS
