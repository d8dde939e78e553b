"""Shows a call's notes and progress in a terminal or a notebook, and hears Ctrl-C."""

from __future__ import annotations

import signal
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

from gridsift._errors import DataWarning
from gridsift._library import WARNING

_BAR_WIDTH, _SECONDS_BEFORE_BAR = 20, 0.3


def _callers_level() -> int:
    """Of the first frame outside the package, for a warning."""
    level, package = 1, Path(__file__).parent
    frame: FrameType | None = sys._getframe(1)
    while frame and Path(frame.f_code.co_filename).parent == package:
        level, frame = level + 1, frame.f_back
    return level


class Console:
    """No exception can pass through the library, so warnings and Ctrl-C wait until it returns."""

    def __init__(self) -> None:
        in_notebook = "ipykernel" in type(sys.stdout).__module__
        # A notebook shows standard error as if something had gone wrong.
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._draws = in_notebook or bool(self._stream and self._stream.isatty())
        self._started, self._drawn = time.monotonic(), 0
        self._warnings: list[str] = []
        self._handler: Any = None
        self.interrupts = 0

    def __enter__(self) -> Console:
        in_main_thread = threading.current_thread() is threading.main_thread()
        if in_main_thread and callable(signal.getsignal(signal.SIGINT)):
            self._handler = signal.signal(signal.SIGINT, self._count_interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        if self._handler:
            signal.signal(signal.SIGINT, self._handler)
        self._show("")
        for line in self._warnings:
            warnings.warn(line, DataWarning, stacklevel=_callers_level())
        if self.interrupts:
            self._handler(signal.SIGINT, None)

    def _count_interrupt(self, *_: object) -> None:
        self.interrupts += 1

    def _show(self, text: str, stays: bool = False) -> None:
        erase = "\r" + " " * self._drawn + "\r" if self._drawn else ""
        self._drawn = 0 if stays else len(text)
        if erase or text:
            with suppress(OSError, ValueError):
                print(erase + text, end="\n" if stays else "", file=self._stream, flush=True)

    def log(self, level: int, line: str) -> None:
        if level == WARNING:
            self._warnings.append(line)
        else:
            self._show(line, stays=True)

    def progress(self, title: str, done: int, total: int) -> None:
        if self._draws and total > 0 and time.monotonic() - self._started > _SECONDS_BEFORE_BAR:
            bar = "#" * (_BAR_WIDTH * done // total)
            self._show(f"{title} [{bar:{_BAR_WIDTH}}] {done}/{total}")

    def cancelled(self) -> bool:
        return self.interrupts > 0
