"""Without a launcher, the program starts ranks of its own, and still behaves as one process."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from faults.running import PATIENCE_SECONDS, Running, living_members
from faults.stopping import EVERY_STEP, STOPPED

QUICK = ["--method", "profile+gbdt", "--holdout", 0.2, "--validation", 0, "--trees", 5]
LONG = [*QUICK[:-1], 2000, "--leaves", 2]
TWO = ["--ranks", 2]
ENDLESS = ["--method", "raw+mlp", "--holdout", 0, "--validation", 0, "--epochs", 100_000, *TWO]


@pytest.fixture(autouse=True)
def users_environment(monkeypatch):
    """Without what lets the other tests run mpirun as root, and holds them to one rank."""
    for name in list(os.environ):
        if name.startswith(("OMPI_", "PRTE_", "GRIDSIFT_RANKS", "GRIDSIFT_MPIRUN")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def alone(module_gridsift, town):
    return module_gridsift("train", town, *QUICK, "-o", "model.h5", "--ranks", 1)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def ranks_of(run):
    """Once they have begun."""
    wait_until(lambda: "1500 meters" in run.log.read_text() or run.process.poll() is not None)
    others = set(living_members(run.process.pid)) - {run.process.pid}
    return [pid for pid in others if Path(f"/proc/{pid}/comm").read_text() == "gridsift\n"]


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


def test_more_ranks_than_cores_give_the_same_model(gridsift, town, alone):
    result = gridsift("train", town, *QUICK, "-o", "model.h5", "--ranks", 3)
    assert (result["ranks"], result["checksum"]) == (3, alone["checksum"])


def test_the_default_follows_the_work_and_the_cores(gridsift, town):
    def ranks(*words, **env):
        return gridsift("train", *words, *QUICK, "-o", "model.h5", "--dry-run", env=env)["ranks"]

    gridsift("simulate", "--meters", 4000, "--days", 300, "-o", "city.h5")
    cores = os.sched_getaffinity(0)
    assert (ranks(town), ranks("city.h5")) == (1, min(2, len(cores)))
    assert ranks("city.h5", SLURM_CPUS_ON_NODE="1") == ranks("city.h5", GRIDSIFT_RANKS="1") == 1
    assert ranks(town, *TWO, GRIDSIFT_RANKS="1") == 2
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert ranks("city.h5") == 1
    finally:
        os.sched_setaffinity(0, cores)
    assert "GRIDSIFT_RANKS" in gridsift.refuses("info", town, status=2, env={"GRIDSIFT_RANKS": "x"})


def test_a_failure_is_one_line_and_its_status(gridsift):
    done = gridsift.run("info", "absent.csv", *TWO, "--quiet")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1), done.stderr


def test_words_that_mpirun_would_act_on_reach_the_ranks(gridsift):
    gridsift("simulate", "--meters", 9, "--days", 9, "-o", ":", "--areas", "%a b", *TWO)
    assert Path("%a b").exists() and gridsift("info", ":", *TWO)["ranks"] == 2


@pytest.mark.parametrize("mpirun", ["/absent/mpirun", "/bin/false"])
def test_without_a_working_mpirun_one_rank_does_the_work(gridsift, town, mpirun):
    result = gridsift("info", town, *TWO, env={"GRIDSIFT_MPIRUN": mpirun})
    assert result["ranks"] == 1 and "2 ranks could not be started" in result["stderr"]


def in_bash(gridsift, line):
    words = ["bash", "-o", "pipefail", "-c", line, gridsift.program]
    return subprocess.run(words, capture_output=True, timeout=60)


def test_the_ranks_have_the_commands_streams(gridsift, town):
    small = '"$0" simulate --meters 300 --days 9 --quiet'
    expected = in_bash(gridsift, f"{small} -o -").stdout
    assert expected and in_bash(gridsift, f"{small} -o - --ranks 2").stdout == expected
    in_bash(gridsift, f"{small} -o a.csv --json >(cat > piped.json) --ranks 2; wait $!")
    assert json.loads(Path("piped.json").read_text())["ranks"] == 2
    done = in_bash(gridsift, f'"$0" info /dev/stdin --ranks 2 --json - < {town}')
    assert [json.loads(done.stdout)[key] for key in ("ranks", "meters")] == [2, 1500]
    # mpirun would swallow the lines that a loop still has to read.
    loop = in_bash(gridsift, f"echo unread | {{ {small} -o a.csv --ranks 2 >&2; cat; }}")
    assert loop.stdout == b"unread\n"
    one, two = (
        in_bash(gridsift, f'cat {town} | "$0" info /dev/stdin --quiet --ranks {ranks}')
        for ranks in (1, 2)
    )
    assert (one.returncode, one.stderr) == (two.returncode, two.stderr)


def test_a_closed_pipe_ends_it_quietly(gridsift):
    done = in_bash(gridsift, '"$0" simulate --meters 99999 -o - --ranks 2 --quiet | head -c 1')
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


@pytest.mark.parametrize("whom", ["the command", "every process"])
def test_sigterm_saves_a_checkpoint(gridsift, town, whom):
    words = ["train", town, *LONG, "-o", "model.h5"]
    with Running(gridsift, [*words, *EVERY_STEP, *TWO], ranks=1) as run:
        run.watch_saves(gridsift.folder / "run.ckpt", 3)
        first = run.process.pid
        for pid in [first] if whom == "the command" else list(living_members(first)):
            os.kill(pid, signal.SIGTERM)
        assert run.process.wait(timeout=60) == STOPPED, run.log.read_text()
        assert run.log.read_text().count("gridsift: stopped on a signal") == 1
    resumed = gridsift(*words, "--checkpoint", "run.ckpt")
    assert "resuming" in resumed["stderr"] and resumed["checksum"] == gridsift(*words)["checksum"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_rank_outlives_the_command(gridsift, town, number):
    with Running(gridsift, ["train", town, *ENDLESS, "-o", "model.h5"], ranks=1) as run:
        assert len(ranks_of(run)) == 2
        run.process.send_signal(number)
        assert run.process.wait(timeout=60) == -number
        wait_until(lambda: not list(living_members(run.process.pid)))
    assert not Path("model.h5").exists()


def test_ranks_are_suspended_with_it_and_a_dead_one_ends_it(gridsift, town):
    with Running(gridsift, ["train", town, *ENDLESS, "-o", "model.h5"], ranks=1) as run:
        ranks = ranks_of(run)
        run.process.send_signal(signal.SIGTSTP)
        wait_until(lambda: {state_of(pid) for pid in [*ranks, run.process.pid]} == {"T"})
        run.process.send_signal(signal.SIGCONT)
        wait_until(lambda: "T" not in map(state_of, ranks))
        os.kill(ranks[1], signal.SIGKILL)
        assert run.process.wait(timeout=60) == 128 + signal.SIGKILL
        assert run.log.read_text().count("gridsift: a rank died: Killed") == 1
