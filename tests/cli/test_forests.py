"""Forests and cascades through the program."""

import h5py
import numpy as np
import pytest

CLASSIFIERS = ["tree", "rf", "extra-trees", "df", "hddf"]


@pytest.fixture(scope="module")
def meters(module_gridsift):
    module_gridsift("simulate", "--meters", 400, "--days", 60, "-o", "meters.h5")
    return module_gridsift.folder / "meters.h5"


def write_meters(path, readings, thieves):
    with h5py.File(path, "w") as file:
        file["readings"] = readings.astype(np.float32)
        file["readings"].attrs.update(start="2014-01-01", step_seconds=86400)
        file["meter_id"] = np.array([f"m{i}" for i in range(len(readings))], dtype="S")
        file["label"] = (np.arange(len(readings)) < thieves).astype(np.int8)
    return path


@pytest.mark.parametrize("method", ["profile+rf", "profile+hddf", "ssae-hddf"])
def test_any_ranks_give_one_checksum(gridsift, meters, method):
    words = ["train", meters, "-o", "model.h5", "--method", method, "--holdout", 0.2]
    words += ["--trees", 8, "--epochs", 2]
    assert len({gridsift(*words, ranks=ranks)["checksum"] for ranks in (1, 2, 3, 5)}) == 1


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_constant_readings_give_a_model_that_ranks_nobody(gridsift, classifier):
    data = write_meters("flat.h5", np.ones((200, 20)), thieves=30)
    words = ["--method", f"raw+{classifier}", "--holdout", 0.2, "--trees", 8]
    assert gridsift("train", data, "-o", "model.h5", *words)["metrics"]["auc"] == 0.5


@pytest.mark.parametrize("classifier", ["rf", "hddf"])
def test_trees_may_be_roots_alone(gridsift, meters, classifier):
    words = ["--method", f"profile+{classifier}", "--min-leaf", 1000, "--trees", 4]
    trained = gridsift("train", meters, "-o", "model.h5", *words)
    assert {fold["auc"] for fold in trained["folds"]} == {0.5} and trained["like_chance"]


def test_fewer_thieves_than_folds_get_a_message(gridsift):
    data = write_meters("few.h5", np.random.default_rng(1).random((100, 20)), thieves=3)
    words = ["train", data, "-o", "model.h5", "--method", "raw+hddf", "--trees", 4]
    assert "folds" in gridsift.refuses(*words)
    assert gridsift(*words, "--folds", 3)["thieves"] == 3


def test_windows_must_fit_the_series(gridsift, meters):
    words = ["train", meters, "-o", "model.h5", "--method", "raw+df", "--scan-windows"]
    assert "longer than the 60" in gridsift.refuses(*words, "7,61", status=2)
    assert "2 windows" in gridsift.refuses(*words, "7,14", "--scan-strides", "1,2,3", status=2)
