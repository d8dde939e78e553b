"""XGBoost loads exported models, and must agree with our log-odds and contributions to 1e-5."""

from pathlib import Path

import numpy as np
import pandas as pd
import xgboost
from harness import gridsift, print_table, real_data, scratch_folder

TOLERANCE = 1e-5
METHODS = ["profile+gbdt", "raw+xgb", "raw+adaboost", "pca+gbdt"]


def exported_table(model: Path, data: Path, what: str) -> pd.DataFrame:
    path = model.with_suffix(".csv")
    gridsift("export", model, data, "--format", what, "-o", path)
    return pd.read_csv(path, index_col="meter_id", float_precision="round_trip").astype(np.float32)


def largest_differences(model: Path, data: Path) -> tuple[int, float, float]:
    trees = model.with_suffix(".json")
    gridsift("export", model, "--format", "xgboost", "-o", trees)
    booster = xgboost.Booster(model_file=trees)
    features = xgboost.DMatrix(exported_table(model, data, "features"))
    ours = exported_table(model, data, "contributions").to_numpy()
    return (
        booster.num_boosted_rounds(),
        np.abs(booster.predict(features, output_margin=True) - ours[:, 0]).max(),
        np.abs(booster.predict(features, pred_contribs=True) - ours[:, 1:]).max(),
    )


def main() -> None:
    data, rows, worst = real_data() / "sgcc" / "sgcc-26day.csv", [], 0.0
    with scratch_folder() as folder:
        for method in METHODS:
            gridsift("train", data, "-o", folder / "model.h5", "--method", method, "--folds", 2)
            trees, *differences = largest_differences(folder / "model.h5", data)
            rows.append([method, trees, *(f"{difference:.1e}" for difference in differences)])
            worst = np.max([worst, *differences])
    print(f"Largest differences from XGBoost {xgboost.__version__}, over all meters:\n")
    print_table(["Method", "Trees", "Log-odds", "Contributions"], rows)
    if not worst <= TOLERANCE:
        raise SystemExit(f"They exceed {TOLERANCE}.")


if __name__ == "__main__":
    main()
