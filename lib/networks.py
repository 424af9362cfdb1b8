"""The one MLP, and the single Gaussian, with a separate copy for each seed of a stack.

The MLP's derivatives are written out: that saves autograd's bookkeeping, and its double backward
under a gradient penalty. `tests/lib/test_networks.py` checks them against autograd.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu_, pad, silu

from .stack import Stack, uniform

# Each seed's parameters fill whole SIMD registers. A leftover would be updated by scalar code, which
# rounds differently, and a seed's result would then depend on its place in the stack.
ROW = 64

Activation = Literal["leaky", "relu", "silu"]
LEAKS = {"leaky": 0.2, "relu": 0.0}  # the slope below zero; SiLU, z·sigmoid(z), is smooth instead


def _rows(pieces: Sequence[Tensor]) -> Tensor:
    flat = [piece.flatten(1) for piece in pieces]
    return torch.cat([*flat, flat[0].new_zeros(len(flat[0]), -sum(each.shape[1] for each in flat) % ROW)], 1)


class MLP:
    """Linear layers of the given sizes with an activation between, initialised as `nn.Linear` is."""

    def __init__(self, stack: Stack, sizes: Sequence[int], activation: Activation) -> None:
        self.activation, self.smooth = activation, activation == "silu"
        self.shapes = [shape for m, n in pairwise(sizes) for shape in ((n, m), (n, 1))]
        fan_ins = [m for m in sizes[:-1] for _ in range(2)]
        pieces = zip(self.shapes, fan_ins, strict=True)
        self.load(_rows([(2 * stack.draw(uniform, n * m) - 1) / fan_in**0.5 for (n, m), fan_in in pieces]))

    def load(self, rows: Tensor) -> None:
        """Take these as the parameters, a row per seed."""
        self.parameters = [rows]
        sizes = [n * m for n, m in self.shapes]
        flat = rows.detach()[:, : sum(sizes)].split(sizes, 1)
        pieces = [piece.unflatten(1, shape) for piece, shape in zip(flat, self.shapes, strict=True)]
        self.weights, self.biases = pieces[::2], pieces[1::2]

    def __call__(self, x: Tensor) -> Tensor:
        return _Output.apply(self, x, self.parameters[0])

    def slope(self, x: Tensor) -> Tensor:
        """∇ₓ of a one-output network, differentiable in the parameters."""
        return _Slope.apply(self, x, self.parameters[0])

    def features(self, x: Tensor) -> list[Tensor]:
        """What enters each linear layer."""
        return self.layers(x)[0]

    def layers(self, x: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """What enters each linear layer, and each activation. A ReLU overwrites it, but keeps its sign."""
        inputs, sums = [x], []
        for weight, bias in zip(self.weights[:-1], self.biases, strict=False):
            sums.append(torch.bmm(weight, inputs[-1]).add_(bias))
            inputs.append(silu(sums[-1]) if self.smooth else leaky_relu_(sums[-1], LEAKS[self.activation]))
        return inputs, sums

    def gate(self, signal: Tensor, z: Tensor) -> Tensor:
        """Multiply in place by the activation's derivative at z."""
        if self.smooth:
            return torch.ops.aten.silu_backward.grad_input(signal, z, grad_input=signal)
        backward = torch.ops.aten.leaky_relu_backward.grad_input
        return backward(signal, z, LEAKS[self.activation], True, grad_input=signal)

    def errors(self, sums: list[Tensor], error: Tensor, extra: Sequence[Tensor] = ()) -> list[Tensor]:
        """Backpropagation: the gradient at each linear layer's output, given that at the last.

        `extra` is a further gradient that enters at each of the others.
        """
        errors = [error]
        for layer in reversed(range(len(sums))):
            weight = self.weights[layer + 1]
            product = torch.mul if weight.shape[1] == 1 else torch.bmm  # an outer product is quicker so
            below = self.gate(product(weight.mT, errors[0], out=torch.empty_like(sums[layer])), sums[layer])
            errors.insert(0, below + extra[layer] if extra else below)
        return errors


def _gradient(errors: list[Tensor], inputs: list[Tensor]) -> Tensor:
    """In the parameters, from the gradient at each linear layer's output and what entered it."""
    return _rows([g for e, x in zip(errors, inputs, strict=True) for g in (torch.bmm(e, x.mT), e.sum(2))])


class _Output(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, net: MLP, x: Tensor, parameters: Tensor) -> Tensor:
        ctx.net, (ctx.inputs, ctx.sums) = net, net.layers(x.contiguous())
        return torch.baddbmm(net.biases[-1], net.weights[-1], ctx.inputs[-1])

    @staticmethod
    def backward(ctx: Any, *error: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        errors = ctx.net.errors(ctx.sums, error[0].contiguous())
        _, wants_x, wants_parameters = ctx.needs_input_grad
        return (
            None,
            torch.bmm(ctx.net.weights[0].mT, errors[0]) if wants_x else None,
            _gradient(errors, ctx.inputs) if wants_parameters else None,
        )


class _Slope(torch.autograd.Function):
    """The slope is linear in each weight matrix while the gates stay put, as those of a ReLU do."""

    @staticmethod
    def forward(ctx: Any, net: MLP, x: Tensor, parameters: Tensor) -> Tensor:
        ctx.net, (ctx.inputs, ctx.sums) = net, net.layers(x.contiguous())
        ctx.errors = net.errors(ctx.sums, torch.ones_like(x[:, :1]))
        return torch.bmm(net.weights[0].mT, ctx.errors[0])

    @staticmethod
    def backward(ctx: Any, *direction: Tensor) -> tuple[None, None, Tensor]:
        net, tangents, bends = ctx.net, [direction[0].contiguous()], []
        for layer, z in enumerate(ctx.sums):
            tangent = torch.bmm(net.weights[layer], tangents[-1])
            if net.smooth:  # Its gate moves with z, by SiLU's second derivative.
                sigmoid = z.sigmoid()
                second = sigmoid * (1 - sigmoid) * (2 + z * (1 - 2 * sigmoid))
                bends.append(second * tangent * torch.bmm(net.weights[layer + 1].mT, ctx.errors[layer + 1]))
            tangents.append(net.gate(tangent, z))
        layers = zip(ctx.errors, tangents, net.biases, strict=True)
        gradient = _rows([g for e, t, b in layers for g in (torch.bmm(e, t.mT), torch.zeros_like(b))])
        if bends:
            gradient += _gradient(net.errors(ctx.sums, torch.zeros_like(ctx.errors[-1]), bends), ctx.inputs)
        return None, None, gradient


class Gaussian:
    """The generator z ↦ μ + σz, with μ and log σ learned for each coordinate."""

    def __init__(self, stack: Stack, mean: float, sd: float, dimensions: int = 1) -> None:
        ones = torch.ones(stack.size, dimensions, device=stack.device)
        self.parameters = [pad(torch.cat([mean * ones, (sd * ones).log()], 1), (0, ROW - 2 * dimensions))]
        self.dimensions = dimensions

    @property
    def mean(self) -> Tensor:
        return self.parameters[0][:, : self.dimensions, None]

    @property
    def sd(self) -> Tensor:
        return self.parameters[0].exp()[:, self.dimensions : 2 * self.dimensions, None]

    def __call__(self, z: Tensor) -> Tensor:
        return self.mean + self.sd * z
