"""The networks' accuracy, with their default settings."""

import pytest

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize(
    ("method", "least"), [("cnn+softmax", 0.655), ("cnn+gbdt", 0.655), ("ssae+softmax", 0.62)]
)
def test_real_thieves(gridsift, real_data, method, least):
    sgcc = real_data / "sgcc" / "sgcc-26day.csv"
    assert gridsift("train", sgcc, "--method", method, "-o", "model.h5")["metrics"]["auc"] >= least


def test_six_attacks_on_real_days(gridsift, real_data):
    swiss = real_data / "swiss" / "swiss-15min.csv.gz"
    gridsift("inject", swiss, "--step", "30min", "--by", "day", "-o", "days.h5")
    trained = gridsift("train", "days.h5", "--method", "cnn+gbdt", "-o", "model.h5")
    assert trained["metrics"]["auc"] >= 0.87
