"""Loss rates worked by hand, from supply in any unit, step and clock. The true rate is 0.05."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from support.areas import write_table
from support.tables import read_rows

# Four meters read 228 kWh a day between them, of 240 supplied: 10 kW.
USE = {"a": 24, "b": 48, "c": 60, "d": 96}
FILES = ["readings.csv", "--areas", "areas.csv", "--supply", "supply.csv"]
JANUARY = datetime(2014, 1, 1)


def stamps(first, count, **step):
    return [first + i * timedelta(**step) for i in range(count)]


def write_readings(first=JANUARY, days=59, hours=lambda day: 24, labelled=False):
    dates = [time.date() for time in stamps(first, days, days=1)]
    rows = [
        [meter, *[int(meter < "c")] * labelled, *(use * hours(day) / 24 for day in dates)]
        for meter, use in USE.items()
    ]
    write_table("readings.csv", ["meter_id", *["label"] * labelled, *dates], rows)
    write_table("areas.csv", ["meter_id", "area"], [[meter, "T1"] for meter in USE])


def write_supply(times, values, columns=("area", "time", "supplied_kwh")):
    values = values if isinstance(values, list) else [values] * len(times)
    rows = [["T1", time, value] for time, value in zip(times, values, strict=True)]
    write_table("supply.csv", columns, rows)


def balance(gridsift, *more, **how):
    result = gridsift("balance", *FILES, "-o", "losses.csv", *more, **how)
    (row,) = read_rows("losses.csv")
    return row | {"stdout": result["stdout"]}


def assert_books(row, days, rate=0.05):
    assert float(row["loss_rate"]) == pytest.approx(rate, abs=1e-5)
    assert float(row["supplied_kwh"]) == pytest.approx(240 * days, abs=0.1)
    assert float(row["metered_kwh"]) == pytest.approx(240 * days * (1 - rate), abs=0.1)


def quarters_in_kw():
    write_supply(stamps(JANUARY, 59 * 96, minutes=15), 10, ("area", "time", "supply (kW)"))


def months():
    write_supply(["2014-01-01", "2014-02-01"], [31 * 240, 28 * 240])


def hours_without_a_night():
    hours = stamps(JANUARY, 59 * 24, hours=1)
    write_supply(hours[:480] + hours[488:], 10)


def days_in_mwh():
    dates = [time.date() for time in stamps(JANUARY, 59, days=1)]
    write_supply(dates, 0.24, ("transformer", "date", "energy (MWh)"))


def a_column_a_day():
    dates = [time.date() for time in stamps(JANUARY, 59, days=1)]
    write_table("supply.csv", ["area", *dates], [["T1", *[240] * 59]])


def days_beyond_the_readings():
    write_supply([time.date() for time in stamps(datetime(2013, 12, 1), 61, days=1)], 240)


@pytest.mark.parametrize(
    ("write", "days"),
    [
        (quarters_in_kw, 59),
        (months, 59),
        (hours_without_a_night, 58),
        (days_in_mwh, 59),
        (a_column_a_day, 59),
        (days_beyond_the_readings, 30),
    ],
)
def test_units_steps_and_gaps(gridsift, write, days):
    write_readings()
    write()
    row = balance(gridsift, ranks=2)
    assert_books(row, days)
    assert (float(row["days"]), row["finding"], row["change_date"]) == (days, "balanced", "")


def indicators_of_a(gridsift):
    rows = read_rows("readings.csv")
    copies = [row | {"meter_id": f"{row['meter_id']}{i}"} for i in range(20) for row in rows]
    write_table("readings.csv", rows[0].keys(), [row.values() for row in rows + copies])
    gridsift("train", *FILES, "--method", "xgb-indicators", "--trees", 2, "-o", "model.h5")
    gridsift("export", "model.h5", *FILES, "--format", "features", "-o", "features.csv")
    (row,) = (row for row in read_rows("features.csv") if row["meter_id"] == "a")
    return row


@pytest.mark.parametrize("write", [quarters_in_kw, months, hours_without_a_night])
def test_the_line_loss_indicator_has_the_same_rate(gridsift, write):
    write_readings(labelled=True)
    write()
    row = indicators_of_a(gridsift)
    assert float(row["loss_rate"]) == pytest.approx(0.05, abs=1e-5)
    assert float(row["line_loss_share"]) == 0


def test_ignored_days_do_not_fill_a_gap_in_the_indicator(gridsift):
    write_readings(labelled=True)
    quarters_in_kw()
    rows = read_rows("readings.csv")
    # The Monday would be filled halfway up to the Sunday's use.
    rows[3] |= {"2014-01-12": 500, "2014-01-13": ""}
    write_table("readings.csv", rows[0].keys(), [row.values() for row in rows])
    assert float(indicators_of_a(gridsift)["loss_rate"]) == pytest.approx(0.05, abs=1e-5)


BERLIN = ["--time-zone", "Europe/Berlin"]


# Without a zone, the hour that clocks skip cannot be told from a gap.
@pytest.mark.parametrize(
    ("month", "change", "zone"), [(10, 1, []), (10, 1, BERLIN), (3, -1, BERLIN)]
)
def test_local_hours_over_a_clock_change(gridsift, month, change, zone):
    berlin, first = ZoneInfo("Europe/Berlin"), datetime(2014, month, 20)
    sunday = datetime(2014, month, 26 if month == 10 else 30).date()
    write_readings(first, 20, lambda day: 24 + change * (day == sunday))
    utc = stamps(first.replace(tzinfo=berlin).astimezone(UTC), 480 + change, hours=1)
    local = [time.astimezone(berlin).replace(tzinfo=None) for time in utc]
    # The hours differ, since two equal rows at one time would be a repeat.
    values = [10 + time.fold - (time == local[i + 1]) for i, time in enumerate(local[:-1])]
    write_supply(local, [*values, 10])
    assert_books(balance(gridsift, *zone), 20 + change / 24)


@pytest.mark.parametrize("column", ["supplied_kwh", "register"])
def test_registers(gridsift, column):
    write_readings()
    dates = [time.date() for time in stamps(datetime(2013, 12, 31), 60, days=1)]
    write_supply(dates, [81000 + 240 * day for day in range(60)], ("area", "date", column))
    assert_books(balance(gridsift), 59)


def test_options_of_the_readings_do_not_reach_the_supply(gridsift):
    write_readings()
    dates = [time.date() for time in stamps(JANUARY, 59, days=1)]
    rows = [["north", "T1", date, 240, 31] for date in dates]
    write_table("supply.csv", ["region", "station", "date", "in", "out"], rows)
    own = ["--supply-option", "id-column=station", "--supply-option", "value-column=in"]
    assert_books(balance(gridsift, "--id-column", "meter_id", "--step", "7d", *own), 56)
    assert "--supply-option" in gridsift.refuses("balance", *FILES, "-o", "losses.csv")


def test_gaps_of_meters_are_not_loss(gridsift):
    write_readings()
    quarters_in_kw()
    rows = [list(row.values()) for row in read_rows("readings.csv")]
    rows[0][1:11], rows[1][20], rows[3][40:] = [""] * 10, "", [""] * 20
    write_table("readings.csv", read_rows("readings.csv")[0].keys(), rows)
    row = balance(gridsift)
    assert float(row["loss_rate"]) == pytest.approx(0.05, abs=1e-4)
    assert float(row["estimated_kwh"]) == pytest.approx(10 * 24 + 48 + 20 * 96, rel=1e-3)


def test_meters_that_read_more_than_the_supply(gridsift):
    write_readings()
    write_supply([time.date() for time in stamps(JANUARY, 59, days=1)], 190)
    row = balance(gridsift)
    assert float(row["loss_rate"]) == pytest.approx(-0.2, abs=1e-5)
    assert row["finding"] == "bad_supply" and "read more than" in row["note"]
    assert "read more than" in row["stdout"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["T1", "2015-01-01", 1], ["T1", "2015-01-02", 1]], "check its dates"),
        ([["T9", "2014-01-01", 1], ["T9", "2014-01-02", 1]], "none of its areas"),
        ([["T1", "2014-01-01", 1], ["T1", "2014-01-01", 2]], "2014-01-01"),
        ([["T1", "2014-01-01", 1], ["T1", "2014-01-02", "much"]], "supply.csv"),
        ([["T1", "2014-01-01", ""], ["T1", "2014-01-02", ""]], "supply.csv"),
        ([], "supply.csv"),
    ],
)
def test_supply_that_cannot_be_used_is_refused(gridsift, rows, words):
    write_readings()
    write_table("supply.csv", ["area", "date", "supplied_kwh"], rows)
    assert words in gridsift.refuses("balance", *FILES, "-o", "losses.csv", ranks=3)


def test_supply_and_areas_in_utf_8_are_not_garbled_by_the_readings_encoding(gridsift):
    write_readings()
    write_supply(stamps(JANUARY, 59, days=1), 240)
    for path in gridsift.folder / "areas.csv", gridsift.folder / "supply.csv":
        path.write_text(path.read_text().replace("T1", "Süd"), encoding="utf-8")
    row = balance(gridsift, "--encoding", "CP1252")
    assert row["area"] == "Süd"
    assert_books(row, 59)
