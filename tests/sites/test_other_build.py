"""A build with another compiler and MPI, from tests/sites/run, gives the same results."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import Gridsift
from slurm.cluster import UnavailableError, private_cluster

BUILD = Path(os.environ.get("GRIDSIFT_OTHER_BUILD", "absent"))
MPIRUN = BUILD / "stack/bin/mpiexec"
IS_MPICH = (BUILD / "stack/bin/mpichversion").exists()
QUICK = ["--holdout", 0.2, "--validation", 0, "--trees", 4, "-o", "model.h5"]

pytestmark = pytest.mark.skipif(not BUILD.exists(), reason="tests/sites/run starts these")


@pytest.fixture
def other(gridsift, monkeypatch):
    """Takes the place of mpirun, so the usual build must run alone."""
    monkeypatch.setenv("GRIDSIFT_MPIRUN", str(MPIRUN))
    program = Gridsift(gridsift.folder)
    program.program = str(BUILD / "gridsift")
    return program


@pytest.mark.parametrize("method", ["profile+gbdt", "raw+rf", "ae+tree --epochs 1 --batch 512"])
def test_models_have_the_same_checksum(gridsift, other, town, method):
    words = ["train", town, "--method", *method.split(), *QUICK]
    expected = gridsift(*words)["checksum"]
    result = other(*words, ranks=2)
    assert (result["ranks"], result["checksum"]) == (2, expected)
    assert gridsift("info", "model.h5")["checksum"] == expected


def test_it_starts_its_own_ranks(gridsift, other, town, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OMPI_", "PRTE_", "GRIDSIFT_MPIRUN")):
            monkeypatch.delenv(name)
    result = other("ingest", town, "-o", "town.h5", "--ranks", 3)
    assert (result["ranks"], result["checksum"]) == (3, gridsift("info", town)["checksum"])
    assert "absent.csv" in other.refuses("info", "absent.csv", "--ranks", 2)


@pytest.mark.skipif(not IS_MPICH, reason="two versions of Open MPI are not told apart")
def test_the_mpirun_of_another_mpi_is_refused(gridsift, other, town):
    assert "2 separate copies" in gridsift.refuses("info", town, ranks=2)


def test_its_loops_are_compiled_for_vectors(other):
    if "clang" in (BUILD / "CMakeCache.txt").read_text().split("CMAKE_C_COMPILER:")[1][:40]:
        pytest.skip("clang makes no clones")
    symbols = subprocess.check_output(["nm", other.program], text=True)
    assert "gs_array_sum.avx2" in symbols and "gs_array_sum.avx512f" in symbols


def test_srun_starts_one_job_or_names_the_plugin(other, town):
    plugin = "pmi2" if IS_MPICH else "pmix"
    info = other.command("info", town, "--json", "-")
    try:
        with private_cluster() as cluster:
            srun = ["srun", "--partition=meters", "-N1", "-n2"]
            assert '"ranks": 2' in cluster.ask(*srun, f"--mpi={plugin}", *info)
            refused = cluster.run(*srun, "--mpi=none", *info)
    except UnavailableError as reason:
        pytest.skip(str(reason))
    assert refused.returncode == 1 and refused.stderr.count(f"add --mpi={plugin}") == 1
