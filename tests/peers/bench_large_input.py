"""A billion rows in order of time within 1 GB, and a month added to three years.

The first part needs 45 GB of free disk in $TMPDIR, and the second 5 GB.
"""

import argparse
import os
import resource
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from harness import gridsift, print_table, scratch_folder, timed

FIRST_DAY = np.datetime64("2021-01-01")
ROW = b"M0000000,2021-01-01,00000.00\n"
ID, DATE, WHOLE, CENTS = slice(1, 8), slice(9, 19), slice(20, 25), slice(26, 28)


def digits(numbers: np.ndarray, width: int) -> np.ndarray:
    return (numbers[:, None] // 10 ** np.arange(width - 1, -1, -1) % 10 + ord("0")).astype(np.uint8)


def write_export(path: Path, meters: int, days: range, registers: bool = False) -> Path:
    """A day's rows depend only on the day, so that exports of parts make up the whole."""
    rows = np.tile(np.frombuffer(ROW, np.uint8), (meters, 1))
    rows[:, ID] = digits(np.arange(meters), 7)
    wholes, cents = digits(np.arange(100_000), 5), digits(np.arange(100), 2)
    pool = np.random.default_rng(1).lognormal(6.4, 0.7, 2 * meters).clip(1, 9000).astype(np.int32)
    total = np.zeros(meters, np.int32)
    with path.open("wb") as file:
        file.write(b"meter_id,date,kwh\n")
        for day in range(days.stop):
            use = pool[day * 7919 % meters :][:meters]
            total += use
            if day in days:
                whole, cent = np.divmod(total if registers else use, 100)
                rows[:, DATE] = np.frombuffer(str(FIRST_DAY + day).encode(), np.uint8)
                rows[:, WHOLE], rows[:, CENTS] = wholes.take(whole, 0), cents.take(cent, 0)
                rows.tofile(file)
        os.fsync(file.fileno())
    return path


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measured(*words: object) -> dict[str, Any]:
    before = cpu_seconds()
    wall, result = timed(lambda: gridsift(*words))
    return {**result, "wall": wall, "cpu": cpu_seconds() - before}


def figures(result: dict[str, Any]) -> list[str]:
    return [
        f"{result['wall']:.2f}",
        f"{result['cpu']:.2f}",
        f"{result['peak_rank_bytes'] / 1e6:.0f}",
    ]


def beyond_memory(folder: Path, meters: int, days: int) -> None:
    if shutil.disk_usage(folder).free < 47 * meters * days:
        raise SystemExit(f"{folder} needs {47 * meters * days / 1e9:.0f} GB of free disk.")
    model, rows = folder / "model.h5", []
    gridsift("simulate", "--meters", 2000, "--days", days, "-o", folder / "town.h5")
    gridsift("train", folder / "town.h5", "--trees", 50, "--folds", 2, "-o", model)
    for count, limit in [(meters // 10, None), (meters, "950")]:
        if limit:
            os.environ["SLURM_MEM_PER_NODE"] = limit
        export = write_export(folder / "export.csv", count, range(days))
        for name, words in [
            ("ingest", ["ingest", export, "-o", folder / "meters.h5"]),
            ("score", ["score", model, export, "-o", folder / "suspects.csv"]),
            ("score --dry-run", ["score", model, export, "-o", folder / "none.csv", "--dry-run"]),
        ]:
            result = measured(*words, "--scratch", folder)
            rate = f"{count * days / result['cpu'] / 1e6:.1f}"
            memory = f"{limit} MiB" if limit else "any"
            rows.append([name, count * days, memory, result["meters"], *figures(result), rate])
            (folder / "meters.h5").unlink(missing_ok=True)
    del os.environ["SLURM_MEM_PER_NODE"]
    header = ["Command", "Rows", "Memory allowed", "Meters found", "Seconds", "CPU seconds"]
    print_table([*header, "Peak MB", "Million rows a CPU second"], rows)


def add_a_month(folder: Path, meters: int) -> None:
    rows = []
    for kind, options in [("use", []), ("registers", ["--cumulative"])]:
        old = write_export(folder / "old.csv", meters, range(1095), bool(options))
        new = write_export(folder / "new.csv", meters, range(1095, 1126), bool(options))
        gridsift("ingest", old, *options, "-o", folder / "old.h5")
        results = {
            name: min(
                (
                    measured("ingest", first, new, *options, "-o", folder / "all.h5")
                    for _ in range(3)
                ),
                key=lambda result: result["cpu"],
            )
            for name, first in [("everything", old), ("data set and month", folder / "old.h5")]
        }
        rows += [[kind, name, *figures(run), run["checksum"]] for name, run in results.items()]
    print_table(["Readings", "Input", "Seconds", "CPU seconds", "Peak MB", "Checksum"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meters", type=int, default=1_000_000, help="0 leaves that part out")
    parser.add_argument("--days", type=int, default=1000)
    parser.add_argument("--monthly-meters", type=int, default=50_000, help="likewise")
    arguments = parser.parse_args()
    if arguments.meters:
        with scratch_folder() as place:
            beyond_memory(place, arguments.meters, arguments.days)
    if arguments.monthly_meters:
        with scratch_folder() as place:
            add_a_month(place, arguments.monthly_meters)
