"""A failed call on one rank of two, or a kill: no hang, and each output is the old one or whole.

The suite tries a sample. README.md says how to try all.
"""

import os
import re
import shutil
import signal
from collections import Counter, defaultdict
from pathlib import Path

import h5py
import pytest
from faults.chance import SETTING, random_for, report
from faults.homes import write_homes
from faults.repeating import Repeating
from faults.stopping import stop_after
from fixtures.released import LATER_REGISTERS, TABLES, VERSIONS
from support.houses import made_up_house, write_channels, write_house

SWEEP = bool(os.environ.get("GRIDSIFT_SWEEP"))
ENDING_THE_JOB = {"allocation", "pwrite"}
CAUSES = re.compile("out of memory|input/output error", re.IGNORECASE)
# Times and memory: in a JSON result, and in the last columns of compare's table.
MEASURED = re.compile(rb'"peak_rank_bytes"[\s\S]*|seconds":.*|,[-.e\d]+,\d{8,}\n')
TINY = "--trees 2 --leaves 3 --folds 2"
AREAS = "--areas areas.csv --supply supply.csv"
GRID = f"{AREAS} --alarms alarms.csv"
NETWORK = "--epochs 1 --filters 2,2 --dense 4 --encoder 8,4 --trees 2 --holdout 0.2"
WINDOWS = "--window 8 --windows 64"
KETTLE = f"--appliance kettle {WINDOWS} --landmarks 8 --trees 2"
RESUMED = "train meters.h5 --method raw+gbdt --trees 4 --leaves 3 --holdout 0.2 -o output.h5"
TOWN = ["simulate", "--meters", 200, "--days", 30, "--thieves", 0.3]
COMMANDS = {
    "simulate": "simulate --meters 60 --days 30 -o output.h5 --supply output.csv",
    "ingest": "ingest town.csv --labels labels.csv -o output.h5",
    "ingest inspections": "ingest inspected.h5 -o output.h5",
    "ingest long": "ingest long.csv -o output.csv.gz",
    "ingest spilled": "ingest long.csv --scratch . -o output.h5",
    "ingest joined": "ingest meters.h5 long.csv --scratch . -o output.h5",
    "ingest registers": "ingest registers.h5 later.csv --cumulative -o output.h5",
    "parquet in": "ingest town.parquet --labels labels.parquet -o output.h5",
    "parquet out": "score theft-raw+gbdt.h5 meters.h5 -o output.parquet --json output.json",
    "balance": f"balance town.csv {AREAS} --scratch . -o output.csv --report output.html",
    "train balance": f"train town.csv {AREAS} {TINY} -o output.h5",
    "library": "host theft-raw+gbdt.h5 town42.csv output.csv output.h5",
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
    "anonymise": "anonymise released.h5 -o output.h5",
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
    "nilm house": f"nilm train house.csv --appliances kettle,washer {WINDOWS} -o output.h5",
    "nilm fleet": "nilm apply nilm-knn.h5 short.csv channels -o output.csv --report output.html",
    "nilm homes": "nilm apply nilm-house.h5 homes.csv --scratch . -o output.csv --daily output.txt",
    "nilm evaluate": "nilm evaluate nilm-xgb.h5 house.csv --json output.json",
    "nilm compare": f"nilm compare house.csv {KETTLE} --methods svr,rf --json output.json",
}
# Every run fails the first commands, and one of the others. It kills a few of the others too.
USUAL = [("ingest spilled", 1), ("resume", 0), ("score", 1), ("library", 0)]
OTHERS = [
    "ingest joined",
    "ingest registers",
    "parquet in",
    "parquet out",
    "balance",
    "backtest",
    "explain",
]
OTHERS += ["anonymise", "nilm apply", "nilm house", "nilm fleet", "nilm homes"]
if SWEEP:
    CASES, KILLED = [(name, rank) for name in COMMANDS for rank in (0, 1)], list(COMMANDS)
else:
    draws = random_for("commands")
    CASES = [*USUAL, (draws.choice(OTHERS), draws.randrange(2))]
    KILLED = draws.sample([*OTHERS, "library"], 4)


@pytest.fixture(scope="module")
def inputs(module_gridsift):
    folder = module_gridsift.folder
    for name in ("meters.h5", "inspected.h5", "house.csv", "theft-auto.h5", "theft-raw+gbdt.h5"):
        shutil.copyfile(VERSIONS[-1] / name, folder / name)
    for name in ("nilm-knn.h5", "nilm-xgb.h5", "nilm-house.h5", "registers.h5", *TABLES[1::2]):
        shutil.copyfile(VERSIONS[-1] / name, folder / name)
    shutil.copyfile(VERSIONS[0] / "theft-auto.h5", folder / "released.h5")
    (folder / "later.csv").write_text(LATER_REGISTERS)
    module_gridsift("ingest", "meters.h5", "-o", "town42.csv")
    # Without a checksum, nothing but the reader itself can notice a part that went missing.
    with h5py.File(shutil.copyfile(folder / "meters.h5", folder / "own.h5"), "r+") as own:
        own.attrs.clear()
    module_gridsift(*TOWN, "-o", "town.csv", "--labels", "labels.csv", *GRID.split())
    (folder / "exports").mkdir()
    module_gridsift(*TOWN, "-o", "exports/town.csv.gz")
    house = made_up_house(600)
    channels = [("aggregate", house.time, house.mains), ("kettle", house.time, house.kettle)]
    write_channels(folder / "channels", channels)
    write_house(folder / "short.csv", house[:40])
    write_homes(folder / "homes.csv")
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
        self.random = random_for(f"{name} {rank}")
        self.outputs = [Path(word) for word in self.command.split() if word.startswith("output.")]
        shutil.copytree(inputs, ".", dirs_exist_ok=True)
        self.reset()
        status, _, printed = self.run(log_calls=1)
        assert status == 0, printed
        self.whole = self.contents()
        self.calls = [line.split() for line in Path(".calls").read_text().splitlines()]

    def reset(self):
        shutil.copyfile(self.inputs / "run.ckpt", "run.ckpt")
        for path in temporary_files():
            path.unlink()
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

    def some(self, places, count):
        return places if SWEEP else sorted(self.random.sample(places, min(count, len(places))))

    def is_intact(self):
        found = self.contents()
        return all(now in (b"old", whole) for now, whole in zip(found, self.whole, strict=True))

    def fail_allocations_in_copies(self, places):
        Path(".chosen").write_text("".join(f"{place}\n" for place in places))
        self.reset()
        old = self.versions()
        status, _, printed = self.run(fail_in_copies=1, patience=600)
        assert status == 0 and self.contents() == self.whole, printed
        lines = Path(".outcomes").read_text().splitlines()
        assert len(lines) == 2 * len(places), (SETTING, lines)
        allowed = old | self.versions()
        for message, outcome in zip(lines[::2], lines[1::2], strict=True):
            assert message.startswith("gridsift: out of memory"), SETTING
            _, status, *versions = outcome.split()
            assert status == "1" and len(versions) == len(old), SETTING
            assert allowed.issuperset(versions), SETTING

    def fail(self, place):
        """What came of it: "refused", "harmless", or what went wrong."""
        self.reset()
        call = self.calls[place][0]
        status, messages, printed = self.run(fail=place)
        left_over = temporary_files() if call not in ENDING_THE_JOB else []
        if f"injected a failure of {call}" in printed and not left_over:
            if (status, messages, self.contents()) == (0, [], self.whole):
                return "harmless"
            is_explained = (status, len(messages)) == (1, 1) and CAUSES.search(messages[0])
            if is_explained and self.is_intact():
                return "refused"
        return f"call {place}, {call}: status {status}, left {left_over}\n{printed[-600:]}"

    def kill(self, place):
        """Also runs the command again, as a user would. Returns what went wrong."""
        self.reset()
        status, _, printed = self.run(kill=place)
        if status == -signal.SIGKILL and self.is_intact():
            status, _, printed = self.run()
            if (status, self.contents(), temporary_files()) == (0, self.whole, []):
                return None
        return f"call {place}, {self.calls[place][0]}: status {status}\n{printed[-600:]}"


def temporary_files():
    return list(Path().glob(".gridsift-*"))


@pytest.fixture
def prepared(name, request, gridsift, monkeypatch):
    """What one command needs beyond the common inputs."""
    if "--scratch" in COMMANDS[name]:
        monkeypatch.setenv("GRIDSIFT_SPILL_MB", "0")
    if "parquet" in name:
        request.getfixturevalue("parquet")
    if name == "parquet in":
        gridsift(*TOWN, "-o", "town.parquet", "--labels", "labels.parquet")


@pytest.mark.parametrize(("name", "rank"), CASES)
def test_a_failure_on_one_rank(probed, inputs, prepared, capsys, name, rank):
    with Repeating(probed, ranks=2) as repeating:
        trial = Trial(repeating, inputs, name, rank)
        made = Counter(name for name, _ in trial.calls)
        allocations = trial.some(trial.places("allocation"), 20)
        trial.fail_allocations_in_copies(allocations)
        places = trial.some(trial.places(*made.keys() - ENDING_THE_JOB), 12)
        # These end the job, and starting it again is slow.
        places += trial.some([*trial.places("pwrite"), trial.random.choice(allocations)], 1)
        outcomes = Counter(trial.fail(place) for place in places)
    failed = f"{len(allocations)} in copies and {len(places)}, {outcomes['harmless']} harmlessly"
    summary = f"{name}, rank {rank}: made {dict(made)}, failed {failed}"
    report(capsys, summary, sorted(outcomes.keys() - {"refused", "harmless"}))


@pytest.mark.parametrize("name", KILLED)
def test_a_killed_command_can_be_run_again(probed, inputs, prepared, capsys, name):
    with Repeating(probed, ranks=1) as repeating:
        trial = Trial(repeating, inputs, name, 0)
        places = trial.some(trial.places("write", "pwrite", "fsync", "rename"), 1)
        faults = [fault for place in places if (fault := trial.kill(place))]
    report(capsys, f"{name}: killed at {len(places)} call(s)", faults)
