"""The inspection list: reasons, estimates, notes, plans of visits, drift and leaks."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from support.households import START, households
from support.tables import METER, read_rows, write_rows

QUICK = ("--trees", 20, "--folds", 2)


@pytest.fixture(scope="module")
def model(module_gridsift):
    households().write(module_gridsift.folder / "training.csv")
    module_gridsift("train", "training.csv", "-o", "model.h5", *QUICK)
    return module_gridsift.folder / "model.h5"


def score(gridsift, model, homes, *options, labelled=False, **how):
    homes.write("homes.csv", labelled=labelled)
    result = gridsift("score", model, "homes.csv", "-o", "list.csv", *options, **how)
    return read_rows("list.csv"), result


def new_homes(**shape):
    return households(seed=2, prefix="n", **shape)


def figure(pattern, sentence):
    return float(re.search(pattern, sentence)[1].replace(",", ""))


def test_the_top_suspects_get_true_reasons_an_onset_and_kwh(gridsift, model):
    homes = new_homes()
    rows, result = score(gridsift, model, homes, "--top", 30)
    assert list(rows[0])[:3] == ["rank", METER, "probability"]
    assert [bool(row["reason_1"]) for row in rows] == [True] * 30 + [False] * 370
    errors = []
    for row in rows[:30]:
        i = homes.ids.index(row[METER])
        onset = (np.datetime64(row["onset"]) - START).astype(int)
        assert onset == homes.onsets[i]
        errors.append(float(row["unbilled_kwh"]) / homes.stolen[i] - 1)
        (fall,) = [cell for cell in row.values() if cell.startswith("use fell")]
        assert row["onset"] in fall and figure(r"fell (\d+)%", fall) == pytest.approx(70, abs=6)
        read = homes.readings[i, onset:].mean()
        assert figure(r": ([\d.]+) kWh a day", fall) == pytest.approx(read, rel=0.01)
        assert row["note"] == "a lead and not proof"
    # Without the allowance for the season, the estimates would be about 30% too high.
    assert abs(np.median(errors)) < 0.05
    assert "not proof" in result["stdout"] and "not proof" in result["inspection"]["caution"]


def test_reasons_follow_what_the_model_learned(gridsift):
    homes = households()
    homes.labels = np.roll(homes.labels, 1)
    homes.readings[homes.labels == 1, 20:55] = np.nan
    gridsift("train", homes.write("breaks.csv"), "-o", "breaks.h5", *QUICK)
    rows, _ = score(gridsift, "breaks.h5", homes, "--top", 10)
    for row in rows[:10]:
        assert re.search("25% of the (readings are missing|period)|a gap", row["reason_1"])


@pytest.mark.parametrize("method", ["profile+xgb", "profile+rf", "raw+gbdt", "pca+gbdt", "raw+mlp"])
def test_reasons_say_where_they_come_from(gridsift, model, method):
    training = model.with_name("training.csv")
    gridsift("train", training, "-o", "other.h5", "--method", method, "--epochs", 2, *QUICK)
    rows, _ = score(gridsift, "other.h5", new_homes(), "--top", 5)
    for row in rows[:5]:
        assert re.search(r"\d", row["reason_1"])
        assert ("not from the model" in row["note"]) == (not method.startswith("profile"))


def test_a_table_of_features_has_its_columns_as_reasons(gridsift):
    table = [
        {METER: f"m{i}", "noise": i * 7 % 13, "=seal{}": 9 * (i % 5 == 0), "label": int(i % 5 == 0)}
        for i in range(200)
    ]
    gridsift("train", write_rows("table.csv", table), "-o", "table.h5", *QUICK)
    gridsift("score", "table.h5", "table.csv", "-o", "list.csv", "--report", "report.html")
    top = read_rows("list.csv")[0]
    assert (top["reason_1"], top["onset"]) == ("'=seal{} is 9 (typical meter: 0)", "")
    assert "kWh" in gridsift.refuses(
        "score", "table.h5", "table.csv", "-o", "list.csv", "--tariff", 1, status=2
    )


def test_notes_mark_vacancies_and_dead_meters(gridsift, model):
    homes = new_homes()
    homes.readings[1, 100:] = 0
    homes.readings[2, 100:] = np.nan
    homes.readings[3, 100:] = 4
    homes.readings[4, 100:] = 0.5 + 0.01 * (np.arange(40) % 2)
    homes.readings[5, 2:] = np.nan
    rows, _ = score(gridsift, model, homes, "--top", 400)
    notes = {row[METER]: row["note"].removeprefix("a lead and not proof; ") for row in rows}
    since = START + 100
    assert notes["n1"].startswith(f"no use since {since}: may be vacant or a dead meter")
    assert notes["n2"].startswith(f"no readings since {since}: may be a dead meter")
    assert notes["n3"].startswith(f"the same reading since {since}")
    assert notes["n4"].startswith(f"low and even use since {since}: may be vacant")
    assert (rows[-1][METER], notes["n5"]) == ("n5", "not enough data")
    assert sum("may be" in note for note in notes.values()) == 4


def test_a_rise_in_autumn_has_no_onset(gridsift):
    homes = households(days=240, seed=2)
    season = np.interp(np.arange(240), [0, 85, 160, 175], [4, 3.8, 4.8, 5.4])
    homes.readings *= season / np.linspace(4.8, 3.2, 240)
    homes.readings[1] = np.repeat([4.2, 3, 9.5], [60, 105, 75]) * (1 + np.arange(240) % 3 / 20)
    gridsift("train", homes.write("homes.csv"), "--trees", 10, "-o", "autumn.h5")
    (account,) = gridsift("explain", "autumn.h5", "homes.csv", "--meter", "m1")["explained"]
    assert "onset" not in account


def test_a_tariff_ranks_by_expected_recovery_and_a_budget_cuts_the_list(gridsift, model):
    homes = new_homes()
    prices = ("--tariff", 0.5, "--visit-cost", 150)
    rows, _ = score(gridsift, model, homes, *prices, "--top", 400)
    recovery = [float(row["expected_recovery"]) for row in rows]
    expected = [
        float(row["probability"]) * float(row["unbilled_kwh"] or 0) * 0.5 - 150 for row in rows
    ]
    assert recovery == sorted(recovery, reverse=True) == pytest.approx(expected, abs=0.011)
    assert [row["visit"] == "1" for row in rows] == [value > 0 for value in recovery]
    assert 7 < sum(value > 0 for value in recovery) < 40

    cut, result = score(gridsift, model, homes, *prices, "--budget", 1100)
    assert cut[:7] == rows[:7] and len(cut) == 400
    assert {(row["visit"], row["reason_1"]) for row in cut[7:]} == {("0", "")}
    assert result["inspection"]["visits"] == 7
    _, brief = score(gridsift, model, homes, *prices, "--budget", 1100, "--top", 2)
    assert brief["inspection"]["planned_recovery"] == pytest.approx(sum(recovery[:7]), abs=0.1)
    assert result["inspection"]["expected_recovery"] == pytest.approx(sum(recovery[:7]), abs=0.1)


def test_a_suspect_without_a_fall_counts_as_a_usual_theft(gridsift, model):
    homes = new_homes()
    homes.readings[1] *= 0.1
    rows, _ = score(gridsift, model, homes, "--tariff", 1, "--top", 400)
    billed = dict(zip(homes.ids, np.nansum(homes.readings, axis=1), strict=True))
    falls = [row for row in rows if row["onset"]]
    shares = [float(row["unbilled_kwh"]) / billed[row[METER]] for row in falls]
    usual = np.exp(np.average(np.log(shares), weights=[float(row["probability"]) for row in falls]))
    (steady,) = (row for row in rows if row[METER] == "n1")
    assert not steady["onset"] and "usual theft" in steady["note"]
    # It could not plausibly have used more all along than in its first and highest month.
    room = homes.readings[1, :30].mean() * homes.readings.shape[1] - billed["n1"]
    assert room < usual * billed["n1"]
    assert float(steady["unbilled_kwh"]) == pytest.approx(room, rel=0.2)
    assert float(steady["expected_recovery"]) > 0


@pytest.mark.parametrize("options", [("--budget", 9), ("--visit-cost", 9)])
def test_half_a_plan_is_refused(gridsift, model, options):
    words = ("score", model, model.with_name("training.csv"), "-o", "list.csv", *options)
    assert "--visit-cost" in gridsift.refuses(*words, status=2)


def test_known_thieves_can_be_left_out(gridsift, model):
    homes = new_homes()
    homes.labels[:100] = 0
    rows, _ = score(gridsift, model, homes, "--skip-known", "--top", 10, labelled=True)
    assert {row[METER] for row in rows[:10]} == set(homes.ids[:100:10])
    assert [row["note"] == "known thief" for row in rows] == [False] * 370 + [True] * 30


def test_known_thieves_cannot_be_left_out_without_labels(gridsift, model):
    words = ("score", model, new_homes().write("homes.csv", labelled=False), "-o", "list.csv")
    assert "--labels" in gridsift.refuses(*words, "--skip-known", status=2, ranks=2)


def test_onsets_and_kwh_come_from_the_period_that_the_model_judges(gridsift, model):
    homes = new_homes()
    plain, _ = score(gridsift, model, homes, "--tariff", 1)
    homes.readings = np.hstack([5 * homes.readings[:, :70], homes.readings])
    homes.start = START - 70
    assert score(gridsift, model, homes, "--tariff", 1)[0] == plain


@pytest.fixture(scope="module")
def several_blocks(module_gridsift):
    path = new_homes(count=8000).write(module_gridsift.folder / "many.csv")
    return path.read_text().splitlines(keepends=True)


# A repeated row makes the program read the input again for the suspects' readings.
@pytest.mark.parametrize("plan", [("--top", 20), ("--tariff", 1, "--top", 20)])
def test_ranks_order_and_repeats_change_no_byte(gridsift, model, several_blocks, plan):
    header, *lines = several_blocks
    shuffled = random.Random(0).sample(lines, len(lines))
    outputs = []
    for ranks, rows in [(1, lines), (3, shuffled), (2, shuffled + lines[:3000:10])]:
        Path("homes.csv").write_text(header + "".join(rows))
        words = ("score", model, "homes.csv", "-o", "list.csv", "--report", "report.html", *plan)
        gridsift(*words, ranks=ranks)
        outputs.append((Path("list.csv").read_bytes(), Path("report.html").read_bytes()))
    assert outputs[0] == outputs[1] == outputs[2]


def test_ids_stay_text_in_a_spreadsheet_and_a_terminal(gridsift, model):
    homes = new_homes()
    ids = ["=1+1", "<script>", 'a,"b', "@SUM(A1)", "x\x1b[2Jy", "x\x9b2Jy", "007", "表计"]
    homes.ids[:80:10] = ids
    homes.readings[80::10] = homes.readings[81::10]
    rows, result = score(gridsift, model, homes, "--top", 8)
    assert {row[METER] for row in rows[:8]} == {"'" * (id[0] in "=@") + id for id in ids}
    assert r"x\x1b[2Jy" in result["stdout"] and r"x\x9b2Jy" in result["stdout"]
    assert not re.search("[\x1b\x9b]", result["stdout"] + result["stderr"])


def test_score_says_when_the_data_have_drifted(gridsift, model):
    for homes in [new_homes(), new_homes(count=12)]:
        _, alike = score(gridsift, model, homes)
        assert not alike["drift"]["drifted"] and "Warning" not in alike["stdout"]
    homes = new_homes()
    homes.readings[:, ::2] *= 0.2
    _, uneven = score(gridsift, model, homes, "--quiet")
    assert uneven["drift"]["drifted"] and "differ much" in uneven["stdout"]


def test_train_says_when_gaps_predict_the_label(gridsift):
    homes = households()
    homes.readings[np.random.default_rng(0).random(homes.readings.shape) < 0.05] = np.nan
    train = ("train", "gaps.csv", "-o", "gaps.h5", "--method", "profile+tree")
    homes.write("gaps.csv")
    innocent = gridsift(*train)
    assert not innocent["gap_check"]["leaks"] and "Warning" not in innocent["stdout"]
    homes.readings[::10, -10:] = np.nan
    homes.write("gaps.csv")
    leaky = gridsift(*train)
    assert leaky["gap_check"]["auc"] > 0.95 and "gaps alone" in leaky["stdout"]
    assert gridsift(*train, ranks=3)["gap_check"] == leaky["gap_check"]


@pytest.mark.parametrize("readings", [140, 1])
def test_two_meters_on_three_ranks_get_a_list_and_a_report(gridsift, model, readings):
    homes = new_homes(count=2)
    homes.readings[:, readings:] = np.nan
    rows, _ = score(gridsift, model, homes, "--report", "report.html", "--tariff", 1, ranks=3)
    if readings == 1:
        assert [row["note"] for row in rows] == ["not enough data"] * 2
    else:
        assert "use fell" in str(rows[0]) and "season" not in str(rows[0])
    assert not re.search(r"\bnan\b", Path("report.html").read_text())


def test_train_writes_the_list_that_score_would(gridsift):
    homes = households()
    homes.readings[7, 2:] = np.nan
    homes.write("homes.csv")
    gridsift("train", "homes.csv", "-o", "model.h5", "--suspects", "trained.csv", *QUICK, ranks=2)
    gridsift("score", "model.h5", "homes.csv", "-o", "scored.csv")
    assert Path("trained.csv").read_bytes() == Path("scored.csv").read_bytes()
