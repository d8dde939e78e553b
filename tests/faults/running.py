"""A run of the program that a test watches, and then signals or kills."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

PATIENCE_SECONDS = 200


def version_of(path):
    """Changes whenever the file is replaced; None while there is none."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns
    return None


def living_members(session):
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, its_session = status.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session and state != "Z":
                yield int(status.parent.name)


class Running:
    """A context that leaves no process behind."""

    def __init__(self, gridsift, words, ranks, env=None, **streams):
        # A killed Open MPI cannot remove its own files, so they stay within the test's folder.
        litter = gridsift.folder / "mpi"
        litter.mkdir(exist_ok=True)
        places = ["OMPI_MCA_btl_vader_backing_directory", "OMPI_MCA_btl_sm_backing_directory"]
        self.log = gridsift.folder / "running.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                gridsift.command(*words, ranks=ranks),
                cwd=gridsift.folder,
                env={
                    **os.environ,
                    **dict.fromkeys([*places, "TMPDIR"], str(litter)),
                    **(env or {}),
                },
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **streams},
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def watch_saves(self, path, most=float("inf")):
        """Waits until the file was written that often, or the run ends. Returns how often."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        saves, seen = 0, version_of(path)
        while saves < most and self.process.poll() is None:
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.001)
            before, seen = seen, version_of(path)
            saves += seen not in (before, None)
        return saves

    def kill(self):
        """The launcher and all its ranks. Returns the exit status, which tells if it came late."""
        self.process.kill()
        while members := list(living_members(self.process.pid)):
            for member in members:
                with suppress(ProcessLookupError):
                    os.kill(member, signal.SIGKILL)
        return self.process.wait()
