"""A failure on the last rank alone: one message, no hang, and the old output stays.

GRIDSIFT_SWEEP=N tries N places of each kind, in place of one.
"""

import json
import os
from collections import defaultdict
from pathlib import Path

import h5py
import pytest

PLACES = int(os.environ.get("GRIDSIFT_SWEEP", "1"))
QUICK = ["--method", "profile+gbdt", "--trees", 5, "--folds", 2]


def run_logged(probed, words, ranks):
    """Each rank's records."""
    probed(*words, ranks=ranks, env={"GRIDSIFT_PROBE_LOG": "probe"})
    logs = [Path(f"probe.{rank}") for rank in range(ranks)]
    records = [[json.loads(line) for line in log.read_text().splitlines()] for log in logs]
    for log in logs:
        log.unlink()
    return records


def command_words(probed, command, town):
    if command != "score":
        return [command, town, *(QUICK if command == "train" else []), "-o", "output.h5"]
    probed("train", town, *QUICK, "-o", "model.h5")
    return ["score", "model.h5", town, "-o", "output.csv"]


@pytest.mark.parametrize("command", ["ingest", "train"])
def test_each_rank_writes_its_own_slice_collectively(probed, town, command):
    slices = defaultdict(lambda: defaultdict(list))
    for rank, records in enumerate(run_logged(probed, command_words(probed, command, town), 3)):
        for write in (record for record in records if "array" in record):
            assert write["collective"], write
            slices[write["array"]][rank] += range(write["first"], write["end"])
    with h5py.File("output.h5") as file:
        large = [name for name in slices if len(file[name]) >= 100]
        assert len(large) >= 3
        for name in large:
            shares = slices[name].values()
            assert sorted(sum(shares, [])) == list(range(len(file[name]))), name
            assert all(len(share) > len(file[name]) / 5 for share in shares), name


@pytest.mark.parametrize("kind", ["allocation", "read", "write"])
@pytest.mark.parametrize("command", ["ingest", "train", "score"])
def test_a_failure_on_the_last_rank(probed, town, command, kind):
    words = command_words(probed, command, town)
    output = Path(words[-1])
    records = run_logged(probed, words, 2)[-1]
    calls = next(record["count"] for record in records if record.get("calls") == kind)
    assert calls > 0
    whole = output.read_bytes()
    for place in sorted({1 + calls * (2 * i + 1) // (2 * PLACES) for i in range(PLACES)}):
        output.write_text("old")
        fault = {"GRIDSIFT_FAULT": f"{kind} {place}"}
        message = probed.refuses(*words, "--json", "result.json", ranks=2, env=fault)
        assert any(cause in message for cause in ("out of memory", "read", "write")), message
        assert output.read_bytes() in (b"old", whole), fault
