"""Load disaggregation that is stopped, or given a damaged model."""

import pytest
from support.houses import made_up_house, write_house
from test_checkpoints import stop_midway

SMALL = ["--appliance", "kettle", "--window", 8, "--holdout", 0.02, "--landmarks", 16]


def test_arnn_resumes_on_other_ranks(gridsift):
    write_house("house.csv", made_up_house())
    words = ["nilm", "train", "house.csv", *SMALL, "--windows", 1600, "-o", "model.h5"]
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


@pytest.mark.parametrize("method", ["arnn", "knn", "svr"])
def test_a_damaged_model_is_refused_or_harmless(probed, method):
    write_house("house.csv", made_up_house(400))
    probed("nilm", "train", "house.csv", *SMALL, "--method", method, "--windows", 64, "-o", "m.h5")
    statuses = set()
    for seed in range(12):
        done = probed.run(
            "nilm", "evaluate", "m.h5", "house.csv", env={"GRIDSIFT_DAMAGE": str(seed)}
        )
        assert done.returncode == 0 or done.stderr.count("gridsift: ") == done.returncode == 1
        statuses.add(done.returncode)
    assert 1 in statuses
