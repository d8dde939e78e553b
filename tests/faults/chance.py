"""Which faults a run tries. They differ from run to run, unless GRIDSIFT_FAULT_SEED is set."""

import os
from random import Random

import pytest

SEED = os.environ.get("GRIDSIFT_FAULT_SEED") or str(Random().randrange(10**9))
SETTING = f"GRIDSIFT_FAULT_SEED={SEED}"


def random_for(name: str) -> Random:
    """A test's draws do not depend on which other tests run."""
    return Random(f"{SEED} {name}")


def report(capsys: pytest.CaptureFixture[str], summary: str, faults: list[str]) -> None:
    with capsys.disabled():
        print(f"\n{summary}; {SETTING}")
    if faults:
        listed = "".join(f"FAULT: {fault}\n\n" for fault in faults)
        pytest.fail(f"{listed}To try the same again, set {SETTING}", pytrace=False)
