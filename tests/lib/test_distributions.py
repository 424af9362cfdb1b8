import math

import numpy as np
import pytest
import torch
from scipy import stats
from torch.testing import assert_close

from lib.distributions import Mixture, Moons, Ring
from lib.stack import Stack

MIXTURE = Mixture(((0.6, -1.0, 0.3), (0.3, 2.0, 1.5), (0.1, 4.0, 0.2)))
REFERENCE = stats.Mixture([stats.Normal(mu=m, sigma=s) for _, m, s in MIXTURE.parts], weights=[0.6, 0.3, 0.1])
RING = Ring(6, 2.0, 0.1)


def draw(sampler, n=20_000):
    return Stack([0]).draw(sampler, n)[0]


def test_mixture_density_cdf_and_moments_match_scipy():
    x = torch.linspace(-5, 8, 27, dtype=torch.float64)
    np.testing.assert_allclose(MIXTURE.log_density(x), REFERENCE.logpdf(x.numpy()))
    np.testing.assert_allclose(MIXTURE.cdf(x), REFERENCE.cdf(x.numpy()), atol=1e-15)
    assert (MIXTURE.mean, MIXTURE.sd) == pytest.approx((REFERENCE.mean(), REFERENCE.standard_deviation()))


def test_mixture_samples_follow_its_law():
    assert stats.kstest(draw(MIXTURE)[0].double().numpy(), REFERENCE.cdf).pvalue > 1e-4


def test_ring_density_matches_scipy():
    x = draw(RING, 20).double()
    centres = [(2 * math.cos(k * math.pi / 3), 2 * math.sin(k * math.pi / 3)) for k in range(6)]
    expected = np.mean([stats.multivariate_normal(centre, 0.01).pdf(x.T) for centre in centres], 0)
    np.testing.assert_allclose(RING.log_density(x)[0].exp(), expected, rtol=1e-4)


def test_ring_shares_are_even_and_follow_the_rayleigh_law():
    expected = stats.rayleigh.cdf(2) / 6
    assert_close(RING.shares(draw(RING), 2), torch.full((6,), expected).float(), atol=0.01, rtol=0)


def test_a_nan_point_belongs_to_no_mode_and_no_arc():
    lost = torch.full((2, 1), torch.nan)
    assert RING.mode(lost).isnan().all()
    assert RING.shares(lost, 3).isnan().all()
    assert Moons(0.05).arc(lost).isnan().all()


def test_moons_are_turned_anticlockwise_then_scaled_then_shifted():
    placed = Moons(0, 90, 0.5, (1, 2)).place(torch.tensor([[2.0], [0.0]]))
    assert_close(placed, torch.tensor([[1.0], [3.0]]))


def test_distance_to_an_arc_matches_a_search_along_it():
    moons, x = Moons(0, 40, 0.7, (1, -1)), 2 * draw(Moons(1.0), 50)
    angle = torch.linspace(0, math.pi, 4001)
    upper = torch.stack([angle.cos() - 0.5, angle.sin() - 0.25])
    expected = [torch.cdist(x.T, moons.place(arc).T).amin(1) for arc in (upper, -upper)]
    assert_close(moons.distances(x), torch.stack(expected), atol=2e-3, rtol=0)


def test_noiseless_moons_lie_on_both_arcs_equally():
    moons = Moons(0, 40, 0.7, (1, -1))
    x = draw(moons)
    assert moons.distances(x).amin(0).max() < 1e-5
    assert moons.arc(x).mean().abs() < 0.03
