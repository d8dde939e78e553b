"""Balances a province on two ranks: time and memory as the meters, days and areas grow.

The goals: 1,000,000 meters x 365 days in areas of 50 take a minute or less, in memory that does not
grow with the readings, and an area of 3,000 meters does not stall a job. It needs about 4 GB of
disk under TMPDIR.
"""

import argparse
import resource

import numpy as np
from harness import gridsift, print_table, scratch_folder, timed

RANKS = 2
# Meters, days, and meters an area.
SHAPES = [(1_000_000, 365, 50), (250_000, 365, 50), (250_000, 1460, 50), (6000, 365, 3000)]
THIEVES, MISFILED = 0.03, 0.005


def misfile(path) -> None:
    """Files some meters under the area of another meter."""
    header, *rows = path.read_text().splitlines()
    rng = np.random.default_rng(1)
    for row, other in rng.integers(len(rows), size=(round(MISFILED * len(rows)), 2)):
        rows[row] = rows[row].split(",")[0] + "," + rows[other].split(",")[1]
    path.write_text("\n".join([header, *rows, ""]))


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def run(meters: int, days: int, area_size: int) -> list[object]:
    with scratch_folder() as folder:
        data = folder / "meters.h5"
        tables = ["--areas", folder / "areas.csv", "--supply", folder / "supply.csv"]
        shape = ["--meters", meters, "--days", days, "--area-size", area_size]
        gridsift("simulate", *shape, "--thieves", THIEVES, *tables, "-o", data, ranks=RANKS)
        misfile(folder / "areas.csv")
        outputs = ["-o", folder / "losses.csv", "--suspects", folder / "suspects.csv"]
        outputs += ["--report", folder / "report.html"]
        before = processor_seconds()
        seconds, result = timed(lambda: gridsift("balance", data, *tables, *outputs, ranks=RANKS))
        return [
            f"{meters:,} x {days:,}",
            f"{area_size:,}",
            f"{seconds:.1f}",
            f"{processor_seconds() - before:.1f}",
            f"{result['peak_rank_bytes'] / 1e6:.0f}",
            f"{meters * days * 4 / RANKS / 1e6:.0f}",
            f"{result['flagged']:,}",
            f"{result['misfiled']:,}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", type=int, nargs="+", default=range(4), help="which, from 0")
    rows = [run(*SHAPES[number]) for number in parser.parse_args().shapes]
    memory = ["Peak MB a rank", "Its readings, MB"]
    found = ["Flagged", "Filed wrongly"]
    print_table(["Meters x days", "Area", "Seconds", "CPU seconds", *memory, *found], rows)


if __name__ == "__main__":
    main()
