"""The main job on real theft labels."""

import random

import pytest
from sklearn.metrics import roc_auc_score
from support.tables import labels_and_scores, read_rows, write_rows

pytestmark = pytest.mark.heavy


@pytest.fixture
def sgcc(real_data):
    return real_data / "sgcc" / "sgcc-26day.csv"


def test_shuffled_labels_leave_nothing_to_find(gridsift, sgcc):
    rows = read_rows(sgcc)
    labels = [row["FLAG"] for row in rows]
    random.Random(1).shuffle(labels)
    rows = [{**row, "FLAG": label} for row, label in zip(rows, labels, strict=True)]
    write_rows("shuffled.csv", rows)
    gridsift("train", "shuffled.csv", "--method", "profile+gbdt", "-o", "model.h5", ranks=2)
    gridsift("score", "model.h5", "shuffled.csv", "-o", "suspects.csv", ranks=3)
    auc = roc_auc_score(*labels_and_scores(rows, "suspects.csv", "CONS_NO", "FLAG"))
    assert auc == pytest.approx(0.5, abs=0.025)
