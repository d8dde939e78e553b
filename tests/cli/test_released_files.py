"""Files of every released format version open, and give what they gave."""

import hashlib
import json
import shutil
from pathlib import Path

import h5py
import pytest
from faults.stopping import stop_after
from fixtures.released import (
    FIRST_CHECKPOINTS,
    LATER_REGISTERS,
    MODELS,
    RESUMED,
    STOPPED_COMMANDS,
    VERSIONS,
    outputs,
)
from support.tables import read_rows

# Of each released version's files, with their names. Add a line for a new version; change none.
DIGESTS = {
    "checkpoints-1": "e31969b78337bc787624928fb8ec5f497d98d46a31cbff2c779afc324e8fa29c",
    "version-1": "75c1776328599c0077f583c57b5459cd643582af30459ce53cd986e1cabac8e2",
    "version-2": "3225031dcf482b2b62cb9b7fb9ee8c1fbfa63a6efd822a4e43b0d569ca1c815f",
}


@pytest.mark.parametrize("version", [FIRST_CHECKPOINTS, *VERSIONS], ids=lambda folder: folder.name)
def test_the_files_are_those_that_were_released(version):
    content = b"".join(path.name.encode() + path.read_bytes() for path in sorted(version.iterdir()))
    assert hashlib.sha256(content).hexdigest() == DIGESTS[version.name]


def expected(path):
    return json.loads((path.parent / "expected.json").read_text())[path.name]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: f"{model.parent.name}/{model.stem}")
def test_a_model_scores_as_it_did(gridsift, model):
    found, then = outputs(gridsift, model), expected(model)
    assert found["checksum"] == then["checksum"] == gridsift("info", model)["checksum"]
    assert found["values"] == pytest.approx(
        then["values"], rel=1e-3, abs=1e-3 * max(then["values"])
    )


@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)
def test_a_data_set_reads_and_a_checkpoint_resumes(gridsift, version):
    data = version / "meters.h5"
    assert gridsift("info", data)["checksum"] == expected(data)["checksum"]
    for name in ("meters.h5", "boosting.ckpt"):
        shutil.copyfile(version / name, name)
    assert "resuming" in gridsift(*RESUMED)["stderr"]
    with h5py.File(version / "boosting.ckpt") as before, h5py.File("resumed.h5") as after:
        begun = before["work/folds/0/classifier/trees/value"][:]
        trees = after["folds/0/classifier/trees"]
        assert len(begun) > 0 and (trees["value"][: len(begun)] == begun).all()
        assert len(trees["node_count"]) == 100


@pytest.mark.parametrize("version", VERSIONS[1:], ids=lambda version: version.name)
def test_a_data_set_still_holds_its_inspections(gridsift, version):
    gridsift("score", version / "theft-auto.h5", version / "inspected.h5", "-o", "list.csv")
    listed = {row["meter_id"]: row["last_inspection"] for row in read_rows("list.csv")}
    visits = {row["meter_id"]: row["date"] for row in read_rows(version / "inspections.csv")}
    assert {meter: day for meter, day in listed.items() if day} == visits


@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)
def test_a_checkpoint_that_is_stopped_again_gives_the_same_model(probed, version):
    shutil.copyfile(version / "meters.h5", "meters.h5")
    shutil.copyfile(version / "boosting.ckpt", "boosting.ckpt")
    at_once = probed(*RESUMED)
    shutil.copyfile(version / "boosting.ckpt", "run.ckpt")
    stop_after(probed, RESUMED[:-2], saves=1)
    again = probed(*RESUMED[:-1], "run.ckpt")
    assert (again["checksum"], again["metrics"]) == (at_once["checksum"], at_once["metrics"])


@pytest.mark.parametrize("name", STOPPED_COMMANDS)
def test_the_first_releases_other_checkpoints_resume_twice(probed, name):
    for path in (
        VERSIONS[0] / "meters.h5",
        VERSIONS[0] / "house.csv",
        FIRST_CHECKPOINTS / "supply.csv",
    ):
        shutil.copyfile(path, path.name)
    words = [*STOPPED_COMMANDS[name].split(), "-o", "model.h5"]
    shutil.copyfile(FIRST_CHECKPOINTS / name, "run.ckpt")
    at_once = probed(*words, "--checkpoint", "run.ckpt")
    assert "resuming" in at_once["stderr"]
    assert probed("info", "model.h5")["checksum"] == at_once["checksum"]
    shutil.copyfile(FIRST_CHECKPOINTS / name, "run.ckpt")
    stop_after(probed, words, saves=1)
    assert probed(*words, "--checkpoint", "run.ckpt")["checksum"] == at_once["checksum"]


def test_new_files_have_the_latest_version(gridsift):
    gridsift("ingest", VERSIONS[0] / "meters.h5", "-o", "again.h5")
    with h5py.File("again.h5") as file:
        assert file.attrs["format_version"] == len(VERSIONS)


def test_a_data_set_of_registers_joins_a_later_export(gridsift):
    Path("later.csv").write_text(LATER_REGISTERS)
    gridsift("ingest", VERSIONS[1] / "registers.h5", "later.csv", "--cumulative", "-o", "all.csv")
    use = {row["meter_id"]: list(row.values())[-4:] for row in read_rows("all.csv")}
    assert use == {"a": ["3", "7", "5", "6"], "b": ["1", "2", "4", "1"]}


def test_h5py_reads_a_model_as_the_docs_describe():
    with h5py.File(VERSIONS[0] / "theft-auto.h5") as file:
        assert (file.attrs["kind"], file.attrs["format_version"]) == (b"model", 1)
        assert (file["method"].asstr()[0], file["models"][0]) == ("profile+blend", 2)
        assert file["options/trees"].asstr()[0] == "3"
        features = len(file["columns/names"])
        assert file["folds/1/classifier/importance"].shape == (features, 2)
        assert file["folds/1/calibration/slope"][0] > 0
        hashes = file["known_meters/hash"][:]
        assert (hashes[1:] > hashes[:-1]).all() and set(file["known_meters/unseen_by"]) == {0, 1}
