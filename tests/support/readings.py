"""Data sets in HDF5, as users write and read them."""

import h5py
import numpy as np


def read_data(path):
    with h5py.File(path) as file:
        return {name: file[name][:] for name in file}


def write_data(path, readings, start, label=None, step_seconds=86400):
    with h5py.File(path, "w") as file:
        array = file.create_dataset("readings", data=np.asarray(readings, dtype="f4"))
        array.attrs.update(start=str(start), step_seconds=step_seconds)
        file["meter_id"] = np.array([f"m{i}" for i in range(len(readings))], dtype="S")
        if label is not None:
            file["label"] = np.asarray(label, dtype="i1")
    return path
