"""HDF5 files from other programs are read rightly, or refused for what they are."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose
from support.exports import ingested

CALENDAR = {"start": "2014-01-01", "step_seconds": 1800}


def write(attributes=None, libver=None, **arrays):
    parts = {"readings": np.ones((3, 2)), "meter_id": np.array([b"a", b"b", b"c"]), **arrays}
    with h5py.File("m.h5", "w", libver=libver) as file:
        for name, data in parts.items():
            file[name] = data
        file["readings"].attrs.update(CALENDAR | (attributes or {}))
    return "m.h5"


@pytest.mark.parametrize(
    ("stored", "attributes", "kwh"),
    [
        (np.int16([-32768, 150]), {"_FillValue": -32768, "scale_factor": 0.01}, [nan, 1.5]),
        (np.float32([-999.9, 2]), {"missing_value": -999.9, "add_offset": 10}, [nan, 12]),
        (np.int32([2**31 - 1, 2**31 - 2]), {"_FillValue": 2**31 - 1}, [nan, 2**31]),
        ([500, 1500], {"units": "Wh"}, [0.5, 1.5]),
        ([2, 3], {"units": "kW"}, [1, 1.5]),
    ],
)
def test_the_attributes_of_netcdf_apply(gridsift, stored, attributes, kwh):
    path = write(attributes, readings=np.array([stored] * 3))
    assert_allclose(ingested(gridsift, path)[0]["a"], kwh)


def keys(name):
    with h5py.File("out.h5") as file:
        return dict(zip(file["meter_id"].asstr(), file[name], strict=True))


def test_large_areas_stay_apart_and_negative_groups_together(gridsift):
    areas = np.uint64([2**63, 2**63 + 1, 2**63])
    ingested(gridsift, write(area=areas, group_key=np.int64([-5, -5, -6])))
    area, group = keys("area_key"), keys("group_key")
    assert area["a"] == area["c"] != area["b"]
    assert group["a"] == group["b"] != group["c"]


def test_floats_as_ids_and_a_checksum_of_the_users_own(gridsift):
    with h5py.File(write(meter_id=[1.0, 22.0, 1e12]), "r+") as file:
        file.attrs["checksum"] = "d41d8cd98f00b204"
    assert set(ingested(gridsift, "m.h5")[0]) == {"1", "22", "1000000000000"}
    assert "whole numbers" in gridsift.refuses("info", write(meter_id=[1.5, 2, 3]))


def test_the_latest_formats_are_read_or_named(gridsift):
    done = gridsift.run("info", write(libver="latest", label=[True, False, False]))
    assert "thieves" in done.stdout or 'without libver="latest"' in done.stderr


def test_a_virtual_array_needs_its_source(gridsift):
    Path("data").mkdir()
    with h5py.File("data/part.h5", "w") as file:
        file["kwh"] = np.full((1, 2), 7.0)
    layout = h5py.VirtualLayout((1, 2), float)
    layout[:] = h5py.VirtualSource("part.h5", "kwh", (1, 2))
    with h5py.File("data/m.h5", "w") as file:
        file.create_virtual_dataset("readings", layout).attrs.update(CALENDAR)
        file["meter_id"] = np.array([b"a"])
    assert_allclose(ingested(gridsift, "data/m.h5")[0]["a"], [7, 7])
    Path("data/part.h5").unlink()
    assert "its source 'kwh' in part.h5" in gridsift.refuses("info", "data/m.h5")


@pytest.mark.parametrize(("group", "maker"), [("readings", "pandas"), ("building1", "NILMTK")])
def test_the_files_of_other_tools_are_named(gridsift, group, maker):
    with h5py.File("m.h5", "w") as file:
        file[f"{group}/values"] = [1.0]
    assert maker in gridsift.refuses("info", "m.h5")
