"""One of the ranks that _cores.py starts: python -m gridsift._rank FOLDER PARENT RANKS."""

import json
import os
import shutil
import sys
from pathlib import Path

from gridsift._errors import Error
from gridsift._exchange import Exchange
from gridsift._library import library
from gridsift._session import Session, Stopped


class Relay:
    """Passes what the library says to the parent, and stops when that asks to or has died."""

    def __init__(self, exchange: Exchange, parent: int) -> None:
        self._stop, self._parent = str(exchange.stop), f"/proc/{parent}"
        self._events = os.open(exchange.events, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def _send(self, *call: object) -> None:
        os.write(self._events, json.dumps(call).encode() + b"\n")

    def log(self, level: int, line: str) -> None:
        self._send("log", level, line)

    def progress(self, title: str, done: int, total: int) -> None:
        self._send("progress", title, done, total)

    def is_orphaned(self) -> bool:
        return not os.access(self._parent, os.F_OK)

    def cancelled(self) -> bool:
        return os.access(self._stop, os.F_OK) or self.is_orphaned()


def main(exchange: Exchange, parent: int, ranks: int) -> None:
    request, has_model = exchange.read("request")
    session = Session(library.gridsift_open_world())
    rank, size = session.place()
    if size != ranks:
        raise SystemExit("this mpirun is not the one of gridsift's own MPI")
    relay = Relay(exchange, parent)
    request.arrays = request.arrays and request.arrays.share(rank, ranks)
    try:
        request.model = session.load_model(exchange.given_model) if has_model else None
        outcome = session.run(request, relay)
        if outcome.model:
            session.save_model(outcome.model, exchange.new_model)
        outcome.model = None
        exchange.write(f"outcome-{rank}", outcome)
    except (Error, Stopped) as error:
        exchange.write(f"outcome-{rank}", error)
    session.close()
    if relay.is_orphaned():
        shutil.rmtree(exchange.folder, ignore_errors=True)


if __name__ == "__main__":
    main(Exchange(Path(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3]))
