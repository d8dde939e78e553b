"""The same data gives the same result, however it was saved."""

from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import accumulate

import h5py
import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from support.exports import (
    DAYS,
    as_text,
    ingested,
    long_rows,
    population,
    save,
    shuffled,
    wide_rows,
)

METERS = population()


def checksum(gridsift, *words, **how):
    return gridsift("info", *words, **how)["checksum"]


@pytest.fixture(scope="module")
def clean(module_gridsift):
    return checksum(module_gridsift, save(module_gridsift.folder / "m.csv", wide_rows(METERS)))


def test_readings_arrive_in_calendar_order_with_absent_days_missing(gridsift):
    text = "2014/1/10,FLAG,2014/1/7,CONS_NO,2014/1/8\n3.5,1,,007,0.1\n-1,0,2e1,7,NA\n"
    readings, calendar = ingested(gridsift, save("m.csv", text))
    assert calendar == {"start": b"2014-01-07T00:00:00", "step_seconds": 86400}
    assert_array_equal(readings["007"], np.float32([nan, 0.1, nan, 3.5]))
    assert_array_equal(readings["7"], [20, nan, nan, -1])


SPELLINGS = {
    "decimal commas": {"separator": ";", "number": lambda x: f"{x:.3f}".replace(".", ",")},
    "tabs and CR": {"separator": "\t", "line_end": "\r", "blank": "NULL"},
    "quotes and CRLF": {"cell": '"{}"'.format, "line_end": "\r\n", "blank": "NA"},
    "padding and case": {"cell": lambda text: f" {text.upper()}\u00a0", "blank": "nan"},
    "blank rows": {"line_end": ",\n\n,,\n", "number": "{:E}".format},
    "day first": {"day": "{:%d/%m/%Y}".format},
    "month first": {"day": "{:%-m/%-d/%y 0:00}".format},
    "offsets": {"day": "{:%Y-%m-%dT00:00:00+08:00}".format},
    "serial days": {"day": lambda day: (day - date(1899, 12, 30)).days},
}


@pytest.mark.parametrize("rows", [wide_rows, long_rows])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(gridsift, clean, rows, spelling):
    assert checksum(gridsift, save("m.csv", rows(METERS), **SPELLINGS[spelling])) == clean


@pytest.mark.parametrize("rows", [wide_rows, long_rows])
def test_titles_totals_and_repeats_are_passed_over(gridsift, clean, rows):
    header, *body = rows(METERS)
    total = ["Total", *[9] * (len(header) - 1)]
    text = "\ufeffMeter report; 2014\nExported:,2014-03-01\n\n"
    text += as_text([header, *body, header, *body[:3], total])
    assert checksum(gridsift, save("m.csv", text.rstrip())) == clean


def test_a_kind_of_reading_called_total_is_no_row_of_totals(gridsift, clean):
    header, *body = long_rows(METERS)
    rows = [["tariff", *header]] + [["Total", *row] for row in body]
    assert checksum(gridsift, save("m.csv", rows)) == clean


@pytest.mark.parametrize("encoding", ["GB18030", "UTF-16"])
def test_chinese_names_in_another_encoding(gridsift, clean, encoding):
    rows = [["用户编号", "数据日期", "用电量（kWh）", "是否窃电"], *long_rows(METERS)[1:]]
    path = save("m.csv", as_text(rows, day="{:%Y年%m月%d日}".format).encode(encoding))
    assert checksum(gridsift, path, "--encoding", encoding) == clean


def test_options_name_unusual_columns(gridsift, clean):
    rows = [["a", "b", "c", "d", "e"]] + [[*row, 1] for row in long_rows(METERS)[1:]]
    names = ["--id-column", "a", "--time-column", "b", "--value-column", "C", "--label-column", "d"]
    result = gridsift("info", save("m.csv", rows), *names)
    assert result["checksum"] == clean
    assert result["stderr"].count("reading in 'c', label in 'd'; not used: 'e'") == 1


def test_many_long_rows_read_the_same_on_any_code_and_ranks(gridsift):
    meters = population(600)
    expected = checksum(gridsift, save("wide.csv", wide_rows(meters)))
    rows = long_rows(meters)
    # One repeat takes some meters off the short cut that the others are on.
    save("m.csv", shuffled([*rows, rows[1]]), line_end="\r\n")
    for simd, ranks in [("plain", 1), ("avx2", 1), ("best", 3)]:
        assert checksum(gridsift, "m.csv", env={"GRIDSIFT_SIMD": simd}, ranks=ranks) == expected


def test_one_checksum_for_every_layout_and_rank_count(gridsift):
    meters = population(gaps=0)
    registers = {
        meter: (label, list(accumulate(row, initial=Decimal("87654321.001"))))
        for meter, (label, row) in meters.items()
    }
    wide_registers = wide_rows(registers)
    wide_registers[0].insert(2, DAYS[0] - timedelta(1))
    export = [["CONS_NO", "DATA_DATE", "KWH_READING", "KWH_READING1", "KWH", "FLAG"]] + [
        [meter, day, row[t + 1], row[t], row[t + 1] - row[t] if t % 2 else None, label]
        for meter, (label, row) in registers.items()
        for t, day in enumerate(DAYS)
    ]
    long_registers = [["id", "date", "register", "flag"]] + [
        [row[0], day, value, row[1]]
        for row in wide_registers[1:]
        for day, value in zip(wide_registers[0][2:], row[2:], strict=True)
    ]
    runs = [
        (1, save("wide.csv", wide_rows(meters))),
        (7, save("shuffled.csv", shuffled(wide_rows(meters)))),
        (5, save("long.csv", shuffled(long_rows(meters)))),
        (2, save("long.csv.gz", long_rows(meters))),
        (3, save("registers.csv", wide_registers), "--cumulative"),
        (1, save("long-registers.csv", shuffled(long_registers))),
        (1, save("export.csv", shuffled(export))),
        (1, "export.csv", "--value-column", "KWH_READING", "--cumulative"),
    ]
    assert len({checksum(gridsift, *words, ranks=ranks) for ranks, *words in runs}) == 1


def test_a_folder_joins_months_and_layouts(gridsift, clean):
    wide = wide_rows(METERS)
    day_first = {"day": "{:%d/%m/%Y}".format}
    save("all/january.csv.gz", [row[:33] for row in wide], **day_first)
    # On its own, this file's 01/02/2014 would be ambiguous.
    save("all/february.CSV", [row[:2] + row[33:36] for row in wide], **day_first)
    header, *rows = long_rows(METERS)
    save("all/more/rest.csv", [header, *(row for row in rows if row[1] >= DAYS[33])])
    save("all/notes.txt", "Exported in March.")
    save("all/.~lock.csv", "x")
    assert checksum(gridsift, "all") == checksum(gridsift, "all", ranks=3) == clean


def test_many_files_of_other_meters(gridsift, clean):
    header, *rows = wide_rows(METERS)
    save("a.csv", [header, *rows[:20]])
    save("b.csv", [row[::-1] for row in [header, *rows[20:]]], separator=";")
    assert checksum(gridsift, "a.csv", "b.csv", save("c.csv", [header]), ranks=2) == clean


def test_labels_from_a_file_of_their_own(gridsift, clean):
    readings = save("m.csv", [row[:1] + row[2:] for row in wide_rows(METERS)])
    assert gridsift("info", readings)["unlabelled"] == len(METERS)
    rows = [["no", "yes"][label] for label, _ in METERS.values()]
    save("labels.csv", [["户号", "theft"], *zip(METERS, rows, strict=True), ["absent", 1]])
    assert checksum(gridsift, readings, "--labels", "labels.csv", ranks=3) == clean
    save("dated.csv", "meter_id,date,label\n00001,2014-01-02,0\n00001,2014-01-09,1\n00002,,0\n")
    result = gridsift("info", readings, "--labels", "dated.csv")
    assert (result["thieves"], result["unlabelled"]) == (1, len(METERS) - 2)


def test_rows_without_ids_are_named_by_content(gridsift):
    rows = [["", "Mean Level", "month", "count", "target"]]
    rows += [[i, i % 3, 1, 2, int(i % 4 == 0)] for i in range(24)]
    result = gridsift("ingest", save("a.csv", rows), "-o", "a.h5")
    assert (result["meters"], result["steps"], result["thieves"]) == (24, 3, 6)
    assert (
        checksum(gridsift, save("b.csv", shuffled([row[:0:-1] for row in rows])), ranks=3)
        == result["checksum"]
    )
    with h5py.File("a.h5") as file:
        assert list(file["feature_names"].asstr()) == ["count", "mean_level", "month"]


def readings_at(times, values, spell=str):
    rows = [["m", spell(time), value] for time, value in zip(times, values, strict=True)]
    return save("m.csv", shuffled([["meter", "time", "kwh"], *rows]))


def every(step, count, start=datetime(2014, 1, 1)):
    return [start + i * step for i in range(count)]


def test_a_partly_observed_day_never_looks_like_low_use(gridsift):
    values = [1] * 48 + [None] * 2 + [1] * 46 + [1] * 24 + [None] * 24 + [1]
    path = readings_at(every(timedelta(minutes=30), len(values)), values)
    assert_allclose(ingested(gridsift, path, "--step", "1d")[0]["m"], [48, 48, nan, nan])
    text = "id,day,n,kwh\n" + "".join(
        f"m,{day},{count},{count / 2}\n"
        for day, count in zip(DAYS[:5], [48, 46, 50, 48, 1], strict=True)
    )
    readings, _ = ingested(gridsift, save("m.csv", text), "--count-column", "n")
    assert_allclose(readings["m"], [24, 24, 25, 24, nan])


def test_periods_and_months(gridsift):
    path = readings_at(every(timedelta(1), 100), [1] * 100)
    period = ["--from", "2014-02-01", "--to", "2014-03-31", "--step", "1mo"]
    readings, calendar = ingested(gridsift, path, *period)
    assert calendar == {"start": b"2014-02-01T00:00:00", "step_months": 1}
    assert_array_equal(readings["m"], [28, 31])
    monthly = save("months.csv", "id,Mar 2014,2014-02\nm,31,28\n")
    assert checksum(gridsift, monthly) == checksum(gridsift, "out.h5")


def test_readings_near_their_time_take_its_step(gridsift):
    quarters = every(timedelta(minutes=15), 8)
    late = [time + timedelta(seconds=(-7, 40, 3)[i % 3]) for i, time in enumerate(quarters)]
    readings, calendar = ingested(gridsift, readings_at(late, range(8)))
    assert calendar == {"start": b"2014-01-01T00:00:00", "step_seconds": 900}
    assert_array_equal(readings["m"], range(8))
    bills = "id,date,kwh\na,2014-01-05,1\na,2014-02-07,2\nb,2014-01-20,3\nb,2014-02-19,4\n"
    readings, calendar = ingested(gridsift, save("m.csv", bills))
    assert calendar["step_months"] == 1 and list(readings["b"]) == [3, 4]


def test_date_and_time_of_day_in_two_columns(gridsift):
    text = "id,date,time,kwh\nm,2014-01-01,23:30,1\nm,2014-01-01,24:00,2\nm,2014-01-02,0:30,3\n"
    assert_array_equal(ingested(gridsift, save("m.csv", text))[0]["m"], [1, 2, 3])


def local_hours(change, before, after, count):
    """Three whole days of hours around a clock change, which is given in UTC."""
    start = change.replace(hour=0) - timedelta(days=1, hours=before)
    return [
        time.astimezone(timezone(timedelta(hours=before if time < change else after)))
        for time in every(timedelta(hours=1), count, start)
    ]


@pytest.mark.parametrize(
    ("change", "before", "after", "hours"),
    [(datetime(2014, 3, 30, 1), 0, 1, 23), (datetime(2014, 10, 26, 1), 2, 1, 25)],
)
def test_the_days_on_which_clocks_change(gridsift, change, before, after, hours):
    times = local_hours(change.replace(tzinfo=UTC), before, after, 48 + hours)
    ones = [1] * len(times)
    wide = save("wide.csv", [["id", *map(str, times)], ["m", *ones]])
    rows = [
        ["m", str(time), 500 + i] for i, time in enumerate([*times, times[-1] + timedelta(hours=1)])
    ]
    registers = save("registers.csv", [["id", "time", "register"], *rows])
    for path in (readings_at(times, ones), wide, registers):
        assert_array_equal(ingested(gridsift, path, "--step", "1d")[0]["m"], [24, hours, 24])
    values = np.arange(len(times)) / 1000 + 1
    without_offsets = readings_at(times, values, "{:%F %R}".format)
    day = ingested(gridsift, without_offsets, "--step", "1d")[0]["m"][1]
    assert day == pytest.approx(values[24 : 24 + hours].sum() * max(1, 24 / hours))


def test_rollover_replacement_and_misread_registers(gridsift):
    registers = {
        "rolled": ([99980.5, 99990.5, 99999.9, 9.4, 20], [10, 9.4, 9.5, 10.6]),
        "replaced": ([9500, 9510, 2, 12, 22], [10, nan, 10, 10]),
        "misread": ([500, 510, 0, 530, 540], [10, nan, nan, 10]),
        "misread upward": ([500, 510, 9999, 530, 540], [10, nan, nan, 10]),
        "unread": ([500, 510, None, 530, 540], [10, nan, nan, 10]),
    }
    rows = [["id", *DAYS[:5]]] + [[meter, *row] for meter, (row, _) in registers.items()]
    readings, calendar = ingested(gridsift, save("m.csv", rows), "--cumulative")
    assert calendar["start"].startswith(b"2014-01-02")
    for meter, (_, use) in registers.items():
        assert_array_equal(readings[meter], np.float32(use))


def test_a_replacement_that_starts_higher_is_no_use(gridsift):
    uses = {"replaced": [9, 10, 11, 54000, 10, 9, 8], "feast": [9, 10, 11, 2000, 10, 9, 8]}
    rows = [["id", *DAYS[:8]]] + [[m, *accumulate(row, initial=100)] for m, row in uses.items()]
    readings, _ = ingested(gridsift, save("m.csv", rows), "--cumulative")
    assert_array_equal(readings["replaced"], [9, 10, 11, nan, 10, 9, 8])
    assert_array_equal(readings["feast"], uses["feast"])


@pytest.mark.parametrize("name", ["kwh_{}", "{} (kWh)", "X{:%Y.%m.%d}"])
def test_dates_within_the_names_of_columns(gridsift, clean, name):
    assert checksum(gridsift, save("m.csv", wide_rows(METERS), day=name.format)) == clean


@pytest.mark.parametrize("name", ["Unnamed: 0", "序号"])
def test_row_numbers_are_no_feature(gridsift, name):
    assert gridsift("info", save("m.csv", f"{name},slope,flag\n0,5,1\n1,3,0\n"))["steps"] == 1


def test_labels_that_match_no_meter_are_counted(gridsift):
    save("labels.csv", "id,flag\n1,1\n2,1\n00003,0\n")
    result = gridsift("info", save("m.csv", wide_rows(METERS)), "--labels", "labels.csv")
    assert "2 of its IDs match no meter" in result["stderr"]


def test_info_summarises_quality(gridsift):
    rows = [["id", *DAYS[:4]], ["a", 1, None, None, 9], ["b", 0, 0, None, 0], ["c", -2, 4, 4, 4]]
    result = gridsift("info", save("m.csv", [*rows, ["d", None, None, None, None]]))
    assert result["missing"] == 7
    assert result["quality"] == {
        "complete_meters": 1,
        "mostly_missing_meters": 1,
        "empty_meters": 1,
        "all_zero_meters": 1,
        "zero_readings": 3,
        "negative_readings": 1,
        "mean_kwh": pytest.approx(20 / 9),
        "largest_kwh": 9,
        "thin_steps": 1,
        "longest_gap": 2,
    }
