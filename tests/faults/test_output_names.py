"""A slip in an output's name loses nothing."""

import errno
import gzip
import os
import shutil
from pathlib import Path

import h5py
import pytest
from fixtures.released import VERSIONS

TRAIN = "train meters.h5 --method raw+tree --holdout 0.2"
SCORE = "score model.h5 meters.h5"


@pytest.fixture(autouse=True)
def files(gridsift):
    for name in "meters.h5", "other.h5", "own.h5":
        shutil.copyfile(VERSIONS[0] / "meters.h5", name)
    for name in "model.h5", "other-model.h5":
        shutil.copyfile(VERSIONS[0] / "theft-raw+gbdt.h5", name)
    with h5py.File("own.h5", "r+") as own:
        own.attrs.clear()
    Path("exports").mkdir()
    for name in "export.csv", "exports/may.csv":
        Path(name).write_text("meter_id,2014-01-01,2014-01-02\na,1,2\n")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{TRAIN} -o export.csv", "it is a table, and would be replaced by a model"),
        (f"{TRAIN} -o other.h5", "it is a data set"),
        (f"{TRAIN} -o own.h5", "it is a data set"),
        (f"{SCORE} -o other-model.h5", "it is a model, and would be replaced by a table"),
        (f"{SCORE} -o list.csv --report export.csv", "it is a table"),
        ("ingest export.csv -o model.h5", "would be replaced by a data set"),
        ("score model.h5 exports -o exports/list.csv", "part of the folder exports"),
        (f"{SCORE} -o list.xls", ".parquet or .xlsx"),
    ],
)
def test_a_file_of_another_kind_stays(gridsift, command, cause):
    before = contents()
    assert cause in gridsift.refuses(*command.split(), status=2)
    assert contents() == before


def test_older_and_damaged_outputs_are_replaced(gridsift):
    os.truncate("other-model.h5", 5000)
    Path("empty.csv").touch()
    for name in "model.h5", "other-model.h5", "empty.csv":
        assert (
            gridsift(*TRAIN.split(), "-o", name)["checksum"] == gridsift("info", name)["checksum"]
        )


@pytest.mark.parametrize("column", ["theft", "Is Fraud", "是否窃电", "Found"])
def test_a_list_with_the_findings_of_crews_stays(gridsift, column):
    gridsift(*SCORE.split(), "-o", "list.csv")
    header, *rows = Path("list.csv").read_text().splitlines()
    Path("copy.csv").write_text("\n".join([header, *rows]))
    gridsift(*SCORE.split(), "-o", "copy.csv")
    Path("list.csv").write_text("\n".join([f"{header},{column}", *(f"{row},1" for row in rows)]))
    assert "did not write" in gridsift.refuses(*SCORE.split(), "-o", "list.csv", status=2)


@pytest.mark.parametrize(
    "command",
    [
        "export auto.h5 meters.h5 --format features -o",
        "export auto.h5 meters.h5 --format contributions -o",
        "export model.h5 --format xgboost -o",
        f"{SCORE} -o",
        f"{SCORE} -o list.csv --report",
        "nilm apply nilm-house.h5 house.csv -o",
        "nilm apply nilm-knn.h5 house.csv -o",
        "simulate --meters 9 -o made.h5 --supply",
        "simulate --meters 9 -o made.h5 --labels",
    ],
)
def test_an_output_is_known_without_its_extended_attribute(gridsift, command):
    shutil.copyfile(VERSIONS[0] / "theft-auto.h5", "auto.h5")
    for name in "nilm-house.h5", "nilm-knn.h5", "house.csv":
        shutil.copyfile(VERSIONS[1] / name, name)
    gridsift(*command.split(), "first.txt")
    Path("copy.txt").write_bytes(Path("first.txt").read_bytes() + b"stale")
    shutil.move(shutil.copyfile("result.json", "copy.json"), "result.json")
    gridsift(*command.split(), "copy.txt")
    assert Path("copy.txt").read_bytes() == Path("first.txt").read_bytes()


def test_a_command_that_failed_after_its_first_output_can_be_run_again(gridsift, parquet):
    words = [*SCORE.split(), "-o", "list.parquet", "--report"]
    assert "No space left" in gridsift.refuses(*words, "/dev/full")
    try:
        os.getxattr("list.parquet", "user.gridsift.output")
    except OSError as error:
        assert error.errno == errno.ENOTSUP
        pytest.skip("this file system has no extended attributes")
    gridsift(*words, "report.html")


def test_readings_are_replaced_only_by_the_command_that_wrote_them(gridsift):
    gridsift("ingest", "export.csv", "-o", "readings.csv")
    assert "did not write" in gridsift.refuses(*SCORE.split(), "-o", "readings.csv", status=2)


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_table_has_standard_output_to_itself(gridsift, name):
    done = gridsift("simulate", "--meters", 2, "--days", 7, "-o", "made.h5", "--areas", name)
    assert [line[:10] for line in done["stdout"].splitlines()][1:] == ["M000000001", "M000000002"]
    assert "made.h5: 2 meters" in done["stderr"]


def test_text_named_gz_is_gzipped(gridsift):
    gridsift(*SCORE.split(), "-o", "plain.csv")
    gridsift(*SCORE.split(), "-o", "list.csv.gz", "--report", "report.html.gz", ranks=2)
    assert gzip.decompress(Path("list.csv.gz").read_bytes()) == Path("plain.csv").read_bytes()
    assert b"</html>" in gzip.decompress(Path("report.html.gz").read_bytes())


@pytest.mark.parametrize("data", ["export.csv", "meters.h5"])
def test_swapped_arguments_are_told_their_order(gridsift, data):
    assert "the model comes first" in gridsift.refuses("score", data, "model.h5", "-o", "list.csv")


def test_a_truncated_model_is_refused_without_an_abort(gridsift):
    os.truncate("model.h5", 5000)
    done = gridsift.run("info", "model.h5", ranks=2)
    assert done.returncode == 1 and "truncated" in done.stderr and "MPI_ABORT" not in done.stderr
