"""The commands that the README and the tutorial show, run as they stand, and the docs' links."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support.tables import read_rows

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"])
# A block of commands, and the output that the page shows right after it.
EXAMPLE = re.compile(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
# The last digits of what these commands fit may differ between kinds of CPU.
FITS = re.compile(r"gridsift (train|score|explain|backtest|balance) ")


@pytest.fixture
def checkout(gridsift):
    """Makes the test's folder look like a checkout that has been built."""
    Path("build").mkdir()
    Path("build/gridsift").symlink_to(gridsift.program)
    Path("examples").symlink_to(ROOT / "examples")


def examples(page: str) -> list[tuple[str, str]]:
    return EXAMPLE.findall((ROOT / page).read_text())


def wording(line: str) -> str:
    return re.sub(r"\d(?:[\d,.]*\d)?", "0", " ".join(line.split()))


def run_examples(blocks: list[tuple[str, str]]) -> str:
    """Runs the blocks in turn as one shell would, and finds each shown line in their output."""
    transcript = ""
    Path("shell").write_text("")
    state = shlex.quote(str(Path("shell").resolve()))
    for commands, shown in blocks:
        script = f'. {state}\n{commands}declare -p PATH >{state}\necho "cd ${{PWD@Q}}" >>{state}'
        done = subprocess.run(
            ["bash", "-ec", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        is_refused = re.search(r"^gridsift: ", shown, re.MULTILINE) is not None
        assert done.returncode == int(is_refused), commands + done.stdout
        compared = wording if FITS.search(commands) else str
        printed = {compared(line) for line in done.stdout.splitlines()}
        for line in shown.splitlines():
            assert compared(line) in printed, commands + done.stdout
        transcript += done.stdout
    return transcript


def test_the_readme(gridsift, checkout):
    """packaging/check_wheel.sh installs the Python package, and runs the example in Python."""
    shape = ["--meters", 1500, "--days", 120, "--thieves", 0.2]
    gridsift("simulate", *shape, "-o", "readings.csv", "--inspections", "inspections.csv")
    run_examples(examples("README.md")[1:])
    assert len(read_rows("suspects.csv")) == 1500


@pytest.mark.heavy
def test_the_quickstart(checkout):
    """Its demonstration, without installing and building again. .ci/run begins with the rest."""
    demonstration, tests = examples("README.md")[0][0].splitlines(keepends=True)
    assert tests.partition("#")[0].strip() in (ROOT / ".ci/run").read_text().splitlines()
    shutil.copy(ROOT / "quickstart", ".")
    Path("packaging").mkdir()
    Path("packaging/stack.sh").write_text("install_stack() { :; }\ncmake() { :; }\n")
    run_examples([(demonstration, "")])
    assert read_rows("build/demo/suspects.csv")[0]["reason_1"].startswith("use fell")


@pytest.mark.heavy
def test_the_tutorial(checkout):
    transcript = run_examples(examples("docs/tutorial.md"))
    os.chdir("build/tutorial")
    december, january = (
        {row["meter_id"]: row for row in read_rows(name) if row["visit"] == "1"}
        for name in ["suspects.csv", "suspects-january.csv"]
    )
    # The budget pays for 50 visits. Each of the 5 random ones may fall on a planned suspect.
    assert 45 <= len(december) <= 50 and 45 <= len(january) <= 50
    assert sum(row["reason"] == "random" for row in december.values()) == 5
    stated = re.search(r"The plan has .* a net recovery of ([\d,]+)", transcript)[1]
    recovery = sum(float(row["expected_recovery"]) for row in december.values())
    assert int(stated.replace(",", "")) == pytest.approx(recovery, abs=1)
    assert all(row["district"].startswith("D") for row in december.values())
    visited = [row for row in read_rows("inspections.csv") if row["date"] >= "2014-12-01"]
    assert december.keys() <= {row["meter_id"] for row in visited}
    assert not january.keys() & {row["meter_id"] for row in visited}
    # 50 visits at random would find 2 thieves.
    assert sum(row["theft"] == "1" for row in visited if row["meter_id"] in december) >= 20


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_architecture_names_real_files():
    named = re.findall(
        r"`((?:src|mpi|jobs|tests|python)/[\w/.]+)`", prose(ROOT / "docs/architecture.md")
    )
    assert named and [path for path in named if not (ROOT / path).exists()] == []
