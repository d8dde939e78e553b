"""The accuracy tables of docs/load-disaggregation.md. Needs GRIDSIFT_DATA."""

import argparse
from statistics import mean
from typing import Any

from harness import cpu_timed, gridsift, print_table, real_data, scratch_folder

SEEDS = (1, 2, 3)
METHODS = "knn,dae,rf,xgb,svr,lstm,seq2seq,seq2point,arnn,arnn:branches=classifier"
UNTIL_JULY = ("--to", "2013-06-30")
FOUR = "kettle,dishwasher,washing_machine,microwave"


def cell(metrics: dict[str, float], decimals: int = 1) -> str:
    return f"{metrics['mae']:.{decimals}f} / {metrics['f1']:.2f}"


def seen() -> tuple[object, ...]:
    return (real_data() / "nilm" / "ukdale-2", *UNTIL_JULY)


def unseen() -> tuple[object, ...]:
    data = real_data() / "nilm"
    return (data / "refit-2", data / "refit-20", "--test-house", data / "ukdale-2/2013-06.csv.gz")


def train(ranks: int, *words: object) -> dict[str, Any]:
    """The result, with the CPU seconds of the whole command."""
    with scratch_folder() as folder:
        seconds, result = cpu_timed(
            lambda: gridsift("nilm", "train", *words, "-o", folder / "m.h5", ranks=ranks)
        )
    return {**result, "cpu_seconds": seconds}


def seen_table(ranks: int) -> None:
    """One model of four appliances against a model of each."""
    singles = [train(ranks, *seen(), "--appliance", name) for name in FOUR.split(",")]
    joint = train(ranks, *seen(), "--appliances", FOUR)
    rows = []
    for name, results, runs in [
        ("Four models", singles, singles),
        ("One model", joint["appliances"], [joint]),
    ]:
        figures = [result["metrics"] for result in results]
        error = mean(found["mae"] for found in figures)
        seconds = sum(run["cpu_seconds"] for run in runs)
        rows.append([name, *(cell(found, 2) for found in figures), f"{error:.2f}", round(seconds)])
    print_table(["MAE (W) / F1", *FOUR.split(","), "Mean", "CPU seconds"], rows)


def unseen_row(name: str, results: list[dict[str, Any]]) -> list[str]:
    figures = [result["metrics"] for result in results]
    return [
        name,
        f"{results[0]['zero_metrics']['mae']:.1f}",
        f"{mean(found['mae'] for found in figures):.2f}",
        ", ".join(f"{found['mae']:.2f}" for found in figures),
        *(f"{mean(found[key] for found in figures):.2f}" for key in ("sae", "f1")),
    ]


def unseen_table(ranks: int) -> None:
    """One model of four appliances, and models of one, on a house that they have not seen."""
    joint = [train(ranks, *unseen(), "--appliances", FOUR, "--seed", seed) for seed in SEEDS]
    rows = [
        unseen_row(f"{name}, one of four", [run["appliances"][number] for run in joint])
        for number, name in enumerate(FOUR.split(","))
    ]
    for name in ("kettle", "dishwasher"):
        runs = [train(ranks, *unseen(), "--appliance", name, "--seed", seed) for seed in SEEDS]
        rows.append(unseen_row(f"{name}, alone", runs))
    print_table(["Appliance", "Always zero", "MAE (W)", "By seed", "SAE", "F1"], rows)


def steps_table(ranks: int) -> None:
    """One model of four appliances on the unseen house, at the steps of smart meters."""
    rows = []
    for step in ("1min", "15min"):
        found = train(ranks, *unseen(), "--appliances", FOUR, "--step", step)["appliances"]
        rows.append([step, *(f"{cell(r['metrics'])} / {r['metrics']['sae']:.2f}" for r in found)])
    rows.append(["Always zero", *(f"{r['zero_metrics']['mae']:.1f}" for r in found)])
    print_table(["MAE (W) / F1 / SAE", *FOUR.split(",")], rows)


def methods_table(ranks: int, windows: int) -> None:
    """Every method on one budget."""
    data = real_data() / "nilm"
    results: list[dict[str, Any]] = []
    for houses, appliances in [
        (seen(), FOUR),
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
    tables = {"seen": seen_table, "unseen": unseen_table, "steps": steps_table}
    parser.add_argument("--table", choices=[*tables, "methods"], help="default: all")
    parser.add_argument("--windows", type=int, default=24_000, help="of the table of methods")
    parser.add_argument("--ranks", type=int, default=1)
    arguments = parser.parse_args()
    for name, table in tables.items():
        if arguments.table in (None, name):
            table(arguments.ranks)
    if arguments.table in (None, "methods"):
        methods_table(arguments.ranks, arguments.windows)


if __name__ == "__main__":
    main()
