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

from .products import product
from .stack import Stack, uniform

# Each seed's parameters fill whole SIMD registers. A leftover would be updated by scalar code, which
# rounds differently, and a seed's result would then depend on its place in the stack.
ROW = 64

Activation = Literal["leaky", "relu", "silu"]
LEAKS = {"leaky": 0.2, "relu": 0.0}  # the slope below zero; SiLU, z·sigmoid(z), is smooth instead
_LEAKY_BACKWARD = torch.ops.aten.leaky_relu_backward.grad_input
_SILU_BACKWARD = torch.ops.aten.silu_backward.grad_input


class MLP:
    """Linear layers of the given sizes with an activation between, initialised as `nn.Linear` is."""

    def __init__(self, stack: Stack, sizes: Sequence[int], activation: Activation) -> None:
        self.activation, self.smooth = activation, activation == "silu"
        self.shapes = [shape for m, n in pairwise(sizes) for shape in ((n, m), (n, 1))]
        fan_ins = [m for m in sizes[:-1] for _ in range(2)]
        pieces = zip(self.shapes, fan_ins, strict=True)
        drawn = [(2 * stack.draw(uniform, n * m)[:, 0] - 1) / fan_in**0.5 for (n, m), fan_in in pieces]
        rows = torch.cat(drawn, 1)
        self.load(pad(rows, (0, -rows.shape[1] % ROW)))

    def load(self, rows: Tensor) -> None:
        """Take these as the parameters, a row per seed: each layer's weights and biases, then padding."""
        self.parameters = [rows]
        sizes = [n * m for n, m in self.shapes]
        *flat, padding = rows.detach().split([*sizes, rows.shape[1] - sum(sizes)], 1)
        pieces = [piece.unflatten(1, shape) for piece, shape in zip(flat, self.shapes, strict=True)]
        self.weights, self.biases = pieces[::2], pieces[1::2]
        *self._zero_biases, self._zero_padding = map(torch.zeros_like, [*flat[1::2], padding])

    def as_rows(self, weights: Sequence[Tensor], biases: Sequence[Tensor] = ()) -> Tensor:
        """Gradients in the weights and the biases, laid out as the parameters are. No biases means zeros."""
        layers = zip(weights, biases or self._zero_biases, strict=True)
        return torch.cat([*(each for w, b in layers for each in (w.flatten(1), b)), self._zero_padding], 1)

    def __call__(self, x: Tensor) -> Tensor:
        if x.requires_grad or self.parameters[0].requires_grad:
            return _Output.apply(self, x, self.parameters[0])
        return _Pass(self, x).output()

    def slope(self, x: Tensor) -> Tensor:
        """∇ₓ of a one-output network, differentiable in the parameters."""
        return _Slope.apply(self, x, self.parameters[0])

    def output_and_slope(self, x: Tensor, elsewhere: Tensor) -> tuple[Tensor, Tensor]:
        """The output at x and the slope elsewhere. A critic made of ReLUs gives them faster together."""
        if self.smooth or len(self.weights) == 1 or x.requires_grad:
            return self(x), self.slope(elsewhere)
        return _OutputAndSlope.apply(self, x, elsewhere, self.parameters[0])

    def features(self, x: Tensor) -> list[Tensor]:
        """The values that enter each linear layer."""
        return _Pass(self, x).inputs


def _summed_over_points(error: Tensor, x: Tensor) -> Tensor:
    """The sum over points of the outer product of error and x. MKL is quicker with the thin one first."""
    return product(x, error.mT).mT if x.shape[1] < error.shape[1] else product(error, x.mT)


class _Pass:
    """The way of some points through an MLP, kept so that gradients can be sent back along it.

    `inputs` enter each linear layer, and `sums` each activation. A ReLU overwrites a sum, but keeps its sign.
    An "error" is the gradient at the output of a linear layer.
    """

    def __init__(self, net: MLP, x: Tensor) -> None:
        self.net, self.inputs, self.sums = net, [x.contiguous()], []
        # oneDNN would copy a matrix that lies scattered over the rows, and do so again for each product.
        self.weights = [each.contiguous() if x.is_cpu else each for each in net.weights]
        for weight, bias in zip(self.weights[:-1], net.biases, strict=False):
            z = product(weight, self.inputs[-1]).add_(bias)
            self.sums.append(z)
            self.inputs.append(silu(z) if net.smooth else leaky_relu_(z, LEAKS[net.activation]))

    def output(self) -> Tensor:
        return product(self.weights[-1], self.inputs[-1]).add_(self.net.biases[-1])

    def gated(self, signal: Tensor, layer: int) -> Tensor:
        """The signal times the derivative of a layer's activation. The signal is overwritten."""
        z = self.sums[layer]
        if self.net.smooth:
            return _SILU_BACKWARD(signal, z, grad_input=signal)
        return _LEAKY_BACKWARD(signal, z, LEAKS[self.net.activation], True, grad_input=signal)

    def errors(self, last: Tensor, extra: Sequence[Tensor] = ()) -> list[Tensor]:
        """Every layer's error, by backpropagation from the last. Each of the others gains its `extra`."""
        errors = [last]
        for layer in reversed(range(len(self.sums))):
            below = self.gated(product(self.weights[layer + 1].mT, errors[0]), layer)
            errors.insert(0, below + extra[layer] if extra else below)
        return errors

    def gradient(self, errors: list[Tensor]) -> Tensor:
        """The gradient in the parameters that follows from these errors."""
        weights = list(map(_summed_over_points, errors, self.inputs))
        return self.net.as_rows(weights, [error.sum(2) for error in errors])


class _Output(torch.autograd.Function):
    """An MLP's output, differentiable in its input and its parameters."""

    @staticmethod
    def forward(ctx: Any, net: MLP, x: Tensor, parameters: Tensor) -> Tensor:
        ctx.way = _Pass(net, x)
        return ctx.way.output()

    @staticmethod
    def backward(ctx: Any, *error: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        errors = ctx.way.errors(error[0].contiguous())
        _, wants_x, wants_parameters = ctx.needs_input_grad
        return (
            None,
            product(ctx.way.weights[0].mT, errors[0]) if wants_x else None,
            ctx.way.gradient(errors) if wants_parameters else None,
        )


class _Slope(torch.autograd.Function):
    """An MLP's slope in its input, differentiable in its parameters.

    The slope is linear in each weight matrix while the gates stay put, as those of a ReLU do. So a matrix's
    gradient pairs the error above it with the "tangent" below it: the slope's own gradient, carried forward.
    """

    @staticmethod
    def forward(ctx: Any, net: MLP, x: Tensor, parameters: Tensor) -> Tensor:
        ctx.way = _Pass(net, x)
        ctx.errors = ctx.way.errors(x.new_ones(len(x), 1, x.shape[2]))
        return product(ctx.way.weights[0].mT, ctx.errors[0])

    @staticmethod
    def backward(ctx: Any, *direction: Tensor) -> tuple[None, None, Tensor]:
        way, errors, net = ctx.way, ctx.errors, ctx.way.net
        tangent, gradients, bends = direction[0].contiguous(), [], []
        for layer, z in enumerate(way.sums):
            gradients.append(_summed_over_points(errors[layer], tangent))
            tangent = product(way.weights[layer], tangent)
            if net.smooth:  # Its gate moves with z, by SiLU's second derivative.
                sigmoid = z.sigmoid()
                second = sigmoid * (1 - sigmoid) * (2 + z * (1 - 2 * sigmoid))
                bends.append(second * tangent * product(way.weights[layer + 1].mT, errors[layer + 1]))
            tangent = way.gated(tangent, layer)
        gradient = net.as_rows([*gradients, tangent.sum(2)])
        if bends:
            gradient += way.gradient(way.errors(torch.zeros_like(errors[-1]), bends))
        return None, None, gradient


class _OutputAndSlope(torch.autograd.Function):
    """`_Output` at some points and `_Slope` at others, from one pass of three wide products, not seven.

    Near a point, a ReLU network is linear in x and in a constant 1 that multiplies each bias. So the
    output's gradient g is carried forward as one more tangent, g·(x, 1), as the slope's is in `_Slope`.
    """

    @staticmethod
    def forward(
        ctx: Any, net: MLP, x: Tensor, elsewhere: Tensor, parameters: Tensor
    ) -> tuple[Tensor, Tensor]:
        way = ctx.way = _Pass(net, torch.cat([x, elsewhere], 2))
        output, top, leak = way.output(), way.sums[-1], LEAKS[net.activation]
        # The top layer's error is its gates times the last weights. Kept apart, they save a product below.
        ctx.gates = _LEAKY_BACKWARD(torch.ones_like(output), top, leak, True, grad_input=top)
        ctx.errors, slope = [], product((way.weights[-2] * way.weights[-1].mT).mT, ctx.gates)
        for layer in reversed(range(len(way.sums) - 1)):
            ctx.errors.insert(0, way.gated(slope, layer))
            slope = product(way.weights[layer].mT, ctx.errors[0])
        return output[..., : x.shape[2]], slope[..., x.shape[2] :]

    @staticmethod
    def backward(ctx: Any, *received: Tensor) -> tuple[None, None, None, Tensor]:
        (of_output, of_slope), way, net = received, ctx.way, ctx.way.net
        tangent = torch.cat([of_output * way.inputs[0][..., : of_output.shape[2]], of_slope], 2)
        of_constant, weights, biases = pad(of_output, (0, of_slope.shape[2])), [], []
        for layer, error in enumerate(ctx.errors):
            tangent = torch.cat([tangent, of_constant], 1)
            both = _summed_over_points(error, tangent)
            weights.append(both[..., :-1])
            biases.append(both[..., -1])
            weight_and_bias = torch.cat([way.weights[layer], net.biases[layer]], 2)
            tangent = way.gated(product(weight_and_bias, tangent), layer)
        for_weight, for_bias = (_summed_over_points(ctx.gates, each) for each in (tangent, of_constant))
        of_last = (for_weight * way.weights[-2]).sum(2, keepdim=True) + for_bias * net.biases[-2]
        last = way.weights[-1].mT
        weights += [for_weight * last, of_last]
        biases += [(for_bias * last)[..., 0], of_output.sum(2)]
        return None, None, None, net.as_rows(weights, biases)


class Gaussian:
    """The generator z ↦ μ + σz, with μ and log σ learned for each coordinate.

    A list of means or of sds gives each seed its own start.
    """

    def __init__(
        self, stack: Stack, mean: float | list[float], sd: float | list[float], dimensions: int = 1
    ) -> None:
        ones = torch.ones(stack.size, dimensions, device=stack.device)
        means, sds = (ones * ones.new_tensor(each).view(-1, 1) for each in (mean, sd))
        self.parameters = [pad(torch.cat([means, sds.log()], 1), (0, ROW - 2 * dimensions))]
        self.dimensions = dimensions

    @property
    def mean(self) -> Tensor:
        return self.parameters[0][:, : self.dimensions, None]

    @property
    def sd(self) -> Tensor:
        return self.parameters[0].exp()[:, self.dimensions : 2 * self.dimensions, None]

    def __call__(self, z: Tensor) -> Tensor:
        return self.mean + self.sd * z
