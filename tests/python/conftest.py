"""Points these tests at the package in the checkout, and at the library of this build."""

import os
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GRIDSIFT_BUILD"])
os.environ["GRIDSIFT_LIBRARY"] = str(BUILD / "libgridsift.so")
os.environ["PYTHONPATH"] = str(ROOT / "python")
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "tests")]


@pytest.fixture
def parquet(tmp_path_factory, monkeypatch):
    """Skips a test in a build without DuckDB."""
    found = re.search(r"GRIDSIFT_DUCKDB:\w+=(/.*)", (BUILD / "CMakeCache.txt").read_text())
    if not found:
        pytest.skip("this build has no DuckDB")
    if os.environ["GRIDSIFT_SANITIZED"] == "1":
        # The sanitizers load the system's C++ library before gridsift can choose DuckDB's.
        folder, name = tmp_path_factory.mktemp("libraries"), "libstdc++.so.6"
        (folder / name).symlink_to(Path(found[1]).with_name(name))
        monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))
