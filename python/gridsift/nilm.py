"""Load disaggregation: the commands of `gridsift nilm`. A house is a path or a data frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gridsift._model import Model, model_of
from gridsift._request import Communicator, Input
from gridsift._run import frame, run

if TYPE_CHECKING:
    import pandas as pd


def train(houses: Input, *, comm: Communicator | None = None, **options: Any) -> Model:
    """Learns to estimate appliances' power from a house's mains."""
    return model_of(run("nilm train", houses, options, comm))


def apply(
    model: Model, houses: Input, *, comm: Communicator | None = None, **options: Any
) -> pd.DataFrame:
    """Estimates the appliances' power, a row a step."""
    return frame(run("nilm apply", houses, options, comm, model._handle), "power")


def daily(
    model: Model, houses: Input, *, comm: Communicator | None = None, **options: Any
) -> pd.DataFrame:
    """Estimates the appliances' kWh, a row a house and day."""
    return frame(run("nilm apply", houses, options, comm, model._handle), "daily")


def evaluate(
    model: Model, houses: Input, *, comm: Communicator | None = None, **options: Any
) -> dict[str, Any]:
    """Measures a model on houses whose appliances have meters."""
    return run("nilm evaluate", houses, options, comm, model._handle).result


def compare(houses: Input, *, comm: Communicator | None = None, **options: Any) -> dict[str, Any]:
    """Trains and tests several `methods`, with the same split."""
    return run("nilm compare", houses, options, comm).result
