"""A made-up file with the shape and quirks of the full SGCC set needs no option."""

from datetime import date, timedelta

import numpy as np
import pytest

DAYS = [date(2014, 1, 1) + timedelta(day) for day in range(1035)]
ABSENT = date(2016, 9, 18)
LARGEST = 800_003


def write_like_sgcc(path, meters):
    """Dates in text order, one day absent, a quarter of the cells empty, and absurd values."""
    rng = np.random.default_rng(1)
    columns = sorted((f"{day:%Y/%-m/%-d}", day.year) for day in DAYS if day != ABSENT)
    gap_chance = np.array([0.33 if year < 2016 else 0.03 for _, year in columns])
    spelled = np.array(["", str(LARGEST), *(f"{i / 100:g}" for i in range(20000))], object)
    thieves, missing = round(meters * 0.085), meters
    with open(path, "w", newline="\r\n") as file:
        print("CONS_NO,FLAG", *(name for name, _ in columns), sep=",", file=file)
        for i in range(meters):
            cells = 2 + rng.integers(0, rng.integers(1, 2000), len(columns))
            cells[0] = 1 if i % 500 == 0 else cells[0]
            gaps = rng.random(len(columns)) < gap_chance * (1.3 if i < thieves else 1)
            cells[gaps | (i % 997 == 1)] = 0
            missing += np.count_nonzero(cells == 0)
            print(
                rng.bytes(16).hex().upper(),
                int(i < thieves),
                ",".join(spelled[cells]),
                sep=",",
                file=file,
            )
    return {"meters": meters, "steps": len(DAYS), "thieves": thieves, "missing": missing}


@pytest.mark.parametrize("meters", [300, pytest.param(42_372, marks=pytest.mark.heavy)])
def test_it_trains_with_no_option(gridsift, tmp_path, meters):
    expected = write_like_sgcc(tmp_path / "data.csv", meters)
    result = gridsift("train", "data.csv", "-o", "model.h5")
    (tmp_path / "data.csv").unlink()
    assert {key: result[key] for key in expected} == expected
    # Only their gaps set the thieves apart, so the gaps must have reached the model.
    assert result["metrics"]["auc"] > 0.9
