"""The commands that need no model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gridsift._model import Model, model_of
from gridsift._request import Communicator, Input
from gridsift._run import frame, run

if TYPE_CHECKING:
    import pandas as pd


def train(readings: Input, *, comm: Communicator | None = None, **options: Any) -> Model:
    """Trains a theft detector, and measures it on meters that it did not see."""
    return model_of(run("train", readings, options, comm))


def tune(readings: Input, *, comm: Communicator | None = None, **options: Any) -> Model:
    """Chooses among the values of `grid` by cross-validation, and trains the best."""
    return model_of(run("tune", readings, options, comm))


def backtest(readings: Input, *, comm: Communicator | None = None, **options: Any) -> pd.DataFrame:
    """Trains at a series of past dates, and measures on the inspections that followed."""
    return frame(run("backtest", readings, options, comm))


def compare(readings: Input, *, comm: Communicator | None = None, **options: Any) -> pd.DataFrame:
    """Runs several `methods` on the same splits."""
    return frame(run("compare", readings, options, comm))


def balance(
    readings: Input, *, comm: Communicator | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Gives the areas' losses and the suspects, from `areas` and `supply`, with no labels."""
    outcome = run("balance", readings, options, comm)
    return frame(outcome, "losses"), frame(outcome, "suspects")


def info(readings: Input, *, comm: Communicator | None = None, **options: Any) -> dict[str, Any]:
    """Describes a data set and its quality, or a model's file."""
    return run("info", readings, options, comm).result


def ingest(readings: Input, *, comm: Communicator | None = None, **options: Any) -> dict[str, Any]:
    """Checks readings, and saves them as the data set `output`."""
    return run("ingest", readings, options, comm).result


def inject(readings: Input, *, comm: Communicator | None = None, **options: Any) -> dict[str, Any]:
    """Tampers with honest readings, and saves them with the truth in `output`."""
    return run("inject", readings, options, comm).result


def simulate(*, comm: Communicator | None = None, **options: Any) -> dict[str, Any]:
    """Makes up a province of meters, in the file `output`."""
    return run("simulate", None, options, comm).result
