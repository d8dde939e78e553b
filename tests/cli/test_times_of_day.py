"""Readings within days: a row for each day, time zones, and meters with steps of their own."""

from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.exports import ingested, save, shuffled

MIDNIGHT = datetime(2014, 1, 1)
HALF_HOUR = timedelta(minutes=30)
HEADER = ["meter", "time", "kwh"]


def clock(half_hours):
    return f"{half_hours // 2:02}:{half_hours % 2 * 30:02}"


@pytest.mark.parametrize(
    "name",
    [
        clock,
        lambda i: clock(i + 1),
        lambda i: clock((i + 1) % 48),
        lambda i: f"{clock(i)}-{clock(i + 1)}",
        lambda i: f"hh_{i}",
        lambda i: i + 1,
        lambda i: f"{MIDNIGHT + (i + 1) * HALF_HOUR:%-I:%M %p} kWh".replace(":00", ""),
    ],
)
def test_a_row_for_each_meter_and_day(gridsift, name):
    rows = [["meter", "address2", "date", "kwh", *map(name, range(48))]] + [
        [meter, "x", date(2014, 1, 1 + day), 9, *range(48 * day, 48 * day + 48)]
        for meter in "ab"
        for day in range(3)
    ]
    ranks = 3 if name is clock else 1
    readings, calendar = ingested(gridsift, save("m.csv", shuffled(rows)), ranks=ranks)
    assert calendar == {"start": b"2014-01-01T00:00:00", "step_seconds": 1800}
    assert_array_equal([readings["a"], readings["b"]], [range(144)] * 2)


def test_registers_in_a_row_for_each_day_keep_their_times(gridsift):
    rows = [["meter", "date", *map(clock, range(1, 49))], ["m", "2014-01-01", *range(100, 148)]]
    readings, calendar = ingested(gridsift, save("m.csv", rows), "--cumulative")
    assert calendar["start"] == b"2014-01-01T00:30:00"
    assert_array_equal(readings["m"], [1] * 47)


@pytest.mark.parametrize("meters", ["MT_1,MT_2", "41001,41002", "1700000001,1700000002"])
def test_a_column_for_each_meter(gridsift, meters):
    path = save("m.csv", f"date,{meters}\n2014-01-01,1,2\n2014-01-02,3,4\n")
    assert "--layout meter-columns" in gridsift.refuses("info", path)
    readings, _ = ingested(gridsift, path, "--layout", "meter-columns")
    assert_array_equal([readings[meter] for meter in meters.split(",")], [[1, 3], [2, 4]])


def test_the_hour_as_a_number_beside_the_date(gridsift):
    rows = [["m", f"2014-01-0{1 + i // 24}", i % 24, i] for i in range(48)]
    path = save("m.csv", shuffled([["meter", "date", "hour", "kwh"], *rows]))
    assert_array_equal(ingested(gridsift, path)[0]["m"], range(48))
    rows = [["m", MIDNIGHT + i * HALF_HOUR, i // 2, i] for i in range(48)]
    path = save("m.csv", [["meter", "timestamp", "hour", "kwh"], *rows])
    assert_array_equal(ingested(gridsift, path)[0]["m"], range(48))


def at_offset(time, hours):
    return time.astimezone(timezone(timedelta(hours=hours)))


def test_a_time_zone_gives_local_days_from_utc(gridsift):
    times = [datetime(2014, 10, 24, 22, tzinfo=UTC) + timedelta(hours=i) for i in range(73)]
    change = datetime(2014, 10, 26, 1, tzinfo=UTC)
    save("local.csv", [HEADER, *(["m", at_offset(t, 2 if t < change else 1), 1] for t in times)])
    save("utc.csv", [HEADER, *(["m", f"{t:%FT%TZ}", 1] for t in times)])
    save("unix.csv", [HEADER, *(["m", int(t.timestamp()), 1] for t in times)])
    named = [["m", f"{t:%F %R}", 1] for t in times]
    save("named.csv", [["meter", "Time (UTC)", "kwh"], *named])
    assert "its times are in UTC" in gridsift("info", "utc.csv")["stderr"]
    local = gridsift("info", "local.csv")["checksum"]
    for path in ("unix.csv", "named.csv"):
        assert gridsift("info", path, "--time-zone", "Europe/Berlin")["checksum"] == local
    days, _ = ingested(gridsift, "utc.csv", "--time-zone", "Europe/Berlin", "--step", "1d")
    assert_array_equal(days["m"], [24, 25, 24])
    assert "Europe/Bern is no zone" in gridsift.refuses(
        "info", "utc.csv", "--time-zone", "Europe/Bern", status=2
    )


@pytest.mark.parametrize("hours", [1, 8])
def test_times_on_several_clocks_are_put_on_utc(gridsift, hours):
    times = [MIDNIGHT.replace(tzinfo=UTC) + i * HALF_HOUR for i in range(96)]
    save("a.csv", [HEADER, *(["m", time, i] for i, time in enumerate(times))])
    save("b.csv", [HEADER, *(["m", at_offset(time, hours), i] for i, time in enumerate(times))])
    readings, calendar = ingested(gridsift, "a.csv", "b.csv", ranks=2)
    assert calendar["start"] == b"2014-01-01T00:00:00"
    assert_array_equal(readings["m"], range(96))


@pytest.mark.parametrize("registers", [False, True])
def test_meters_with_longer_steps_keep_their_use(gridsift, registers):
    rows = [
        [stride, MIDNIGHT + i * HALF_HOUR, 100 + i if registers else stride]
        for stride in (1, 2, 48)
        for i in range(0, 144 + registers, stride)
    ]
    options = ["--step", "1d", *["--cumulative"] * registers]
    readings, _ = ingested(gridsift, save("m.csv", [HEADER, *rows]), *options)
    assert_allclose([readings[meter] for meter in ("1", "2", "48")], [[48] * 3] * 3)


def test_a_model_remembers_its_zone(gridsift):
    times = [MIDNIGHT + timedelta(hours=i - 9) for i in range(24 * 20)]
    rows = [
        [m, f"{t:%FT%TZ}", 1 + (m * t.hour + t.day) % 7, int(m % 4 == 0)]
        for m in range(60)
        for t in times
    ]
    path = save("utc.csv", [[*HEADER, "label"], *rows])
    zone = ["--time-zone", "Asia/Tokyo"]
    gridsift("train", path, *zone, "--step", "1d", "--trees", 5, "--folds", 2, "-o", "model.h5")

    def read_as(*options):
        return gridsift("score", "model.h5", path, *options, "-o", "list.csv")["stderr"]

    assert "from 2014-01-01" in read_as()
    assert "from 2013-12-31" in read_as("--time-zone", "UTC")
