"""Bad data and innocent changes accuse no one, and nonsense gives no list."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from support.households import START, households
from support.tables import METER, labels_and_scores, read_rows, write_rows

QUICK = ("--trees", 30, "--folds", 2)
PLAN = ("--tariff", 0.25, "--visit-cost", 80, "--top", 400)
DAYS = 400
TOUCHED = [i for i in range(1, 100) if i % 10]  # honest meters


def year(**how):
    return households(days=DAYS, **how)


@pytest.fixture(scope="module", params=["labels", "no labels"])
def model(module_gridsift, request):
    """Its training data has none of the quirks."""
    homes, labelled = year(), request.param == "labels"
    if not labelled:  # theft is rarer than one in ten, and less alike
        homes.readings[30::10] = homes.readings[31::10]
    homes.write(module_gridsift.folder / "training.csv", labelled=labelled)
    module_gridsift("train", "training.csv", "-o", "model.h5", *QUICK)
    return module_gridsift.folder / "model.h5"


def plan(gridsift, model, homes, *words):
    homes.write("homes.csv", labelled=False)
    gridsift("score", model, "homes.csv", "-o", "list.csv", *(words or PLAN))
    return {int(row[METER][1:]): row for row in read_rows("list.csv")}


def glitch(use):
    use[40] = 800_003


def small_glitch(use):
    use[70] = 5000


def early_bills(use):
    for start in (0, 61):
        use[start + 60], use[start : start + 60] = use[start : start + 61].sum(), np.nan


def solar_export(use):
    sun = 0.55 - 0.45 * np.cos(2 * np.pi * (np.arange(DAYS) + 15) / 365)
    use[100:] -= (1.6 * use.mean() * sun)[100:]


def new_tenant(use):
    use[200:242], use[242:] = 0, 0.35 * use[242:]


def long_absence(use):
    use[180:300] = 0.1 * use.mean()


@pytest.mark.parametrize(
    ("quirk", "note"),
    [
        (glitch, ""),
        (small_glitch, ""),
        (early_bills, ""),
        (solar_export, "solar panels"),
        (new_tenant, "new tenant"),
        (long_absence, "absence|new tenant"),
    ],
)
def test_an_honest_meter_with_a_quirk_is_not_planned(gridsift, model, quirk, note):
    homes = year(seed=2)
    for i in TOUCHED:
        quirk(homes.readings[i])
    rows = plan(gridsift, model, homes)
    assert sum(rows[i]["visit"] == "1" or rows[i]["flagged"] == "1" for i in TOUCHED) <= 2
    assert [rows[i]["note"] for i in TOUCHED if not re.search(note, rows[i]["note"])] == []
    assert np.mean([rows[i]["flagged"] == "1" for i in range(0, 400, 10)]) > 0.8


@pytest.mark.parametrize("quirk", [glitch, early_bills])
def test_a_thief_with_a_quirk_is_still_found_and_owes_the_same(gridsift, model, quirk):
    homes = year(seed=2)
    thieves = [i for i in np.flatnonzero(homes.labels) if homes.onsets[i] > 190]
    for i in thieves:
        quirk(homes.readings[i])
    rows = plan(gridsift, model, homes)
    assert np.mean([rows[i]["flagged"] == "1" for i in thieves]) > 0.85
    for i in (i for i in thieves if rows[i]["onset"]):
        low, kwh, high = (float(rows[i][f"unbilled_kwh{end}"]) for end in ("_low", "", "_high"))
        assert kwh == pytest.approx(homes.stolen[i], rel=0.2) and low < homes.stolen[i] < high


def deep_theft(use):
    use[250:] *= 0.2


def theft_with_corrections(use):
    use[[20, 45, 70]] = -0.01
    use[250:] *= 0.3


def reversed_meter(use):
    use[300:] *= -1


def reversed_at_times(use):
    use[100:] *= np.where(np.arange(DAYS - 100) % 20 < 10, -1, 1)


def theft_and_then_an_absence(use):
    use[150:] *= 0.2
    use[260:300] = 0.1 * use[150:].mean()


@pytest.mark.parametrize(
    "theft",
    [
        deep_theft,
        theft_with_corrections,
        reversed_meter,
        reversed_at_times,
        theft_and_then_an_absence,
    ],
)
def test_theft_is_not_explained_away(gridsift, model, theft):
    homes = year(seed=2)
    homes.readings[TOUCHED] *= np.random.default_rng(1).lognormal(0, 0.3, (len(TOUCHED), DAYS))
    for i in TOUCHED:
        theft(homes.readings[i])
    rows = plan(gridsift, model, homes)
    assert sum(bool(re.search("solar|tenant|absence", rows[i]["note"])) for i in TOUCHED) <= 1


def test_panels_show_in_import_alone_once_a_winter_has_passed(gridsift):
    days = np.arange(800)
    homes = households(days=len(days))
    winter = 0.5 + 0.5 * np.cos(2 * np.pi * (days + 15) / 365)
    homes.readings *= 0.6 + winter
    homes.write("training.csv")
    gridsift("train", "training.csv", "-o", "model.h5", *QUICK)
    homes.readings[TOUCHED, 480:] *= (0.1 + 0.9 * winter)[480:]
    rows = plan(gridsift, "model.h5", homes)
    assert all("may be solar panels" in rows[i]["note"] for i in TOUCHED)
    assert not any(rows[i]["flagged"] == "1" for i in TOUCHED)


def test_going_from_two_monthly_to_monthly_bills_is_no_fall(gridsift):
    def write(homes, path):
        months = np.datetime64("2015-01") + np.arange(24)
        cells = np.where(np.isnan(homes.readings), "", homes.readings.round(2).astype(str))
        rows = zip(homes.ids, homes.labels, cells, strict=True)
        lines = [f"{meter},{label}," + ",".join(row) for meter, label, row in rows]
        Path(path).write_text("\n".join(["meter_id,label," + ",".join(map(str, months)), *lines]))

    write(households(days=24), "training.csv")
    gridsift("train", "training.csv", "-o", "model.h5", *QUICK)
    homes = households(days=24, seed=2)
    for i in TOUCHED:
        homes.readings[i, 1:12:2] += homes.readings[i, 0:12:2]
        homes.readings[i, 0:12:2] = np.nan
    write(homes, "bills.csv")
    gridsift("score", "model.h5", "bills.csv", "-o", "list.csv")
    flagged = {int(row[METER][1:]) for row in read_rows("list.csv") if row["flagged"] == "1"}
    assert len(flagged & set(TOUCHED)) <= 2 and len(flagged) > 30


def test_no_estimate_exceeds_what_the_meter_could_have_used(gridsift, model):
    homes = year(seed=2)
    homes.readings[TOUCHED, 30:] *= 0.02
    rows = plan(gridsift, model, homes, "--tariff", 1, "--top", 400)
    for i, row in rows.items():
        most = np.convolve(homes.readings[i], np.ones(30) / 30).max() * DAYS
        assert float(row["unbilled_kwh_high"] or 0) <= 1.001 * most - homes.readings[i].sum()


@pytest.mark.parametrize(("factor", "words"), [(1000, "1,000 times larger"), (0.001, "smaller")])
def test_another_unit_is_refused_by_its_factor(gridsift, model, factor, words):
    homes = year(seed=2)
    homes.readings *= factor
    assert words in gridsift.refuses("score", model, homes.write("wh.csv"), "-o", "list.csv")
    assert not Path("list.csv").exists()


def test_a_model_like_chance_flags_no_one(gridsift):
    homes = households(count=3000, days=40)
    homes.labels = (np.arange(3000) % 300 == 1) * 1
    result = gridsift("train", homes.write("homes.csv"), "-o", "model.h5", "--trees", 20)
    assert result["like_chance"] and "cannot be told from chance" in result["stdout"]
    rows = plan(gridsift, "model.h5", homes).values()
    assert not any(row["flagged"] == "1" or row["visit"] == "1" for row in rows)


def test_a_leak_in_a_small_group_is_found(gridsift):
    homes = households(count=10000, days=30)
    homes.readings[0:500:10, 7] = np.nan
    words = ["--method", "profile+gbdt", "--trees", 2, "--folds", 2, "-o", "model.h5"]
    result = gridsift("train", homes.write("homes.csv"), *words)
    assert result["gap_check"]["leaks"] and "small group" in result["stdout"]


def test_train_prints_the_figures_of_the_list(gridsift, town):
    result = gridsift("train", town, "-o", "model.h5", "--trees", 10, "--suspects", "list.csv")
    labels, scores = map(np.array, labels_and_scores(read_rows(town), "list.csv"))
    assert result["metrics"]["precision_at_100"] == labels[np.argsort(-scores)[:100]].mean()
    flagged = sum(row["flagged"] == "1" for row in read_rows("list.csv"))
    assert flagged == sum(result["confusion"][f"{kind}_positives"] for kind in ("true", "false"))


def test_each_reason_is_a_real_difference_in_plain_words(gridsift, town):
    gridsift("train", town, "-o", "model.h5", *QUICK, "--suspects", "list.csv", "--top", 300)
    reasons = [row[f"reason_{i}"] for row in read_rows("list.csv") for i in (1, 2, 3)]
    pattern = r"(-?\d[\d.,]*)\D*\(typical meter: (-?\d[\d.,]*)%?\)"
    pairs = [found.groups() for reason in reasons if (found := re.search(pattern, reason))]
    assert len(pairs) > 100 and not any("degree of" in reason for reason in reasons)
    for own, typical in ([float(text.replace(",", "")) for text in pair] for pair in pairs):
        assert abs(own - typical) > 0.1 * max(abs(own), abs(typical))


def test_explain_gives_the_account_of_any_meter(gridsift, model):
    homes = year(seed=2)
    rows = plan(gridsift, model, homes, "--top", 400)
    words = ["explain", model, "homes.csv", "--meter"]
    result = gridsift(*words, "m7,m10", "--report", "account.html", ranks=2)
    thief, honest = result["explained"]
    for account, row in [(thief, rows[10]), (honest, rows[7])]:
        assert (account["meter_id"], account["rank"]) == (row[METER], int(row["rank"]))
        assert account["probability"] == pytest.approx(float(row["probability"]))
    assert abs(np.datetime64(thief["onset"]) - START - homes.onsets[10]).astype(int) <= 1
    assert sum(factor["log_odds"] for factor in thief["factors"]) > 0
    assert "m7" in Path("account.html").read_text()
    assert "no meter 'm07'" in gridsift.refuses(*words, "m07")


def test_groups_show_who_bears_the_visits(gridsift, model):
    homes = year(seed=2)
    areas = [{METER: f"m{i}", "ward": "<north>" if i % 4 else "south"} for i in range(400)]
    words = ["--customers", write_rows("customers.csv", areas), "--group-by", "ward", *PLAN]
    homes.write("homes.csv")
    result = gridsift("score", model, "homes.csv", *words, "-o", "list.csv", "--report", "r.html")
    visited = [int(row[METER][1:]) for row in read_rows("list.csv") if row["visit"] == "1"]
    (south,) = (group for group in result["inspection"]["groups"] if group["group"] == "south")
    assert (south["share_of_customers"], south["share_of_thieves_found"]) == (0.25, 0.5)
    assert south["share_of_visits"] == pytest.approx(np.mean([i % 4 == 0 for i in visited]))
    assert "&#60;north&#62;" in Path("r.html").read_text()


@pytest.mark.parametrize("victim", ["inspections.csv", "export.csv", "notes.txt"])
def test_no_output_replaces_a_users_own_table(gridsift, model, victim):
    year(count=20).write("homes.csv"), year(count=20).write("export.csv")
    Path("inspections.csv").write_text("meter_id,date,theft\nm1,2015-06-01,1\n")
    Path("notes.txt").write_text("meter\tremark\nm1\tdog in the yard\n")
    before = Path(victim).read_bytes()
    for words in [
        ["score", model, "homes.csv", "-o", victim],
        ["score", model, "homes.csv", "-o", "list.csv", "--report", victim],
        ["score", model, "homes.csv", "-o", "list.csv", "--json", victim],
        ["simulate", "--meters", 10, "-o", "town.h5", "--labels", victim],
        ["ingest", "homes.csv", "-o", victim],
    ]:
        assert victim in gridsift.refuses(*words, status=2)
    assert Path(victim).read_bytes() == before


def test_an_earlier_list_is_replaced_even_as_a_copy(gridsift, model):
    plan(gridsift, model, year(count=20))
    Path("copy.csv").write_bytes(Path("list.csv").read_bytes())
    gridsift("score", model, year(count=30).write("homes.csv"), "-o", "copy.csv")
    assert len(read_rows("copy.csv")) == 30
    write_rows("copy.csv", [{**row, "theft": 1} for row in read_rows("copy.csv")])
    assert "copy.csv" in gridsift.refuses("score", model, "homes.csv", "-o", "copy.csv", status=2)
    assert json.loads(Path("result.json").read_text())["meters"] == 30


def test_last_years_alarms_are_refused(gridsift):
    gridsift("simulate", "--meters", 300, "--days", 40, "-o", "town.h5", "--alarms", "alarms.csv")
    Path("old.csv").write_text(Path("alarms.csv").read_text().replace("2014-", "2013-"))
    assert "old.csv" in gridsift.refuses("train", "town.h5", "--alarms", "old.csv", "-o", "m.h5")
