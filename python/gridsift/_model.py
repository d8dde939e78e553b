from __future__ import annotations

import os
import tempfile
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Any

from gridsift._errors import UsageError
from gridsift._library import library
from gridsift._request import Communicator, Input, Path
from gridsift._run import frame, run
from gridsift._session import ModelHandle, Outcome, alone

if TYPE_CHECKING:
    import pandas as pd


class Model:
    """What `train`, `tune` and `load` return. It can be pickled.

    `result` holds the figures that `--json` wrote when it was trained; it is empty after `load`.
    """

    __module__ = "gridsift"

    def __init__(self, handle: ModelHandle, result: dict[str, Any]) -> None:
        self._handle = handle
        self.result = result

    @property
    def checksum(self) -> str:
        """Of what it learned, as the command line prints it."""
        return f"{library.gridsift_model_checksum(self._handle.pointer):016x}"

    def __repr__(self) -> str:
        return f"<gridsift.Model {self.checksum}>"

    def save(self, path: Path) -> None:
        """Writes the file that the command line reads. Under mpirun, call it on one rank."""
        alone().save_model(self._handle, os.fsdecode(path))

    def __getstate__(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory(prefix="gridsift-") as folder:
            self.save(path := FilePath(folder, "model.h5"))
            return {"file": path.read_bytes(), "result": self.result}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory(prefix="gridsift-") as folder:
            (path := FilePath(folder, "model.h5")).write_bytes(state["file"])
            self._handle, self.result = alone().load_model(str(path)), state["result"]

    def score(
        self, readings: Input, *, comm: Communicator | None = None, **options: Any
    ) -> pd.DataFrame:
        """Lists the meters, most suspect first, with reasons for those at the top."""
        return frame(run("score", readings, options, comm, self._handle), "suspects")

    def explain(
        self, readings: Input, meter: Any, *, comm: Communicator | None = None, **options: Any
    ) -> pd.DataFrame:
        """Gives the full account of one meter or of a list or column of them, a row each."""
        import pandas as pd

        # A column of IDs would otherwise be taken for a table.
        meters = list(meter) if hasattr(meter, "__len__") and not isinstance(meter, str) else meter
        outcome = run("explain", readings, {"meter": meters, **options}, comm, self._handle)
        return pd.DataFrame(outcome.result.get("explained", []))

    def evaluate(
        self, readings: Input, *, comm: Communicator | None = None, **options: Any
    ) -> dict[str, Any]:
        """Measures the model on labelled meters."""
        return run("evaluate", readings, options, comm, self._handle).result

    def export(
        self, readings: Input | None = None, *, comm: Communicator | None = None, **options: Any
    ) -> pd.DataFrame:
        """Gives each meter's features or contributions, or writes the trees for XGBoost."""
        return frame(run("export", readings, options, comm, self._handle))

    def anonymise(self, **options: Any) -> Model:
        """Copies a model of format version 1 without its list of meters."""
        return model_of(run("anonymise", None, options, model=self._handle))


def model_of(outcome: Outcome) -> Model:
    if not outcome.model:
        raise UsageError("a dry run makes no model; use the command line for its estimate")
    return Model(outcome.model, outcome.result)


def load(path: Path) -> Model:
    """Reads a model that `Model.save` or the command line wrote."""
    return Model(alone().load_model(os.fsdecode(path)), {})
