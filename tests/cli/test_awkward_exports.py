"""Habits of portals, databases and spreadsheets, each of which was once misread or refused."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import h5py
import numpy as np
import pytest

STEP = timedelta(minutes=30)
TIMES = [datetime(2024, 3, 4) + i * STEP for i in range(96)]
KWH = [1 + i % 5 / 4 for i in range(96)]
BERLIN = ["--time-zone", "Europe/Berlin"]


def save(header, row, footer="", path="m.csv"):
    """`row` is a format, of the local time t, the same in UTC u, its end e, and the kWh k."""
    rows = []
    for t, k in zip(TIMES, KWH, strict=True):
        u = t - timedelta(hours=1)
        unix = int(u.replace(tzinfo=UTC).timestamp())
        rows.append(row.format(t=t, u=u, e=t + STEP, unix=unix, k=k, kw=2 * k, wh=int(1000 * k)))
    Path(path).write_text("\n".join([header, *rows, footer]) + "\n")
    return path


def read(gridsift, *options):
    gridsift("ingest", "m.csv", *options, "-o", "m.h5")
    with h5py.File("m.h5") as file:
        return file["readings"].attrs["start"][:10].decode(), file["readings"][:].tolist()


@pytest.mark.parametrize(
    ("header", "row", "footer", "options"),
    [
        (
            "Year,Month,Day,Hour,Minute,kWh",
            "{t.year},{t:%b},{t.day},{t.hour},{t.minute},{k}",
            "",
            [],
        ),
        (
            "year,month,day,hour,minute,kwh",
            "{t:%y},{t.month},{t.day},{t.hour},{t.minute},{k}",
            "",
            ["--date-order", "dmy"],
        ),
        ("date,hour,minute,kwh", "{t:%Y%m%d},{t.hour},{t.minute},{k}", "", []),
        ("time,kwh", "{t} CET,{k}", "", BERLIN),
        ("time,kwh", "{t} PST,{k}", "", ["--time-zone", "Asia/Manila"]),
        ("interval,kwh", "{t:%Y-%m-%dT%H:%M}/{e:%Y-%m-%dT%H:%M},{k}", "", []),
        ("ts,kwh", "{unix}000000000,{k}", "", BERLIN),
        ("ts,kwh", "{unix}.0,{k}", "", BERLIN),
        ("Time (GMT),kwh", "{u},{k}", "", BERLIN),
        ("All times are in UTC\ntime,kwh", "{u},{k}", "", BERLIN),
        ("Made on 2024-04-01 10:00 UTC\ntime,kwh", "{t},{k}", "", BERLIN),
        ("Zone: GMT Standard Time\ntime,kwh", "{t},{k}", "", BERLIN),
        ("time,kwh", "{t},-{k}", "", ["--sign", "negative"]),
        ("time,timezone,kwh", "{u},UTC,{k}", "", BERLIN),
        ("time,Load (kWh/h)", "{t},{kw}", "", []),
        ("time,A+,R+\n,Wh,varh", "{t},{wh},10", "", ["--value-column", "A+"]),
        ("time,kwh,note", "{t},{k},", "Summe,144,kWh\n(96 rows)\nThis was made by our portal", []),
        ("time,M1,Total", "{t},{k},{k}", "", ["--layout", "meter-columns"]),
    ],
)
def test_it_reads_as_a_clean_file(gridsift, header, row, footer, options):
    save(header, row, footer)
    assert read(gridsift, *options) == ("2024-03-04", [KWH])


def test_a_total_of_the_hours_numbers_is_no_hour(gridsift):
    rows = [f"2024-03-04,{hour},2\n" for hour in range(24)]
    Path("m.csv").write_text("date,hour,kwh\n" + "".join(rows) + "Total,276,48\n\n")
    assert read(gridsift) == ("2024-03-04", [[2] * 24])
    assert "such as Total" in gridsift("info", "m.csv")["stderr"]


def test_years_with_months_or_weeks(gridsift):
    Path("m.csv").write_text("id,year,month,kwh,theft\na,2023,12,5,0\na,2024,1,?,0\na,2024,2,7,0\n")
    start, rows = read(gridsift)
    assert start == "2023-12-01" and np.array_equal(rows, [[5, np.nan, 7]], equal_nan=True)
    Path("m.csv").write_text("id,week,kwh\na,2020-W52,5\na,2020-W53,6\na,2021-W01,4\n")
    assert read(gridsift) == ("2020-12-21", [[5, 6, 4]])


def test_a_meter_s_only_bill_is_not_one_day_s_use(gridsift):
    rows = [f"a,2024-{month:02}-01,300\n" for month in range(1, 7)]
    Path("m.csv").write_text("id,end,kwh\n" + "".join(rows) + "b,2024-03-01,300\n")
    assert np.nanmax(read(gridsift, "--step", "1d")[1]) == np.float32(300 / 29)


@pytest.mark.parametrize(
    ("header", "row", "options", "advice"),
    [
        ("id,time,kwh", "8.71687E+17,{t},{k}", [], "a spreadsheet has rounded"),
        ("time,kwh,state", "{t},{k},OK\n{t:%F %H:%M:01},0,No Data", [], "'state=No Data'"),
        ("time,current", "{t},{k}", [], "does not seem to hold the use"),
        ("time,R+,A+\n,varh,Wh", "{t},1,{wh}", ["--value-column", "R+"], "not hold active energy"),
        ("time,Flat 1 W,Flat 1 E", "{t},{k},{k}", ["--layout", "meter-columns"], "--unit W"),
        (",M1,M2\ntime,kWh,kWh", "{t},{k},{k}", ["--layout", "meter-columns"], "--header-row"),
        (
            "id,time,OBIS,kwh",
            "m,{t},1-1:2.8.0,9\nm,{t},1-1:1.8.0,{k}",
            ["--id-column", "id"],
            "give --where OBIS=1-1:1.8.0 to keep only the use",
        ),
        (
            "id,time,type,kwh",
            "m,{t},export,9\nm,{t},import,{k}",
            ["--repeats", "sum"],
            "--where type=import",
        ),
    ],
)
def test_it_gets_advice(gridsift, header, row, options, advice):
    assert advice in gridsift.refuses("info", save(header, row), *options)


@pytest.mark.parametrize(("name", "advice"), [("Max kW", "a peak"), ("kWh/day", "each day")])
def test_a_figure_that_is_no_total_gets_advice(gridsift, name, advice):
    Path("m.csv").write_text(f"date,{name}\n" + "".join(f"2024-0{m}-01,5\n" for m in range(1, 5)))
    assert advice in gridsift.refuses("info", "m.csv")


def test_the_settings_of_an_export_do_not_apply_to_its_data_set(gridsift):
    Path("site.txt").write_text("cumulative = yes\nunit = Wh\nmultiplier = 2\n")
    Path("m.csv").write_text("date,value\n2024-01-01,1000\n2024-01-02,3000\n2024-01-03,4000\n")
    assert read(gridsift, "--settings", "site.txt")[1] == [[4, 2]]
    again = gridsift("info", "m.h5", "--settings", "site.txt")
    assert again["quality"]["largest_kwh"] == 4


def test_a_table_in_utf_8_is_not_garbled_by_the_export_s_encoding(gridsift):
    Path("m.csv").write_text("meter_id,2024-01-01\nMühle,5\n", encoding="cp1252")
    Path("labels.csv").write_text("meter_id,label\nMühle,1\n", encoding="utf-8")
    words = ["info", "m.csv", "--labels", "labels.csv", "--encoding", "CP1252"]
    assert gridsift(*words, ranks=2)["thieves"] == 1
    Path("labels.csv").write_text("meter_id,label\nMühle,1\n", encoding="cp1252")
    assert gridsift(*words)["thieves"] == 1


def test_files_with_one_header_keep_their_own_decimal_marks(gridsift):
    for name, cells in [("a", "1.5;2.250"), ("b", "1,5;2,250"), ("c", "1.000,5;2.250")]:
        Path(f"{name}.csv").write_text(f"id;2024-01-01;2024-01-02\n{name};{cells}\n")
    printed = gridsift.run("ingest", "a.csv", "b.csv", "c.csv", "-o", "-").stdout
    assert sorted(printed.splitlines()[1:]) == ["a,1.5,2.25", "b,1.5,2.25", "c,1000.5,2250"]


def rows_of(gridsift, *words):
    done = gridsift.run("ingest", *words, "-o", "-")
    assert done.returncode == 0, done.stderr
    return sorted(done.stdout.splitlines()[1:])


@pytest.mark.parametrize(
    "text",
    [
        "tariff,meter_id,date,kwh\nGesamt,7,20240101,1\nGesamt,7,20240102,2\nTotal,7,,3\n",
        "tariff,meter_id,2024-01-01,2024-01-02\nTotal,7,1,2\nTotal,,1,2\n",
    ],
)
def test_a_tariff_called_total_keeps_its_rows_beside_a_numeric_id(gridsift, text):
    Path("m.csv").write_text(text)
    assert rows_of(gridsift, "m.csv") == ["7,1,2"]


def test_a_file_without_rows_does_not_cost_the_next_one_its_ids(gridsift):
    Path("a.csv").write_text(",2024-01-01,2024-01-02\n")
    Path("b.csv").write_text(",2024-01-01,2024-01-02\nm1,1,2\nm2,3,4\n")
    assert "only one of this file and a.csv holds meter IDs" in gridsift.refuses(
        "info", "a.csv", "b.csv"
    )


def test_use_that_is_negative_throughout_needs_its_sign_named(gridsift):
    header = "meter_id,2024-01-01,2024-01-02,2024-01-03\n"
    Path("m.csv").write_text(header + "a,-5,0,999999\nb,-1.5,,-2\n")
    assert "give --sign negative" in gridsift.refuses("info", "m.csv", ranks=2)
    assert rows_of(gridsift, "m.csv", "--sign", "negative") == ["a,5,0,", "b,1.5,,2"]
    assert rows_of(gridsift, "m.csv", "--sign", "positive") == ["a,-5,0,", "b,-1.5,,-2"]
    Path("old.csv").write_text("meter_id,2023-12-30,2023-12-31\na,5,6\n")
    gridsift("ingest", "old.csv", "-o", "old.h5")
    assert "m.csv: every reading is negative" in gridsift.refuses("info", "old.h5", "m.csv")
    Path("m.csv").write_text(header + "a,-5,0,-1\nb,-1.5,,2\n")
    assert gridsift("info", "m.csv", ranks=2)["quality"]["negative_readings"] == 3
