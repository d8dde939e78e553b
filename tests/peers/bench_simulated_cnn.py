"""Weak scaling of the CNN on a cluster that SimGrid simulates. Its batch grows with the ranks."""

import argparse

from bench_simulated import Case, build, measure
from harness import ROOT, print_table

STEP_ROWS = 64  # on each rank
DAYS = 1034
TIMED_STEPS = 6  # three more epochs, of two steps each


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 64, 256])
    driver = build(ROOT / "build-simgrid")
    seconds = {}
    for ranks in (1, *parser.parse_args().ranks):
        batch = f"batch {STEP_ROWS * ranks}"
        case = Case("cnn", 2 * STEP_ROWS, DAYS, True, (ranks,), batch, "epochs 1", "epochs 4")
        seconds[ranks] = measure(driver, case, ranks, 1)[2] / TIMED_STEPS
    print(f"Simulated: cnn on {DAYS} days, {STEP_ROWS} rows a rank a step, without set-up\n")
    rows = [
        [ranks, STEP_ROWS * ranks, f"{1000 * step:.2f}", f"{seconds[1] / step:.0%}"]
        for ranks, step in seconds.items()
    ]
    print_table(["Ranks", "Batch", "Milliseconds a step", "Efficiency"], rows)


if __name__ == "__main__":
    main()
