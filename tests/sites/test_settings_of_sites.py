"""Installations of Open MPI, limits and compilers' options that clusters really have."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from faults.running import Running
from faults.stopping import EVERY_STEP, stop_after

ROOT = Path(__file__).resolve().parents[2]
QUICK = ["--method", "profile+gbdt", "--holdout", 0.2, "--validation", 0, "--trees", 3]


def open_mpi_without(folder, pattern):
    """The environment in which Open MPI finds all its components but these."""
    info = Path(os.environ["GRIDSIFT_MPIRUN"]).with_name("ompi_info")
    said = subprocess.getoutput(f"'{info}' --path pkglibdir")
    components = list(Path(said.rpartition(": ")[2]).glob("mca_*.so"))
    if not any(component.match(pattern) for component in components):
        pytest.skip("this MPI has no such components as files")
    for component in components:
        if not component.match(pattern):
            (folder / component.name).symlink_to(component)
    return {"OMPI_MCA_mca_base_component_path": str(folder)}


def test_open_mpi_without_romio_writes_the_same_file_at_a_long_path(gridsift, town, tmp_path):
    deep = Path("d" * 200, "e" * 200)
    deep.mkdir(parents=True)
    gridsift("ingest", town, "-o", "alone.h5")
    env = open_mpi_without(tmp_path, "mca_io_romio*")
    gridsift("ingest", town, "-o", deep / "two.h5", ranks=2, env=env)
    assert (deep / "two.h5").read_bytes() == Path("alone.h5").read_bytes()
    assert os.listdir(deep) == ["two.h5"]


def test_an_mpi_that_cannot_write_fails_before_the_input_is_read(gridsift, tmp_path):
    env = open_mpi_without(tmp_path, "mca_io_*")
    message = gridsift.refuses("ingest", "absent.csv", "-o", "two.h5", ranks=2, env=env)
    assert "two.h5: cannot write it" in message and not list(tmp_path.glob(".gridsift-*"))


@pytest.mark.heavy
def test_a_shared_table_needs_no_one_sided_component(gridsift):
    gridsift("simulate", "--meters", 34000, "--days", 1034, "-o", "wide.h5")
    words = ["train", "wide.h5", "--method", "raw+rf", "--trees", 2, "--depth", 3, "--holdout", 0]
    words += ["--validation", 0, "--forest-table", 60, "-o", "model.h5"]
    shared = gridsift(*words, ranks=2, env={"OMPI_MCA_osc": "ucx"})
    assert shared["checksum"] == gridsift(*words)["checksum"]


@pytest.mark.heavy
def test_a_limit_on_memory_does_not_hang_the_loading_of_openblas(gridsift, monkeypatch):
    def starts(kilobytes):
        limited = ["sh", "-c", f'ulimit -v {kilobytes} && exec "$0" --version', gridsift.program]
        return subprocess.run(limited, capture_output=True, timeout=30).returncode == 0

    # What one thread needs depends on the build of OpenBLAS. A second takes 128 MB more.
    enough_for_one_thread = next(filter(starts, [200000, 250000, 300000]))
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert starts(enough_for_one_thread)


def test_sigterm_to_mpirun_leaves_a_checkpoint_to_resume_from(gridsift, town):
    words = ["train", town, *QUICK[:-1], 2000, "--leaves", 2, "-o", "model.h5"]
    with Running(gridsift, [*words, *EVERY_STEP], ranks=2) as run:
        run.watch_saves(gridsift.folder / "run.ckpt", 3)
        run.process.send_signal(signal.SIGTERM)
        assert run.process.wait(timeout=60) != 0
    resumed = gridsift(*words, "--checkpoint", "run.ckpt")
    assert "resuming" in resumed["stderr"] and resumed["checksum"] == gridsift(*words)["checksum"]


@pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="it needs AVX2")
@pytest.mark.parametrize("level", ["avx2", "plain"])
def test_resuming_on_another_kind_of_cpu_is_noted(probed, town, monkeypatch, level):
    words = ["train", town, *QUICK[2:], "--method", "ae+tree", "--epochs", 2, "-o", "model.h5"]
    monkeypatch.setenv("GRIDSIFT_SIMD", "avx2")
    stop_after(probed, words, 2)
    resumed = probed(*words, "--checkpoint", "run.ckpt", env={"GRIDSIFT_SIMD": level})
    assert ("was written with AVX2" in resumed["stdout"]) == (level == "plain")


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("compiler", "variable", "flag"),
    [
        ("gcc", "CFLAGS", "-ffast-math"),
        ("gcc", "LDFLAGS", "-ffast-math"),
        ("clang", "CFLAGS", "-ffp-model=fast"),
        ("clang", "CFLAGS", "-fno-honor-nans"),
    ],
)
def test_fast_math_stops_cmake(tmp_path, compiler, variable, flag):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    env = {**os.environ, "CC": compiler, variable: flag}
    done = subprocess.run(["cmake", ROOT, "-B", tmp_path], env=env, capture_output=True, text=True)
    assert done.returncode != 0 and "would compute wrongly" in " ".join(done.stderr.split())


def test_fast_math_does_not_compile_without_cmake_either():
    words = [os.environ["CC"], "-ffast-math", "-fsyntax-only", "-I.", "src/base/simd.c"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode != 0 and "fast-math" in done.stderr


def test_the_spack_recipe_has_every_library_of_the_conda_stack():
    stack = re.search(r"conda_build=\((.*?)\)", (ROOT / "packaging/stack.sh").read_text(), re.S)
    names = {re.match(r"'?([\w-]+)", word)[1] for word in stack[1].split()} - {"ninja"}
    in_spack = {"c-compiler": "c", "pkg-config": "pkgconfig", "openmpi": "mpi", "zlib": "zlib-api"}
    recipe = (ROOT / "packaging/spack/packages/gridsift/package.py").read_text()
    depended_on = set(re.findall(r'depends_on\("([\w-]+)', recipe))
    assert {in_spack.get(name, name) for name in names} <= depended_on
