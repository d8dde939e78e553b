"""Data sets and exports of different periods, read together."""

import shutil
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
import pytest

METERS = 24
DAYS = np.arange("2023-10-01", "2024-02-01", dtype="datetime64[D]")
QUARTERS = np.arange("2023-12-28", "2024-01-04", 15, dtype="datetime64[m]")
MONTHS = np.arange("2023-01", "2024-02", dtype="datetime64[M]")
NEW_YEAR = np.datetime64("2024-01-01")


def use_of(times):
    return np.random.default_rng(1).integers(1000, 9000, (METERS, len(times))) / 1000


def registers_of(times):
    return use_of(times).cumsum(axis=1) + 5000


def come_and_go(values, times):
    """One meter leaves before the new year, one comes after it, and one is not read across it."""
    seam = np.searchsorted(times, NEW_YEAR)
    values[0, seam - 3 :] = values[1, :seam] = values[2, seam - 1] = np.nan
    return values


def write(path, times, values, kept=slice(None), wide=False):
    stamps, values = times[kept].astype(str), values[:, kept]
    cells = np.where(np.isnan(values), "", np.char.mod("%.3f", values))
    if wide:
        lines = [",".join(["meter_id", *stamps])]
        lines += [",".join([f"m{m}", *row]) for m, row in enumerate(cells)]
    else:
        lines = ["meter_id,time,kwh"]
        lines += [f"m{m},{stamps[t]},{cell}" for (m, t), cell in np.ndenumerate(cells) if cell]
    Path(path).write_text("\n".join(lines) + "\n")
    return path


def add_to_data_set(gridsift, times, values, *options, seam=NEW_YEAR, wide=False, **how):
    """Returns the results of ingesting everything, and of adding the rest to the old part."""
    whole = gridsift("ingest", write("all.csv", times, values), *options, "-o", "all.h5")
    gridsift("ingest", write("old.csv", times, values, times < seam), *options, "-o", "old.h5")
    write("new.csv", times, values, times >= seam, wide)
    return whole, gridsift("ingest", "old.h5", "new.csv", *options, "-o", "joined.h5", **how)


def readings(path, meter):
    with h5py.File(path) as file:
        return file["readings"][list(file["meter_id"]).index(meter.encode())]


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("cumulative", [False, True])
@pytest.mark.parametrize(
    ("times", "step"),
    [
        (DAYS, []),
        (DAYS, ["--step", "1mo"]),
        (QUARTERS, []),
        (QUARTERS, ["--step", "1d"]),
        (MONTHS, []),
    ],
    ids=["days", "days to months", "quarters", "quarters to days", "months"],
)
def test_a_new_period_gives_the_checksum_of_everything(gridsift, times, step, cumulative, wide):
    values = come_and_go((registers_of if cumulative else use_of)(times), times)
    options = [*step, *["--cumulative"] * cumulative]
    whole, joined = add_to_data_set(gridsift, times, values, *options, wide=wide)
    assert (joined["checksum"], joined["meters"]) == (whole["checksum"], METERS)


def test_ranks_and_scratch_change_no_byte(gridsift):
    values = come_and_go(registers_of(DAYS), DAYS)
    add_to_data_set(gridsift, DAYS, values, "--cumulative")
    words = ["new.csv", "old.h5", "--cumulative", "--scratch", ".", "-o", "other.h5"]
    gridsift("ingest", *words, ranks=3, env={"GRIDSIFT_SPILL_MB": "0"})
    assert Path("other.h5").read_bytes() == Path("joined.h5").read_bytes()


def test_month_after_month_into_the_same_data_set_or_side_by_side(gridsift):
    values = registers_of(DAYS)
    whole = gridsift("info", write("all.csv", DAYS, values), "--cumulative")
    months = DAYS.astype("datetime64[M]")
    so_far = []
    for month in np.unique(months):
        export = write(f"{month}.csv", DAYS, values, months == month)
        gridsift("ingest", export, "--cumulative", "-o", f"{month}.h5")
        grown = gridsift("ingest", *so_far, export, "--cumulative", "-o", f"to-{month}.h5")
        so_far = [f"to-{month}.h5"]
    apart = gridsift("info", *sorted(Path().glob("2*.h5"), reverse=True), ranks=2)
    assert grown["checksum"] == apart["checksum"] == whole["checksum"]


def test_a_step_that_the_exports_cut_in_two(gridsift):
    noon = np.datetime64("2024-01-01T12:00")
    options = ["--cumulative", "--step", "1d"]
    whole, joined = add_to_data_set(gridsift, QUARTERS, registers_of(QUARTERS), *options, seam=noon)
    assert joined["checksum"] == whole["checksum"]


@pytest.mark.parametrize("cumulative", [False, True])
@pytest.mark.parametrize("step", ["1mo", "7d"])
def test_exports_of_any_length_add_up_to_longer_steps(gridsift, step, cumulative):
    """Each export cuts a step, and some lie within one."""
    values = (registers_of if cumulative else use_of)(DAYS[:40])
    options = ["--step", step, *["--cumulative"] * cumulative]
    cuts = [0, 12, 17, 22, 29, 40] if step == "1mo" else [0, 10, 40]
    so_far = []
    for first, end in pairwise(cuts):
        write("new.csv", DAYS[:40], values, slice(first, end))
        gridsift("ingest", *so_far, "new.csv", *options, "-o", f"{end}.h5")
        so_far = [f"{end}.h5"]
    days = 31 if step == "1mo" else 14
    use = use_of(DAYS[:40])[3, cumulative : days + cumulative * (step == "7d")]
    assert readings("40.h5", "m3")[: 1 + (step == "7d")].sum() == pytest.approx(
        use.sum() * (31 / 30 if cumulative and step == "1mo" else 1), rel=1e-6
    )


def test_an_overlap_within_a_summed_step_is_refused_and_a_whole_step_stands(gridsift):
    values = use_of(DAYS)
    gridsift("ingest", write("old.csv", DAYS, values, slice(15)), "--step", "1mo", "-o", "old.h5")
    message = gridsift.refuses("info", "old.h5", write("new.csv", DAYS, values, slice(10, None)))
    assert "step from 2023-10-01" in message and "at 2023-10-16" in message

    gridsift("ingest", write("old.csv", DAYS, values, slice(29)), "--step", "1mo", "-o", "old.h5")
    gridsift("ingest", "old.h5", write("new.csv", DAYS, values), "-o", "joined.h5")
    assert readings("joined.h5", "m3")[0] == pytest.approx(values[3, :31].sum(), rel=1e-6)


def test_a_data_set_that_was_cut_by_to_keeps_the_register_there(gridsift):
    values = registers_of(DAYS)
    whole = gridsift("info", write("all.csv", DAYS, values), "--cumulative")
    gridsift("ingest", "all.csv", "--cumulative", "--to", "2023-12-31", "-o", "old.h5")
    new = write("new.csv", DAYS, values, DAYS >= NEW_YEAR)
    assert gridsift("info", "old.h5", new, "--cumulative")["checksum"] == whole["checksum"]


def write_bills(path, months, columns, same_day):
    """Meter m uses m + 1 kWh a day. `columns` says how its bills are written."""
    rows = [f"meter_id,{columns}"]
    for m in range(METERS):
        dates = MONTHS.astype("datetime64[D]") + (14 if same_day else m)
        for i in months:
            start, end = dates[i - 1], dates[i]
            kwh = (m + 1) * (end - start).astype(int)
            register = (m + 1) * end.astype(int)
            cells = {"start": start, "end": end, "date": end, "kwh": kwh, "register": register}
            rows.append(",".join([f"m{m}", *(str(cells[name]) for name in columns.split(","))]))
    Path(path).write_text("\n".join(rows) + "\n")
    return path


@pytest.mark.parametrize(
    ("columns", "step", "same_day"),
    [
        ("start,end,kwh", "1mo", False),
        ("end,kwh", "1mo", False),
        ("end,kwh", "1d", False),
        ("end,kwh", "1d", True),
        ("start,kwh", "1mo", False),
        ("start,kwh", "1d", True),
        ("date,register", "1mo", False),
        ("date,register", "1d", True),
    ],
)
def test_bills_are_added_a_month_at_a_time(gridsift, columns, step, same_day):
    options = ["--step", step, "--stamps", "start" if "start" in columns else "end"]
    so_far = []
    for months in [range(1, 9), [9], [10], [11, 12]]:
        export = write_bills("new.csv", months, columns, same_day)
        gridsift("ingest", *so_far, export, *options, "-o", f"{months[-1]}.h5")
        so_far = [f"{months[-1]}.h5"]
    gridsift("ingest", "12.h5", "--from", "2023-04-01", "--to", "2023-11-30", "-o", "part.h5")
    days = [30, 31, 30, 31, 31, 30, 31, 30] if step == "1mo" else [1] * 244
    for m in (0, 2, 14, 23):
        assert readings("part.h5", f"m{m}") == pytest.approx((m + 1) * np.array(days), rel=1e-6)


def test_monthly_registers_among_daily_meters(gridsift):
    values = registers_of(DAYS)
    values[0, np.arange(len(DAYS)) % 30 != 10] = np.nan
    whole, joined = add_to_data_set(gridsift, DAYS, values, "--cumulative")
    assert readings("joined.h5", "m0")[99] == pytest.approx(values[0, 100] - values[0, 70])
    assert joined["checksum"] == whole["checksum"]


def test_a_month_s_only_reading_is_judged_by_the_months_before(gridsift):
    values = 100 * use_of(MONTHS)
    values[0, -1], values[1, -1] = 999, 99999
    whole, joined = add_to_data_set(gridsift, MONTHS, values)
    assert readings("joined.h5", "m0")[-1] == 999 and np.isnan(readings("joined.h5", "m1")[-1])
    assert joined["checksum"] == whole["checksum"]


def test_a_lone_error_code_does_not_complete_a_week(gridsift):
    values = np.full((3, 21), 5.0)
    values[0, 13], values[0, 14:] = 999999, np.nan
    whole, joined = add_to_data_set(gridsift, DAYS[:21], values, "--step", "7d", seam=DAYS[13])
    assert np.array_equal(readings("joined.h5", "m0"), [35, np.nan, np.nan], equal_nan=True)
    assert joined["checksum"] == whole["checksum"]


def test_the_ends_of_daily_meters_among_bills_are_the_same_on_any_ranks(gridsift):
    write("days.csv", DAYS[:40], use_of(DAYS[:40]))
    Path("bills.csv").write_text(f"meter_id,start,end,kwh\nv,{DAYS[0]},{DAYS[20]},40\n")
    ends = []
    for ranks in 1, 2:
        gridsift("ingest", "days.csv", "bills.csv", "-o", "m.h5", ranks=ranks)
        with h5py.File("m.h5") as file:
            ends.append(file["registers"][:])
    assert np.array_equal(*ends, equal_nan=True)


def test_the_days_of_registers_are_said_to_lie_between_them(gridsift):
    _, joined = add_to_data_set(gridsift, DAYS, registers_of(DAYS), "--cumulative")
    said = "new.csv: 30 days from 2024-01-02 between its first and last registers\n"
    assert said in joined["stderr"] and "1 more: 122 days from 2023-10-02\n" in joined["stderr"]


def test_registers_are_repaired_across_the_seam(gridsift):
    values, seam = registers_of(DAYS), np.searchsorted(DAYS, NEW_YEAR)
    values[0] = (values[0] - values[0, seam] + 10000.5) % 10000  # rolls over
    values[1, seam:] -= values[1, seam] - 3  # is replaced
    values[2, seam:] += 700000  # is replaced by a used one
    values[3, seam - 1] = 0.001  # is misread
    values[4, seam] = 999999
    whole, joined = add_to_data_set(gridsift, DAYS, values, "--cumulative")
    at_seam = [readings("joined.h5", f"m{m}")[seam - 1] for m in range(5)]
    assert at_seam[0] == np.float32(use_of(DAYS)[0, seam]) and np.isnan(at_seam[1:]).all()
    assert joined["checksum"] == whole["checksum"]


def test_bills_on_any_day_of_their_month(gridsift):
    def bills(path, months):
        rows = [f"m{m},{month}-{m + 3:02},{100 + m}\n" for m in range(METERS) for month in months]
        Path(path).write_text("meter_id,date,kwh\n" + "".join(rows))
        return path

    gridsift("ingest", bills("old.csv", MONTHS[:-1]), "-o", "old.h5")
    joined = gridsift("info", "old.h5", bills("new.csv", MONTHS[-1:]))
    assert joined["checksum"] == gridsift("info", bills("all.csv", MONTHS))["checksum"]


def test_overlaps_follow_repeats(gridsift):
    values, old = use_of(DAYS), DAYS < NEW_YEAR
    gridsift("ingest", write("old.csv", DAYS, values, old), "-o", "old.h5")
    again = gridsift("info", "old.h5", write("new.csv", DAYS, values, slice(80, None)))
    assert again["checksum"] == gridsift("info", write("all.csv", DAYS, values))["checksum"]
    assert again["repairs"]["exact_repeats"] == METERS * 12

    write("new.csv", DAYS, values, ~old)
    with open("new.csv", "a") as file:
        file.write("m5,2023-10-03,50\n")
    message = gridsift.refuses("ingest", "old.h5", "new.csv", "-o", "joined.h5", ranks=2)
    assert not list(Path().glob("*joined*")) + list(Path().glob(".gridsift*"))
    assert "new.csv: meter 'm5' has conflicting readings at 2023-10-03: 50 here" in message
    assert "old.h5, /readings[" in message and "--repeats last" in message
    was = np.float32(values[5, 2])
    for files, rule, expected in [
        (["old.h5", "new.csv"], "last", 50),
        (["new.csv", "old.h5"], "last", was),
        (["old.h5", "new.csv"], "sum", np.float32(50) + was),
        (["old.h5", "old.h5"], "sum", 2 * was),
    ]:
        gridsift("ingest", *files, "--repeats", rule, "-o", "joined.h5")
        assert readings("joined.h5", "m5")[2] == expected


def test_labels_and_periods_apply_to_the_whole(gridsift):
    Path("labels.csv").write_text("meter_id,label\nm1,1\nm2,0\n")
    add_to_data_set(gridsift, DAYS, come_and_go(use_of(DAYS), DAYS))
    options = ["--labels", "labels.csv", "--from", "2023-11-06", "--step", "7d"]
    gridsift("ingest", "old.h5", "new.csv", *options, "-o", "joined.h5", ranks=2)
    gridsift("ingest", "all.csv", *options, "-o", "all.h5")
    assert Path("joined.h5").read_bytes() == Path("all.h5").read_bytes()


def test_weeks_that_do_not_line_up_are_refused(gridsift):
    values = use_of(DAYS)
    gridsift("ingest", write("old.csv", DAYS, values, slice(30)), "--step", "7d", "-o", "old.h5")
    write("new.csv", DAYS, values, slice(30, None))
    gridsift("ingest", "new.csv", "--step", "7d", "-o", "new.h5")
    message = gridsift.refuses("info", "old.h5", "new.h5")
    assert "new.h5: its steps" in message and "shorter step" in message


def test_a_data_set_of_the_first_format_still_joins(gridsift):
    add_to_data_set(gridsift, DAYS, registers_of(DAYS), "--cumulative")
    with h5py.File("old.h5", "r+") as old:
        del old["registers"], old.attrs["extras_checksum"]
        old.attrs["format_version"] = 1
    joined = gridsift("ingest", "old.h5", "new.csv", "--cumulative", "-o", "first.h5")
    assert f"{METERS} meter(s) lack the use between two files" in joined["stderr"]
    differs = readings("first.h5", "m3") != readings("all.h5", "m3")
    assert list(DAYS[1:][differs]) == [NEW_YEAR]


@pytest.mark.parametrize(("column", "cause"), [(0, "checksum"), (2, "out of range")])
def test_damaged_registers_are_refused(gridsift, column, cause):
    gridsift("ingest", write("all.csv", DAYS, registers_of(DAYS)), "--cumulative", "-o", "all.h5")
    with h5py.File(shutil.copy("all.h5", "bad.h5"), "r+") as file:
        file["registers"][3, column] = 1e300
    assert cause in gridsift.refuses("info", "bad.h5")


def test_a_meter_keeps_its_group_and_any_theft_and_takes_its_latest_area(gridsift):
    with h5py.File("old.h5", "w") as file:
        file["readings"] = np.ones((3, 2))
        file["readings"].attrs.update(start="2024-01-01", step_seconds=86400)
        file.update(meter_id=[1, 2, 3], group=[7, 7, 8], area=[1, 1, 2], label=[1, 0, -1])
    Path("new.csv").write_text("meter_id,label,area,2024-01-03\n1,0,2,5\n2,1,,5\n3,0,2,5\n")
    gridsift("ingest", "old.h5", "new.csv", "-o", "joined.h5", ranks=2)
    with h5py.File("joined.h5") as file:
        order = np.argsort(file["meter_id"][:])
        label, group, area = (file[name][:][order] for name in ("label", "group_key", "area_key"))
        assert file["readings"][:].tolist() == [[1, 1, 5]] * 3
    assert list(label) == [1, 1, 0]
    assert group[0] == group[1] != group[2] and area[0] == area[2] != area[1]


def test_a_joined_input_trains_and_scores_as_its_data_set(gridsift, town):
    gridsift("ingest", town, "--to", "2014-01-31", "-o", "january.h5")
    gridsift("ingest", town, "--from", "2014-02-01", "-o", "later.csv")
    words = ["--trees", 3, "--folds", 2, "-o", "model.h5", "--suspects"]
    gridsift("train", town, *words, "whole.csv")
    gridsift("train", "january.h5", "later.csv", *words, "joined.csv", ranks=2)
    assert Path("joined.csv").read_bytes() == Path("whole.csv").read_bytes()
