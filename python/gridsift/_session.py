"""Runs a request in this process: the calls into the library, and the lives of its handles."""

from __future__ import annotations

import ctypes
import functools
import json
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_int, c_void_p
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gridsift import _library as c
from gridsift._errors import Error, UsageError
from gridsift._library import decoded, encoded, library, texts
from gridsift._request import Request

# The operations that take no input, and those that make a model.
_WITHOUT_INPUT = {"simulate", "anonymise", "importances"}
_LEARN = {"train", "tune", "anonymise", "nilm train"}

# The library serves one thread at a time.
_turn = threading.RLock()

_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Stopped(Exception):
    """The listener asked for it."""


class Listener(Protocol):
    def log(self, level: int, line: str) -> None: ...
    def progress(self, title: str, done: int, total: int) -> None: ...
    def cancelled(self) -> bool: ...


class ModelHandle:
    def __init__(self, pointer: c_void_p) -> None:
        self.pointer = pointer
        # Not at exit, when another thread or another handler may still use the model.
        release: Any = weakref.finalize(self, library.gridsift_model_destroy, pointer)
        release.atexit = False


@dataclass
class Column:
    values: NDArray[Any]  # floats with NaN, or texts with None, in the empty cells
    is_whole: bool


@dataclass
class Outcome:
    result: dict[str, Any]
    tables: dict[str, dict[str, Column]]
    model: ModelHandle | None = None


def _read_column(table: int, name: bytes) -> Column:
    rows = library.gridsift_table_rows(table)
    if numbers := library.gridsift_table_numbers(table, name):
        values = np.ctypeslib.as_array(numbers, (rows,)).copy() if rows else np.empty(0)
        return Column(values, bool(library.gridsift_table_is_whole(table, name)))
    cells = library.gridsift_table_texts(table, name)[:rows]
    return Column(np.array([decoded(cell) if cell else None for cell in cells], object), False)


def _read_tables(result: c_void_p) -> dict[str, dict[str, Column]]:
    tables: dict[str, dict[str, Column]] = {}
    while name := library.gridsift_result_table_name(result, len(tables)):
        table = library.gridsift_result_table(result, name)
        count = library.gridsift_table_columns(table)
        names = [library.gridsift_table_column_name(table, i) for i in range(count)]
        tables[decoded(name)] = {decoded(column): _read_column(table, column) for column in names}
    return tables


def _address(array: NDArray[Any] | None) -> int | None:
    return None if array is None else array.ctypes.data


@contextmanager
def _input_of(request: Request) -> Iterator[c_void_p]:
    arrays = request.arrays
    if arrays is None:
        made = library.gridsift_input_files(texts(request.paths), len(request.paths))
    else:
        ids, names = texts(arrays.ids), texts(arrays.names)
        rows = (*arrays.values.shape, ids, _address(arrays.values), _address(arrays.labels))
        if names:
            made = library.gridsift_input_features(*rows, names)
        else:
            made = library.gridsift_input_readings(
                *rows, encoded(arrays.start), encoded(arrays.step)
            )
        library.gridsift_input_set_weights(made, _address(arrays.weights))
    try:
        yield c_void_p(made)
    finally:
        library.gridsift_input_destroy(made)


class Session:
    def __init__(self, pointer: int | None) -> None:
        if not pointer:
            raise Error("MPI has ended, or the communicator is null or belongs to another MPI")
        self._pointer = c_void_p(pointer)

    def _call(self, function: str, *arguments: Any) -> None:
        with _turn:
            status = getattr(library, f"gridsift_{function}")(self._pointer, *arguments)
            if status != c.OK:
                kind = {c.USAGE: UsageError, c.STOPPED: Stopped}.get(status, Error)
                raise kind(decoded(library.gridsift_error(self._pointer)))

    def place(self) -> tuple[int, int]:
        """This process's rank, and the number of ranks."""
        return library.gridsift_rank(self._pointer), library.gridsift_ranks(self._pointer)

    def close(self) -> None:
        with _turn:
            library.gridsift_close(self._pointer)

    @contextmanager
    def _listening(self, listener: Listener) -> Iterator[None]:
        callbacks = c.Callbacks(
            None,
            c.Log(lambda _, level, line: listener.log(level, decoded(line))),
            c.Progress(lambda _, title, *count: listener.progress(decoded(title), *count)),
            c.Cancelled(lambda _: listener.cancelled()),
        )
        try:
            library.gridsift_set_callbacks(self._pointer, callbacks)
            yield
        finally:
            library.gridsift_set_callbacks(self._pointer, None)

    def run(self, request: Request, listener: Listener, input_is_share: bool = False) -> Outcome:
        model, result = c_void_p(), c_void_p()
        with _turn, self._listening(listener), _input_of(request) as given, ExitStack() as after:
            after.callback(library.gridsift_drop_tables, self._pointer)
            after.callback(library.gridsift_result_destroy, result)
            for name, table in request.tables.items():
                capsule = table.__arrow_c_stream__()
                stream = _capsule_pointer(capsule, b"arrow_array_stream")
                is_share = input_is_share and name in request.paths
                self._call("add_table", encoded(name), stream, is_share)
            self._call(
                request.operation.replace(" ", "_"),
                *([request.model.pointer] if request.model else []),
                *([] if request.operation in _WITHOUT_INPUT else [given]),
                texts(request.options),
                *([byref(model)] if request.operation in _LEARN else []),
                byref(result),
            )
            made = ModelHandle(model) if model else None
            figures = json.loads(decoded(library.gridsift_result_json(result)))
            return Outcome(figures, _read_tables(result), made)

    def load_model(self, path: str) -> ModelHandle:
        model = c_void_p()
        self._call("model_load", encoded(path), byref(model))
        return ModelHandle(model)

    def save_model(self, model: ModelHandle, path: str) -> None:
        self._call("model_save", model.pointer, encoded(path))

    def choose_ranks(self, request: Request) -> int:
        ranks, size = c_int(), request.bytes_in_memory() * request.work
        name, options = encoded(request.operation), texts(request.options)
        with _input_of(Request(request.operation, paths=request.paths)) as files:
            self._call("choose_ranks", name, files, size, options, byref(ranks))
        return ranks.value

    def start_ranks(self, ranks: int, words: list[str], variables: list[str], log: int) -> int:
        process = c_int()
        self._call("start_ranks", ranks, texts(words), texts(variables), log, byref(process))
        return process.value


@functools.cache
def _open_alone() -> Session:
    return Session(library.gridsift_open())


def alone() -> Session:
    """This process's own session. The first use starts MPI."""
    with _turn:
        return _open_alone()


def on_communicator(fortran_handle: int) -> Session:
    with _turn:
        return Session(library.gridsift_open_on(fortran_handle))
