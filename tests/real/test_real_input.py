"""The public files ingest unedited, with the values that Python reads from them."""

import csv
import gzip

import numpy as np
import pytest
from support.exports import ingested

LONDON = ["--value-column", "energy_sum", "--count-column", "energy_count"]


@pytest.mark.parametrize(
    ("name", "options", "meters", "steps", "thieves"),
    [
        ("sgcc/sgcc-26day.csv", [], 18263, 26, 1474),
        ("sgcc/sgcc-191-scaled.csv.gz", [], 191, 1035, 97),
        ("indicators/indicators.csv", [], 291, 3, 40),
        ("swiss/swiss-15min.csv.gz", [], 366, 49 * 96, 0),
        ("london/half-hourly", [], 15, 365 * 48, 0),
        ("london/daily", LONDON, 600, 829, 0),
    ],
)
def test_they_ingest(gridsift, real_data, name, options, meters, steps, thieves):
    result = gridsift("ingest", real_data / name, *options, "-o", "out.h5")
    assert (result["meters"], result["steps"], result["thieves"]) == (meters, steps, thieves)
    assert gridsift("info", real_data / name, *options, ranks=3)["checksum"] == result["checksum"]


def test_wide_values(gridsift, real_data):
    path = real_data / "sgcc/sgcc-26day.csv"
    readings, _ = ingested(gridsift, path)
    with open(path) as file:
        rows = list(csv.reader(file))[1:]
    expected = np.float32([[float(cell or "nan") for cell in row[:26]] for row in rows])
    np.testing.assert_array_equal([readings[row[26]] for row in rows], expected)


def test_long_values_and_partly_read_days(gridsift, real_data):
    path = real_data / "london/daily/block_1.csv.gz"
    readings, calendar = ingested(gridsift, path, *LONDON)
    start = np.datetime64(calendar["start"].decode()[:10])
    with gzip.open(path, "rt") as file:
        for row in csv.DictReader(file):
            value = readings[row["LCLid"]][(np.datetime64(row["day"]) - start).astype(int)]
            if row["energy_count"] == "48":
                assert value == np.float32(row["energy_sum"])
            elif int(row["energy_count"]) < 43:
                assert np.isnan(value)
