"""The utility's own job on real data: dated inspections, no labels, and innocent meters.

Name the parts to run, or none for all. Needs GRIDSIFT_DATA. The settings were chosen by backtests
within idb's training period, and on injected theft.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from harness import gridsift, print_table, real_data, scratch_folder
from sklearn.metrics import roc_auc_score

TEST_FROM = "2017-07-01"
LONDON_COLUMNS = ("--value-column", "energy_sum", "--count-column", "energy_count")
PLAN = ("--tariff", 0.25, "--visit-cost", 80, "--top", 0)
QUIRK_SHARE, DRAWS = 0.03, 30


def score(model: Path, *words: object) -> pd.DataFrame:
    gridsift("score", model, *words, "-o", model.with_suffix(".csv"))
    return pd.read_csv(model.with_suffix(".csv"), dtype={"meter_id": str}).set_index("meter_id")


def lightgbm_auc(idb: Path) -> float:
    """On each meter's twelve months before its inspection, and its categories."""
    readings = pd.read_csv(idb / "readings.csv.gz").sort_values(["meter_id", "month"])
    readings["place"] = readings.groupby("meter_id").cumcount()
    visits = pd.read_csv(idb / "inspections.csv").set_index("meter_id")
    x = readings.pivot(index="meter_id", columns="place", values="kwh").rename(columns=str)
    x = x.join(pd.read_csv(idb / "customers.csv.gz", index_col="meter_id").astype("category"))
    x, past = x.loc[visits.index], visits["date"] < TEST_FROM
    peer = lightgbm.LGBMClassifier(
        n_estimators=300, learning_rate=0.015, num_leaves=15, colsample_bytree=0.3, verbose=-1
    ).fit(x[past], visits["theft"][past])
    return roc_auc_score(visits["theft"][~past], peer.predict_proba(x[~past])[:, 1])


def inspections(folder: Path) -> None:
    idb = real_data() / "idb"
    words = [idb / "readings.csv.gz", "--labels", idb / "inspections.csv"]
    words += ["--customers", idb / "customers.csv.gz", "--start", TEST_FROM, "--every", "1y"]
    ours = [gridsift("backtest", *words, "--seed", seed)["metrics"]["auc"] for seed in (1, 2, 3)]
    print_table(
        ["idb, tested from July 2017", "AUC"],
        [
            ["`auto`, seeds 1 to 3", ", ".join(f"{auc:.3f}" for auc in ours)],
            ["LightGBM", f"{lightgbm_auc(idb):.3f}"],
        ],
    )


def no_labels(folder: Path) -> None:
    sgcc = pd.read_csv(real_data() / "sgcc" / "sgcc-26day.csv", index_col="CONS_NO")
    sgcc.drop(columns="FLAG").to_csv(folder / "sgcc.csv")
    idb = real_data() / "idb"
    cases = [
        ("SGCC, 26 days", [folder / "sgcc.csv"], sgcc["FLAG"]),
        (
            "idb",
            [idb / "readings.csv.gz"],
            pd.read_csv(idb / "inspections.csv", index_col="meter_id")["theft"],
        ),
    ]
    rows = []
    for name, words, labels in cases:
        gridsift("train", *words, "-o", folder / "model.h5")
        chances = score(folder / "model.h5", *words, "--top", 0)["probability"].dropna()
        rows.append([name, f"{roc_auc_score(labels[chances.index], chances):.3f}"])
    print_table(["Trained without labels", "AUC on the real labels"], rows)


def sunshine(days: pd.Index) -> np.ndarray:
    return 0.55 - 0.45 * np.cos(2 * np.pi * (pd.to_datetime(days).dayofyear.to_numpy() + 10) / 365)


def add_glitch(use: np.ndarray, days: pd.Index, rng: np.random.Generator) -> None:
    use[rng.choice(np.flatnonzero(~np.isnan(use)))] = rng.choice([5000, 800003])


def add_early_bills(use: np.ndarray, days: pd.Index, rng: np.random.Generator) -> None:
    """A bill every 61 days, until the smart meter came."""
    first = np.flatnonzero(~np.isnan(use))[0]
    for start in range(first, first + 61 * rng.integers(2, 5), 61):
        bill = np.nansum(use[start : start + 61])
        use[start : start + 61] = np.nan
        use[min(start + 60, len(use) - 1)] = bill


def add_solar_export(use: np.ndarray, days: pd.Index, rng: np.random.Generator) -> None:
    """Panels that give 1.6 times the home's mean use on a clear day of June, on a net meter."""
    start = rng.integers(len(use) // 3, len(use) - 240)
    made = 1.6 * np.nanmean(use) * sunshine(days) * rng.uniform(0.4, 1.1, len(use))
    use[start:] -= made[start:]


QUIRKS = {"a glitch": add_glitch, "early bills": add_early_bills, "solar export": add_solar_export}


def planned(model: Path, meters: pd.DataFrame) -> pd.Series:
    meters.round(3).to_csv(model.with_name("meters.csv"))
    return score(model, model.with_name("meters.csv"), *PLAN)["visit"][meters.index] == 1


def quirk_row(model: Path, meters: pd.DataFrame, thief: pd.Series, name: str) -> list[str]:
    """Each draw gives the quirk to 3% of the honest meters, and to 20% of the thieves."""
    rng, untouched = np.random.default_rng(1), planned(model, meters)
    before, after = [], []
    for _ in range(DRAWS):
        chosen = rng.random(len(meters)) < np.where(thief, 0.2, QUIRK_SHARE)
        use = meters.to_numpy().copy()
        for i in np.flatnonzero(chosen):
            QUIRKS[name](use[i], meters.columns, rng)
        before.append(untouched[chosen])
        after.append(planned(model, pd.DataFrame(use, meters.index, meters.columns))[chosen])
    cells = [name]
    for stealing in (False, True):
        for visits in (pd.concat(before), pd.concat(after)):
            cells.append(f"{visits[thief[visits.index].to_numpy() == stealing].mean():.1%}")
    return cells


def quirks(folder: Path) -> None:
    """The models are trained on meters without any quirk."""
    london = [real_data() / "london" / "daily", *LONDON_COLUMNS, "--from", "2012-07-01"]
    tampered, model = folder / "tampered.csv", folder / "model.h5"
    gridsift("inject", *london, "--to", "2014-02-27", "--share", 0.15, "-o", tampered)
    table = pd.read_csv(tampered, index_col="meter_id")
    meters = table.filter(regex=r"^\d")
    meters = meters[meters.notna().mean(axis=1) > 0.5]
    thief = table["label"][meters.index] == 1
    meters.to_csv(folder / "unlabelled.csv")
    rows = []
    for title, data in [("labels", tampered), ("no labels", folder / "unlabelled.csv")]:
        gridsift("train", data, "-o", model)
        rows += [[title, *quirk_row(model, meters, thief, name)] for name in QUIRKS]
    header = [
        "Honest meters planned, untouched",
        "with it",
        "Thieves planned, untouched",
        "with it",
    ]
    print_table(["Trained with", "Quirk", *header], rows)


def new_solar(folder: Path) -> None:
    """Homes with heat pumps, all honest. The model sees import alone, or import less export."""
    days = pd.read_csv(real_data() / "heapo" / "daily.csv.gz", sep=";", dtype={"Household_ID": str})
    days["date"] = days["Timestamp"].str[:10]
    exporting = days[days["kWh_returned_Total"] > 0].groupby("Household_ID")["date"].min()
    first = days.dropna(subset="kWh_received_Total").groupby("Household_ID")["date"].min()
    began = exporting.index[
        (pd.to_datetime(exporting) - pd.to_datetime(first[exporting.index])).dt.days > 60
    ]
    days["import"] = days["kWh_received_Total"]
    days["net"] = days["import"] - days["kWh_returned_Total"].fillna(0)
    rows = []
    for column in ("import", "net"):
        homes, model = folder / "homes.csv", folder / "model.h5"
        days.pivot_table(column, "Household_ID", "date").rename_axis("meter_id").to_csv(homes)
        gridsift("inject", homes, "--share", 0.3, "-o", folder / "tampered.h5")
        for title, data in [("injected labels", folder / "tampered.h5"), ("no labels", homes)]:
            gridsift("train", data, "-o", model)
            flagged = score(model, homes, "--top", 0)["flagged"]
            groups = [flagged[began], flagged.drop(began)]
            rows.append([column, title, *(f"{group.sum()} of {len(group)}" for group in groups)])
    print_table(["Readings", "Trained with", "Flagged: new solar", "Flagged: others"], rows)


PARTS: list[Callable[[Path], None]] = [inspections, no_labels, quirks, new_solar]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with scratch_folder() as scratch:
                part(scratch)
