"""Features have the same bits whichever vector code computes them."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(("days", "steps_a_day"), [(450, 1), (40, 24), (30, 96), (1, 48)])
def test_plain_code_gives_the_same_features(gridsift, days, steps_a_day):
    town = ["--meters", 200, "--days", days, "--steps-a-day", steps_a_day]
    gridsift("simulate", *town, "-o", "town.h5")
    gridsift("train", "town.h5", "--method", "profile+gbdt", "--trees", 2, "-o", "model.h5")
    for level in ("avx2", "plain"):
        words = ["model.h5", "town.h5", "--format", "features", "-o", f"{level}.csv"]
        gridsift("export", *words, env={"GRIDSIFT_SIMD": level})
    assert Path("avx2.csv").read_bytes() == Path("plain.csv").read_bytes()
