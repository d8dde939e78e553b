"""Numbers that are not what they seem: registers, error codes, other units, and monthly bills."""

from datetime import date, datetime, timedelta
from itertools import accumulate

import h5py
import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal
from support.exports import DAYS, ingested, population, save, shuffled, wide_rows
from support.tables import read_rows

HEADER = ["id", "date", "kwh"]
TRAIN = ["--method", "profile+gbdt", "--trees", 1, "--folds", 2, "-o", "model.h5"]
YEAR = [date(2014, 1, 1) + timedelta(i) for i in range(365)]


def test_unmarked_registers_are_not_learned_from(gridsift):
    meters = {m: (label, list(accumulate(row))) for m, (label, row) in population(gaps=0).items()}
    path = save("m.csv", wide_rows(meters))
    assert "give --cumulative" in gridsift.refuses("train", path, *TRAIN, ranks=2)
    assert "give --cumulative" in gridsift("ingest", path, "-o", "m.h5")["stderr"]
    assert "again with --cumulative" in gridsift.refuses("train", "m.h5", *TRAIN)
    assert "only rise" not in gridsift("train", path, "--not-cumulative", *TRAIN)["stderr"]


def test_use_is_refused_as_registers(gridsift):
    path = save("m.csv", wide_rows(population()))
    assert "drop --cumulative" in gridsift.refuses("info", path, "--cumulative", ranks=2)


def test_use_that_rises_towards_winter_is_no_register(gridsift):
    rows = [["id", *(f"2014-{month:02}" for month in range(6, 13))], ["m", *range(100, 800, 100)]]
    assert "only rise" not in gridsift("info", save("m.csv", rows))["stderr"]


def both_layouts(gridsift, times, uses, *options, unit=""):
    """The readings of a wide file, which the same data in a long file must give too."""
    wide = [["id", *(f"{time}{unit}" for time in times)], *([m, *row] for m, row in uses.items())]
    long = [["id", "time", f"use{unit}"]] + [
        [meter, time, value]
        for meter, row in uses.items()
        for time, value in zip(times, row, strict=True)
        if value is not None
    ]
    readings, _ = ingested(gridsift, save("wide.csv", wide), *options)
    np.testing.assert_equal(
        ingested(gridsift, save("long.csv", shuffled(long)), *options)[0], readings
    )
    return readings


def test_registers_are_noticed_across_gaps(gridsift):
    rows = [[m, *(100 + t if (t + m) % 4 == 0 else None for t in range(40))] for m in range(3)]
    assert "only rise" in gridsift("info", save("m.csv", [["id", *DAYS], *rows]))["stderr"]


def test_a_model_of_registers_expects_registers(gridsift):
    meters = {m: [y, *accumulate(row[:8])] for m, (y, row) in population(gaps=0).items()}
    header = ["id", "label", *(f"2014-{month:02}" for month in range(1, 9))]
    path = save("m.csv", [header, *([m, *row] for m, row in meters.items())])
    gridsift("train", path, "--cumulative", *TRAIN)
    assert "give --cumulative" in gridsift.refuses("score", "model.h5", path, "-o", "list.csv")


def test_error_codes_are_missing(gridsift):
    uses = {
        "nines": ([5, 999999, 9999.99, 6], [5, nan, nan, 6]),
        "integers": ([4294967295, 4294967.295, 65535, 6], [nan, nan, nan, 6]),
        "negative": ([500, -999, -2, 6], [500, nan, -2, 6]),
        "factory": ([80000, 99999, 65535, 6], [80000, 99999, 65535, 6]),
        "absurd": ([5, 800003, 5, 6], [5, 800003, 5, 6]),
        "round": ([5, 100000, 1000000, 6], [5, 100000, 1000000, 6]),
        "nearly round": ([5, 99999.999, 999999.99, 99999999], [5, nan, nan, nan]),
    }
    readings = both_layouts(gridsift, DAYS[:4], {meter: row for meter, (row, _) in uses.items()})
    np.testing.assert_equal(readings, {meter: row for meter, (_, row) in uses.items()})


@pytest.mark.parametrize("period", [["--to", "2014-01-10"], ["--from", "2014-12-22"]], ids=str)
def test_later_or_far_earlier_use_shelters_no_error_code(gridsift, period):
    within, large = [3, 4, 9999, *[3, 4] * 3, 5], [2000, 2100] * 130
    use = [*within, *large, *large[:95]] if "--to" in period else [*large, *[3, 4] * 47, 3, *within]
    wide = [["id", *YEAR], ["a", *use]]
    long = [HEADER, *(["a", day, kwh] for day, kwh in zip(YEAR, use, strict=True))]
    for rows in wide, long:
        readings = ingested(gridsift, save("use.csv", rows), *period)[0]
        assert_array_equal(readings["a"], [3, 4, nan, 3, 4, 3, 4, 3, 4, 5])


@pytest.mark.parametrize("later", [[9999, 10900, 11950], [5, 1000, 2000]])
def test_later_registers_do_not_judge_earlier_ones(gridsift, later):
    def use(registers, *options):
        rows = [["m", day, value] for day, value in zip(YEAR, registers, strict=False)]
        return ingested(gridsift, save("m.csv", [HEADER, *rows]), "--cumulative", *options)[0]["m"]

    earlier = [9000, 9005, 9999, 9999, 9999 if later[0] == 9999 else 999]
    assert_array_equal(use([*earlier, *later], "--to", "2014-01-05"), use(earlier))


def test_a_join_judges_a_lone_code_by_the_use_before_to(gridsift):
    for name, days, use in [("a", DAYS[:3], [3, 4, 5]), ("c", DAYS[4:7], [2000, 2100, 2200])]:
        gridsift("ingest", save("m.csv", [["id", *days], ["m", *use]]), "-o", f"{name}.h5")
    lone = save("b.csv", [HEADER, ["m", DAYS[3], 9999]])
    readings = ingested(gridsift, "a.h5", lone, "c.h5", "--to", DAYS[3])[0]
    assert_array_equal(readings["m"], [3, 4, 5, nan])


def test_a_daily_mean_of_power_is_not_taken_for_energy(gridsift):
    path = save("m.csv", [["id", "date", "avg_power_W"], *(["m", day, 500] for day in DAYS[:3])])
    assert "--unit W," in gridsift.refuses("info", path)
    assert_array_equal(ingested(gridsift, path, "--unit", "W")[0]["m"], [12] * 3)


def test_small_codes_are_real_in_wh(gridsift):
    uses = {"real": [40, 999, 50], "code": [40, 65535, -999]}
    readings = both_layouts(gridsift, DAYS[:3], uses, unit=" (Wh)")
    assert_array_equal(readings["real"], np.float32([0.04, 0.999, 0.05]))
    assert_array_equal(readings["code"], np.float32([0.04, nan, nan]))


def test_error_codes_are_neither_spread_nor_summed(gridsift):
    times = [datetime(2014, 1, 1) + timedelta(minutes=15 * i) for i in range(40)]
    hourly = [None if i % 4 else 999999 if i == 4 else 2 for i in range(40)]
    readings = both_layouts(gridsift, times, {"fine": [1] * 40, "hourly": hourly})
    assert_array_equal(readings["hourly"], [0.5] * 4 + [nan] * 4 + [0.5] * 32)
    rows = [*bills("m", *(f"{month:02}-09" for month in range(1, 7))), ["m", "2014-03-20", 99999]]
    assert_array_equal(ingested(gridsift, save("m.csv", [HEADER, *rows]))[0]["m"], range(100, 106))


def test_a_register_may_rest_at_an_error_code(gridsift):
    registers = {
        "rests": ([997, 998, 999, 999, 1000, 1001], [1, 1, 0, 1, 1]),
        "stops": ([9980, 9990, 9999, 9999, 9999, 9999], [10, 9, 0, 0, 0]),
        "starts": ([32767, 32767, 32770, 32780, 32790, 32800], [0, 3, 10, 10, 10]),
        "fails": ([500, 510, 999999, 999999, 540, 550], [10, nan, nan, nan, 10]),
        "fails first": ([999999, 999999, 520, 530, 540, 550], [nan, nan, 10, 10, 10]),
        "fails last": ([500, 510, 520, 530, 9999, 9999], [10, 10, 10, nan, nan]),
    }
    written = {meter: row for meter, (row, _) in registers.items()}
    use = both_layouts(gridsift, DAYS[:6], written, "--cumulative")
    np.testing.assert_equal(use, {meter: row for meter, (_, row) in registers.items()})
    assert (
        "6 reading(s) are error" in gridsift("info", "long.csv", "--cumulative", ranks=2)["stderr"]
    )


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("energy (Wh)", 1250),
        ("usage_MWh", 0.00125),
        ("load [kW]", 5),
        ("电量（kW·h）", 1.25),
        ("load (W)", 5000),
        ("load_MW", 0.005),
        ("use w/o tax", 1.25),
    ],
)
def test_other_units_become_kwh(gridsift, name, written):
    rows = [["m", datetime(2014, 1, 1, 0, minute), written] for minute in (0, 15, 30)]
    readings, _ = ingested(gridsift, save("m.csv", [["id", "time", name], *rows]))
    assert_array_equal(readings["m"], [1.25] * 3)


def test_power_holds_throughout_a_longer_step(gridsift):
    start, half_hour = datetime(2014, 1, 1), timedelta(minutes=30)
    rows = [[stride, start + i * half_hour, 3] for stride in (1, 2) for i in range(0, 48, stride)]
    readings, _ = ingested(gridsift, save("m.csv", [["id", "time", "kW"], *rows]), "--step", "1d")
    assert_array_equal([readings["1"], readings["2"]], [[72], [72]])


def test_a_register_is_never_power(gridsift):
    rows = [["m", datetime(2014, 1, 1, 0, 15 * i), 100 + i] for i in range(3)]
    readings, _ = ingested(gridsift, save("m.csv", [["id", "time", "register (kW)"], *rows]))
    assert_array_equal(readings["m"], [1, 1])


@pytest.mark.parametrize(
    "text",
    [
        "id,date,energy\n,,[Wh]\nm,2014-01-01,500\nm,2014-01-02,250\n",
        "id,2014-01-01,2014-01-02,2014-01-03\n,Wh,Wh,Wh\nm,500,250,\n",
    ],
)
def test_a_row_of_units_counts(gridsift, text):
    assert_array_equal(ingested(gridsift, save("m.csv", text))[0]["m"][:2], [0.5, 0.25])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,2014-01-01 (kWh),2014-01-02 (Wh)\nm,1,2\n", "in kWh and in Wh"),
        ("id,date,previous_reading (MWh),register (MWh),kwh\nm,2014-01-01,1,2,\n", "and in MWh"),
        ("id,date,kwh\n,,Wh\nm,2014-01-01,1\n", "in Wh by the row beneath"),
    ],
)
def test_columns_in_two_units_are_refused(gridsift, text, cause):
    assert cause in gridsift.refuses("info", save("m.csv", text))


def test_files_may_differ_in_their_units(gridsift):
    save("a.csv", "id,2014-01-01 (Wh)\na,500\n")
    readings, _ = ingested(gridsift, "a.csv", save("b.csv", "id,2014-01-01\nb,2\n"))
    assert_array_equal([readings["a"], readings["b"]], [[0.5], [2]])


@pytest.mark.parametrize("name", ["{:%b-%y}", "{:%y-%b}", "{:%B '%y}", "{:%b%Y}", "{:%d%b%Y}"])
def test_months_by_name(gridsift, name):
    rows = [["id", date(2024, 1, 1), date(2023, 12, 1), date(2024, 2, 1)], ["m", 2, 1, 3]]
    readings, calendar = ingested(gridsift, save("m.csv", rows, day=name.format))
    assert calendar == {"start": b"2023-12-01T00:00:00", "step_months": 1}
    assert_array_equal(readings["m"], [1, 2, 3])


@pytest.mark.parametrize("days", ["31-Jan,28-Feb,31-Mar", "15-Jan,14-Feb,15-Mar"])
def test_days_without_a_year_are_no_months(gridsift, days):
    assert "without a year" in gridsift.refuses("info", save("m.csv", f"id,{days}\nm,1,2,3\n"))


def test_labels_may_be_dated_in_any_months(gridsift):
    labels = save("labels.csv", "id,label,date\n00000,1,Mar-22\n00001,0,Mar-23\n")
    path = save("m.csv", wide_rows(population()))
    assert gridsift("info", path, "--labels", labels)["thieves"] == 1


def test_names_that_only_look_like_months(gridsift):
    table = save("m.csv", "id,age,Mar 12,label\na,1,2,0\nb,3,4,1\n")
    assert "2 features" in gridsift("info", table)["stderr"]
    readings, _ = ingested(gridsift, save("m.csv", "id,Jan 2024,Feb 2024,Total 2024\nm,1,2,3\n"))
    assert_array_equal(readings["m"], [1, 2])
    foreign = save("m.csv", "id,Jan 2024,Feb 2024,Mär 2024\nm,1,2,3\n")
    assert "'Mär 2024' is not a date" in gridsift.refuses("info", foreign)


def test_features_from_hdf5_are_in_order_of_name(gridsift):
    for meter, columns in {
        "a": {"f10": 1, "f2": 2},
        "b": {"f2": 3, "f10": 4},
        "c": {"f2": 5},
    }.items():
        with h5py.File(f"{meter}.h5", "w") as file:
            file["readings"] = np.float32([list(columns.values())])
            file["feature_names"] = np.array(list(columns), dtype="S")
            file["meter_id"] = np.array([meter], dtype="S")
    from_text = gridsift("info", save("m.csv", "id,f10,f2\na,1,2\nb,4,3\n"))
    assert gridsift("info", "a.h5", "b.h5", ranks=2)["checksum"] == from_text["checksum"]
    assert "only one has the feature 'f10'" in gridsift.refuses("info", "a.h5", "c.h5")


def bills(meter, *days):
    return [[meter, f"2014-{day}", 100 + i] for i, day in enumerate(days)]


def test_two_bills_in_one_month(gridsift):
    rows = [
        *bills("regular", "01-09", "02-09", "03-09", "04-09"),
        *bills("extra", "01-09", "02-09", "02-20", "03-09", "04-09"),
        *bills("early", "01-01", "01-31", "03-02", "04-01"),
        *bills("late", "01-31", "03-01", "03-31", "04-30"),
    ]
    readings, _ = ingested(gridsift, save("m.csv", shuffled([HEADER, *rows, *rows[3:7]])))
    assert_array_equal(readings["extra"], [100, 203, 103, 104])
    assert_array_equal([readings["early"], readings["late"]], [[100, 101, 102, 103]] * 2)
    assert_array_equal(ingested(gridsift, "m.csv", "--cumulative")[0]["extra"], [2, 1, 1])
    save("m.csv", [HEADER, *rows, ["late", "2014-03-31", 7]])
    assert "conflicting" in gridsift.refuses("info", "m.csv")


@pytest.mark.parametrize("registers", [False, True])
def test_monthly_meters_among_daily_ones_keep_their_use(gridsift, registers):
    days = [date(2013, 12, 31) + timedelta(i) for i in range(not registers, 121)]
    rows = [["daily", day, i if registers else 1] for i, day in enumerate(days)]
    rows += [
        ["monthly", day, value if registers else day.day]
        for _, day, value in rows
        if (day + timedelta(1)).day == 1
    ]
    result = gridsift(
        "ingest", save("m.csv", [HEADER, *rows]), *["--cumulative"] * registers, "-o", "days.h5"
    )
    assert "1 meter(s) are read monthly" in result["stderr"]
    readings, _ = ingested(gridsift, "days.h5", "--step", "1mo")
    assert_array_equal([readings["daily"], readings["monthly"]], [[31, 28, 31, 30]] * 2)


def swapped(day):
    """Billed on the 28th, for the last time on the eve of its first daily reading."""
    if day > date(2014, 6, 28):
        return 10
    return 300 if day.day == 28 else None


def test_bills_and_days_of_one_meter_are_summed_to_months(gridsift):
    uses = {
        "swapped": [swapped(day) for day in YEAR],
        "gappy": [10 if day.month > 6 or day.day == 28 else None for day in YEAR],
        "ends early": [10 if day < date(2014, 12, 4) else None for day in YEAR],
    }
    whole = [10 * sum(day.month == month for day in YEAR) for month in range(1, 13)]
    expected = {
        "swapped": [300] * 5 + [nan] + whole[6:],
        "gappy": [nan] * 6 + whole[6:],
        "ends early": [*whole[:11], nan],
    }
    np.testing.assert_equal(both_layouts(gridsift, YEAR, uses, "--step", "1mo"), expected)
    assert "--step" not in gridsift("info", "long.csv", "--step", "1mo")["stderr"]
    part, _ = ingested(gridsift, "long.csv", "--step", "1mo", "--to", "2014-02-28")
    assert_array_equal(part["swapped"], [300, 300])
    billed = [[m, f"2014-{month:02}-15", 300] for m in range(200) for month in range(1, 13)]
    readings, calendar = ingested(gridsift, save("billed.csv", [HEADER, *billed]), "long.csv")
    assert calendar["step_months"] == 1
    np.testing.assert_equal({meter: readings[meter] for meter in uses}, expected)


def test_a_daily_register_among_monthly_ones_closes_only_whole_months(gridsift):
    rows = [[m, f"2014-{month:02}-15", month] for m in range(100) for month in range(1, 5)]
    rows += [["daily", day, i] for i, day in enumerate(YEAR[:93])]
    readings, _ = ingested(gridsift, save("m.csv", [HEADER, *rows]), "--cumulative")
    assert_array_equal(readings["daily"], [28, 31, nan])


def test_bills_are_not_judged_as_days(gridsift):
    rows = [[m, y, *(row * 10)[:365]] for m, (y, row) in population(gaps=0).items()]
    path = save("m.csv", [["id", "label", *YEAR], *rows])
    rows = [
        ["swapped", None, *map(swapped, YEAR)],
        ["unbilled", None, *(10 if swapped(day) == 10 else None for day in YEAR)],
        ["monthly", None, *(300 if day.day == 1 else None for day in YEAR)],
    ]
    save("new.csv", [["id", "label", *YEAR], *rows])

    def listed():
        gridsift("score", "model.h5", "new.csv", "-o", "list.csv")
        return {row.pop("meter_id"): row | {"rank": ""} for row in read_rows("list.csv")}

    gridsift("train", path, *TRAIN)
    by_day = listed()
    assert by_day["swapped"] == by_day["unbilled"] and by_day["swapped"]["probability"]
    assert "not enough data" in str(by_day["monthly"])
    gridsift("train", path, "--step", "1mo", *TRAIN)
    assert listed()["monthly"]["probability"]
