"""§4.1 to §4.3: disjoint supports, W1, and its dual."""

from math import inf, log, sqrt

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.case_names import CASE_NAMES
from fixtures.finite import SOLVER, distances, masses, numbers, pairs, w1
from fixtures.segments import Offsets, Shifted, boxes
from lecture_audit import judge
from lecture_audit.claims import Claims
from lecture_audit.judge import compare
from lib.divergences import DIVERGENCES
from lib.networks import MLP
from lib.stack import Stack, normal
from lib.transport import best_critic, w1_sorted

claim = Claims("lecture10", CASE_NAMES)
PLANE = {"p": masses(5), "q": masses(5), "points": numbers(-3, 3, 5, 2)}


@claim.exact("disjoint.kl", s=Offsets)
def test_kl_of_point_masses(s):
    """KL between point masses is zero if they coincide, and infinite at any distance."""
    judge.equal([Shifted(offset).kl for offset in (0, s.near, s.far)], [0, inf, inf], "KL")


@claim.exact("disjoint.js", s=Offsets)
def test_js_of_point_masses(s):
    """JS between point masses is zero if they coincide, and log 2 at any distance."""
    judge.equal([Shifted(offset).js for offset in (0, s.near, s.far)], [0, log(2), log(2)], "JS")


@claim.exact("disjoint.all", "goals.disjoint", s=Offsets)
@pytest.mark.parametrize("f", DIVERGENCES.values(), ids=DIVERGENCES)
def test_no_divergence_sees_the_distance(s, f):
    """Between disjoint supports, each of the seven f-divergences is the same at any distance. Shown on two
    narrow uniform distributions, which it does tell apart by distance while they overlap."""

    def between(offset):
        return f.between(*boxes(s.near, offset))

    judge.equal(between(s.near), between(s.far), "the divergence at the near offset, against the far one")
    change = between(s.near / 2) - between(s.near / 4)
    judge.control("supports that overlap", compare(change, "<", 0.01, "its change as the offset doubles"))


@claim.identity("disjoint.thin_image")
@given(latent=st.integers(1, 4), room=st.integers(1, 4), seed=st.integers(0, 999))
def test_a_small_latent_gives_a_thin_image(latent, room, seed):
    """A generator with fewer inputs than outputs has an image of low dimension: the samples about any one
    of them spread in no more directions than it has inputs."""
    stack = Stack([seed])
    generator = MLP(stack, [latent, 16, 16, latent + room], activation="leaky")
    generator.load(generator.parameters[0].double())
    z = stack.draw(normal(latent), 1).double() + 1e-7 * stack.draw(normal(latent), 40).double()
    samples = generator(z)[0]
    spreads = torch.linalg.svdvals(samples - samples.mean(1, keepdim=True))
    judge.ordered(spreads[latent:] / spreads[0], "<", 1e-6, "spread in each further direction")


@claim.identity("disjoint.manifolds")
def test_thin_manifolds_miss_each_other():
    """Two manifolds of low dimension in general position almost surely do not meet. Shown on flat ones."""

    def miss(first, second, ambient, seed):
        *spans, offset = np.random.default_rng(seed).normal(size=(first + second + 1, ambient))
        nearest = np.linalg.lstsq(np.transpose(spans), offset)[0] @ spans
        judge.ordered(np.linalg.norm(nearest - offset), ">", 0, "distance between two random flat manifolds")

    @given(
        first=st.integers(1, 4), second=st.integers(1, 4), room=st.integers(1, 5), seed=st.integers(0, 999)
    )
    def with_room_to_spare(first, second, room, seed):
        miss(first, second, first + second + room, seed)

    with_room_to_spare()
    judge.needs("their dimensions add up to less than that of the space", lambda: miss(2, 2, 3, 0))


@claim.identity("w1.norm")
@given(**PLANE)
def test_ground_norm_changes_little(p, q, points):
    """W1 under the ℓ₁ and ℓ₂ norms differ by a bounded factor, so either tells the same about convergence."""
    taxicab, straight = w1(p, q, points, norm=1), w1(p, q, points)
    judge.ordered(straight - 1e-7, "<=", taxicab, "ℓ₂ against ℓ₁")
    judge.ordered(taxicab - 1e-7, "<=", sqrt(2) * straight, "ℓ₁ against √2 times ℓ₂")


@claim.identity("w1.points", "w1.definition", "w1.wanted")
@given(offset=st.floats(-100, 100))
def test_w1_of_point_masses(offset):
    """W1 between point masses is their distance."""
    judge.equal(Shifted(offset).w1, abs(offset), "cost of the cheapest plan", **SOLVER)


@claim.identity("w1.points")
@given(size=st.floats(0.01, 100), side=st.sampled_from([1, -1]))
def test_w1_points_the_way_home(size, side):
    """Away from zero, the slope of that distance in θ always points away from the data."""
    rise = Shifted(side * size + 1e-3).w1 - Shifted(side * size - 1e-3).w1
    judge.equal(
        rise / 2e-3, side, "slope of the cheapest plan's cost", within=1e-4, why="a finite difference"
    )


@claim.identity("w1.cdf")
@given(case=pairs((-5, 5)))
def test_w1_is_the_area_between_the_cdfs(case):
    """On the line, W1 is the area between the two distribution functions."""
    p, q, points = case
    points = points.sort().values
    judge.equal(
        w1(p, q, points), (p - q).cumsum(0)[:-1].abs() @ points.diff(), "cost of the cheapest plan", **SOLVER
    )


@claim.identity("w1.sorted")
@given(samples=numbers(-5, 5, 2, 4))
def test_w1_pairs_the_sorted_samples(samples):
    """For equally many samples, W1 is the mean distance between them in sorted order."""
    p, q = torch.eye(2, dtype=torch.float64).repeat_interleave(4, 1) / 4
    judge.equal(w1(p, q, samples.flatten()), w1_sorted(*samples), "cost of the cheapest plan", **SOLVER)


@claim.identity("kr.duality")
@given(**PLANE)
def test_kantorovich_rubinstein_duality(p, q, points):
    """The largest gap in means that a 1-Lipschitz critic can reach is the cost of the cheapest plan."""
    dual, _ = best_critic(p.numpy(), q.numpy(), distances(points))
    judge.equal(
        dual, w1(p, q, points), "the best critic's gap in means, against the cheapest plan's cost", **SOLVER
    )


@claim.identity("kr.weak")
@given(**PLANE, prices=numbers(-3, 3, 5))
def test_no_prices_earn_more_than_the_freight(p, q, points, prices):
    """No 1-Lipschitz critic's gap in means passes the cost of the cheapest plan."""
    critic = (prices.numpy() + distances(points)).min(1)  # the highest 1-Lipschitz function under the prices
    judge.ordered((p - q).numpy() @ critic - 1e-7, "<=", w1(p, q, points), "a random critic's gap in means")
