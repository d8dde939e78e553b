"""A date far from all others is named, and does not move the period."""

import re
from datetime import date, timedelta

import pytest
from numpy.testing import assert_array_equal
from support.exports import DAYS, ingested, long_rows, population, save, wide_rows

METERS = population(100)
LATE, EARLY = date(2015, 1, 20), date(2013, 1, 20)


@pytest.fixture(scope="module")
def clean(module_gridsift):
    path = save(module_gridsift.folder / "m.csv", long_rows(METERS))
    return module_gridsift("info", path)["checksum"]


def with_rows(*days):
    header, *rows = long_rows(METERS)
    return save("m.csv", [header, *(["00001", day, 5, 0] for day in days), *rows])


@pytest.mark.parametrize("stray", [LATE, EARLY, date(2014, 2, 20), date(2041, 1, 1)])
def test_one_row_of_a_long_file(gridsift, clean, stray):
    result = gridsift("info", with_rows(stray), ranks=3 if stray == LATE else 1)
    assert (result["checksum"], result["repairs"]) == (clean, {"stray_dates": 1})
    assert f"m.csv, line 2: {stray} is not used" in result["stderr"]


def test_several_rows_at_both_ends(gridsift, clean):
    result = gridsift("info", with_rows(EARLY, *(LATE + timedelta(9 * i) for i in range(5))))
    assert (result["checksum"], result["repairs"]) == (clean, {"stray_dates": 6})


@pytest.mark.parametrize("stray", [LATE, EARLY])
def test_one_column_of_a_wide_file(gridsift, clean, stray):
    header, *rows = wide_rows(METERS)
    result = gridsift("info", save("m.csv", [[*header, stray], *([*row, 5] for row in rows)]))
    assert (result["checksum"], result["repairs"]) == (clean, {"stray_dates": 100})
    assert f"line 1, column 43: {stray} is not used" in result["stderr"]


@pytest.mark.parametrize(("stray", "end"), [(LATE, -1), (EARLY, 0)])
def test_the_advice_keeps_it(gridsift, stray, end):
    path = with_rows(stray)
    advice = re.search(r"give (--\S+ \S+) to keep", gridsift("info", path)["stderr"])[1]
    for options in (advice.split(), ["--repairs", "none"]):
        readings = ingested(gridsift, path, *options)[0]["00001"]
        assert readings[end] == 5 and len(readings) > 365


def test_finding_its_line_counts_no_row_twice(gridsift):
    rows = [["meter", "date", "kwh"], ["gas", DAYS[0], 1], *(["m", d, 1] for d in [*DAYS, LATE])]
    repairs = gridsift("info", save("m.csv", rows), "--where", "meter=m")["repairs"]
    assert repairs == {"rows_left_out": 1, "stray_dates": 1}


@pytest.mark.parametrize(
    "others",
    [
        [date(2014, 3, 1)],
        [LATE + timedelta(day) for day in range(7)],
        [date(2013, month, 1) for month in range(1, 12, 2)],
    ],
    ids=["a day after an outage", "a week of next year", "bills before the smart meters"],
)
def test_real_dates_after_a_silence_stay(gridsift, others):
    days = sorted(DAYS + others)
    rows = [["meter", "date", "kwh"], *([m, day, 1] for m in range(200) for day in days)]
    readings = ingested(gridsift, save("m.csv", rows))[0]["0"]
    assert_array_equal(readings[[(day - days[0]).days for day in days]], 1)


def test_the_list_is_as_without_it(gridsift, town):
    header, *rows = (line.split(",") for line in town.read_text().splitlines())
    first = header.index("2014-01-01")
    days = header[first:]
    long = [[row[0], *pair] for row in rows[:200] for pair in zip(days, row[first:], strict=True)]
    gridsift("train", town, "--trees", 5, "--folds", 2, "-o", "model.h5")
    lists = []
    for strays in ([], [[long[0][0], LATE, 5]]):
        path = save("m.csv", [["meter", "date", "kwh"], *long, *strays])
        gridsift("score", "model.h5", path, "-o", "list.csv")
        lists.append((gridsift.folder / "list.csv").read_text())
    assert lists[0] == lists[1] and lists[0].count("not enough data") < 20
