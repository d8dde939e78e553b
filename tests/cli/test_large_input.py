"""Input that outgrows a rank's memory."""

import os
import re
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

TIGHT = {"GRIDSIFT_SPILL_MB": "0"}
SCRATCH = ["--scratch", "scratch"]


def write_long(path, meters, steps, order="time", minutes=15, registers=False, most=900):
    use = np.random.default_rng(1).integers(1, most, (steps, meters))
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


def scratch_bytes(result):
    number, unit = re.search(r"([\d.]+) (\w+) of scratch data", result["stderr"]).groups()
    return float(number) * {"kB": 1e3, "MB": 1e6}[unit]


@pytest.mark.parametrize(("order", "options"), [("time", []), ("meter", ["--cumulative"])])
def test_a_reading_in_order_takes_three_bytes(gridsift, order, options):
    write_long("long.csv", 100, 1000, order, registers=bool(options))
    assert scratch_bytes(gridsift("info", "long.csv", *options, *SCRATCH, env=TIGHT)) < 3.1e5


@pytest.mark.parametrize("options", [[], ["--cumulative"]])
def test_readings_far_from_the_period_are_not_kept(gridsift, options):
    """Of 1,000 days, 10 and the 75 on either side."""
    write_long("long.csv", 20, 4000, minutes=360, registers=bool(options))
    period = ["--from", "2025-01-01", "--to", "2025-01-10", "--step", "1d"]
    part = gridsift("info", "long.csv", *options, *period, *SCRATCH, env=TIGHT, ranks=2)
    assert scratch_bytes(part) < 3.2 * 20 * 4 * 160
    gridsift("ingest", "long.csv", *options, "-o", "all.h5")
    assert part["checksum"] == gridsift("info", "all.h5", *period)["checksum"]


def test_a_bill_still_finds_the_one_before_it_far_from_the_period(gridsift):
    days = np.arange("2023-01-01", "2024-01-02", dtype="datetime64[D]")
    rows = [f"daily,{day},1\n" for day in days] + ["yearly,2023-01-01,5\nyearly,2024-01-01,730\n"]
    Path("long.csv").write_text("meter_id,end,kwh\n" + "".join(rows))
    printed = gridsift.run("ingest", "long.csv", "--from", "2023-12-30", "-o", "-").stdout
    assert "yearly,2,2" in printed.splitlines()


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
    """Rises of so many digits take 9 bytes each in memory, and 4 more in `ingest`."""
    write_long("long.csv", 3000, 1200, registers=True, most=10**6)
    words = ["ingest", "long.csv", "--cumulative", *SCRATCH, "-o", "meters.h5"]
    held = gridsift(*words)
    capped = gridsift(*words, env={"SLURM_MEM_PER_NODE": "48"})
    assert capped["checksum"] == held["checksum"]
    assert capped["peak_rank_bytes"] < held["peak_rank_bytes"] - 8 * 3000 * 1200


def test_a_folder_that_cannot_be_used_is_refused_at_the_start(gridsift, town):
    message = gridsift.refuses("info", town, "--scratch", "absent", ranks=2)
    assert "absent: cannot keep scratch data there: No such file" in message


def test_the_usual_folder_is_tmpdir(gridsift):
    write_long("long.csv", 10, 200)
    Path("elsewhere").mkdir()
    spilled = gridsift("info", "long.csv", env={**TIGHT, "TMPDIR": os.path.abspath("elsewhere")})
    assert "scratch data in " + os.path.abspath("elsewhere") in spilled["stderr"]


@pytest.mark.parametrize(("ranks", "size"), [(1, "64k"), (2, "640k")])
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


@pytest.fixture(scope="module")
def large_exports(module_gridsift):
    """1,000 meters for 400 hours, in three orders. A long note makes them large at little cost."""
    paths = {}
    for order in ("time", "meter", "none"):
        paths[order] = write_long(module_gridsift.folder / f"{order}.csv", 1000, 400, order, 60)
        text = paths[order].read_text().replace("\n", "," + "n" * 100 + "\n")
        paths[order].write_text(text)
    return paths


@pytest.mark.parametrize(("order", "ranks"), [("time", 1), ("meter", 2), ("none", 1)])
def test_a_dry_run_reads_parts_of_a_long_export(gridsift, large_exports, order, ranks):
    """It never meets the damage, which lies in one of the parts that it leaps over."""
    text = bytearray(large_exports[order].read_bytes())
    at = text.index(b"\n", 140_000)
    text[at:at] = b"\nnot a row"
    Path("long.csv").write_bytes(text)
    words = ["train", "long.csv", "-o", "model.h5"]
    guess = gridsift(*words, "--dry-run", ranks=ranks)
    assert guess["steps"] == 400 and guess["meters"] == pytest.approx(1000, rel=0.05)
    assert "about" in guess["stdout"].splitlines()[0]
    assert "the row has 1 cell" in gridsift.refuses(*words)


def test_a_dry_run_of_score_does_so_too(gridsift, large_exports):
    gridsift("simulate", "--meters", 500, "--days", 16, "-o", "town.h5")
    gridsift("train", "town.h5", "--trees", 2, "--folds", 2, "-o", "model.h5")
    guess = gridsift("score", "model.h5", large_exports["time"], "-o", "s.csv", "--dry-run")
    assert guess["meters"] == pytest.approx(1000, rel=0.05)
    assert "about" in guess["stdout"].splitlines()[0]


def test_a_dry_run_reads_everything_if_parts_mislead(gridsift, large_exports):
    """Its notes hold line ends, so a part may start within one."""
    text = large_exports["time"].read_text().replace("n" * 100, '"n\n' + "n" * 100 + '"')
    Path("long.csv").write_text(text)
    counted = gridsift("train", "long.csv", "-o", "model.h5", "--dry-run")
    assert (counted["meters"], counted["steps"]) == (1000, 400)
    assert "all of it is read" in counted["stderr"]


@pytest.mark.heavy
def test_many_small_files_share_one_header(gridsift):
    gridsift("simulate", "--meters", 1000, "--days", 1000, "-o", "one.csv")
    header, *rows = Path("one.csv").read_text().splitlines(keepends=True)
    Path("many").mkdir()
    for number, row in enumerate(rows):
        Path("many", f"{number}.csv").write_text(header + row)
    one, many = gridsift("info", "one.csv"), gridsift("info", "many")
    assert many["checksum"] == one["checksum"]
    assert many["peak_rank_bytes"] < one["peak_rank_bytes"] + 10e6  # a header each takes 85 MB


def write_chunked(path, readings, **storage):
    with h5py.File(path, "w") as file:
        file.create_dataset("readings", data=readings, **storage)
        file["readings"].attrs.update(start="2014-01-01", step_seconds=86400)
        file["meter_id"] = np.arange(len(readings))
    return path


def bytes_read(gridsift, *words, env):
    """A shell that waits for a program is charged with what that read."""
    script = '"$0" "$@" >/dev/null && grep rchar /proc/$$/io'
    command = ["sh", "-c", script, *gridsift.command(*words)]
    return int(subprocess.check_output(command, env={**os.environ, **env}).split()[1])


@pytest.mark.heavy
@pytest.mark.parametrize("chunks", [(20000, 1000), (20000, 10), (3000, 1000), (7, 1000)])
def test_chunks_are_inflated_once_or_else_held_within_bounds(gridsift, chunks):
    readings = np.ones((20000, 1000), np.float32)
    readings[:, ::10] = np.random.default_rng(1).random((20000, 100))
    plain = gridsift("info", write_chunked("plain.h5", readings))
    write_chunked("chunked.h5", readings, chunks=chunks, compression="gzip", compression_opts=1)
    assert bytes_read(gridsift, "info", "chunked.h5", env={}) < 1.5 * os.path.getsize("chunked.h5")
    tight = gridsift("info", "chunked.h5", env=TIGHT, ranks=2)
    assert tight["checksum"] == plain["checksum"]
    if chunks != readings.shape:
        alone = gridsift("info", "chunked.h5", env=TIGHT)
        assert alone["peak_rank_bytes"] < plain["peak_rank_bytes"] + 0.75 * readings.nbytes
