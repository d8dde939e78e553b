"""The main job: the same model however it is run, and no meter scored by a model that saw it."""

import random
from pathlib import Path

import pytest
from sklearn import metrics
from support.tables import LABEL, METER, labels_and_scores, probabilities, read_rows, write_rows

QUICK = ["--method", "profile+gbdt", "--trees", 20, "--learning-rate", 0.2, "--row-sample", 0.7]


@pytest.fixture(scope="module")
def reference(module_gridsift, town):
    trained = module_gridsift("train", town, *QUICK, "-o", "model.h5")
    module_gridsift("score", "model.h5", town, "-o", "suspects.csv")
    folder = module_gridsift.folder
    return {**trained, "model": folder / "model.h5", "suspects": folder / "suspects.csv"}


@pytest.mark.parametrize("ranks", [2, 3, 5, 7])
def test_ranks_and_row_order_change_nothing(gridsift, town, reference, ranks):
    rows = read_rows(town)
    random.Random(ranks).shuffle(rows)
    if ranks == 3:
        rows.sort(key=lambda row: row[LABEL])
    write_rows("moved.csv", rows)
    trained = gridsift("train", "moved.csv", *QUICK, "-o", "model.h5", ranks=ranks)
    gridsift("score", "model.h5", "moved.csv", "-o", "suspects.csv", ranks=ranks)
    assert trained["ranks"] == ranks
    assert (trained["checksum"], trained["metrics"]) == (
        reference["checksum"],
        reference["metrics"],
    )
    assert Path("suspects.csv").read_bytes() == reference["suspects"].read_bytes()


def test_the_seed_changes_the_model(gridsift, town, reference):
    other = gridsift("train", town, *QUICK, "--seed", 2, "-o", "model.h5")
    assert other["checksum"] != reference["checksum"]


def test_three_meters_on_four_ranks(gridsift, town):
    rows = read_rows(town)[:3]
    for row, label in zip(rows, "010", strict=True):
        row[LABEL] = label
    words = ["train", write_rows("three.csv", rows), "--holdout", 0, "-o", "model.h5"]
    assert gridsift(*words, ranks=4)["checksum"] == gridsift(*words)["checksum"]
    gridsift("score", "model.h5", "three.csv", "-o", "suspects.csv", ranks=4)
    assert len(probabilities("suspects.csv")) == 3


def test_the_json_object_has_the_documented_keys(reference, town):
    rows = read_rows(town)
    assert (reference["meters"], reference["steps"]) == (len(rows), 60)
    assert reference["thieves"] == sum(row[LABEL] == "1" for row in rows)
    dates = [name for name in rows[0] if name[0].isdigit()]
    assert reference["missing"] == sum(row[date] == "" for row in rows for date in dates)
    assert {"read", "features", "fit", "communication", "write", "total"} <= {*reference["seconds"]}
    assert (reference["options"]["trees"], reference["options"]["folds"]) == (20, 5)
    assert reference["peak_rank_bytes"] > 0
    assert (reference["bytes_sent"], reference["collectives"]) == (0, 0)
    fold_aucs = [fold["auc"] for fold in reference["folds"]]
    assert min(fold_aucs) < reference["metrics"]["auc"] < max(fold_aucs)


def test_figures_equal_scikit_learns_on_tied_scores(gridsift, town):
    gridsift("train", town, *QUICK, "--trees", 2, "--leaves", 3, "-o", "model.h5")
    gridsift("score", "model.h5", town, "-o", "suspects.csv")
    ours = gridsift("evaluate", "model.h5", town, ranks=3)["metrics"]
    labels, scores = labels_and_scores(read_rows(town), "suspects.csv")
    assert len(set(scores)) < 50
    assert ours["auc"] == pytest.approx(metrics.roc_auc_score(labels, scores), abs=1e-9)
    assert ours["average_precision"] == pytest.approx(
        metrics.average_precision_score(labels, scores)
    )


def test_probabilities_add_up_to_the_thieves(town, reference):
    labels, scores = labels_and_scores(read_rows(town), reference["suspects"])
    assert sum(scores) == pytest.approx(sum(labels), rel=0.15)


@pytest.mark.parametrize("split", [["--folds", 5], ["--holdout", 0.3]])
def test_oversampling_does_not_inflate_probabilities(gridsift, town, split):
    gridsift(
        "train", town, *QUICK, *split, "--oversample", 1, "--validation", 0.3, "-o", "model.h5"
    )
    rows = read_rows(town)
    write_rows("new.csv", [{**row, METER: "new" + row[METER]} for row in rows])
    gridsift("score", "model.h5", "new.csv", "-o", "suspects.csv")
    labels, scores = labels_and_scores(read_rows("new.csv"), "suspects.csv")
    assert sum(scores) == pytest.approx(sum(labels), rel=0.4)


def test_known_meters_are_scored_by_the_model_that_did_not_see_them(gridsift, town):
    rows = read_rows(town)
    coin = random.Random(1)
    for row in rows:
        row[LABEL] = int(coin.random() < 0.3)
    write_rows("known.csv", rows)
    write_rows("renamed.csv", [{**row, METER: "new" + row[METER]} for row in rows])
    memorise = ["--validation", 0, "--leaves", 63, "--min-leaf", 2, "--learning-rate", 0.5]
    gridsift("train", "known.csv", *QUICK, *memorise, "-o", "model.h5")
    assert gridsift("evaluate", "model.h5", "known.csv")["metrics"]["auc"] == pytest.approx(
        0.5, abs=0.06
    )
    # Under other names the same meters get the mean of all models, four of which know the answer.
    assert gridsift("evaluate", "model.h5", "renamed.csv")["metrics"]["auc"] > 0.9


def test_held_out_meters_play_no_part_in_the_model(gridsift, town):
    words = [*QUICK, "--holdout", 0.25, "-o", "model.h5"]
    trained = gridsift("train", town, *words)
    evaluated = gridsift("evaluate", "model.h5", town)
    assert evaluated["metrics"] == trained["metrics"]
    rows = read_rows(town)
    first_day = next(name for name in rows[0] if name[0].isdigit())
    unchanged = 0
    for victim in range(16):
        changed = [dict(row) for row in rows]
        changed[victim].update(
            {name: 99 for name in rows[0] if name >= first_day and name[0].isdigit()}
        )
        result = gridsift("train", write_rows("changed.csv", changed), *words)
        unchanged += result["checksum"] == trained["checksum"]
    assert 0 < unchanged < 12


def test_unlabelled_meters_are_scored_and_not_trained_on(gridsift, town, reference):
    rows = read_rows(town)
    extra = [{**row, METER: "new" + row[METER], LABEL: ""} for row in rows[:200]]
    write_rows("more.csv", rows + extra)
    trained = gridsift("train", "more.csv", *QUICK, "-o", "model.h5")
    assert (trained["checksum"], trained["unlabelled"]) == (reference["checksum"], 200)
    gridsift("score", "model.h5", "more.csv", "-o", "suspects.csv")
    assert len(read_rows("suspects.csv")) == len(rows) + 200


def test_a_model_holds_no_meter_id(town, reference):
    stored = reference["model"].read_bytes()
    assert not any(row[METER].encode() in stored for row in read_rows(town)[:200])


def test_info_describes_a_model(gridsift, reference):
    described = gridsift("info", reference["model"], ranks=2)
    assert (described["checksum"], described["method"]) == (reference["checksum"], "profile+gbdt")
    assert described["metrics"]["auc"] == pytest.approx(reference["metrics"]["auc"])


def test_a_lone_model_can_be_calibrated_without_validation_meters(gridsift, town):
    words = [*QUICK, "--trees", 1, "--holdout", 0.3, "--validation", 0, "-o", "model.h5"]
    plain = gridsift("train", town, *words)["metrics"]
    calibrated = gridsift("train", town, *words, "--calibration-folds", 3, ranks=2)["metrics"]
    assert calibrated["auc"] == pytest.approx(plain["auc"], abs=0.03)
    assert calibrated["recall"] > plain["recall"]


def test_the_users_options_override_a_presets(gridsift, town):
    words = ["--method", "xgb-indicators", "--trees", 3, "--folds", 2, "-o", "model.h5"]
    options = gridsift("train", town, *words)["options"]
    assert (options["trees"], options["depth"], options["folds"]) == (3, 5, 2)
    assert "holdout" not in options
