"""Made-up transformer areas of real households' load, and how well a list finds their faults."""

import csv
import gzip
from collections import defaultdict
from functools import cache

import numpy as np
from sklearn.metrics import average_precision_score
from support.areas import Grid
from support.tables import METER, read_rows


def complete(use):
    """The households with few gaps and some use, with those gaps bridged."""
    use = use[(np.isnan(use).mean(axis=1) < 0.05) & (np.nansum(use, axis=1) > use.shape[1] / 20)]
    steps = np.arange(use.shape[1])
    return np.array([np.interp(steps, steps[row == row], row[row == row]) for row in use])


@cache
def london(data):
    """The days of 2013."""
    days = {str(np.datetime64("2013-01-01") + day): day for day in range(365)}
    use = defaultdict(lambda: np.full(365, np.nan))
    for path in sorted((data / "london" / "daily").glob("*.gz")):
        with gzip.open(path, "rt") as file:
            for row in csv.DictReader(file):
                if row["day"] in days and row["energy_count"] == "48":
                    use[row["LCLid"]][days[row["day"]]] = float(row["energy_sum"])
    use = complete(np.array(list(use.values())))
    return use[use.mean(axis=1) > 1], 1


@cache
def swiss(data):
    """Seven weeks of hours."""
    with gzip.open(data / "swiss" / "swiss-15min.csv.gz", "rt") as file:
        quarters = np.array([row[1:] for row in csv.reader(file)][1:], float).clip(0)
    return complete(quarters.reshape(len(quarters), -1, 4).sum(axis=2)), 24


def real_grid(households, size, meters, tampering, seed):
    """Areas draw on the same households, so each copy gets a scale and noise of its own."""
    (use, a_day), rng = households, np.random.default_rng(seed)
    use = np.vstack([rng.permutation(use)[:size] for _ in range(meters // size)])
    use *= np.exp(rng.normal(0, 0.25, (len(use), 1)) + rng.normal(0, 0.1, use.shape))
    return Grid.of(rng, use, size, a_day).add_faults(rng, tampering)


def judge(grid, suspects):
    rows = sorted(read_rows(suspects), key=lambda row: int(row[METER][1:]))
    thief = np.isin(np.arange(len(rows)), list(grid.onsets))
    flagged = np.array([row["flagged"] == "1" for row in rows])
    named = np.array([float(row["misfiled_probability"] or 0) > 0.5 for row in rows])
    placed = np.array([row["likely_area"] for row in rows]) == [f"T{a}" for a in grid.fed_by]
    misfiled = grid.filed_under != grid.fed_by
    faulty = {*grid.fed_by[thief | misfiled], *grid.filed_under[misfiled]}
    clean = set(grid.fed_by) - faulty
    found = np.flatnonzero(thief & flagged)
    errors = [abs(float(rows[i]["unbilled_kwh"]) / grid.stolen(i) - 1) for i in found]
    return {
        "average_precision": average_precision_score(thief, [-int(row["rank"]) for row in rows]),
        "thieves_flagged": flagged[thief].mean(),
        "flags_right": thief[flagged].mean(),
        "kwh_error": np.median(errors),
        "misfiled_named": named[misfiled].mean(),
        "misfiled_placed": placed[misfiled].mean(),
        "names_right": misfiled[named].mean(),
        "clean_areas": len(clean),
        "clean_areas_flagged": len(clean & set(grid.filed_under[flagged])),
    }
