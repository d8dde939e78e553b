"""Each option does what the manual says. Those of the input have their tests beside the readers."""

import json
import os
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from faults.repeating import Repeating
from support.houses import made_up_house, write_columns, write_house
from support.readings import read_data, write_data
from support.tables import probabilities, read_rows, write_rows

TESTS = Path(__file__).resolve().parents[1]
NAN = np.nan


@pytest.fixture(scope="module")
def repeater(module_gridsift):
    module_gridsift.program = os.environ["GRIDSIFT_PROBED"]
    with Repeating(module_gridsift, ranks=1) as repeating:
        yield repeating


@pytest.fixture
def run(repeater, module_gridsift, monkeypatch):
    """Runs a command without starting MPI again, and returns its --json object."""
    monkeypatch.chdir(module_gridsift.folder)

    def run(command):
        status, _, printed = repeater.run(f"{command} --json result.json")
        assert status == 0, printed
        return json.loads(Path("result.json").read_text())

    if not Path("town.h5").exists():
        tables = "--areas areas.csv --supply supply.csv --alarms alarms.csv"
        run(f"simulate --meters 300 --days 42 --thieves 0.3 --area-size 10 -o town.h5 {tables}")
        write_house("house.csv", made_up_house(1200))
    return run


def test_every_option_is_named_in_a_test():
    manual = (TESTS.parent / "docs/commands.md").read_text()
    options = set(re.findall(r"^\| `(?:-., )?(--[\w-]+)", manual, re.MULTILINE))
    tests = "".join(path.read_text() for path in TESTS.glob("*/test_*.py"))
    assert len(options) > 150 and options - set(re.findall(r"--[\w-]+", tests)) == set()


def part(path):
    with h5py.File("model.h5") as file:
        return file[f"folds/0/{path}"][()]


def column(path, name):
    return np.array([float(row[name] or "nan") for row in read_rows(path)])


# Boosted trees

ONE_TREE = "--method raw+gbdt --holdout 0 --validation 0 --trees 1 -o model.h5"


def two_groups(run, options):
    """Of 100 meters with x = 0, 10 steal. Of 60 with x = 1, 30 do. Returns the leaves' values."""
    labels = [1] * 10 + [0] * 90 + [1] * 30 + [0] * 30
    table = {"meter_id": range(160), "label": labels, "x": [0] * 100 + [1] * 60}
    write_columns("groups.csv", table)
    run(f"train groups.csv {ONE_TREE} --learning-rate 1 --l2 0 --min-leaf 1 {options}")
    return part("classifier/trees/value")[part("classifier/trees/feature") < 0]


def newton_steps(l2=0, weight=1):
    """For the logistic loss, from the share of thieves among all."""
    thieves, honest = weight * np.array([10, 30]), np.array([90, 30])
    share = thieves.sum() / (thieves + honest).sum()
    return (thieves - share * (thieves + honest)) / (share * (1 - share) * (thieves + honest) + l2)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", newton_steps()),
        ("--l2 20", newton_steps(l2=20)),
        ("--learning-rate 0.3", 0.3 * newton_steps()),
        ("--thief-weight 2", newton_steps(weight=2)),
        ("--balance-classes yes", newton_steps(weight=3)),
    ],
)
def test_a_leaf_is_a_step_of_newtons_method(run, options, expected):
    assert two_groups(run, options) == pytest.approx(expected, rel=2e-3)


# The smaller group has the hessian 60 * 1/4 * 3/4 = 11.25, and the split gains
# (15^2 / 18.75 + 15^2 / 11.25) / 2 = 16.
@pytest.mark.parametrize(
    ("option", "splits", "does_not"),
    [("--min-leaf", 60, 61), ("--min-hessian", 11, 11.5), ("--min-gain", 15.8, 16.2)],
)
def test_the_limits_of_a_split(run, option, splits, does_not):
    assert len(two_groups(run, f"{option} {splits}")) == 2
    assert len(two_groups(run, f"{option} {does_not}")) == 1


def test_bins_limit_a_features_thresholds(run):
    x = np.arange(400)
    write_columns("stripes.csv", {"meter_id": x, "label": (x // 25 + (x % 7 == 0)) % 2, "x": x})

    def thresholds(bins):
        run(f"train stripes.csv {ONE_TREE} --trees 5 --leaves 31 --min-leaf 1 --bins {bins}")
        return set(part("classifier/trees/threshold")[part("classifier/trees/feature") == 0])

    assert 0 < len(thresholds(4)) <= 3 and len(thresholds(64)) > 10


@pytest.mark.parametrize(("limit", "nodes"), [("--depth 2", 7), ("--depth 0 --leaves 6", 11)])
def test_the_size_of_a_tree(run, limit, nodes):
    run(f"train town.h5 {ONE_TREE} --min-leaf 1 --min-hessian 0 {limit}")
    assert list(part("classifier/trees/node_count")) == [nodes]


def test_bundling_changes_no_tree(run):
    rows = np.arange(400)
    kinds = {f"kind_{k}": (rows % 20 == k) * (1 + rows // 200) for k in range(20)}
    write_columns("sparse.csv", {"meter_id": rows, "label": (rows % 20 < 5) * 1, **kinds})
    train = f"train sparse.csv {ONE_TREE} --trees 3 --min-leaf 1 --bundling"
    assert run(f"{train} yes")["checksum"] == run(f"{train} no")["checksum"]
    assert set(part("classifier/trees/feature")) > {-1}


# Networks

NETWORK = "train town.h5 --holdout 0.2 --epochs 2 -o model.h5 --method"


def test_the_widths_of_layers(run):
    def widths(stage, *layers):
        return [part(f"{stage}/weights/{layer}/bias").size for layer in layers]

    run(f"{NETWORK} ae+mlp --encoder 9,4 --hidden 7,3")
    assert widths("features", "encoder_1", "encoder_2") == [9, 4]
    assert widths("classifier", "hidden_1", "hidden_2") == [7, 3]
    run(f"{NETWORK} cnn+softmax --filters 5,2 --dense 6")
    assert widths("features", "convolution_1", "convolution_2", "dense") == [5, 2, 6]


def test_patience_ends_the_training_that_long_after_its_best_epoch(run):
    for patience in 2, 5:
        run(f"{NETWORK} raw+mlp --epochs 500 --network-rate 0.02 --patience {patience}")
        losses = part("classifier/curve")[:, 1]
        assert len(losses) - 1 - losses.argmin() == patience


def test_weight_decay_shrinks_the_weights(run):
    def norm(decay):
        run(f"{NETWORK} raw+softmax --validation 0 --epochs 30 --network-rate 0.02 {decay}")
        return np.linalg.norm(part("classifier/weights/head/weights"))

    assert norm("--weight-decay 10") < norm("--weight-decay 0") / 2


# Options whose result cannot be worked out by hand must at least change the scores.

SSAE = "ssae+softmax --encoder 8,4 --epochs 3 --batch 32"
MLP = "raw+mlp --hidden 8 --epochs 3 --batch 32"
BOOSTED = "profile+gbdt --trees 4"
GRID = "--areas areas.csv --supply supply.csv --alarms alarms.csv"
CHANGES = {
    BOOSTED: ["--row-sample 0.5", "--feature-sample 0.2", "--gradient-floor 0.9"],
    f"{BOOSTED} --goss-top 0.2": ["--goss-top 0.5", "--goss-rest 0.4", "--oversample 1"],
    "raw+rf --trees 4": ["--criterion hellinger", "--forest-table 0.01", "--train-share 0.5"],
    "raw+df --trees 2 --layers 1": ["--scan never", "--scan-windows 5", "--scan-strides 7"],
    "stats+gbdt --trees 4": ["--statistics 2", "--components 2", "--max-missing 0.01"],
    f"indicators+softmax --epochs 3 {GRID}": [
        *("--indicator-days 2", "--loss-rise 0.2", "--usual-alarms 1"),
    ],
    MLP: ["--optimiser sgd", "--dropout 0.6", "--batch 8", "--scaling minmax", "--clip 0.01"],
    f"{MLP} --optimiser sgd": ["--momentum 0.1", "--network-rate 0.2"],
    "cnn+softmax --epochs 1 --filters 2 --dense 4": ["--kernel 2"],
    SSAE: [
        *("--fine-tune no", "--pretrain-epochs 1", "--pretrain-rate 0.1"),
        *("--sparsity 0.5", "--sparsity-weight 3"),
    ],
}


@pytest.mark.parametrize("method", CHANGES)
def test_an_option_of_a_method_changes_the_scores(run, method):
    def scores(option):
        tables = GRID if GRID in method else ""
        run(f"train town.h5 --holdout 0.2 --validation 0 -o model.h5 --method {method} {option}")
        run(f"score model.h5 town.h5 {tables} --top 0 -o list.csv")
        return probabilities("list.csv")

    usual = scores("")
    assert [option for option in CHANGES[method] if scores(option) == usual] == []


ARNN = "arnn --shortcuts yes --gate-context dense --hard-gate no --skip-idle no --stride 1"
NILM_CHANGES = {
    ARNN: [
        *("--shortcuts no", "--gate-context pooled", "--gate-watts 1e6", "--gate-weight 30"),
        *("--absolute-weight 30", "--on-share 0.9", "--busy-share 0.99", "--stride 4"),
        "--branches classifier",
    ],
    "seq2point --midpoints 1": ["--midpoints 4"],
    "knn": ["--neighbours 20", "--augment 2"],
    "svr --landmarks 8": ["--landmarks 16"],
}


def estimates(run, options):
    kettle = "house.csv --appliance kettle --window 8 --windows 128 --holdout 0"
    run(f"nilm train {kettle} -o kettle.h5 --method {options}")
    run("nilm apply kettle.h5 house.csv -o power.csv")
    return column("power.csv", "watts")


@pytest.mark.parametrize("method", NILM_CHANGES)
def test_an_option_of_disaggregation_changes_the_estimates(run, method):
    usual = estimates(run, method)
    options = NILM_CHANGES[method]
    assert [one for one in options if (estimates(run, f"{method} {one}") == usual).all()] == []


def test_the_gate_of_arnn(run):
    trained = f"{ARNN} --windows 3000 --network-rate 0.003 --gate-watts 1000"
    soft = estimates(run, trained)
    hard = estimates(run, f"{trained} --hard-gate yes")
    gate, shut = column("power.csv", "on_probability"), hard != soft
    assert shut.any() and not hard[shut].any() and (gate[shut] < 0.5).all()
    skipping = estimates(run, f"{trained} --hard-gate yes --skip-idle yes")
    assert abs(skipping - hard).sum() < 0.01 * hard.sum()


def test_on_watts_decides_which_steps_count_as_on(run):
    house = made_up_house(1200)

    def recall(watts):
        washer = "house.csv --appliance washer --method knn --window 8 --windows 200 --holdout 0"
        run(f"nilm train {washer} --augment 0 --on-watts {watts} -o washer.h5")
        run("nilm apply washer.h5 house.csv -o power.csv")
        found = (column("power.csv", "watts") > watts)[house.washer > 0].mean()
        return run("nilm evaluate washer.h5 house.csv")["metrics"]["recall"], found

    (low, expected_low), (high, expected_high) = recall(100), recall(590)
    assert (low, high) == pytest.approx((expected_low, expected_high)) and low > high


# Cleaning

SERIES = [4, 2, 6, NAN, 10, 3, 5, 4, 6, 5, 4, 6, 5, 4, -1, 6, 5, 4, 6, 5]


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ("--outliers keep", {}),
        ("--outliers drop", {14: NAN}),
        ("--outliers repair", {14: 5}),
        ("--fill linear", {3: 8}),
        ("--fill average --fill-neighbours 2", {3: (2 + 6 + 10 + 3) / 4}),
        ("--fill newton", {3: np.polyval(np.polyfit([1, 2, 4, 5], [2, 6, 10, 3], 3), 3)}),
        ("--meter-scaling minmax", {at: (kwh + 1) / 11 for at, kwh in enumerate(SERIES)}),
    ],
)
def test_cleaning(run, options, changed):
    run(f"train town.h5 --to 2014-01-20 {ONE_TREE} {options}")
    write_data("one.h5", np.array([SERIES], "f4"), "2014-01-01")
    run("export model.h5 one.h5 --format features -o features.csv")
    found = [column("features.csv", f"2014-01-{day + 1:02}")[0] for day in range(20)]
    expected = [changed.get(at, kwh) for at, kwh in enumerate(SERIES)]
    assert found == pytest.approx(expected, rel=1e-5, nan_ok=True)


def test_min_readings_decides_who_has_enough_data(run):
    run(f"train town.h5 {ONE_TREE} --min-readings 40")
    run("score model.h5 town.h5 --top 0 -o list.csv")
    town = read_data("town.h5")
    counts = np.isfinite(town["readings"]).sum(axis=1)
    judged = np.isin(town["meter_id"].astype(str), list(probabilities("list.csv")))
    # A glitch becomes a gap, so a meter just at the limit may fall below it.
    assert (
        judged[counts > 40].all() and judged[counts == 40].any() and not judged[counts < 40].any()
    )


def test_alarm_types_leave_the_other_alarms_out(run):
    alarms = [{**row, "type": f"t{i % 3}"} for i, row in enumerate(read_rows("alarms.csv"))]
    write_rows("all.csv", alarms)
    write_rows("some.csv", [alarm for alarm in alarms if alarm["type"] != "t1"])

    def features(table, options=""):
        run(f"train town.h5 {ONE_TREE} --method indicators+gbdt --alarms {table} {options}")
        run(f"export model.h5 town.h5 --alarms {table} --format features -o features.csv")
        return read_rows("features.csv")

    chosen = features("all.csv", "--alarm-types t0,t2")
    assert chosen == features("some.csv") != features("all.csv")


# Commands' own options


def test_the_calendar_of_a_simulation(run):
    run("simulate --meters 2 --days 2 --first-year 2020 --steps-a-day 2 -o halves.csv")
    assert list(read_rows("halves.csv")[0])[-4:] == [
        f"2020-01-0{day}T{hour}:00:00" for day in "12" for hour in ("00", "12")
    ]


def test_the_range_of_injected_factors(run):
    write_data("flat.h5", np.full((200, 30), 123.45, "f4"), "2014-01-01")
    run("inject flat.h5 --attacks 1 --share 1 --least-factor 0.4 --most-factor 0.5 -o less.h5")
    factors = read_data("less.h5")["readings"][:, -1] / 123.45
    assert [factors.min(), factors.max()] == pytest.approx([0.4, 0.5], abs=0.005)


@pytest.mark.parametrize("threshold", [0.1, 0.9])
def test_the_balance_flags_from_its_threshold(run, threshold):
    tables = "--areas areas.csv --supply supply.csv -o losses.csv --suspects suspects.csv"
    flagged = run(f"balance town.h5 {tables} --threshold {threshold}")["flagged"]
    chances = column("suspects.csv", "probability")
    assert ((chances >= 0.1) & (chances < 0.9)).any() and flagged == (chances >= threshold).sum()


def test_tune_chooses_by_its_metric(run):
    chosen = set()
    for metric in "auc", "average-precision", "accuracy", "f1":
        grid = "--method raw+tree --folds 2 --grid leaves=2,3,5,9,17,33"
        result, key = run(f"tune town.h5 {grid} --metric {metric}"), metric.replace("-", "_")
        assert result["best"]["metrics"][key] == max(
            c["metrics"][key] for c in result["candidates"]
        )
        chosen.add(result["best"]["settings"])
    assert len(chosen) > 1


def test_a_backtest_may_start_at_a_midnight(run):
    run("simulate --meters 300 --days 200 --thieves 0.3 -o long.h5 --inspections visits.csv")
    words = "--labels visits.csv --method profile+tree --folds 2 --start 2014-06-01T00:00:00"
    assert run(f"backtest long.h5 {words}")["methods"][0]["from"] == "2014-06-01"


def test_lower_vector_levels_learn_the_same_trees(run):
    train = "train town.h5 --trees 5 --folds 2 -o model.h5"
    checksums = {run(f"GRIDSIFT_SIMD={level} {train}")["checksum"] for level in ("avx2", "plain")}
    assert checksums == {run(train)["checksum"]}


def test_lower_vector_levels_learn_nearly_the_same_network(run):
    def scores(level):
        run(f"GRIDSIFT_SIMD={level} {NETWORK} cnn+mlp --filters 2,2 --dense 4 --suspects list.csv")
        return probabilities("list.csv")

    best = scores("best")
    assert len(set(best.values())) > 100
    for level in "avx2", "plain":
        assert scores(level) == pytest.approx(best, abs=1e-3)
