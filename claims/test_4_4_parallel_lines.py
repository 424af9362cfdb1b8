"""§4.4: the gradients that two parallel segments give."""

from math import log

import numpy as np

from fixtures.linear_critic import ascent
from fixtures.parallel_lines import COINCIDING, LINES
from fixtures.segments import Offsets
from fixtures.setups import Penalty
from lecture_audit import judge
from lecture_audit.claims import Claims
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import ABOUT, MAGNITUDE, POSITION

claim = Claims("lecture10")
ROUGHLY = POSITION.overridden('"about", as for an exact figure', relative=ABOUT)


def by_offset(runs, name):
    """The offsets in rising order, and a column of values for each."""
    ordered = sorted(runs.values(), key=lambda run: run.settings.offset)
    return np.array([run.settings.offset for run in ordered]), np.stack([run[name] for run in ordered], 1)


@claim.trained("lines.js", "lines.setup", runs=LINES, control=COINCIDING)
def test_js_estimate_saturates(runs, control):
    """The discriminator's estimate of JS is log 2 at every offset."""
    offsets, js = by_offset(runs, "js")
    judge.conclusion(
        *(near(js[:, i], log(2), POSITION, f"estimate at θ = {offset:g}") for i, offset in enumerate(offsets))
    )
    judge.control("segments that coincide", near(control["js"], log(2), POSITION, "the estimate"))


@claim.trained("lines.minimax", runs=LINES)
def test_minimax_gradient_vanishes(runs):
    """The minimax gradient dies off with distance: at the widest offset it is under a hundredth of the
    nearest's."""

    def dies_off(name):
        size = abs(by_offset(runs, name)[1])
        return compare(
            size[:, -1],
            "<",
            size[:, 0] / 100,
            "size of the gradient at the widest offset",
            to="a hundredth of that at the nearest",
        )

    judge.conclusion(dies_off("minimax"))
    judge.control("the non-saturating gradient", dies_off("non_saturating"))


@claim.trained(printed="lines.gradient", run=LINES["nearest"])
def test_non_saturating_gradient_at_the_nearest_offset(printed, run):
    """At the printed offset, the non-saturating gradient has the printed size."""
    judge.trained(printed, run["non_saturating"], MAGNITUDE, "gradient in θ")


@claim.trained("lines.inverse", runs=LINES)
def test_non_saturating_gradient_is_inverse_to_distance(runs):
    """The non-saturating gradient grows as the lines near each other, in inverse proportion to the offset."""

    def inverse(name):
        offsets, gradient = by_offset(runs, name)
        scaled = gradient * offsets
        return (
            compare(
                np.diff(gradient).max(1), "<", 0, "largest change of the gradient from one offset to the next"
            ),
            compare(scaled.max(1), "<", 2 * scaled.min(1), "largest θ × gradient", to="twice the least"),
        )

    judge.conclusion(*inverse("non_saturating"))
    judge.control("the WGAN gradient", *inverse("wgan"))


@claim.trained("lines.linear", runs=LINES)
def test_critic_estimate_is_linear_in_the_offset(runs):
    """The WGAN critic's estimate grows linearly: at every offset it is about the offset itself."""

    def linear(name):
        offsets, estimate = by_offset(runs, name)
        return [
            near(estimate[:, i] / each, 1, ROUGHLY, f"estimate over θ = {each:g}")
            for i, each in enumerate(offsets)
        ]

    judge.conclusion(*linear("w1"))
    judge.control("the estimate of JS", *linear("js"))


@claim.trained(printed="lines.slope", runs=LINES)
def test_wgan_gradient_is_about_one(printed, runs):
    """The WGAN gradient is about the printed one, at each offset that we try."""
    gradient = by_offset(runs, "wgan")[1]
    furthest = np.take_along_axis(gradient, abs(gradient - printed.value).argmax(1)[:, None], 1)
    judge.trained(printed, furthest, ROUGHLY, "the gradient furthest from the printed one, over all offsets")


@claim.exact("lines.any_distance", s=Penalty, offsets=Offsets)
def test_signal_is_the_same_at_any_distance(s, offsets):
    """However far apart the segments are, the best linear penalised critic has a slope of about one."""

    def slope_is_about_one(offset):
        slope = ascent([offset], s.penalty_weight, [1.0])
        judge.equal(slope, 1, "the best linear critic's slope", within=ABOUT, why='"about"')

    slope_is_about_one(offsets.near)
    slope_is_about_one(s.penalty_weight / 5)
    judge.needs(
        "θ is small beside 2λ: the slope is 1 + θ/(2λ), so it grows without limit",
        lambda: slope_is_about_one(offsets.far),
    )


@claim.trained("lines.overestimate", runs=LINES)
def test_soft_penalty_overestimates(runs):
    """At a large offset the critic overestimates a little, as its slope may pass one."""
    offsets, estimate = by_offset(runs, "w1")

    def a_little_high(ratio):
        return compare(ratio, ">", 1, "estimate over θ"), compare(
            ratio, "<", 1.25, "estimate over θ, which is to be only a little over one"
        )

    judge.conclusion(*a_little_high(estimate[:, -1] / offsets[-1]))
    judge.control("JS at the nearest offset", *a_little_high(by_offset(runs, "js")[1][:, 0] / offsets[0]))


@claim.trained("wgan.keeps_gradient", runs=LINES)
def test_a_near_optimal_critic_keeps_its_gradient(runs):
    """A critic can be trained to near its optimum, and the generator's gradient does not vanish."""
    offsets, estimate = by_offset(runs, "w1")
    judge.conclusion(
        near(estimate[:, -1] / offsets[-1], 1, ROUGHLY, "estimate over the true W1, at the widest offset"),
        compare(by_offset(runs, "wgan")[1][:, -1], ">", 0.5, "the gradient at the widest offset"),
    )
    judge.control(
        "the minimax gradient",
        compare(by_offset(runs, "minimax")[1][:, -1], ">", 0.5, "the gradient at the widest offset"),
    )
