"""Writes tests/unit/nilm_results.txt: what PyTorch computes for an LSTM, attention and ARNN.

The format and the waves are those of make_network_results.py. Here a matrix of weights is its wave
times 4 / sqrt(rows), so that a deep network neither dies nor saturates. Of each gradient the file
keeps an even sample, divided by its largest entry, and then that entry.
"""

from collections.abc import Iterator
from pathlib import Path

import torch
from make_network_results import line, wave
from nilm_networks import CHANNELS, Arnn, Attention
from torch import Tensor, nn

ROWS, STEPS, SAMPLE = 27, 13, 24


def torch_gates(ours: Tensor) -> Tensor:
    """Between input, forget, output, candidate and input, forget, candidate, output."""
    return torch.cat([ours.chunk(4, -1)[gate] for gate in (0, 1, 3, 2)], -1)


class Weights:
    """Makes tensors in gridsift's order and layout, and PyTorch's parameters from them."""

    def __init__(self, module: nn.Module) -> None:
        self.tensors: list[Tensor] = []
        self.parameters: dict[str, Tensor] = {}
        for name, layer in module.named_modules():
            prefix = f"{name}." if name else ""
            self.parameters |= {prefix + key: value for key, value in self.of_layer(layer)}

    def take(self, rows: int, columns: int) -> Tensor:
        scale = 4 / rows**0.5 if rows > 1 else 1
        self.tensors.append((scale * wave(len(self.tensors), rows, columns)).requires_grad_())
        return self.tensors[-1]

    def of_layer(self, layer: nn.Module) -> Iterator[tuple[str, Tensor]]:
        if isinstance(layer, nn.Conv2d):
            filters, channels, _, width = layer.weight.shape
            weights = self.take(width * channels, filters).reshape(1, width, channels, filters)
            yield "weight", weights.permute(3, 2, 0, 1)
            yield "bias", self.take(1, filters)[0]
        elif isinstance(layer, nn.Linear) and layer.bias is None:
            yield "weight", self.take(1, layer.in_features)
        elif isinstance(layer, nn.Linear):
            yield "weight", self.take(layer.in_features, layer.out_features).T
            yield "bias", self.take(1, layer.out_features)[0]
        elif isinstance(layer, nn.LSTM):
            channels, units = layer.input_size, layer.hidden_size
            forget_bias = torch.eye(4, dtype=torch.float64)[1].repeat_interleave(units)
            for direction in ("l0", "l0_reverse"):
                weights = torch_gates(self.take(channels + units, 4 * units)).T
                yield f"weight_ih_{direction}", weights[:, :channels]
                yield f"weight_hh_{direction}", weights[:, channels:]
                yield f"bias_ih_{direction}", torch_gates(self.take(1, 4 * units))[0]
                yield f"bias_hh_{direction}", forget_bias


class Branch(nn.Module):
    """A layer under test, behind one with weights, whose gradient checks that of its input."""

    def __init__(self, tested: nn.Module) -> None:
        super().__init__()
        self.before, self.tested = nn.Linear(CHANNELS, 20), tested

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        output = self.tested(torch.tanh(self.before(x)))
        output = output[0] if isinstance(output, tuple) else output
        return output, ((output - 0.5 - wave(101, *output.shape)) ** 2).sum() / 2 / ROWS


def sample(tensor: Tensor) -> Tensor:
    values = tensor.flatten()
    count = min(SAMPLE, len(values))
    return values[[i * len(values) // count for i in range(count)]]


def results(name: str, module: nn.Module, *targets: Tensor) -> Iterator[str]:
    weights = Weights(module.double())
    inputs = (wave(100, ROWS, STEPS, CHANNELS), *targets)
    output, loss = torch.func.functional_call(module, weights.parameters, inputs)
    loss.backward()
    yield line(f"{name}.loss", [loss])
    yield line(f"{name}.output", [output[-1]])
    for number, tensor in enumerate(weights.tensors):
        largest = tensor.grad.abs().max()
        yield line(f"{name}.gradient.{number}", [sample(tensor.grad) / largest, largest])


if __name__ == "__main__":
    lines = [
        *results("lstm", Branch(nn.LSTM(20, 19, batch_first=True, bidirectional=True))),
        *results("attention", Branch(Attention(20, 18))),
        *results("arnn", Arnn(STEPS), *(0.5 + wave(n, ROWS, STEPS) for n in (101, 102))),
    ]
    (Path(__file__).parents[1] / "unit" / "nilm_results.txt").write_text("".join(lines))
