"""Numbers that are not what they seem: registers, error codes, other units, and monthly bills."""

from datetime import date, datetime, timedelta
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal
from support.exports import DAYS, ingested, population, save, shuffled, wide_rows

HEADER = ["id", "date", "kwh"]


def test_unmarked_registers_are_not_learned_from(gridsift):
    meters = {m: (label, list(accumulate(row))) for m, (label, row) in population(gaps=0).items()}
    train = ["--method", "profile+gbdt", "--trees", 1, "--folds", 2, "-o", "model.h5"]
    path = save("m.csv", wide_rows(meters))
    assert "give --cumulative" in gridsift.refuses("train", path, *train, ranks=2)
    assert "give --cumulative" in gridsift("ingest", path, "-o", "m.h5")["stderr"]
    assert "again with --cumulative" in gridsift.refuses("train", "m.h5", *train)
    assert "only rise" not in gridsift("train", path, "--not-cumulative", *train)["stderr"]


def test_use_that_rises_towards_winter_is_no_register(gridsift):
    rows = [["id", *(f"2014-{month:02}" for month in range(6, 13))], ["m", *range(100, 800, 100)]]
    assert "only rise" not in gridsift("info", save("m.csv", rows))["stderr"]


def test_error_codes_are_missing(gridsift):
    uses = {
        "nines": ([5, 999999, 9999.99, 6], [5, nan, nan, 6]),
        "integers": ([4294967295, 4294967.295, 65535, 6], [nan, nan, nan, 6]),
        "negative": ([500, -999, -2, 6], [500, nan, -2, 6]),
        "factory": ([80000, 99999, 65535, 6], [80000, 99999, 65535, 6]),
        "absurd": ([5, 800003, 5, 6], [5, 800003, 5, 6]),
    }
    rows = [["id", *DAYS[:4]]] + [[meter, *row] for meter, (row, _) in uses.items()]
    readings, _ = ingested(gridsift, save("m.csv", rows))
    for meter, (_, expected) in uses.items():
        assert_array_equal(readings[meter], expected)
    rows = [["id", *DAYS[:7]], ["m", 500, 510, 520, 999999, 999999, 550, 560]]
    use = ingested(gridsift, save("m.csv", rows), "--cumulative")[0]["m"]
    assert_array_equal(use, [10, 10, nan, nan, nan, 10])


@pytest.mark.parametrize(
    ("name", "written"),
    [("energy (Wh)", 1250), ("usage_MWh", 0.00125), ("load [kW]", 5), ("电量（kW·h）", 1.25)],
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


def test_files_in_two_units_are_refused(gridsift):
    save("a.csv", "id,2014-01-01 (Wh)\na,1\n")
    assert "a.csv in Wh" in gridsift.refuses("info", "a.csv", save("b.csv", "id,2014-01-01\nb,1\n"))


@pytest.mark.parametrize("name", ["{:%b-%y}", "{:%y-%b}", "{:%B '%y}", "{:%b%Y}", "{:%d%b%Y}"])
def test_months_by_name(gridsift, name):
    rows = [["id", date(2024, 1, 1), date(2023, 12, 1), date(2024, 2, 1)], ["m", 2, 1, 3]]
    readings, calendar = ingested(gridsift, save("m.csv", rows, day=name.format))
    assert calendar == {"start": b"2023-12-01T00:00:00", "step_months": 1}
    assert_array_equal(readings["m"], [1, 2, 3])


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


def test_a_monthly_meter_is_not_judged_by_the_day(gridsift):
    header, *rows = wide_rows(population(gaps=0))
    year = [DAYS[0] + timedelta(i) for i in range(480)]
    rows = [row[:2] + row[2:] * 12 for row in rows]
    rows.append(["monthly", 0, *(np.where([day.day == 1 for day in year], "300", ""))])
    path = save("m.csv", [header[:2] + year, *rows])
    train = ["--method", "profile+gbdt", "--trees", 1, "--folds", 2, "-o", "model.h5"]
    gridsift("train", path, *train, "--suspects", "list.csv")
    unjudged = [
        line for line in Path("list.csv").read_text().splitlines() if "not enough data" in line
    ]
    assert len(unjudged) == 1 and "monthly" in unjudged[0]
