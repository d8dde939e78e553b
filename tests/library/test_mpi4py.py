"""The Python package under mpirun. It needs an mpi4py of the build's own MPI."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ROOT / ".python/lib/python3.11/site-packages"

# Rank 0 has no meters. Debian has mpi4py but no pyarrow, and conda's Python has it the other way.
SCRIPT = """
import json, sys
from mpi4py import MPI
import pandas as pd, gridsift
comm = MPI.COMM_WORLD
town = pd.read_csv(sys.argv[1])
labels, town = town[["meter_id", "label"]], town.drop(columns="label")
own = town[comm.rank - 1 :: 2] if comm.rank else town[:0]
model = gridsift.train(own, labels=labels, method="profile+gbdt", trees=5, comm=comm)
listed = comm.gather(list(model.score(own, comm=comm).meter_id))
try:
    gridsift.info(own.assign(meter_id=None) if comm.rank == 2 else own, comm=comm)
except gridsift.Error as error:
    errors = comm.gather(str(error))
if comm.rank == 0:
    json.dump([model.checksum, sum(listed, []), errors], open("found.json", "w"))
"""


@pytest.mark.heavy
def test_each_rank_gives_its_own_rows(gridsift, town, tmp_path):
    mpi4py = find_spec("mpi4py")
    if not mpi4py or not PACKAGES.exists() or sys.version_info[:2] != (3, 11):
        pytest.skip("it needs mpi4py, and the Python of tests/python in the same version")
    (tmp_path / "mpi4py").symlink_to(Path(mpi4py.origin).parent)
    subprocess.run(
        [os.environ["GRIDSIFT_MPIRUN"], "-n", "3", ROOT / ".python/bin/python"]
        + ["-m", "mpi4py", "-c", SCRIPT, town],
        env={
            **os.environ,
            "PYTHONPATH": f"{ROOT / 'python'}:{tmp_path}",
            "GRIDSIFT_LIBRARY": f"{os.environ['GRIDSIFT_BUILD']}/libgridsift.so",
        },
        check=True,
        timeout=120,
    )
    checksum, listed, errors = json.loads(Path("found.json").read_text())
    trained = gridsift("train", town, "--method", "profile+gbdt", "--trees", 5, "-o", "model.h5")
    gridsift("score", "model.h5", town, "-o", "list.csv")
    assert checksum == trained["checksum"]
    assert listed == [line.split(",")[1] for line in Path("list.csv").read_text().splitlines()[1:]]
    assert len(errors) == 3 and len(set(errors)) == 1 and "<input>, row 751" in errors[0]
