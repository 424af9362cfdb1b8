"""§6.4 and §6.5: AlignFlow and StarGAN."""

from itertools import combinations

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.chance import random_flow, two_batches
from fixtures.finite import exactly, numbers
from fixtures.moons import Domain, TwoDomains, along_the_arcs, blob_kl
from fixtures.second_thoughts import EVALUATION, ONE_DIRECTION, SCHEDULES, SET_UP
from fixtures.stargan import STARGAN
from fixtures.translation import ALIGNFLOW, GAP, TRANSLATORS, gap_closed
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed, seed_dependent
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from lib.losses import non_saturating_loss
from lib.networks import MLP
from lib.stack import Stack, distance
from lib.transport import w1_sliced

claim = Claims("lecture10")
SEEDS = st.integers(0, 999)


def adversarial_loss(s, x, seed):
    """Of the map that sends X's points to T(x), against a random discriminator."""
    discriminator = MLP(Stack([seed]), [2, 16, 16, 1], activation="leaky")
    discriminator.load(3 * discriminator.parameters[0].double())
    return non_saturating_loss(discriminator(s.true_map(x)[None]))


@claim.identity("alignflow.exact", "goals.alignflow")
@given(seed=SEEDS, x=numbers(-3, 3, 1, 2, 4))
def test_shared_latent_closes_the_cycle(seed, x):
    """Two flows that share a latent are exactly cycle-consistent."""
    source, target = random_flow(seed), random_flow(seed + 1)
    judge.equal(source(target.inverse(target(source.inverse(x)[0]))[0]), x, "F(G(x))")
    judge.equal(target(source.inverse(source(target.inverse(x)[0]))[0]), x, "G(F(y))")


@disclosed(f"{SET_UP} {SCHEDULES}")
@claim.trained("alignflow.gaussian", run=ALIGNFLOW)
def test_each_flow_maps_its_data_to_the_gaussian(run):
    """Each flow maps its data to the Gaussian: its KL is under a tenth of that of the best Gaussian blob."""
    blob = blob_kl(run.settings.domains[0])
    judge.conclusion(compare(run["kl"], "<", blob / 10, "the larger KL of the two flows, on held-out data"))
    judge.control(
        "a Gaussian blob", compare(blob_kl(run.settings.domains[1]), "<", blob / 10, "KL on held-out data")
    )


@disclosed(f"{SET_UP} {SCHEDULES}")
@claim.trained(printed="alignflow.cycle_error", run=ALIGNFLOW)
def test_cycle_error_of_alignflow(printed, run):
    """The trained flows' cycle error is the printed rounding error."""
    judge.trained(printed, run["cycle_error"], MAGNITUDE, "mean distance of F(G(x)) from x, in float64")


@disclosed(f"{SET_UP} {SCHEDULES} {EVALUATION}")
@claim.trained(printed="alignflow.sliced_w1", run=ALIGNFLOW)
def test_sliced_w1_of_alignflow(printed, run):
    """AlignFlow's translations lie the printed sliced W1 from the target."""
    judge.trained(printed, run["sliced_w1"], MAGNITUDE, "sliced W1")


@disclosed(f"{SET_UP} {SCHEDULES} {EVALUATION}")
@claim.trained("alignflow.match", run=ALIGNFLOW)
def test_alignflow_is_near_the_floor(run):
    """AlignFlow's sliced W1 is on a par with that of real samples: under twice their mean."""
    limit = 2 * w1_sliced(*two_batches(run.settings.domains[1], run.settings.points, 12)).mean()
    judge.conclusion(compare(run["sliced_w1"], "<", limit, "sliced W1"))
    judge.control("a Gaussian blob", compare(run["blob"], "<", limit, "sliced W1"))


@disclosed(f"{SET_UP} {SCHEDULES} {EVALUATION}")
@claim.trained("alignflow.match", run=ALIGNFLOW)
def test_alignflow_matches_the_target(run):
    """AlignFlow matches the target: in sliced W1 it is nearer to real samples than to a blob."""
    judge.conclusion(compare(gap_closed(run, run["sliced_w1"]), ">", 0.5, GAP, percent=True))
    judge.control(
        "another seed's Gaussian blob",
        compare(gap_closed(run, np.roll(run["blob"], 1)), ">", 0.5, GAP, percent=True),
    )


@disclosed(f"{SET_UP} {SCHEDULES} As AlignFlow alone was tuned to match, this comparison confirms nothing.")
@claim.illustrated("alignflow.best", runs=TRANSLATORS)
def test_alignflow_matches_best(runs):
    """AlignFlow matches the target best of the three."""
    others = np.minimum(runs["two-gans"]["sliced_w1"], runs["cyclegan"]["sliced_w1"])
    judge.conclusion(
        compare(runs["alignflow"]["sliced_w1"], "<", others, "sliced W1", to="the lower of the other two")
    )


@disclosed(f"{SET_UP} {SCHEDULES} {ONE_DIRECTION}")
@seed_dependent
@claim.trained(printed="alignflow.arcs", run=ALIGNFLOW)
def test_arcs_of_alignflow(printed, run):
    """The lecture's run of AlignFlow puts the printed share of points on the right arc."""
    judge.trained(printed, run["arc_match"], LARGE_SHARE, "share on the right arc")


@disclosed(f"{SET_UP} {SCHEDULES}")
@claim.trained("alignflow.other_arc", run=ALIGNFLOW)
def test_alignflow_sends_most_to_the_other_arc(run):
    """The lecture's run of AlignFlow sends most points to the other arc."""
    judge.sometimes(compare(run["arc_match"], "<", 0.5, "share on the right arc", percent=True))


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
    latent = source.inverse(along_the_arcs(Domain(0, (1, 1)), 10)[None])[0]
    judge.ordered(distance(target(turn @ latent), target(latent)), ">", 0, "distance from the unrotated map")


@claim.identity("alignflow.rotation", s=TwoDomains)
@given(seed=SEEDS)
def test_matching_does_not_fix_the_correspondence(s, seed):
    """Matching the target says nothing of which point goes with which: the map x ↦ T(−x) sends every point
    to the wrong arc, yet a discriminator scores it as it scores T. So adversarial terms alone cannot help."""
    x = along_the_arcs(s.domains[0], 50)
    judge.equal(s.arc_match(x, s.true_map(-x)), 0, "share on the right arc")
    judge.equal(adversarial_loss(s, -x, seed), adversarial_loss(s, x, seed), "adversarial loss, against T's")


@claim.unverifiable(
    "alignflow.adversarial",
    reason="It gives the purpose of two parts of a paper's design, and the lecture's run uses neither. The "
    "adversarial terms could not do it alone, as the other claim of this sentence shows.",
)
def test_adversarial_terms_and_shared_structure_bring_a_bias():
    """AlignFlow's adversarial terms and its shared structure are there, together, to bring in a bias as to
    which point goes with which."""


@claim.identity("stargan.count")
@given(domains=st.integers(2, 30))
def test_generators_for_all_pairs(domains):
    """A CycleGAN for each pair of K domains, with its G and its F, takes K(K − 1) generators."""
    generators = [way for x, y in combinations(range(domains), 2) for way in ((x, y), (y, x))]
    judge.equal(len(generators), domains * (domains - 1), "generators, counted one by one")


@claim.illustrated("stargan.one_generator", run=STARGAN)
def test_one_generator_serves_all_domains(run):
    """One generator, told the target, reaches every domain, comes nearer to its samples than to a blob, and
    finds its way back."""
    judge.conclusion(
        near(run["arrived"], 1, LARGE_SHARE, "share nearest to the domain asked for"),
        compare(gap_closed(run, run["sliced_w1"]), ">", 0.5, GAP, percent=True),
        compare(
            run["cycle_error"], "<", run["moved"] / 10, "cycle error", to="a tenth of the distance translated"
        ),
    )
    stayed = (run["home"] == run["target"]).mean(1)
    judge.control("a generator that changes nothing", near(stayed, 1, LARGE_SHARE, "share in the target"))
    judge.control(
        "another seed's Gaussian blob",
        compare(gap_closed(run, np.roll(run["blob"], 1)), ">", 0.5, GAP, percent=True),
    )
