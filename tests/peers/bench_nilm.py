"""Training speed of ARNN and seq2point at a batch of 256, against PyTorch on the same cores."""

import argparse
from pathlib import Path

import torch
from bench_networks import core_peak
from harness import gridsift, print_table, scratch_folder, timed, write_house
from nilm_networks import CHANNELS, Arnn, Seq2point
from torch import nn

BATCH, STEPS, TRIES = 256, 32, 2
LAYOUTS = (torch.contiguous_format, torch.channels_last)  # PyTorch gets the faster
CASES = [("arnn", Arnn, 128), ("seq2point", Seq2point, 99)]


def flops(network: nn.Module, window: int) -> int:
    """Of one window, forward and backward, as direct products without padding would take."""
    once = ("gate_hidden", "gate.", "context", "power", "hidden")
    total = 0
    for name, weights in network.named_parameters():
        products = 2 if name.endswith("layers.0.weight") else 3  # the input needs no gradient
        if "weight" in name:
            total += 2 * products * weights.numel() * (1 if name.startswith(once) else window)
    return total


def pytorch_rate(network: nn.Module, window: int, steps: int) -> float:
    """Windows a second after a first step. Its one batch is made beforehand."""
    mains, power = torch.rand(BATCH, window, CHANNELS), torch.rand(BATCH, window)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)

    def train(count: int) -> None:
        for _ in range(count):
            optimiser.zero_grad()
            network(mains, power, power.round())[1].backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
            optimiser.step()

    train(1)
    some = max(1, steps // 8)
    return BATCH * some / min(timed(lambda: train(some))[0] for _ in range(TRIES))


def gridsift_rate(house: Path, method: str, window: int, steps: int, ranks: int) -> float:
    """Windows a second after the first steps, drawing and augmenting them included."""

    def seconds(count: int) -> float:
        words = f"--appliance kettle --method {method} --window {window} --batch {BATCH}".split()
        words += ["--gate-context", "dense", "--midpoints", 1]  # the layers that PyTorch has
        words += ["--holdout", "0", "--windows", BATCH * count, "-o", house.with_name("model.h5")]
        runs = [gridsift("nilm", "train", house, *words, ranks=ranks) for _ in range(TRIES)]
        return min(run["seconds"]["fit"] for run in runs)

    return BATCH * steps / (seconds(2 + steps) - seconds(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the steps")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    arguments = parser.parse_args()
    steps, rows = max(1, round(STEPS * arguments.scale)), []
    torch.set_flush_denormal(True)
    with scratch_folder() as folder:
        peak, house = core_peak(folder), write_house(folder / "house.csv")
        for cores in arguments.cores:
            torch.set_num_threads(cores)
            for method, build, window in CASES:
                networks = [build(window).to(memory_format=layout) for layout in LAYOUTS]
                theirs = max(pytorch_rate(network, window, steps) for network in networks)
                ours = gridsift_rate(house, method, window, steps, cores)
                share = ours * flops(networks[0], window) / 1e9 / peak / cores
                speeds = [f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.2f}x", f"{share:.0%}"]
                rows.append([f"{method}, window {window}", cores, *speeds])
    print(f"Peak {peak:.0f} GFLOP/s a core; PyTorch {torch.__version__}")
    print("The share counts direct products, some of which gridsift avoids, so it can pass 100%.\n")
    header = ["Network", "Cores", "PyTorch, windows/s", "gridsift", "Ratio", "Share of peak"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
