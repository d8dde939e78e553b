"""--dry-run, and the refusal of a job that cannot fit."""

import os
import re
import resource
import subprocess
from pathlib import Path

import pytest
from support.hollow import DAYS, hollow_data_set

RAW = ["--method", "raw+gbdt", "-o", "model.h5"]
METERS = 2_000_000
READING_BYTES = 4 * METERS * DAYS


def granted(mebibytes):
    return {"SLURM_MEM_PER_NODE": str(mebibytes)}


def test_a_dry_run_estimates_without_reading_or_writing(gridsift):
    meters = hollow_data_set(100_000)
    alone, shared = (gridsift("train", meters, *RAW, "--dry-run", ranks=n) for n in (1, 2))
    streamed = gridsift("train", meters, "-o", "model.h5", "--dry-run")
    assert (alone["meters"], alone["steps"], alone["nodes_needed"]) == (100_000, DAYS, 1)
    readings = 4 * 100_000 * DAYS
    assert alone["estimated_rank_bytes"] > shared["estimated_rank_bytes"] + readings / 2
    assert streamed["estimated_rank_bytes"] < readings < alone["estimated_rank_bytes"]
    assert "memory per rank" in alone["stdout"] and not os.path.exists("model.h5")


def test_a_job_larger_than_the_node_is_refused_at_the_start(gridsift):
    message = gridsift.refuses("train", hollow_data_set(10**10), *RAW, ranks=2)
    assert re.search(r"cannot fit in memory: .* needs \d+ such nodes, at 2 ranks a node", message)


@pytest.mark.parametrize(
    "ranks, grant", [(1, granted(2000)), (2, granted(2000)), (2, {"SLURM_MEM_PER_CPU": "1000"})]
)
def test_the_nodes_that_a_refusal_names_hold_the_readings(gridsift, ranks, grant):
    message = gridsift.refuses("train", hollow_data_set(METERS), *RAW, ranks=ranks, env=grant)
    assert f"Slurm's grant allows {'2.1' if ranks == 1 else '1.0'} GB" in message
    nodes = int(re.search(r"it needs (\d+) such nodes", message)[1])
    assert READING_BYTES < nodes * 2000 * 2**20 < 3 * READING_BYTES
    tried = gridsift("train", "meters.h5", *RAW, "--dry-run", ranks=ranks, env=grant)
    assert tried["nodes_needed"] == pytest.approx(nodes, abs=1)
    assert "cannot fit in memory" in tried["stdout"]


@pytest.mark.heavy  # the sanitizers reserve more addresses than any limit
@pytest.mark.parametrize("limit, flag", [(resource.RLIMIT_AS, "-v"), (resource.RLIMIT_DATA, "-d")])
def test_ulimit_counts(gridsift, limit, flag):
    done = subprocess.run(
        gridsift.command("train", hollow_data_set(METERS), *RAW),
        preexec_fn=lambda: resource.setrlimit(limit, (2 * 10**9, 2 * 10**9)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and f"ulimit {flag} allows 2.0 GB" in done.stderr, done.stderr


@pytest.mark.parametrize(
    "hierarchy, file", [("0::", "memory.max"), (":memory:", "memory/memory.limit_in_bytes")]
)
def test_ranks_share_the_limit_of_a_control_group_above_them(gridsift, hierarchy, file):
    """The run sees a folder of the test's in place of the system's groups."""
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    if hierarchy not in Path("/proc/self/cgroup").read_text():
        pytest.skip("this system has no such control groups")
    if subprocess.run([*private, "true"]).returncode != 0:
        pytest.skip("this user cannot make a mount namespace")
    Path("groups/memory").mkdir(parents=True)
    Path("groups", file).write_text("3000000000\n")
    command = gridsift.command("train", hollow_data_set(METERS), *RAW, ranks=2)
    done = subprocess.run(
        [*private, 'mount --bind groups /sys/fs/cgroup && exec "$0" "$@"', *command],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "control group's limit allows 1.5 GB" in done.stderr, (
        done.stderr
    )


def test_a_misleading_start_of_a_file_refuses_nothing(gridsift):
    """Its first lines are short and its later ones long, so its size suggests far more meters."""
    months = [f"{2000 + month // 12}-{month % 12 + 1:02}-01" for month in range(240)]
    empty = [f"e{i},0{',' * len(months)}" for i in range(5000)]
    full = [f"f{i},{i % 2}" + f",{i:.200f}" * len(months) for i in range(1200)]
    lines = [",".join(["meter_id", "label", *months]), *empty, *full]
    (gridsift.folder / "meters.csv").write_text("\n".join(lines))
    guess = gridsift("train", "meters.csv", *RAW, "--dry-run")
    assert guess["meters"] > 200_000 and "about" in guess["stdout"].splitlines()[0]
    grant = granted((guess["held_rank_bytes"] >> 20) + 150)
    counted = gridsift("train", "meters.csv", *RAW, "--dry-run", env=grant)
    assert counted["meters"] == len(empty) + len(full)
