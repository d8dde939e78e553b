"""Small files in the shapes of utilities' exports are read rightly, or raise a question."""

import csv
import shlex
from pathlib import Path

import pytest
from support.tables import read_rows

FOLDER = Path(__file__).parents[1] / "fixtures" / "exports"
with open(FOLDER / "cases.tsv", encoding="utf-8") as listing:
    CASES = {row["file"]: row for row in csv.DictReader(listing, dialect="excel-tab", quoting=3)}
# Each takes another way through the code that differs between ranks.
ON_THREE_RANKS = {"corrected-readings.csv", "unit-column-wh.csv", "hour-number-25.csv", "nem12.csv"}


def assert_expected(name):
    """A step that the expected file lacks must be missing, or zero. A lone meter's name is free."""
    rows = read_rows((FOLDER / name).with_suffix(".expected.csv"))
    expected = {(row["meter_id"], row["time"]): row["kwh"] for row in rows}
    written = read_rows("out.csv")
    assert "label" not in written[0]
    found = {
        (rows[0]["meter_id"] if len(written) == 1 else row["meter_id"], time): cell
        for row in written
        for time, cell in row.items()
        if time != "meter_id" and cell and (float(cell) or (row["meter_id"], time) in expected)
    }
    right = {key: float(kwh) for key, kwh in expected.items() if kwh}
    assert {key: float(cell) for key, cell in found.items()} == pytest.approx(right, abs=1e-3)


@pytest.mark.parametrize("name", CASES)
def test_with_their_options(gridsift, name):
    words = [FOLDER / name, *shlex.split(CASES[name]["options"])]
    checksum = gridsift("ingest", *words, "-o", "out.csv")["checksum"]
    assert_expected(name)
    if name in ON_THREE_RANKS:
        assert gridsift("info", *words, ranks=3)["checksum"] == checksum


@pytest.mark.parametrize("name", [n for n in CASES if CASES[n]["without_options"] == "asks"])
def test_without_options_none_is_misread(gridsift, name):
    done = gridsift.run("ingest", FOLDER / name, "-o", "out.csv")
    if done.returncode:
        assert done.returncode == 1 and " --" in done.stderr.splitlines()[-1], done.stderr
    else:
        assert_expected(name)
