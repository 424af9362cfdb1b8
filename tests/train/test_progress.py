"""The time left, as a log tells it."""

import io

from lecture_audit.settings import Experiment
from lecture_audit.train.progress import Progress
from lecture_audit.train.trial import Recipe, Stack, Trial


def test_a_trainer_between_two_stacks_still_counts():
    """A log's line is written just as a stack ends, when its trainer has not begun the next."""
    recipe, log = Recipe(Experiment("slow", print, object, cost=600), None, "cpu"), io.StringIO()
    stacks = [Stack((Trial(recipe, seed),)) for seed in range(9)]
    progress = Progress(log, as_bar=False)
    progress._finished.append((1e6, 1e6))  # So far the machine has kept the ordinary pace.
    progress.add(stacks, "cpu")
    with progress.training(stacks[0]), progress.training(stacks[1]):
        pass
    assert "about 40 min left" in log.getvalue()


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
