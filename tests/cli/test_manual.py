"""The commands that the README and the tutorial show, run as they stand."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from support.tables import read_rows

ROOT = Path(__file__).resolve().parents[2]


def run_blocks(gridsift, page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    script = "".join(block for block in blocks if "./quickstart" not in block)
    path = f"{Path(gridsift.program).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme(gridsift):
    shape = ["--meters", 1500, "--days", 60, "--thieves", 0.2]
    gridsift("simulate", *shape, "-o", "readings.csv", "--inspections", "inspections.csv")
    assert "use fell" in run_blocks(gridsift, "README.md")
    assert len(read_rows("suspects.csv")) == 1500


@pytest.mark.heavy
def test_the_tutorial(gridsift):
    printed = run_blocks(gridsift, "docs/tutorial.md")
    assert "20 of them drawn by lot" in printed and "(all rounds)" in printed
    first = read_rows("suspects.csv")[0]
    assert f"{first['meter_id']}: rank" in printed and first["district"].startswith("D")
