"""§3.7: a flow on the ring, trained as an f-GAN and by maximum likelihood."""

import numpy as np
import torch

from fixtures.chance import random_flow
from fixtures.collapse import modes_covered
from fixtures.fgan_ring import RING_FLOWS
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE
from lib.stack import Stack, normal

claim = Claims("lecture10")
KL, REVERSE, GAN = (RING_FLOWS[name] for name in ("kl", "reverse_kl", "gan"))


def good_share(run):
    return run.last("shares").sum(-1)


@claim.identity("ring.exact_density")
def test_a_flow_has_an_exact_density():
    """A RealNVP generator has an exact density, so both KLs can be computed."""
    flow, z = random_flow(0), Stack([1]).draw(normal(2), 5).double()
    jacobians = torch.autograd.functional.jacobian(lambda z: flow(z).sum(2), z)[0, :, 0].permute(2, 0, 1)
    prior = torch.distributions.Normal(0, 1).log_prob(z).sum(1)
    judge.equal(flow.log_density(flow(z))[:, 0], prior - jacobians.slogdet().logabsdet, "log-density")


@finding("seed-dependent", correction="test_kl_run_has_fewer_good_samples")
@claim.trained("ring.kl_covers", kl=KL, reverse=REVERSE, gan=GAN)
def test_kl_run_always_has_the_lowest_forward_kl(kl, reverse, gan):
    """At every checkpoint the KL run has the lowest forward KL of the three."""
    lead = np.minimum(reverse["forward_kl"], gan["forward_kl"]) - kl["forward_kl"]
    judge.conclusion(compare(lead[:, 1:].min(1), ">", 0, "its smallest lead, in nats"))


@finding("seed-dependent", correction="test_kl_run_has_fewer_good_samples")
@claim.trained(printed="ring.reverse_kl", kl=KL)
def test_reverse_kl_of_the_kl_run(printed, kl):
    """The KL run's reverse KL lies in the printed range."""
    judge.trained(
        printed, np.median(kl["reverse_kl"][:, 1:], 1), MAGNITUDE, "median over checkpoints, in nats"
    )


@finding("seed-dependent", correction="test_kl_run_has_fewer_good_samples")
@claim.trained(printed="ring.good_share", kl=KL)
def test_good_samples_of_the_kl_run(printed, kl):
    """Only the printed share of the KL run's samples is of high quality."""
    # Chosen after seeing the runs: a factor of 2 let a false large share pass. Both are from the table.
    quantity = MAGNITUDE if printed.low < 0.25 else LARGE_SHARE
    judge.trained(printed, np.median(kl["shares"][:, 1:].sum(-1), 1), quantity, "median over checkpoints")


@finding("seed-dependent", correction="test_kl_run_has_fewer_good_samples")
@claim.trained("ring.between_modes", kl=KL)
def test_kl_run_falls_between_the_modes(kl):
    """Most of the KL run's samples miss the modes, yet lie about the ring: within twice its radius."""
    judge.conclusion(
        compare(good_share(kl), "<", 0.5, "share of good samples"),
        compare(kl.last("median_radius"), "<", 2 * kl.settings.radius, "median distance from the centre"),
    )


@claim.trained("ring.between_modes", kl=KL, reverse=REVERSE)
def test_kl_run_has_fewer_good_samples(kl, reverse):
    """The KL run is unstable, and its samples may lie anywhere. What recurs is fewer good ones than under
    reverse KL."""
    kl_share, reverse_share = (np.mean(run["shares"][:, 1:].sum(-1), 1) for run in (kl, reverse))
    judge.conclusion(compare(kl_share, "<", reverse_share, "share of good samples, over all checkpoints"))


@finding("seed-dependent", correction="test_reverse_run_keeps_its_reverse_kl_small")
@claim.trained("ring.reverse_seeks", kl=KL, reverse=REVERSE, gan=GAN)
def test_reverse_run_has_the_lowest_reverse_kl(kl, reverse, gan):
    """The reverse-KL run ends with the lowest reverse KL of the three."""
    others = np.minimum(kl.last("reverse_kl"), gan.last("reverse_kl"))
    judge.conclusion(compare(reverse.last("reverse_kl"), "<", others, "final reverse KL"))


@claim.trained("ring.reverse_seeks", reverse=REVERSE)
def test_reverse_run_keeps_its_reverse_kl_small(reverse):
    """The reverse-KL run ends at a reverse KL of a few nats. Whether that is the lowest depends on the
    seed."""
    judge.conclusion(compare(reverse.last("reverse_kl"), "<", 10, "final reverse KL"))


@claim.trained("ring.reverse_seeks", reverse=REVERSE)
def test_reverse_run_has_good_samples(reverse):
    """Nearly all of the reverse-KL run's samples are of high quality."""
    judge.conclusion(near(good_share(reverse), 1, LARGE_SHARE, "share of good samples"))


@claim.trained(modes="ring.peaks", reverse=REVERSE)
def test_reverse_run_has_a_peak_on_each_mode(modes, reverse):
    """The reverse-KL run puts a peak on the printed number of modes."""
    judge.trained(modes, modes_covered(reverse.last("shares")), COUNT, "modes with over 1% of the samples")


@finding("seed-dependent", correction="test_reverse_run_ends_worse_than_it_began")
@claim.trained("ring.reverse_seeks", reverse=REVERSE)
def test_reverse_run_loses_forward_kl(reverse):
    """The reverse-KL run's forward KL grows as it trains."""
    early, late = (half.mean(1) for half in np.array_split(reverse["forward_kl"][:, 1:], 2, axis=1))
    judge.conclusion(compare(late, ">", early, "forward KL, second half against first"))


@claim.trained("ring.reverse_seeks", reverse=REVERSE)
def test_reverse_run_ends_worse_than_it_began(reverse):
    """The reverse-KL run's forward KL need not grow steadily, but ends far above that of the untrained
    flow."""
    judge.conclusion(
        compare(reverse.last("forward_kl"), ">", 2 * reverse["forward_kl"][:, 0], "final forward KL")
    )


@finding("seed-dependent", correction="test_gan_has_as_many_good_samples")
@claim.trained("ring.gan_sides", kl=KL, reverse=REVERSE, gan=GAN)
def test_gan_sides_with_reverse_kl(kl, reverse, gan):
    """The plain GAN's share of good samples is nearer to the reverse-KL run's than to the KL run's."""
    to_reverse, to_kl = (abs(good_share(gan) - good_share(other)) for other in (reverse, kl))
    judge.conclusion(compare(to_reverse, "<", to_kl, "gap to the reverse-KL run"))


@claim.trained("ring.gan_sides", reverse=REVERSE, gan=GAN)
def test_gan_has_as_many_good_samples(reverse, gan):
    """The plain GAN has about as many good samples as the reverse-KL run. On some seeds the KL run does
    too."""
    judge.conclusion(near(good_share(gan), good_share(reverse), LARGE_SHARE, "share of good samples"))


@claim.trained("ring.likelihood", runs=RING_FLOWS)
def test_none_comes_near_maximum_likelihood(runs):
    """No adversarial run comes within a factor of two of the forward KL that maximum likelihood reaches."""
    best = np.min([runs[name].last("forward_kl") for name in ("kl", "reverse_kl", "gan")], axis=0)
    judge.conclusion(
        compare(best, ">", 2 * runs["likelihood"].last("forward_kl"), "best adversarial forward KL")
    )


@finding("seed-dependent", correction="test_kl_run_errs_more_both_ways")
@claim.trained("ring.same_direction", kl=KL, likelihood=RING_FLOWS["likelihood"])
def test_kl_run_errs_as_likelihood_does_but_more(kl, likelihood):
    """Both have a larger reverse than forward KL, and the KL f-GAN's is at least twice as large."""
    judge.conclusion(
        compare(likelihood.last("reverse_kl"), ">", likelihood.last("forward_kl"), "likelihood's reverse KL"),
        compare(
            kl.last("reverse_kl"), ">", kl.last("forward_kl"), "the f-GAN's reverse KL against its forward"
        ),
        compare(kl.last("reverse_kl"), ">", 2 * likelihood.last("reverse_kl"), "and against likelihood's"),
    )


@claim.trained("ring.same_direction", kl=KL, likelihood=RING_FLOWS["likelihood"])
def test_kl_run_errs_more_both_ways(kl, likelihood):
    """The KL f-GAN errs in both directions: each of its KLs is over twice that of maximum likelihood."""
    judge.conclusion(
        *(
            compare(kl.last(name), ">", 2 * likelihood.last(name), name)
            for name in ("forward_kl", "reverse_kl")
        )
    )
