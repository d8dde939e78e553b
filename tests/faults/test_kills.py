"""Training survives SIGKILL at any moment, a full disk, and a limit on the size of files."""

import json
import os
import random
import resource
import signal
import subprocess
import time

import pytest
from faults.running import Running

KILLS = 20
METHODS = {
    "profile+gbdt": ["--folds", 2, "--trees", 20],
    "cnn-lg": ["--epochs", 3, "--trees", 10],
    "ssae-hddf": ["--epochs", 2, "--trees", 6, "--layers", 2],
}


@pytest.fixture(scope="module")
def meters(module_gridsift):
    module_gridsift("simulate", "--meters", 400, "--days", 56, "-o", "meters.h5")
    return module_gridsift.folder / "meters.h5"


def training(meters, method, model="model.h5"):
    return ["train", meters, "--method", method, *METHODS[method], "-o", model]


def saving_to(checkpoint):
    return ["--checkpoint", checkpoint, "--checkpoint-every", 0]


def temporary_files(folder):
    return sorted(folder.glob(".gridsift-*"))


@pytest.mark.heavy
@pytest.mark.parametrize("method", METHODS)
def test_killed_runs_resume_on_other_rank_counts(gridsift, meters, method):
    model, checkpoint = gridsift.folder / "model.h5", gridsift.folder / "checkpoint.h5"
    words = [*training(meters, method), *saving_to(checkpoint)]
    with Running(gridsift, [*words, "--json", "unbroken.json"], ranks=1) as unbroken:
        saves = unbroken.watch_saves(checkpoint)
    expected = json.loads((gridsift.folder / "unbroken.json").read_text())["checksum"]
    model.unlink()

    moments, ranks, kills, resumed = random.Random(method), 1, 0, 0
    while kills < KILLS:
        ranks = moments.choice([count for count in (1, 2, 3) if count != ranks])
        with Running(gridsift, words, ranks) as run:
            # Spreads the kills over the whole run. Nearly all of its time goes into saving.
            awaited = moments.randint(0, 2 * saves // KILLS + 1)
            run.watch_saves(checkpoint, awaited)
            time.sleep(moments.uniform(0, 0.01 if awaited else 0.2))
            status = run.kill()
        log = run.log.read_text()
        # Each run verifies the checkpoint that the one before it left.
        assert status in (0, -signal.SIGKILL) and "gridsift: " not in log, log
        kills += status != 0
        resumed += "resuming from" in log
        if model.exists():
            assert gridsift("info", model)["checksum"] == expected
            model.unlink()
    assert resumed > 0
    assert gridsift(*words, ranks=ranks % 3 + 1)["checksum"] == expected
    assert not checkpoint.exists() and not temporary_files(gridsift.folder)


def has_content(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False


def test_only_a_dead_writers_temporary_file_is_cleared(gridsift):
    endless = ["simulate", "--meters", 100_000_000, "--days", 7, "-o", "meters.csv"]
    small = ["simulate", "--meters", 10, "--days", 7, "-o", "meters.csv"]
    with Running(gridsift, endless, ranks=1) as writer:
        begun = []
        while not begun and writer.process.poll() is None:
            time.sleep(0.001)
            # The run also makes, and at once removes, an empty one to see if it can write.
            begun = [file for file in temporary_files(gridsift.folder) if has_content(file)]
        writer.process.send_signal(signal.SIGSTOP)
        gridsift(*small)
        assert temporary_files(gridsift.folder) == begun != []
    gridsift(*small[:-1], "other.csv")
    assert temporary_files(gridsift.folder) == begun
    gridsift(*small)
    assert not temporary_files(gridsift.folder)


@pytest.mark.skipif(os.geteuid() != 0, reason="giving a file to another group needs root")
def test_a_replaced_file_keeps_its_group(gridsift):
    output = gridsift.folder / "meters.csv"
    output.touch(0o640)
    os.chown(output, -1, 4321)
    gridsift("simulate", "--meters", 10, "--days", 7, "-o", output)
    assert (output.stat().st_gid, output.stat().st_mode & 0o777) == (4321, 0o640)


def leave_checkpoint(gridsift, words, checkpoint):
    """Tries again if the run was over before the kill came."""
    for _ in range(20):
        with Running(gridsift, words, ranks=1) as run:
            run.watch_saves(checkpoint, 5)
            assert run.kill() in (0, -signal.SIGKILL), run.log.read_text()
        if checkpoint.exists():
            break
    for file in temporary_files(checkpoint.parent):
        file.unlink()
    return checkpoint.read_bytes()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=8m", "gridsift-test", disk]
    if os.geteuid() != 0 or subprocess.run(mounting).returncode != 0:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", disk], check=True)


@pytest.mark.parametrize("method", METHODS)
def test_a_full_disk_keeps_the_last_checkpoint(gridsift, meters, small_disk, method):
    checkpoint, ballast = small_disk / "checkpoint.h5", small_disk / "ballast"
    words = [*training(meters, method, small_disk / "model.h5"), *saving_to(checkpoint)]
    saved = leave_checkpoint(gridsift, words, checkpoint)
    space = os.statvfs(small_disk)
    ballast.write_bytes(bytes((space.f_bavail - 2) * space.f_frsize))
    message = gridsift.refuses(*words, ranks=2)
    assert str(small_disk) in message and "No space left" in message
    assert checkpoint.read_bytes() == saved and not temporary_files(small_disk)
    ballast.unlink()
    resumed = gridsift(*words)
    assert "resuming from" in resumed["stderr"]
    assert resumed["checksum"] == gridsift(*training(meters, method))["checksum"]


def test_a_limit_on_file_size_keeps_the_last_checkpoint_and_model(gridsift, meters):
    model, checkpoint = gridsift.folder / "model.h5", gridsift.folder / "checkpoint.h5"
    words = [*training(meters, "profile+gbdt"), *saving_to(checkpoint)]
    expected, old_model = gridsift(*words)["checksum"], model.read_bytes()
    saved = leave_checkpoint(gridsift, words, checkpoint)
    limited = subprocess.run(
        gridsift.command(*words),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(saved), len(saved))),
        capture_output=True,
        text=True,
    )
    assert limited.returncode == 1 and limited.stderr.count("File too large") == 1, limited.stderr
    assert (model.read_bytes(), checkpoint.read_bytes()) == (old_model, saved)
    assert not temporary_files(gridsift.folder)
    resumed = gridsift(*words, ranks=2)
    assert "resuming from" in resumed["stderr"] and resumed["checksum"] == expected


@pytest.mark.heavy
def test_no_room_for_the_buffer_of_openblas_hangs_nothing(gridsift, meters):
    """Raises the limit in steps smaller than that buffer, until the run fits."""
    words = ["train", meters, "--method", "pca+tree", "--holdout", 0.2, "-o", "model.h5"]
    for megabytes in range(200, 2000, 60):
        limited = ["sh", "-c", f'ulimit -v {megabytes}000 && exec "$0" "$@"']
        done = subprocess.run(
            [*limited, *gridsift.command(*words)], capture_output=True, text=True, timeout=30
        )
        if done.returncode == 0:
            break
        # The loader or MPI may give up before the program has begun, but nothing may crash.
        assert done.returncode > 0 and done.stderr, (megabytes, done.returncode, done.stderr)
        if "meters, " in done.stderr:
            assert done.returncode == 1 and "memory" in done.stderr.splitlines()[-1], done.stderr
    assert done.returncode == 0 and megabytes > 200, done.stderr
