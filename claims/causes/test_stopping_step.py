"""§5.3 and §6.3: results that swing during training, so that the step at which a run stops decides them.

The intervention is to stop the same run earlier, which gives one of its checkpoints.
"""

from math import pi, sqrt

import numpy as np

from fixtures.bigan import BIGAN
from fixtures.second_thoughts import AFTER_A_TRIAL
from fixtures.translation import CYCLEGAN, GAP, TWO_GANS, gap_closed
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed, explains, seed_dependent
from lecture_audit.exhibits import layer, panel, picture
from lecture_audit.judge import compare
from lecture_audit.tolerances import LARGE_SHARE

claim = Claims("lecture10")


def last_quarter(run, name):
    return run[name][:, run["step"][0] >= 0.75 * run.settings.steps]


def swings_as_seeds_differ(run, name, what):
    """Give the condition that a run's last quarter spans more than the middle half of all seeds' ends."""
    low, high = np.nanquantile(run.last(name), [0.25, 0.75])
    return compare(np.ptp(last_quarter(run, name), axis=1), ">", high - low, f"swing of {what} within a run")


def draw_the_swing(run, name, title, y, *, unit=1, level=None, caption):
    """Draw the last quarter of three runs, with the final values of all the seeds at its end."""
    steps, values = last_quarter(run, "step")[0], unit * last_quarter(run, name)
    layers = [
        layer("line", steps, row, f"seed {seed}") for seed, row in zip(run.seeds, values[:3], strict=False)
    ]
    layers.append(layer("dots", np.full(len(values), steps[-1]), values[:, -1], "where each seed ends"))
    if level:
        layers.append(layer("dashed", steps[[0, -1]], [level, level]))
    picture(panel(title, layers, x="step at which training stops", y=y), caption=caption)


LINES_AND_DOTS = "Each line is one run, stopped at different steps. It ranges about as widely as the dots do."


@explains("test_reconstructions_return_to_their_mode")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("bigan.setup", run=BIGAN)
def test_stopping_step_decides_the_share_in_the_same_mode(run):
    """BiGAN never settles: stopping the same run at another step of its last quarter moves the share in the
    same mode by over 20 points, and by more than the middle half of the seeds spans."""

    def crosses_the_tolerance(shares):
        return compare(
            np.ptp(shares, axis=1), ">", 2 * LARGE_SHARE.absolute, "swing of the share", percent=True
        )

    shares, points = last_quarter(run, "same_mode"), run.settings.points
    judge.conclusion(crosses_the_tolerance(shares), swings_as_seeds_differ(run, "same_mode", "the share"))
    resampled = np.random.default_rng(0).binomial(points, 0.5, shares.shape) / points
    judge.control("a settled run, measured on new points each time", crosses_the_tolerance(resampled))
    draw_the_swing(
        run, "same_mode", "Reconstructions in their own mode", "share, in %", unit=100, caption=LINES_AND_DOTS
    )


@explains("test_encoder_and_generator_are_roughly_inverse")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("bigan.inverse", run=BIGAN)
def test_stopping_step_decides_whether_the_maps_are_inverse(run):
    """BiGAN never settles: within the last quarter of the same run, E and G are roughly inverse at one step
    and are not at another."""
    limit = sqrt(pi) / 2  # half the mean distance between two draws from N(0, I₂)
    inverse = (last_quarter(run, "same_mode") > 0.5) & (last_quarter(run, "latent_error") < limit)
    judge.conclusion(
        compare(inverse.sum(1), ">", 0, "checkpoints at which they are roughly inverse"),
        compare((~inverse).sum(1), ">", 0, "checkpoints at which they are not"),
    )
    draw_the_swing(
        run,
        "latent_error",
        "Distance of E(G(z)) from z",
        "mean distance",
        level=limit,
        caption="Above the dashed line, E no longer counts as undoing G. The same run crosses it both ways.",
    )


@explains("test_codes_are_narrower_than_the_prior")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("bigan.narrow", run=BIGAN)
def test_stopping_step_decides_the_width_of_the_codes(run):
    """The codes swing about the prior: within the last quarter of the same run, they are clearly narrower
    than it at one step, and wider at another."""

    def narrower_and_wider(sds):
        return compare(sds.min(1), "<", 0.9, "least σ of the codes"), compare(
            sds.max(1), ">", 1, "greatest σ"
        )

    sds = last_quarter(run, "code_sd")
    judge.conclusion(*narrower_and_wider(sds))
    prior = np.random.default_rng(0).normal(size=(*sds.shape, run.settings.points))
    judge.control("samples of the prior", *narrower_and_wider(prior.std(2)))
    draw_the_swing(
        run,
        "code_sd",
        "Width of the codes E(x)",
        "σ",
        level=1,
        caption="The dashed line is the prior's σ. The same run passes from below it to above it, and back.",
    )


@explains("test_cycle_error", "test_cycle_loss_makes_the_maps_inverse")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("cycle.inverts", run=CYCLEGAN)
def test_stopping_step_moves_the_cycle_error(run):
    """CycleGAN's cycle error jitters: stopping the same run at another step of its last quarter moves it by
    more than the middle half of the seeds spans."""
    judge.conclusion(swings_as_seeds_differ(run, "cycle_error_by_step", "the cycle error"))
    judge.control(
        "the share on the right arc, which the start decides",
        swings_as_seeds_differ(run, "arc_match_by_step", "the share"),
    )
    draw_the_swing(
        run, "cycle_error_by_step", "CycleGAN's cycle error", "mean distance", caption=LINES_AND_DOTS
    )


@explains("test_two_gans_match_the_distribution")
@disclosed(
    "We first asked that a run swing more widely than the middle half of the seeds, which 9 of 12 trial "
    "seeds did. Having seen those runs, we ask that it cross the claim's own threshold."
)
@seed_dependent
@claim.illustrated("two_gans.match", run=TWO_GANS)
def test_stopping_step_decides_whether_two_gans_match(run):
    """Two GANs keep moving about the target: within the last quarter of the same run, they are nearer to real
    samples than to a blob at one step, and are not at another."""
    gaps = gap_closed(run, last_quarter(run, "sliced_w1_by_step").T)
    judge.conclusion(
        compare(gaps.max(0), ">", 0.5, f"greatest {GAP}", percent=True),
        compare(gaps.min(0), "<", 0.5, f"least {GAP}", percent=True),
    )
    draw_the_swing(
        run,
        "sliced_w1_by_step",
        "Two GANs against the target",
        "sliced W1",
        level=np.median(run["blob"] + run["floor"]) / 2,
        caption="The dashed line lies halfway from real samples to a blob. Below it, a run matches.",
    )
