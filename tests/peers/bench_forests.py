"""Forests against scikit-learn's on one core, and forests and the cascade on two ranks."""

import argparse
from pathlib import Path

import numpy as np
from harness import (
    gridsift,
    on_two_ranks,
    print_table,
    scratch_folder,
    synthetic_problem,
    timed,
    write_data_set,
)
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score

FEATURES, MIN_LEAF, TEST_ROWS = 64, 10, 50_000
PEERS = {"rf": RandomForestClassifier, "extra-trees": ExtraTreesClassifier}
# Method, rows and options. Small leaves make large trees, which every rank must hold.
ON_TWO_RANKS = [
    ("rf", 1_000_000, ["--trees", 100]),
    ("extra-trees", 1_000_000, ["--trees", 100]),
    ("hddf", 200_000, ["--trees", 32, "--layers", 2]),
    ("rf", 200_000, ["--trees", 300, "--min-leaf", MIN_LEAF]),
    ("extra-trees", 200_000, ["--trees", 300, "--min-leaf", MIN_LEAF]),
]


def train(folder: Path, method: str, options: list[object], ranks: int = 1) -> float:
    """Returns the seconds of the fit, binning included."""
    words = ["train", folder / "train.h5", "-o", folder / "model.h5", "--method", f"raw+{method}"]
    return gridsift(*words, *options, "--holdout", 0, ranks=ranks)["seconds"]["fit"]


def compare(folder: Path, method: str, trees: int, x: np.ndarray, y: np.ndarray) -> list[str]:
    peer = PEERS[method](trees, min_samples_leaf=MIN_LEAF, n_jobs=1, random_state=1)
    peer_seconds, _ = timed(lambda: peer.fit(x[:-TEST_ROWS], y[:-TEST_ROWS]))
    peer_auc = roc_auc_score(y[-TEST_ROWS:], peer.predict_proba(x[-TEST_ROWS:])[:, 1])
    seconds = train(folder, method, ["--trees", trees, "--min-leaf", MIN_LEAF])
    auc = gridsift("evaluate", folder / "model.h5", folder / "test.h5")["metrics"]["auc"]
    times = [f"{peer_seconds:.1f}", f"{seconds:.2f}", f"{peer_seconds / seconds:.1f}x"]
    return [method, *times, f"{peer_auc:.4f}", f"{auc:.4f}"]


def scale_up(folder: Path, method: str, rows: int, options: list[object]) -> list[str]:
    write_data_set(folder / "train.h5", *synthetic_problem(rows, FEATURES))
    title = " ".join(map(str, [f"{rows:,} rows:", method, *options]))
    return [title, *on_two_ranks(lambda ranks: train(folder, method, options, ranks), turns=3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    parser.add_argument("--trees", type=int, default=20, help="in the comparison")
    arguments = parser.parse_args()
    rows = int(200_000 * arguments.scale)
    x, y = synthetic_problem(rows + TEST_ROWS, FEATURES)
    with scratch_folder() as folder:
        write_data_set(folder / "train.h5", x[:rows], y[:rows])
        write_data_set(folder / "test.h5", x[rows:], y[rows:], prefix="t")
        print(f"{rows:,} x {FEATURES}, leaves of {MIN_LEAF}, {arguments.trees} trees, one core\n")
        print_table(
            ["Forest", "scikit-learn, s", "gridsift, s", "Speed-up", "Their AUC", "Our AUC"],
            [compare(folder, method, arguments.trees, x, y) for method in PEERS],
        )
        print_table(
            ["Forest", "1 rank, s", "2 ranks, s", "Speed-up"],
            [
                scale_up(folder, method, int(size * arguments.scale), options)
                for method, size, options in ON_TWO_RANKS
            ],
        )


if __name__ == "__main__":
    main()
