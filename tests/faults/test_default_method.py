"""`auto` without --trees, which alone has a last booster on all rows."""

import h5py
from faults.stopping import EVERY_STEP, stop_after

FOREST_STEPS_AT_MOST = 10


def test_a_run_stopped_in_the_last_booster_resumes_on_other_ranks(probed, town):
    words = ["train", town, "--holdout", 0.2, "--learning-rate", 0.3, "-o", "model.h5"]
    unbroken = probed(*words)
    with h5py.File("model.h5") as model:
        rounds = [len(model[f"folds/0/classifier/{part}/model/curve"]) for part in range(1, 6)]
    stop_after(probed, words, saves=sum(rounds[:4]) + FOREST_STEPS_AT_MOST)
    with h5py.File("run.ckpt") as checkpoint:
        assert 0 < len(checkpoint["work/folds/0/classifier/5/model/curve"]) < rounds[4]
    resumed = probed(*words, *EVERY_STEP[:2], ranks=3)
    assert resumed["checksum"] == unbroken["checksum"] == probed(*words, ranks=2)["checksum"]
