"""Fixtures for the tests that use the program as a user would."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

SKIPPED = 77


class Gridsift:
    """Runs the program in one test's own folder."""

    def __init__(self, folder):
        self.folder = folder
        self.program = os.environ["GRIDSIFT"]

    def command(self, *words, ranks=1):
        launcher = [os.environ["GRIDSIFT_MPIRUN"], "-n", str(ranks)] if ranks > 1 else []
        return [*launcher, self.program, *map(str, words)]

    def run(self, *words, ranks=1, env=None, timeout=300):
        return subprocess.run(
            self.command(*words, ranks=ranks),
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )

    def __call__(self, *words, **how):
        """Expects success. Returns the --json object, with "stdout" and "stderr" added."""
        done = self.run(*words, "--json", "result.json", **how)
        assert done.returncode == 0, done.stderr
        result = json.loads((self.folder / "result.json").read_text())
        return {**result, "stdout": done.stdout, "stderr": done.stderr}

    def refuses(self, *words, status=1, **how):
        """Expects this exit status and exactly one message, which it returns."""
        done = self.run(*words, **{"timeout": 60, **how})
        messages = [line for line in done.stderr.splitlines() if line.startswith("gridsift: ")]
        assert (done.returncode, len(messages)) == (status, 1), done.stderr
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        return messages[0]


@pytest.fixture
def gridsift(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Gridsift(tmp_path)


@pytest.fixture
def probed(gridsift):
    """The same, with the probes of tests/faults."""
    gridsift.program = os.environ["GRIDSIFT_PROBED"]
    return gridsift


@pytest.fixture(scope="module")
def module_gridsift(tmp_path_factory):
    """For fixtures that make one data set or model for all the tests of a file."""
    return Gridsift(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="module")
def town(module_gridsift):
    """A small simulated wide CSV file with labels."""
    module_gridsift("simulate", "--meters", 1500, "--days", 60, "-o", "town.csv")
    return module_gridsift.folder / "town.csv"


@pytest.fixture
def parquet(tmp_path_factory, monkeypatch):
    """Skips a test in a build without DuckDB."""
    settings = Path(os.environ["GRIDSIFT_BUILD"], "CMakeCache.txt").read_text()
    found = re.search(r"GRIDSIFT_DUCKDB:\w+=(/.*)", settings)
    if not found:
        pytest.skip("this build has no DuckDB")
    if os.environ["GRIDSIFT_SANITIZED"] == "1":
        # The sanitizers load the system's C++ library before gridsift can choose DuckDB's.
        folder, name = tmp_path_factory.mktemp("libraries"), "libstdc++.so.6"
        (folder / name).symlink_to(Path(found[1]).with_name(name))
        monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("GRIDSIFT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GRIDSIFT_DATA does not name the folder of real data")
    return Path(folder).resolve()


def pytest_configure(config):
    config.addinivalue_line("markers", "heavy: a full-size run, left out of sanitized builds")


def pytest_runtest_setup(item):
    if item.get_closest_marker("heavy") and os.environ.get("GRIDSIFT_SANITIZED") == "1":
        pytest.skip("too slow under sanitizers")


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    skipped_whole = exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and outcomes.get("skipped")
    if skipped_whole or exitstatus == 0 and not outcomes.get("passed"):
        session.exitstatus = SKIPPED
