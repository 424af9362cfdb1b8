"""The front matter and §0.5."""

import numpy as np
import pytest
from scipy import integrate, stats

from fixtures import sampled_bound
from fixtures.case_names import CASE_NAMES
from fixtures.finite import exactly
from fixtures.learned_bound import Pair
from fixtures.wall import ONE_SIDED, TWO_SIDED
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed
from lecture_audit.judge import compare
from lib.divergences import DIVERGENCES

claim = Claims("lecture10", CASE_NAMES)


@claim.unverifiable("front.sizes", reason="The slides and the original code are not available.")
def test_sizes_and_times():
    """The slides and the code have the given sizes, and take the given times to run and read."""


@claim.exact(heavy="mixture.heavy_weight", light="mixture.light_weight")
def test_mixture_is_a_distribution(heavy, light):
    """The weights of the two modes add up to one."""
    judge.equal(1 - heavy.value, light, "what the heavy mode leaves")


@claim.exact("data.grid", s=Pair)
@pytest.mark.parametrize("name", DIVERGENCES)
def test_a_fine_grid_is_exact(s, name):
    """A fine grid integrates each divergence to all the digits that the lecture prints."""

    def integrand(x):
        p = sum(weight * stats.norm.pdf(x, mean, sd) for weight, mean, sd in s.mixture.parts)
        q = stats.norm.pdf(x, s.q_mean, s.q_sd)
        return q * DIVERGENCES[name].f(exactly(p / q)).numpy()

    edges = np.linspace(-14, 14, 57)
    adaptive = integrate.tanhsinh(integrand, edges[:-1], edges[1:], atol=1e-10).integral.sum()
    measured = sampled_bound.divergence(s, name)
    judge.equal(measured, adaptive, "grid against adaptive quadrature", within=1e-5, why="a kink costs step²")


@disclosed("We picked this experiment after seeing that its runs part ways.")
@claim.trained("data.seeds", run=TWO_SIDED, control=ONE_SIDED["from-centre"])
def test_results_depend_on_the_seed(run, control):
    """A GAN's result depends on its seed: wherever the generator of §4.5 ends, another seed's ends over 1
    away under the same settings."""

    def another_seed_differs(run):
        ends = run.last("mean")
        furthest = np.fmax.reduce(abs(ends[:, None] - ends), 1)
        return compare(furthest, ">", 1, "distance to the furthest final μ of another seed")

    judge.conclusion(another_seed_differs(run))
    judge.control("the one-sided penalty", another_seed_differs(control))
