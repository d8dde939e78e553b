"""What one core can do at best, beside what the hot loops of the trees do."""

import json
import os
import subprocess
from pathlib import Path

import h5py
from harness import (
    PROGRAM,
    ROOT,
    gridsift,
    print_table,
    scratch_folder,
    synthetic_problem,
    timed,
    write_data_set,
)

ROWS, FEATURES, TREES = 1_000_000, 64, 40
READ_BYTES = 1 << 20


def core_limits(folder: Path) -> dict[str, float]:
    source, program = Path(__file__).with_name("core_limits.c"), folder / "core_limits"
    flags = ["-O3", "-march=native", "-I", ROOT, "-o", program]
    libraries = [PROGRAM.with_name("libgridsift_core.a"), "-lm"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, source, *libraries], check=True)
    return json.loads(subprocess.run([program], stdout=subprocess.PIPE, check=True).stdout)


def cached_file_rate(path: Path) -> float:
    def read() -> None:
        buffer = bytearray(READ_BYTES)
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass

    return path.stat().st_size / min(timed(read)[0] for _ in range(5))


def forest_rate(data: Path) -> float:
    """Rows fetched a second. A split fetches each of its rows twice: to count, and to part them."""
    model = data.with_name("model.h5")
    options = ["--method", "raw+rf", "--trees", TREES, "--holdout", 0]
    seconds = gridsift("train", data, "-o", model, *options)["seconds"]["fit"]
    with h5py.File(model) as file:
        trees = file["folds/0/classifier/trees"]
        return 2 * trees["cover"][:][trees["feature"][:] >= 0].sum(dtype=float) / seconds


def main() -> None:
    with scratch_folder() as folder:
        rates = core_limits(folder)
        data = write_data_set(folder / "train.h5", *synthetic_problem(ROWS, FEATURES))
        rates |= {"file_bytes": cached_file_rate(data), "forest_rows": forest_rate(data)}
    cycles = rates["cycles"]
    figures = [
        ("Clock, GHz", "cycles", 1e9),
        (
            "Additions to random bins within the first-level cache, a cycle",
            "cached_updates",
            cycles,
        ),
        ("gridsift's histogram updates a cycle, all rows", "dense_updates", cycles),
        ("The same, a third of the rows", "sparse_updates", cycles),
        ("Scattered rows of a 64 MB table, millions a second", "scattered_rows", 1e6),
        ("Rows that a random forest fetches, millions a second", "forest_rows", 1e6),
        ("Memory read in order, GB a second", "streamed_bytes", 1e9),
        ("A file in the page cache, GB a second", "file_bytes", 1e9),
    ]
    print_table(
        ["On one core", "Rate"],
        [[title, f"{rates[key] / unit:.3g}"] for title, key, unit in figures],
    )


if __name__ == "__main__":
    main()
