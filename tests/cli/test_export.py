"""export: XGBoost's JSON, the classifier's inputs, and its contributions."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.households import households
from support.tables import METER, probabilities, read_rows


@pytest.fixture(scope="module")
def homes(module_gridsift):
    made = households(days=40)
    rng = np.random.default_rng(0)
    made.labels ^= rng.random(400) < 0.1
    made.readings[rng.random(made.readings.shape) < 0.1 + 0.2 * made.labels[:, None]] = np.nan
    return made.write(module_gridsift.folder / "homes.csv")


def train(gridsift, homes, method, *options):
    gridsift("train", homes, "-o", "model.h5", "--method", method, "--trees", 15, *options)


def export_table(gridsift, homes, what, *options, **how):
    """Returns the IDs, the other columns' names, and their values."""
    gridsift("export", "model.h5", homes, "--format", what, "-o", f"{what}.csv", *options, **how)
    rows = read_rows(f"{what}.csv")
    values = [[cell or "nan" for cell in list(row.values())[1:]] for row in rows]
    return [row[METER] for row in rows], list(rows[0])[1:], np.array(values, np.float32)


def walk(tree, features):
    """By XGBoost's rules: left below the condition, and a leaf's value in its place."""
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    condition = np.array(tree["split_conditions"], np.float32)
    node = np.zeros(len(features), int)
    while (inner := left[node] >= 0).any():
        value = features[np.arange(len(node)), np.array(tree["split_indices"])[node]]
        goes_left = np.where(
            np.isnan(value), np.array(tree["default_left"])[node], value < condition[node]
        )
        node = np.where(inner, np.where(goes_left, left[node], right[node]), node)
    return condition[node]


@pytest.mark.parametrize("method", ["profile+gbdt", "raw+xgb", "pca+gbdt", "raw+adaboost"])
def test_the_exported_trees_give_our_log_odds(gridsift, homes, method):
    train(gridsift, homes, method, "--folds", 2)
    gridsift("export", "model.h5", "--format", "xgboost", "-o", "model.json", "--fold", 2)
    learner = json.loads(Path("model.json").read_text())["learner"]
    ids, names, features = export_table(gridsift, homes, "features", "--fold", 2)
    _, columns, parts = export_table(gridsift, homes, "contributions", "--fold", 2)
    assert columns == ["log_odds", *names, "bias"]
    assert learner["attributes"]["inputs"].split(",") == names
    margin = sum(walk(tree, features) for tree in learner["gradient_booster"]["model"]["trees"])
    assert margin == pytest.approx(parts[:, 0], abs=1e-6) and len(set(margin)) > 2

    # The second model scores its own half of the meters.
    gridsift("score", "model.h5", homes, "-o", "list.csv", "--top", 0)
    slope, intercept = (
        float(learner["attributes"][f"calibration_{name}"]) for name in ["slope", "intercept"]
    )
    listed = np.array([probabilities("list.csv")[meter] for meter in ids])
    matches = np.isclose(1 / (1 + np.exp(-slope * margin - intercept)), listed, rtol=1e-5, atol=0)
    assert matches.sum() == pytest.approx(200, abs=20)


@pytest.mark.parametrize("method", ["profile+gbdt", "profile+extra-trees", "auto"])
def test_contributions_add_up_to_the_log_odds(gridsift, homes, method):
    train(gridsift, homes, method, "--holdout", 0)
    _, _, parts = export_table(gridsift, homes, "contributions")
    assert parts[:, 1:].sum(axis=1) == pytest.approx(parts[:, 0], abs=1e-3)
    assert parts[:, 0].std() > 0.1 and len(set(parts[:, -1])) == 1
    alone = Path("contributions.csv").read_bytes()
    export_table(gridsift, homes, "contributions", ranks=3)
    assert Path("contributions.csv").read_bytes() == alone


def test_raw_features_are_the_readings(gridsift, homes):
    train(gridsift, homes, "raw+tree", "--holdout", 0)
    ids, dates, features = export_table(gridsift, homes, "features")
    given = {row[METER]: [row[date] or "nan" for date in dates] for row in read_rows(homes)}
    np.testing.assert_array_equal(features, np.array([given[id] for id in ids], np.float32))


@pytest.mark.parametrize(
    ("method", "what", "name"),
    [
        ("auto", "xgboost", "blend"),
        ("raw+rf", "xgboost", "rf"),
        ("raw+mlp", "contributions", "mlp"),
    ],
)
def test_other_models_are_refused_by_name(gridsift, homes, method, what, name):
    train(gridsift, homes, method, "--holdout", 0, "--epochs", 1)
    inputs = [homes] * (what != "xgboost")
    message = gridsift.refuses("export", "model.h5", *inputs, "--format", what, "-o", "out")
    assert f"is {name}," in message and "+gbdt" in message and not Path("out").exists()


def test_wrong_usage_names_the_remedy(gridsift, homes):
    train(gridsift, homes, "raw+gbdt", "--folds", 2)
    for words, remedy in [
        ([], "--format"),
        (["--format", "features"], "INPUT"),
        ([homes, "--format", "xgboost"], "alone"),
        (["--format", "xgboost", "--fold", 3], "at most 2"),
    ]:
        assert remedy in gridsift.refuses("export", "model.h5", *words, "-o", "out", status=2)
