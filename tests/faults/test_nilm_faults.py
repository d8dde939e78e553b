"""Load disaggregation that is stopped, and resumes."""

import pytest
from faults.stopping import stop_midway
from support.houses import made_up_house, write_house

SMALL = ["--appliance", "kettle", "--window", 8, "--holdout", 0.02, "--landmarks", 16]


@pytest.mark.parametrize("named", [SMALL[:2], ["--appliances", "kettle,washer"]])
def test_arnn_resumes_on_other_ranks(gridsift, named):
    write_house("house.csv", made_up_house())
    words = ["nilm", "train", "house.csv", *named, *SMALL[2:], "--windows", 1600, "-o", "model.h5"]
    stop_midway(gridsift, words, ranks=2, saves=2)
    resuming = [*words, "--checkpoint", "run.ckpt"]
    assert "--augment was" in gridsift.refuses(*resuming, "--augment", 0.01)
    assert "the data's checksum was" in gridsift.refuses(*resuming, "--most-watts", 3000)
    resumed, unbroken = gridsift(*resuming, ranks=3), gridsift(*words)
    assert "resuming from run.ckpt" in resumed["stderr"]
    assert (resumed["checksum"], resumed["metrics"]) == (unbroken["checksum"], unbroken["metrics"])


def test_compare_resumes(gridsift):
    write_house("house.csv", made_up_house(3000))
    words = ["nilm", "compare", "house.csv", *SMALL, "--methods", "knn,svr,dae", "--windows", 3000]
    stop_midway(gridsift, words)
    resumed, unbroken = gridsift(*words, "--checkpoint", "run.ckpt"), gridsift(*words)
    assert [r["metrics"] for r in resumed["methods"]] == [r["metrics"] for r in unbroken["methods"]]
