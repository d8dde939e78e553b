"""The speed of `nilm apply`, and its memory for a fleet. The speeds need GRIDSIFT_DATA.

Set GRIDSIFT to another build's program, with --table speed, to compare the two."""

import argparse
import os

import numpy as np
from accuracy_nilm import seen
from harness import cpu_timed, gridsift, print_table, scratch_folder, write_house

WEEK = 7 * 24 * 60


def speed_table(methods: list[str], appliances: list[str]) -> None:
    """Whole commands, with their start, reading and writing, on the house that was trained on."""
    rows = []
    with scratch_folder() as folder:
        model, power = folder / "model.h5", folder / "power.csv"
        for method in methods:
            for appliance in appliances:
                words = ("--method", method, "--appliance", appliance, "-o", model)
                error = gridsift("nilm", "train", *seen(), *words)["metrics"]["mae"]
                seconds, result = cpu_timed(
                    lambda: gridsift("nilm", "apply", model, *seen(), "-o", power)
                )
                rate = f"{result['steps'] / seconds:,.0f}"
                rows.append([f"`{method}`", appliance, rate, f"{error:.2f}"])
    print_table(["Method", "Appliance", "Steps a CPU second", "Held-out MAE (W)"], rows)


def memory_table() -> None:
    """Each house has a week of minutes. The model is tiny, since only memory counts here."""
    rows, rng = [], np.random.default_rng(1)
    week = [f"{1_400_000_000 + 60 * i},{w}" for i, w in enumerate(rng.integers(100, 900, WEEK))]
    with scratch_folder() as folder:
        model, one_file = folder / "model.h5", folder / "fleet.csv"
        words = ("--appliances", "kettle", "--method", "dae", "--window", 8, "--stride", 8)
        house = write_house(folder / "house.csv")
        gridsift("nilm", "train", house, *words, "--step", "1min", "--windows", 64, "-o", model)
        for houses in (10, 1000):
            paths = [folder / f"h{number}.csv" for number in range(houses)]
            with one_file.open("w") as file:
                file.write("house,unix,mains\n")
                for path in paths:
                    path.write_text("unix,mains\n" + "\n".join(week) + "\n")
                    file.writelines(f"{path.stem},{row}\n" for row in week)
            outputs = ("--daily", folder / "days.csv")
            runs = [gridsift("nilm", "apply", model, *way, *outputs) for way in (paths, [one_file])]
            rows.append([houses, *(f"{run['peak_rank_bytes'] / 1e6:.0f}" for run in runs)])
    print_table(["Houses", "MB, a file each", "MB, all in one file"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", choices=["speed", "memory"], help="default: both")
    parser.add_argument("--methods", default="arnn,seq2point")
    parser.add_argument("--appliances", default="kettle,dishwasher")
    arguments = parser.parse_args()
    if arguments.table != "speed":
        memory_table()
    if arguments.table != "memory" and "GRIDSIFT_DATA" in os.environ:
        speed_table(arguments.methods.split(","), arguments.appliances.split(","))


if __name__ == "__main__":
    main()
