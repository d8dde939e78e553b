"""The default method against five folds of LightGBM on the same features, and its scoring.

The meters are simulated, so the AUC only shows that the faster side did not do less of the work.
"""

import argparse
from pathlib import Path

import h5py
import lightgbm
import numpy as np
import pandas as pd
from harness import gridsift, print_table, scratch_folder, timed
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

CORES, EXPLAINED = 2, 10_000
# Meters, and their days.
SIZES = {20_000: 1034, 100_000: 1034, 1_000_000: 365}


def fit_lightgbm(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    settings = {"objective": "binary", "eta": 0.05, "feature_fraction": 0.5}
    settings |= {"num_threads": CORES, "verbose": -1}
    scores = np.empty(len(y))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=1).split(x, y):
        model = lightgbm.train(settings, lightgbm.Dataset(x[train], y[train]), 300)
        scores[test] = model.predict(x[test], num_threads=CORES)
    return scores


def features_and_labels(model: Path, data: Path) -> tuple[np.ndarray, np.ndarray]:
    table = data.with_suffix(".csv")
    gridsift("export", model, data, "--format", "features", "-o", table, ranks=CORES)
    x = pd.read_csv(table, index_col="meter_id", engine="pyarrow")
    with h5py.File(data) as file:
        y = pd.Series(file["label"][:], file["meter_id"][:].astype(str))
    return x.to_numpy(np.float32), y[x.index].to_numpy()


def measure(folder: Path, meters: int, days: int) -> list[str]:
    data, model, listing = folder / "meters.h5", folder / "model.h5", folder / "list.csv"
    gridsift("simulate", "--meters", meters, "--days", days, "-o", data, ranks=CORES)
    trained = gridsift("train", data, "-o", model, ranks=CORES)
    ours = trained["seconds"]["fit"] + trained["seconds"]["score"]
    x, y = features_and_labels(model, data)
    theirs, scores = timed(lambda: fit_lightgbm(x, y))
    scoring = gridsift("score", model, data, "-o", listing, "--top", 0)["seconds"]
    gridsift("simulate", "--meters", EXPLAINED, "--days", days, "-o", data)
    export = ["export", model, data, "--format", "contributions", "-o", folder / "parts.csv"]
    return [
        f"{meters:,} x {days:,}",
        *(f"{theirs:.1f}", f"{ours:.2f}", f"{theirs / ours:.1f}x"),
        *(f"{roc_auc_score(y, scores):.4f}", f"{trained['metrics']['auc']:.4f}"),
        f"{model.stat().st_size / 1e6:.1f}",
        *(f"{meters / scoring[phase]:,.0f}" for phase in ("score", "total")),
        f"{EXPLAINED / gridsift(*export)['seconds']['total']:,.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meters", type=int, nargs="+", choices=SIZES, default=list(SIZES))
    with scratch_folder() as folder:
        rows = [measure(folder, meters, SIZES[meters]) for meters in parser.parse_args().meters]
    header = ["Meters x days", "LightGBM, s", "gridsift, s", "Speed-up", "Their AUC", "Our AUC"]
    print_table([*header, "MB", "Scored a second", "with features", "Contributions a second"], rows)


if __name__ == "__main__":
    main()
