"""Training speed of the autoencoder and the CNN, against PyTorch on the same single core."""

import argparse
import ctypes
import ctypes.util
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from harness import gridsift, print_table, scratch_folder, timed, write_data_set
from torch import Tensor, nn

DAYS, WEEKS = 1034, 148
TRIES = 3

Loss = Callable[[Tensor, Tensor, Tensor], Tensor]  # of the output, the input and the labels


@dataclass
class Case:
    name: str
    rows: int
    batch: int
    epochs: int
    options: str
    flops: int  # of one row, forward and backward, without the outputs that pooling drops
    # PyTorch's network and inputs in each memory layout, and its loss
    layouts: Callable[[Tensor], list[tuple[nn.Module, Tensor]]]
    loss: Loss


def autoencoder(x: Tensor) -> list[tuple[nn.Module, Tensor]]:
    return [(nn.Sequential(nn.Linear(DAYS, 125), nn.Tanh(), nn.Linear(125, DAYS), nn.Sigmoid()), x)]


def cnn(x: Tensor) -> list[tuple[nn.Module, Tensor]]:
    def network() -> nn.Module:
        return nn.Sequential(
            *(nn.Conv2d(2, 16, 3, padding=1), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
            *(nn.Conv2d(16, 32, 3, padding=1), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
            *(nn.Flatten(), nn.Linear(37 * 32, 64), nn.ReLU(inplace=True), nn.Linear(64, 1)),
        )

    weeks = nn.functional.pad(x, (0, WEEKS * 7 - DAYS)).reshape(-1, 1, WEEKS, 7)
    grid = torch.cat([weeks, torch.zeros_like(weeks)], 1)
    return [
        (network().to(memory_format=layout), grid.contiguous(memory_format=layout))
        for layout in (torch.contiguous_format, torch.channels_last)
    ]


# The first layer needs no gradient of its input, so it takes two products where others take three.
CASES = [
    Case(
        "Autoencoder 1034-125-1034",
        rows=32768,
        batch=1024,
        epochs=8,
        options="--method ae+tree --encoder 125 --scaling minmax",
        flops=2 * (2 + 3) * DAYS * 125,
        layouts=autoencoder,
        loss=lambda output, x, _: nn.functional.mse_loss(output, x),
    ),
    Case(
        "CNN on 148 x 7 x 2",
        rows=4096,
        batch=256,
        epochs=8,
        options="--method cnn+tree",
        flops=2 * (2 * WEEKS * 6 * 18 * 16 + 3 * (74 * 2 * 144 * 32 + 37 * 32 * 64 + 64)),
        layouts=cnn,
        loss=lambda output, _, y: nn.functional.binary_cross_entropy_with_logits(output[:, 0], y),
    ),
]


def pytorch_rate(case: Case, network: nn.Module, x: Tensor, y: Tensor) -> float:
    """Rows a second in the best epoch. Its rows are scaled beforehand, and never shuffled."""
    optimiser = torch.optim.Adam(network.parameters(), fused=True)

    def epoch() -> None:
        for rows, labels in zip(x.split(case.batch), y.split(case.batch), strict=True):
            optimiser.zero_grad()
            case.loss(network(rows), rows, labels).backward()
            optimiser.step()

    return len(x) / min(timed(epoch)[0] for _ in range(TRIES))


def gridsift_rate(case: Case, data: Path, rows: int) -> float:
    """Rows a second in the epochs after the first, which leaves out the scaler and the stump."""

    def seconds(epochs: int) -> float:
        words = f"{case.options} --depth 1 --holdout 0 --validation 0 --batch {case.batch}".split()
        command = ("train", data, "-o", data.with_name("model.h5"), *words, "--epochs", epochs)
        return min(gridsift(*command)["seconds"]["fit"] for _ in range(TRIES))

    return rows * case.epochs / (seconds(1 + case.epochs) - seconds(1))


def core_peak(folder: Path) -> float:
    source, program = Path(__file__).with_name("fma_peak.c"), folder / "fma_peak"
    target = "x86-64-v3" if os.environ.get("GRIDSIFT_SIMD") == "avx2" else "native"
    flags = ["-O3", f"-march={target}", "-ffp-contract=fast"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", program], check=True)
    return float(subprocess.run([program], stdout=subprocess.PIPE, check=True).stdout)


def describe_kernels() -> str:
    openblas = ctypes.CDLL(ctypes.util.find_library("openblas"))
    openblas.openblas_get_corename.restype = ctypes.c_char_p
    square = torch.rand(1024, 1024)
    sgemm = 2e-9 * 1024**3 / min(timed(lambda: square @ square)[0] for _ in range(20))
    return (
        f"vector units {torch.backends.cpu.get_cpu_capability()}, "
        f"OpenBLAS kernel {openblas.openblas_get_corename().decode()}, "
        f"PyTorch {torch.__version__} with sgemm at {sgemm:.0f} GFLOP/s"
    )


def measure(case: Case, folder: Path, scale: float, peak: float) -> list[str]:
    rows = max(1, round(case.rows * scale / case.batch)) * case.batch
    rng = np.random.default_rng(1)
    x, y = rng.random((rows, DAYS), dtype=np.float32), np.float32(rng.random(rows) < 0.085)
    data = write_data_set(folder / "meters.h5", x, y)
    layouts = case.layouts(torch.from_numpy(x))
    theirs = max(pytorch_rate(case, *layout, torch.from_numpy(y)) for layout in layouts)
    ours = gridsift_rate(case, data, rows)
    return [
        f"{case.name}, batch {case.batch}",
        *(f"{rate:,.0f}" for rate in (theirs, ours)),
        f"{ours / theirs:.2f}x",
        f"{ours * case.flops / 1e9 / peak:.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    scale = parser.parse_args().scale
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with scratch_folder() as folder:
        peak = core_peak(folder)
        print(f"Peak {peak:.0f} GFLOP/s; {describe_kernels()}\n")
        header = ["Network", "PyTorch, rows/s", "gridsift", "Ratio", "Share of peak"]
        print_table(header, [measure(case, folder, scale, peak) for case in CASES])


if __name__ == "__main__":
    main()
