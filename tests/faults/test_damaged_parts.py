"""Files with one unsound part: a valid result or a refusal, and never a crash or a hang.

The suite tries a sample. README.md says how to try all.
"""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pytest
from faults.chance import random_for, report
from faults.damages import damages_of, with_damaged_bytes, with_damaged_cell
from faults.homes import write_homes
from faults.repeating import Repeating
from faults.stopping import stop_after
from fixtures.released import LATER_REGISTERS, MODELS, SUPPLY, TABLES, VERSIONS, tables_of
from support.houses import made_up_house, write_house

# Of the first version, only the default model has parts that the latest lacks.
DAMAGED = [model for model in MODELS if model.parent == VERSIONS[-1] or "auto" in model.name]
TRIES = int(os.environ.get("GRIDSIFT_SWEEP", "3"))
RANKS = int(os.environ.get("GRIDSIFT_SWEEP_RANKS", "1"))
THEFT_USES = [
    *["score damaged.h5 few.h5 -o output.csv --report output.html --top 2"] * 4,
    "explain damaged.h5 few.h5 --meter M000000007 --report output.html",
    "evaluate damaged.h5 few.h5",
    "anonymise damaged.h5 -o output.h5",
    "host damaged.h5 few.h5 output.csv output.h5",
    "info damaged.h5 --json output.json",
    "export damaged.h5 --format xgboost -o output.json",
    "export damaged.h5 few.h5 --format contributions -o output.txt",
]
NILM_USES = [
    "nilm apply damaged.h5 short.csv -o output.csv --svg output.svg",
    "nilm apply damaged.h5 short.csv other.csv --daily output.csv --report output.html",
    "nilm evaluate damaged.h5 short.csv",
]
DATA_USES = [
    "info damaged.h5",
    "inject damaged.h5 -o injected.h5",
    "ingest damaged.h5 --step 7d -o output.csv.gz",
    "ingest damaged.h5 later.csv -o output.csv.gz",
    "explain model.h5 damaged.h5 --meter M000000007",
    "balance damaged.h5 --supply few-supply.csv -o output.csv",
    "score model.h5 damaged.h5 -o output.csv --report output.html --top 2",
    "train damaged.h5 --method profile+gbdt --trees 2 --holdout 0.3 -o output.h5",
]
DATED = " ".join(TABLES)
AREAS = "--areas few-areas.csv --supply few-supply.csv"
TINY = "--trees 2 --leaves 3 --folds 2"
BALANCE = f"balance few.h5 {AREAS} -o output.csv --suspects output.txt --report output.html"
DATED_USES = [
    f"score dated.h5 meters.h5 {DATED} -o output.csv --report output.html --top 2",
    f"explain dated.h5 meters.h5 {DATED} --meter M000000001",
    f"backtest meters.h5 {DATED} --start 2014-02-01 --method profile+gbdt {TINY} -o output.csv",
]
# A table, and the commands that read it.
TABLE_USES = {
    **dict.fromkeys(TABLES[1::2], DATED_USES),
    **dict.fromkeys(AREAS.split()[1::2], [BALANCE, f"train few.h5 {AREAS} {TINY} -o output.h5"]),
    "homes.csv": ["nilm apply nilm-house.h5 homes.csv -o output.csv --daily output.txt"],
    "registers.csv": ["ingest registers.h5 registers.csv --cumulative -o output.csv.gz"],
}
TRAIN = "train few.h5 -o output.h5 --leaves 3 --validation 0.3 --holdout 0.2 --method"
NETWORK = "--epochs 3 --encoder 4,3 --hidden 3 --filters 2,2 --dense 3"
KETTLE = "house.csv --appliance kettle --window 8 --holdout 0.05 --validation 0.05 --trees 4"
WHOLE_HOUSE = "house.csv --appliances kettle,washer --window 8 --holdout 0.05"
# A command, and the number of saves after which it stops.
STOPPED_RUNS = {
    "boosting": (f"{TRAIN} raw+gbdt --trees 6", 2),
    "blend": ("train few.h5 -o output.h5 --trees 3 --leaves 3 --folds 2", 6),
    "balance": (f"train few.h5 {AREAS} {TINY} -o output.h5", 4),
    "dated": (f"train meters.h5 {DATED} {TINY} -o output.h5", 4),
    "adaboost": (f"{TRAIN} pca+adaboost --trees 5 --components 2", 2),
    "cascade": (f"{TRAIN} raw+hddf --trees 2 --layers 2", 5),
    "autoencoder": (f"{TRAIN} ssae+mlp {NETWORK}", 2),
    "cnn": (f"{TRAIN} cnn+rf {NETWORK} --trees 2", 1),
    "compare": ("compare few.h5 --methods raw+tree,raw+gbdt --trees 4 --folds 2 --redraws 40", 6),
    "tune": ("tune few.h5 --method raw+gbdt --grid l2=1,2 --trees 4 --folds 2 -o output.h5", 9),
    "nilm dae": (f"nilm train {KETTLE} --method dae --windows 256 -o output.h5", 1),
    "nilm xgb": (f"nilm train {KETTLE} --method xgb --windows 64 -o output.h5", 1),
    "nilm house": (f"nilm train {WHOLE_HOUSE} --windows 256 -o output.h5", 1),
    "nilm compare": (f"nilm compare {KETTLE} --methods knn,svr,xgb --windows 64 --landmarks 8", 3),
}


@pytest.fixture(scope="module")
def repeater(module_gridsift):
    """Runs commands in a folder of small inputs, without starting MPI for each."""
    gridsift = module_gridsift
    few = ["--meters", 60, "--days", 42, "--thieves", 0.4, "--area-size", 15]
    gridsift("simulate", *few, "-o", "few.h5", *AREAS.split())
    (gridsift.folder / "later.csv").write_text("meter_id,2014-02-12,2014-02-13\nM000000001,2,1\n")
    (gridsift.folder / "registers.csv").write_text(LATER_REGISTERS)
    write_homes(gridsift.folder / "homes.csv")
    write_house(gridsift.folder / "other.csv", made_up_house(400)[100:124])
    write_house(gridsift.folder / "house.csv", made_up_house(400))
    write_house(gridsift.folder / "short.csv", made_up_house(400)[:24])
    shutil.copyfile(VERSIONS[-1] / "theft-auto.h5", gridsift.folder / "model.h5")
    shutil.copyfile(VERSIONS[-1] / "theft-dated.h5", gridsift.folder / "dated.h5")
    for name in "meters.h5", "registers.h5", "nilm-house.h5", SUPPLY[1], *TABLES[1::2]:
        shutil.copyfile(VERSIONS[-1] / name, gridsift.folder / name)
    gridsift.program = os.environ["GRIDSIFT_PROBED"]
    with Repeating(gridsift, RANKS) as repeating:
        yield repeating


@pytest.fixture(autouse=True)
def in_the_folder(module_gridsift, monkeypatch):
    monkeypatch.chdir(module_gridsift.folder)


def outcome(repeater, command):
    """ "refused", "used", or what went wrong."""
    for output in Path().glob("output.*"):
        output.unlink()
    Path("output.csv").touch()
    status, messages, printed = repeater.run(command, believe=1)
    if status == 1 and len(messages) == 1 and "out of memory" not in messages[0]:
        return "refused"
    if (status, messages) != (0, []):
        return f"{command}: status {status}\n{printed[-6000:]}"
    if re.search(rb",-?(nan|inf)\b", Path("output.csv").read_bytes()):
        return f"{command}: a result is not a number"
    return "used"


def weight(description):
    """Less for what one function checks everywhere, and for the parts that all models have."""
    generic = re.search(": (type|huge|a link|one number|an empty|.* dimensions)", description)
    options = re.match("options|identity", description)
    common = re.match("training|recipe|distribution|gap_check|known_meters|columns", description)
    return (0.2 if generic else 1) * (0.04 if options else 0.15 if common else 1)


def use_each(repeater, capsys, name, damaged, commands):
    """`damaged` yields a description after it has written each damaged file."""
    random, counts, faults = random_for(f"commands of {name}"), Counter(), []
    for description in damaged:
        found = outcome(repeater, random.choice(commands))
        if found in ("refused", "used"):
            counts[found] += 1
        else:
            faults.append(f"{name}, {description}\n{found}")
    report(capsys, f"{name}: {dict(counts)} and {len(faults)} faults", faults)


def withstands_damage(repeater, capsys, name, path, commands):
    """For an HDF5 file, whose copy is damaged.h5."""
    random, sound = random_for(name), Path(path).read_bytes()
    with h5py.File(path) as file:
        damages = list(damages_of(file, random))
    damages.sort(key=lambda damage: random.expovariate(weight(damage[0])))
    Path("damaged.h5").write_bytes(sound)
    assert outcome(repeater, commands[0]) == "used"

    def damaged():
        for description, damage in damages[:TRIES]:
            Path("damaged.h5").write_bytes(sound)
            with h5py.File("damaged.h5", "r+") as file:
                damage(file)
            yield description

    use_each(repeater, capsys, name, damaged(), commands)


def withstands_changes(repeater, capsys, path, change, commands):
    """For any other file, whose copy is named damaged."""
    random, copy = random_for(path.name), shutil.copyfile(path, path.with_stem("damaged"))
    assert outcome(repeater, commands[0]) == "used"

    def damaged():
        for _ in range(TRIES):
            description, content = change(path.read_bytes(), random)
            copy.write_bytes(content)
            yield description

    use_each(repeater, capsys, path.name, damaged(), commands)


@pytest.mark.parametrize("model", DAMAGED, ids=lambda model: f"{model.parent.name}/{model.stem}")
def test_a_damaged_model(repeater, capsys, model):
    uses = NILM_USES if model.name.startswith("nilm") else THEFT_USES
    if tables := " ".join(tables_of(model)):
        uses = [
            use.replace(f"dated.h5 meters.h5 {DATED}", f"damaged.h5 meters.h5 {tables}")
            for use in DATED_USES[:2]
        ]
    withstands_damage(repeater, capsys, model.stem, model, uses)


@pytest.mark.parametrize("name", ["blend", "balance", "nilm xgb", "nilm house"])
def test_a_damaged_model_of_today(repeater, capsys, name):
    """It may have parts that no released file has."""
    assert outcome(repeater, STOPPED_RUNS[name][0]) == "used"
    uses = [*NILM_USES, "nilm evaluate damaged.h5 house.csv"] if "nilm" in name else THEFT_USES
    if name == "balance":
        uses = [f"{use} {AREAS}" for use in THEFT_USES[3:5]]
    withstands_damage(repeater, capsys, f"model of {name}", "output.h5", uses)


def test_a_model_without_its_numbers_gives_no_other_results(repeater):
    tried = set()
    for model in MODELS:
        nilm = model.name.startswith("nilm")
        use = "nilm apply damaged.h5 short.csv" if nilm else "score damaged.h5 meters.h5 --top 0"
        use = " ".join([use, *tables_of(model)])
        with h5py.File(shutil.copyfile(model, "damaged.h5")) as file:
            paths = []
            file.visit(paths.append)
            reals = [path for path in paths if getattr(file[path], "dtype", "") in ("f4", "f8")]
        repeater.run(f"{use} -o sound.csv")
        for path in reals:
            if (name := Path(path).name) in tried:
                continue
            tried.add(name)
            with h5py.File(shutil.copyfile(model, "damaged.h5"), "r+") as file:
                file[path][...] = np.nan
            if outcome(repeater, f"{use} -o output.csv") != "refused":
                assert Path("output.csv").read_text() == Path("sound.csv").read_text(), path


@pytest.mark.parametrize("name", STOPPED_RUNS)
def test_a_damaged_checkpoint(repeater, capsys, module_gridsift, name):
    command, saves = STOPPED_RUNS[name]
    Path("run.ckpt").unlink(missing_ok=True)
    stop_after(module_gridsift, command.split(), saves)
    withstands_damage(repeater, capsys, name, "run.ckpt", [f"{command} --checkpoint damaged.h5"])


def as_own(file):
    file.attrs.clear()


def as_months(file):
    as_own(file)
    file["readings"].attrs["step_months"] = 1


def as_features(file):
    as_own(file)
    file["feature_names"] = np.arange(file["readings"].shape[1]).astype("S")


def with_names(file):
    as_own(file)
    del file["area_key"]
    file["area"] = file["group"] = (np.arange(len(file["readings"])) // 2).astype("S")


@pytest.mark.parametrize("form", [None, as_own, as_months, as_features, with_names])
def test_a_damaged_data_set(repeater, capsys, form):
    with h5py.File(shutil.copyfile("few.h5", "sound.h5"), "r+") as file:
        if form:
            form(file)
    withstands_damage(
        repeater, capsys, form.__name__ if form else "as written", "sound.h5", DATA_USES
    )


def test_a_damaged_data_set_of_registers(repeater, capsys):
    with h5py.File(shutil.copyfile("registers.h5", "sound.h5"), "r+") as file:
        del file.attrs["checksum"]
    join = TABLE_USES["registers.csv"][0].replace("registers.h5", "damaged.h5")
    withstands_damage(repeater, capsys, "registers", "sound.h5", [join])


@pytest.mark.parametrize("name", TABLE_USES)
def test_a_damaged_cell(repeater, capsys, name):
    commands = [command.replace(name, "damaged.csv") for command in TABLE_USES[name]]
    withstands_changes(repeater, capsys, Path(name), with_damaged_cell, commands)


@pytest.mark.parametrize("table", ["readings", "labels"])
def test_damaged_parquet(module_gridsift, parquet, capsys, table):
    """It has a job of its own, since `parquet` may change the environment."""
    made = "simulate --meters 60 --days 42 -o readings.parquet --labels labels.parquet"
    use = "info readings.parquet --labels labels.parquet"
    commands = [use.replace(f"{table}.parquet", "damaged.parquet")]
    module_gridsift.program = os.environ["GRIDSIFT_PROBED"]
    module_gridsift(*made.split())
    with Repeating(module_gridsift, RANKS) as own:
        withstands_changes(own, capsys, Path(f"{table}.parquet"), with_damaged_bytes, commands)


@pytest.mark.parametrize("rows", [0, 2**39, 2**59])
def test_a_data_set_of_any_number_of_hollow_rows(repeater, rows):
    with h5py.File("damaged.h5", "w") as file:
        file.create_dataset("readings", (rows, 42), "f4", chunks=(1, 42), maxshape=(None, 42))
        file["readings"].attrs.update(start="2014-01-01", step_seconds=86400)
        file.create_dataset("meter_id", (rows,), "S8", chunks=(1,), maxshape=(None,))
    assert {outcome(repeater, command) for command in DATA_USES} <= {"refused", "used"}
