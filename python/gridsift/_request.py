"""From a function's arguments to what the library is given."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pandas as pd

    from gridsift._session import ModelHandle


class ArrowTable(Protocol):
    """Such as a table of pyarrow, a Polars frame or a DuckDB relation."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class Communicator(Protocol):
    """One of mpi4py's."""

    def py2f(self) -> int: ...


@dataclass(frozen=True)
class Readings:
    """Use in kWh as an array, with a row a meter, a column a step, and NaN where it is missing.

    `start` is the time of the first step, and `step` is such as "30min", "1d" or "1mo". A label is
    1 for a thief, 0 for an honest meter, and -1 or NaN for unknown. A C-ordered array of float32
    is not copied.
    """

    kwh: ArrayLike
    ids: Iterable[object]
    start: object
    step: str = "1d"
    labels: ArrayLike | None = None


Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = "Path | pd.DataFrame | ArrowTable"
Input: TypeAlias = "Table | Sequence[Table] | Readings"


@dataclass(frozen=True)
class Arrays:
    """The arguments of gridsift_input_readings or, with names, of gridsift_input_features."""

    values: NDArray[np.float32]
    labels: NDArray[np.int8] | None = None
    weights: NDArray[np.float32] | None = None
    ids: list[str] | None = None
    names: list[str] | None = None
    start: str = ""
    step: str = ""

    def share(self, rank: int, ranks: int) -> Arrays:
        rows = slice(len(self.values) * rank // ranks, len(self.values) * (rank + 1) // ranks)
        parts = {name: getattr(self, name) for name in ("values", "labels", "weights", "ids")}
        return replace(self, **{k: part[rows] for k, part in parts.items() if part is not None})


@dataclass
class Request:
    operation: str
    options: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    arrays: Arrays | None = None
    tables: dict[str, Any] = field(default_factory=dict)  # of pyarrow, by the paths they stand for
    model: ModelHandle | None = None
    work: float = 1  # for each byte, against the operation's defaults

    def add_table(self, name: str, table: object) -> str:
        if isinstance(table, str | os.PathLike):
            return os.fsdecode(table)
        self.tables[f"<{name}>"] = _as_arrow(name, table)
        return f"<{name}>"

    def bytes_in_memory(self) -> int:
        tables: int = sum(self.tables[path].nbytes for path in self.paths if path in self.tables)
        return tables + (self.arrays.values.nbytes if self.arrays else 0)


def _is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def _is_table(value: object) -> bool:
    return _is_pandas(value) or hasattr(value, "__arrow_c_stream__")


def _with_index_as_columns(frame: Any) -> Any:
    """An index counts unless it only numbers the rows, or repeats a column."""
    frame = frame.to_frame() if frame.ndim == 1 else frame
    index = frame.index
    if index.names == [None] and index.dtype.kind not in "iu":
        frame = frame.rename_axis("time" if index.dtype.kind == "M" else "meter_id")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return (frame.reset_index(levels) if levels else frame).rename(columns=str)


def _as_arrow(name: str, table: object) -> Any:
    if not _is_table(table):
        hint = "; wrap an array in gridsift.Readings" if isinstance(table, np.ndarray) else ""
        raise TypeError(
            f"{name} must be a path, a data frame or an Arrow table, "
            f"not {type(table).__name__}{hint}"
        )
    import pyarrow as pa

    if _is_pandas(table):
        return pa.Table.from_pandas(_with_index_as_columns(table), preserve_index=False)
    return pa.table(table)


def _as_arrays(readings: Readings) -> Arrays:
    values = np.ma.filled(np.ma.asarray(readings.kwh, np.float32), np.nan)
    ids = [id.decode() if isinstance(id, bytes) else str(id) for id in readings.ids]
    if values.ndim != 2 or len(ids) != len(values):
        raise ValueError(f"kwh has the shape {values.shape}, but needs a row for each ID")
    labels = None
    if readings.labels is not None:
        given = np.nan_to_num(np.asarray(readings.labels, float), nan=-1)
        if given.shape != (len(ids),) or not np.isin(given, [-1, 0, 1]).all():
            raise ValueError("labels needs 1, 0, -1 or NaN for each ID")
        labels = given.astype(np.int8)
    values = np.ascontiguousarray(values)
    return Arrays(values, labels, ids=ids, start=str(readings.start), step=readings.step)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and not _is_table(value)


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if _is_list(value):
        return ",".join(map(_text, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


# The command line takes these once for each value.
_REPEATED = {"where", "missing-where", "grid", "supply-option", "test-house"}


def _add_option(request: Request, keyword: str, value: Any) -> None:
    name = keyword.rstrip("_").replace("_", "-")
    if name not in _REPEATED or not _is_list(value):
        values = {name: value}
    elif isinstance(value, Mapping):
        values = {key: f"{key}={_text(item)}" for key, item in value.items()}
    else:
        values = {f"{name} {number}": item for number, item in enumerate(value, 1)}
    for title, item in values.items():
        text = request.add_table(title, item) if _is_table(item) else _text(item)
        request.options.append(f"{name}={text}")


def make_request(operation: str, given: object, options: Mapping[str, Any]) -> Request:
    request = Request(operation)
    if isinstance(given, Readings | Arrays):
        request.arrays = given if isinstance(given, Arrays) else _as_arrays(given)
    elif isinstance(given, list | tuple):
        request.paths = [request.add_table(f"input {i}", item) for i, item in enumerate(given, 1)]
    elif given is not None:
        request.paths = [request.add_table("input", given)]
    for keyword, value in options.items():
        if value is not None:
            _add_option(request, keyword, value)
    return request
