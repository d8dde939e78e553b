"""Decides where a request runs, and turns its tables into data frames."""

from __future__ import annotations

import os
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from gridsift._console import Console
from gridsift._cores import NotStarted, run_on_ranks
from gridsift._library import WARNING
from gridsift._request import Communicator, Request, make_request
from gridsift._session import Column, ModelHandle, Outcome, Stopped, alone, on_communicator

if TYPE_CHECKING:
    import pandas as pd


def _count_ranks(request: Request) -> int:
    """joblib shares the cores among its workers through OMP_NUM_THREADS."""
    ranks = alone().choose_ranks(request)
    chosen = "GRIDSIFT_RANKS" in os.environ or any(o.startswith("ranks=") for o in request.options)
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return min(ranks, max(1, int(allowed))) if allowed.isdecimal() and not chosen else ranks


def _place_and_run(request: Request, comm: Communicator | None, console: Console) -> Outcome:
    if comm is not None:
        with closing(on_communicator(comm.py2f())) as session:
            return session.run(request, console, input_is_share=True)
    if (ranks := _count_ranks(request)) > 1:
        try:
            return run_on_ranks(request, ranks, console)
        except NotStarted as cause:
            console.log(WARNING, f"using one core, since {ranks} ranks did not start: {cause}")
    return alone().run(request, console)


def run(
    operation: str,
    given: object,
    options: dict[str, Any],
    comm: Communicator | None = None,
    model: ModelHandle | None = None,
    work: float = 1,
) -> Outcome:
    request = make_request(operation, given, options)
    request.model, request.work = model, work
    with Console() as console:
        try:
            return _place_and_run(request, comm, console)
        except Stopped as stop:
            message = str(stop)
    # Another rank was interrupted, or the program's own handler raised nothing.
    raise KeyboardInterrupt(message)


def _series(column: Column) -> Any:
    import pandas as pd

    if column.values.dtype == object:
        return pd.array(column.values, "string")
    if not column.is_whole:
        return column.values
    whole = np.floor(column.values + 0.5)
    return pd.array(whole, "Int64") if np.isnan(whole).any() else whole.astype(np.int64)


def frame(outcome: Outcome, table: str | None = None) -> pd.DataFrame:
    """The table of that name, or the only one. It is empty after a dry run."""
    import pandas as pd

    columns = outcome.tables.get(table, {}) if table else next(iter(outcome.tables.values()), {})
    made = pd.DataFrame({name: _series(column) for name, column in columns.items()})
    made.attrs["result"] = outcome.result
    return made
