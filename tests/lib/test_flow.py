import pytest
import torch
from torch.testing import assert_close

from lib.flow import Flow
from lib.stack import Stack, normal


@pytest.fixture
def flow():
    stack = Stack([0])
    flow = Flow(stack, 3, [8, 8], "leaky")
    for rows in flow.parameters:
        rows += 0.2 * stack.draw(normal(1), rows.shape[1])[:, 0]
    return flow.double()


def test_a_new_flow_is_the_identity():
    z = Stack([0]).draw(normal(2), 5)
    assert torch.equal(Flow(Stack([0]), 4, [8], "leaky")(z), z)


def test_inverse_undoes_the_map(flow):
    z = Stack([1]).draw(normal(2), 50).double()
    assert_close(flow.inverse(flow(z))[0], z)


def test_log_determinant_matches_autograd(flow):
    x = torch.tensor([0.3, -1.2], dtype=torch.float64)
    jacobian = torch.autograd.functional.jacobian(lambda x: flow.inverse(x[None, :, None])[0].flatten(), x)
    assert_close(flow.inverse(x[None, :, None])[1].squeeze(), jacobian.slogdet().logabsdet)


def test_density_has_mass_one(flow):
    axis = torch.linspace(-20, 20, 801, dtype=torch.float64)
    mass = flow.log_density(torch.cartesian_prod(axis, axis).T[None]).exp().sum() * 0.05**2
    assert float(mass) == pytest.approx(1, abs=1e-3)
