"""What --dry-run estimates for a rank, beside the peak that the run then reaches."""

import argparse

from harness import gridsift, print_table, scratch_folder

METERS, DAYS = 100_000, 1034
SHORT = ["--holdout", 0.2, "--epochs", 1]
METHODS = {
    "auto": [],
    "profile+gbdt": ["--trees", 20],
    "raw+gbdt": ["--trees", 3],
    "profile+rf": [],
    "pca+mlp": [],
    "cnn-lg": ["--trees", 20],
    "ssae-hddf": ["--layers", 2],
}


def compare(name: str, words: list[object], ranks: int) -> list[object]:
    estimate = gridsift(*words, "--dry-run", ranks=ranks)["estimated_rank_bytes"]
    peak = gridsift(*words, ranks=ranks)["peak_rank_bytes"]
    return [name, f"{estimate / 1e6:.0f}", f"{peak / 1e6:.0f}", f"{estimate / peak:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the full size")
    parser.add_argument("--ranks", type=int, default=2)
    arguments = parser.parse_args()
    meters, ranks, rows = round(METERS * arguments.scale), arguments.ranks, []
    with scratch_folder() as folder:
        data, model = folder / "meters.h5", folder / "model.h5"
        gridsift("simulate", "--meters", meters, "--days", DAYS, "-o", data, ranks=ranks)
        for method, options in METHODS.items():
            training = ["train", data, "-o", model, "--method", method, *SHORT, *options]
            scoring = ["score", model, data, "-o", folder / "suspects.csv"]
            rows.append(compare(f"train {method}", training, ranks))
            rows.append(compare(f"score {method}", scoring, ranks))
    print(f"{meters:,} meters x {DAYS:,} days on {ranks} ranks\n")
    print_table(["Job", "Estimate MB", "Peak MB", "Ratio"], rows)


if __name__ == "__main__":
    main()
