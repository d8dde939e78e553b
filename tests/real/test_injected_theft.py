"""Accuracy on real load with injected theft."""

import pytest

pytestmark = pytest.mark.heavy


def auc_on_injected(gridsift, *source):
    gridsift("inject", *source, "-o", "tampered.h5")
    result = gridsift("train", "tampered.h5", "--method", "profile+gbdt", "-o", "model.h5")
    return result["metrics"]["auc"]


def test_swiss_household_days(gridsift, real_data):
    path = real_data / "swiss" / "swiss-15min.csv.gz"
    assert auc_on_injected(gridsift, path, "--step", "30min") >= 0.90


def test_london_from_an_onset(gridsift, real_data):
    columns = ["--value-column", "energy_sum", "--count-column", "energy_count"]
    assert auc_on_injected(gridsift, real_data / "london" / "daily", *columns) >= 0.90
