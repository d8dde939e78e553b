"""libgridsift, and the declarations of gridsift.h."""

import ctypes
import os
import sys
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import Any

# It must load its BLAS first. Else a conda Python mixes the system's libblas with its own OpenBLAS.
import numpy.linalg  # noqa: F401

OK, FAILED, USAGE, STOPPED = 0, 1, 2, 75
NOTE, WARNING, FATAL = range(3)

Log = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
Progress = CFUNCTYPE(None, c_void_p, c_char_p, c_int64, c_int64)
Cancelled = CFUNCTYPE(c_int, c_void_p)


class Callbacks(ctypes.Structure):
    _fields_ = [("user", c_void_p), ("log", Log), ("progress", Progress), ("cancelled", Cancelled)]


_HANDLE, _TEXTS = c_void_p, POINTER(c_char_p)
# The result, then the parameters. The operations take only pointers, and return a status.
_FUNCTIONS: dict[str, list[Any]] = {
    "version": [c_char_p],
    "open": [_HANDLE],
    "open_on": [_HANDLE, c_int],
    "open_world": [_HANDLE],
    "close": [None, _HANDLE],
    "rank": [c_int, _HANDLE],
    "ranks": [c_int, _HANDLE],
    "error": [c_char_p, _HANDLE],
    "set_callbacks": [None, _HANDLE, POINTER(Callbacks)],
    "input_files": [_HANDLE, _TEXTS, c_int],
    "input_readings": [_HANDLE, c_int64, c_int64, _TEXTS, c_void_p, c_void_p, c_char_p, c_char_p],
    "input_features": [_HANDLE, c_int64, c_int64, _TEXTS, c_void_p, c_void_p, _TEXTS],
    "input_set_weights": [None, _HANDLE, c_void_p],
    "input_destroy": [None, _HANDLE],
    "add_table": [c_int, _HANDLE, c_char_p, c_void_p, c_int],
    "drop_tables": [None, _HANDLE],
    "choose_ranks": [c_int, _HANDLE, c_char_p, _HANDLE, c_double, _TEXTS, POINTER(c_int)],
    "start_ranks": [c_int, _HANDLE, c_int, _TEXTS, _TEXTS, c_int, POINTER(c_int)],
    "model_load": [c_int, _HANDLE, c_char_p, POINTER(_HANDLE)],
    "model_save": [c_int, _HANDLE, _HANDLE, c_char_p],
    "model_checksum": [c_uint64, _HANDLE],
    "model_destroy": [None, _HANDLE],
    "result_json": [c_char_p, _HANDLE],
    "result_table": [_HANDLE, _HANDLE, c_char_p],
    "result_table_name": [c_char_p, _HANDLE, c_int],
    "result_destroy": [None, _HANDLE],
    "table_rows": [c_int64, _HANDLE],
    "table_columns": [c_int64, _HANDLE],
    "table_column_name": [c_char_p, _HANDLE, c_int64],
    "table_is_whole": [c_int, _HANDLE, c_char_p],
    "table_numbers": [POINTER(c_double), _HANDLE, c_char_p],
    "table_texts": [_TEXTS, _HANDLE, c_char_p],
}


def _load() -> ctypes.CDLL:
    bundled = Path(__file__).with_name("libgridsift.so")
    path = os.environ.get("GRIDSIFT_LIBRARY") or (bundled if bundled.exists() else bundled.name)
    try:
        loaded = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(
            f"gridsift cannot load its library: {error}. It needs the MPI, HDF5 and other "
            "libraries that it was built with; install them, or build it again on this machine."
        ) from None
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(loaded, f"gridsift_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded


library = _load()
# The system's loader does not look in a conda environment.
if (_duckdb := Path(sys.base_prefix, "lib", "libduckdb.so")).exists():
    os.environ.setdefault("GRIDSIFT_DUCKDB", str(_duckdb))


def encoded(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a zero byte")
    return os.fsencode(text)


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")


def texts(items: Any) -> Any:
    """An array that ends in a null pointer; null for None."""
    return None if items is None else (c_char_p * (len(items) + 1))(*map(encoded, items))
