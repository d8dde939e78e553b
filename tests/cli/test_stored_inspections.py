"""A data set keeps the inspections that it was ingested with, dates and all."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support.utility import date, utility

QUICK = ("--trees", 10, "--folds", 2, "-o", "model.h5")
READINGS = "meter_id,2014-01-01,2014-01-02\na,1,2\nb,3,1\nc,2,2\n"
VISITS = """meter_id,date,theft,reason
a,2014-01-02,1,tip
a,2014-01-02,1,tip
a,2014-01-03,0,random
b,,0,
stranger,2014-01-02,1,tip
"""
SECOND_OF_JANUARY = 16072 * 86400


@pytest.fixture(scope="module")
def records(module_gridsift):
    known = utility()
    known.inspections = [
        (meter, day, theft, "random" if row % 3 == 0 else reason)
        for row, (meter, day, theft, reason) in enumerate(known.inspections)
    ]
    folder = known.write(module_gridsift.folder / "records")
    apart = [folder / "readings.csv", "--labels", folder / "inspections.csv"]
    module_gridsift("ingest", *apart, "-o", folder / "stored.h5", ranks=3)
    return apart, folder / "stored.h5"


@pytest.fixture
def small(gridsift):
    Path("readings.csv").write_text(READINGS)
    Path("visits.csv").write_text(VISITS)
    return ["ingest", "readings.csv", "--labels", "visits.csv"]


def stored_rows(path):
    with h5py.File(path) as file:
        table = file["inspections"]
        columns = [table[name][:].tolist() for name in ("meter_id", "time", "label", "kind")]
    return sorted(zip(*columns, strict=True))


def labels_of(path):
    with h5py.File(path) as file:
        return dict(zip(file["meter_id"][:].astype(str), file["label"][:], strict=True))


def test_it_holds_each_row_once(gridsift, small):
    assert "(1 thieves, 3 inspections)" in gridsift(*small, "-o", "set.h5")["stdout"]
    described = gridsift("info", "set.h5")
    assert described["inspections"] == 3 and "labels" not in described["options"]
    assert stored_rows("set.h5") == [
        (b"a", SECOND_OF_JANUARY, 1, 2),
        (b"a", SECOND_OF_JANUARY + 86400, 0, 3),
        (b"b", 0, 0, 0),
        (b"stranger", SECOND_OF_JANUARY, 1, 2),
    ]


def test_the_file_is_the_same_on_any_number_of_ranks(gridsift, records):
    apart, stored = records
    gridsift("ingest", *apart, "-o", "alone.h5")
    assert Path("alone.h5").read_bytes() == stored.read_bytes()


@pytest.mark.parametrize(
    "options",
    [[], ["--to", date(160)], ["--label-dates", "ignore"], ["--method", "xgb-indicators"]],
    ids=str,
)
def test_it_trains_and_scores_as_the_two_files_do(gridsift, records, options):
    apart, stored = records
    expected = gridsift("train", *apart, *options, *QUICK)
    assert gridsift("train", stored, *options, *QUICK, ranks=2)["checksum"] == expected["checksum"]
    assert (expected["learned_from"] == "inspections") == (options[:1] in ([], ["--to"]))
    period = options * ("--to" in options)
    gridsift("score", "model.h5", *apart, *period, "-o", "apart.csv")
    assert (
        "Without --labels"
        not in gridsift("score", "model.h5", stored, *period, "-o", "stored.csv")["stdout"]
    )
    assert Path("stored.csv").read_text() == Path("apart.csv").read_text()


def test_a_backtest_needs_no_other_file(gridsift, records):
    apart, stored = records
    words = ["--start", date(160), "--method", "profile+gbdt", *QUICK[:4], "-o"]
    gridsift("backtest", *apart, *words, "apart.csv")
    gridsift("backtest", stored, *words, "stored.csv")
    assert Path("stored.csv").read_text() == Path("apart.csv").read_text()


def test_a_join_keeps_the_inspections_of_all_its_parts(gridsift, small):
    gridsift(*small, "-o", "first.h5")
    Path("later.csv").write_text("meter_id,2014-01-03\na,5\nc,2\n")
    Path("more.csv").write_text("meter_id,date,theft\na,2014-01-02,1\nc,2014-01-04,1\n")
    gridsift("ingest", "later.csv", "--labels", "more.csv", "-o", "second.h5")
    Path("new.csv").write_text("meter_id,label,2014-01-04\nd,1,7\nstranger,,3\n")
    gridsift("ingest", "first.h5", "second.h5", "new.csv", "-o", "all.h5")
    added = (b"c", SECOND_OF_JANUARY + 2 * 86400, 1, 2)
    assert stored_rows("all.h5") == sorted([*stored_rows("first.h5"), added])
    assert labels_of("all.h5") == {"a": 1, "b": 0, "c": 1, "d": 1, "stranger": 1}


def test_a_later_file_may_call_an_inspected_meter_a_thief(gridsift, small):
    Path("visits.csv").write_text("meter_id,date,theft\na,2014-01-03,0\nb,2014-01-03,1\n")
    gridsift(*small, "-o", "set.h5")
    Path("new.csv").write_text("meter_id,caught,2014-01-03\na,1,7\n")
    join = ["ingest", "set.h5", "new.csv", "-o", "all.h5", "--label-column"]
    assert "cought" in gridsift.refuses(*join, "cought")
    gridsift(*join, "caught")
    assert labels_of("all.h5") == {"a": 1, "b": 1, "c": -1}
    gridsift("ingest", "all.h5", "--to", "2014-01-02", "-o", "cut.h5")
    assert labels_of("cut.h5") == {"a": 1, "b": -1, "c": -1}


@pytest.mark.parametrize("ranks", [1, 3])
def test_labels_add_to_the_stored_ones_and_correct_them(gridsift, small, ranks):
    gridsift(*small, "-o", "set.h5")
    Path("more.csv").write_text(
        "meter_id,date,theft\nc,2014-01-02,0\na,2014-01-02 09:00,0\nstranger,2014-01-02,\n"
    )
    again = ["ingest", "set.h5", "--labels", "more.csv", "-o", "new.h5"]
    gridsift(*again, ranks=ranks)
    new = [(b"a", SECOND_OF_JANUARY + 9 * 3600, 0, 2), (b"c", SECOND_OF_JANUARY, 0, 2)]
    old = [(b"a", SECOND_OF_JANUARY + 86400, 0, 3), (b"b", 0, 0, 0)]
    assert stored_rows("new.h5") == sorted(old + new)
    assert labels_of("new.h5") == {"a": 0, "b": 0, "c": 0}
    gridsift(*again, "--replace-labels", ranks=ranks)
    assert stored_rows("new.h5") == new and labels_of("new.h5")["b"] == -1


def test_new_labels_that_match_no_meter_are_still_refused(gridsift, small):
    gridsift(*small, "-o", "set.h5")
    Path("more.csv").write_text("meter_id,date,theft\nA,2014-01-02,0\n")
    assert "none of its IDs" in gridsift.refuses("info", "set.h5", "--labels", "more.csv")


@pytest.mark.parametrize("name", ["visit_date", "Date of inspection", "InspectedOn", "Datum"])
def test_the_dates_may_go_by_another_name(gridsift, small, name):
    Path("visits.csv").write_text(f"meter_id,installed,{name},theft\na,2009-05-06,2014-01-02,1\n")
    gridsift(*small, "-o", "set.h5")
    assert stored_rows("set.h5") == [(b"a", SECOND_OF_JANUARY, 1, 2)]


@pytest.mark.parametrize("names", ["when,filed", "last_visit,next_visit"])
def test_other_columns_of_dates_get_a_question(gridsift, small, names):
    Path("visits.csv").write_text(f"meter_id,{names},theft\na,2014-01-02,2014-03-04,1\n")
    first, words = names.split(",")[0], [*small, "-o", "set.h5"]
    assert f"'{first}' may be the date" in gridsift.refuses(*words)
    assert "no column is called" in gridsift.refuses(*words, "--label-date-column", "mistyped")
    assert "inspections" not in gridsift(*words, "--label-dates", "ignore")
    gridsift(*words, "--label-date-column", first)
    assert stored_rows("set.h5") == [(b"a", SECOND_OF_JANUARY, 1, 2)]


def test_a_visit_counts_once_whatever_its_reasons(gridsift, small):
    Path("visits.csv").write_text(
        "meter_id,date,theft,reason\na,2014-01-02,1,tip\na,2014-01-02,1,random\n"
    )
    gridsift(*small, "-o", "set.h5")
    assert stored_rows("set.h5") == [(b"a", SECOND_OF_JANUARY, 1, 3)]


def test_onsets_are_kept_though_they_are_no_inspections(gridsift, small):
    Path("visits.csv").write_text("meter_id,date,theft,reason\na,2014-01-02,1,onset\n")
    assert "inspections" not in gridsift(*small, "-o", "set.h5")
    assert stored_rows("set.h5") == [(b"a", SECOND_OF_JANUARY, 1, 1)]


def test_inject_does_not_call_a_repaired_meter_a_thief(gridsift, small):
    gridsift(*small, "-o", "set.h5")
    gridsift("inject", "set.h5", "--by", "meter", "--share", 0, "-o", "injected.h5")
    assert labels_of("injected.h5") == {"a": -1, "b": 0, "c": 0}


def test_a_file_of_ones_own_may_hold_inspections_or_not(gridsift, small):
    gridsift(*small, "-o", "set.h5")
    with h5py.File("set.h5", "r+") as file:
        del file.attrs["checksum"], file.attrs["kind"], file.attrs["format_version"]
    assert gridsift("info", "set.h5")["inspections"] == 3
    with h5py.File("set.h5", "r+") as file:
        del file["inspections"]
    assert "inspections" not in gridsift("info", "set.h5")


def test_a_table_is_refused_unless_the_dates_may_go(gridsift, small):
    assert "--label-dates ignore" in gridsift.refuses(*small, "-o", "wide.csv")
    assert not Path("wide.csv").exists()
    gridsift(*small, "--label-dates", "ignore", "-o", "wide.csv")
    assert sorted(Path("wide.csv").read_text().splitlines()[1:]) == ["a,1,1,2", "b,0,3,1", "c,,2,2"]


DAMAGES = {
    "another date": lambda file: file["inspections/time"].write_direct(np.full(4, 86400)),
    "no date": lambda file: file["inspections/time"].write_direct(np.full(4, -(2**63))),
    "another kind": lambda file: file["inspections/kind"].write_direct(np.full(4, 9)),
    "a lost array": lambda file: file.pop("inspections/label"),
    "a lost table": lambda file: file.pop("inspections"),
    "a lost checksum": lambda file: file.attrs.pop("inspections_checksum"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_is_noticed(gridsift, small, damage):
    gridsift(*small, "-o", "set.h5")
    with h5py.File("set.h5", "r+") as file:
        DAMAGES[damage](file)
    message = gridsift.refuses("info", "set.h5", ranks=2)
    assert "set.h5" in message and ("inspections" in message or "checksum" in message)
