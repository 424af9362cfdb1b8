"""The fastest peer that we know: three of the experiments in JAX, compiled whole and scanned over rounds.

It is for timing. Each game takes the experiment's settings, and has its networks, data, losses and turns.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import random
from jax.example_libraries.optimizers import adam

from lib.networks import LEAKS


class Game(NamedTuple):
    start: Callable  # from a key to the parameters of the critic and of the generator
    critic_loss: Callable  # from those two and a key to a number
    generator_loss: Callable
    critic_turns: int


def initial_layers(s, key, inputs, outputs):
    layers = []
    for m, n in pairwise([inputs, *[s.width] * s.depth, outputs]):
        key, own = random.split(key)
        drawn = random.uniform(own, (m + 1, n), minval=-(m**-0.5), maxval=m**-0.5)
        layers.append({"weight": drawn[:-1], "bias": drawn[-1]})
    return layers


def output(s, layers, x):
    for depth, layer in enumerate(layers):
        x = (jax.nn.leaky_relu(x, LEAKS[s.activation]) if depth else x) @ layer["weight"] + layer["bias"]
    return x


def on_ring(s, key):
    for_mode, for_noise = random.split(key)
    angle = 2 * jnp.pi / s.modes * random.randint(for_mode, (s.batch, 1), 0, s.modes)
    centre = s.radius * jnp.hstack([jnp.cos(angle), jnp.sin(angle)])
    return centre + s.sd * random.normal(for_noise, centre.shape)


def on_line(s, key):
    for_mode, for_noise = random.split(key)
    (weight, *heavy), (_, *light) = s.mixture.parts
    is_heavy = random.bernoulli(for_mode, weight, (s.batch, 1))
    mean, sd = (jnp.where(is_heavy, *each) for each in zip(heavy, light, strict=True))
    return mean + sd * random.normal(for_noise, mean.shape)


def wgan_gp(s, start, data, generate):
    def critic_loss(critic, generator, key):
        for_real, for_fake, for_mix = random.split(key, 3)
        real, fake = data(s, for_real), generate(generator, for_fake)
        mix = random.uniform(for_mix, (s.batch, 1))
        slopes = jax.grad(lambda points: output(s, critic, points).sum())(mix * real + (1 - mix) * fake)
        excess = jnp.sqrt(jnp.maximum(jnp.square(slopes).sum(-1), 1e-24)) - 1
        scores = output(s, critic, jnp.vstack([real, fake]))
        return s.penalty_weight * jnp.square(excess).mean() + (scores[s.batch :] - scores[: s.batch]).mean()

    def generator_loss(critic, generator, key):
        return -output(s, critic, generate(generator, key)).mean()

    return Game(start, critic_loss, generator_loss, s.critic_turns)


def collapse(s):
    def start(first, second):
        return initial_layers(s, first, 2, 1), initial_layers(s, second, s.latent, 2)

    return wgan_gp(
        s, start, on_ring, lambda net, key: output(s, net, random.normal(key, (s.batch, s.latent)))
    )


def wall(s):
    def start(key, _):
        return initial_layers(s, key, 1, 1), {"mean": jnp.zeros(1), "log_sd": jnp.zeros(1)}

    def generate(gaussian, key):
        return gaussian["mean"] + jnp.exp(gaussian["log_sd"]) * random.normal(key, (s.batch, 1))

    return wgan_gp(s, start, on_line, generate)


def bigan(s):
    def start(first, second):
        for_generator, for_encoder = random.split(second)
        maps = [initial_layers(s, for_generator, s.latent, 2), initial_layers(s, for_encoder, 2, s.latent)]
        return initial_layers(s, first, 2 + s.latent, 1), maps

    def loss_for(encoded_is_real):
        def loss(critic, maps, key):
            (generator, encoder), (for_x, for_z) = maps, random.split(key)
            x, z = on_ring(s, for_x), random.normal(for_z, (s.batch, s.latent))
            pairs = jnp.block([[x, output(s, encoder, x)], [output(s, generator, z), z]])
            scores = output(s, critic, pairs).reshape(2, -1)
            as_real, as_fake = scores if encoded_is_real else scores[::-1]
            return (jax.nn.softplus(-as_real) + jax.nn.softplus(as_fake)).mean()

        return loss

    return Game(start, loss_for(True), loss_for(False), 1)


GAMES = {"bigan": bigan, "collapse/wgan-gp": collapse, "wall/two-sided": wall}


def trainer(name, s, seeds, rounds, *, side_by_side):
    """A function that trains this experiment. JAX takes the seeds side by side, or one after another."""
    game, (prepare, update, parameters) = GAMES[name](s), adam(s.lr, *s.betas)

    def play(players, step_and_key):
        (critic, generator), (step, key) = players, step_and_key
        keys = random.split(key, game.critic_turns + 1)
        for turn in range(game.critic_turns):
            gradient = jax.grad(game.critic_loss)(parameters(critic), parameters(generator), keys[turn])
            critic = update(step * game.critic_turns + turn, gradient, critic)
        gradient = jax.grad(game.generator_loss, 1)(parameters(critic), parameters(generator), keys[-1])
        return (critic, update(step, gradient, generator)), None

    def train(key):
        keys = random.split(key, rounds + 2)
        players = tuple(map(prepare, game.start(keys[0], keys[1])))
        return jax.lax.scan(play, players, (jnp.arange(rounds), keys[2:]))[0]

    compiled = jax.jit(jax.vmap(train) if side_by_side else lambda keys: jax.lax.map(train, keys))
    keys = random.split(random.key(0), seeds)
    return lambda: jax.block_until_ready(compiled(keys))
