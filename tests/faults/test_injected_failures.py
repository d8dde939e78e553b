"""A failure on one rank of two: one message, no hang, and each output is the old one or whole.

The suite tries a sample. README.md says how to try all.
"""

import os
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import h5py
import pytest
from faults.repeating import Repeating
from faults.stopping import stop_after
from fixtures.released import TABLES, VERSIONS
from support.houses import made_up_house, write_channels

SWEEP = bool(os.environ.get("GRIDSIFT_SWEEP"))
ENDING_THE_JOB = {"allocation", "pwrite"}
CAUSES = re.compile("out of memory|input/output error", re.IGNORECASE)
# Times and memory: in a JSON result, and in the last columns of compare's table.
MEASURED = re.compile(rb'"peak_rank_bytes"[\s\S]*|seconds":.*|,[-.e\d]+,\d{8,}\n')
TINY = "--trees 2 --leaves 3 --folds 2"
GRID = "--areas areas.csv --supply supply.csv --alarms alarms.csv"
NETWORK = "--epochs 1 --filters 2,2 --dense 4 --encoder 8,4 --trees 2 --holdout 0.2"
KETTLE = "--appliance kettle --window 8 --windows 64 --landmarks 8 --trees 2"
RESUMED = "train meters.h5 --method raw+gbdt --trees 4 --leaves 3 --holdout 0.2 -o output.h5"
COMMANDS = {
    "simulate": "simulate --meters 60 --days 30 -o output.h5 --supply output.csv",
    "ingest": "ingest town.csv --labels labels.csv -o output.h5",
    "ingest long": "ingest long.csv -o output.csv.gz",
    "ingest spilled": "ingest long.csv --scratch . -o output.h5",
    "ingest joined": "ingest meters.h5 long.csv --scratch . -o output.h5",
    "ingest folder": "ingest exports -o output.csv",
    "inject": "inject own.h5 -o output.h5",
    "info": "info own.h5 --json output.json",
    "info model": "info theft-raw+gbdt.h5 --json output.json",
    "train": f"train meters.h5 {TINY} -o output.h5 --suspects output.csv --report output.html",
    "train grid": f"train town.csv --method xgb-indicators {TINY} {GRID} -o output.h5",
    "train cascade": f"train meters.h5 --method ssae-hddf {NETWORK} --layers 1 -o output.h5",
    "train cnn": f"train meters.h5 --method cnn+softmax {NETWORK} -o output.h5",
    "train ica": "train meters.h5 --method ica+tree --components 2 --holdout 0.2 -o output.h5",
    "train dated": f"train meters.h5 {' '.join(TABLES)} {TINY} -o output.h5 --suspects output.csv",
    "backtest": f"backtest meters.h5 {' '.join(TABLES)} --start 2014-02-01 {TINY} -o output.csv",
    "explain": "explain theft-auto.h5 meters.h5 --meter M000000007 --report output.html",
    "anonymise": "anonymise theft-auto.h5 -o output.h5",
    "resume": f"{RESUMED} --checkpoint run.ckpt --checkpoint-every 0",
    "score": "score theft-auto.h5 own.h5 -o output.csv --report output.html",
    "evaluate": "evaluate theft-raw+gbdt.h5 meters.h5 --report output.html",
    "compare": f"compare meters.h5 --methods raw+gbdt,raw+tree {TINY} --redraws 40 -o output.csv",
    "tune": f"tune meters.h5 --method raw+gbdt --grid l2=1,2 {TINY} -o output.h5",
    "export": "export theft-raw+gbdt.h5 --format xgboost -o output.model",
    "export rows": "export theft-raw+gbdt.h5 meters.h5 --format contributions -o output.csv",
    "bench": "bench --stages read,write --size 0.001 --repeats 1",
    "nilm train": f"nilm train house.csv {KETTLE} --method dae -o output.h5",
    "nilm channels": f"nilm train channels {KETTLE} --method knn -o output.h5",
    "nilm apply": "nilm apply nilm-knn.h5 house.csv -o output.csv --svg output.svg",
    "nilm fleet": "nilm apply nilm-knn.h5 house.csv channels -o output.csv --report output.html",
    "nilm evaluate": "nilm evaluate nilm-xgb.h5 house.csv --json output.json",
    "nilm compare": f"nilm compare house.csv {KETTLE} --methods svr,rf --json output.json",
}
SAMPLE = [("ingest", 1), ("ingest spilled", 1), ("resume", 0), ("score", 1), ("nilm apply", 0)]
CASES = [(name, rank) for name in COMMANDS for rank in (0, 1)] if SWEEP else SAMPLE


@pytest.fixture(scope="module")
def inputs(module_gridsift):
    folder = module_gridsift.folder
    for name in ("meters.h5", "house.csv", "theft-auto.h5", "theft-raw+gbdt.h5"):
        shutil.copyfile(VERSIONS[-1] / name, folder / name)
    for name in ("nilm-knn.h5", "nilm-xgb.h5", *TABLES[1::2]):
        shutil.copyfile(VERSIONS[-1] / name, folder / name)
    # Without a checksum, nothing but the reader itself can notice a part that went missing.
    with h5py.File(shutil.copyfile(folder / "meters.h5", folder / "own.h5"), "r+") as own:
        own.attrs.clear()
    town = ["simulate", "--meters", 200, "--days", 30, "--thieves", 0.3]
    module_gridsift(*town, "-o", "town.csv", "--labels", "labels.csv", *GRID.split())
    (folder / "exports").mkdir()
    module_gridsift(*town, "-o", "exports/town.csv.gz")
    house = made_up_house(600)
    channels = [("aggregate", house.time, house.mains), ("kettle", house.time, house.kettle)]
    write_channels(folder / "channels", channels)
    rows = [f"m{meter},2014-01-{day:02},1.5\n" for day in range(1, 29) for meter in range(9)]
    (folder / "long.csv").write_text("meter_id,date,kwh\n" + "".join(rows))
    module_gridsift.program = os.environ["GRIDSIFT_PROBED"]
    stop_after(module_gridsift, RESUMED.split(), saves=1)
    return folder


class Trial:
    """One command, with what it writes and which calls it makes when nothing fails."""

    def __init__(self, repeating, inputs, name, rank):
        self.repeating, self.inputs, self.rank = repeating, inputs, rank
        self.command = COMMANDS[name]
        self.outputs = [Path(word) for word in self.command.split() if word.startswith("output.")]
        shutil.copytree(inputs, ".", dirs_exist_ok=True)
        self.reset()
        status, _, printed = self.run(log_calls=1)
        assert status == 0, printed
        self.whole = self.contents()
        self.calls = [line.split() for line in Path(".calls").read_text().splitlines()]

    def reset(self):
        shutil.copyfile(self.inputs / "run.ckpt", "run.ckpt")
        for output in self.outputs:
            output.unlink(missing_ok=True)  # with its mark, which changes the calls
            output.write_text("old")

    def run(self, **probes):
        return self.repeating.run(self.command, faulty_rank=self.rank, **probes)

    def contents(self):
        return [MEASURED.sub(b"", output.read_bytes()) for output in self.outputs]

    def versions(self):
        return {f"{path}:{path.stat().st_size}:{path.stat().st_mtime_ns}" for path in self.outputs}

    def places(self, *names):
        """The numbers of the calls of these names that are to fail."""
        by_stack = defaultdict(list)
        for number, (name, stack) in enumerate(self.calls):
            if name in names:
                by_stack[stack if name in ENDING_THE_JOB else number].append(number)
        return sorted({numbers[end] for numbers in by_stack.values() for end in (0, -1)})

    def fail_allocations_in_copies(self, places):
        Path(".chosen").write_text("".join(f"{place}\n" for place in places))
        self.reset()
        old = self.versions()
        status, _, printed = self.run(fail_in_copies=1, patience=600)
        assert status == 0 and self.contents() == self.whole, printed
        lines = Path(".outcomes").read_text().splitlines()
        assert len(lines) == 2 * len(places)
        allowed = old | self.versions()
        for message, outcome in zip(lines[::2], lines[1::2], strict=True):
            assert message.startswith("gridsift: out of memory")
            _, status, *versions = outcome.split()
            assert status == "1" and len(versions) == len(old) and allowed.issuperset(versions)

    def fail(self, place):
        """What came of it: "refused", "harmless", or what went wrong."""
        self.reset()
        status, messages, printed = self.run(fail=place)
        found = self.contents()
        intact = all(now in (b"old", whole) for now, whole in zip(found, self.whole, strict=True))
        if f"injected a failure of {self.calls[place][0]}" in printed:
            if (status, messages, found) == (0, [], self.whole):
                return "harmless"
            if (status, len(messages)) == (1, 1) and CAUSES.search(messages[0]) and intact:
                return "refused"
        return f"call {place}, {self.calls[place][0]}: status {status}\n{printed[-600:]}"


def some(places, count):
    return places if SWEEP else sorted(Random(1).sample(places, min(count, len(places))))


@pytest.mark.parametrize(("name", "rank"), CASES)
def test_a_failure_on_one_rank(probed, inputs, capsys, monkeypatch, name, rank):
    if "--scratch" in COMMANDS[name]:
        monkeypatch.setenv("GRIDSIFT_SPILL_MB", "0")
    with Repeating(probed, ranks=2) as repeating:
        trial = Trial(repeating, inputs, name, rank)
        made = Counter(name for name, _ in trial.calls)
        allocations = some(trial.places("allocation"), 20)
        trial.fail_allocations_in_copies(allocations)
        places = some(trial.places(*made.keys() - ENDING_THE_JOB), 12)
        # The last write is HDF5's, while it closes the file.
        writes = trial.places("pwrite")
        places += (
            [*writes, allocations[len(allocations) // 2]]
            if SWEEP
            else writes[-1:] or allocations[-1:]
        )
        outcomes = Counter(trial.fail(place) for place in places)
    counts = {
        "in copies": len(allocations),
        "for real": len(places),
        "harmless": outcomes["harmless"],
    }
    with capsys.disabled():
        print(f"\n{name}, rank {rank}: made {dict(made)}, failed {counts}")
    wrong = outcomes.keys() - {"refused", "harmless"}
    if wrong:
        pytest.fail("\n".join(sorted(wrong)), pytrace=False)
