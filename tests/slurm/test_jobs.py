"""The scripts of slurm/, on a real Slurm of two nodes."""

import csv
import json
import os
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from cluster import UnavailableError, private_cluster
from support.hollow import hollow_data_set
from support.houses import made_up_house, write_house

SUBMIT = Path(__file__).resolve().parents[2] / "slurm" / "submit.sh"
# Words that a shell or Slurm would act on, if they were ever taken for more than text.
AWKWARD = 'it\'s "May" 100%j $(touch expanded) *'
INPUT = f"meters {AWKWARD}.csv"
QUICK = ["--holdout", "0.2", "--validation", "0", "--trees", "5"]

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def cluster():
    with ExitStack() as stack:
        try:
            yield stack.enter_context(private_cluster())
        except UnavailableError as reason:
            pytest.skip(str(reason))


@pytest.fixture(scope="module")
def plain(module_gridsift):
    module_gridsift("simulate", "--meters", 600, "--days", 70, "-o", INPUT)
    return module_gridsift


@pytest.fixture(scope="module")
def submit(cluster, plain):
    # Saving after every tree keeps a job's first run busy until its signal comes.
    program = plain.folder / "my gridsift"
    program.write_text(
        "#!/bin/sh\n"
        '[ "$SLURM_JOB_NAME$SLURM_RESTART_COUNT" = train ] && set -- "$@" --checkpoint-every 0\n'
        'exec "$GRIDSIFT" "$@"\n'
    )
    program.chmod(0o755)
    site = plain.folder / "my site.sh"
    site.write_text(
        "partition=meters nodes=2 ranks_per_node=1 time_limit=30\n"
        f"gridsift={shlex.quote(str(program))}\n"
        "load_modules() { echo modules are loaded; }\n"
    )

    def submit(*words):
        lines = cluster.ask(SUBMIT, *words, cwd=plain.folder, env={"GRIDSIFT_SITE": str(site)})
        return [line.split()[0] for line in lines.splitlines()]

    return submit


def logs(folder):
    return "\n".join(log.read_text() for log in sorted(folder.glob("*.log")))


def result(path):
    return json.loads(path.read_text())


def test_a_signalled_pipeline_requeues_and_ends_as_one_rank_does(cluster, plain, submit):
    folder = plain.folder / f"run {AWKWARD}"
    options = ["--holdout", "0.2", "--validation", "0", "--trees", "600", "--leaves", "2"]
    jobs = submit("pipeline", folder.name, INPUT, "--", *options)
    checkpoint = folder / "model.checkpoint"
    cluster.wait_until(lambda: checkpoint.exists() or "gridsift: " in logs(folder), "a checkpoint")
    cluster.ask("scancel", "--signal=USR1", jobs[1])
    expected = plain("train", INPUT, "-o", "plain.h5", *options)
    plain("score", "plain.h5", INPUT, "-o", "plain.csv")

    assert [cluster.finish(job) for job in jobs] == [["COMPLETED"]] * 3, logs(folder)
    assert "Restarts=1" in cluster.ask("scontrol", "show", "job", jobs[1])
    log = (folder / f"train-{jobs[1]}.log").read_text()
    assert log.index("stopped on a signal") < log.index("resuming from")
    assert log.count("modules are loaded") == 2
    model = result(folder / "model.json")
    assert (model["checksum"], model["ranks"]) == (expected["checksum"], 2)
    assert (folder / "suspects.csv").read_text() == (plain.folder / "plain.csv").read_text()
    assert not checkpoint.exists() and not list(plain.folder.rglob("expanded"))


@pytest.mark.heavy
def test_a_pipeline_keeps_the_dates_of_its_inspections(cluster, plain, submit, tmp_path):
    plain("simulate", "--meters", 600, "--days", 200, "-o", "dated.csv", "--inspections", "iso.csv")
    visits = (plain.folder / "iso.csv").read_text()
    (plain.folder / "visits.csv").write_text(visits, encoding="utf-16-le")
    readings = plain.folder / "dated.csv"
    expected = plain("train", readings, "--labels", "iso.csv", *QUICK, "-o", "plain.h5")
    plain("score", "plain.h5", readings, "--labels", "iso.csv", "-o", "plain.csv")
    readings.write_text(readings.read_text(), encoding="utf-16-le")
    labels = ["--encoding=UTF-16LE", "--labels", "visits.csv"]
    jobs = submit("pipeline", tmp_path, readings, *labels, "--", *QUICK)
    assert [cluster.finish(job) for job in jobs] == [["COMPLETED"]] * 3, logs(tmp_path)
    model = result(tmp_path / "model.json")
    assert (model["learned_from"], model["checksum"]) == ("inspections", expected["checksum"])
    assert (tmp_path / "suspects.csv").read_text() == (plain.folder / "plain.csv").read_text()


def test_a_failed_job_cancels_those_that_wait_for_it(cluster, plain, submit):
    jobs = submit("pipeline", "back\\slash", "absent.csv")
    assert [cluster.finish(job) for job in jobs] == [["FAILED"], ["CANCELLED"], ["CANCELLED"]]
    assert logs(plain.folder / "back\\slash").count("gridsift: absent.csv") == 1


def test_an_array_trains_each_method(cluster, plain, submit):
    folder, methods = plain.folder / "methods", ["profile+gbdt", "raw+rf"]
    (job,) = submit("methods", folder, ",".join(methods), INPUT, *QUICK)
    assert cluster.finish(job) == ["COMPLETED"] * 2, logs(folder)
    for method in methods:
        expected = plain("train", INPUT, "-o", "plain.h5", "--method", method, *QUICK)
        assert result(folder / f"{method}.json")["checksum"] == expected["checksum"]


def test_an_appliance_is_trained(cluster, plain, submit, tmp_path):
    house = write_house(tmp_path / "house.csv", made_up_house())
    options = ["--method", "seq2point", "--window", 16, "--stride", 8, "--windows", 500]
    (job,) = submit("nilm", tmp_path, "kettle", house, *options)
    expected = plain("nilm", "train", house, "--appliance", "kettle", *options, "-o", "plain.h5")
    assert cluster.finish(job) == ["COMPLETED"], logs(tmp_path)
    assert result(tmp_path / "kettle.json")["checksum"] == expected["checksum"]


def test_areas_are_balanced(cluster, plain, submit, tmp_path):
    words = ["areas.h5", "--areas", "areas.csv", "--supply", f"supply {AWKWARD}.csv"]
    plain("simulate", "--meters", 600, "--days", 70, "-o", *words)
    (job,) = submit("balance", tmp_path, *words)
    plain("balance", *words, "-o", "losses.csv", "--suspects", "balance-suspects.csv")
    assert cluster.finish(job) == ["COMPLETED"], logs(tmp_path)
    assert result(tmp_path / "balance.json")["ranks"] == 2
    for name in "losses.csv", "balance-suspects.csv":
        assert (tmp_path / name).read_text() == (plain.folder / name).read_text()
    assert "Energy balance" in (tmp_path / "balance.html").read_text()


def test_a_backtest_and_an_explanation_are_those_of_one_rank(cluster, plain, submit, tmp_path):
    plain("simulate", "--meters", 600, "--days", 730, "-o", "years.h5", "--inspections", "seen.csv")
    plain("train", INPUT, "-o", "plain.h5", *QUICK)
    backtest = ["years.h5", "--labels", "seen.csv", "--start", "2015-07-01", "--every", "1y"]
    backtest += ["--method", "profile+gbdt", "--trees", 3]
    explain = ["plain.h5", INPUT, "--meter", "M000000001"]
    jobs = [*submit("backtest", tmp_path, *backtest), *submit("explain", tmp_path, *explain)]
    assert [cluster.finish(job) for job in jobs] == [["COMPLETED"]] * 2, logs(tmp_path)
    assert result(tmp_path / "backtest.json")["methods"] == plain("backtest", *backtest)["methods"]
    explained = result(tmp_path / "explained.json")
    assert explained["explained"] == plain("explain", *explain)["explained"]
    assert "M000000001" in (tmp_path / "explained.html").read_text()


def test_sweeps_tabulate_each_node_count(cluster, plain, submit):
    folder = plain.folder / f"sweeps {AWKWARD}"
    jobs = [
        job for kind in ("strong", "weak") for job in submit(kind, folder, "1,2", 400, 35, *QUICK)
    ]
    assert [cluster.finish(job) for job in jobs] == [["COMPLETED"]] * 4, logs(folder)
    for kind, meters, models in ("strong", 400, 1), ("weak", 800, 2):
        rows = list(csv.DictReader((folder / f"{kind}.csv").read_text().splitlines()))
        shapes = [[int(row[column]) for column in ("nodes", "ranks", "meters")] for row in rows]
        assert shapes == [[1, 1, 400], [2, 2, meters]]
        assert len({row["checksum"] for row in rows}) == models
        assert float(rows[1]["total"]) == result(folder / f"{kind}-2.json")["seconds"]["total"]
    assert not list(folder.glob("*.h5"))


def srun(cluster, plain, options, *words):
    launcher = ["srun", "--partition=meters", *options.split()]
    return cluster.run(*launcher, *plain.command(*words), cwd=plain.folder)


@pytest.mark.parametrize("plugin", ["none", "pmi2"])
def test_srun_without_pmix_is_refused_with_the_flag(cluster, plain, plugin):
    done = srun(cluster, plain, f"--mpi={plugin} -N2", "train", INPUT, "-o", "twice.h5")
    assert done.returncode == 1 and done.stderr.count("add --mpi=pmix") == 1, done.stderr
    assert not (plain.folder / "twice.h5").exists()


def test_one_task_needs_no_flag(cluster, plain):
    done = srun(cluster, plain, "-n1", "train", INPUT, "-o", "one.h5", *QUICK)
    assert plain("train", INPUT, "-o", "plain.h5", *QUICK)["checksum"] in done.stdout, done.stderr


def test_a_lone_command_takes_the_cores_of_its_node_only(cluster, plain):
    train = shlex.join(plain.command("train", INPUT, "-o", "own.h5", *QUICK, "--json", "own.json"))
    batch = ["--partition=meters", "-N2", "--parsable", "-o", "own.log"]
    job = cluster.ask("sbatch", *batch, "--wrap", f"{train} --ranks 3", cwd=plain.folder).strip()
    assert cluster.finish(job) == ["COMPLETED"]
    own, expected = result(plain.folder / "own.json"), plain("train", INPUT, "-o", "a.h5", *QUICK)
    assert (own["ranks"], own["checksum"]) == (3, expected["checksum"])


@pytest.mark.parametrize(("plugin", "tasks"), [("pmix", 2), ("none", 1)])
def test_commands_typed_into_a_shell_under_srun(cluster, plain, tmp_path, plugin, tasks):
    info = shlex.join(plain.command("info", plain.folder / INPUT))
    (tmp_path / "typed").write_text(
        f"{info} --json first.json\n{info} --json second.json --ranks 2\n"
        f"srun --overlap -n2 --mpi=none sh -c '\"$@\"; true' - {info} 2> copies.log\n"
        f"srun --overlap -n2 --mpi=pmix {info} --json step.json\n"
    )
    typist = "test ! -t 0 || exec bash --norc -i typed"
    allocate = ["salloc", "--partition=meters", "-N1", "-n2"]
    shell = ["srun", f"--mpi={plugin}", f"-n{tasks}", "--pty", "sh", "-c", typist]
    terminal = ["script", "-qec", shlex.join([*allocate, *shell]), "/dev/null"]
    said = cluster.ask(*terminal, cwd=tmp_path)
    ranks = [result(tmp_path / f"{name}.json")["ranks"] for name in ("first", "second", "step")]
    assert ranks == [1, 2, 2], said
    assert (tmp_path / "copies.log").read_text().count("2 separate copies") == 1


def test_a_job_beyond_its_grant_is_refused(cluster, submit, tmp_path):
    province = hollow_data_set(1_000_000, tmp_path / "province.h5")
    (job,) = submit("--mem=1000", "train", tmp_path, province, "--method=raw+gbdt")
    assert cluster.finish(job) == ["FAILED"]
    assert "Slurm's grant allows 1.0 GB" in logs(tmp_path)


@pytest.mark.parametrize(
    ("limit", "warning"),
    [("4", 60), ("08:00", 120), ("0:09:00", 135), ("0-0:2", 30), ("1-0", 300), ("UNLIMITED", 300)],
)
def test_the_warning_leaves_most_of_a_short_limit(tmp_path, limit, warning):
    sbatch = tmp_path / "sbatch"
    sbatch.write_text('#!/bin/sh\necho "$@"\n')
    sbatch.chmod(0o755)
    env = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    words = [SUBMIT, f"--time={limit}", "train", tmp_path, "meters.h5"]
    assert f"--signal=USR1@{warning} " in subprocess.check_output(words, env=env, text=True)
