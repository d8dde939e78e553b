"""Writes tests/unit/network_results.txt: what PyTorch computes for three small networks.

Inputs and starting weights come from `wave`, which tests/support/network.c repeats, so the file
holds results alone: a line for each array, with its name, its length and its values.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

ROWS = 6
STEPS = 10

# Takes the tensors; returns the output and the mean loss.
Model = Callable[[Sequence[Tensor]], tuple[Tensor, Tensor]]


@dataclass
class Case:
    name: str
    shapes: Sequence[tuple[int, ...]]  # of the tensors, in gridsift's order and layout
    model: Model
    optimiser: Callable[[list[dict]], torch.optim.Optimizer]


def wave(number: int, *shape: int) -> Tensor:
    index = torch.arange(math.prod(shape), dtype=torch.float64)
    return (0.5 * torch.sin(0.37 * index * index + index + 2 * number)).reshape(shape)


def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, target, reduction="sum") / ROWS


def squared_error(prediction: Tensor, target: Tensor) -> Tensor:
    return ((prediction - target) ** 2).sum() / 2 / ROWS


def convolve(x: Tensor, weights: Tensor, bias: Tensor, padding: str) -> Tensor:
    return functional.conv2d(x, weights.permute(3, 2, 0, 1), bias, padding=padding)


def flatten(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1).flatten(1)


def autoencoder(w: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    x = wave(100, ROWS, 9)
    code = torch.sigmoid(x @ w[0] + w[1])
    output = torch.sigmoid(code @ w[2] + w[3])
    mean = code.mean(0)
    sparsity = (0.05 * torch.log(0.05 / mean) + 0.95 * torch.log(0.95 / (1 - mean))).sum()
    return output, squared_error(output, x) + 0.3 * sparsity


def cnn(w: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    x = wave(100, ROWS, 5, 7, 2).permute(0, 3, 1, 2)
    for layer in (0, 2):
        x = functional.max_pool2d(torch.relu(convolve(x, w[layer], w[layer + 1], "same")), 2)
    logits = torch.tanh(flatten(x) @ w[4] + w[5]) @ w[6] + w[7]
    return logits, cross_entropy(logits, 0.5 + wave(101, ROWS, 1))


def branches(w: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    x = wave(100, ROWS, 1, 12, 1).permute(0, 3, 1, 2)
    shared = torch.tanh(convolve(x, w[0], w[1], "same"))
    values = flatten(functional.max_pool2d(shared, (1, 2))) @ w[2] + w[3]
    logits = flatten(torch.relu(convolve(shared, w[4], w[5], "valid"))) @ w[6] + w[7]
    output, target = values * torch.sigmoid(logits), 0.5 + wave(101, ROWS, 3)
    return output, squared_error(output, target) + 0.5 * cross_entropy(logits, target)


CASES = [
    Case(
        "autoencoder",
        [(9, 4), (4,), (4, 9), (9,)],
        autoencoder,
        lambda groups: torch.optim.SGD(groups, lr=0.1, momentum=0.9),
    ),
    Case(
        "cnn",
        [(3, 3, 2, 3), (3,), (3, 3, 3, 4), (4,), (4, 5), (5,), (5, 1), (1,)],
        cnn,
        lambda groups: torch.optim.Adam(groups, lr=0.01),
    ),
    Case(
        "branches",
        [(1, 4, 1, 3), (3,), (18, 3), (3,), (1, 5, 3, 2), (2,), (16, 3), (3,)],
        branches,
        lambda groups: torch.optim.Adam(groups, lr=0.01),
    ),
]


def rate_share(step: int) -> float:
    """Warm-up over three steps, and a cosine that takes away 90%."""
    return min(1, (step + 1) / 3) * (1 - 0.9 * (1 - math.cos(math.pi * step / STEPS)) / 2)


def results(case: Case) -> Iterator[tuple[str, Sequence[Tensor]]]:
    tensors = [wave(number, *shape).requires_grad_() for number, shape in enumerate(case.shapes)]
    optimiser = case.optimiser(
        [{"params": tensors[0::2], "weight_decay": 0.01}, {"params": tensors[1::2]}]
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, rate_share)
    for step in range(STEPS):
        optimiser.zero_grad()
        output, loss = case.model(tensors)
        loss.backward()
        if step == 0:
            yield "output", [output]
            yield "loss", [loss]
            yield "gradient", [tensor.grad for tensor in tensors]
        torch.nn.utils.clip_grad_norm_(tensors, 0.2)
        optimiser.step()
        schedule.step()
    yield "trained", tensors


def line(name: str, tensors: Sequence[Tensor]) -> str:
    values = [value for tensor in tensors for value in tensor.flatten().tolist()]
    return " ".join([name, str(len(values)), *(f"{value:.7g}" for value in values)]) + "\n"


if __name__ == "__main__":
    lines = [line(f"{c.name}.{name}", tensors) for c in CASES for name, tensors in results(c)]
    (Path(__file__).parents[1] / "unit" / "network_results.txt").write_text("".join(lines))
