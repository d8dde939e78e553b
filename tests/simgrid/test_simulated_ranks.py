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
}


@pytest.fixture(scope="module")
def driver():
    return build(BUILD / "simgrid")


@pytest.mark.parametrize("learner", LEARNERS)
def test_checksum_on_16_simulated_ranks(driver, learner):
    def checksum(launch, rows=12000):
        return fit(launch, learner, rows, 30, f"{LEARNERS[learner]} fit")[0]["checksum"]

    alone = [BUILD / DRIVER]
    assert checksum(simulated(driver, 16)) == checksum(alone) != checksum(alone, rows=11999)
