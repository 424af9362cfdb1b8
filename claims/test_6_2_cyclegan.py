"""§6.2 and §6.3: CycleGAN, and what cycle consistency does and does not ensure."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.case_names import CASE_NAMES
from fixtures.chance import Batches, sliced_floor
from fixtures.finite import best_discriminator, exactly, masses, numbers
from fixtures.moons import TwoDomains, along_the_arcs
from fixtures.translation import (
    CYCLEGAN,
    GAP,
    ON_THE_ARC,
    TWO_GANS,
    distance_from_true_map,
    gap_closed,
    share_read_towards,
)
from lecture_audit import judge
from lecture_audit.claims import Claims, finding, headline
from lecture_audit.judge import compare
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from lib.transport import w1_sliced

claim = Claims("lecture10", CASE_NAMES)


def arc_match(s, x, y):
    source, target = s.domains
    return (source.arc(x) == target.arc(y)).double().mean()


@claim.unverifiable(
    "cycle.loss", reason="A definition. The next sentence says that the discriminators maximise."
)
def test_cyclegan_loss():
    """CycleGAN's loss is two GAN terms and a cycle term, written as one minimum over all four networks."""


@claim.identity("cycle.constant_map")
def test_adversarial_terms_allow_a_constant_map():
    """With the adversarial terms alone, G may send every input to one output."""

    @given(outputs=masses(4), d=numbers(0.01, 0.99, 4))
    def against_a_fixed_discriminator(outputs, d):
        judge.ordered((1 - d).log().min(), "<=", outputs @ (1 - d).log(), "loss of the best constant map")

    against_a_fixed_discriminator()
    target = exactly([0.5, 0.5])
    constant, matching = (best_discriminator(target, q)[0] for q in (exactly([1, 0]), target))
    judge.needs(
        "the discriminator is held fixed: once it answers, a constant map no longer matches the target",
        lambda: judge.ordered(constant, "<=", matching, "value of a constant map against a matching one"),
    )


@claim.identity("cycle.any_pairing")
@given(target=masses(4), d=numbers(0.01, 0.99, 4), order=st.permutations(range(4)))
def test_adversarial_terms_allow_any_pairing(target, d, order):
    """With the adversarial terms alone, G may send x to a y that has nothing to do with it: a G that draws
    y at random scores as the true map does, against any discriminator."""
    source, loss = target[list(order)], (1 - d).log()
    by_true_map = source @ loss[list(order)]
    at_random = (source[:, None] * target * loss).sum()
    judge.equal(at_random, by_true_map, "the generator's loss")


@claim.identity("cycle.bijection")
def test_zero_cycle_loss_forces_a_bijection():
    """If both cycles close, G is a bijection. Checked over all pairs of maps between up to three points."""
    for xs, ys in product(range(1, 4), repeat=2):
        for g, f in product(product(range(ys), repeat=xs), product(range(xs), repeat=ys)):
            if all(f[g[x]] == x for x in range(xs)) and all(g[f[y]] == y for y in range(ys)):
                judge.equal(np.bincount(g, minlength=ys), 1, "inputs sent to each output")


@claim.exact(printed="arcs.chance", s=TwoDomains)
def test_chance_of_the_right_arc(printed, s):
    """A random pairing matches the arcs with the printed chance."""
    x, y = map(along_the_arcs, s.domains)
    judge.exact(printed, arc_match(s, x.T[:, :, None], y), "share on the right arc, over all pairings")


@claim.sampled(printed="sliced.floor", s=Batches)
def test_sliced_w1_between_real_batches(printed, s):
    """Two batches of real samples lie the printed sliced W1 apart. That is one draw, and it is within the
    middle 95% of ours."""
    # The draws are so skewed that standard errors would let three times the value pass, or a third.
    # The middle 95% was chosen after seeing them, as the stricter test.
    low, high = np.quantile(sliced_floor(s, s.points), [0.025, 0.975])
    judge.exact(replace(printed, sense="at most"), low, "low end of the middle 95% of our draws")
    judge.exact(replace(printed, sense="at least"), high, "high end of the middle 95% of our draws")


@claim.exact(printed="arcs.distance", s=TwoDomains)
def test_distance_between_the_arcs(printed, s):
    """The two arcs of the target lie about the printed distance apart."""
    upper, lower = along_the_arcs(s.domains[1]).T.chunk(2)
    judge.exact(printed, torch.cdist(upper, lower).amin(1).mean(), "mean distance from one arc to the other")


@finding("seed-dependent", correction="test_two_gans_find_the_target_but_not_its_shape", weight="replication")
@claim.trained("two_gans.match", run=TWO_GANS)
def test_two_gans_match_the_distribution(run):
    """Two GANs alone match the target: in sliced W1 they are nearer to real samples than to a blob."""
    judge.conclusion(compare(gap_closed(run, run["sliced_w1"]), ">", 0.5, GAP, percent=True))
    judge.control(
        "another seed's Gaussian blob",
        compare(gap_closed(run, np.roll(run["blob"], 1)), ">", 0.5, GAP, percent=True),
    )


@claim.trained("two_gans.match", run=TWO_GANS)
def test_two_gans_find_the_target_but_not_its_shape(run):
    """Two GANs alone remove over three quarters of the sliced W1 between the domains, but on some seeds they
    end less than halfway from a Gaussian blob to real samples."""
    x, y = map(along_the_arcs, run.settings.domains)
    limit = w1_sliced(x, y) / 4
    judge.conclusion(compare(run["sliced_w1"], "<", limit, "sliced W1"))
    judge.sometimes(compare(gap_closed(run, run["sliced_w1"]), "<", 0.5, GAP, percent=True))
    centred = x + y.mean(1, keepdim=True)
    judge.control("X, merely moved to Y's centre", compare(w1_sliced(centred, y), "<", limit, "sliced W1"))


@claim.trained(printed="two_gans.cycle_error", run=TWO_GANS)
def test_cycle_error_without_the_cycle_loss(printed, run):
    """Without the cycle loss, the cycle error lies in the printed range."""
    judge.trained(printed, run["cycle_error"], MAGNITUDE, "mean distance of F(G(x)) from x")


@claim.trained(printed="two_gans.arcs", run=TWO_GANS)
def test_arcs_without_the_cycle_loss(printed, run):
    """Without the cycle loss, the lecture's seeds put the printed share of points on the right arc."""
    judge.plausible(printed, share_read_towards(printed.low, run), LARGE_SHARE, ON_THE_ARC)


@claim.trained("two_gans.bias", run=TWO_GANS)
def test_small_networks_keep_neighbours_together(run):
    """A small smooth network keeps neighbours together, and that is why points land on the right arc."""
    x, y = (torch.tensor(run[name]).mT for name in ("data", "translated"))
    neighbour = torch.cdist(x, x).argsort(2)[:, :, 1:2]

    def keeps_neighbours(y):
        apart = torch.cdist(y, y)
        ratio = apart.gather(2, neighbour).mean((1, 2)) / apart.mean((1, 2))
        return compare(ratio, "<", 0.2, "distance between neighbours' images, over that between any two")

    judge.conclusion(keeps_neighbours(y))
    judge.control("the same images, shuffled", keeps_neighbours(y.roll(1, 1)))
    judge.needs(
        "either naming of Y's arcs counts as right: a half-turn keeps neighbours too, and swaps the arcs",
        lambda: judge.conclusion(compare(run["arc_match"], ">", 0.5, "share on the right arc", percent=True)),
    )


@headline("CycleGAN's cycle error")
@claim.trained(printed="cycle.error", run=CYCLEGAN)
def test_cycle_error(printed, run):
    """With the cycle loss, the cycle error falls to the printed value."""
    judge.trained(printed, run["cycle_error"], MAGNITUDE, "mean distance of F(G(x)) from x")


@claim.trained("cycle.inverts", run=CYCLEGAN, control=TWO_GANS)
def test_cycle_loss_makes_the_maps_inverse(run, control):
    """With the cycle loss G is nearly a bijection: F undoes it to within the noise of the moons."""
    noise = run.settings.noise * run.settings.size
    judge.conclusion(compare(run["cycle_error"], "<", noise, "cycle error"))
    judge.control("without the cycle loss", compare(control["cycle_error"], "<", noise, "cycle error"))


@claim.trained(low="cycle.arcs_low", high="cycle.arcs_high", run=CYCLEGAN)
def test_arcs_with_the_cycle_loss(low, high, run):
    """With the cycle loss, the lecture's two seeds put the printed shares of points on the right arc."""
    for seed, printed in {"higher": high, "lower": low}.items():
        share = share_read_towards(printed.low, run)
        judge.plausible(printed, share, LARGE_SHARE, f"{ON_THE_ARC}, for the {seed} figure")


@claim.trained(printed="cycle.map_error", run=CYCLEGAN)
def test_distance_from_the_true_map(printed, run):
    """The learned map stays the printed distance from the true one."""
    judge.trained(
        printed,
        distance_from_true_map(run),
        MAGNITUDE,
        "mean distance of G(x) from T(x), with T turning whichever way is nearer",
    )


@claim.trained("cycle.not_the_true_map", run=CYCLEGAN)
def test_invertible_is_not_correct(run):
    """Cycle consistency does not ensure the true map: on some seeds the cycle closes, yet G is over half
    an arc's radius from T, whichever way T turns."""
    s = run.settings
    limit = s.size * s.scale / 2
    judge.sometimes(
        compare(distance_from_true_map(run), ">", limit, "distance from the true map"),
        compare(run["cycle_error"], "<", s.noise * s.size, "cycle error"),
    )
    blurred = (
        s.noise * s.size * s.scale * np.linalg.norm(np.random.default_rng(0).normal(size=(2, 1000)), axis=0)
    )
    judge.control(
        "T, blurred by the moons' noise", compare(blurred.mean(), ">", limit, "distance from the true map")
    )


def half_turned(x):
    return -x


def partly_swapped(x):
    """Half-turn the outer ends of the two arcs, and leave the rest."""
    return torch.where(x[0].abs() > x[0].abs().median(), -x, x)


def flipped(x):
    """Run along each arc from its other end."""
    arcs = x.chunk(2, 1)
    return torch.cat([torch.stack([2 * arc[0].mean() - arc[0], arc[1]]) for arc in arcs], 1)


@claim.identity("translation.not_unique", s=TwoDomains)
@pytest.mark.parametrize("change", [half_turned, partly_swapped, flipped], ids=lambda change: change.__name__)
def test_a_second_map_does_as_well(s, change):
    """Translation is not unique: swapping the arcs, wholly or in part, or flipping them, gives a map far
    from T that is as invertible and matches the target as well."""
    x = along_the_arcs(s.domains[0])
    other, true = s.true_map(change(x)), s.true_map(x)
    judge.equal(change(change(x)), x, "x, after the change has been made twice")
    judge.equal(w1_sliced(other, true), 0, "sliced W1 from the target")
    judge.ordered((other - true).norm(dim=0).mean(), ">", s.size * s.scale / 2, "mean distance from T")
