"""The installed library: its names, its package files and the example."""

import datetime
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.heavy


def run(*words, **environment):
    done = subprocess.run(
        [str(word) for word in words],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", os.environ["GRIDSIFT_BUILD"], "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def checksum(module_gridsift):
    """Of the command line's model, from the example's meters in a file."""
    days = [str(datetime.date(2024, 1, 1) + datetime.timedelta(day)) for day in range(120)]
    lines = [",".join(["meter_id", "label", *days])]
    for meter in range(600):
        thief = meter % 10 == 0
        use = [
            (4 + meter % 7 + (meter + day * day) % 5)
            / (4 if thief and day > 40 + meter % 37 else 1)
            for day in range(120)
        ]
        lines.append(",".join([f"M{meter:04d}", str(int(thief)), *map(str, use)]))
    (module_gridsift.folder / "meters.csv").write_text("\n".join(lines))
    return module_gridsift("train", "meters.csv", "--trees", 30, "-o", "model.h5")["checksum"]


def check_example(printed, checksum, copies=1):
    assert printed.count("it is not an HDF5 file") == copies
    assert len(re.findall(rf"model {checksum} suspects M\d+0: \w", printed)) == copies


def test_the_shared_library_exports_the_headers_names_alone(prefix):
    (library,) = prefix.glob("lib*/**/libgridsift.so")
    exported = set(run("nm", "-D", "--defined-only", "-j", library).split())
    declared = set(re.findall(r"\b(gridsift_\w+)\(", (prefix / "include/gridsift.h").read_text()))
    assert exported == declared and len(exported) <= 60


def test_the_example_by_cmake_alone_and_on_two_halves(prefix, checksum, tmp_path):
    mpi_compiler = Path(os.environ["GRIDSIFT_MPIRUN"]).with_name("mpicc")
    found = [f"-DCMAKE_PREFIX_PATH={prefix};{mpi_compiler.parents[1]}"]
    run("cmake", "-S", ROOT / "examples", "-B", tmp_path, "-G", "Ninja", *found)
    run("cmake", "--build", tmp_path)
    check_example(run(tmp_path / "from_arrays"), checksum)
    halves = run(os.environ["GRIDSIFT_MPIRUN"], "-n", 5, tmp_path / "from_arrays")
    check_example(halves, checksum, copies=2)


@pytest.mark.parametrize("static", [False, True])
def test_the_example_by_pkg_config(prefix, checksum, tmp_path, static):
    (package,) = prefix.glob("lib*/**/gridsift.pc")
    asked = ["--static"] * static + ["--cflags", "--libs", "gridsift"]
    flags = run("pkg-config", *asked, PKG_CONFIG_PATH=str(package.parent))
    flags = flags.replace("-lgridsift", "-l:libgridsift.a") if static else flags
    program = tmp_path / "example"
    mpi_compiler = Path(os.environ["GRIDSIFT_MPIRUN"]).with_name("mpicc")
    source = ROOT / "examples/from_arrays.c"
    run(mpi_compiler, source, "-o", program, *flags.split(), OMPI_CC=os.environ["CC"])
    search_path = {} if static else {"LD_LIBRARY_PATH": str(package.parents[1])}
    check_example(run(program, **search_path), checksum)
