"""Finds electricity theft in smart-meter data, and splits a house's load into appliances.

    model = gridsift.train(readings, labels=inspections)
    suspects = model.score(readings, tariff=0.25)

Each function is the command of that name, and its keywords are the command's options, with `_` for
`-`. Wherever a command takes a table, a path, a data frame or an Arrow table will do.
"""

from typing import TYPE_CHECKING, Any

from gridsift import nilm
from gridsift._commands import (
    backtest,
    balance,
    compare,
    info,
    ingest,
    inject,
    simulate,
    train,
    tune,
)
from gridsift._errors import DataWarning, Error, UsageError
from gridsift._library import library
from gridsift._model import Model, load
from gridsift._request import Readings

if TYPE_CHECKING:
    from gridsift._classifier import Classifier as Classifier

__version__: str = library.gridsift_version().decode()
# Without Classifier, so that `import *` needs no scikit-learn.
__all__ = [
    "DataWarning",
    "Error",
    "Model",
    "Readings",
    "UsageError",
    "backtest",
    "balance",
    "compare",
    "info",
    "ingest",
    "inject",
    "load",
    "nilm",
    "simulate",
    "train",
    "tune",
]


def __getattr__(name: str) -> Any:
    """scikit-learn is optional, and slow to import."""
    if name != "Classifier":
        raise AttributeError(f"module 'gridsift' has no attribute '{name}'")
    from gridsift._classifier import Classifier

    return Classifier
