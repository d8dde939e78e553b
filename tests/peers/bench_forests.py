"""Random forests and extra trees against oneDAL's, on two cores."""

import argparse
from pathlib import Path

import numpy as np
from harness import (
    gridsift,
    print_table,
    scratch_folder,
    synthetic_problem,
    timed,
    write_data_set,
)
from sklearn.metrics import roc_auc_score
from sklearnex.ensemble import ExtraTreesClassifier, RandomForestClassifier

FEATURES, MIN_LEAF, TEST_ROWS, CORES = 90, 10, 50_000, 2
PEERS = {"rf": RandomForestClassifier, "extra-trees": ExtraTreesClassifier}


def train(folder: Path, method: str, trees: int) -> float:
    """Returns the seconds of the fit, binning included."""
    options = ["--method", f"raw+{method}", "--trees", trees, "--min-leaf", MIN_LEAF]
    words = ["train", folder / "train.h5", "-o", folder / "model.h5", *options, "--holdout", 0]
    return gridsift(*words, ranks=CORES)["seconds"]["fit"]


def compare(folder: Path, method: str, trees: int, x: np.ndarray, y: np.ndarray) -> list[str]:
    peer = PEERS[method](trees, min_samples_leaf=MIN_LEAF, n_jobs=CORES, random_state=1)
    peer_seconds, _ = timed(lambda: peer.fit(x[:-TEST_ROWS], y[:-TEST_ROWS]))
    peer_auc = roc_auc_score(y[-TEST_ROWS:], peer.predict_proba(x[-TEST_ROWS:])[:, 1])
    seconds = train(folder, method, trees)
    auc = gridsift("evaluate", folder / "model.h5", folder / "test.h5")["metrics"]["auc"]
    times = [f"{peer_seconds:.1f}", f"{seconds:.2f}", f"{peer_seconds / seconds:.1f}x"]
    return [method, *times, f"{peer_auc:.4f}", f"{auc:.4f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    parser.add_argument("--trees", type=int, default=40, help="in the comparison")
    arguments = parser.parse_args()
    rows = int(200_000 * arguments.scale)
    x, y = synthetic_problem(rows + TEST_ROWS, FEATURES)
    with scratch_folder() as folder:
        write_data_set(folder / "train.h5", x[:rows], y[:rows])
        write_data_set(folder / "test.h5", x[rows:], y[rows:], prefix="t")
        print(f"{rows:,} x {FEATURES}, leaves of {MIN_LEAF}, {arguments.trees} trees, two cores\n")
        print_table(
            ["Forest", "oneDAL, s", "gridsift, s", "Speed-up", "Their AUC", "Our AUC"],
            [compare(folder, method, arguments.trees, x, y) for method in PEERS],
        )


if __name__ == "__main__":
    main()
