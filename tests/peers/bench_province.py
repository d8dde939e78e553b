"""Trains on and scores a province on two ranks: time and memory as the meters grow.

The goals, at 1,000,000 meters x 1,034 days: each rank peaks below 40% of its share of the readings,
in at most 11 times the time of 100,000 meters. It needs about 5 GB of disk under TMPDIR.
"""

import argparse
import shutil

from harness import gridsift, print_table, scratch_folder, timed

RANKS = 2
SHAPES = [(100_000, 1034), (1_000_000, 1034), (10_000_000, 90)]
READING_BYTES = 4
OTHER_BYTES_A_METER = 250  # IDs and labels, the model, and the list of suspects


def run(meters: int, days: int) -> tuple[float, list[object]]:
    with scratch_folder() as folder:
        needed = meters * (days * READING_BYTES + OTHER_BYTES_A_METER)
        if shutil.disk_usage(folder).free < 1.1 * needed:
            raise SystemExit(f"{folder.parent} lacks {needed / 1e9:.1f} GB; set TMPDIR elsewhere.")
        data, model = folder / "meters.h5", folder / "model.h5"
        gridsift("simulate", "--meters", meters, "--days", days, "-o", data, ranks=RANKS)
        training = ["train", data, "--method", "profile+gbdt", "--holdout", 0.2, "-o", model]
        share = meters * days * READING_BYTES / RANKS
        total, cells = 0.0, []
        for words in training, ["score", model, data, "-o", folder / "suspects.csv"]:
            estimate = gridsift(*words, "--dry-run", ranks=RANKS)["estimated_rank_bytes"]
            seconds, result = timed(lambda words=words: gridsift(*words, ranks=RANKS))
            peak = result["peak_rank_bytes"]
            total += seconds
            cells += [f"{seconds:.1f}", f"{peak / 1e6:.0f} ({peak / share:.0%})"]
            cells.append(f"{estimate / 1e6:.0f}")
        return total, cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the full size")
    parser.add_argument("--shapes", type=int, nargs="+", default=range(3), help="which, from 0")
    arguments = parser.parse_args()
    totals, rows = [], []
    for full_size, days in (SHAPES[number] for number in arguments.shapes):
        meters = round(full_size * arguments.scale)
        total, cells = run(meters, days)
        totals.append(total)
        rows.append([f"{meters:,} x {days:,}", *cells, f"{total / totals[0]:.1f}x"])
    memory = ["Peak MB a rank (of its readings)", "Dry run MB"]
    print_table(["Meters x days", "Train s", *memory, "Score s", *memory, "Time"], rows)


if __name__ == "__main__":
    main()
