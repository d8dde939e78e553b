"""Boosting on the textbook's 291 rows of indicators, against scikit-learn's.

The sum of the three indicators is as good as any model, so the table as it is cannot tell a learner
from the `level` baseline. Here the first one counts downwards, which matters only to that sum.
"""

from statistics import mean

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from support.houses import write_columns

SEEDS = range(1, 6)


@pytest.fixture
def table(gridsift, real_data):
    rows = np.loadtxt(real_data / "indicators" / "indicators.csv", delimiter=",", skiprows=1)
    rows[:, 0] = rows[:, 0].max() - rows[:, 0]
    names = ["trend", "line_loss", "alarms", "label"]
    write_columns("table.csv", dict(zip(names, rows.T.astype(int), strict=True)))
    return rows[:, :3], rows[:, 3]


def peer_auc(features, labels, seed):
    peer = GradientBoostingClassifier(n_estimators=50, random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    scores = cross_val_predict(peer, features, labels, cv=folds, method="predict_proba")
    return roc_auc_score(labels, scores[:, 1])


def test_boosting_is_near_its_peer_and_far_above_the_baseline(gridsift, table):
    def auc(method):
        words = ["train", "table.csv", "--method", method, "--folds", 5, "-o", "model.h5"]
        return mean(gridsift(*words, "--seed", seed)["metrics"]["auc"] for seed in SEEDS)

    peer, baseline = mean(peer_auc(*table, seed) for seed in SEEDS), auc("raw+level")
    for method in "raw+gbdt", "raw+xgb", "raw+adaboost", "xgb-indicators":
        assert auc(method) > max(peer - 0.02, baseline + 0.15), method
