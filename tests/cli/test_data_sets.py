"""Data sets in HDF5, as gridsift writes them and as users do."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support.exports import long_rows, population, save, shuffled, wide_rows

READINGS = np.array([[1.5, np.nan, 3], [0, 0.1, -2], [7, 8, 9]])
TEXT = "id,label,2014-01-01,2014-01-02,2014-01-03\n1,1,1.5,,3\n22,0,0,0.1,-2\n3,,7,8,9\n"


def write(path="m.h5", attributes=None, compression=None, **arrays):
    parts = {"readings": np.float32(READINGS), "meter_id": np.array([b"1", b"22", b"3"])}
    with h5py.File(path, "w") as file:
        for name, data in {**parts, "label": np.int8([1, 0, -1]), **arrays}.items():
            if data is not None:
                file.create_dataset(name, data=data, compression=compression)
        file["readings"].attrs.update(attributes or {"start": "2014-01-01", "step_seconds": 86400})
    return path


@pytest.mark.parametrize(
    "variation",
    [
        {},
        {"readings": READINGS, "label": [1.0, 0.0, np.nan], "compression": "gzip"},
        {"meter_id": np.array(["1", "22", "3"], h5py.string_dtype())},
        {"meter_id": [1, 22, 3], "readings": READINGS.astype(">f4")},
        {"attributes": {"start": np.bytes_("2014-01-01T00:00:00Z"), "step_seconds": [86400.0]}},
    ],
)
def test_files_from_h5py(gridsift, variation):
    expected = gridsift("info", save("m.csv", TEXT))["checksum"]
    assert gridsift("info", write(**variation))["checksum"] == expected


def test_labels_may_be_booleans_or_absent(gridsift):
    assert gridsift("info", write(label=np.array([True, False, True])))["thieves"] == 2
    assert gridsift("info", write(label=None), ranks=4)["unlabelled"] == 3


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"meter_id": None}, "no /meter_id"),
        ({"meter_id": [b"a", b"b"]}, "/meter_id must hold 3 values"),
        ({"meter_id": [b"a", b"", b"c"]}, "/meter_id[1]"),
        ({"meter_id": [b"a", b"b", b"a"]}, "/readings[2]: meter 'a' is repeated"),
        ({"label": [0, 1, 256]}, "/label[2] is 256"),
        ({"readings": [1.0, 2, 3]}, "a row a meter"),
        ({"readings": np.where(READINGS == 9, 1e300, READINGS)}, "/readings[2] (meter '3')"),
        ({"attributes": {"step_seconds": 60}}, "'start'"),
        ({"attributes": {"start": "2014-01-01", "step_seconds": 0}}, "'step_seconds'"),
        ({"attack": [0, 9, 0]}, "/attack"),
    ],
)
def test_faulty_files(gridsift, fault, cause):
    message = gridsift.refuses("info", write(**fault))
    assert "m.h5" in message and cause in message


def test_optional_parts_survive_hdf5_and_csv(gridsift):
    extras = {"attack": [0, 3, 0], "onset": [0, 2, 0], "stolen_kwh": [0, 0.7, 0]}
    names = [b"=SUM(A1)", 'b "1", é'.encode(), b"007"]
    write(meter_id=names, group=[b"g", b"g", b"h"], area=[5, 5, 6], **extras)
    gridsift("ingest", "m.h5", "-o", "direct.h5")
    gridsift("ingest", "direct.h5", "-o", "m.csv.gz", ranks=2)
    gridsift("ingest", "m.csv.gz", "-o", "again.h5")
    assert Path("direct.h5").read_bytes() == Path("again.h5").read_bytes()
    with h5py.File("again.h5") as file:
        order = [list(file["meter_id"]).index(name) for name in names]
        for key in ("group_key", "area_key"):
            first, second, third = file[key][:][order]
            assert first == second != third
        for name, values in extras.items():
            np.testing.assert_allclose(file[name][:][order], values, rtol=1e-6)


def test_the_file_shows_no_trace_of_ranks_or_order(gridsift):
    meters = population()
    gridsift("ingest", save("wide.csv", wide_rows(meters)), "-o", "1.h5")
    gridsift("ingest", save("long.csv", shuffled(long_rows(meters))), "-o", "3.h5", ranks=3)
    assert Path("1.h5").read_bytes() == Path("3.h5").read_bytes()


def test_data_sets_join_by_meter_and_by_period(gridsift):
    write("b.h5", meter_id=[b"3", b"x", b"y"], readings=READINGS[::-1], label=[-1, 0, 1])
    assert gridsift("info", write(), "b.h5", ranks=2)["meters"] == 5
    write("b.h5", attributes={"start": "2014-02-01", "step_seconds": 86400})
    assert gridsift("info", "m.h5", "b.h5")["steps"] == 34


@pytest.mark.parametrize("name", ["readings", "label", "area_key"])
def test_damage_is_found(gridsift, name):
    gridsift("ingest", write(area=[1, 2, 3]), "-o", "out.h5")
    with h5py.File("out.h5", "r+") as file:
        file[name][:] = 0
    assert "does not match its checksum" in gridsift.refuses("info", "out.h5")
    with h5py.File("out.h5", "r+") as file:
        del file.attrs["checksum"]
    assert gridsift("info", "out.h5")["meters"] == 3


def test_truncated_and_later_files_are_refused(gridsift):
    gridsift("ingest", write(), "-o", "out.h5")
    save("cut.h5", Path("out.h5").read_bytes()[:900])
    assert "cut.h5: it is truncated" in gridsift.refuses("info", "cut.h5", ranks=2)
    with h5py.File("out.h5", "r+") as file:
        file.attrs["format_version"] = 99
    assert "upgrade" in gridsift.refuses("info", "out.h5")
