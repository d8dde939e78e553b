"""Onsets and unbilled kWh on real load with injected theft."""

import h5py
import numpy as np
from support.tables import METER, read_rows


def test_onset_and_kwh_of_thefts_of_half_or_more(gridsift, real_data):
    columns = ("--value-column", "energy_sum", "--count-column", "energy_count")
    theft = ("--by", "meter", "--attacks", 1, "--most-factor", 0.5, "--share", 0.15)
    gridsift("inject", real_data / "london" / "daily", *columns, *theft, "-o", "london.h5")
    gridsift("train", "london.h5", "-o", "model.h5", "--method", "profile+tree")
    gridsift("score", "model.h5", "london.h5", "-o", "list.csv", "--top", 600)
    listed = {row[METER].encode(): row for row in read_rows("list.csv")}
    with h5py.File("london.h5") as file:
        thieves = file["label"][:] == 1
        rows = [listed[meter] for meter in file["meter_id"][:][thieves]]
        onsets = np.datetime64("2011-11-23") + file["onset"][:][thieves]
        stolen = file["stolen_kwh"][:][thieves]
    found = np.array([row["onset"] or "1970" for row in rows], "datetime64[D]")
    kwh = np.array([float(row["unbilled_kwh"] or 0) for row in rows])
    assert np.median(abs((found - onsets).astype(int))) <= 7
    assert np.median(abs(kwh / stolen - 1)) <= 0.25
