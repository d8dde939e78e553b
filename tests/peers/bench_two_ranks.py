"""Every learner on two ranks against one, beside what the machine gives two separate runs."""

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import (
    gridsift,
    print_table,
    scratch_folder,
    synthetic_problem,
    write_data_set,
    write_house,
)

BOOSTING = "--trees 100 --leaves 63 --learning-rate 0.1"
STUMP = "--depth 1"  # a network's features need a classifier


class Case(NamedTuple):
    method: str
    rows: int
    features: int
    options: str


CASES = [
    Case("auto", 100_000, 1034, ""),
    Case("raw+gbdt", 1_000_000, 64, BOOSTING),
    Case("raw+gbdt", 42_372, 1024, BOOSTING),
    Case("raw+rf", 1_000_000, 64, "--trees 80"),
    Case("raw+extra-trees", 1_000_000, 64, "--trees 80"),
    Case("raw+extra-trees", 200_000, 64, "--trees 300 --min-leaf 10"),
    Case("raw+hddf", 100_000, 64, "--trees 16 --layers 2"),
    Case("ae+tree", 32_768, 1034, f"--encoder 125 --batch 1024 --epochs 16 {STUMP}"),
    Case("cnn+tree", 32_768, 1034, f"--batch 256 --epochs 3 {STUMP}"),
    Case("arnn", 8192, 128, "--batch 256"),
    Case("seq2point", 16_384, 99, "--batch 256"),
]


def prepare(folder: Path, case: Case, rows: int) -> list[object]:
    """Writes the input, and returns the command."""
    if case.method == "auto":
        gridsift("simulate", "--meters", rows, "--days", case.features, "-o", folder / "meters.h5")
        return ["train", folder / "meters.h5"]
    words = ["--method", case.method, "--holdout", 0, "--validation", 0, *case.options.split()]
    if "+" in case.method:
        data = write_data_set(folder / "meters.h5", *synthetic_problem(rows, case.features))
        return ["train", data, *words]
    windows = ["--windows", rows, "--window", case.features]
    house = write_house(folder / "house.csv")
    return ["nilm", "train", house, "--appliance", "kettle", *windows, *words]


def fit_seconds(command: list[object], ranks: int) -> float:
    """The default method counts from reading to writing."""
    phase = "fit" if "--method" in command else "total"
    with scratch_folder() as folder:
        return gridsift(*command, "-o", folder / "model.h5", ranks=ranks)["seconds"][phase]


def side_by_side(run: Callable[[], float]) -> float:
    """Seconds a run, when two run at once."""
    with ThreadPoolExecutor(2) as threads:
        return max(each.result() for each in [threads.submit(run) for _ in range(2)]) / 2


def measure(folder: Path, case: Case, scale: float, turns: int) -> list[str]:
    rows = int(case.rows * scale)
    run = partial(fit_seconds, prepare(folder, case, rows))
    times = np.array([(run(1), run(2), side_by_side(partial(run, 1))) for _ in range(turns)])
    (one, two, apart), usual = times.min(axis=0), np.median(times, axis=0)
    title = f"`{case.method} {case.options}`, {rows:,} x {case.features:,}"
    ratios = [one / two, usual[0] / usual[1], one / apart]
    return [title, f"{one:.2f}", f"{two:.2f}", *(f"{ratio:.2f}x" for ratio in ratios)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    parser.add_argument("--turns", type=int, default=3, help="of which the fastest counts")
    parser.add_argument("--methods", nargs="+", default=[case.method for case in CASES])
    arguments = parser.parse_args()
    with scratch_folder() as folder:
        rows = [
            measure(folder, case, arguments.scale, arguments.turns)
            for case in CASES
            if case.method in arguments.methods
        ]
    times = ["1 rank, s", "2 ranks, s", "Speed-up", "By the medians", "Two separate runs"]
    print_table(["Method, rows x values", *times], rows)


if __name__ == "__main__":
    main()
