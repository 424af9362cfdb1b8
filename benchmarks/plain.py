"""The baseline: each experiment as an author would write it, with nn.Sequential, torch's Adam and one seed.

Each function takes the experiment's settings and returns a function that makes one training step.
The step runs on the device that was torch's default when it was made.
"""

import math

import torch
from torch import nn
from torch.nn.functional import cross_entropy, one_hot, softplus

from fixtures.critics import pair
from fixtures.parallel_lines import segment
from lib.distributions import Ring
from lib.divergences import DIVERGENCES
from lib.networks import LEAKS
from lib.stack import integers, normal


def mlp(s, inputs, outputs, width=None):
    sizes, layers = [inputs, *[width or s.width] * s.depth], []
    for i in range(s.depth):
        layers += [nn.Linear(sizes[i], sizes[i + 1]), nn.LeakyReLU(LEAKS[s.activation])]
    return nn.Sequential(*layers, nn.Linear(sizes[-1], outputs))


class Gaussian(nn.Module):
    def __init__(self, dimensions):
        super().__init__()
        self.mean, self.log_sd = nn.Parameter(torch.zeros(dimensions)), nn.Parameter(torch.zeros(dimensions))

    def forward(self, z):
        return self.mean + self.log_sd.exp() * z


class Flow(nn.Module):
    def __init__(self, s, width):
        super().__init__()
        self.nets = nn.ModuleList(mlp(s, 1, 2, width) for _ in range(s.couplings))

    def forward(self, z):
        a, b = z.chunk(2, 1)
        for net in self.nets:
            scale, shift = net(a).chunk(2, 1)
            a, b = b * scale.tanh().exp() + shift, a
        return torch.cat([a, b], 1)

    def loss(self, x):
        (a, b), log_det = x.chunk(2, 1), 0
        for net in reversed(self.nets):
            scale, shift = net(b).chunk(2, 1)
            scale = scale.tanh()
            a, b, log_det = b, (a - shift) * (-scale).exp(), log_det - scale
        return ((a**2 + b**2) / 2 + math.log(2 * math.pi) - log_det).mean()


def descent(s, loss, *modules, turns=1, clip=None):
    parameters = [each for module in modules for each in module.parameters()]
    optimiser = torch.optim.Adam(parameters, s.lr, s.betas)

    def update():
        for _ in range(turns):
            optimiser.zero_grad()
            loss().backward()
            optimiser.step()
            for each in parameters if clip else ():
                each.data.clamp_(-clip, clip)

    return update


def in_turn(*updates):
    return lambda: [update() for update in updates]


def batches(s, sampler):
    stream = torch.Generator(torch.get_default_device())
    return lambda: sampler(s.batch, stream).T


def gan_loss(critic, real, fake):
    return softplus(-critic(real)).mean() + softplus(critic(fake.detach())).mean()


def f_loss(name, critic, real, fake):
    f = DIVERGENCES[name]
    return f.conjugate_of_activation(critic(fake.detach())).mean() - f.activation(critic(real)).mean()


def wgan_loss(s, critic, real, fake):
    loss = critic(fake.detach()).mean() - critic(real).mean()
    if getattr(s, "clip", None):
        return loss
    between = torch.lerp(fake.detach(), real, torch.rand_like(real[:, :1])).requires_grad_()
    excess = torch.autograd.grad(critic(between).sum(), between, create_graph=True)[0].norm(dim=1) - 1
    return (
        loss
        + s.penalty_weight * (excess.relu() if getattr(s, "one_sided", False) else excess).square().mean()
    )


def f_gan(s, name, generator, data, dimensions):
    critic, f = mlp(s, dimensions, 1), DIVERGENCES[name]
    noise = batches(s, normal(dimensions))

    def fake():
        return generator(noise())

    return in_turn(
        descent(s, lambda: f_loss(name, critic, data(), fake()), critic),
        descent(s, lambda: -f.conjugate_of_activation(critic(fake())).mean(), generator),
    )


def gan(s, generator, data, latent, wasserstein=False, turns=1):
    critic, noise = mlp(s, data().shape[1], 1), batches(s, normal(latent))

    def fake():
        return generator(noise())

    if wasserstein:
        losses = (lambda: wgan_loss(s, critic, data(), fake())), lambda: -critic(fake()).mean()
    else:
        losses = (lambda: gan_loss(critic, data(), fake())), lambda: softplus(-critic(fake())).mean()
    return in_turn(descent(s, losses[0], critic, turns=turns), descent(s, losses[1], generator))


def step_of(experiment, s, device="cpu"):
    """A function that makes one training step of this experiment."""
    with torch.device(device):  # It slows every call, so it must not cover the steps.
        return globals()[experiment.run.__module__.removeprefix("fixtures.")](s)


def learned_bound(s):
    critic, p, q = mlp(s, 1, 1), batches(s, s.mixture), batches(s, s.gaussian)
    return descent(s, lambda: f_loss(s.divergence, critic, p(), q()), critic)


def fgan_line(s):
    return f_gan(s, s.divergence, Gaussian(1), batches(s, s.mixture), 1)


def fgan_ring(s):
    flow, data = Flow(s, s.coupling_width), batches(s, s.ring)
    return (
        descent(s, lambda: flow.loss(data()), flow)
        if s.objective == "likelihood"
        else f_gan(s, s.objective, flow, data, 2)
    )


def parallel_lines(s):
    first, second, p, q = mlp(s, 2, 1), mlp(s, 2, 1), batches(s, segment(0)), batches(s, segment(s.offset))
    return in_turn(
        descent(s, lambda: gan_loss(first, p(), q()), first),
        descent(s, lambda: wgan_loss(s, second, p(), q()), second),
    )


def critics(s):
    critic, (p, q) = mlp(s, 1, 1), (batches(s, each) for each in pair(s, s.pair))
    return descent(s, lambda: wgan_loss(s, critic, p(), q()), critic, clip=s.clip)


def wall(s):
    line, beside = batches(s, s.mixture), batches(s, normal(s.dimensions - 1))

    def data():
        return torch.cat([line(), beside()], 1)

    return gan(s, Gaussian(s.dimensions), data, s.dimensions, wasserstein=True, turns=s.critic_turns)


def collapse(s):
    return gan(s, mlp(s, s.latent, 2), batches(s, s.ring), s.latent, s.wasserstein, s.critic_turns)


def features(s):
    return gan(s, mlp(s, 2, 2), batches(s, s.ring), 2)


def bigan(s):
    critic, generator, encoder = mlp(s, 2 + s.latent, 1), mlp(s, s.latent, 2), mlp(s, 2, s.latent)
    data, noise = batches(s, s.ring), batches(s, normal(s.latent))

    def pairs():
        x, z = data(), noise()
        return torch.cat([x, encoder(x)], 1), torch.cat([generator(z), z], 1)

    def fool():
        encoded, generated = pairs()
        return softplus(critic(encoded)).mean() + softplus(-critic(generated)).mean()

    tell = descent(s, lambda: gan_loss(critic, *(each.detach() for each in pairs())), critic)
    return in_turn(tell, descent(s, fool, generator, encoder))


def translation(s):
    xs, ys = (batches(s, domain) for domain in s.domains)
    if not hasattr(s, "cycle_weight"):
        first, second = Flow(s, s.width), Flow(s, s.width)
        return in_turn(
            descent(s, lambda: first.loss(xs()), first), descent(s, lambda: second.loss(ys()), second)
        )
    there, back, critic_x, critic_y = mlp(s, 2, 2), mlp(s, 2, 2), mlp(s, 2, 1), mlp(s, 2, 1)

    def tell():
        x, y = xs(), ys()
        return gan_loss(critic_x, x, back(y)) + gan_loss(critic_y, y, there(x))

    def fool():
        x, y = xs(), ys()
        fake_y, fake_x = there(x), back(y)
        loss = softplus(-critic_y(fake_y)).mean() + softplus(-critic_x(fake_x)).mean()
        if s.cycle_weight:
            loss = (
                loss + s.cycle_weight * ((back(fake_y) - x).abs() + (there(fake_x) - y).abs()).sum(1).mean()
            )
        return loss

    return in_turn(descent(s, tell, critic_x, critic_y), descent(s, fool, there, back))


def stargan(s):
    generator, critic = mlp(s, 2 + s.count, 2), mlp(s, 2, 1 + s.count)
    domains, labels = [batches(s, domain) for domain in s.domains], batches(s, integers(s.count))
    rows = torch.arange(s.batch)

    def translate(x, label):
        return generator(torch.cat([x, one_hot(label, s.count)], 1))

    def loss(for_critic):
        home, target = labels()[:, 0], labels()[:, 0]
        x = torch.stack([domain() for domain in domains])[home, rows]
        fake = translate(x, target)
        if for_critic:
            on_real, on_fake = critic(x), critic(fake.detach())
            return (softplus(-on_real[:, 0]) + softplus(on_fake[:, 0])).mean() + cross_entropy(
                on_real[:, 1:], home
            )
        on_fake, cycle = critic(fake), (translate(fake, home) - x).abs().sum(1).mean()
        return (
            softplus(-on_fake[:, 0]).mean() + cross_entropy(on_fake[:, 1:], target) + s.cycle_weight * cycle
        )

    return in_turn(descent(s, lambda: loss(True), critic), descent(s, lambda: loss(False), generator))


def infogan(s):
    generator, critic = mlp(s, 2 + s.modes, 2), mlp(s, 2, 1 + s.modes)
    data = batches(s, Ring(s.modes, s.radius, s.sd))
    noise, codes = batches(s, normal(2)), batches(s, integers(s.modes))

    def loss(for_critic):
        code = codes()[:, 0]
        fake = generator(torch.cat([noise(), one_hot(code, s.modes)], 1))
        on_fake = critic(fake.detach() if for_critic else fake)
        named = cross_entropy(on_fake[:, 1:], code)
        if for_critic:
            return (softplus(-critic(data())[:, 0]) + softplus(on_fake[:, 0])).mean() + named
        return softplus(-on_fake[:, 0]).mean() + s.information_weight * named

    return in_turn(descent(s, lambda: loss(True), critic), descent(s, lambda: loss(False), generator))
