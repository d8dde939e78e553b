"""A model file gives no meter away, and yet each meter is scored by a fold that did not see it."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from fixtures.released import VERSIONS
from support.households import households
from support.tables import probabilities

FIXED = ("--method", "profile+gbdt", "--trees", 5, "--leaves", 4, "--validation", 0)


def shapes(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, part: found.update({name: getattr(part, "shape", None)}))
    return found


def test_a_model_does_not_grow_with_its_meters(gridsift):
    for count in (2000, 16000):
        gridsift("simulate", "--meters", count, "--days", 30, "-o", "town.h5")
        gridsift("train", "town.h5", *FIXED, "-o", f"{count}.h5")
    assert shapes("2000.h5") == shapes("16000.h5")
    assert b"M0000" not in Path("16000.h5").read_bytes()


def test_thieves_hidden_among_the_honest_keep_their_place(gridsift):
    homes = households(count=1000)
    hidden = [homes.ids[i] for i in range(0, 1000, 50)]
    homes.labels[::50] = 0
    words = ["--trees", 60, "--min-leaf", 1, "-o", "model.h5", "--suspects", "list.csv"]
    gridsift("train", homes.write("homes.csv"), *words)
    assert set(hidden) <= set(list(probabilities("list.csv"))[:105])


@pytest.mark.parametrize("seed", range(1, 5))
def test_five_thieves_reach_all_five_folds(gridsift, seed):
    words = [*FIXED, "--seed", seed, "-o", "model.h5"]
    folds = gridsift("train", households(count=50).write("homes.csv"), *words)["folds"]
    assert all(fold["auc"] is not None for fold in folds)


def test_a_released_model_is_rewritten_without_its_meters(gridsift):
    old, data = VERSIONS[0] / "theft-auto.h5", VERSIONS[0] / "meters.h5"
    gridsift("anonymise", old, "-o", "new.h5")
    assert "known_meters/hash" in shapes(old) and "known_meters" not in shapes("new.h5")
    with h5py.File(old) as file:
        assert file["known_meters/hash"][:1].tobytes() not in Path("new.h5").read_bytes()
    households(days=gridsift("info", data)["steps"], prefix="new").write("homes.csv")
    for model, listing in [(old, "old.csv"), ("new.h5", "new.csv")]:
        gridsift("score", model, "homes.csv", "-o", listing)
    assert probabilities("old.csv") == probabilities("new.csv")
    assert np.ptp(list(probabilities("new.csv").values())) > 0
