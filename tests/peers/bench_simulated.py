"""Scaling of the real learners on a cluster that SimGrid simulates; see tests/simgrid/."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, print_table

sys.path.append(str(ROOT / "tests" / "simgrid"))
from simulation import build, fit, simulated


@dataclass
class Case:
    learner: str
    rows: int  # on each rank if weak, else in all
    columns: int
    ranks: tuple[int, ...]
    options: str  # {rows} stands for the rows in all
    unit: str = ""  # the option that counts trees or epochs, to tell them from the set-up
    units: int = 0
    weak: bool = True


BOOSTING = "leaves 63 learning-rate 0.1"
# What the default method chooses for a million meters, so that one rank grows the same trees.
DEFAULT = "folds 5 leaves 63 learning-rate 0.12 gradient-floor 0.4"
CASES = {
    "boosting": Case("gbdt", 100_000, 64, (128,), BOOSTING, "trees", 20),
    "boosting-1024": Case("gbdt", 10_000, 64, (1024,), BOOSTING, "trees", 5),
    "default": Case("blend", 10_000, 64, (128,), DEFAULT, "trees", 130),
    "cnn": Case("cnn", 64, 1034, (128,), "scaling standard batch {rows}", "epochs", 11),
    "forest": Case("rf", 1_000_000, 64, (64,), "trees 256", weak=False),
}
REPEATS = 3
STEADY = 0.01


def settled(driver: Path, case: Case, ranks: int, scale: float, repeats: int) -> list[Any]:
    """The last repeat of the fit with one tree or epoch, if there are such, and of the whole."""
    rows = int(case.rows * scale) * (ranks if case.weak else 1)
    lengths = [f"{case.unit} {count}" for count in (1, case.units)] if case.unit else [""]
    # The first fit finds the nodes and maps their memory, which a job does once.
    words = f"{case.options.format(rows=rows)} {lengths[0]} fit"
    words += "".join(f" {length}" + " fit" * repeats for length in lengths)
    fits = fit(simulated(driver, ranks), case.learner, rows, case.columns, words)
    for earlier, later in reversed(list(zip(fits, fits[1:], strict=False))):
        later["link_bytes"] -= earlier["link_bytes"]
    return fits[repeats::repeats]


def baseline(driver: Path, case: Case, scale: float) -> list[Any]:
    """One rank's, which is run again until two more runs have not made it faster."""
    runs = [settled(driver, case, 1, scale, REPEATS) for _ in range(3)]

    def fastest(some: list[list[Any]]) -> list[Any]:
        return min(some, key=lambda fits: fits[-1]["seconds"])

    while fastest(runs)[-1]["seconds"] < (1 - STEADY) * fastest(runs[:-2])[-1]["seconds"]:
        runs.append(settled(driver, case, 1, scale, REPEATS))
    return fastest(runs)


def describe(case: Case, ranks: int, fits: list[Any], alone: list[Any]) -> list[object]:
    def each(key: str, of: list[Any] = fits) -> float:
        return (of[-1][key] - of[0][key]) / (case.units - 1) if case.unit else of[-1][key]

    seconds, share = fits[-1]["seconds"], 1 if case.weak else ranks
    return [
        ranks,
        f"{1000 * seconds:.1f}",
        f"{alone[-1]['seconds'] / seconds / share:.0%}",
        f"{each('seconds', alone) / each('seconds') / share:.0%}" if case.unit else "-",
        f"{1 - fits[-1]['computing'] / seconds:.0%}",
        f"{each('link_bytes') / 1e6:.2f}",
        f"{each('bytes_sent') / 1e6:.2f}",
        f"{each('collectives'):.0f}",
    ]


def report(driver: Path, case: Case, scale: float, runs: int) -> None:
    alone = baseline(driver, case, scale)
    rows = [describe(case, 1, alone, alone)]
    for ranks in case.ranks * runs:
        rows.append(describe(case, ranks, settled(driver, case, ranks, scale, REPEATS), alone))
    size = f"{int(case.rows * scale):,} x {case.columns} {'a rank' if case.weak else 'in all'}"
    length = f", {case.units} {case.unit}; traffic for one" if case.unit else ""
    print(f"Simulated: {case.learner}, {size}{length}\n")
    times = ["Ranks", "ms", "Efficiency", "Without set-up", "Waiting"]
    print_table([*times, "MB from a node", "MB from a rank", "Collectives"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    parser.add_argument("--runs", type=int, default=1, help="of each, to see that they agree")
    arguments = parser.parse_args()
    driver = build(ROOT / "build-simgrid")
    for name in arguments.case or CASES:
        report(driver, CASES[name], arguments.scale, arguments.runs)


if __name__ == "__main__":
    main()
