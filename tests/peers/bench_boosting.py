"""Boosting against its peers: binning plus training, scoring, and held-out AUC.

The speed-up is over the fastest peer whose AUC is within EQUAL_AUC of ours, or above it.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import catboost
import daal4py
import lightgbm
import numpy as np
import xgboost
from harness import (
    gridsift,
    print_table,
    scratch_folder,
    synthetic_problem,
    timed,
    write_data_set,
)
from sklearn.metrics import roc_auc_score

TREES, LEAVES, BINS, RATE = 100, 63, 255, 0.1
EQUAL_AUC = 0.005
# Training rows, test rows and features.
SHAPES = {"tall": (1_000_000, 200_000, 64), "wide": (42_372, 50_000, 1024)}

Predictor = Callable[[np.ndarray], np.ndarray]


class Result(NamedTuple):
    fit: float
    score: float
    auc: float


def fit_lightgbm(x: np.ndarray, y: np.ndarray, cores: int, **more: object) -> Predictor:
    settings = {"objective": "binary", "num_leaves": LEAVES, "max_bin": BINS, "eta": RATE, **more}
    settings |= {"force_row_wise": True}
    settings |= {"num_threads": cores, "verbose": -1}
    model = lightgbm.train(settings, lightgbm.Dataset(x, y), TREES)
    return partial(model.predict, num_threads=cores)


def fit_xgboost(x: np.ndarray, y: np.ndarray, cores: int) -> Predictor:
    settings = {"objective": "binary:logistic", "max_leaves": LEAVES, "max_bin": BINS, "eta": RATE}
    settings |= {"tree_method": "hist", "grow_policy": "lossguide", "max_depth": 0}
    rows = xgboost.QuantileDMatrix(x, y, max_bin=BINS, nthread=cores)
    return xgboost.train({**settings, "nthread": cores}, rows, TREES).inplace_predict


def fit_catboost(x: np.ndarray, y: np.ndarray, cores: int) -> Predictor:
    """Its trees are symmetric and so weaker, and need a higher rate to be as accurate."""
    settings = {"depth": 6, "border_count": BINS - 1, "learning_rate": 3 * RATE, "subsample": 0.33}
    model = catboost.CatBoostClassifier(
        TREES, thread_count=cores, verbose=False, allow_writing_files=False, **settings
    ).fit(x, y)
    return partial(model.predict, prediction_type="RawFormulaVal", thread_count=cores)


def fit_onedal(x: np.ndarray, y: np.ndarray, cores: int) -> Predictor:
    daal4py.daalinit(cores)
    settings = {"maxIterations": TREES, "maxTreeDepth": 6, "maxBins": BINS, "shrinkage": RATE}
    training = daal4py.gbt_classification_training(2, fptype="float", **settings)
    model = training.compute(x, y[:, None].astype(np.float32)).model
    scoring = daal4py.gbt_classification_prediction(
        2, fptype="float", resultsToEvaluate="computeClassProbabilities"
    )
    return lambda rows: scoring.compute(rows, model).probabilities[:, 1]


PEERS = {
    "lightgbm-quantised": partial(fit_lightgbm, use_quantized_grad=True),
    "lightgbm-goss": partial(fit_lightgbm, data_sample_strategy="goss"),
    "lightgbm-bagging": partial(fit_lightgbm, neg_bagging_fraction=0.25, bagging_freq=1),
    "lightgbm-bagging-features": partial(
        fit_lightgbm, neg_bagging_fraction=0.25, bagging_freq=1, feature_fraction=0.3
    ),
    "xgboost": fit_xgboost,
    "catboost": fit_catboost,
    "onedal": fit_onedal,
}


def run_peer(name: str, x: np.ndarray, y: np.ndarray, rows: int, cores: int) -> Result:
    fit_seconds, predict = timed(lambda: PEERS[name](x[:rows], y[:rows], cores))
    score_seconds, scores = timed(lambda: predict(x[rows:]))
    return Result(fit_seconds, score_seconds, roc_auc_score(y[rows:], scores))


def run_gridsift(folder: Path, cores: int) -> Result:
    options = ["--trees", TREES, "--leaves", LEAVES, "--bins", BINS, "--learning-rate", RATE]
    options += ["--method", "raw+gbdt", "--holdout", 0, "--validation", 0]
    fit = gridsift("train", folder / "train.h5", "-o", folder / "model.h5", *options, ranks=cores)
    testing = ["evaluate", folder / "model.h5", folder / "test.h5"]
    tests = [gridsift(*testing, ranks=cores) for _ in range(3)]
    scoring = min(test["seconds"]["score"] for test in tests)
    return Result(fit["seconds"]["fit"], scoring, tests[0]["metrics"]["auc"])


def onedal_scoring(folder: Path, rows: np.ndarray, cores: int) -> float:
    """Seconds for our own model."""
    gridsift("export", folder / "model.h5", "--format", "xgboost", "-o", folder / "model.json")
    daal4py.daalinit(cores)
    model = daal4py.mb.convert_model(xgboost.Booster(model_file=folder / "model.json"))
    return min(timed(lambda: model.predict_proba(rows))[0] for _ in range(3))


def print_results(ours: Result, theirs: dict[str, Result], same_model: float) -> None:
    print_table(
        ["Program", "Fit, s", "Scoring, s", "Held-out AUC"],
        [
            [name, f"{each.fit:.2f}", f"{each.score:.3f}", f"{each.auc:.4f}"]
            for name, each in {**theirs, "gridsift": ours}.items()
        ],
    )
    equals = [each.fit for each in theirs.values() if each.auc >= ours.auc - EQUAL_AUC]
    fastest = min(each.fit for each in theirs.values())
    print(f"Fit: {min(equals, default=np.nan) / ours.fit:.1f}x at equal accuracy,", end=" ")
    print(
        f"{fastest / ours.fit:.1f}x at any. oneDAL scores our model in {same_model:.3f} s:", end=" "
    )
    print(f"{same_model / ours.score:.1f}x.\n")


def compare(shape: str, scale: float, peers: list[str], core_counts: list[int]) -> None:
    rows, test_rows, features = SHAPES[shape]
    rows, test_rows = int(rows * scale), int(test_rows * scale)
    x, y = synthetic_problem(rows + test_rows, features)
    with scratch_folder() as folder:
        write_data_set(folder / "train.h5", x[:rows], y[:rows])
        write_data_set(folder / "test.h5", x[rows:], y[rows:], prefix="t")
        for cores in core_counts:
            ours = run_gridsift(folder, cores)
            print(f"{rows:,} x {features:,}, scoring {test_rows:,} rows, cores: {cores}\n")
            theirs = {name: run_peer(name, x, y, rows, cores) for name in peers}
            print_results(ours, theirs, onedal_scoring(folder, x[rows:], cores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--cores", nargs="+", type=int, default=[2])
    arguments = parser.parse_args()
    for shape in arguments.shapes:
        compare(shape, arguments.scale, arguments.peers, arguments.cores)


if __name__ == "__main__":
    main()
