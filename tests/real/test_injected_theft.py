"""Accuracy on real load with injected theft, and on real indicators."""

from statistics import mean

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


def test_the_indicator_method_on_its_textbook_table(gridsift, real_data):
    path = real_data / "indicators" / "indicators.csv"
    words = ["train", path, "--method", "xgb-indicators", "-o", "model.h5"]
    runs = [gridsift(*words, "--seed", seed)["metrics"] for seed in range(1, 21)]
    assert mean(run["accuracy"] for run in runs) >= 0.90
    assert mean(run["auc"] for run in runs) >= 0.90
