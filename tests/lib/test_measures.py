"""Divergences, quadrature, transport and the fits, against scipy, mpmath and POT."""

import mpmath
import numpy as np
import ot
import pytest
import torch
from hypothesis import given
from scipy import integrate, optimize, stats
from scipy.spatial.distance import jensenshannon
from torch.testing import assert_close

from fixtures.finite import distances, exactly, masses, numbers, pairs
from fixtures.gaussian_fits import best_fit
from lib import losses, quadrature
from lib.distributions import Mixture
from lib.divergences import DIVERGENCES
from lib.quadrature import GRID
from lib.search import descend, gradient, maximise
from lib.stack import distance
from lib.transport import best_critic, cheapest_plan, w1_sliced, w1_sorted

each_divergence = pytest.mark.parametrize("name", DIVERGENCES)
DATA = Mixture(((0.7, -2.0, 0.5), (0.3, 2.0, 0.5)))


def pointwise(name, p, q, log=np.log):
    """The usual formula of each divergence, with no generator in it."""
    js = p * log(2 * p / (p + q)) + q * log(2 * q / (p + q))
    return {
        "kl": lambda: p * log(p / q),
        "reverse_kl": lambda: q * log(q / p),
        "pearson": lambda: (p - q) ** 2 / q,
        "hellinger": lambda: (p**0.5 - q**0.5) ** 2,
        "js": lambda: js,
        "gan": lambda: js - (p + q) * log(2),
        "tv": lambda: abs(p - q) / 2,
    }[name]()


@each_divergence
@given(pair=pairs())
def test_generators_give_the_usual_formulas(name, pair):
    expected = pointwise(name, *(each.numpy() for each in pair)).sum()
    assert float(DIVERGENCES[name].between(*pair)) == pytest.approx(expected, abs=1e-12)


@given(pair=pairs())
def test_js_generator_gives_twice_scipys(pair):
    p, q = (each.numpy() for each in pair)
    assert float(DIVERGENCES["js"].between(*pair)) == pytest.approx(
        2 * np.nan_to_num(jensenshannon(p, q)) ** 2, abs=1e-12
    )


@each_divergence
@given(u=numbers(0.01, 100, 3), v=numbers(-8, 8, 3))
def test_the_columns_of_the_table_agree(name, u, v):
    f = DIVERGENCES[name]
    assert_close(f.derivative(u), gradient(f.f, u))
    assert_close(f.conjugate(f.derivative(u)), u * f.derivative(u) - f.f(u))
    assert_close(f.conjugate_of_activation(v), f.conjugate(f.activation(v)))


@each_divergence
def test_each_activation_covers_the_whole_domain(name):
    f = DIVERGENCES[name]
    assert_close(f.activation(exactly([-torch.inf, torch.inf])), exactly(f.domain))


@each_divergence
def test_training_losses_are_the_bound_on_samples(name):
    f, v = DIVERGENCES[name], torch.linspace(-2, 2, 8, dtype=torch.float64).view(2, 1, 1, 4)
    on_fake = f.conjugate(f.activation(v[1])).mean()
    assert_close(losses.f_bound(f, *v)[0], f.activation(v[0]).mean() - on_fake)
    assert_close(losses.f_generator_loss(f, v[1])[0], -on_fake)


def test_cycle_loss_cross_entropy_and_distance():
    x, y = exactly([[[3, 0], [4, 1]]]), torch.zeros(1, 2, 2)
    assert (float(losses.cycle_loss(x, y)), float(distance(x, y))) == (4, 3)
    expected = torch.nn.functional.cross_entropy(x[0].T, torch.tensor([0, 1]))
    assert_close(losses.cross_entropy(x, torch.eye(2)[None])[0], expected)


@each_divergence
def test_quadrature_matches_mpmath(name):
    def integrand(x):
        p = sum(weight * mpmath.npdf(x, mean, sd) for weight, mean, sd in DATA.parts)
        return pointwise(name, p, mpmath.npdf(x, 0.3, 1.2), mpmath.log)

    expected = float(
        mpmath.quad(integrand, mpmath.linspace(-11, 11, 89), method="gauss-legendre", maxdegree=3)
    )
    measured = quadrature.f_divergence(
        DIVERGENCES[name], DATA.log_density(GRID), Mixture.gaussian(0.3, 1.2).log_density(GRID)
    )
    assert float(measured) == pytest.approx(expected, abs=2e-4 if name == "tv" else 1e-9)


def test_kl_and_jsd_on_the_grid():
    p, q = Mixture.gaussian(0, 1).log_density(GRID), Mixture.gaussian(1, 2).log_density(GRID)
    assert float(quadrature.kl(p, q)) == pytest.approx(np.log(2) + 2 / 8 - 0.5)
    assert float(quadrature.jsd(p, q)) == pytest.approx(jensenshannon(p.exp(), q.exp()) ** 2)


def reference_objective(name):
    """Gauss–Legendre panels and scipy's normal law, split at the kinks of TV and W1."""
    law = "cdf" if name == "w1" else "pdf"

    def value(point):
        def both(x):
            p = sum(weight * getattr(stats.norm, law)(x, mean, sd) for weight, mean, sd in DATA.parts)
            return p, getattr(stats.norm, law)(x, *point)

        edges = np.linspace(-13, 13, 105)
        gaps = np.subtract(*both(edges))
        crossings = np.nonzero((gaps[:-1] * gaps[1:] < 0) & (name in ("tv", "w1")))[0]
        kinks = [optimize.brentq(lambda x: np.subtract(*both(x)), edges[i], edges[i + 1]) for i in crossings]
        edges = np.sort([*edges, *kinks])
        half = np.diff(edges)[:, None] / 2

        def panels(t):
            p, q = both(edges[:-1, None] + half * (1 + t))
            return (half * (abs(p - q) if name == "w1" else pointwise(name, p, q))).sum(0)

        return integrate.fixed_quad(panels, -1, 1, n=12)[0]

    return value


@pytest.mark.parametrize("name", [*DIVERGENCES, "w1"])
def test_fits_match_an_independent_route(name):
    fit = best_fit(DATA, name, 4)
    reference = optimize.minimize(
        reference_objective(name), np.round(fit[:2], 1), method="Nelder-Mead", tol=1e-7
    )
    assert fit[:2] == pytest.approx(reference.x, abs=5e-3 if name == "tv" else 1e-4)
    assert fit.value == pytest.approx(reference.fun, abs=1e-5)


@given(p=masses(5), q=masses(5), points=numbers(-3, 3, 5, 2))
def test_both_programmes_match_pot(p, q, points):
    p, q, cost = p.numpy(), q.numpy(), distances(points)
    expected = pytest.approx(ot.emd2(p, q, cost), abs=1e-7)
    assert cheapest_plan(p, q, cost) == expected
    assert best_critic(p, q, cost)[0] == expected


@given(points=numbers(-3, 3, 2, 2, 6))
def test_sorted_and_sliced_w1(points):
    x, y = points
    assert float(w1_sorted(x[0], y[0])) == pytest.approx(stats.wasserstein_distance(x[0], y[0]), abs=1e-12)
    angles = np.arange(32) * np.pi / 32
    directions = np.array([np.cos(angles), np.sin(angles)])
    expected = ot.sliced_wasserstein_distance(x.T.numpy(), y.T.numpy(), projections=directions, p=1)
    assert float(w1_sliced(x, y)) == pytest.approx(expected, abs=1e-12)


def test_maximise_finds_inner_peaks_and_ends():
    peaks = exactly([[0.3], [7.0]])
    values, places = maximise(lambda x: -(x - peaks).abs(), -1, 2)
    assert_close(torch.stack([values, places]), exactly([[0, -5], [0.3, 2]]))


def test_descent_stays_in_its_own_valley():
    assert float(descend(lambda x: (x**2 - 1) ** 2 + x / 2, [0.5])) == pytest.approx(0.930403, abs=1e-5)


def test_sorted_w1_is_the_same_with_a_gradient_as_without():
    x, y = torch.randn(2, 3, 50, generator=torch.Generator().manual_seed(0))
    with_gradient = w1_sorted(x.clone().requires_grad_(), y)
    assert with_gradient.requires_grad
    assert torch.equal(with_gradient, w1_sorted(x, y))
