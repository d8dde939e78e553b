"""Sixteen simulated ranks learn what one real rank does."""

import os
import shutil
from pathlib import Path

import pytest
from simulation import DRIVER, build, fit, simulated

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not shutil.which("smpicc"), reason="SimGrid is not installed"),
]

BUILD = Path(os.environ["GRIDSIFT"]).resolve().parent
LEARNERS = {
    "gbdt": "trees 10 leaves 31 row-sample 0.8",
    "xgb": "trees 10 goss-top 0.2",
    "adaboost": "trees 10",
    "rf": "trees 20",
    "blend": "trees 4 folds 3",
    "mlp": "epochs 1 batch 2048",
}


@pytest.fixture(scope="module")
def driver():
    return build(BUILD / "simgrid")


@pytest.mark.parametrize("learner", LEARNERS)
def test_checksum_on_16_simulated_ranks(driver, learner):
    def checksum(launch, rows=12000):
        return fit(launch, learner, rows, 30, f"{LEARNERS[learner]} fit")[0]["checksum"]

    alone = [BUILD / DRIVER]
    assert (
        checksum(simulated(driver, 16, ranks_a_node=8))
        == checksum(alone)
        != checksum(alone, rows=11999)
    )


def test_a_node_sends_no_more_for_having_more_ranks(driver):
    def bytes_a_tree(ranks_a_node):
        launch = simulated(driver, 2 * ranks_a_node, ranks_a_node)
        words = "leaves 31 feature-sample 1 trees 1 fit fit trees 3 fit"
        first, second, third = (one["link_bytes"] for one in fit(launch, "gbdt", 40000, 16, words))
        return ((third - second) - (second - first)) / 2

    assert 100_000 < bytes_a_tree(16) < 1.2 * bytes_a_tree(1)
