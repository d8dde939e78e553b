"""The commands of load disaggregation, on a made-up house."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from support.houses import made_up_house, write_columns, write_house
from support.tables import read_rows

SMALL = ["--appliance", "kettle", "--window", 16, "--stride", 8]
ARNN = [*SMALL, "--windows", 1500]
METHODS = ["knn", "dae", "rf", "xgb", "svr", "lstm", "seq2seq", "seq2point", "arnn"]
HOUSE = made_up_house()


@pytest.fixture(scope="module")
def trained(module_gridsift):
    house = write_house(module_gridsift.folder / "house.csv", HOUSE)
    model = module_gridsift.folder / "model.h5"
    result = module_gridsift("nilm", "train", house, *ARNN, "-o", model)
    return {**result, "house": house, "model": model}


def estimate(gridsift, trained, house, *words, ranks=1):
    gridsift("nilm", "apply", trained["model"], house, "-o", "power.csv", *words, ranks=ranks)
    return read_rows("power.csv")


def test_arnn_learns_and_is_tested_on_the_last_fifth(trained):
    assert trained["scored_steps"] == 4000
    assert trained["zero_metrics"]["mae"] == pytest.approx(HOUSE.kettle[16_000:].mean())
    assert trained["metrics"]["mae"] < trained["zero_metrics"]["mae"] / 4
    assert trained["metrics"]["f1"] > 0.7 and trained["zero_metrics"]["f1"] == 0


@pytest.mark.parametrize(
    ("method", "counts"), [("arnn", (1, 2, 3)), ("xgb", (1, 3)), ("rf", (1, 2))]
)
def test_any_rank_count_gives_one_model(gridsift, trained, method, counts):
    other = write_house("other.csv", made_up_house(3000, seed=2))
    words = ["nilm", "train", trained["house"], other, *SMALL, "--method", method, "--trees", 5]
    words += ["--windows", 200, "--validation", 0.01, "--holdout", 0.02, "-o", "model.h5"]
    results = [gridsift(*words, ranks=ranks) for ranks in counts]
    for result in results[1:]:
        for key in ("checksum", "metrics", "validation_metrics"):
            assert result[key] == results[0][key]


def test_svr_agrees_within_rounding_on_any_rank_count(gridsift, trained):
    words = ["nilm", "train", trained["house"], *SMALL, "--method", "svr", "--landmarks", 32]
    one, three = (gridsift(*words, "--windows", 500, "-o", "m.h5", ranks=n) for n in (1, 3))
    assert one["metrics"]["f1"] > 0.7
    assert three["metrics"] == pytest.approx(one["metrics"], rel=1e-4)


def test_the_order_of_the_houses_has_no_say(gridsift, trained):
    houses = [trained["house"], write_house("other.csv", made_up_house(3000, seed=2))]
    words = [*SMALL, "--method", "knn", "--windows", 200, "--holdout", 0.02, "-o", "model.h5"]
    forth, back = (gridsift("nilm", "train", *paths, *words) for paths in (houses, houses[::-1]))
    assert (forth["checksum"], forth["metrics"]) == (back["checksum"], back["metrics"])


def test_evaluate_leaves_out_the_training_time(gridsift, trained):
    words = ["nilm", "evaluate", trained["model"]]
    later = gridsift(*words, write_house("renamed.csv", HOUSE[15_000:]), ranks=2)
    assert (later["trained_steps"], later["scored_steps"]) == (1000, 4000)
    assert later["metrics"] == trained["metrics"]
    earlier = gridsift(*words, write_house("earlier.csv", HOUSE[100:1100]))
    assert earlier["trained_steps"] == earlier["scored_steps"] == 1000
    assert "TRAINED ON" in earlier["stdout"]
    assert (
        gridsift(*words, write_house("new.csv", made_up_house(1000, seed=2)))["trained_steps"] == 0
    )


def test_held_out_time_has_no_say_in_the_model(gridsift, trained):
    changed = made_up_house()
    changed.mains[16_000:] += 9000
    changed.kettle[16_000:] = 9000
    result = gridsift("nilm", "train", write_house("changed.csv", changed), *ARNN, "-o", "m.h5")
    assert result["checksum"] == trained["checksum"]


def test_a_test_house_is_scored_whole_and_not_trained_on(gridsift, trained):
    other = write_house("other.csv", made_up_house(2000, seed=2))
    words = ["nilm", "train", trained["house"], *SMALL, "--windows", 100, "-o", "model.h5"]
    tested, alone = gridsift(*words, "--test-house", other), gridsift(*words, "--holdout", 0)
    assert tested["checksum"] == alone["checksum"] and "metrics" not in alone
    assert tested["metrics"] == gridsift("nilm", "evaluate", "model.h5", other)["metrics"]
    assert "named twice" in gridsift.refuses(*words, "--test-house", trained["house"], status=2)


def test_evaluate_measures_what_apply_writes(gridsift, trained):
    house = HOUSE[5000:10_000]
    mains_alone = write_columns("mains.csv", {"time": house.stamps(), "mains": house.mains})
    rows = estimate(gridsift, trained, mains_alone)
    assert list(rows[0]) == ["time", "watts", "on_probability"]
    assert rows == estimate(gridsift, trained, mains_alone, ranks=3)
    watts = np.array([float(row["watts"]) for row in rows])
    on, truly_on = np.array([float(r["on_probability"]) for r in rows]) > 0.5, house.kettle > 2000
    hits = (on & truly_on).sum()
    metrics = gridsift("nilm", "evaluate", trained["model"], write_house("h.csv", house))["metrics"]
    assert metrics.pop("mae") == pytest.approx(abs(watts - house.kettle).mean(), abs=0.01)
    expected = {
        "sae": abs(watts.sum() / house.kettle.sum() - 1),
        "accuracy": (on == truly_on).mean(),
        "precision": hits / on.sum(),
        "recall": hits / truly_on.sum(),
        "f1": 2 * hits / (on.sum() + truly_on.sum()),
    }
    assert metrics == pytest.approx(expected, abs=1e-4)


def test_no_window_reaches_over_a_gap(gridsift, trained):
    start = np.flatnonzero(HOUSE.kettle)[0] + 2
    before, after = np.r_[0:start], np.r_[start + 5 : start + 500]
    whole = estimate(gridsift, trained, write_house("whole.csv", HOUSE[np.r_[before, after]]))
    parts = [estimate(gridsift, trained, write_house("p.csv", HOUSE[p])) for p in (before, after)]
    assert whole == parts[0] + parts[1]
    assert any(float(row["watts"]) > 0 for row in parts[0])


def test_apply_draws_a_span(gridsift, trained):
    house = write_house("house.csv", HOUSE[:3000])
    span = ["--svg", "span.svg", "--svg-from", "2014-10-23 06:00", "--svg-to", "2014-10-23 09:00"]
    estimate(gridsift, trained, house, *span, ranks=2)
    picture = ElementTree.parse("span.svg").getroot()
    assert {"mains", "truth", "estimate", "attention"} <= set(picture.itertext())
    points = [path.get("d").count("L") for path in picture.findall(".//{*}path")]
    assert points.count(360) == 4
    words = ["nilm", "apply", trained["model"], house, "-o", "power.csv", "--svg", "span.svg"]
    assert "no readings lie" in gridsift.refuses(*words, "--svg-from", "2015-01-01")


def test_compare_runs_every_method_beside_zero(gridsift):
    house = write_house("house.csv", HOUSE[:4000])
    words = ["nilm", "compare", house, *SMALL, "--windows", 2000, "--trees", 30, "--landmarks", 64]
    result = gridsift(*words, "--batch", 16)
    assert [row["method"] for row in result["methods"]] == METHODS
    for row in result["methods"]:
        assert row["metrics"]["f1"] > 0.7, row
    assert result["stdout"].count("always zero") == 6


def test_compare_gives_what_train_gives(gridsift):
    house = write_house("house.csv", HOUSE[:2000])
    small = ["--window", 16, "--windows", 100]
    methods = "arnn:protocol=paper,arnn:branches=classifier"
    words = ["--appliances", "kettle,washing machine", "--methods", methods]
    rows = gridsift("nilm", "compare", house, *small, *words)["methods"]
    words = ["--appliance", "washer", "--protocol", "paper", "-o", "model.h5"]
    paper = gridsift("nilm", "train", house, *small, *words)
    assert len(rows) == 4 and rows[2]["metrics"] == paper["metrics"] != rows[3]["metrics"]
    assert (paper["options"]["stride"], paper["options"]["scaling"]) == (16, "minmax")
    late = gridsift.run("nilm", "compare", house, "--appliances", "kettle,oven")
    assert late.returncode == 1 and "'oven'" in late.stderr and "MAE" not in late.stderr


def test_models_of_the_two_tasks_are_told_apart(gridsift, trained, town):
    info = gridsift("info", trained["model"])
    assert (info["task"], info["appliance"]) == ("nilm", "kettle")
    assert (info["checksum"], info["metrics"]) == (trained["checksum"], trained["metrics"])
    assert "use gridsift nilm" in gridsift.refuses("evaluate", trained["model"], town)
    gridsift("train", town, "--method", "raw+tree", "--holdout", 0.2, "-o", "theft.h5")
    assert "theft detection" in gridsift.refuses("nilm", "evaluate", "theft.h5", trained["house"])


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ([], "--appliance kettle"),
        ([*SMALL, "--method", "gbdt"], "choose from arnn"),
        ([*SMALL, "--step", "1d"], "from 1s to 1h"),
        ([*SMALL, "--method", "knn", "--epochs", 1000], "can be at most 1000000"),
        ([*SMALL, "--stride", 17], "at most the window's length"),
    ],
)
def test_wrong_usage_names_the_remedy(gridsift, trained, words, remedy):
    message = gridsift.refuses("nilm", "train", trained["house"], *words, "-o", "m.h5", status=2)
    assert remedy in message and not Path("m.h5").exists()
