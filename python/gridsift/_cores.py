"""Runs a request on several cores.

A running interpreter cannot become several MPI ranks, so it starts new ones, and waits for them.
"""

from __future__ import annotations

import json
import os
import signal
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from gridsift._console import Console
from gridsift._errors import Error
from gridsift._exchange import Exchange
from gridsift._request import Request
from gridsift._session import Column, Outcome, alone

_SECONDS_BETWEEN_LOOKS = 0.01


class NotStarted(Exception):
    """The ranks did no work, so this process can still do it."""


def _start(exchange: Exchange, request: Request, ranks: int) -> int:
    # The ranks must find the modules that this process does. Each has one core.
    variables = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *filter(None, sys.path)]),
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
    }
    words = [sys.executable, "-P", "-m", "gridsift._rank", exchange.folder, os.getpid(), ranks]
    try:
        exchange.write("request", (replace(request, model=None), request.model is not None))
        if request.model:
            alone().save_model(request.model, exchange.given_model)
        with open(exchange.folder / "log", "wb") as log:
            environment = [f"{name}={value}" for name, value in variables.items()]
            return alone().start_ranks(ranks, list(map(str, words)), environment, log.fileno())
    except (Error, OSError) as error:
        raise NotStarted(error) from None


def _pass_events(exchange: Exchange, offset: int, console: Console) -> int:
    if not exchange.events.exists():
        return offset
    with open(exchange.events, "rb") as events:
        events.seek(offset)
        while (line := events.readline()).endswith(b"\n"):
            name, *arguments = json.loads(line)
            getattr(console, name)(*arguments)
            offset += len(line)
    return offset


def _wait(exchange: Exchange, mpirun: int, console: Console) -> int:
    """A first Ctrl-C lets the ranks save a checkpoint, and a second does not."""
    offset, ended, status = 0, 0, 0
    try:
        while not ended and console.interrupts < 2:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if console.cancelled():
                exchange.stop.touch()
            ended, status = os.waitpid(mpirun, os.WNOHANG)
            offset = _pass_events(exchange, offset, console)
    finally:
        if not ended:
            os.kill(mpirun, signal.SIGKILL)
            _, status = os.waitpid(mpirun, 0)
    return status


def _join(outcomes: list[Outcome]) -> Outcome:
    def joined(table: str, name: str) -> Column:
        runs = [outcome.tables[table][name] for outcome in outcomes]
        return Column(np.concatenate([run.values for run in runs]), runs[0].is_whole)

    first = outcomes[0]
    tables = {table: {n: joined(table, n) for n in names} for table, names in first.tables.items()}
    return Outcome(first.result, tables)


def run_on_ranks(request: Request, ranks: int, console: Console) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="gridsift-", ignore_cleanup_errors=True) as folder:
        exchange = Exchange(Path(folder))
        if _wait(exchange, _start(exchange, request, ranks), console):
            said = (exchange.folder / "log").read_text(errors="replace").strip("-\n ")
            if not exchange.events.exists() and not console.cancelled():
                raise NotStarted(said.partition("\n")[0])
            raise Error(f"a rank died, perhaps for lack of memory:\n{said}")
        outcomes = [exchange.read(f"outcome-{rank}") for rank in range(ranks)]
        if isinstance(outcomes[0], Exception):
            raise outcomes[0]
        outcome = _join(outcomes)
        if os.path.exists(exchange.new_model):
            outcome.model = alone().load_model(exchange.new_model)
        return outcome
