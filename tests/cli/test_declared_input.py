"""Options that declare what an export means, and the questions that lead to them."""

import re
import shlex
from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from support.exports import DAYS, ingested, save, shuffled

MIDNIGHT = datetime(2014, 1, 1)


def every(minutes, count, start=MIDNIGHT):
    return [start + timedelta(minutes=minutes * i) for i in range(count)]


def table(header, *rows):
    return save("m.csv", [header.split(","), *rows])


def first_advice(message):
    """The first option of a question, as a user would paste it."""
    return shlex.split(re.search(r"(?:give|as in) (--\S+ ('[^']*'|[^\s,]+))", message)[1])


def days_with(values, meter="m"):
    return [
        [meter, day, 1 + i, value] for i, (day, value) in enumerate(zip(DAYS, values, strict=False))
    ]


@pytest.mark.parametrize(
    ("column", "values", "kwh"),
    [
        ("Read Status", ["OK", "Invalid", "OK"], [1, nan, 3]),
        ("fuel", ["power", "gas", "power"], [1, nan, 3]),
        ("uom", ["kWh", "kVArh", "Wh"], [1, nan, 0.003]),
        ("CT factor", [40, 40, 40], [40, 80, 120]),
    ],
)
def test_the_first_advice_gives_the_right_reading(gridsift, column, values, kwh):
    path = table(f"meter,date,energy,{column}", *days_with(values))
    message = gridsift.refuses("info", path, ranks=2).replace(" with --", " give --")
    assert_allclose(ingested(gridsift, path, *first_advice(message))[0]["m"], kwh)


@pytest.mark.parametrize(
    ("column", "values"),
    [("quality", ["A", "E", "A"]), ("note", ["", "dog", ""]), ("tariff", ["Std"] * 3)],
)
def test_harmless_columns_raise_no_question(gridsift, column, values):
    other = days_with(["ToU"] * 3, "n") if column == "tariff" else []
    path = table(f"meter,date,kwh,{column}", *days_with(values), *other)
    assert_array_equal(ingested(gridsift, path)[0]["m"], [1, 2, 3])


@pytest.mark.parametrize("name", ["gas_kwh", "Export (kWh)", "cost", "energy (MJ)", "current (A)"])
def test_a_lone_column_of_something_else_raises_a_question(gridsift, name):
    path = table(f"meter,date,{name}", ["m", DAYS[0], 2])
    assert ingested(gridsift, path, *first_advice(gridsift.refuses("info", path)))[0]["m"] == [2]


def test_the_advice_names_use_and_not_export(gridsift):
    path = table("meter,date,kWh Received,kWh Delivered", ["m", DAYS[0], 0.5, 2])
    assert ingested(gridsift, path, *first_advice(gridsift.refuses("info", path)))[0]["m"] == [2]


def test_the_advice_names_the_dates_that_vary(gridsift):
    path = table("meter,signed,read,kwh", *(["m", DAYS[0], day, 1] for day in DAYS))
    assert first_advice(gridsift.refuses("info", path)) == ["--time-column", "read"]


@pytest.mark.parametrize(
    ("name", "kwh"),
    [("energyWh", 2), ("PeakWh", 2), ("ActivePowerKW", 1000), ("UsekWh", 2000), ("FLOW", 2000)],
)
def test_a_unit_that_is_joined_to_a_name(gridsift, name, kwh):
    path = table(f"meter,time,{name}", *(["m", t, 2000] for t in every(30, 4)))
    assert_allclose(ingested(gridsift, path)[0]["m"], kwh)


def test_none_dismisses_units_and_multipliers(gridsift):
    rows = [["m", DAYS[0], 1, 0, "u"], ["m", DAYS[1], 2, 40, "Wh"]]
    path = table("meter,date,value,multiplier,unit", *rows)
    readings, _ = ingested(gridsift, path, "--unit-column", "none", "--multiplier-column", "none")
    assert_array_equal(readings["m"], [1, 2])


def test_a_power_of_ten_as_the_multiplier(gridsift):
    path = table("meter,date,Wh,powerOfTenMultiplier", *days_with([3, 0, -1]))
    assert_allclose(ingested(gridsift, path)[0]["m"], [1, 0.002, 0.0003], rtol=1e-6)


def test_start_and_end_readings_are_registers(gridsift):
    path = table("meter,date,Start Reading,End Reading", *days_with([5, 8, 4]))
    assert_array_equal(ingested(gridsift, path)[0]["m"], [4, 6, 1])


def test_a_change_on_the_last_rank_is_seen_and_shown(gridsift):
    rows = [[m, day, 1, "Målt"] for m in range(30) for day in DAYS] + [[0, "2014-03-01", 0, "?"]]
    path = table("meter,date,kwh,kvalitet", *rows)
    assert "'kvalitet' (?, Målt)" in gridsift.refuses("info", path, ranks=3)
    said = gridsift("info", path, "--id-column", "meter", ranks=3)["stderr"]
    assert "'kvalitet' is not used, and holds ?, Målt" in said


def test_a_flag_that_changes_is_no_label(gridsift):
    path = table("meter,date,kwh,flag", *days_with([0, 1, 0]))
    assert gridsift("info", path, "--id-column", "meter")["unlabelled"] == 1
    assert gridsift("info", path, "--label-column", "flag")["thieves"] == 1


def test_a_left_over_column_is_the_id_only_if_it_must_be(gridsift):
    sites = table("x,date,kwh", *([site, day, 1] for site in ("s1", "s2") for day in DAYS))
    assert set(ingested(gridsift, sites)[0]) == {"s1", "s2"}
    turns = table("x,date,kwh", *([f"s{i % 2}", day, 1] for i, day in enumerate(DAYS)))
    assert "--ignore-columns x" in gridsift.refuses("info", turns)
    assert set(ingested(gridsift, turns, "--value-column", "kwh")[0]) == {"m"}
    totals = table("Total,date,kwh", *([7, day, 1] for day in DAYS))
    assert set(ingested(gridsift, totals, "--value-column", "kwh")[0]) == {"m"}
    words = table("x,date,kwh", *([way, day, 1] for way in ("Afname", "Injectie") for day in DAYS))
    assert "meters or channels" in gridsift.refuses("info", words)
    numbers = table("id,date,kwh", *([i, day, 1] for i, day in enumerate(DAYS)))
    assert "--id-column none" in gridsift.refuses("info", numbers)


def test_files_without_ids_are_named_meters(gridsift):
    for name in ("north.csv", "south.csv.gz"):
        save(f"all/{name}", [["date", "kwh"], *([day, 1] for day in DAYS)])
    assert set(ingested(gridsift, "all", ranks=3)[0]) == {"north", "south"}


def test_times_that_look_like_ends_raise_a_question(gridsift):
    path = table("meter,time,kwh", *(["m", t, 1] for t in every(30, 49)[1:]))
    readings, calendar = ingested(gridsift, path, *first_advice(gridsift.refuses("info", path)))
    assert (calendar["start"], len(readings["m"])) == (b"2014-01-01T00:00:00", 48)


@pytest.mark.parametrize(
    "spell",
    [
        lambda t, end: [f"{t:%F}", f"{t:%R}-{end:%R}"],
        lambda t, end: [f"{t:%F} 00:00:00", f"{t:%R} - {end:%R}"],
        lambda t, end: [f"{t:%F}", int(f"{t:%H%M}")],
        lambda t, end: [f"{t:%F}", 1 + (t.hour * 60 + t.minute) // 30],
    ],
)
def test_times_of_day_as_ranges_and_numbers(gridsift, spell):
    times = every(30, 97)
    rows = [["m", *spell(t, end), i] for i, (t, end) in enumerate(pairwise(times))]
    readings, _ = ingested(gridsift, table("meter,d,t,kwh", *rows), "--time-column", "d,t")
    assert_array_equal(readings["m"], range(96))


@pytest.mark.parametrize("date_of", [lambda end: end, lambda end: end - timedelta(minutes=30)])
def test_an_end_at_midnight_may_bear_either_date(gridsift, date_of):
    rows = [["m", f"{date_of(t):%F}", f"{t:%R}", i] for i, t in enumerate(every(30, 97)[1:])]
    readings, calendar = ingested(gridsift, table("meter,date,End Time,kwh", *rows))
    assert (calendar["start"], list(readings["m"])) == (b"2014-01-01T00:00:00", list(range(96)))


@pytest.mark.parametrize("hours", [range(1, 24), [1, 2, *range(4, 25)]])
def test_numbered_hours_of_a_short_day(gridsift, hours):
    rows = [["m", "2023-03-25", h, 1] for h in range(1, 25)]
    path = table("meter,date,hour,kwh", *rows, *(["m", "2023-03-26", h, 1] for h in hours))
    readings, _ = ingested(gridsift, path, "--time-zone", "Europe/Madrid", ranks=2)
    assert_array_equal(readings["m"], [1] * 26 + [0] + [1] * 21)


def test_a_column_for_the_25th_hour(gridsift):
    header = "meter,date," + ",".join(f"H{h}" for h in range(1, 26))
    path = table(header, ["m", "2023-10-28", *[1] * 24, None], ["m", "2023-10-29", *[1] * 25])
    assert "--time-zone" in gridsift.refuses("info", path)
    readings, _ = ingested(gridsift, path, "--time-zone", "Europe/Madrid")
    assert_array_equal(readings["m"], [1] * 26 + [2] + [1] * 21)


def test_inclusive_ends_of_bills(gridsift):
    bills = [["m", "2014-01-01", "2014-01-31", 31], ["m", "2014-02-01", "2014-03-31", 118]]
    path = table("meter,from,to,kwh", *bills)
    assert "--end-dates inclusive" in gridsift.refuses("info", path)
    days, _ = ingested(gridsift, path, "--end-dates", "exclusive", "--step", "1d")
    assert_allclose(days["m"], [31 / 30] * 30 + [nan] + [118 / 58] * 58, rtol=1e-6)
    assert_allclose(ingested(gridsift, path, "--end-dates", "inclusive")[0]["m"], [31, 56, 62])
    days, _ = ingested(gridsift, path, "--end-dates", "inclusive", "--step", "1d")
    assert_allclose(days["m"], [1] * 31 + [2] * 59)


def test_quarterly_registers_are_spread(gridsift):
    ends = [date(2013, 12, 31), date(2014, 3, 31), date(2014, 6, 30)]
    path = table("meter,date,register", *(["m", end, (end - ends[0]).days] for end in ends))
    assert_allclose(ingested(gridsift, path)[0]["m"], [31, 28, 31, 30, 31, 30])


def test_daily_meters_with_a_few_finer_ones(gridsift):
    rows = [[m, t, 96] for m in range(3000) for t in every(1440, 3)]
    rows += [["fine", t, 1] for t in every(15, 288)]
    readings, _ = ingested(gridsift, table("meter,time,kwh", *rows), "--step", "1d")
    assert_array_equal([readings["0"], readings["fine"]], [[96] * 3] * 2)


@pytest.mark.parametrize("stamps", ["start", "end"])
@pytest.mark.parametrize("steps", [(30, 10), (10, 30), (15, 10)])
def test_power_at_changing_steps(gridsift, stamps, steps):
    rows = [
        ["m", t + timedelta(minutes=step * (stamps == "end")), 1000 * (day + 1)]
        for day, step in enumerate(steps)
        for t in every(step, 1440 // step, MIDNIGHT + timedelta(day))
    ]
    path = table("meter,time,value", *shuffled([None, *rows])[1:])
    readings, _ = ingested(gridsift, path, "--unit", "W", "--stamps", stamps, "--step", "1h")
    assert_allclose(readings["m"], [1] * 24 + [2] * 24, rtol=1e-6)


def test_the_last_row_stands_on_any_ranks(gridsift):
    rows = [[m, day, turn] for turn in range(3) for m in range(20) for day in DAYS]
    readings, _ = ingested(gridsift, table("meter,date,kwh", *rows), "--repeats", "last", ranks=3)
    assert_array_equal(list(readings.values()), [[2] * 40] * 20)


def test_a_lost_part_makes_a_sum_missing(gridsift):
    parts = [(1, 2), (1, None), (1, 999999), (None, None), (3, 3)]
    days = list(zip(DAYS, parts, strict=False))
    path = table("meter,date,a,b", *(["m", day, *pair] for day, pair in days))
    by_columns = ingested(gridsift, path, "--value-column", "a,b")[0]["m"]
    path = table("meter,date,kwh", *(["m", day, part] for day, pair in days for part in pair))
    by_rows = ingested(gridsift, path, "--repeats", "sum")[0]["m"]
    assert_array_equal([by_columns, by_rows], [[3, 1, nan, nan, 6]] * 2)


def test_wide_rows_are_filtered_multiplied_and_summed(gridsift):
    header = "meter,kind,multiplier,2014-01-01,2014-01-02"
    path = table(header, ["m", "day", 10, 1, 2], ["m", "night", 1, 3, 4], ["m", "gas", 1, 9, 9])
    assert_array_equal(ingested(gridsift, path, "--where", "kind=d*")[0]["m"], [10, 20])
    summed, _ = ingested(gridsift, path, "--where", "kind!=gas", "--repeats", "sum")
    assert_array_equal(summed["m"], [13, 24])
    assert "every row is left out" in gridsift.refuses("info", path, "--where", "kind=x")


def test_billed_use_is_not_multiplied_twice(gridsift):
    header = "meter,date,previous_reading,current_reading,multiplier,kwh"
    rows = [["m", day, 10, 12, 40, use] for day, use in zip(DAYS, [80, 2, None], strict=False)]
    assert_array_equal(ingested(gridsift, table(header, *rows))[0]["m"], [80] * 3)


def test_a_replaced_register_in_mwh(gridsift):
    registers = [1, 1.01, 1.02, 1.03, 55, 55.01, 55.02, 55.03]
    path = table("meter,date,register (MWh)", *(["m", DAYS[i], r] for i, r in enumerate(registers)))
    assert_allclose(ingested(gridsift, path)[0]["m"], [10, 10, 10, nan, 10, 10, 10], rtol=1e-6)


def test_one_glitch_shelters_no_error_codes(gridsift):
    values = [10] * 20 + [150000] + [999999] * 5
    for path in (
        table("meter,date,kwh", *(["m", DAYS[i], v] for i, v in enumerate(values))),
        save("wide.csv", [["meter", *DAYS[:26]], ["m", *values]]),
    ):
        assert_array_equal(ingested(gridsift, path)[0]["m"], values[:21] + [nan] * 5)


def test_repairs_are_counted_and_can_be_switched_off(gridsift):
    registers = [99980, 99990, 0, 10, 2, 12, 999999, 999999]
    path = table("meter,date,register", *(["m", DAYS[i], r] for i, r in enumerate(registers)))
    result = gridsift("info", path, ranks=2)
    assert result["repairs"] == {"error_codes": 2, "rollovers": 1, "register_jumps": 1}
    assert re.search(r"rollovers +1\n", result["stdout"])
    plain, _ = ingested(gridsift, path, "--repairs", "none")
    assert_array_equal(plain["m"], [10, -99990, 10, -8, 10, 999987, 0])
    assert gridsift("info", path, "--repairs", "error-codes")["repairs"] == {"error_codes": 2}
    assert "takes all, none" in gridsift.refuses("info", path, "--repairs", "codes", status=2)


def test_a_file_cut_within_a_number_gets_a_note(gridsift):
    text = "meter,date,kwh\n" + "".join(f"m,{day},12.5\n" for day in DAYS)
    assert "cut short" not in gridsift("info", save("m.csv", text))["stderr"]
    assert "cut short" in gridsift("info", save("m.csv", text[:-3]), ranks=2)["stderr"]


def nem12(*channels):
    text = ""
    for suffix, minutes, value, *events in channels:
        values = ",".join([str(value)] * (1440 // minutes))
        text += f"200,N1,E1E2B1,1,{suffix},N1,S1,kWh,{minutes},\n"
        text += f"300,20140101,{values},{'V' if events else 'A'},,,20140102000000,\n"
        text += "".join(f"400,{event},,\n" for event in events)
    return save("m.csv", text)


def test_nem12_without_its_first_and_last_records(gridsift):
    path = nem12(("E1", 30, 2, "1,2,N", "3,4,S14", "5,48,A"), ("E2", 15, 1), ("B1", 30, 7))
    assert_array_equal(ingested(gridsift, path, "--step", "1h")[0]["N1"], [nan] + [8] * 23)
    assert_array_equal(ingested(gridsift, path, "--where", "suffix=B1")[0]["N1"], [7] * 48)
    actual, _ = ingested(gridsift, path, "--missing-where", "quality=S*", "--step", "1h", ranks=2)
    assert_array_equal(actual["N1"], [nan, nan] + [8] * 22)
    saved = save("saved.csv", path.read_text().replace(",", ";").replace("200;", '"200";'))
    assert gridsift("info", saved)["checksum"] == gridsift("info", path)["checksum"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",30,", ",15,", "line 2: the 300 record does not hold a day"),
        ("20140101,2", "20140101,x", "line 2: 'x' is not a number"),
        ("400,1,48", "400,1,49", "line 3: the 400 record does not name intervals"),
        ("kWh", "kVArh", "line 1, column 8 (unit)"),
    ],
)
def test_faults_in_nem12(gridsift, old, new, cause):
    path = nem12(("E1", 30, 2, "1,48,A"))
    assert cause in gridsift.refuses("info", save(path, path.read_text().replace(old, new)))


def test_a_day_of_nem12_that_is_sent_again(gridsift):
    path = nem12(("E1", 30, 2), ("E1", 30, 3))
    assert re.search("line 4: .* line 2; ", gridsift.refuses("info", path))
    assert_array_equal(ingested(gridsift, path, "--repeats", "last")[0]["N1"], [3] * 48)


def test_the_cer_trial_on_the_day_when_clocks_go_back(gridsift):
    codes = [*range(29701, 29749), 29771, *range(29801, 29851)]
    path = save("File1.txt", "".join(f"1392 {code} 0.5\n" for code in codes))
    readings, calendar = ingested(gridsift, path, *first_advice(gridsift.refuses("info", path)))
    assert calendar["start"] == b"2009-10-24T00:00:00"
    assert_array_equal(readings["1392"], [0.5] * 50 + [1, 1] + [0.5] * 44)


def test_a_dash_is_standard_output(gridsift):
    done = gridsift.run("ingest", table("meter,date,kwh", ["m", DAYS[0], 1]), "-o", "-", ranks=2)
    assert done.stdout == "meter_id,2014-01-01\nm,1\n"
