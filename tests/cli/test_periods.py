"""Scoring another period than the one trained on, and which readings count."""

import numpy as np
import pytest
from support.readings import read_data, write_data
from support.tables import probabilities, read_rows, write_rows

START = np.datetime64("2014-01-01")
LEARNED = 56
QUICK = ["--trees", 15, "--learning-rate", 0.3, "--holdout", 0, "--validation", 0]


@pytest.fixture(scope="module")
def data(module_gridsift):
    module_gridsift("simulate", "--meters", 300, "--days", 120, "--thieves", 0.4, "-o", "all.h5")
    return read_data(module_gridsift.folder / "all.h5")


@pytest.fixture(scope="module")
def models(module_gridsift, data):
    folder = module_gridsift.folder
    write_data(folder / "learned.h5", data["readings"][:, 64:], START, data["label"])
    for features in ("profile", "raw"):
        method = f"{features}+gbdt"
        module_gridsift("train", "learned.h5", "-o", f"{features}.h5", "--method", method, *QUICK)
    return {features: folder / f"{features}.h5" for features in ("profile", "raw")}


def score(gridsift, model, readings, start):
    result = gridsift("score", model, write_data("in.h5", readings, start), "-o", "out.csv")
    scores = probabilities("out.csv")
    assert len(set(scores.values())) > 10
    return scores, result["stderr"]


@pytest.mark.parametrize("features", ["profile", "raw"])
def test_a_longer_period_is_judged_by_its_latest_days(gridsift, models, data, features):
    readings = data["readings"][:, 1:]
    whole, note = score(gridsift, models[features], readings, START + 7)
    latest, _ = score(gridsift, models[features], readings[:, -LEARNED:], START + 70)
    assert whole == latest
    assert "56 days from 2014-03-12" in note


def test_columns_of_a_shifted_period_keep_their_weekdays(gridsift, models, data):
    readings = data["readings"][:, :LEARNED]
    shifted, note = score(gridsift, models["raw"], readings, START + 30)
    # Two days late in the week: the first two columns come from the same weekdays a week on.
    lined_up = np.hstack([readings[:, 5:7], readings[:, :-2]])
    assert shifted == score(gridsift, models["raw"], lined_up, START)[0]
    assert "56 days from 2014-01-29" in note and "2 step(s)" in note


def test_thirty_days_suit_the_profile_and_not_the_raw_columns(gridsift, models, data):
    scores, note = score(gridsift, models["profile"], data["readings"][:, -30:], START + 200)
    assert len(scores) > 280 and "these 30 days" in note
    message = gridsift.refuses("score", models["raw"], "in.h5", "-o", "out.csv")
    assert "at least 42 steps" in message and "--from" in message


@pytest.mark.parametrize(
    ("steps", "step_seconds", "remedy"),
    [(27, 86400, "at least 28 steps"), (120, 61200, "steps of 1d"), (60, 604800, "--step 7d")],
)
def test_a_period_too_unlike_is_refused(gridsift, models, data, steps, step_seconds, remedy):
    write_data("in.h5", data["readings"][:, :steps], START, step_seconds=step_seconds)
    assert remedy in gridsift.refuses("score", models["profile"], "in.h5", "-o", "out.csv", ranks=2)


def test_finer_readings_are_summed_to_the_step_of_the_model(gridsift, models, data):
    write_data("in.h5", data["readings"], START, step_seconds=43200)
    gridsift("score", models["profile"], "in.h5", "-o", "asked.csv", "--step", "1d")
    gridsift("score", models["profile"], "in.h5", "-o", "unasked.csv", ranks=2)
    assert read_rows("unasked.csv") == read_rows("asked.csv")


def test_registers_are_not_scored_as_use(gridsift):
    registers = np.random.default_rng(1).integers(1, 20, (100, 40)).cumsum(axis=1)
    rows = [
        {"meter_id": f"m{i}", "label": i % 2}
        | {str(np.datetime64("2014-01-01") + day): value for day, value in enumerate(values)}
        for i, values in enumerate(registers)
    ]
    write_rows("registers.csv", rows)
    gridsift("train", "registers.csv", "--cumulative", "--trees", 3, "-o", "model.h5")
    assert "--cumulative" in gridsift.refuses("evaluate", "model.h5", "registers.csv", ranks=2)
    gridsift("ingest", "registers.csv", "--cumulative", "-o", "use.h5")
    as_registers = gridsift("evaluate", "model.h5", "registers.csv", "--cumulative")
    assert gridsift("evaluate", "model.h5", "use.h5")["metrics"] == as_registers["metrics"]


def test_too_few_readings_make_no_suspect_but_zeros_are_data(gridsift, models, data):
    readings = data["readings"][:, -LEARNED:].copy()
    readings[:3] = 0
    readings[0, :-13] = readings[1, :-14] = np.nan
    scores, _ = score(gridsift, models["profile"], readings, START)
    assert "m0" not in scores and {"m1", "m2"} <= set(scores)
    row = next(row for row in read_rows("out.csv") if row["meter_id"] == "m0")
    assert any("not enough data" in cell for cell in row.values())


def test_ignored_days_play_no_part(gridsift, data):
    readings = data["readings"].copy()
    readings[:200, 50] = np.nan
    (gridsift.folder / "holidays.csv").write_text("date\n2014-04-18\n")
    options = ["--use-days", "working", "--holidays", "holidays.csv", "--max-step-missing", 0.5]
    write_data("train.h5", readings, START, data["label"])
    gridsift("train", "train.h5", "-o", "model.h5", "--method", "profile+gbdt", *options, *QUICK)
    before, note = score(gridsift, "model.h5", readings, START)
    ignored = ~np.is_busday(START + np.arange(120), holidays=["2014-04-18", START + 50])
    assert f"{ignored.sum()} of 120 steps are ignored" in note
    readings[:, ignored] = 999
    assert score(gridsift, "model.h5", readings, START)[0] == before


def test_a_table_of_features_is_matched_by_name(gridsift):
    rows = [(i, i % 7, i % 5, int(i % 7 > 4)) for i in range(100)]
    write_rows("ab.csv", [{"id": i, "a": a, "b": b, "label": label} for i, a, b, label in rows])
    write_rows("ba.csv", [{"id": i, "b": b, "a": a} for i, a, b, _ in rows])
    write_rows("bc.csv", [{"id": 1, "b": 2, "c": 3}])
    gridsift("train", "ab.csv", "-o", "model.h5", "--method", "profile+gbdt", *QUICK)
    for name in ("ab", "ba"):
        gridsift("score", "model.h5", f"{name}.csv", "-o", f"{name}-out.csv")
    assert probabilities("ab-out.csv") == probabilities("ba-out.csv")
    assert "'a'" in gridsift.refuses("score", "model.h5", "bc.csv", "-o", "out.csv")
