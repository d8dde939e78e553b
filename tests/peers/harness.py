"""What the benchmarks share: running gridsift, the synthetic problem, and tables."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GRIDSIFT", ROOT / "build" / "gridsift"))


def launcher_of_build() -> str:
    """A peer may have put another MPI's launcher on the PATH."""
    cache = PROGRAM.with_name("CMakeCache.txt")
    found = cache.exists() and re.search(r"^MPIEXEC_EXECUTABLE:\w+=(.+)", cache.read_text(), re.M)
    return found[1] if found else "mpirun"


def gridsift(*words: object, ranks: int = 1) -> dict[str, Any]:
    """Runs a command and returns its --json object."""
    mpirun = os.environ.get("GRIDSIFT_MPIRUN") or launcher_of_build()
    launcher = [mpirun, "--oversubscribe", "-n", ranks] if ranks > 1 else []
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    with scratch_folder() as folder:
        result = folder / "result.json"
        command = [*launcher, PROGRAM, *words, "--quiet", "--json", result]
        subprocess.run(
            [str(word) for word in command],
            env={**os.environ, **as_root, "GRIDSIFT_RANKS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return json.loads(result.read_text())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="gridsift-bench-") as folder:
        yield Path(folder)


def real_data() -> Path:
    if "GRIDSIFT_DATA" not in os.environ:
        raise SystemExit("Set GRIDSIFT_DATA to the folder of real data; see data/README.md.")
    return Path(os.environ["GRIDSIFT_DATA"])


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def cpu_timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The CPU seconds of the processes that the work starts, which other jobs disturb less."""
    before = os.times()
    result = work()
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, result


def synthetic_problem(rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Normal features around 10; the top 8.5% of a noisy non-linear score are positive."""
    rng = np.random.default_rng(1)
    weights = rng.normal(0, features**-0.5, features).astype(np.float32)
    x = rng.standard_normal((rows, features), dtype=np.float32)
    z = x @ weights + 0.8 * x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + (x[:, 3] > 1) * x[:, 4]
    z += rng.normal(0, 0.7, rows)
    x += 10
    return x, (z > np.quantile(z, 0.915)).astype(np.int8)


def write_data_set(path: Path, readings: np.ndarray, labels: np.ndarray, prefix: str = "m") -> Path:
    with h5py.File(path, "w") as file:
        file["readings"] = readings
        file["readings"].attrs.update(start="2014-01-01", step_seconds=86400)
        file["meter_id"] = np.array([f"{prefix}{i}" for i in range(len(labels))], dtype="S")
        file["label"] = labels.astype(np.int8)
    return path


def write_house(path: Path) -> Path:
    rng, steps = np.random.default_rng(1), 50_000
    kettle = 2800 * np.repeat(rng.random(steps // 5) < 0.02, 5)
    rows = [1_400_000_000 + 30 * np.arange(steps), kettle + rng.integers(100, 900, steps), kettle]
    np.savetxt(path, np.transpose(rows), "%d", ",", header="unix,mains,kettle", comments="")
    return path


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for docs/benchmarks.md."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
