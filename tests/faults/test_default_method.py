"""`auto` without --trees: its size, and its folds side by side against one after another."""

from pathlib import Path

import h5py
import pytest
from faults.stopping import EVERY_STEP, stop_after


def test_a_run_stopped_in_its_booster_resumes_on_other_ranks(probed, town):
    words = ["train", town, "--folds", 3, "-o", "model.h5"]
    unbroken = probed(*words)
    stop_after(probed, words, saves=40)
    with h5py.File("run.ckpt") as checkpoint:
        assert 0 < len(checkpoint["work/folds/0/classifier/1/model/curve"]) < 40
    assert probed(*words, *EVERY_STEP[:2], ranks=3)["checksum"] == unbroken["checksum"]
    for ranks in (2, 4):
        assert probed(*words, ranks=ranks)["checksum"] == unbroken["checksum"]
    # Without shared memory, each team is sent a copy of the rows.
    apart = probed(*words, ranks=5, env={"GRIDSIFT_RANKS_A_NODE": "2"})
    assert apart["checksum"] == unbroken["checksum"]


@pytest.mark.heavy
def test_the_largest_default_model_is_under_ten_megabytes(gridsift):
    """Noise lets every tree grow to its limit, and inspections bring every part."""
    tables = ["--inspections", "visits.csv", "--customers", "customers.csv"]
    gridsift("simulate", "--meters", 9000, "--days", 30, "-o", "town.h5", *tables)
    visits = "".join(f"M{i:09d},2014-01-29,{i * i % 7 % 2}\n" for i in range(7000))
    Path("many.csv").write_text("meter_id,date,theft\n" + visits)
    gridsift("train", "town.h5", "--labels", "many.csv", *tables[2:], "-o", "model.h5")
    assert 4e6 < Path("model.h5").stat().st_size < 10e6
