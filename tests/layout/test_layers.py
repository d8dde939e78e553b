"""The folders depend on one another only in the order that docs/architecture.md lists them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = [
    path.relative_to(ROOT)
    for top in ("src", "mpi", "jobs")
    for path in sorted((ROOT / top).rglob("*.[ch]"))
]


def folder_of(path):
    return "/".join(Path(path).parts[:2])


def documented_order():
    page = (ROOT / "docs/architecture.md").read_text()
    return re.findall(r"^\| `((?:src|mpi|jobs)/\w+)` \|", page, re.MULTILINE)


def test_every_folder_is_documented_once():
    order = documented_order()
    assert len(set(order)) == len(order) and {folder_of(path) for path in SOURCES} <= set(order)


def test_includes_start_at_the_root_and_point_down():
    order = documented_order()
    for path in SOURCES:
        for header in re.findall(r'#include "(.*)"', (ROOT / path).read_text()):
            assert (ROOT / header).is_file(), f"{path} must include {header} from the root"
            assert order.index(folder_of(header)) <= order.index(folder_of(path)), (
                f"{path} includes {header}, which lies above it"
            )


def test_each_library_is_called_from_its_own_folders():
    homes = {
        r"\bMPI_[A-Z][a-z_]+\(": {"mpi/comm", "mpi/linalg"},
        r"\bH5[A-Z]+[a-z_0-9]+\(": {"mpi/store"},
        r"\b(stdout|stderr)\b[,)]|\b(printf|puts|setenv|signal|sigaction)\(": {
            "jobs/bench",
            "jobs/cli",
            "jobs/print",
            "mpi/comm",
        },
    }
    for path in SOURCES:
        for calls, folders in homes.items():
            found = re.search(calls, (ROOT / path).read_text())
            assert not found or folder_of(path) in folders, f"{path} uses {found[0]}"


def test_no_type_name_has_two_meanings():
    names = [
        name
        for path in SOURCES
        for name in re.findall(
            r"^(?:\}|typedef .*) (gs_\w+);", (ROOT / path).read_text(), re.MULTILINE
        )
    ]
    assert len(names) > 100 and not {name for name in names if names.count(name) > 1}
