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
    trees: int
    megabytes: int  # that a rank's fit takes
    options: str = ""


BOOSTING = "leaves 63 learning-rate 0.1"
CASES = {
    "boosting": Case("gbdt", 100_000, 64, True, (16, 128), 20, 26, BOOSTING),
    "boosting-1024": Case("gbdt", 10_000, 64, True, (1024,), 5, 7, BOOSTING),
    "forest": Case("rf", 1_000_000, 64, False, (64,), 256, 150),
}
SPREAD_MEGABYTES = 200  # what the ranks take between them, however many they are


def measure(driver: Path, case: Case, ranks: int, scale: float) -> tuple[float, float, float]:
    """Seconds of the fit, of its communication, and if weak of what it adds to one tree's fit."""
    rows = int(case.rows * scale) * (ranks if case.weak else 1)
    words = f"{case.options} map {case.megabytes + SPREAD_MEGABYTES // ranks}"
    words += f" {'trees 1 fit' if case.weak else ''} trees {case.trees} fit"
    fits = fit(simulated(driver, ranks), case.learner, rows, case.columns, words)
    return fits[-1]["seconds"], fits[-1]["communication"], fits[-1]["seconds"] - fits[0]["seconds"]


def report(driver: Path, case: Case, scale: float) -> None:
    times = {ranks: measure(driver, case, ranks, scale) for ranks in (1, *case.ranks)}
    rows = []
    for ranks, (seconds, communication, steady) in times.items():
        efficiency = times[1][0] / seconds / (1 if case.weak else ranks)
        by_tree = f"{times[1][2] / steady:.0%}" if case.weak else "-"
        waiting = communication / seconds
        rows.append([ranks, f"{seconds:.3f}", f"{efficiency:.0%}", by_tree, f"{waiting:.0%}"])
    size = f"{int(case.rows * scale):,} x {case.columns} {'a rank' if case.weak else 'in all'}"
    print(f"Simulated: {case.learner}, {size}, trees {case.trees} {case.options}\n")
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
