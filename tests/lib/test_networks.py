"""The stacked MLP and the loop against nn.Sequential, autograd and torch.optim.Adam."""

from itertools import cycle

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from lib.losses import (
    discriminator_loss,
    mean_gap,
    non_saturating_loss,
    norm_penalty,
    on_both,
    penalised_loss,
)
from lib.networks import MLP, Gaussian
from lib.stack import Stack, mean, normal, uniform
from lib.training import Player, train

SEEDS = [0, 1, 2]
ACTIVATIONS = {"leaky": nn.LeakyReLU(0.2), "relu": nn.ReLU(), "silu": nn.SiLU()}


def stacked(stack, sizes, activation="leaky"):
    net = MLP(stack, sizes, activation)
    net.load(net.parameters[0].double())
    return net


def plain(net, seed):
    layers = []
    for weight, bias in zip(net.weights, net.biases, strict=True):
        linear = nn.Linear(weight.shape[2], weight.shape[1])
        linear.weight.data, linear.bias.data = weight[seed].clone(), bias[seed, :, 0].clone()
        layers += [linear, ACTIVATIONS[net.activation]]
    return nn.Sequential(*layers[:-1])


def assert_row(rows, seed, tensors):
    expected = torch.cat([each.detach().flatten() for each in tensors])
    assert_close(rows[seed, : len(expected)].detach(), expected, rtol=1e-7, atol=1e-9)


def plain_penalty(critic, real, fake, mix, one_sided):
    x = (mix * real + (1 - mix) * fake).detach().requires_grad_()
    excess = torch.autograd.grad(critic(x).sum(), x, create_graph=True)[0].norm(dim=1) - 1
    return ((excess.clamp(min=0) if one_sided else excess) ** 2).mean()


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("sizes", [[1, 8, 8, 1], [3, 5, 2], [2, 4, 6, 5, 3]])
def test_output_and_its_gradients_match_autograd(sizes, activation):
    stack = Stack(SEEDS)
    net, x = stacked(stack, sizes, activation), stack.draw(normal(sizes[0]), 9).double().requires_grad_()
    rows = net.parameters[0].requires_grad_()
    net(x).sin().sum().backward()
    twin, points = plain(net, 1), x[1].T.detach().requires_grad_()
    twin(points).sin().sum().backward()
    assert_close(net(x)[1].T, twin(points))
    assert_close(x.grad[1].T, points.grad)
    assert_row(rows.grad, 1, [each.grad for each in twin.parameters()])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("sizes", [[2, 1], [2, 5, 1], [1, 8, 8, 1], [3, 4, 6, 5, 1]])
@pytest.mark.parametrize("together", [False, True])
def test_output_and_slope_have_the_gradient_of_double_backward(sizes, activation, together):
    stack = Stack(SEEDS)
    net = stacked(stack, sizes, activation)
    x, elsewhere = (stack.draw(normal(sizes[0]), n).double() for n in (9, 7))
    rows = net.parameters[0].requires_grad_()
    output, slope = net.output_and_slope(x, elsewhere) if together else (net(x), net.slope(elsewhere))
    (output.sin().sum() + slope.exp().sum()).backward()
    twin, points = plain(net, 1), elsewhere[1].T.requires_grad_()
    (twin_slope,) = torch.autograd.grad(twin(points).sum(), points, create_graph=True)
    (twin(x[1].T).sin().sum() + twin_slope.exp().sum()).backward()
    assert_close((output[1].T, slope[1].T), (twin(x[1].T), twin_slope))
    assert_row(rows.grad, 1, [each.grad for each in twin.parameters()])


@pytest.mark.parametrize("objective", ["gan", "two-sided", "one-sided", "clipped"])
@pytest.mark.parametrize("activation", ["leaky", "silu"])
def test_a_stacked_seed_trains_like_a_plain_network(objective, activation):
    stack, steps, turns, lr = Stack(SEEDS), 15, 2, 1e-2
    critic, generator = stacked(stack, [2, 16, 16, 1], activation), stacked(stack, [3, 16, 2], activation)
    critic.parameters[0] *= 3  # so that slopes lie on both sides of 1
    twin_critic, twin_generator = plain(critic, 2), plain(generator, 2)
    draws = [[stack.draw(each, 32).double() for each in (normal(2), normal(3), uniform)] for _ in range(7)]
    batches, clip = cycle(draws), 0.1 if objective == "clipped" else None

    def critic_loss():
        real, z, mix = next(batches)
        if objective.endswith("sided"):
            return penalised_loss(critic, real, generator(z), mix, 10, objective == "one-sided")
        scores = on_both(critic, real, generator(z))
        return discriminator_loss(*scores) if objective == "gan" else -mean_gap(*scores)

    def generator_loss():
        scores = critic(generator(next(batches)[1]))
        return non_saturating_loss(scores) if objective == "gan" else -mean(scores)

    players = [
        Player(
            critic.parameters, critic_loss, [1e-4, 1e-4, lr], [(0.9, 0.9), *[(0.5, 0.999)] * 2], turns, clip
        ),
        Player(generator.parameters, generator_loss, lr / 2, (0.5, 0.999)),
    ]
    train(players, steps)

    twin_batches = cycle([[each[2].T for each in draw] for draw in draws])
    critic_adam = torch.optim.Adam(twin_critic.parameters(), lr, (0.5, 0.999))
    generator_adam = torch.optim.Adam(twin_generator.parameters(), lr / 2, (0.5, 0.999))
    for _ in range(steps):
        for _ in range(turns):
            real, z, mix = next(twin_batches)
            fake = twin_generator(z).detach()
            loss = twin_critic(fake).mean() - twin_critic(real).mean()
            if objective == "gan":
                loss = (
                    -twin_critic(real).sigmoid().log().mean() - (1 - twin_critic(fake).sigmoid()).log().mean()
                )
            elif objective != "clipped":
                loss = loss + 10 * plain_penalty(twin_critic, real, fake, mix, objective == "one-sided")
            critic_adam.zero_grad()
            loss.backward()
            critic_adam.step()
            for each in twin_critic.parameters() if clip else ():
                each.data.clamp_(-clip, clip)
        scores = twin_critic(twin_generator(next(twin_batches)[1]))
        generator_adam.zero_grad()
        (-(scores.sigmoid().log() if objective == "gan" else scores).mean()).backward()
        generator_adam.step()

    assert_row(critic.parameters[0], 2, twin_critic.parameters())
    assert_row(generator.parameters[0], 2, twin_generator.parameters())


def test_initial_weights_fill_the_range_of_nn_linear():
    net = MLP(Stack(SEEDS), [100, 400, 1], "leaky")
    assert_close(net.weights[0].amax((1, 2)), torch.full((3,), 0.1), atol=1e-3, rtol=0)
    assert_close(net.weights[1].amin((1, 2)), torch.full((3,), -0.05), atol=2e-3, rtol=0)


def test_penalty_has_a_finite_gradient_at_a_flat_critic():
    slope = torch.zeros(1, 2, 4, requires_grad=True)
    norm_penalty(slope, one_sided=False).sum().backward()
    assert slope.grad.isfinite().all()


def test_a_seed_that_diverges_leaves_the_others_alone():
    def final(poison):
        stack = Stack(SEEDS)
        net, data = MLP(stack, [1, 8, 1], "leaky"), stack.batches(normal(1), 64)
        scale = torch.tensor([1.0, poison, 1.0])
        train([Player(net.parameters, lambda: scale * mean(net(next(data)) ** 2), 1e-2, (0.5, 0.999))], 5)
        return net.parameters[0]

    assert final(torch.nan)[1].isnan().any()
    assert torch.equal(final(torch.nan)[::2], final(1.0)[::2])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
@pytest.mark.parametrize("replayable", [False, True])
def test_adam_on_cuda_agrees_with_the_cpu(replayable):
    def final(device):
        rows = torch.linspace(-2, 2, 3 * 64).view(3, 64).to(device)
        rates = [1e-2, 3e-2, 3e-2]
        train([Player([rows], lambda: rows.exp().sum(1), rates, (0.5, 0.99), 2, 1.9, replayable)], 25)
        return rows.cpu()

    assert_close(final("cuda"), final("cpu"), atol=1e-4, rtol=0)


def test_history_holds_the_start_each_interval_and_the_end():
    gaussian = Gaussian(Stack(SEEDS), 1.0, 2.0)
    player = Player(gaussian.parameters, lambda: mean(gaussian.mean), 0.1, (0.5, 0.999))
    history = train([player], 5, lambda: {"mean": gaussian.mean[:, 0, 0].clone()}, every=2)
    assert history["step"][0].tolist() == [0, 2, 4, 5]
    assert_close(history["mean"][0], torch.tensor([1.0, 0.8, 0.6, 0.5]))
    assert_close(gaussian.sd, torch.full((3, 1, 1), 2.0))
