"""The Python package against the command line and LightGBM, and Parquet against pyarrow.

Each figure is the best of a few runs. With `--cpu` it is processor time on one core, which other
work on the machine disturbs less. `small`, `large` or `parquet` runs only that part.
"""

import os
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from harness import PROGRAM, ROOT, gridsift, print_table, scratch_folder, synthetic_problem
from harness import write_data_set as write_hdf5
from lightgbm import LGBMClassifier

os.environ.setdefault("GRIDSIFT_LIBRARY", str(PROGRAM.with_name("libgridsift.so")))
sys.path.insert(0, str(ROOT / "python"))
from gridsift import Classifier  # noqa: E402
from gridsift import info as describe  # noqa: E402

BY_CPU = "--cpu" in sys.argv
CORES = [1] if BY_CPU else [1, 2]


def clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = time.process_time() + children.ru_utime + children.ru_stime
    return cpu if BY_CPU else time.perf_counter()


def best(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def small_fits() -> None:
    x, y = synthetic_problem(1000, 30)
    rows = []
    for cores in CORES:
        ours = [Classifier(), Classifier(trees=100, leaves=31, validation=0)]
        fits = [*ours, LGBMClassifier(n_jobs=cores, verbose=-1)]
        rows.append([cores, *(f"{1000 * best(partial(c.fit, x, y), 10):.1f} ms" for c in fits)])
    print_table(["Cores", "Classifier()", "With LightGBM's 100 trees", "LGBMClassifier()"], rows)


def large_fits(folder: Path) -> None:
    x, y = synthetic_problem(500_000, 100)
    data = write_hdf5(folder / "data.h5", x, y)
    options = ["--method", "raw+gbdt", "--trees", 300, "--holdout", 0, "--validation", 0]
    rows = []
    for cores in CORES:
        train = partial(gridsift, "train", data, *options, "-o", folder / "m.h5", ranks=cores)
        fit = partial(Classifier(trees=300, validation=0, n_jobs=cores).fit, x, y)
        program, ours = best(train, 2), best(fit, 2)
        rows.append([cores, f"{program:.2f} s", f"{ours:.2f} s", f"{ours / program:.2f}"])
    print_table(["Cores", "gridsift train", "Classifier.fit", "Ratio"], rows)


def write_long(path: Path, meters: int, days: int, by_meter: bool) -> None:
    rng = np.random.default_rng(1)
    meter, day = np.indices((meters, days)).reshape(2, -1, order="C" if by_meter else "F")
    columns = {
        "meter_id": pa.array([f"M{i:09}" for i in range(meters)]).take(meter),
        "date": np.datetime64("2014-01-01") + day,
        "kwh": rng.gamma(2, 4, meters * days).round(2),
    }
    pq.write_table(pa.table(columns), path)


def pivot_with_pandas(path: Path) -> pd.DataFrame:
    frame = pq.read_table(path).to_pandas(date_as_object=False)
    return frame.pivot(index="meter_id", columns="date", values="kwh")


def pivot_by_scatter(path: Path) -> np.ndarray:
    """By hand, with no check of repeats, units or times."""
    table = pq.read_table(path)
    ids = pc.dictionary_encode(table["meter_id"]).combine_chunks()
    day = table["date"].cast(pa.int32()).to_numpy()
    readings = np.full((len(ids.dictionary), np.ptp(day) + 1), np.nan, np.float32)
    readings[ids.indices.to_numpy(), day - day.min()] = table["kwh"].to_numpy()
    return readings


def long_parquet(folder: Path) -> None:
    """Like the peers, `info` reads and pivots but writes nothing."""
    rows = []
    for order in ["meter", "day"]:
        write_long(path := folder / "long.parquet", 20_000, 1000, order == "meter")
        for cores in CORES:
            pa.set_cpu_count(cores)
            info = partial(gridsift, "info", path, ranks=cores)
            ingest = partial(gridsift, "ingest", path, "-o", folder / "long.h5", ranks=cores)
            frame = pq.read_table(path).to_pandas(date_as_object=False)
            of_frame = partial(describe, frame, ranks=cores)
            peers = [partial(pivot_with_pandas, path), partial(pivot_by_scatter, path)]
            times = [f"{best(work):.2f} s" for work in [info, ingest, of_frame, *peers]]
            rows.append([order, cores, f"{ingest()['peak_rank_bytes'] / 1e6:.0f} MB", *times])
    ours = ["Rows by", "Cores", "Peak a rank", "gridsift info", "gridsift ingest"]
    ours += ["info of a data frame"]
    print_table([*ours, "pyarrow and pandas' pivot", "pyarrow and a scatter"], rows)


PARTS = {"small": lambda _: small_fits(), "large": large_fits, "parquet": long_parquet}

if __name__ == "__main__":
    with scratch_folder() as scratch:
        for name in [word for word in sys.argv if word in PARTS] or PARTS:
            PARTS[name](scratch)
