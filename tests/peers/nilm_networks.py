"""ARNN and seq2point in PyTorch, layer for layer as src/nilm/networks.c builds them by default.

Inputs are [rows, steps, channels]. Layers are declared in gridsift's order.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

CHANNELS = 3
STACK = [(30, 10), (30, 8), (40, 6), (50, 5), (50, 5), (50, 5)]


def power_loss(estimate: Tensor, truth: Tensor) -> Tensor:
    return functional.mse_loss(estimate, truth) + functional.l1_loss(estimate, truth)


class Convolutions(nn.Module):
    """Each with a ReLU. They run in two dimensions, in the memory layout of their weights."""

    def __init__(self, sizes: list[tuple[int, int]]) -> None:
        super().__init__()
        inputs = [CHANNELS, *(filters for filters, _ in sizes)]
        self.layers = nn.ModuleList(
            nn.Conv2d(channels, filters, (1, width), padding=(0, width // 2))
            for channels, (filters, width) in zip(inputs, sizes, strict=False)
        )

    def forward(self, x: Tensor) -> Tensor:
        steps = x.shape[1]
        x = x[:, None].permute(0, 3, 1, 2)
        if self.layers[0].weight.is_contiguous():
            x = x.contiguous()
        for layer in self.layers:
            x = torch.relu(layer(x)[..., -steps:])  # an even width yields one step too many
        return x.permute(0, 2, 3, 1)[:, 0]


class Attention(nn.Module):
    def __init__(self, channels: int, units: int) -> None:
        super().__init__()
        self.keys = nn.Linear(channels, units)
        self.v = nn.Linear(units, 1, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        weights = torch.softmax(self.v(torch.tanh(self.keys(states))), 1)
        return torch.bmm(weights.transpose(1, 2), states)[:, 0]


class Arnn(nn.Module):
    def __init__(self, window: int) -> None:
        super().__init__()
        self.stack = Convolutions(STACK)
        self.gate_hidden, self.gate = nn.Linear(window * 50, 256), nn.Linear(256, window)
        self.step_gate = nn.Linear(50, 1)
        self.filters = Convolutions([(32, 4)] * 4)
        self.lstm = nn.LSTM(32, 64, batch_first=True, bidirectional=True)
        self.attention = Attention(128, 64)
        self.context, self.power = nn.Linear(128, 128), nn.Linear(128, window)
        self.step_power = nn.Linear(128, 1)

    def forward(self, mains: Tensor, power: Tensor, on: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the estimate and the loss."""
        features = self.stack(mains)
        logits = self.gate(torch.relu(self.gate_hidden(features.flatten(1))))
        logits = logits + self.step_gate(features)[..., 0]
        states = self.lstm(self.filters(mains))[0]
        level = self.power(torch.relu(self.context(self.attention(states))))
        estimate = (level + self.step_power(states)[..., 0]) * torch.sigmoid(logits)
        entropy = functional.binary_cross_entropy_with_logits(logits, on)
        return estimate, power_loss(estimate, power) + entropy


class Seq2point(nn.Module):
    def __init__(self, window: int) -> None:
        super().__init__()
        self.stack = Convolutions(STACK[:5])
        self.hidden, self.power = nn.Linear(window * 50, 1024), nn.Linear(1024, 1)

    def forward(self, mains: Tensor, power: Tensor, _: Tensor) -> tuple[Tensor, Tensor]:
        estimate = self.power(torch.relu(self.hidden(self.stack(mains).flatten(1))))
        return estimate, power_loss(estimate[:, 0], power[:, power.shape[1] // 2])
