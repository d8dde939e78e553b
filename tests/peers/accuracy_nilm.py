"""The accuracy tables of docs/load-disaggregation.md. Needs GRIDSIFT_DATA."""

import argparse
from statistics import mean
from typing import Any

from harness import gridsift, print_table, real_data, scratch_folder

SEEDS = (1, 2, 3)
METHODS = "knn,dae,rf,xgb,svr,lstm,seq2seq,seq2point,arnn,arnn:branches=classifier"
UNTIL_JULY = ("--to", "2013-06-30")


def cell(metrics: dict[str, float]) -> str:
    return f"{metrics['mae']:.1f} / {metrics['f1']:.2f}"


def houses_table(ranks: int) -> None:
    """ARNN with its defaults, on a house that it has seen and on one that it has not."""
    data = real_data() / "nilm"
    june = data / "ukdale-2" / "2013-06.csv.gz"
    splits = {
        "Seen": (data / "ukdale-2", *UNTIL_JULY),
        "Unseen": (data / "refit-2", data / "refit-20", "--test-house", june),
    }
    rows = []
    with scratch_folder() as folder:
        for split, houses in splits.items():
            for appliance in ("kettle", "dishwasher"):
                words = ("nilm", "train", *houses, "--appliance", appliance, "-o", folder / "m.h5")
                runs = [gridsift(*words, "--seed", seed, ranks=ranks) for seed in SEEDS]
                figures = [run["metrics"] for run in runs]
                rows.append(
                    [
                        f"{split}, {appliance}",
                        f"{runs[0]['zero_metrics']['mae']:.1f}",
                        f"{mean(found['mae'] for found in figures):.2f}",
                        ", ".join(f"{found['mae']:.2f}" for found in figures),
                        *(f"{mean(found[key] for found in figures):.2f}" for key in ("sae", "f1")),
                    ]
                )
    print_table(["House, appliance", "Always zero", "MAE (W)", "By seed", "SAE", "F1"], rows)


def methods_table(ranks: int, windows: int) -> None:
    """Every method on one budget."""
    data = real_data() / "nilm"
    results: list[dict[str, Any]] = []
    for houses, appliances in [
        ((data / "ukdale-2", *UNTIL_JULY), "kettle,dishwasher,washing_machine,microwave"),
        ((data / "refit-2-fridge", "--step", "30s"), "fridge"),
    ]:
        words = ("--appliances", appliances, "--methods", METHODS, "--windows", windows)
        results += gridsift("nilm", "compare", *houses, *words, ranks=ranks)["methods"]
    zeros = {result["appliance"]: result["zero_metrics"] for result in results}
    rows = [["always zero", *map(cell, zeros.values())]]
    for method in METHODS.split(","):
        rows.append(
            [f"`{method}`", *(cell(r["metrics"]) for r in results if r["method"] == method)]
        )
    print_table(["MAE (W) / F1", *zeros], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", choices=["houses", "methods"], help="default: both")
    parser.add_argument("--windows", type=int, default=24_000, help="of the table of methods")
    parser.add_argument("--ranks", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.table != "methods":
        houses_table(arguments.ranks)
    if arguments.table != "houses":
        methods_table(arguments.ranks, arguments.windows)


if __name__ == "__main__":
    main()
