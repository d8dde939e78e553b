"""Stopping on a signal, resuming elsewhere, and files that must be refused."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import pytest
from faults.stopping import stop_midway
from support.tables import read_rows, write_rows

SAMPLED = ["--trees", 20, "--row-sample", 0.6, "--feature-sample", 0.5, "--folds", 2]
TRAIN = ["--method", "profile+gbdt", *SAMPLED, "-o", "model.h5"]


@pytest.mark.parametrize(
    ("before", "after", "number"), [(1, 3, signal.SIGTERM), (2, 1, signal.SIGUSR1)]
)
def test_a_stopped_run_resumes_on_other_ranks(gridsift, town, before, after, number):
    words = ["train", town, *TRAIN, "--trees", 200, "--validation", 0]
    stop_midway(gridsift, words, before, number=number)
    assert not Path("model.h5").exists()
    resumed = gridsift(*words, "--checkpoint", "run.ckpt", ranks=after)
    assert "resuming from run.ckpt" in resumed["stderr"] and not Path("run.ckpt").exists()
    unbroken = gridsift(*words)
    assert (resumed["checksum"], resumed["metrics"]) == (unbroken["checksum"], unbroken["metrics"])


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        (["compare", "--methods", "profile+tree,profile+gbdt,raw+xgb"], "methods"),
        (["tune", "--method", "profile+gbdt", "--grid", "leaves=3,7,15"], "candidates"),
    ],
)
def test_compare_and_tune_resume(gridsift, town, words, rows):
    words = [*words, town, *SAMPLED, "--trees", 40]
    stop_midway(gridsift, words, saves=30)
    resumed = gridsift(*words, "--checkpoint", "run.ckpt", ranks=2)
    unbroken = gridsift(*words)
    assert [row["metrics"] for row in resumed[rows]] == [row["metrics"] for row in unbroken[rows]]


def test_a_checkpoint_of_another_run_is_refused_and_kept(gridsift, town):
    words = [*TRAIN, "--trees", 200, "--validation", 0, "--checkpoint", "run.ckpt"]
    stop_midway(gridsift, ["train", town, *words])
    saved = Path("run.ckpt").read_bytes()
    message = gridsift.refuses("train", town, *words, "--leaves", 5, ranks=2)
    assert "run.ckpt" in message and "--leaves was not set, and is now 5" in message
    fewer = write_rows("fewer.csv", read_rows(town)[1:])
    assert "the data's checksum was" in gridsift.refuses("train", fewer, *words)
    assert "a checkpoint, not a model" in gridsift.refuses("evaluate", "run.ckpt", town)
    assert Path("run.ckpt").read_bytes() == saved


def truncate(path):
    os.truncate(path, os.path.getsize(path) // 2)


def zero(path):
    Path(path).write_bytes(bytes(os.path.getsize(path)))


def change_a_number(path):
    with h5py.File(path, "r+") as file:
        arrays = []
        file.visititems(
            lambda _, part: arrays.append(part) if isinstance(part, h5py.Dataset) else None
        )
        next(array for array in arrays if array.dtype.kind == "f" and array.size)[0] = 12345


def make_foreign(path):
    with h5py.File(path, "w") as file:
        file["weights"] = [1.0]


def advance_version(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99


@pytest.fixture(scope="module")
def intact(module_gridsift, town):
    module_gridsift("train", town, *TRAIN)
    stop_midway(module_gridsift, ["train", town, *TRAIN, "--trees", 200, "--validation", 0])
    return module_gridsift.folder


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (truncate, "truncated"),
        (zero, "not an HDF5 file"),
        (change_a_number, "does not match its checksum"),
        (make_foreign, "not a gridsift"),
        (advance_version, "format version is 99"),
    ],
)
def test_damaged_files_are_refused(gridsift, town, intact, damage, cause):
    commands = {
        "model.h5": ["score", "model.h5", town, "-o", "suspects.csv"],
        "run.ckpt": ["train", town, *TRAIN, "--checkpoint", "run.ckpt"],
    }
    for name, words in commands.items():
        damage(shutil.copy(intact / name, name))
        message = gridsift.refuses(*words, ranks=2)
        assert name in message and cause in message
        Path(name).unlink()


def test_ranks_that_find_different_files_refuse_them(gridsift, intact, town):
    """As with a stale copy on each node's own disk."""
    for rank in "01":
        Path(rank).mkdir()
        gridsift(
            "simulate", "--meters", 50, "--days", 60, "--seed", rank, "-o", f"{rank}/meters.h5"
        )
    shutil.copy(intact / "model.h5", "0")
    gridsift("train", town, *TRAIN, "--trees", 2, "-o", "1/model.h5")
    program, gridsift.program = gridsift.program, "sh"
    apart = ["-c", 'cd "$OMPI_COMM_WORLD_RANK" && exec "$0" "$@"', program]
    for name in "meters.h5", "model.h5":
        assert "different files" in gridsift.refuses(*apart, "info", name, ranks=2)


def test_results_that_cannot_be_printed_are_a_failure(gridsift, intact):
    with open("/dev/full", "w") as full:
        command = gridsift.command("info", intact / "model.h5")
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "standard output" in done.stderr


def test_the_checkpoint_stays_until_the_list_is_written(gridsift, town):
    words = ["train", town, *TRAIN, "--checkpoint", "run.ckpt", "--checkpoint-every", 0]
    gridsift.refuses(*words, "--suspects", "/dev/full")
    assert "resuming" in gridsift(*words, "--suspects", "list.csv")["stderr"]
    assert not Path("run.ckpt").exists()
