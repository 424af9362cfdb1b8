"""§3.7: a flow on the ring, trained as an f-GAN and by maximum likelihood."""

from math import log, pi

import numpy as np
import torch

from fixtures.chance import random_flow
from fixtures.collapse import modes_covered
from fixtures.fgan_ring import RING_FLOWS, density_on_the_ring, peak_width
from fixtures.setups import OnRing
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE
from lib.stack import Stack, normal

claim = Claims("lecture10")
KL, REVERSE, GAN, LIKELIHOOD = (RING_FLOWS[name] for name in ("kl", "reverse_kl", "gan", "likelihood"))
UNSTABLE = finding("seed-dependent", correction="test_kl_run_is_unstable", weight="replication")


def good_share(run):
    return run.last("shares").sum(-1)


def over_the_run(values):
    """Each seed's median over the checkpoints after the start."""
    return np.median(values[:, 1:], 1)


@claim.identity("ring.exact_density")
def test_a_flow_has_an_exact_density():
    """A RealNVP generator has an exact density, so both KLs can be computed."""
    flow, z = random_flow(0), Stack([1]).draw(normal(2), 5).double()
    jacobians = torch.autograd.functional.jacobian(lambda z: flow(z).sum(2), z)[0, :, 0].permute(2, 0, 1)
    prior = torch.distributions.Normal(0, 1).log_prob(z).sum(1)
    judge.equal(flow.log_density(flow(z))[:, 0], prior - jacobians.slogdet().logabsdet, "log-density")


@finding("seed-dependent", correction="test_kl_run_leads_on_some_seeds_only", weight="replication")
@claim.trained("ring.kl_covers", kl=KL, reverse=REVERSE, gan=GAN)
def test_kl_run_always_has_the_lowest_forward_kl(kl, reverse, gan):
    """At every checkpoint the KL run has the lowest forward KL of the three."""
    lead = np.minimum(reverse["forward_kl"], gan["forward_kl"]) - kl["forward_kl"]
    judge.conclusion(compare(lead[:, 1:].min(1), ">", 0, "the KL run's smallest lead, in nats"))


@claim.trained("ring.kl_covers", kl=KL, reverse=REVERSE, gan=GAN)
def test_kl_run_leads_on_some_seeds_only(kl, reverse, gan):
    """On some seeds the KL run has the lowest forward KL of the three throughout. On others it is not the
    lowest at most checkpoints."""
    lead = np.minimum(reverse["forward_kl"], gan["forward_kl"]) - kl["forward_kl"]
    judge.sometimes(compare(lead[:, 1:].min(1), ">", 0, "the KL run's smallest lead, in nats"))
    judge.sometimes(compare(over_the_run(lead), "<", 0, "the KL run's median lead, in nats"))


@UNSTABLE
@claim.trained(printed="ring.reverse_kl", kl=KL)
def test_reverse_kl_of_the_kl_run(printed, kl):
    """The KL run's reverse KL lies in the printed range."""
    judge.trained(
        printed,
        over_the_run(kl["reverse_kl"]),
        MAGNITUDE,
        "reverse KL in nats, as the median over checkpoints",
        among=kl["reverse_kl"][:, 1:],
    )


@UNSTABLE
@claim.trained(printed="ring.good_share", kl=KL)
def test_good_samples_of_the_kl_run(printed, kl):
    """Only the printed share of the KL run's samples is of high quality."""
    # The table of tolerances has one for a small share, and another for a large one. Choosing between them
    # by the printed share was decided after seeing the runs: a factor of 2 let a false large share pass.
    quantity = MAGNITUDE if printed.low < 0.25 else LARGE_SHARE
    good = kl["shares"].sum(-1)
    judge.trained(
        printed,
        over_the_run(good),
        quantity,
        "share of good samples, as the median over checkpoints",
        among=good[:, 1:],
    )


@UNSTABLE
@claim.trained("ring.between_modes", kl=KL, control=LIKELIHOOD)
def test_kl_run_falls_between_the_modes(kl, control):
    """Most of the KL run's samples miss the modes, yet lie about the ring: within twice its radius."""

    def between_the_modes(run):
        return (
            compare(good_share(run), "<", 0.5, "share of good samples", percent=True),
            compare(
                run.last("median_radius"), "<", 2 * run.settings.radius, "median distance from the centre"
            ),
        )

    judge.conclusion(*between_the_modes(kl))
    judge.control("maximum likelihood", *between_the_modes(control))


@UNSTABLE
@claim.trained("ring.blob", kl=KL, control=LIKELIHOOD)
def test_kl_run_is_one_blob(kl, control):
    """The KL run's density is one blob: between neighbouring modes it is at least half as high as on them."""

    def is_a_blob(run):
        on, between = (density_on_the_ring(run.settings, run["density"], turn) for turn in (0, 0.5))
        with np.errstate(all="ignore"):  # A run with no density on the modes counts against the claim.
            ratio = between / on
        return compare(ratio, ">=", 0.5, "density between the modes, over that on them")

    judge.conclusion(is_a_blob(kl))
    judge.control("maximum likelihood", is_a_blob(control))


@claim.trained("ring.between_modes", kl=KL, reverse=REVERSE)
def test_kl_run_is_unstable(kl, reverse):
    """The KL run is unstable: its reverse KL is over a thousand nats on some seeds, and under a hundred on
    others. What recurs is that it has fewer good samples than the reverse-KL run."""
    size = over_the_run(kl["reverse_kl"])
    judge.sometimes(compare(size, ">", 1000, "reverse KL in nats, against a thousand"))
    judge.sometimes(compare(size, "<", 100, "reverse KL in nats, against a hundred"))
    kl_share, reverse_share = (np.mean(run["shares"][:, 1:].sum(-1), 1) for run in (kl, reverse))
    judge.conclusion(
        compare(
            kl_share,
            "<",
            reverse_share,
            "the KL run's share of good samples, over all checkpoints",
            to="the reverse-KL run's",
            percent=True,
        )
    )


def blob_reverse_kl(ring, radius):
    """Of the even law on a disc about the ring's centre."""
    axis = torch.linspace(-radius, radius, 201, dtype=torch.float64)
    points = torch.cartesian_prod(axis, axis).T
    return -log(pi * radius**2) - ring.log_density(points[:, points.norm(dim=0) <= radius]).mean()


@finding(
    "refuted",
    correction="test_such_a_reverse_kl_needs_distant_samples",
    weight="error",
    proof=(
        "Reverse KL is E_q[log q] + E_q[−log p], and the first term is negative for a wide blob.",
        "At a distance d from the nearest mode, −log p is about d²/(2·0.25²) = 8d².",
        "Within twice the ring's radius d is at most 2.3, so samples there cost at most 42 nats.",
        "Thousands of nats need samples at d = 16 and more, far outside the ring.",
        "The blob does explain why few samples are good. What gives the reverse KL, the text leaves out.",
    ),
)
@claim.exact("ring.explanation", printed="ring.reverse_kl", s=OnRing)
def test_samples_between_modes_explain_the_reverse_kl(printed, s):
    """A blob over the ring, with its samples between the modes, is what gives the KL run its reverse KL
    of thousands of nats."""
    blobs = [blob_reverse_kl(s.ring, reach * s.radius) for reach in (1, 1.5, 2)]
    judge.ordered(max(blobs), ">=", printed.low, "reverse KL of a blob of up to twice the ring's radius")


@claim.exact("ring.explanation", s=OnRing)
def test_such_a_reverse_kl_needs_distant_samples(s):
    """Within twice the ring's radius a sample costs under 50 nats, so thousands must come from samples far
    outside: a blob of twelve times the radius gives them."""
    axis = torch.linspace(-2 * s.radius, 2 * s.radius, 401, dtype=torch.float64)
    points = torch.cartesian_prod(axis, axis).T
    costs = -s.ring.log_density(points[:, points.norm(dim=0) <= 2 * s.radius])
    judge.ordered(costs.max(), "<", 50, "largest −log p within twice the radius")
    judge.ordered(blob_reverse_kl(s.ring, 12 * s.radius), ">", 1000, "reverse KL of the far wider blob")


@finding("seed-dependent", correction="test_reverse_run_is_level_with_the_gan", weight="replication")
@claim.trained("ring.reverse_seeks", kl=KL, reverse=REVERSE, gan=GAN)
def test_reverse_run_has_the_lowest_reverse_kl(kl, reverse, gan):
    """The reverse-KL run ends with the lowest reverse KL of the three."""
    others = np.minimum(kl.last("reverse_kl"), gan.last("reverse_kl"))
    judge.conclusion(
        compare(reverse.last("reverse_kl"), "<", others, "final reverse KL", to="the lower of the other two")
    )


@claim.trained("ring.reverse_seeks", reverse=REVERSE, gan=GAN, control=LIKELIHOOD)
def test_reverse_run_is_level_with_the_gan(reverse, gan, control):
    """The reverse-KL run and the plain GAN end level: their reverse KLs are within a factor of two."""

    def level(run):
        return near(
            run.last("reverse_kl"),
            gan.last("reverse_kl"),
            MAGNITUDE,
            "final reverse KL",
            to="the plain GAN's",
        )

    judge.conclusion(level(reverse))
    judge.control("maximum likelihood", level(control))


@claim.trained("ring.good_samples", reverse=REVERSE)
def test_reverse_run_has_good_samples(reverse):
    """Nearly all of the reverse-KL run's samples are of high quality."""
    judge.conclusion(near(good_share(reverse), 1, LARGE_SHARE, "share of good samples"))
    judge.control(
        "before training", near(reverse["shares"][:, 0].sum(-1), 1, LARGE_SHARE, "share of good samples")
    )


@claim.trained(modes="ring.peaks", reverse=REVERSE)
def test_reverse_run_has_a_peak_on_each_mode(modes, reverse):
    """The reverse-KL run puts a peak on the printed number of modes."""
    judge.trained(modes, modes_covered(reverse.last("shares")), COUNT, "modes with over 1% of the samples")


def narrower_than(share, run):
    widths = [peak_width(run.settings, samples) for samples in run["samples"]]
    return compare(widths, "<", share * run.settings.sd, "median width of a peak")


@claim.trained("ring.sharp", reverse=REVERSE, control=LIKELIHOOD)
def test_reverse_run_has_sharp_peaks(reverse, control):
    """The reverse-KL run's peaks are sharp: across its narrowest direction, the typical one is clearly
    narrower than a mode."""
    # The text gives no width. Three quarters was chosen after seeing the runs, so the verdict is qualified.
    judge.conclusion(narrower_than(3 / 4, reverse))
    judge.control("maximum likelihood", narrower_than(3 / 4, control))
    judge.needs(
        "three quarters of a mode's σ counts as sharp: many runs do not get under half",
        lambda: judge.conclusion(narrower_than(1 / 2, reverse)),
    )


@claim.trained("ring.forward_grows", reverse=REVERSE)
def test_reverse_run_loses_forward_kl(reverse):
    """The reverse-KL run's forward KL grows as it trains."""
    early, late = (half.mean(1) for half in np.array_split(reverse["forward_kl"][:, 1:], 2, axis=1))
    judge.conclusion(
        compare(late, ">", early, "forward KL in the second half of training", to="that in the first")
    )


@claim.trained("ring.gan_sides", "ring.seeking", reverse=REVERSE, gan=GAN, control=LIKELIHOOD)
def test_gan_sides_with_reverse_kl(reverse, gan, control):
    """The plain GAN seeks modes as the reverse-KL run does: nearly all of its samples are good, and its
    forward KL is over ten times its reverse KL."""

    def seeks(run, name):
        return (
            near(good_share(run), 1, LARGE_SHARE, f"{name}: share of good samples"),
            compare(
                run.last("forward_kl"),
                ">",
                10 * run.last("reverse_kl"),
                f"{name}: final forward KL",
                to="ten times the reverse KL",
            ),
        )

    judge.conclusion(*seeks(gan, "GAN"), *seeks(reverse, "reverse KL"))
    judge.control("maximum likelihood", *seeks(control, "likelihood"))


@claim.trained("ring.likelihood", runs=RING_FLOWS)
def test_none_comes_near_maximum_likelihood(runs):
    """No adversarial run comes within a factor of two of the forward KL that maximum likelihood reaches."""
    best = np.min([runs[name].last("forward_kl") for name in ("kl", "reverse_kl", "gan")], axis=0)
    likelihood = runs["likelihood"].last("forward_kl")
    judge.conclusion(
        compare(
            best, ">", 2 * likelihood, "best adversarial forward KL", to="twice that of maximum likelihood"
        )
    )
    judge.control(
        "another seed of likelihood", compare(np.roll(likelihood, 1), ">", 2 * likelihood, "forward KL")
    )


@finding("seed-dependent", correction="test_kl_run_errs_more_both_ways", weight="replication")
@claim.trained("ring.same_direction", kl=KL, likelihood=LIKELIHOOD, control=REVERSE)
def test_kl_run_errs_as_likelihood_does_but_more(kl, likelihood, control):
    """The KL f-GAN errs as maximum likelihood does, with a larger reverse than forward KL, and its reverse
    KL is at least twice as large."""

    def errs_so(run):
        reverse_kl = run.last("reverse_kl")
        return (
            compare(reverse_kl, ">", run.last("forward_kl"), "the f-GAN's reverse KL", to="its forward KL"),
            compare(
                reverse_kl,
                ">",
                2 * likelihood.last("reverse_kl"),
                "the size of the f-GAN's reverse KL",
                to="twice that of maximum likelihood",
            ),
        )

    leaning = compare(
        likelihood.last("reverse_kl"),
        ">",
        likelihood.last("forward_kl"),
        "maximum likelihood's reverse KL",
        to="its forward KL",
    )
    judge.conclusion(*errs_so(kl), leaning)
    judge.control("the reverse-KL run", *errs_so(control))


@claim.trained("ring.same_direction", kl=KL, likelihood=LIKELIHOOD)
def test_kl_run_errs_more_both_ways(kl, likelihood):
    """The KL f-GAN errs in both directions: each of its KLs is over twice that of maximum likelihood."""
    names = {"forward_kl": "final forward KL", "reverse_kl": "final reverse KL"}
    limits = {name: 2 * likelihood.last(name) for name in names}
    twice = "twice that of maximum likelihood"
    judge.conclusion(*(compare(kl.last(name), ">", limits[name], names[name], to=twice) for name in names))
    judge.control(
        "another seed of likelihood",
        *(compare(np.roll(likelihood.last(name), 1), ">", limits[name], names[name]) for name in names),
    )
