"""Slope, line loss and alarms, from the side tables."""

import random
import shutil

import pytest
from support.tables import METER, probabilities, read_rows, write_rows

GRID = ["--areas", "areas.csv", "--supply", "supply.csv", "--alarms", "alarms.csv"]
TRAIN = ["train", "meters.csv", "-o", "model.h5", "--method", "xgb-indicators"]


@pytest.fixture(scope="module")
def simulated(module_gridsift):
    more = ["--labels", "labels.csv", "--categories", "categories.csv", "--area-size", 8]
    words = ["--meters", 600, "--days", 84, "--thieves", 0.2, "-o", "meters.csv"]
    module_gridsift("simulate", *words, *GRID, *more)
    path = module_gridsift.folder / "meters.csv"
    write_rows(path, [{k: v for k, v in row.items() if k != "area_key"} for row in read_rows(path)])
    return module_gridsift.folder


@pytest.fixture(autouse=True)
def tables(gridsift, simulated):
    shutil.copytree(simulated, gridsift.folder, dirs_exist_ok=True)


@pytest.mark.parametrize("more", [[], ["--labels", "labels.csv"]])
def test_ranks_row_order_and_repeated_rows_change_nothing(gridsift, more):
    one = gridsift(*TRAIN, *GRID, *more)
    assert one["metrics"]["auc"] > 0.8
    for name in ("meters.csv", "areas.csv", "supply.csv", "labels.csv", "alarms.csv"):
        rows = read_rows(name)
        rows += [] if name == "alarms.csv" else rows[::3]
        random.Random(1).shuffle(rows)
        write_rows(name, rows)
    assert gridsift(*TRAIN, *GRID, *more, ranks=5)["checksum"] == one["checksum"]


def test_line_loss_adds_to_the_slope(gridsift):
    def auc(*grid):
        return gridsift(*TRAIN, "--labels", "labels.csv", "--folds", 3, *grid)["metrics"]["auc"]

    assert auc(*GRID[:4]) > auc() + 0.05


def test_a_profile_model_needs_the_tables_that_it_learned_from(gridsift):
    gridsift(*TRAIN[:-1], "profile+gbdt", "--trees", 10, "--holdout", 0.3, *GRID)
    score = ["score", "model.h5", "meters.csv", "-o", "suspects.csv"]
    for left_out in range(0, len(GRID), 2):
        assert GRID[left_out] in gridsift.refuses(*score, *GRID[:left_out], *GRID[left_out + 2 :])
    gridsift(*score, *GRID)
    assert len(probabilities("suspects.csv")) == 600


def test_each_dated_label_is_a_sample(gridsift):
    rows = read_rows("labels.csv")
    earlier = [{**row, "date": "2014-01-09", "label": 0} for row in rows[:50]]
    write_rows("labels.csv", rows + earlier)
    assert gridsift(*TRAIN, *GRID, "--labels", "labels.csv", ranks=2)["meters"] == 650
    result = gridsift("score", "model.h5", "meters.csv", "-o", "suspects.csv", *GRID)
    assert "judged on 2014-03-18" in result["stderr"]
    assert len(probabilities("suspects.csv")) == 600


def test_other_categories_are_not_trained_on(gridsift):
    words = [*TRAIN, "--categories", "categories.csv"]
    before = gridsift(*words)["checksum"]
    others = {row[METER] for row in read_rows("categories.csv") if row["category"] != "residential"}
    rows = read_rows("meters.csv")
    changed = {f"2014-02-{day:02}": day % 3 for day in range(1, 29)}
    write_rows("meters.csv", [row | changed if row[METER] in others else row for row in rows])
    assert gridsift(*words)["checksum"] == before
    assert gridsift(*words, "--category", "Residential, commercial")["checksum"] != before
    assert "--category" in gridsift.refuses(*words, "--category", "homes")


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("areas.csv", {"area": "elsewhere"}, "meter 'M000000001' disagree"),
        ("supply.csv", {"supplied_kwh": "1"}, "at 2014-01-01"),
    ],
)
def test_conflicting_rows_are_refused(gridsift, name, change, words):
    rows = read_rows(name)
    write_rows(name, [*rows, rows[0] | change])
    message = gridsift.refuses(*TRAIN, *GRID, ranks=3)
    assert name in message and words in message
