"""§4.5: the wall that the two-sided penalty builds on the line."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import bisect

from fixtures.case_names import CASE_NAMES
from fixtures.finite import PEAK, exactly
from fixtures.gaussian_fits import Fitting, best_fit
from fixtures.linear_critic import ascent, objective, wrong_sign_optimum
from fixtures.setups import Bimodal, Penalty
from fixtures.wall import IN_THE_PLANE, ONE_SIDED, TWO_SIDED
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed, headline, seed_dependent
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import POSITION
from lib.losses import norm_penalty
from lib.quadrature import GRID, integral
from lib.search import gradient

claim = Claims("lecture10", CASE_NAMES)
WEIGHTS = st.floats(1, 50)


def miss(run):
    """How far the generator's mean ends from the data's."""
    return abs(run.last("mean") - run.settings.mixture.mean)


def slope_towards_the_data(run):
    """Give the gap between the means at each checkpoint, and the critic's slope in the data's direction."""
    gap = run.settings.mixture.mean - run["mean"]
    return abs(gap), np.sign(gap) * run["slope"]


def drifts_left(run):
    limit = run.settings.mixture.mean - 1
    return compare(run.last("mean"), "<", limit, "final μ, to the left of the data's mean by over 1")


@claim.identity("wall.crossing", s=Penalty)
def test_changing_sign_costs_lambda(s):
    """On the line, a slope that goes from −1 to +1 passes through zero, and there the penalty is λ."""
    x = torch.linspace(-1, 1, 2001, dtype=torch.float64)

    def pays_lambda(critic, points):
        slopes = gradient(critic, points).view(-1, 1, 1)
        judge.equal(
            s.penalty_weight * norm_penalty(slopes, False).max(), s.penalty_weight, "highest penalty met"
        )

    pays_lambda(lambda x: x**2 / 2, x)
    judge.needs(
        "the critic is smooth or linear: at a ReLU's kink the slope changes sign for free",
        lambda: pays_lambda(lambda x: x.relu() + (-x).relu(), x[x != 0]),
    )


@claim.exact(mean="w1.mean", sd="w1.sd", value="w1.value", s=Fitting)
def test_w1_optimum(mean, sd, value, s):
    """The Gaussian nearest to the data in W1 has the printed mean, σ and distance."""
    fit = best_fit(s.mixture, "w1", s.starts)
    judge.exact(mean, fit.mean, "μ", from_grid=True)
    judge.exact(sd, fit.sd, "σ", from_grid=True)
    judge.exact(value, fit.value, "W1", from_grid=True)


@seed_dependent
@claim.trained("wall.drifts_left", run=TWO_SIDED)
def test_generator_drifts_left(run):
    """Under the two-sided penalty, the generator is pushed to the left."""
    judge.conclusion(drifts_left(run))
    start, limit = run["mean"][:, 0], run.settings.mixture.mean - 1
    judge.control("before training", compare(start, "<", limit, "μ"))


@disclosed("This once asked only for a negative estimate at some checkpoint, which every run had.")
@claim.trained("wall.negative", run=TWO_SIDED, control=ONE_SIDED["from-centre"])
def test_estimate_turns_negative(run, control):
    """Under the two-sided penalty, the critic's estimate of W1 turns negative, and ends so."""
    judge.conclusion(compare(run.last("estimate"), "<", 0, "final estimate"))
    judge.control("the one-sided penalty", compare(control.last("estimate"), "<", 0, "final estimate"))


@claim.trained(distance="wall.drift", steps="wall.drift_steps", run=TWO_SIDED)
def test_speed_of_the_drift(distance, steps, run):
    """Where it drifts left, the mean moves the printed distance in the printed number of steps."""
    speed = (run["mean"][:, 0] - run.last("mean")) / run.last("step")
    judge.trained(
        distance, speed * steps.value, POSITION, "distance in that many steps", branch=drifts_left(run)
    )


@claim.identity("wall.local_maximum")
@given(weight=WEIGHTS, share=st.floats(0.01, 0.95))
def test_wrong_sign_has_a_local_maximum(weight, share):
    """A linear critic of the wrong sign has a local maximum at −1 + Δ/(2λ)."""
    gap = 2 * weight * share
    judge.equal(wrong_sign_optimum(gap, weight), -1 + gap / (2 * weight), "searched slope", **PEAK)


@claim.exact("wall.local_maximum", threshold="wall.threshold", s=Penalty)
def test_height_of_the_wall(threshold, s):
    """A linear critic of the wrong sign is held at a local maximum for every gap in means below the printed
    threshold."""
    largest = bisect(lambda gap: wrong_sign_optimum(gap, s.penalty_weight) + 1e-5, 0, 1e4, xtol=1e-3)
    judge.exact(threshold, largest, "largest gap with a wrong-sign maximum")


@claim.exact(gap="wall.gap", mean="wall.final_mean", s=Bimodal)
def test_gap_at_the_final_mean(gap, mean, s):
    """At the printed final mean, the gap to the data's mean is the printed one."""
    judge.exact(gap, integral(s.mixture.log_density(GRID).exp() * (GRID - mean.value)), "gap in means")


@headline("The slope behind the gradient penalty's wall")
@claim.exact(slope="wall.slope", gap="wall.gap", s=Penalty)
def test_linear_critic_sticks_behind_the_wall(slope, gap, s):
    """At the printed gap in means, a linear critic of the wrong sign has its local optimum at the printed
    slope."""
    judge.exact(slope, wrong_sign_optimum(gap.value, s.penalty_weight), "searched slope")


@claim.trained(mean="wall.final_mean", run=TWO_SIDED)
def test_final_mean(mean, run):
    """Where it drifts left, the generator ends at the printed mean."""
    judge.trained(mean, run.last("mean"), POSITION, "final μ", branch=drifts_left(run))


@headline("The slope behind the gradient penalty's wall")
@disclosed(
    "This was once the final slope of the runs that drift left. That was close to a calibration, since our "
    "start and rate are inferred from the printed end. It is now the slope of every run at the printed gap, "
    "which needs neither. λ still comes from the same paragraph."
)
@claim.trained(slope="wall.slope", gap="wall.gap", run=TWO_SIDED)
def test_trained_critic_has_that_slope(slope, gap, run):
    """When the generator is the printed gap away from the data, the trained critic has the printed slope.
    A run that drifts to the right is read in a mirror."""
    gaps, slopes = slope_towards_the_data(run)
    nearest = abs(gaps - gap.value).argmin(1)[:, None]
    judge.trained(
        slope, np.take_along_axis(slopes, nearest, 1), POSITION, "slope at the checkpoint nearest to that gap"
    )


@headline("The slope behind the gradient penalty's wall")
@claim.trained("wall.local_maximum", run=TWO_SIDED)
def test_trained_critic_follows_the_linear_one(run):
    """Wherever the generator ends, left or right, the trained critic has the slope at which a linear one of
    the wrong sign would stick."""
    gaps, slopes = slope_towards_the_data(run)
    law = -1 + gaps[:, -1] / (2 * run.settings.penalty_weight)
    judge.conclusion(near(slopes[:, -1], law, POSITION, "final slope", to="−1 + Δ/(2λ)"))
    judge.control("a slope of −1 at any gap", near(-np.ones_like(law), law, POSITION, "final slope"))


@claim.identity("wall.plane")
@settings(max_examples=8)
@given(weight=WEIGHTS, gap=st.floats(0.5, 10), angle=st.floats(0.01, 3))
def test_no_wall_for_a_linear_critic_in_the_plane(weight, gap, angle):
    """In the plane, a linear critic that starts the wrong way turns round to the right one."""
    end = ascent([gap, 0], weight, [-np.cos(angle), np.sin(angle)])
    judge.equal(
        end, [1 + gap / (2 * weight), 0], "where gradient ascent ends", within=1e-4, why="the ODE's steps"
    )


@claim.illustrated("wall.plane", run=IN_THE_PLANE, control=TWO_SIDED)
def test_no_wall_for_a_network_in_the_plane(run, control):
    """In the plane the trap is absent for a real network too: the generator ends within 0.5 of the data's
    mean."""
    judge.conclusion(compare(miss(run), "<", 0.5, "final distance between the means"))
    judge.control("on the line", compare(miss(control), "<", 0.5, "final distance between the means"))


@claim.identity("one_sided.no_wall")
@given(weight=WEIGHTS, gap=st.floats(0.01, 30), slope=st.floats(-5, 1))
def test_no_wall_under_the_one_sided_penalty(weight, gap, slope):
    """Under the one-sided penalty, a linear critic's objective rises all the way from any wrong slope to
    +1."""
    rise = gradient(objective([gap], weight, one_sided=True), exactly([slope]))
    judge.ordered(rise, ">", 0, "derivative of the objective in the slope")


@claim.trained("one_sided.optimum", runs=ONE_SIDED, control=TWO_SIDED, s=Fitting)
@pytest.mark.parametrize("start", ONE_SIDED)
def test_one_sided_penalty_reaches_the_optimum(runs, control, s, start):
    """Under the one-sided penalty, the generator reaches the W1 optimum from both starts."""
    fit = best_fit(s.mixture, "w1", s.starts)

    def reaches_it(run):
        return (
            near(run.last("mean"), fit.mean, POSITION, "final μ"),
            near(run.last("sd"), fit.sd, POSITION, "final σ"),
        )

    judge.conclusion(*reaches_it(runs[start]))
    judge.control("the two-sided penalty", *reaches_it(control))
