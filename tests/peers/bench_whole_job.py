"""From a CSV file to a list of suspects: gridsift against pandas, NumPy and LightGBM.

Both sides train five stratified folds with the same trees on the same cores, and score each meter
with the model that did not see it. gridsift runs once as two commands, which both read the file,
and once as one. Its list also gives reasons for the top 100. The AUC only shows that both sides did
the work: the meters are simulated.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from harness import gridsift, print_table, scratch_folder, timed
from numpy_features import features
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

METERS, DAYS, FOLDS = 200_000, 1034, 5
TREES, LEAVES, RATE = 200, 63, 0.1
CACHED_METERS = 512  # NumPy's temporary arrays stay in the cache


def read(path: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """On a file this wide, pandas' own parser is as fast as its pyarrow engine on two threads."""
    table = pd.read_csv(path)
    return table[["meter_id", "label"]], table.iloc[:, -DAYS:].to_numpy(np.float32)


def extract(readings: np.ndarray, cores: int) -> np.ndarray:
    blocks = np.array_split(readings, len(readings) // CACHED_METERS + 1)
    with threadpool_limits(1), ThreadPoolExecutor(cores) as threads:
        return np.vstack(list(threads.map(features, blocks)))


def list_suspects(meters: pd.DataFrame, table: np.ndarray, cores: int, path: Path) -> float:
    settings = {"objective": "binary", "num_leaves": LEAVES, "learning_rate": RATE, "lambda_l2": 1}
    settings |= {"num_threads": cores, "verbose": -1}
    labels, probability, aucs = meters["label"].to_numpy(), np.empty(len(table)), []
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=1).split(table, labels):
        model = lightgbm.train(settings, lightgbm.Dataset(table[train], labels[train]), TREES)
        probability[test] = model.predict(table[test], num_threads=cores)
        aucs.append(roc_auc_score(labels[test], probability[test]))
    suspects = meters[["meter_id"]].assign(probability=probability)
    suspects.sort_values("probability", ascending=False).to_csv(path, index=False)
    return float(np.mean(aucs))


def run_peers(path: Path, cores: int) -> tuple[list[float], float]:
    reading, (meters, readings) = timed(lambda: read(path))
    extracting, table = timed(lambda: extract(readings, cores))
    rest, auc = timed(lambda: list_suspects(meters, table, cores, path.with_name("peers.csv")))
    return [reading, extracting, rest, reading + extracting + rest], auc


def run_gridsift(path: Path, cores: int, at_once: bool) -> tuple[list[float], float]:
    model, suspects = path.with_name("model.h5"), path.with_name("suspects.csv")
    options = ["--method", "profile+gbdt", "--folds", FOLDS, "--validation", 0, "--trees", TREES]
    options += ["--leaves", LEAVES, "--learning-rate", RATE, "--feature-sample", 1]
    commands = [["train", path, "-o", model, *options], ["score", model, path, "-o", suspects]]
    if at_once:
        commands = [[*commands[0], "--suspects", suspects]]
    total, results = timed(lambda: [gridsift(*words, ranks=cores) for words in commands])
    phases = [sum(result["seconds"][name] for result in results) for name in ("read", "features")]
    return [*phases, total - sum(phases), total], results[0]["metrics"]["auc"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the full size")
    parser.add_argument("--cores", type=int, nargs="+", default=[2])
    arguments = parser.parse_args()
    meters, rows = round(METERS * arguments.scale), []
    with scratch_folder() as folder:
        path = folder / "meters.csv"
        gridsift("simulate", "--meters", meters, "--days", DAYS, "-o", path, ranks=2)
        print(f"{meters:,} meters x {DAYS:,} days, {path.stat().st_size / 1e6:.0f} MB of CSV\n")
        for cores in arguments.cores:
            sides = {"pandas, NumPy, LightGBM": run_peers(path, cores)}
            sides["gridsift train, score"] = run_gridsift(path, cores, at_once=False)
            sides["gridsift train --suspects"] = run_gridsift(path, cores, at_once=True)
            slowest = next(iter(sides.values()))[0][-1]
            for name, (seconds, auc) in sides.items():
                times = [f"{value:.1f}" for value in seconds]
                rows.append([name, cores, *times, f"{auc:.3f}", f"{slowest / seconds[-1]:.1f}x"])
    header = [
        "Side",
        "Cores",
        "Read s",
        "Features s",
        "Trees and list s",
        "Total s",
        "AUC",
        "Speed",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
