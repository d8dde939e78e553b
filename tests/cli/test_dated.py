"""Learning from dated inspections, and saying who steals now."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score
from support.households import START
from support.tables import METER, probabilities, read_rows
from support.utility import date, utility

QUICK = ("--trees", 30, "--folds", 2)
GBDT = ("--method", "profile+gbdt", *QUICK)
MODEL = ("-o", "model.h5")


def tables(folder, *names):
    files = {"labels": "inspections.csv", "events": "events.csv", "customers": "customers.csv"}
    options = [word for name in names for word in (f"--{name}", folder / files[name])]
    return [folder / "readings.csv", *options, *["--carry", "address"] * ("customers" in names)]


ALL = ("labels", "events", "customers")


@pytest.fixture(scope="module")
def records(module_gridsift):
    return utility().write(module_gridsift.folder / "records")


@pytest.fixture(scope="module")
def trained(module_gridsift, records):
    result = module_gridsift("train", *tables(records, *ALL), *QUICK, *MODEL)
    return {**result, "path": module_gridsift.folder / "model.h5"}


def score(gridsift, model, *words, **how):
    result = gridsift("score", model, *words, "-o", "list.csv", **how)
    return read_rows("list.csv"), result


def precision_on_todays_thieves():
    homes, listed = utility().homes, probabilities("list.csv")
    return average_precision_score(homes.labels, [listed[meter] for meter in homes.ids])


def test_the_list_names_who_steals_now_and_not_who_was_caught(gridsift, records, trained):
    rows, _ = score(gridsift, trained["path"], *tables(records, *ALL), "--revisit-after", 0)
    assert trained["learned_from"] == "inspections" and precision_on_todays_thieves() > 0.95
    caught = {meter: day for meter, day, theft, _ in utility().inspections if theft}
    offenders = [row for row in rows if row[METER] in caught]
    assert np.mean([row["flagged"] == "1" for row in offenders]) < 0.1
    for row in offenders:
        assert (row["last_inspection"], row["last_outcome"]) == (caught[row[METER]], "theft")
    assert all(row["address"] == f"{row[METER][1:]} Mill Lane" for row in rows)


@pytest.mark.parametrize("method", ["raw+gbdt", "stats+rf", "cnn+softmax"])
def test_other_methods_learn_from_before_the_inspection_too(gridsift, records, method):
    gridsift("train", *tables(records, "labels"), "--method", method, "--folds", 2, *MODEL)
    score(gridsift, "model.h5", *tables(records, "labels"))
    assert precision_on_todays_thieves() > 2 * utility().homes.labels.mean()


def test_a_meter_inspected_lately_is_not_planned_but_an_old_offender_is(gridsift, trained):
    known = utility()
    first, second = np.array(known.homes.ids)[known.homes.labels == 1][:2]
    known.inspections += [(first, date(190), 0, "tip"), (second, date(3), 1, "tip")]
    rows, _ = score(
        gridsift, trained["path"], *tables(known.write(Path("new")), *ALL), "--tariff=1"
    )
    by_meter = {row[METER]: row for row in rows}
    assert by_meter[first]["visit"] == "0" and "inspected lately" in by_meter[first]["note"]
    assert by_meter[second]["visit"] == "1" and "found here before" in by_meter[second]["note"]


def test_a_new_tenant_starts_a_new_history(gridsift, trained):
    known = utility()
    movers = np.flatnonzero(known.homes.labels)[:20]
    known.events += [(f"m{i}", date(known.homes.onsets[i]), "move_in") for i in movers]
    rows, _ = score(gridsift, trained["path"], *tables(known.write(Path("new")), *ALL))
    moved = [row for row in rows if int(row[METER][1:]) in movers]
    assert not any(row["onset"] for row in moved)
    assert all("a new tenant" in row["note"] for row in moved)
    assert sum(row["flagged"] == "1" for row in moved) <= 2


def test_events_may_be_spelled_freely_and_rows_repeated(gridsift):
    checksums = set()
    for spellings in (["move_in"], ["MovedIn", "Move in"]):
        known = utility()
        known.events += [(f"m{i}", date(90), kind) for i in range(50) for kind in spellings]
        known.inspections *= len(spellings)
        words = tables(known.write(Path(spellings[0])), "labels", "events")
        checksums.add(gridsift("train", *words, *GBDT, *MODEL)["checksum"])
    assert len(checksums) == 1


def test_past_inspections_are_no_drift(gridsift, records, trained):
    result = gridsift("evaluate", trained["path"], *tables(records, *ALL), "--report", "r.html")
    assert "drifted" not in result["stdout"] and "inspections that" in result["basis"]
    assert "Mill Lane" in Path("r.html").read_text()


def test_biased_inspections_promise_nothing(gridsift, records, trained):
    assert "not a sample of the population" in trained["stdout"]
    assert trained["probabilities"] == "uncorrected" and trained["inspected_differ_from_population"]
    _, result = score(gridsift, trained["path"], *tables(records, *ALL), "--tariff", 1)
    assert result["inspection"]["expected_thieves"] is None
    unlabelled = tables(records, "events", "customers")
    assert "Without --labels" in score(gridsift, trained["path"], *unlabelled)[1]["stdout"]
    assert "expect " not in result["stdout"] and "recovery" not in result["stdout"]


@pytest.mark.parametrize("when", ["train", "score"])
def test_the_theft_rate_makes_probabilities_add_up(gridsift, records, trained, when):
    homes = utility().homes
    rate, model = ["--theft-rate", homes.labels.mean()], trained["path"]
    if when == "train":
        gridsift("train", *tables(records, *ALL), *QUICK, *rate, *MODEL)
        rate, model = [], "model.h5"
    rows, result = score(gridsift, model, *tables(records, *ALL), *rate, "--top", 200)
    found = sum(homes.labels[int(row[METER][1:])] for row in rows[:200])
    assert result["inspection"]["expected_thieves"] == pytest.approx(found, rel=0.2)


def test_random_visits_are_planned_and_then_give_the_rate(gridsift, records, trained):
    plan = ["--budget", 400, "--visit-cost", 1, "--explore", 0.75]
    rows, _ = score(gridsift, trained["path"], *tables(records, *ALL), *plan)
    drawn = [row for row in rows if row["reason"] == "random"]
    assert len(drawn) == 300 and all(row["visit"] == "1" for row in drawn)
    visits = [row["visit"] for row in rows]
    assert visits == sorted(visits, reverse=True) and all("by lot" in row["note"] for row in drawn)
    chances = [float(row["probability"]) for row in rows if row["probability"]]
    typical = np.median([float(row["probability"]) for row in drawn])
    assert np.quantile(chances, 0.35) < typical < np.quantile(chances, 0.65)
    known = utility()
    outcomes = [known.homes.labels[int(row[METER][1:])] for row in drawn]
    known.inspections += [
        (row[METER], date(200), theft, "random") for row, theft in zip(drawn, outcomes, strict=True)
    ]
    again = gridsift("train", *tables(known.write(Path("new")), "labels"), *GBDT, *MODEL)
    assert again["probabilities"] == "random visits"
    assert again["theft_rate"] == pytest.approx(np.mean(outcomes), abs=0.005)


def test_visits_by_lot_follow_the_seed_and_leave_no_money_over(gridsift, records, trained):
    draws = []
    for seed, ranks in (1, 1), (1, 3), (2, 1):
        plan = ["--budget", 600, "--visit-cost", 1, "--explore", 0.25, "--seed", seed]
        rows, _ = score(gridsift, trained["path"], *tables(records, *ALL), *plan, ranks=ranks)
        assert [row["visit"] for row in rows].count("1") == 600
        draws.append({row[METER] for row in rows if row["reason"] == "random"})
    assert len(draws[0]) == 150 and draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize("teacher", ["injected theft", "thieves only"])
def test_it_learns_without_honest_labels_and_says_so(gridsift, teacher):
    known = utility()
    known.inspections = [visit for visit in known.inspections if visit[2]]
    words = tables(known.write(Path("new")), *["labels"] * (teacher == "thieves only"))
    result = gridsift("train", *words, *QUICK, *MODEL, "--suspects", "list.csv")
    assert result["learned_from"] == teacher and "nothing of how many" in result["stdout"]
    assert result["inspection"]["expected_thieves"] is None
    assert precision_on_todays_thieves() > 0.7


def test_to_gives_the_model_of_files_that_end_there(gridsift, records):
    known, last = utility(), 160
    known.homes.readings = known.homes.readings[:, : last + 1]
    known.inspections = [row for row in known.inspections if row[1] <= date(last)]
    known.events = [row for row in known.events if row[1] <= date(last)]
    cut = gridsift("train", *tables(known.write(Path("cut")), *ALL), *QUICK, *MODEL)
    whole = gridsift("train", *tables(records, *ALL), *QUICK, "--to", date(last), *MODEL)
    assert whole["checksum"] == cut["checksum"]


@pytest.mark.parametrize("method", ["profile+gbdt", "raw+gbdt"])
def test_readings_after_an_inspection_change_nothing_that_is_learned(gridsift, records, method):
    known = utility()
    for meter, day, theft, _ in known.inspections:
        after = (np.datetime64(day) - START).astype(int)
        known.homes.readings[int(meter[1:]), after:] = np.nan if theft else 99
    words = ["--method", method, *QUICK, *MODEL]
    changed = gridsift("train", *tables(known.write(Path("new")), "labels"), *words)
    assert changed["checksum"] == gridsift("train", *tables(records, "labels"), *words)["checksum"]


def test_a_bill_that_ends_after_an_inspection_is_not_seen(gridsift, records):
    known, checksums = utility(), set()
    visits = {meter: day for meter, day, *_ in known.inspections}
    for factor in (1, 2):
        lines = ["meter_id,start,end,kwh"]
        for meter, use in zip(known.homes.ids, known.homes.readings, strict=True):
            for first in range(0, 200, 10):
                late = meter in visits and date(first + 10) > visits[meter]
                kwh = use[first : first + 10].sum() * (factor if late else 1)
                lines.append(f"{meter},{date(first)},{date(first + 10)},{kwh:.1f}")
        Path("bills.csv").write_text("\n".join(lines))
        gridsift("ingest", "bills.csv", "--end-column", "end", "--step", "1d", "-o", "bills.h5")
        words = ["bills.h5", "--labels", records / "inspections.csv", *GBDT, *MODEL]
        checksums.add(gridsift("train", *words)["checksum"])
    assert len(checksums) == 1


def test_to_leaves_out_a_month_that_it_cuts(gridsift):
    Path("months.csv").write_text("meter_id,2014-01,2014-02,2014-03,2014-04\na,1,2,3,4\n")
    for day, steps in [("03-01", 3), ("03-15", 2), ("03-31", 3)]:
        assert gridsift("info", "months.csv", "--to", f"2014-{day}")["steps"] == steps


@pytest.mark.parametrize("names", [("labels",), ALL])
def test_a_backtest_finds_skill_only_where_there_is_some(gridsift, records, names):
    words = ["--start", date(150), "--every", "1mo", *QUICK]
    real = gridsift("backtest", *tables(records, *names), *words, "-o", "rounds.csv")
    assert real["metrics"]["auc"] > 0.95 and "only meters that were inspected" in real["stdout"]
    known = utility()
    later = [visit for visit in known.inspections if visit[1] >= date(150)]
    assert sum(int(row["inspections"]) for row in read_rows("rounds.csv")) == len(later)
    outcomes = np.random.default_rng(1).permutation([visit[2] for visit in known.inspections])
    known.inspections = [
        (*visit[:2], theft, "tip") for visit, theft in zip(known.inspections, outcomes, strict=True)
    ]
    shuffled = gridsift("backtest", *tables(known.write(Path("new")), *names), *words)
    assert shuffled["metrics"]["auc"] == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("ranks", [2, 3, 5])
def test_ranks_and_row_order_change_no_bit(gridsift, records, trained, ranks):
    shuffled = utility().write(Path("new"), np.random.default_rng(ranks))
    words = [*tables(shuffled, *ALL), *QUICK, *MODEL, "--suspects", "theirs.csv"]
    assert gridsift("train", *words, ranks=ranks)["checksum"] == trained["checksum"]
    score(gridsift, trained["path"], *tables(records, *ALL))
    assert Path("theirs.csv").read_bytes() == Path("list.csv").read_bytes()


@pytest.mark.parametrize("saves", [10, 45, 70])
def test_a_resumed_run_gives_the_same_model(probed, records, trained, saves):
    words = ["train", *tables(records, *ALL), *QUICK, *MODEL, "--checkpoint", "run.ckpt"]
    stop = {"GRIDSIFT_STOP_AT": str(saves)}
    probed.refuses(*words, "--checkpoint-every", 0, status=75, env=stop)
    assert Path("run.ckpt").stat().st_mode & 0o077 == 0
    assert probed(*words, ranks=2)["checksum"] == trained["checksum"]


def test_categories_are_learned_and_new_ones_are_legal(gridsift):
    known = utility()
    known.homes.readings = np.random.default_rng(1).lognormal(2, 0.2, known.homes.readings.shape)
    known.customers = [(f"m{i}", f"D{i % 12}", 3, "") for i in range(len(known.homes.ids))]
    words = tables(known.write(Path("new")), "labels", "customers")
    assert gridsift("train", *words, *GBDT, *MODEL)["metrics"]["auc"] > 0.85
    known.customers = [(meter, "elsewhere", *rest) for meter, _, *rest in known.customers[:600]]
    known.write(Path("new"))
    rows, _ = score(gridsift, "model.h5", *words)
    assert len(rows) == 1200 and all(row["probability"] for row in rows)


def test_a_model_scores_a_shorter_and_later_period(gridsift, records, trained):
    score(gridsift, trained["path"], *tables(records, *ALL), "--from", date(10), "--to", date(190))
    assert precision_on_todays_thieves() > 0.9


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("inspections", "2015-05-", "2015-15-", "is not a day"),
        ("inspections", "2015-", "2011-", "--label-dates ignore"),
        ("inspections", "\nm", "\nx", "none of its IDs"),
        ("events", "2015-03-", "2015-33-", "is not a day"),
        ("events", "2015-", "2011-", "none of its dates"),
        ("events", "\nm", "\nx", "none of its IDs"),
        ("customers", "m7,D2,6", "m7,D2,about 6", "--category-columns"),
        ("customers", "\nm", "\nx", "none of its IDs"),
    ],
)
def test_a_wrong_table_gets_one_message(gridsift, records, name, old, new, cause):
    table = Path(shutil.copytree(records, "new")) / f"{name}.csv"
    table.write_text(table.read_text().replace(old, new))
    message = gridsift.refuses("train", *tables(Path("new"), *ALL), *GBDT, *MODEL, ranks=2)
    assert table.name in message and cause in message


@pytest.mark.parametrize("method", ["auto", "raw+gbdt", "cnn+softmax", "xgb-indicators"])
def test_simulated_labels_still_teach_every_method(gridsift, method):
    gridsift("simulate", "--meters=1500", "--days=60", "-o", "town.csv", "--labels", "labels.csv")
    words = ["town.csv", "--labels", "labels.csv", "--method", method, *QUICK, *MODEL]
    assert gridsift("train", *words)["metrics"]["auc"] > (0.55 if "xgb" in method else 0.62)


def test_dates_that_are_no_inspections_can_be_ignored(gridsift, records):
    undated = [f"{meter},{theft}" for meter, _, theft, _ in utility().inspections]
    Path("undated.csv").write_text("\n".join(["meter_id,theft", *undated]))
    words = ["train", records / "readings.csv", *GBDT, *MODEL, "--labels"]
    ignored = gridsift(*words, records / "inspections.csv", "--label-dates", "ignore")
    assert ignored["checksum"] == gridsift(*words, "undated.csv")["checksum"]


@pytest.mark.parametrize("maker", ["simulate", "inject"])
def test_a_made_up_history_goes_through_the_whole_job(gridsift, maker):
    shape = ["--meters", 3000, "--days", 160, "--thieves"]
    gridsift("simulate", *shape, 0, "-o", "honest.h5")
    source = [*shape, 0.15] if maker == "simulate" else ["honest.h5", "--share", 0.15]
    side = ["--events", "events.csv", "--customers", "customers.csv"]
    gridsift(maker, *source, *side, "--inspections", "visits.csv", "-o", "town.h5", ranks=2)
    visits = read_rows("visits.csv")
    assert 0.02 < len(visits) / 3000 < 0.2 and {"random", "tip"} < {v["reason"] for v in visits}
    result = gridsift("train", "town.h5", "--labels", "visits.csv", *side, *QUICK, *MODEL)
    assert result["learned_from"] == "inspections" and result["metrics"]["auc"] > 0.7
