"""A data set of any size that takes no disk. It opens, but its meters have no IDs to read."""

import h5py

DAYS = 1000


def hollow_data_set(meters, path="meters.h5"):
    with h5py.File(path, "w") as file:
        file.create_dataset("readings", (meters, DAYS), "f4")
        file["readings"].attrs.update(start="2014-01-01", step_seconds=86400)
        file.create_dataset("meter_id", (meters,), "S8")
    return path
