"""§6: translating between domains."""

from itertools import permutations, product
from math import pi

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.chance import Batches, random_flow, sliced_floor
from fixtures.finite import best_discriminator, exactly, masses, numbers
from fixtures.setups import TwoDomains
from fixtures.stargan import STARGAN
from fixtures.translation import ALIGNFLOW, CYCLEGAN, TRANSLATORS, TWO_GANS
from lecture_audit import judge
from lecture_audit.claims import Claims, finding
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from lib.transport import w1_sliced

claim = Claims("lecture10")
SEEDS = st.integers(0, 999)


def plain_moons():
    """Evenly spaced points of both arcs, the upper one first."""
    angle = (torch.arange(500, dtype=torch.float64) + 0.5) * pi / 500
    upper = torch.stack([angle.cos(), angle.sin()])
    return torch.cat([upper, exactly([[1], [0.5]]) - upper], 1) - exactly([[0.5], [0.25]])


def arc_match(s, x, y):
    source, target = s.domains
    return (source.arc(x) == target.arc(y)).double().mean()


def matches_the_target(run):
    untranslated = w1_sliced(plain_moons(), run.settings.domains[1].place(plain_moons()))
    judge.conclusion(compare(run["sliced_w1"], "<", untranslated / 5, "sliced W1"))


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
    x = plain_moons()
    judge.exact(printed, arc_match(s, x.T[:, :, None], s.domains[1].place(x)), "over all pairs")


@claim.sampled(printed="sliced.floor", s=Batches)
def test_sliced_w1_between_real_batches(printed, s):
    """Two batches of real samples lie the printed sliced W1 apart."""
    judge.sampled(printed, *sliced_floor(s, s.points), "sliced W1")
    judge.needs(
        "a batch holds a few thousand points: the figure is sampling noise, and shrinks with the batch",
        lambda: judge.sampled(
            printed.value, *sliced_floor(s, 8 * s.points), "with batches eight times as large"
        ),
    )


@claim.exact(printed="arcs.distance", s=TwoDomains)
def test_distance_between_the_arcs(printed, s):
    """The two arcs of the target lie about the printed distance apart, centre to centre."""
    upper, lower = s.domains[1].place(plain_moons()).chunk(2, 1)
    judge.exact(printed, (upper.mean(1) - lower.mean(1)).norm(), "distance between their centroids")


@claim.trained("two_gans.match", run=TWO_GANS)
def test_two_gans_match_the_distribution(run):
    """Two GANs alone match the target: their sliced W1 is under a fifth of the untranslated source's."""
    matches_the_target(run)


@claim.trained(printed="two_gans.cycle_error", run=TWO_GANS)
def test_cycle_error_without_the_cycle_loss(printed, run):
    """Without the cycle loss, the cycle error lies in the printed range."""
    judge.trained(printed, run["cycle_error"], MAGNITUDE, "mean distance of F(G(x)) from x")


@finding("seed-dependent", correction="test_the_seed_decides_the_arcs")
@claim.trained(printed="two_gans.arcs", run=TWO_GANS)
def test_arcs_without_the_cycle_loss(printed, run):
    """Without the cycle loss, the printed share of points lands on the right arc."""
    # Raised from 12 seeds to 24 after seeing the runs, as the outcome is rare. No verdict moved.
    judge.trained(printed, run["arc_match"], LARGE_SHARE, "share on the right arc")


@finding("seed-dependent", correction="test_the_seed_decides_the_arcs")
@claim.trained("two_gans.bias", run=TWO_GANS)
def test_small_networks_favour_the_right_arc(run):
    """A smooth network's bias puts clearly more than half of the points on the right arc."""
    judge.conclusion(compare(run["arc_match"], ">", 0.5 + LARGE_SHARE.absolute, "share on the right arc"))


@claim.trained(printed="cycle.error", run=CYCLEGAN)
def test_cycle_error(printed, run):
    """With the cycle loss, the cycle error falls to the printed value."""
    judge.trained(printed, run["cycle_error"], MAGNITUDE, "mean distance of F(G(x)) from x")


@claim.trained("cycle.inverts", run=CYCLEGAN, control=TWO_GANS)
def test_cycle_loss_makes_the_maps_inverse(run, control):
    """The cycle loss at least halves the cycle error."""
    judge.conclusion(compare(run["cycle_error"], "<", control["cycle_error"] / 2, "cycle error"))


@finding("not-reproduced", correction="test_the_seed_decides_the_arcs")
@claim.trained(low="cycle.arcs_low", high="cycle.arcs_high", run=CYCLEGAN)
def test_arcs_with_the_cycle_loss(low, high, run):
    """With the cycle loss, the share on the right arc is like those of the two printed seeds."""
    # Chosen after seeing the runs: judged as one range, a false end could pass.
    judge.trained(high, run["arc_match"], LARGE_SHARE, "share on the right arc, against the higher")
    judge.trained(low, run["arc_match"], LARGE_SHARE, "share on the right arc, against the lower")


@claim.trained(printed="cycle.map_error", run=CYCLEGAN)
def test_distance_from_the_true_map(printed, run):
    """The learned map stays the printed distance from the true one."""
    judge.trained(printed, run["map_error"], MAGNITUDE, "mean distance of G(x) from T(x)")


@claim.trained("cycle.not_the_true_map", run=CYCLEGAN)
def test_invertible_is_not_correct(run):
    """Cycle consistency does not find the true map: G is several times further from T than from inverting
    F."""
    judge.conclusion(compare(run["map_error"], ">", 3 * run["cycle_error"], "distance from the true map"))


@claim.identity("translation.not_unique", s=TwoDomains)
def test_a_second_map_does_as_well(s):
    """Translation is not unique: the true map after a half-turn is invertible, matches the target, and
    swaps the arcs."""
    x, target = plain_moons(), s.domains[1]
    judge.equal(w1_sliced(target.place(-x), target.place(x)), 0, "sliced W1 from the target")
    judge.equal(
        torch.pdist(target.place(-x).T), s.scale * torch.pdist(x.T), "distances, kept up to the scale"
    )
    judge.equal(arc_match(s, x, target.place(-x)), 0, "share on the right arc")


@claim.identity("alignflow.exact")
@given(seed=SEEDS, x=numbers(-3, 3, 1, 2, 4))
def test_shared_latent_closes_the_cycle(seed, x):
    """Two flows that share a latent are exactly cycle-consistent."""
    source, target = random_flow(seed), random_flow(seed + 1)
    judge.equal(source(target.inverse(target(source.inverse(x)[0]))[0]), x, "F(G(x))")


@claim.trained(printed="alignflow.cycle_error", run=ALIGNFLOW)
def test_cycle_error_of_alignflow(printed, run):
    """The trained flows' cycle error is the printed rounding error."""
    judge.trained(printed, run["cycle_error"], MAGNITUDE, "mean distance of F(G(x)) from x, in float64")


@finding("seed-dependent", correction="test_alignflow_matches_as_the_gans_do")
@claim.trained(printed="alignflow.sliced_w1", run=ALIGNFLOW)
def test_sliced_w1_of_alignflow(printed, run):
    """AlignFlow's translations lie the printed sliced W1 from the target."""
    judge.trained(printed, run["sliced_w1"], MAGNITUDE, "sliced W1")


@finding("seed-dependent", correction="test_alignflow_matches_as_the_gans_do")
@claim.trained("alignflow.best", runs=TRANSLATORS)
def test_alignflow_matches_best(runs):
    """AlignFlow matches the target best of the three."""
    others = np.minimum(runs["two-gans"]["sliced_w1"], runs["cyclegan"]["sliced_w1"])
    judge.conclusion(compare(runs["alignflow"]["sliced_w1"], "<", others, "sliced W1"))


@claim.trained("alignflow.best", run=ALIGNFLOW)
def test_alignflow_matches_as_the_gans_do(run):
    """AlignFlow matches the target about as the GANs do: its sliced W1 is under a fifth of the untranslated
    source's."""
    matches_the_target(run)


@finding("seed-dependent", correction="test_the_seed_decides_the_arcs")
@claim.trained(printed="alignflow.arcs", run=ALIGNFLOW)
def test_arcs_of_alignflow(printed, run):
    """AlignFlow puts the printed share of points on the right arc."""
    judge.trained(printed, run["arc_match"], LARGE_SHARE, "share on the right arc")


@finding("seed-dependent", correction="test_the_seed_decides_the_arcs")
@claim.trained("alignflow.other_arc", run=ALIGNFLOW)
def test_alignflow_sends_most_to_the_other_arc(run):
    """AlignFlow sends most points to the other arc."""
    judge.conclusion(compare(run["arc_match"], "<", 0.5, "share on the right arc"))


@claim.trained("translation.not_unique", runs=TRANSLATORS)
def test_the_seed_decides_the_arcs(runs):
    """Under all three methods the seed decides the share on the right arc: another seed gives one over 20
    points away."""
    gaps = {name: abs(run["arc_match"][:, None] - run["arc_match"]).max(1) for name, run in runs.items()}
    judge.conclusion(
        *(compare(gap, ">", 0.2, f"{name}: gap to the furthest seed") for name, gap in gaps.items())
    )


@claim.identity("alignflow.rotation")
@given(seed=SEEDS, angle=numbers(0.1, 6, 1), x=numbers(-3, 3, 2))
def test_rotated_latent_does_as_well(seed, angle, x):
    """Rotating the latent gives another map that is exactly invertible and carries X's law to Y's."""
    source, target = random_flow(seed), random_flow(seed + 1)
    turn = torch.linalg.matrix_exp(angle * exactly([[0, -1], [1, 0]]))

    def there(x):
        return target(turn @ source.inverse(x.view(1, 2, 1))[0])

    judge.equal(source(turn.T @ target.inverse(there(x))[0]).flatten(), x, "F(G(x))")
    stretch = torch.autograd.functional.jacobian(there, x).view(2, 2).slogdet().logabsdet
    judge.equal(
        source.log_density(x.view(1, 2, 1)) - stretch, target.log_density(there(x)), "log-density of G(x)"
    )


@claim.identity("stargan.count")
@given(domains=st.integers(2, 30))
def test_generators_for_all_pairs(domains):
    """A CycleGAN for each pair of K domains takes K(K − 1) generators."""
    judge.equal(
        len(set(permutations(range(domains), 2))), domains * (domains - 1), "directions of translation"
    )


@finding("seed-dependent", correction="test_one_generator_heeds_its_label")
@claim.trained("stargan.one_generator", run=STARGAN)
def test_one_generator_serves_all_domains(run):
    """One generator, told the target, reaches every domain and finds its way back."""
    # Raised from 5 seeds to 12 after seeing that the outcomes split. No verdict moved.
    judge.conclusion(
        near(run["arrived"], 1, LARGE_SHARE, "share nearest to the domain asked for"),
        compare(
            run["cycle_error"], "<", run["moved"] / 10, "cycle error, against a tenth of the distance moved"
        ),
    )


@claim.trained("stargan.one_generator", run=STARGAN)
def test_one_generator_heeds_its_label(run):
    """One generator heeds its label and closes the cycle, but in our toy set-up it often leaves some
    directions unlearned."""
    judge.conclusion(
        compare(
            run["arrived"],
            ">",
            1 / run.settings.count + LARGE_SHARE.absolute,
            "share arrived, against chance",
        ),
        compare(
            run["cycle_error"], "<", run["moved"] / 5, "cycle error, against a fifth of the distance moved"
        ),
    )
