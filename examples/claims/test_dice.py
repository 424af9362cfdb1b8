"""The claims of examples/dice.md. The note has one planted error."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.exhibits import layer, panel, picture, seed_lines, spread, table
from lecture_audit.settings import Experiment, in_words, stated
from lecture_audit.tolerances import MAGNITUDE

claim = Claims("dice")


@dataclass(frozen=True, kw_only=True)
class Die:
    faces: int = stated("dice:faces", within=(2, 20))

    def outcomes(self, dice):
        return np.array(list(product(range(1, self.faces + 1), repeat=dice)))


@dataclass(frozen=True, kw_only=True)
class Learning(Die):
    rolls: int = stated("dice:rolls", within=(1, 100_000))
    rate: float = in_words(0.01, "a hundredth", sentence="dice:rate")


def learn(s, seeds, device):
    rolls = np.array([np.random.default_rng(seed).integers(1, s.faces + 1, s.rolls) for seed in seeds])
    guesses = np.zeros((len(seeds), s.rolls + 1))
    for step, roll in enumerate(rolls.T):
        guesses[:, step + 1] = guesses[:, step] + s.rate * (roll - guesses[:, step])
    return {"error": abs(guesses - (s.faces + 1) / 2)}


LEARNING = Experiment("dice/learning", learn, Learning, seeds=8, cost=0.01)


@claim.exact(mean="mean", variance="variance", distance="distance", die=Die)
def test_one_roll(mean, variance, distance, die):
    """One roll has the printed mean, variance and expected distance from the mean."""
    rolls = die.outcomes(1)
    judge.exact(mean, rolls.mean(), "mean over the faces")
    judge.exact(variance, rolls.var(), "variance over the faces")
    judge.exact(distance, abs(rolls - rolls.mean()).mean(), "mean distance")


@claim.exact(rows={2: ("pair.sd", "pair.agree"), 4: ("four.sd", "four.agree")}, die=Die)
@pytest.mark.parametrize("dice", [2, 4])
def test_table(rows, die, dice):
    """The table gives the spread of the average, and the chance that all dice agree."""
    (sd, agree), rolls = rows[dice], die.outcomes(dice)
    judge.exact(sd, rolls.mean(1).std(), "standard deviation over all outcomes")
    judge.exact(agree, (np.ptp(rolls, axis=1) == 0).mean(), "share of outcomes")


@finding("refuted", correction="test_averaging_divides_by_the_root")
@claim.identity("averaging", die=Die)
def test_averaging_divides_by_n(die):
    """Averaging n dice divides the standard deviation by n."""
    judge.equal(die.outcomes(1).std() / die.outcomes(2).mean(1).std(), 2, "the divisor for two dice")


@claim.identity("averaging", die=Die)
def test_averaging_divides_by_the_root(die):
    """Averaging n dice divides the standard deviation by the square root of n."""
    for dice in (2, 3, 4):
        divisor = die.outcomes(1).std() / die.outcomes(dice).mean(1).std()
        judge.equal(divisor, dice**0.5, "the divisor for two dice" if dice == 2 else "the divisor for more")


@claim.trained(error="error", run=LEARNING)
def test_guess_settles(error, run):
    """After the stated number of rolls, the guess is typically off by the printed amount."""
    judge.trained(error, np.median(run["error"][:, -500:], 1), MAGNITUDE, "median error over the last rolls")


@claim.exhibit("rolls", run=LEARNING)
def test_course(run):
    """The error of the guess on each seed."""
    errors = run["error"][:, ::20]
    steps = np.broadcast_to(20 * np.arange(errors.shape[1]), errors.shape)
    table(["Rolls", "Error"], [[int(steps[0, i]), spread(errors[:, i])] for i in (0, -1)])
    picture(
        panel(
            "Error",
            [*seed_lines(steps, errors, "a seed"), layer("dashed", steps[0], 0 * steps[0])],
            x="rolls",
        )
    )
