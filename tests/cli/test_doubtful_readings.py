"""Qualities for each interval, and units whose size is in doubt."""

from pathlib import Path

import h5py
import numpy as np
import pytest

DATES = ["2024-01-01", "2024-01-02", "2024-01-03"]


def save(lines):
    Path("m.csv").write_text("\n".join(lines) + "\n")
    return "m.csv"


def read(gridsift, *options):
    gridsift("ingest", "m.csv", *options, "-o", "m.h5")
    with h5py.File("m.h5") as file:
        return file["readings"][0]


def days_with_qualities(good, bad, value="V", quality="Q"):
    """Only the 40th half-hour of the second day is bad."""
    header = ",".join(f"{value}{part},{quality}{part}" for part in range(1, 49))
    rows = [
        f"m,{date},"
        + ",".join(f"0,{bad}" if (day, part) == (1, 39) else f"2,{good}" for part in range(48))
        for day, date in enumerate(DATES)
    ]
    return save([f"meter_id,date,{header}", *rows])


@pytest.mark.parametrize(
    ("good", "bad", "value", "quality", "advice"),
    [
        ("Actual", "Missing", "V", "Q", "'Q*=Missing'"),
        ("A", "N", "V", "Q", "'Q*=VALUE'"),
        ("0", "8", "kwh", "status", "'status*=VALUE'"),
        ("", "N", "kwh", "Q", "'Q*=VALUE'"),
    ],
)
def test_qualities_of_intervals_raise_a_question(gridsift, good, bad, value, quality, advice):
    days_with_qualities(good, bad, value, quality)
    assert f"--missing-where {advice}" in gridsift.refuses("info", "m.csv", ranks=2)
    marked = read(gridsift, "--missing-where", f"{quality}*={bad}")
    assert np.flatnonzero(np.isnan(marked)).tolist() == [48 + 39] and np.nansum(marked) == 2 * 143
    assert read(gridsift, "--ignore-columns", f"{quality}*")[48 + 39] == 0


@pytest.mark.parametrize("options", [["--id-column", "meter_id"], ["--value-column", "V*"]])
def test_named_columns_leave_only_the_qualities_that_spoil_readings_in_doubt(gridsift, options):
    days_with_qualities("A", "N")
    assert "--missing-where 'Q*=VALUE'" in gridsift.refuses("info", "m.csv", *options, ranks=2)
    Path("m.csv").write_text(Path("m.csv").read_text().replace("0,N", "3,N"))
    assert read(gridsift, *options).sum() == 2 * 143 + 3


def test_estimated_intervals_raise_none(gridsift):
    found = gridsift("info", days_with_qualities("A", "E"))
    assert "'Q*' is not used, and holds A, E" in found["stderr"]


def test_a_pattern_must_match_a_quality_for_each_reading(gridsift):
    message = gridsift.refuses("info", days_with_qualities("A", "N"), "--missing-where", "Q1*=N")
    assert "one column for each" in message


def long_file(name):
    return save([f'meter_id,date,"{name}"', *(f"m,{date},4" for date in DATES)])


@pytest.mark.parametrize("name", ["mWh", "energy (mWh)", "energy_mWh"])
def test_mwh_with_a_small_m_raises_a_question(gridsift, name):
    assert "mega or milli" in gridsift.refuses("info", long_file(name))
    assert read(gridsift, "--unit", "MWh")[0] == 4000
    assert read(gridsift, "--unit", "Wh", "--multiplier", 0.001)[0] == np.float32(4e-6)


@pytest.mark.parametrize(
    "name",
    [
        *("x1000 kWh", "kWh x 1000", "kwh_x1000", "kWhx10", "energy (×0.001 kWh)", "kWh*40"),
        *("1000 kWh", "usage (0,01 kWh)", "kWh/1000", "kWh (10^3)", "kWh ('000)", "1e3 kWh"),
        *("thousand kWh", "kWh (1000s)", "用电量(万kWh)", "consumption x100", "1,000x kWh"),
    ],
)
def test_a_factor_in_a_name_raises_a_question(gridsift, name):
    assert "--multiplier 1000" in gridsift.refuses("info", long_file(name))


@pytest.mark.parametrize(
    "name",
    [
        "MWh",
        "mwh",
        "kWh/10min",
        "T1 kWh",
        "H10 kWh",
        "kWh x1",
        "1.8.0 kWh",
        "kWh 2010",
        "max10 kWh",
    ],
)
def test_other_numbers_in_a_name_raise_none(gridsift, name):
    long_file(name)
    assert read(gridsift)[0] == (4000 if name.lower() == "mwh" else 4)


@pytest.mark.parametrize("unit", ["mWh", "kWh (x1000)"])
@pytest.mark.parametrize("place", ["column", "row", "wide", "hdf5"])
def test_so_do_units_elsewhere(gridsift, place, unit):
    path = {
        "column": lambda: save(["meter_id,date,value,unit", *(f"m,{d},4,{unit}" for d in DATES)]),
        "row": lambda: save(["meter_id,date,value", f",,{unit}", *(f"m,{d},4" for d in DATES)]),
        "wide": lambda: save([",".join(["id", *(f"{d} [{unit}]" for d in DATES)]), "m,4,4,4"]),
        "hdf5": lambda: "m.h5",
    }[place]()
    with h5py.File("m.h5", "w") as file:
        file["meter_id"], file["readings"] = [1], [[4.0]]
        file["readings"].attrs.update(start=DATES[0], step_seconds=86400, units=unit)
    assert unit in gridsift.refuses("info", path)


def with_title(title, path="m.csv", meter="m"):
    rows = "".join(f"{meter},{date},4\n" for date in DATES)
    Path(path).write_text(f"{title}\nmeter_id,date,value\n{rows}")
    return path


@pytest.mark.parametrize(
    ("title", "advice"),
    [
        ("Load profile 2024 in Wh", "--unit Wh"),
        ("Consumption of all meters of the northern district as metered in MWh", "--unit MWh"),
        ("Unit,mWh", "mega or milli"),
        ("Gas (m3)", "no active energy"),
        ("Values in 1000 kWh", "--multiplier"),
        ("All figures in thousands", "--multiplier"),
        ("Site,Mill\nMultiplier,40", "'Multiplier 40'"),
        ("Meter constant: 0.5", "--multiplier"),
        ("Site,CT ratio\nMill,200/5", "'CT ratio 200/5'"),
    ],
)
def test_a_unit_or_a_factor_in_a_title_raises_a_question(gridsift, title, advice):
    assert advice in gridsift.refuses("info", with_title(title))
    assert read(gridsift, "--unit", "Wh", "--multiplier", 500)[0] == 2


def test_other_numbers_in_a_title_raise_none(gridsift):
    lines = ['"12 W Main St, Hartford CT 06101"', "Thousand Oaks", "Service,3x25A 17 kW"]
    with_title("\n".join([*lines, "Multiplier,1", "Power factor,0.9", "Contract (kVA),12"]))
    assert read(gridsift)[0] == 4


def test_a_unit_does_not_settle_a_factor(gridsift):
    assert "--multiplier" in gridsift.refuses("info", long_file("x1000 kWh"), "--unit", "kWh")
    assert read(gridsift, "--unit", "MWh")[0] == 4000


def test_one_multiplier_cannot_serve_files_that_state_different_ones(gridsift):
    files = [with_title("Multiplier,40"), with_title("Multiplier,80", "n.csv", "n")]
    assert "ingest each" in gridsift.refuses("info", *files, "--multiplier", 40)


def test_the_multiplier_applies_to_every_layout_and_on_top_of_a_column(gridsift):
    long_file("x1000 kWh")
    assert read(gridsift, "--multiplier", 1000)[0] == 4000
    save([",".join(["id", *DATES]), "m,4,5,7"])
    assert read(gridsift, "--multiplier", 10).tolist() == [40, 50, 70]
    assert read(gridsift, "--multiplier", 10, "--cumulative").tolist() == [10, 20]
    save(["id,date,kwh,multiplier", f"m,{DATES[0]},4,3", f"m,{DATES[1]},4,"])
    assert read(gridsift, "--multiplier", 10).tolist() == [120, 40]


def test_blank_labels_are_not_counted_as_labels(gridsift):
    Path("labels.csv").write_text("meter_id,label\nm,\n")
    said = gridsift("info", long_file("kwh"), "--labels", "labels.csv")["stderr"]
    assert "labels for 0 meters" in said and "blank or unknown for 1 meter" in said
