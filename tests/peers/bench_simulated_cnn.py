"""Weak scaling of the CNN on a cluster that SimGrid simulates. Its batch grows with the ranks.

Simulated ranks take turns on one core, so each starts a step with cold caches, which the single
rank does not. The last column leaves that out: one rank's step, plus the messages alone.
"""

import argparse
import sys
from pathlib import Path

from harness import ROOT, print_table

sys.path.append(str(ROOT / "tests" / "simgrid"))
from simulation import build, fit, simulated

STEP_ROWS = 64  # on each rank
DAYS = 1034
TIMED_STEPS = 10


def step_seconds(driver: Path, ranks: int, *settings: str) -> float:
    """An epoch is one step. One slow rank delays all, so each length of fit takes its best try."""
    words = f"scaling standard batch {STEP_ROWS * ranks} epochs 1 fit fit fit"
    words += f" epochs {1 + TIMED_STEPS} fit fit"
    fits = fit(
        [*simulated(driver, ranks)[:-1], *settings, driver], "cnn", STEP_ROWS * ranks, DAYS, words
    )
    seconds = [one["seconds"] for one in fits]
    return (min(seconds[3:]) - min(seconds[:3])) / TIMED_STEPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 64, 256])
    counts = parser.parse_args().ranks
    driver = build(ROOT / "build-simgrid")
    alone = step_seconds(driver, 1)
    rows = [[1, STEP_ROWS, f"{1000 * alone:.2f}", "100%", "100%"]]
    for ranks in counts:
        step = step_seconds(driver, ranks)
        messages = step_seconds(driver, ranks, "--cfg=smpi/simulate-computation:no")
        shares = (f"{alone / step:.0%}", f"{alone / (alone + messages):.0%}")
        rows.append([ranks, STEP_ROWS * ranks, f"{1000 * step:.2f}", *shares])
    print(f"Simulated: cnn on {DAYS} days, {STEP_ROWS} rows a rank a step, without set-up\n")
    print_table(["Ranks", "Batch", "Milliseconds a step", "Efficiency", "By messages alone"], rows)


if __name__ == "__main__":
    main()
