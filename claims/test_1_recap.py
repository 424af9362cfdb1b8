"""§1."""

from math import log

from hypothesis import given

from fixtures.finite import best_discriminator, jsd, pairs
from lecture_audit import judge
from lecture_audit.claims import Claims

claim = Claims("lecture10")


@claim.identity("gan.value")
@given(pair=pairs())
def test_value_at_the_best_discriminator(pair):
    """With the best discriminator, the GAN's value is twice the Jensen–Shannon divergence less log 4."""
    value, _ = best_discriminator(*pair)
    judge.equal(value, 2 * jsd(*pair) - log(4), "searched maximum of V")
