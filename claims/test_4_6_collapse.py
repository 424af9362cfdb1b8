"""§4.6: mode collapse, with a GAN and with WGAN-GP."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from fixtures.collapse import COLLAPSE, modes_covered
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare
from lecture_audit.settings import stated
from lecture_audit.tolerances import COUNT, MAGNITUDE

claim = Claims("lecture10")
FEW, MANY, WGAN = (COLLAPSE[name] for name in ("gan-few", "gan-many", "wgan-gp"))


@dataclass(frozen=True, kw_only=True)
class Reported:
    seeds: int = stated("lecture10:collapse.seeds", within=(1, 1000))


def every_500(run, name):
    """The lecture's table is lost; it mentions a step that is a multiple of 500."""
    return run[name][:, (run["step"][0] % 500 == 0) & (run["step"][0] > 0)]


def rank_agreement(run, since=1):
    late = run["step"][0] >= since
    return np.array(
        [spearmanr(a[late], b[late]).statistic for a, b in zip(run["score"], run["sliced_w1"], strict=True)]
    )


@claim.trained("collapse.many", run=MANY)
def test_strong_discriminator_collapses(run):
    """With many discriminator steps the GAN collapses, to at most half of the modes, and stays so."""
    second_half = modes_covered(run["shares"])[:, run["step"].shape[1] // 2 :]
    judge.conclusion(
        compare(second_half.max(1), "<=", run.settings.modes / 2, "most modes in the second half")
    )


@claim.trained(printed="collapse.collapsed_seeds", run=MANY, s=Reported)
def test_all_reported_seeds_collapse(printed, run, s):
    """The printed number of the lecture's seeds collapse: all of them."""
    collapsed = modes_covered(run.last("shares")) <= run.settings.modes / 2
    judge.trained(printed, s.seeds * collapsed, COUNT, "how many would, if they went as this seed")


@claim.trained(printed="collapse.sliced_w1", run=MANY)
def test_sliced_w1_of_the_collapsed_gan(printed, run):
    """The collapsed GAN's sliced W1 stays at about the printed value."""
    judge.trained(printed, np.median(every_500(run, "sliced_w1"), 1), MAGNITUDE, "median over checkpoints")


@claim.trained(modes="collapse.covered_modes", seeds="collapse.covering_seeds", run=WGAN, s=Reported)
def test_wgan_covers_the_printed_modes(modes, seeds, run, s):
    """WGAN-GP covers the printed number of modes, on all of the lecture's seeds."""
    covered = modes_covered(run.last("shares"))
    judge.trained(modes, covered, COUNT, "modes covered")
    judge.trained(
        seeds, s.seeds * (covered == run.settings.modes), COUNT, "how many would, if they went as this seed"
    )


@claim.trained("collapse.wgan", wgan=WGAN, gan=MANY)
def test_wgan_does_not_collapse(wgan, gan):
    """For the same number of updates, WGAN-GP covers more modes than the GAN."""
    judge.conclusion(
        compare(modes_covered(wgan.last("shares")), ">", modes_covered(gan.last("shares")), "modes covered")
    )


@claim.trained("collapse.few", run=FEW)
def test_weak_discriminator_does_not_collapse(run):
    """With one discriminator step the GAN does not collapse: it keeps more than half of the modes."""
    judge.conclusion(compare(modes_covered(run.last("shares")), ">", run.settings.modes / 2, "modes covered"))


@finding("seed-dependent", correction="test_good_samples_are_on_a_par")
@claim.trained("collapse.few", gan=FEW, wgan=WGAN)
def test_weak_discriminator_gives_more_good_samples(gan, wgan):
    """That GAN has more samples of high quality than WGAN-GP."""
    judge.conclusion(
        compare(gan.last("shares").sum(1), ">", wgan.last("shares").sum(1), "share of good samples")
    )


@claim.trained("collapse.few", gan=FEW, wgan=WGAN)
def test_good_samples_are_on_a_par(gan, wgan):
    """That GAN has at least half as many good samples as WGAN-GP; which has more depends on the seed."""
    judge.conclusion(
        compare(gan.last("shares").sum(1), ">", wgan.last("shares").sum(1) / 2, "share of good samples")
    )


@claim.trained(printed="collapse.w1_ratio", gan=FEW, wgan=WGAN)
def test_weak_discriminator_has_a_larger_sliced_w1(printed, gan, wgan):
    """Its sliced W1 is the printed multiple of WGAN-GP's."""
    judge.trained(
        printed, gan.last("sliced_w1") / wgan.last("sliced_w1"), MAGNITUDE, "ratio of final sliced W1"
    )


@finding("seed-dependent", correction="test_estimate_is_a_rough_guide")
@claim.trained("collapse.monotone", run=WGAN)
def test_critic_estimate_falls_monotonically(run):
    """The critic's estimate falls from each checkpoint to the next."""
    judge.conclusion(compare(np.diff(every_500(run, "score")).max(1), "<", 0, "largest change in 500 steps"))


@finding("seed-dependent", correction="test_estimate_tracks_once_it_has_settled")
@claim.trained("collapse.tracks", wgan=WGAN)
def test_critic_estimate_tracks_sliced_w1(wgan):
    """The critic's estimate and sliced W1 broadly fall together."""
    judge.conclusion(compare(rank_agreement(wgan), ">", 0.5, "rank correlation over the run"))


@finding("seed-dependent", correction="test_estimate_tracks_once_it_has_settled")
@claim.trained("collapse.tracks", gan=FEW, wgan=WGAN)
def test_discriminator_loss_does_not_track(gan, wgan):
    """The GAN's discriminator loss follows sliced W1 less closely than the critic's estimate does."""
    judge.conclusion(
        compare(abs(rank_agreement(gan)), "<", rank_agreement(wgan), "size of its rank correlation")
    )


@claim.trained("collapse.monotone", run=WGAN)
def test_estimate_is_a_rough_guide(run):
    """The critic's estimate is a rough guide: it and sliced W1 end well below their peaks, but neither
    falls steadily."""
    judge.conclusion(
        *(
            compare(run.last(name), "<", run[name].max(1) / 2, f"final {name}")
            for name in ("score", "sliced_w1")
        )
    )


@claim.trained("collapse.tracks", gan=FEW, wgan=WGAN)
def test_estimate_tracks_once_it_has_settled(gan, wgan):
    """The estimate swings wildly at first. From step 500 on it does follow sliced W1, and more closely
    than the GAN's discriminator loss does."""
    agreement = rank_agreement(wgan, since=500)
    judge.conclusion(
        compare(agreement, ">", 0.5, "rank correlation from step 500"),
        compare(
            agreement, ">", abs(rank_agreement(gan, since=500)), "against that of the discriminator's loss"
        ),
    )


def last_change(run, step):
    """In sliced W1, over the 500 steps up to this one."""
    now, before = (run["sliced_w1"][:, abs(run["step"][0] - each).argmin()] for each in (step, step - 500))
    return now - before


@finding("not-reproduced", correction="test_sliced_w1_is_still_falling")
@claim.trained(step="collapse.rebound", run=WGAN)
def test_sliced_w1_rebounds(step, run):
    """Sliced W1 rebounds at the printed step."""
    judge.conclusion(compare(last_change(run, step.value), ">", 0, "change in the 500 steps up to it"))


@claim.trained(step="collapse.rebound", run=WGAN)
def test_sliced_w1_is_still_falling(step, run):
    """In our runs sliced W1 is still falling at that step. The rebound may be peculiar to the lecture's."""
    judge.conclusion(compare(last_change(run, step.value), "<", 0, "change in the 500 steps up to it"))
