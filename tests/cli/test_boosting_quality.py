"""Boosting ranks new meters as well as scikit-learn's does."""

import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

sys.path.append(str(Path(__file__).resolve().parents[1] / "peers"))
from harness import synthetic_problem, write_data_set

pytestmark = pytest.mark.heavy


def shortfall(gridsift, x, y, peer, options):
    """Trains both on the first half. Returns by how much our AUC on the second is the lower."""
    half = len(y) // 2
    write_data_set(Path("train.h5"), x[:half], y[:half])
    write_data_set(Path("test.h5"), x[half:], y[half:], prefix="t")
    gridsift("train", "train.h5", "-o", "m.h5", "--holdout", 0, "--validation", 0, *options.split())
    theirs = roc_auc_score(y[half:], peer.fit(x[:half], y[:half]).decision_function(x[half:]))
    return theirs - gridsift("evaluate", "m.h5", "test.h5")["metrics"]["auc"]


def histogram_peer(trees, leaves):
    return HistGradientBoostingClassifier(
        max_iter=trees, max_leaf_nodes=leaves, l2_regularization=2, early_stopping=False
    )


def test_gbdt_with_missing_values(gridsift):
    x, y = synthetic_problem(60_000, 12)
    x[x > 11.5] = np.nan
    options = "--method raw+gbdt --trees 60 --leaves 31 --learning-rate 0.1"
    assert shortfall(gridsift, x, y, histogram_peer(60, 31), options) < 0.002


def test_gbdt_with_one_thief_in_a_thousand(gridsift):
    x, y = synthetic_problem(400_000, 8)
    kept = (y == 0) | (np.arange(len(y)) % 93 == 0)
    options = "--method raw+gbdt --trees 60 --leaves 15 --learning-rate 0.1"
    assert shortfall(gridsift, x[kept], y[kept], histogram_peer(60, 15), options) < 0.01


def test_adaboost(gridsift):
    x, y = synthetic_problem(20_000, 8)
    peer = AdaBoostClassifier(n_estimators=50)
    peer.algorithm = "SAMME"  # not the default before scikit-learn 1.6
    assert abs(shortfall(gridsift, x, y, peer, "--method raw+adaboost --trees 50")) < 0.01
