"""§4.1 to §4.3: disjoint supports, W1, and its dual."""

from math import inf, log, sqrt

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.finite import SOLVER, distances, masses, numbers, pairs, w1
from fixtures.segments import Offsets, Shifted
from lecture_audit import judge
from lecture_audit.claims import Claims
from lib.transport import best_critic, w1_sorted

claim = Claims("lecture10")
PLANE = {"p": masses(5), "q": masses(5), "points": numbers(-3, 3, 5, 2)}


@claim.exact("disjoint.kl", s=Offsets)
def test_kl_of_point_masses(s):
    """KL between point masses is zero if they coincide, and infinite at any distance."""
    judge.equal([Shifted(offset).kl for offset in (0, s.near, s.far)], [0, inf, inf], "KL")


@claim.exact("disjoint.js", s=Offsets)
def test_js_of_point_masses(s):
    """JS between point masses is zero if they coincide, and log 2 at any distance."""
    judge.equal([Shifted(offset).js for offset in (0, s.near, s.far)], [0, log(2), log(2)], "JS")


@claim.identity("disjoint.manifolds")
def test_thin_manifolds_miss_each_other():
    """Two manifolds of low dimension in general position almost surely do not meet."""

    def miss(first, second, ambient, seed):
        *spans, offset = np.random.default_rng(seed).normal(size=(first + second + 1, ambient))
        nearest = np.linalg.lstsq(np.transpose(spans), offset)[0] @ spans
        judge.ordered(np.linalg.norm(nearest - offset), ">", 0, "distance between two random flats")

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


@claim.identity("w1.points", "w1.definition")
@given(offset=st.floats(-100, 100))
def test_w1_of_point_masses(offset):
    """W1 between point masses is their distance."""
    judge.equal(Shifted(offset).w1, abs(offset), "cheapest plan", **SOLVER)


@claim.identity("w1.cdf")
@given(case=pairs((-5, 5)))
def test_w1_is_the_area_between_the_cdfs(case):
    """On the line, W1 is the area between the two distribution functions."""
    p, q, points = case
    points = points.sort().values
    judge.equal(w1(p, q, points), (p - q).cumsum(0)[:-1].abs() @ points.diff(), "cheapest plan", **SOLVER)


@claim.identity("w1.sorted")
@given(samples=numbers(-5, 5, 2, 4))
def test_w1_pairs_the_sorted_samples(samples):
    """For equally many samples, W1 is the mean distance between them in sorted order."""
    p, q = torch.eye(2, dtype=torch.float64).repeat_interleave(4, 1) / 4
    judge.equal(w1(p, q, samples.flatten()), w1_sorted(*samples), "cheapest plan", **SOLVER)


@claim.identity("kr.duality")
@given(**PLANE)
def test_kantorovich_rubinstein_duality(p, q, points):
    """The largest gap in means that a 1-Lipschitz critic can reach is the cost of the cheapest plan."""
    dual, _ = best_critic(p.numpy(), q.numpy(), distances(points))
    judge.equal(dual, w1(p, q, points), "the dual programme against the primal", **SOLVER)
