"""§4.4: the gradients that two parallel segments give."""

from math import log

import numpy as np

from fixtures.parallel_lines import LINES
from lecture_audit import judge
from lecture_audit.claims import Claims
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import MAGNITUDE, POSITION

claim = Claims("lecture10")


def by_offset(runs, name):
    """The offsets in rising order, and a column of values for each."""
    ordered = sorted(runs.values(), key=lambda run: run.settings.offset)
    return np.array([run.settings.offset for run in ordered]), np.stack([run[name] for run in ordered], 1)


@claim.trained("lines.js", "lines.setup", runs=LINES)
def test_js_estimate_saturates(runs):
    """The discriminator's estimate of JS is log 2 at every offset."""
    offsets, js = by_offset(runs, "js")
    judge.conclusion(
        *(near(js[:, i], log(2), POSITION, f"at θ = {offset:g}") for i, offset in enumerate(offsets))
    )


@claim.trained("lines.minimax", runs=LINES)
def test_minimax_gradient_vanishes(runs):
    """The minimax gradient dies off with distance: at the widest offset it is under a tenth of the
    nearest's."""
    size = abs(by_offset(runs, "minimax")[1])
    judge.conclusion(compare(size[:, -1], "<", size[:, 0] / 10, "size at the widest offset"))


@claim.trained(printed="lines.gradient", run=LINES["nearest"])
def test_non_saturating_gradient_at_the_nearest_offset(printed, run):
    """At the printed offset, the non-saturating gradient has the printed size."""
    judge.trained(printed, run["non_saturating"], MAGNITUDE, "gradient in θ")


@claim.trained("lines.inverse", runs=LINES)
def test_non_saturating_gradient_is_inverse_to_distance(runs):
    """The non-saturating gradient grows as the lines near each other, in inverse proportion to the offset."""
    offsets, gradient = by_offset(runs, "non_saturating")
    scaled = gradient * offsets
    judge.conclusion(
        compare(np.diff(gradient).max(1), "<", 0, "largest change from one offset to the next"),
        compare(
            scaled.max(1),
            "<",
            MAGNITUDE.factor * scaled.min(1),
            "largest θ × gradient, against twice the least",
        ),
    )


@claim.trained("lines.linear", runs=LINES)
def test_critic_estimate_is_linear_in_the_offset(runs):
    """The WGAN critic's estimate grows in proportion to the offset."""
    offsets, estimate = by_offset(runs, "w1")
    judge.conclusion(
        *(
            near(estimate[:, i] / each, 1, MAGNITUDE, f"estimate over θ = {each:g}")
            for i, each in enumerate(offsets)
        )
    )


@claim.trained(printed="lines.slope", runs=LINES)
def test_wgan_gradient_is_about_one(printed, runs):
    """The WGAN gradient is about the printed one, whatever the offset."""
    gradient = by_offset(runs, "wgan")[1]
    furthest = np.take_along_axis(gradient, abs(gradient - printed.value).argmax(1)[:, None], 1)
    judge.trained(printed, furthest, MAGNITUDE, "the gradient furthest from it, over all offsets")


@claim.trained("lines.overestimate", runs=LINES)
def test_soft_penalty_overestimates(runs):
    """At a large offset the critic overestimates a little, as its slope may pass one."""
    offsets, estimate = by_offset(runs, "w1")
    ratio = estimate[:, -1] / offsets[-1]
    judge.conclusion(
        compare(ratio, ">", 1, "estimate over θ"), compare(ratio, "<", 1.25, "and only a little")
    )
