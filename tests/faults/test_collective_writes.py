"""HDF5 files are written by all ranks together, each its own run of rows."""

import json
from collections import defaultdict
from pathlib import Path

import h5py
import pytest


@pytest.mark.parametrize("command", ["ingest", "train --method profile+gbdt --trees 5 --folds 2"])
def test_each_rank_writes_its_own_slice_collectively(probed, town, command):
    probed(*command.split(), town, "-o", "output.h5", ranks=3, env={"GRIDSIFT_LOG_WRITES": "1"})
    slices = defaultdict(lambda: defaultdict(list))
    for rank in range(3):
        for write in map(json.loads, Path(f".writes.{rank}").read_text().splitlines()):
            assert write["collective"], write
            slices[write["array"]][rank] += range(write["first"], write["end"])
    with h5py.File("output.h5") as file:
        large = [name for name in slices if len(file[name]) >= 100]
        assert len(large) >= 3
        for name in large:
            shares = slices[name].values()
            assert sorted(sum(shares, [])) == list(range(len(file[name]))), name
            assert all(len(share) > len(file[name]) / 5 for share in shares), name
