"""The files through which a process and the ranks that it starts pass a request and its outcome.

Arrays and tables are written once, and every rank maps them into memory.
"""

from __future__ import annotations

import mmap
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Exchange:
    folder: Path

    @property
    def given_model(self) -> str:
        return str(self.folder / "given-model.h5")

    @property
    def new_model(self) -> str:
        return str(self.folder / "new-model.h5")

    @property
    def events(self) -> Path:
        """A line of JSON for each call of the listener. It exists once the ranks have started."""
        return self.folder / "events"

    @property
    def stop(self) -> Path:
        return self.folder / "stop"

    def write(self, name: str, value: object) -> None:
        buffers: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(value, 5, buffer_callback=buffers.append)
        places = []
        with open(self.folder / f"{name}.buffers", "wb") as file:
            for buffer in buffers:
                places.append((file.tell(), file.write(buffer.raw())))
                file.write(bytes(-file.tell() % 64))
            file.write(b"\0")  # an empty file cannot be mapped
        (self.folder / name).write_bytes(pickle.dumps((rest, places)))

    def read(self, name: str) -> Any:
        rest, places = pickle.loads((self.folder / name).read_bytes())
        with open(self.folder / f"{name}.buffers", "rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return pickle.loads(rest, buffers=[whole[at : at + size] for at, size in places])
