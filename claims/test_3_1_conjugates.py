"""§3.1: the convex conjugate."""

from dataclasses import dataclass

import pytest
import torch
from hypothesis import given

from fixtures.case_names import CASE_NAMES
from fixtures.finite import exactly, numbers
from lecture_audit import judge
from lecture_audit.claims import Claims, headline
from lecture_audit.settings import stated
from lib.divergences import DIVERGENCES
from lib.search import FAR, gradient, maximise

claim = Claims("lecture10", CASE_NAMES)
each_divergence = pytest.mark.parametrize("f", DIVERGENCES.values(), ids=DIVERGENCES)
RATIOS = numbers(0.01, 100, 4)
U = torch.linspace(-2, 2, 9, dtype=torch.float64)


@dataclass(frozen=True, kw_only=True)
class Ratios:
    low: float = stated("lecture10:biconjugate.low", within=(1e-3, 1e3))
    middle: float = stated("lecture10:biconjugate.middle", within=(1e-3, 1e3))
    high: float = stated("lecture10:biconjugate.high", within=(1e-3, 1e3))


def biconjugate(f, u):
    return maximise(lambda t: t * u[:, None] - f.conjugate(t), *f.domain)[0]


def conjugate_on_grid(values, t):
    """Give the conjugate at t of the function that takes these values on U, and is infinite elsewhere."""
    return (t[..., None] * U - values).amax(-1)


@claim.identity("conjugate.tangent")
@each_divergence
@given(u=RATIOS)
def test_conjugate_is_minus_the_intercept(f, u):
    """f*(t) = sup (ut − f(u)) is minus the intercept of f's tangent of slope t."""
    t = gradient(f.f, u)
    supremum, _ = maximise(lambda v: v * t[:, None] - f.f(v), 0, FAR)
    judge.equal(-supremum, f.f(u) - t * u, "minus the supremum, found by search, against the intercept")
    judge.equal(f.conjugate(t), supremum, "the table's conjugate against the search")


@claim.identity("conjugate.convex")
@given(values=numbers(-5, 5, 9), t=numbers(-9, 9, 2), mix=numbers(0, 1, 1))
def test_any_conjugate_is_convex(values, t, mix):
    """The conjugate of any function, convex or not, is convex."""
    ends, between = conjugate_on_grid(values, t), conjugate_on_grid(values, t[0].lerp(t[1], mix))
    judge.ordered(between, "<=", ends[0].lerp(ends[1], mix), "the graph against its chord")


@claim.identity("conjugate.convex")
@given(height=numbers(-5, 5, 1), edge=numbers(0.1, 3, 1))
def test_conjugate_takes_the_lower_value_at_a_jump(height, edge):
    """A conjugate is lower semicontinuous: where it jumps to infinity, it takes the finite value. Shown for
    f(u) = a|u| + b."""

    def conjugate(t):  # of edge·|u| + height, which is finite for |t| ≤ edge alone
        return maximise(lambda u: t * u - edge * u.abs() - height, -FAR, FAR)[0]

    judge.equal(conjugate(edge), conjugate(edge - 1e-3), "the value at the jump, against that before it")
    judge.ordered(conjugate(edge + 1e-2), ">", conjugate(edge) + 10, "the value after it")


@claim.identity("biconjugate.below")
@given(values=numbers(-5, 5, 9))
def test_biconjugate_never_exceeds(values):
    """f** ≤ f for any function, convex or not. The two meet where f is least."""
    twice, _ = maximise(lambda t: t * U[:, None] - conjugate_on_grid(values, t), -100, 100)
    judge.ordered(twice, "<=", values, "f** against f")
    judge.equal(twice[values.argmin()], values.min(), "f** where f is least")


@headline("f** = f")
@claim.identity("biconjugate.equal", "conjugate.determines")
@each_divergence
@given(u=RATIOS)
def test_biconjugate_is_f(f, u):
    """f** = f for a convex, lower semicontinuous f."""
    judge.equal(biconjugate(f, u), f.f(u), "f**, found by search, against f")


@headline("f** = f")
@claim.exact("biconjugate.points", s=Ratios)
@each_divergence
def test_biconjugate_at_the_printed_points(s, f):
    """A numerical supremum over t gives back f at the three printed ratios."""
    u = exactly([s.low, s.middle, s.high])
    judge.equal(biconjugate(f, u), f.f(u), "f**, found by search, against f")


@headline("f** = f")
@claim.exact(count="family.count", s=Ratios)
def test_all_seven_are_recovered(count, s):
    """A numerical supremum confirms f** = f for the printed number of divergences."""
    u = exactly([s.low, s.middle, s.high])
    recovered = sum(torch.allclose(biconjugate(f, u), f.f(u), 1e-9, 1e-9) for f in DIVERGENCES.values())
    judge.equal(recovered, count, "divergences recovered")
