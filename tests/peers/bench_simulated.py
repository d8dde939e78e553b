"""Scaling of the real learners on a cluster that SimGrid simulates; see tests/simgrid/."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, print_table

sys.path.append(str(ROOT / "tests" / "simgrid"))
from simulation import build, fit, simulated


@dataclass
class Case:
    learner: str
    rows: int  # on each rank if weak, else in all
    columns: int
    weak: bool
    ranks: tuple[int, ...]
    options: str
    short: str  # the least work that still includes all setting up
    full: str


BOOSTING = {"options": "leaves 63 learning-rate 0.1", "short": "trees 1"}
CASES = {
    "boosting": Case("gbdt", 100_000, 64, True, (16, 128), **BOOSTING, full="trees 20"),
    "boosting-1024": Case("gbdt", 10_000, 64, True, (1024,), **BOOSTING, full="trees 5"),
    "forest": Case("rf", 1_000_000, 64, False, (64,), "", "trees 64", "trees 256"),
}


def measure(driver: Path, case: Case, ranks: int, scale: float) -> tuple[float, float, float]:
    """Seconds of the full fit, of its communication, and of what it adds to the short fit."""
    rows = int(case.rows * scale) * (ranks if case.weak else 1)
    words = f"{case.options} {case.short} fit fit {case.full} fit"  # the first fit maps memory
    _, short, full = fit(simulated(driver, ranks), case.learner, rows, case.columns, words)
    return full["seconds"], full["communication"], full["seconds"] - short["seconds"]


def report(driver: Path, case: Case, scale: float) -> None:
    times = {ranks: measure(driver, case, ranks, scale) for ranks in (1, *case.ranks)}
    rows = []
    for ranks, (seconds, communication, steady) in times.items():
        share = 1 if case.weak else 1 / ranks
        shares = (
            share * times[1][0] / seconds,
            share * times[1][2] / steady,
            communication / seconds,
        )
        rows.append([ranks, f"{seconds:.3f}", *(f"{value:.0%}" for value in shares)])
    size = f"{int(case.rows * scale):,} x {case.columns} {'a rank' if case.weak else 'in all'}"
    print(f"Simulated: {case.learner}, {size}, {case.options} {case.full}\n")
    print_table(["Ranks", "Seconds", "Efficiency", "Without set-up", "Communication"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    arguments = parser.parse_args()
    driver = build(ROOT / "build-simgrid")
    for name in arguments.case or CASES:
        report(driver, CASES[name], arguments.scale)


if __name__ == "__main__":
    main()
