"""The example notebook, in a real kernel."""

import re
from pathlib import Path

import pytest

nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
NOTEBOOK = Path(__file__).resolve().parents[2] / "examples/monthly_cycle.ipynb"
# Progress only shows for work that takes a while.
AT_ONCE = "import gridsift._console; gridsift._console._SECONDS_BEFORE_BAR = 0"


@pytest.mark.heavy
def test_it_runs_shows_progress_and_finds_thieves(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(AT_ONCE))
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert "wide layout" in shown and re.search(r"\[#* *\] \d+/\d+", shown)
    thieves, visits = map(int, re.search(r"(\d+) thieves in (\d+) visits", shown).groups())
    assert visits == 50 and thieves > 18  # by lot, it would be 6
