"""§1."""

from math import log

from hypothesis import given

from fixtures.fgan_line import Start
from fixtures.finite import best_discriminator, jsd, pairs
from fixtures.frozen_critic import both_sides
from fixtures.gaussian_fits import descent
from lecture_audit import judge
from lecture_audit.claims import Claims
from lecture_audit.judge import compare

claim = Claims("lecture10")


@claim.identity("gan.value")
@given(pair=pairs())
def test_value_at_the_best_discriminator(pair):
    """With the best discriminator, the GAN's value is twice the Jensen–Shannon divergence less log 4."""
    value, _ = best_discriminator(*pair)
    judge.equal(value, 2 * jsd(*pair) - log(4), "largest V over all D, found by search")


@claim.exact("ns.not_jsd", s=Start)
def test_non_saturating_loss_does_not_descend_jsd(s):
    """The non-saturating loss does not minimise JSD: where JSD has a minimum, its gradient is not zero."""
    rest = descent(s.mixture, "js", s.start_mean, s.start_sd)
    gradients = both_sides(s.mixture, rest.mean, rest.sd)
    sizes = {loss: through_critic.norm() for loss, (through_critic, _) in gradients.items()}
    judge.ordered(sizes["non-saturating"], ">", 0.01, "size of its gradient there")
    judge.control("the minimax loss", compare(sizes["minimax"], ">", 0.01, "size of its gradient"))
