"""Many commands on the probed program, with one start of MPI for as long as the job lives."""

import re
import select
import subprocess
from contextlib import ExitStack

from faults.running import Running

PATIENCE_SECONDS = 30
HUNG = "hung"


class Repeating(ExitStack):
    """A context that leaves no process behind."""

    def __init__(self, probed, ranks):
        super().__init__()
        self.probed, self.ranks, self.job = probed, ranks, None
        self.printed = probed.folder / ".printed"

    def run(self, command, patience=PATIENCE_SECONDS, **probes):
        """The exit status, the program's messages, and all that it printed."""
        if not self.job:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            running = Running(self.probed, [], self.ranks, {"GRIDSIFT_REPEAT": "1"}, **pipes)
            self.job = self.enter_context(running).process
        self.printed.write_text("")
        settings = "".join(f"GRIDSIFT_{name.upper()}={value} " for name, value in probes.items())
        self.job.stdin.write(f"{settings}{' '.join(command.split())}\n".encode())
        status = self.await_status(patience)
        printed = self.printed.read_text(errors="replace")
        return status, re.findall("^gridsift: .*", printed, re.MULTILINE), printed

    def await_status(self, patience):
        status = HUNG
        if select.select([self.job.stdout], [], [], patience)[0]:
            if (answer := self.job.stdout.readline().strip()).isdigit():
                return int(answer)
            status = self.job.wait(patience)
        self.close()
        self.job = None
        return status
