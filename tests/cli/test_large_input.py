"""Input that outgrows a rank's memory."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

TIGHT = {"GRIDSIFT_SPILL_MB": "0"}
SCRATCH = ["--scratch", "scratch"]


def write_long(path, meters, steps, order="time", minutes=15, registers=False):
    use = np.random.default_rng(1).integers(1, 900, (steps, meters))
    values = (use.cumsum(axis=0) if registers else use).tolist()
    times = np.datetime64("2024-01-01T00:00") + minutes * np.arange(steps)
    ids = [f"m{meter}," for meter in range(meters)]
    rows = [
        f"{meter}{stamp},{value}\n"
        for stamp, row in zip(times.astype(str).tolist(), values, strict=True)
        for meter, value in zip(ids, row, strict=True)
    ]
    if order == "meter":
        rows = [row for meter in range(meters) for row in rows[meter::meters]]
    if order == "none":
        np.random.default_rng(2).shuffle(rows)
    Path(path).write_text("meter_id,timestamp,wh\n" + "".join(rows))
    return path


@pytest.fixture(autouse=True)
def scratch(gridsift):
    Path("scratch").mkdir()
    yield
    assert not os.listdir("scratch")


@pytest.mark.parametrize(
    ("order", "ranks", "options"),
    [
        ("time", 1, []),
        ("meter", 3, ["--step", "1h", "--from", "2024-01-02"]),
        ("none", 2, ["--cumulative"]),
    ],
)
def test_spilling_changes_no_byte(gridsift, order, ranks, options):
    write_long("long.csv", 300, 400, order, registers="--cumulative" in options)
    held = gridsift("ingest", "long.csv", *options, "-o", "held.h5")
    words = ["ingest", "long.csv", *options, *SCRATCH, "-o", "spilled.h5"]
    spilled = gridsift(*words, ranks=ranks, env=TIGHT)
    assert "scratch data" not in held["stderr"]
    assert spilled["stderr"].count("of scratch data in scratch") == 2
    assert spilled["checksum"] == held["checksum"]
    assert Path("spilled.h5").read_bytes() == Path("held.h5").read_bytes()


def test_a_spilled_export_gives_the_same_list(gridsift, town):
    gridsift("train", town, "--method", "stats+gbdt", "--trees", 5, "--folds", 2, "-o", "model.h5")
    write_long("long.csv", 200, 60 * 24, minutes=60)
    gridsift("score", "model.h5", "long.csv", "-o", "held.csv")
    spilled = gridsift("score", "model.h5", "long.csv", *SCRATCH, "-o", "spilled.csv", env=TIGHT)
    assert "scratch data" in spilled["stderr"]
    assert Path("spilled.csv").read_bytes() == Path("held.csv").read_bytes()


def test_the_later_row_still_stands_and_a_conflict_still_has_its_lines(gridsift):
    write_long("long.csv", 10, 2000)
    with open("long.csv", "a") as file:
        file.write("m3,2024-01-01T00:00,1000000\n")
    message = gridsift.refuses("info", "long.csv", *SCRATCH, env=TIGHT)
    assert "line 20002" in message and "line 5;" in message
    found = gridsift("info", "long.csv", "--repeats", "last", *SCRATCH, env=TIGHT)
    assert found["quality"]["largest_kwh"] == 1000


@pytest.mark.heavy  # the sanitizers keep what is freed
def test_a_long_export_stays_within_what_slurm_grants(gridsift):
    """In memory, these readings take 17 bytes each, and 4 more in `ingest`."""
    write_long("long.csv", 3000, 1200, registers=True)
    words = ["ingest", "long.csv", "--cumulative", *SCRATCH, "-o", "meters.h5"]
    held = gridsift(*words)
    capped = gridsift(*words, env={"SLURM_MEM_PER_NODE": "48"})
    assert capped["checksum"] == held["checksum"]
    assert capped["peak_rank_bytes"] < held["peak_rank_bytes"] - 14 * 3000 * 1200


def test_a_folder_that_cannot_be_used_is_refused_at_the_start(gridsift, town):
    message = gridsift.refuses("info", town, "--scratch", "absent", ranks=2)
    assert "absent: cannot keep scratch data there: No such file" in message


def test_the_usual_folder_is_tmpdir(gridsift):
    write_long("long.csv", 10, 200)
    Path("elsewhere").mkdir()
    spilled = gridsift("info", "long.csv", env={**TIGHT, "TMPDIR": os.path.abspath("elsewhere")})
    assert "scratch data in " + os.path.abspath("elsewhere") in spilled["stderr"]


@pytest.mark.parametrize(("ranks", "size"), [(1, "64k"), (2, "1200k")])
def test_a_full_scratch_disk_gets_one_message(gridsift, ranks, size):
    """The larger disk holds the readings, and fills while the meters are sorted."""
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    if subprocess.run([*private, "true"]).returncode != 0:
        pytest.skip("this user cannot make a mount namespace")
    write_long("long.csv", 300, 400)
    command = gridsift.command("ingest", "long.csv", *SCRATCH, "-o", "meters.h5", ranks=ranks)
    script = f'mount -t tmpfs -o size={size} none scratch && "$0" "$@"; echo $? $(ls -A scratch)'
    done = subprocess.run(
        [*private, script, *command], env={**os.environ, **TIGHT}, capture_output=True, text=True
    )
    assert done.stdout.split() == ["1"] and done.stderr.count("gridsift: ") == 1, done.stderr
    assert "scratch: cannot keep scratch data there: No space left on device" in done.stderr
    assert sorted(os.listdir()) == ["long.csv", "scratch"]


def test_scratch_files_are_private_and_go_with_a_killed_run(gridsift):
    """The run waits with its files open, since nobody reads its output."""
    write_long("long.csv", 300, 400)
    command = gridsift.command("ingest", "long.csv", *SCRATCH, "-o", "-")
    with subprocess.Popen(command, env={**os.environ, **TIGHT}, stdout=subprocess.PIPE) as run:
        run.stdout.read(1)
        links = list(Path(f"/proc/{run.pid}/fd").iterdir())
        files = [
            link.stat() for link in links if Path("scratch").resolve() in link.readlink().parents
        ]
        run.send_signal(signal.SIGKILL)
    assert [(file.st_mode & 0o777, file.st_nlink) for file in files] == [(0o600, 0)] * 2
