"""The time left, as a log tells it."""

import io
from types import SimpleNamespace

import pytest

from lecture_audit.settings import Experiment
from lecture_audit.train.progress import Progress
from lecture_audit.train.trial import Recipe, Stack, Trial


@pytest.mark.parametrize(("seconds", "left"), [(600, "about 43 min left"), (1200, "about 85 min left")])
def test_the_time_left_follows_this_machines_pace(monkeypatch, seconds, left):
    """Two stacks of ten have run side by side. One has ended, and the other counts as nine tenths done."""
    recipe, log = Recipe(Experiment("slow", print, object, cost=600), None, "cpu"), io.StringIO()
    stacks, clock = [Stack((Trial(recipe, seed),)) for seed in range(10)], [1.0]
    monkeypatch.setattr("lecture_audit.train.progress.time", SimpleNamespace(monotonic=lambda: clock[0]))
    progress = Progress(log, as_bar=False)
    progress.add(stacks, "cpu")
    with progress.training(stacks[0]), progress.training(stacks[1]):
        clock[0] += seconds
    assert f"19%: trained 1 of 10 stacks, {left}" in log.getvalue()


def test_a_log_tells_of_work_that_is_added_after_the_first_has_ended():
    """The survey asks for its fresh seeds only when it has chosen their settings."""
    recipe, log = Recipe(Experiment("slow", print, object, cost=600), None, "cpu"), io.StringIO()
    first, *later = (Stack((Trial(recipe, seed),)) for seed in range(4))
    progress = Progress(log, as_bar=False)
    progress.add([first], "cpu")
    with progress.training(first):
        pass
    progress.add(later, "cpu")
    with progress.training(later[0]):
        pass
    assert "50%: trained 2 of 4 stacks" in log.getvalue()
