"""Stops a run on a signal, with its checkpoint in run.ckpt."""

import signal

from faults.running import Running

STOPPED = 75
EVERY_STEP = ["--checkpoint", "run.ckpt", "--checkpoint-every", 0]


def stop_midway(gridsift, words, ranks=1, saves=4, number=signal.SIGUSR1):
    """Signals the launcher. Saving after every step keeps the run slow enough to be caught."""
    with Running(gridsift, [*words, *EVERY_STEP], ranks) as run:
        run.watch_saves(gridsift.folder / "run.ckpt", saves)
        run.process.send_signal(number)
        assert run.process.wait(timeout=60) == STOPPED, run.log.read_text()
        assert "run the same command again" in run.log.read_text()


def stop_after(probed, words, saves):
    """Stops at an exact step, however short the run: the one after that many saves."""
    message = probed.refuses(
        *words, *EVERY_STEP, status=STOPPED, env={"GRIDSIFT_STOP_AT": str(saves)}
    )
    assert "run the same command again" in message
