"""Builds the learners for SimGrid, and runs them on a simulated cluster."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RANKS_A_NODE = 32
DRIVER = Path("tests/simgrid/fit_synthetic")

# steady_clock.h times the computing, one for one. Messages share links by max-min fairness (CM02),
# and collectives use the algorithms that Open MPI would choose.
SETTINGS = [
    "--cfg=smpi/host-speed:1Gf",
    "--cfg=smpi/simulate-computation:no",
    "--cfg=smpi/cpu-threshold:0",
    "--cfg=network/model:CM02",
    "--cfg=network/crosstraffic:0",
    "--cfg=smpi/coll-selector:ompi",
    "--cfg=smpi/alltoallv:ring",
    "--cfg=plugin:link_load",
    # Reading the clock would let other ranks run, and evict this one's data from the caches.
    "--cfg=smpi/wtime:0",
    "--cfg=smpi/privatization:no",
    "--log=root.thres:error",
]

# Simulated ranks share one process. If it gave freed memory back, their page faults would be timed
# one after another, and every rank would wait for the slowest.
KEEP_MEMORY = {"GLIBC_TUNABLES": f"glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold={1 << 40}"}


def build(folder: Path) -> Path:
    """Returns the driver."""
    root = HERE.parents[1]
    for words in (["--preset", "simgrid", "-B", folder], ["--build", folder, "-j", os.cpu_count()]):
        subprocess.run(["cmake", *map(str, words)], cwd=root, stdout=subprocess.DEVNULL, check=True)
    return folder / DRIVER


def fit(launch: list[object], learner: str, rows: int, columns: int, words: str) -> list[Any]:
    """The checksum, times and traffic of each "fit" among the options in `words`."""
    command = [str(word) for word in (*launch, learner, rows, columns, *words.split())]
    folder = Path(str(launch[-1])).parent  # SimGrid copies the driver here for each rank
    environment = {**os.environ, **KEEP_MEMORY}
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def simulated(driver: Path, ranks: int, ranks_a_node: int = RANKS_A_NODE) -> list[object]:
    """The words that launch the driver."""
    hosts = driver.with_name(f"hosts-{ranks}-{ranks_a_node}")
    hosts.write_text("".join(f"node{rank // ranks_a_node}\n" for rank in range(ranks)))
    # SimGrid's own choice for large gathers aborts on a single rank.
    settings = [*SETTINGS, "--cfg=smpi/allgatherv:ring"] if ranks == 1 else SETTINGS
    cluster = ["-platform", HERE / "cluster.xml", "-hostfile", hosts]
    return ["smpirun", "-np", ranks, *cluster, *settings, driver]
