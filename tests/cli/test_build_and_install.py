"""What CMake refuses, and the program away from its checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.heavy


def run(*words):
    return subprocess.run([str(word) for word in words], capture_output=True, text=True)


def check_stack(call):
    Path("check.cmake").write_text(
        "cmake_minimum_required(VERSION 3.22)\nset(CMAKE_OBJDUMP objdump)\n"
        f"include({ROOT}/cmake/stack_checks.cmake)\n{call}\n"
    )
    done = run("cmake", "-P", "check.cmake")
    return done.returncode, " ".join(done.stderr.split())


def test_serial_hdf5_stops_cmake(gridsift):
    Path("H5pubconf.h").write_text("/* #undef H5_HAVE_PARALLEL */\n")
    status, message = check_stack(f"require_parallel_hdf5({gridsift.folder})")
    assert status != 0 and "is serial" in message


def test_scalapack_for_another_mpi_stops_cmake(gridsift):
    Path("empty.c").write_text("int symbol;\n")
    for name in ("libmpich.so.12", "libmpi.so.40"):
        run("cc", "-shared", "empty.c", f"-Wl,-soname,{name}", "-o", name)
    run("cc", "-shared", "empty.c", "-Wl,--no-as-needed", "./libmpich.so.12", "-o", "scalapack.so")
    status, message = check_stack("require_same_mpi(scalapack.so libmpi.so.40)")
    assert status != 0 and "another MPI" in message
    assert check_stack("require_same_mpi(scalapack.so libmpich.so.12)")[0] == 0


def check_installed(gridsift, prefix, town):
    gridsift.program = prefix / "bin/gridsift"
    gridsift("train", town, "--trees", 5, "-o", "model.h5", ranks=2)
    assert gridsift("score", "model.h5", town, "-o", "suspects.csv")["meters"] == 1500
    assert r"\-\-checkpoint" in (prefix / "share/man/man1/gridsift.1").read_text()
    assert (prefix / "share/bash-completion/completions/gridsift").exists()
    assert any((prefix / "share/gridsift/slurm").iterdir())


def test_cmake_install(gridsift, town):
    prefix = gridsift.folder / "prefix"
    assert (
        run("cmake", "--install", os.environ["GRIDSIFT_BUILD"], "--prefix", prefix).returncode == 0
    )
    check_installed(gridsift, prefix, town)


def test_debian_package(gridsift, town):
    build = Path(os.environ["GRIDSIFT_BUILD"])
    if not shutil.which("dpkg-shlibdeps") or "/.stack" in (build / "CMakeCache.txt").read_text():
        pytest.skip("the package is made from Debian's libraries")
    packed = run("cpack", "--config", build / "CPackConfig.cmake", "-B", gridsift.folder)
    assert packed.returncode == 0, packed.stderr
    (package,) = gridsift.folder.glob("gridsift_*.deb")
    assert "libhdf5-openmpi" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, "root")
    check_installed(gridsift, gridsift.folder / "root/usr", town)
