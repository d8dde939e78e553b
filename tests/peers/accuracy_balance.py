"""How well `balance` finds thieves and wrong records in made-up areas of real load.

Each figure is a mean over the seeds. The baseline is non-negative ridge regression of each area's
loss on its meters. It needs GRIDSIFT_DATA.
"""

import argparse
import sys

import numpy as np
from harness import ROOT, gridsift, print_table, real_data, scratch_folder
from scipy.optimize import nnls
from sklearn.metrics import average_precision_score

sys.path.insert(0, str(ROOT / "tests"))
from support import areas
from support.real_areas import judge, london, real_grid, swiss

SHARES = [(london, 30), (london, 100), (swiss, 100)]
OTHER_THEFTS = [
    areas.cap,
    areas.bypass_on_some_days,
    areas.bypass_on_a_timer,
    areas.nothing,
    areas.random_share,
    areas.made_up_readings,
    areas.share_for_a_while,
]
COLUMNS = {
    "Average precision": "average_precision",
    "Regression's": "baseline",
    "Thieves flagged": "thieves_flagged",
    "Flags right": "flags_right",
    "Median kWh error": "kwh_error",
    "Wrong records named": "misfiled_named",
    "With their area": "misfiled_placed",
    "Names right": "names_right",
}


def regression_precision(grid: areas.Grid) -> float:
    read = np.where(np.isnan(grid.read), np.nanmean(grid.read, axis=1, keepdims=True), grid.read)
    suspicion = np.zeros(len(read))
    for area, supply in enumerate(grid.supply):
        meters = read[grid.filed_under == area]
        total = meters.sum(axis=0)
        basis = np.linalg.qr(np.vander(total / total.mean(), 3))[0]
        series = np.vstack([meters, supply - total]).T
        series -= basis @ (basis.T @ series)
        spread = series[:, :-1].std(axis=0) + 1e-9
        design = np.vstack([series[:, :-1], np.diag(spread)])
        shares = nnls(design, np.append(series[:, -1], 0 * spread), maxiter=100_000)[0]
        # A share that all meters have alike cannot be told from technical loss.
        suspicion[grid.filed_under == area] = (shares - np.median(shares)) * np.sqrt(spread)
    return average_precision_score(np.isin(np.arange(len(read)), list(grid.onsets)), suspicion)


def measure(households, size: int, tampering, arguments: argparse.Namespace) -> list[str]:
    runs = []
    for seed in arguments.seeds:
        grid = real_grid(households(real_data()), size, arguments.meters, tampering, seed)
        with scratch_folder() as folder:
            outputs = ["-o", folder / "losses.csv", "--suspects", folder / "suspects.csv"]
            gridsift("balance", *grid.write(folder), *outputs)
            runs.append(judge(grid, folder / "suspects.csv"))
        runs[-1]["baseline"] = regression_precision(grid)
    flagged, clean = (sum(run[k] for run in runs) for k in ("clean_areas_flagged", "clean_areas"))
    means = [f"{np.mean([run[key] for run in runs]):.2f}" for key in COLUMNS.values()]
    case = f"{households.__name__} {size}, {tampering.__name__.replace('_', ' ')}"
    return [case, *means, f"{flagged} of {clean}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--meters", type=int, default=6000)
    arguments = parser.parse_args()
    cases = [(households, size, areas.either_share) for households, size in SHARES]
    cases += [(households, 50, theft) for households in (london, swiss) for theft in OTHER_THEFTS]
    rows = [measure(*case, arguments) for case in cases]
    print_table(["Households, meters an area, theft", *COLUMNS, "Clean areas flagged"], rows)


if __name__ == "__main__":
    main()
