"""Stops a run on a signal, with its checkpoint in run.ckpt."""

import signal

from faults.running import Running

STOPPED = 75


def stop_midway(gridsift, words, ranks=1, saves=4, number=signal.SIGUSR1):
    """Saving after every step keeps the run slow enough to be caught."""
    every_step = ["--checkpoint", "run.ckpt", "--checkpoint-every", 0]
    with Running(gridsift, [*words, *every_step], ranks) as run:
        run.watch_saves(gridsift.folder / "run.ckpt", saves)
        run.process.send_signal(number)
        assert run.process.wait(timeout=60) == STOPPED, run.log.read_text()
        assert "run the same command again" in run.log.read_text()
