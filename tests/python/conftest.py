"""Points these tests at the package in the checkout, and at the library of this build."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GRIDSIFT_BUILD"])
os.environ["GRIDSIFT_LIBRARY"] = str(BUILD / "libgridsift.so")
os.environ["PYTHONPATH"] = str(ROOT / "python")
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "tests")]
