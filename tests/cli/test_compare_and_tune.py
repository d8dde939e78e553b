import pytest
from support.tables import read_rows

QUICK = ["--trees", 15, "--learning-rate", 0.2, "--folds", 3]
GRID = ["--grid", "leaves=2,15", "--grid", "learning-rate=0.001,0.2"]
TUNE = ["--method", "profile+gbdt", "--trees", 10, "--folds", 2, *GRID]


def figures(result, rows):
    return [{**row, "seconds": 0, "peak_rank_bytes": 0} for row in result[rows]]


def test_compare_gives_the_figures_of_train(gridsift, town):
    methods = ["profile+gbdt", "pca+rf", "pca+tree", "raw+xgb:depth=1"]
    words = ["compare", town, "--methods", ",".join(methods), *QUICK]
    compared = gridsift(*words, "-o", "table.csv", ranks=3)
    rows = compared["methods"]
    assert [row["method"] for row in rows] == [*methods, "mean use (no model)"]
    for row in rows[:3]:
        trained = gridsift("train", town, "--method", row["method"], *QUICK, "-o", "m.h5", ranks=3)
        assert row["metrics"] == trained["metrics"]
    best = max(row["metrics"]["auc"] for row in rows)
    for row, line in zip(rows, read_rows("table.csv"), strict=True):
        low, high = row["intervals"]["auc"]
        assert low < row["metrics"]["auc"] < high
        assert row["auc_less_best"]["value"] == pytest.approx(row["metrics"]["auc"] - best)
        assert float(line["auc_low"]) == pytest.approx(low, abs=1e-6)
    assert rows[-1]["auc_less_best"]["interval"][1] < 0


def test_paired_intervals_are_narrow_for_like_methods(gridsift, town):
    words = ["compare", town, "--methods", "profile+gbdt,profile+gbdt:trees=14", *QUICK]
    compared = gridsift(*words)
    assert figures(compared, "methods") == figures(gridsift(*words, ranks=2), "methods")
    for row in compared["methods"][:2]:
        low, high = row["intervals"]["auc"]
        paired_low, paired_high = row["auc_less_best"]["interval"]
        assert paired_high - paired_low < (high - low) / 2


def test_compare_varies_the_share_trained_on(gridsift, town):
    words = ["--methods", "profile+gbdt", "--shares", "0.05,1", *QUICK]
    few, all_meters, _ = gridsift("compare", town, *words)["methods"]
    assert (few["train_share"], all_meters["train_share"]) == (0.05, 1)
    assert few["metrics"]["auc"] < all_meters["metrics"]["auc"]


@pytest.mark.parametrize(
    ("paper", "tables"), [("ssae-hddf", 4), ("cnn-lg", 1), ("xgb-indicators", 2)]
)
def test_each_paper_has_its_tables(gridsift, paper, tables):
    gridsift("simulate", "--meters", 300, "--days", 42, "-o", "hamlet.h5")
    rows = gridsift("compare", "hamlet.h5", "--paper", paper, "--trees", 4, "--epochs", 1)[
        "methods"
    ]
    assert len({row["table"] for row in rows}) == tables
    assert all(0 < row["metrics"]["auc"] <= 1 for row in rows)


def test_a_wrong_method_is_refused_before_any_work(gridsift):
    message = gridsift.refuses("compare", "absent.csv", "--methods", "auto,nonsense", status=2)
    assert "'nonsense' is not a method" in message


def test_tune_chooses_the_same_on_any_groups_of_ranks(gridsift, town):
    alone = gridsift("tune", town, *TUNE, "-o", "best.h5")
    assert len(alone["candidates"]) == 4
    assert alone["best"]["metrics"]["auc"] == max(c["metrics"]["auc"] for c in alone["candidates"])
    curve = alone["candidates"][-1]["curve"]
    assert curve[-1]["round"] == 10 and curve[-1]["validation_loss"] < curve[0]["validation_loss"]
    for groups in (["--groups", 2], []):
        together = gridsift("tune", town, *TUNE, *groups, ranks=3)
        assert f"on {2 if groups else 3} group" in together["stderr"]
        assert figures(together, "candidates") == figures(alone, "candidates")
    chosen = [f"--{name}={value}" for name, value in alone["best"]["options"].items()]
    trained = gridsift("train", town, *TUNE[:4], *chosen, "--holdout", 0.2, "-o", "model.h5")
    assert trained["metrics"] == alone["metrics"]
    folded = gridsift("train", town, *TUNE[:6], *chosen, "-o", "model.h5")
    assert gridsift("info", "best.h5")["checksum"] == alone["checksum"] == folded["checksum"]


def test_tune_refuses_what_it_cannot_vary(gridsift, town):
    assert "--colour" in gridsift.refuses("tune", town, "--grid", "colour=1,2", status=2)
    assert "one split" in gridsift.refuses("tune", town, "--grid", "folds=2,3", status=2)
