"""Wrong words and unusable outputs get one message, before any work and without any loss."""

import os
import pty
import subprocess
from pathlib import Path

import pytest
from support.tables import LABEL, read_rows, write_rows

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--colour", "red"], "--colour: unknown option"),
        (["--trees", "many"], "--trees takes a whole number"),
        (["--holdout", "20"], "--holdout takes a number from 0 to 0.95"),
        (["--method", "profile+magic"], "extra-trees"),
        (["--folds", "3", "--holdout", "0.2"], "two ways to split"),
        (["--json", "./model.h5"], "both --output and --json"),
    ],
)
def test_wrong_usage(gridsift, town, words, cause):
    assert cause in gridsift.refuses("train", town, "-o", "model.h5", *words, status=2, ranks=2)


def test_missing_words(gridsift, town):
    assert "-o FILE" in gridsift.refuses("train", town, status=2)
    assert "MODEL INPUT" in gridsift.refuses("evaluate", town, status=2)
    assert "needs train, apply" in gridsift.refuses("nilm", status=2)
    assert "'trian' is not a command" in gridsift.refuses("trian", status=2)


@pytest.mark.parametrize(("output", "cause"), [("no/model.h5", "No such file"), (".", "a folder")])
def test_an_unwritable_output(gridsift, town, output, cause):
    message = gridsift.refuses("train", town, "-o", output, ranks=3)
    assert f"{output}: cannot write it" in message and cause in message


def test_an_input_is_never_overwritten(gridsift, town):
    before = town.read_bytes()
    os.symlink(town, "link.csv")
    assert "also an input" in gridsift.refuses("train", town, "-o", "link.csv", status=2)
    assert "part of the folder" in gridsift.refuses("ingest", town.parent, "-o", town, status=2)
    assert town.read_bytes() == before


@pytest.mark.parametrize(
    ("thieves", "cause"), [(1500, "only one class"), (3, "3 thieves with enough readings")]
)
def test_too_few_of_a_class_leave_the_old_output(gridsift, town, thieves, cause):
    rows = [{**row, LABEL: int(i < thieves)} for i, row in enumerate(read_rows(town))]
    Path("model.h5").write_text("old")
    message = gridsift.refuses("train", write_rows("few.csv", rows), "-o", "model.h5", ranks=3)
    assert "few.csv" in message and cause in message
    assert Path("model.h5").read_text() == "old"
    assert sorted(os.listdir()) == ["few.csv", "model.h5"]


def test_trees_are_no_table(gridsift, parquet):
    words = ["export", "model.h5", "--format", "xgboost", "-o", "trees.parquet"]
    assert "writes JSON" in gridsift.refuses(*words, status=2)


def test_meters_without_labels_are_not_said_to_hold_no_thieves(gridsift, town):
    rows = [{name: row[name] for name in row if name != LABEL} for row in read_rows(town)[:200]]
    assert "(no labels)" in gridsift("ingest", write_rows("bare.csv", rows), "-o", "a.h5")["stdout"]
    trained = gridsift("train", "a.h5", "--trees", 2, "--folds", 2, "-o", "model.h5")
    assert "missing; no labels" in trained["stderr"] and "injected copies" in trained["stdout"]


def test_the_terminal_shows_the_recovery_that_orders_a_list(gridsift, town):
    gridsift("train", town, "--trees", 5, "--folds", 2, "-o", "model.h5")
    assert "recovery" not in gridsift("score", "model.h5", town, "-o", "list.csv")["stdout"]
    printed = gridsift("score", "model.h5", town, "-o", "list.csv", "--tariff", 0.25)["stdout"]
    shown = [float(line.split()[2].replace(",", "")) for line in printed.splitlines()[1:11]]
    listed = [float(row["expected_recovery"]) for row in read_rows("list.csv")[:10]]
    assert shown == pytest.approx(listed, abs=0.51)


def test_odd_output_paths(gridsift, town):
    folder = Path("run 12:30") / ("x" * 250)
    folder.mkdir(parents=True)
    model = folder / "model.h5"
    model.touch(0o600)
    trained = gridsift("train", town, "--trees", 2, "--holdout", 0.2, "-o", model, ranks=2)
    assert gridsift("info", model)["checksum"] == trained["checksum"]
    assert model.stat().st_mode & 0o777 == 0o600


def test_quiet_leaves_only_the_results(gridsift, town):
    no_network = {"OMPI_MCA_btl": "^tcp"}  # Open MPI itself may remark on the interfaces
    words = ["train", town, "--trees", 2, "--quiet", "-o", "model.h5"]
    done = gridsift(*words, ranks=2, env=no_network)
    assert (done["stderr"], done["stdout"].count("average precision")) == ("", 1)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_gets_a_progress_bar(gridsift, town, ranks):
    endless = ["--method", "profile+gbdt", "--trees", 100000, "--validation", 0, "-o", "model.h5"]
    reader, terminal = pty.openpty()
    command = gridsift.command("train", town, *endless, ranks=ranks)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(reader, 4096)
        process.terminate()
    os.close(reader)
    assert b"\r\033[Kfold 1" in shown


def test_the_command_reference_is_current(gridsift):
    assert gridsift.run("--markdown").stdout == (ROOT / "docs/commands.md").read_text()


def test_help_lists_a_commands_options(gridsift):
    done = gridsift.run("train", "--help", ranks=2)
    assert (done.returncode, done.stdout.count("--learning-rate RATE")) == (0, 1)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("gridsift tr", "train"),
        ("gridsift nilm ap", "apply"),
        ("gridsift train --learning-r", "--learning-rate"),
        ("gridsift train --method profile+gb", "profile+gbdt"),
        ("gridsift compare --paper cnn", "cnn-lg"),
    ],
)
def test_bash_completion(gridsift, line, offered):
    Path("completion").write_text(gridsift.run("--bash-completion").stdout)
    script = """. ./completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _gridsift; echo "${COMPREPLY[*]}" """
    done = subprocess.run(
        ["bash", "-c", script, "-", *line.split()], capture_output=True, text=True
    )
    assert done.stdout.split() == [offered]
