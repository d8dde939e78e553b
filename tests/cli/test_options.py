"""--settings, options that a method does not use, and `tune -o` against `train`."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.houses import made_up_house, write_house

SMALL = ["--method", "profile+gbdt", "--folds", 2]
# A value other than the default, for each option that shapes a model.
VALUES = dict(
    re.findall(
        r"(\S+)=(\S+)",
        """
    trees=3 leaves=5 depth=3 learning-rate=0.3 bins=15 min-leaf=3 l2=9 row-sample=0.7
    feature-sample=0.6 min-gain=0.1 min-hessian=0.2 goss-top=0.3 goss-rest=0.3 gradient-floor=0.3
    thief-weight=2 balance-classes=yes criterion=hellinger layers=1 scan=never scan-windows=3
    scan-strides=2 forest-table=0.5 epochs=1 batch=48 patience=1 optimiser=sgd network-rate=0.002
    momentum=0.5 weight-decay=0.1 clip=1 dropout=0.1 hidden=5 filters=2 kernel=2 dense=4 encoder=6,4
    pretrain-epochs=1 pretrain-rate=0.003 sparsity=0.2 sparsity-weight=0.2 fine-tune=no components=4
    statistics=3 indicator-days=2 loss-rise=0.2 usual-alarms=1 fill-neighbours=3 category=shop
    validation=0.2 calibration-folds=2""",
    )
)
NILM_VALUES = dict(
    re.findall(
        r"(\S+)=(\S+)",
        """
    trees=3 leaves=5 learning-rate=0.3 thief-weight=2 gradient-floor=0.3 batch=16 network-rate=0.002
    stride=2 branches=classifier shortcuts=no gate-watts=50 gate-weight=2 absolute-weight=0.5
    hard-gate=no neighbours=2 landmarks=8""",
    )
)


def as_words(values):
    return [f"--{name}={value}" for name, value in values.items()]


def check_unused_options(gridsift, command, values):
    """Whatever gets a warning must leave the model as it is, and stay out of `info`."""
    everything = gridsift(*command, *as_words(values), "-o", "model.h5")
    unused = set(re.findall(r"Warning: --(\S+) has no effect", everything["stdout"]))
    listed = set(gridsift("info", "model.h5")["model_options"])
    assert unused and set(values) - listed == unused - {"category"}
    used = {name: value for name, value in values.items() if name not in unused}
    fewer = gridsift(*command, *as_words(used), "-o", "model.h5")
    assert fewer["checksum"] == everything["checksum"] and "has no effect" not in fewer["stdout"]
    return unused


@pytest.mark.parametrize(
    ("method", "unused", "used"),
    [
        ("auto", "epochs", "criterion"),
        ("raw+adaboost", "gradient-floor", "validation"),
        ("stats+tree", "trees", "statistics"),
        ("pca+hddf", "l2", "layers"),
        ("cnn+softmax", "hidden", "kernel"),
        ("ssae+rf", "learning-rate", "fine-tune"),
        ("ae+mlp", "sparsity", "learning-rate"),
        ("indicators+level", "leaves", "indicator-days"),
    ],
)
def test_an_unused_option_gets_a_warning(gridsift, town, method, unused, used):
    found = check_unused_options(gridsift, ["train", town, "--method", method, "--folds=2"], VALUES)
    assert unused in found and used not in found


@pytest.mark.parametrize("method", ["arnn", "dae", "lstm", "knn", "rf", "xgb", "svr"])
def test_an_unused_option_of_disaggregation_gets_a_warning(gridsift, method):
    write_house("house.csv", made_up_house(1500))
    command = ["nilm", "train", "house.csv", "--appliance=kettle", "--window=8", "--windows=64"]
    found = check_unused_options(gridsift, [*command, "--method", method], NILM_VALUES)
    assert ("gate-watts" in found) == (method != "arnn")


def test_compare_warns_only_of_what_no_method_uses(gridsift, town):
    methods = ["--methods", "profile+gbdt,pca+tree", "--trees=3", "--components=3", "--epochs=2"]
    printed = gridsift("compare", town, *methods, "--folds=2")["stdout"]
    assert re.findall(r"Warning: (\S+) has no effect", printed) == ["--epochs"]


def test_a_settings_file_serves_every_command_and_the_command_line_wins(gridsift, town):
    Path("site.conf").write_bytes(
        b"\xef\xbb\xbf# our site\r\nmethod = profile+gbdt\r\n\r\n--trees=4  # few\r\n"
        b"holdout\xc2\xa0=\xc2\xa00.3\xc2\xa0\r\n"
        b'learning_rate = "0.25"\r\nleaves = 9\r\ntariff =\xc2\xa00.2\r\nnot-cumulative\r\n'
    )
    rest = ["--folds=2", "--leaves=5", "-o", "model.h5"]
    typed = gridsift("train", town, *SMALL[:2], "--trees=4", "--learning-rate=0.25", *rest)
    read = gridsift("train", town, "--settings", "site.conf", *rest, ranks=2)
    assert read["checksum"] == typed["checksum"] and read["options"]["not-cumulative"]
    scored = gridsift("score", "model.h5", town, "--settings", "site.conf", "-o", "list.csv")
    assert scored["options"]["tariff"] == 0.2


def test_a_settings_file_never_turns_an_input_into_an_output(gridsift):
    Path("site.conf").write_text("labels = ours.csv\n")
    gridsift("simulate", "--meters", 10, "--settings", "site.conf", "-o", "made.h5")
    assert not Path("ours.csv").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tres = 4", "'tres' is not an option"),
        ("trees = x", "--trees takes"),
        ("trees: 4", "lines"),
    ],
)
def test_a_slip_in_a_settings_file_is_named(gridsift, town, line, cause):
    Path("site.conf").write_text(line)
    message = gridsift.refuses(
        "train", town, "--settings=site.conf", "-o", "m.h5", status=2, ranks=2
    )
    assert "site.conf" in message and cause in message


def arrays_of(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, part: found.update(
                {name: part[()]} if isinstance(part, h5py.Dataset) else {}
            )
        )
    return found


def test_tune_writes_the_model_that_train_writes(gridsift, town):
    best = gridsift("tune", town, *SMALL, "--grid", "trees=3,6", "-o", "tuned.h5")["best"]
    gridsift("train", town, *SMALL, "--trees", best["options"]["trees"], "-o", "trained.h5")
    tuned, trained = arrays_of("tuned.h5"), arrays_of("trained.h5")
    assert tuned.keys() == trained.keys() and "gap_check/auc" in tuned
    for name, values in trained.items():
        np.testing.assert_array_equal(tuned[name], values, err_msg=name)
