"""Boosting with its defaults, on real theft labels."""

from statistics import mean

import pytest


def auc(gridsift, path, method, seed=1):
    result = gridsift("train", path, "-o", "model.h5", "--method", method, "--seed", seed)
    return result["metrics"]["auc"]


@pytest.mark.heavy
def test_profile_and_gbdt_on_26_days(gridsift, real_data):
    path = real_data / "sgcc" / "sgcc-26day.csv"
    assert mean(auc(gridsift, path, "profile+gbdt", seed) for seed in (1, 2, 3)) >= 0.675
