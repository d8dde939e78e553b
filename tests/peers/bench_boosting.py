"""Boosting against LightGBM and XGBoost: binning plus training, scoring, and held-out AUC."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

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
# Training rows, test rows and features.
SHAPES = {"tall": (1_000_000, 200_000, 64), "wide": (42_372, 50_000, 1024)}

Predictor = Callable[[np.ndarray], np.ndarray]


class Result(NamedTuple):
    fit: float
    score: float
    auc: float


def fit_lightgbm(x: np.ndarray, y: np.ndarray, cores: int, quantised: bool = False) -> Predictor:
    settings = {"objective": "binary", "num_leaves": LEAVES, "max_bin": BINS, "eta": RATE}
    settings |= {"force_row_wise": True, "use_quantized_grad": quantised}
    settings |= {"num_threads": cores, "verbose": -1}
    model = lightgbm.train(settings, lightgbm.Dataset(x, y), TREES)
    return partial(model.predict, num_threads=cores)


def fit_xgboost(x: np.ndarray, y: np.ndarray, cores: int) -> Predictor:
    settings = {"objective": "binary:logistic", "max_leaves": LEAVES, "max_bin": BINS, "eta": RATE}
    settings |= {"tree_method": "hist", "grow_policy": "lossguide", "max_depth": 0}
    rows = xgboost.QuantileDMatrix(x, y, max_bin=BINS, nthread=cores)
    return xgboost.train({**settings, "nthread": cores}, rows, TREES).inplace_predict


PEERS = {
    "lightgbm": fit_lightgbm,
    "lightgbm-quantised": partial(fit_lightgbm, quantised=True),
    "xgboost": fit_xgboost,
}


def run_peer(name: str, x: np.ndarray, y: np.ndarray, rows: int, cores: int) -> Result:
    fit_seconds, predict = timed(lambda: PEERS[name](x[:rows], y[:rows], cores))
    score_seconds, scores = timed(lambda: predict(x[rows:]))
    return Result(fit_seconds, score_seconds, roc_auc_score(y[rows:], scores))


def fit_gridsift(folder: Path, cores: int, *extra: object) -> float:
    options = ["--trees", TREES, "--leaves", LEAVES, "--bins", BINS, "--learning-rate", RATE]
    options += ["--method", "raw+gbdt", "--holdout", 0, "--validation", 0, *extra]
    words = ["train", folder / "train.h5", "-o", folder / "model.h5", *options]
    return gridsift(*words, ranks=cores)["seconds"]["fit"]


def run_gridsift(folder: Path, cores: int, *extra: object) -> Result:
    fit_seconds = fit_gridsift(folder, cores, *extra)
    tested = gridsift("evaluate", folder / "model.h5", folder / "test.h5", ranks=cores)
    return Result(fit_seconds, tested["seconds"]["score"], tested["metrics"]["auc"])


def print_results(ours: dict[str, Result], theirs: dict[str, Result]) -> None:
    fit = min(result.fit for result in theirs.values())
    score = min(result.score for result in theirs.values())
    print_table(
        ["Program", "Fit, s", "Speed-up", "Scoring, s", "Speed-up", "Held-out AUC"],
        [
            [
                name,
                *(f"{each.fit:.2f}", f"{fit / each.fit:.1f}x"),
                *(f"{each.score:.3f}", f"{score / each.score:.1f}x"),
                f"{each.auc:.4f}",
            ]
            for name, each in {**theirs, **ours}.items()
        ],
    )


def compare(shape: str, scale: float, peers: list[str], core_counts: list[int]) -> None:
    rows, test_rows, features = SHAPES[shape]
    rows, test_rows = int(rows * scale), int(test_rows * scale)
    x, y = synthetic_problem(rows + test_rows, features)
    with scratch_folder() as folder:
        write_data_set(folder / "train.h5", x[:rows], y[:rows])
        write_data_set(folder / "test.h5", x[rows:], y[rows:], prefix="t")
        for cores in core_counts:
            ours = {
                "gridsift": run_gridsift(folder, cores),
                "gridsift --gradient-floor 0": run_gridsift(folder, cores, "--gradient-floor", 0),
            }
            print(f"{rows:,} x {features:,}, scoring {test_rows:,} rows, cores: {cores}\n")
            print_results(ours, {name: run_peer(name, x, y, rows, cores) for name in peers})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--cores", nargs="+", type=int, default=[1, 2])
    arguments = parser.parse_args()
    for shape in arguments.shapes:
        compare(shape, arguments.scale, arguments.peers, arguments.cores)


if __name__ == "__main__":
    main()
