"""Data frames for the tests of Parquet and of the Python package."""

import os

import numpy as np
import pytest

pd = pytest.importorskip("pandas", minversion="2")
pa = pytest.importorskip("pyarrow")


def import_package():
    if os.environ["GRIDSIFT_SANITIZED"] == "1":
        pytest.skip("a sanitized library cannot be loaded into Python", allow_module_level=True)
    import gridsift

    return gridsift


def long_readings(meters=40, steps=150, step="D", start="2024-01-01", zone=None):
    """With IDs that are no plain words, and some readings missing."""
    rng = np.random.default_rng(1)
    ids = ["电表 7", "007", 'a,"b"', "=1+1", *(f"meter-{i:012}" for i in range(meters - 4))]
    times = pd.date_range(start, periods=steps, freq=step, tz=zone)
    kwh = rng.gamma(2, 3, meters * steps).round(3)
    kwh[rng.random(len(kwh)) < 0.05] = np.nan
    index = pd.MultiIndex.from_product([ids, times], names=["meter_id", "time"])
    return pd.DataFrame({"kwh": kwh}, index).reset_index()


def assert_same_table(frame, path):
    """As far as a CSV file keeps its numbers."""
    texts = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    written = pd.read_csv(path, dtype=dict.fromkeys(texts, "string"))
    assert list(frame) == list(written) and len(frame) == len(written) > 0
    for name in frame:
        if name in texts:
            assert list(frame[name].fillna("")) == list(written[name].fillna("")), name
        else:
            tolerance = 1e-8 if name == "probability" else 0.051
            np.testing.assert_allclose(frame[name].astype(float), written[name], atol=tolerance)
