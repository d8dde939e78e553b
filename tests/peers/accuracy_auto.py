"""`auto` against LightGBM and scikit-learn's extra trees, all given the `profile` features.

Everything is trained on the households whose hashed ID is not a multiple of 3, on which gridsift's
defaults were also chosen, and measured on the other third. Each peer gets the best of a few
settings, by cross-validation within the training households.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import lightgbm
import numpy as np
import pandas as pd
import xxhash
from harness import gridsift, print_table, real_data, scratch_folder
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

LONDON_INJECTIONS = 8
REDRAWS = 1000


@dataclass
class Part:
    path: Path
    ids: np.ndarray
    labels: np.ndarray
    households: np.ndarray


def boosters() -> list[Any]:
    settings = [(300, 0.015, 15, 0.3), (100, 0.1, 31, 1), (600, 0.03, 31, 0.3)]
    return [
        lightgbm.LGBMClassifier(
            n_estimators=n,
            learning_rate=rate,
            num_leaves=leaves,
            colsample_bytree=share,
            verbose=-1,
        )
        for n, rate, leaves, share in settings
    ]


def forests() -> list[Any]:
    return [
        make_pipeline(
            QuantileTransformer(n_quantiles=200),
            ExtraTreesClassifier(300, min_samples_leaf=leaf, n_jobs=-1, random_state=1),
        )
        for leaf in (2, 10)
    ]


PEERS: dict[str, Callable[[], list[Any]]] = {"LightGBM": boosters, "extra trees": forests}


def take_part(source: Path, last_third: bool) -> Part:
    path = source.with_suffix(f".{'test' if last_third else 'train'}.h5")
    with h5py.File(source) as whole, h5py.File(path, "w") as part:
        ids = whole["meter_id"][:]
        hashes = np.array([xxhash.xxh3_64_intdigest(bytes(i)) for i in ids], dtype=np.uint64)
        households = whole["group_key"][:] if "group_key" in whole else hashes
        kept = (households % np.uint64(3) == 0) == last_third
        for name, array in whole.items():
            part[name] = array[:][kept]
            part[name].attrs.update(array.attrs)
        return Part(path, ids[kept].astype(str), whole["label"][:][kept], households[kept])


def read_result(part: Part, *words: object) -> pd.DataFrame:
    output = part.path.with_suffix(".csv")
    gridsift(*words, "-o", output)
    return pd.read_csv(output, dtype={"meter_id": str}).set_index("meter_id").reindex(part.ids)


def score_all(source: Path) -> pd.DataFrame:
    """Each method's scores for the last third, less the meters with too few readings."""
    train, test = take_part(source, False), take_part(source, True)
    model = source.with_suffix(".model")
    gridsift("train", train.path, "-o", model)
    listed = read_result(test, "score", model, test.path, "--top", 0)
    scores = pd.DataFrame({"label": test.labels, "household": test.households})
    scores["auto"] = listed["probability"].to_numpy()
    known, new = (
        read_result(part, "export", model, part.path, "--format", "features").to_numpy()
        for part in (train, test)
    )
    for name, candidates in PEERS.items():
        how = {"groups": train.households, "cv": GroupKFold(3), "scoring": "roc_auc"}
        best = max(
            candidates(), key=lambda c: cross_val_score(c, known, train.labels, **how).mean()
        )
        scores[name] = best.fit(known, train.labels).predict_proba(new)[:, 1]
    return scores.dropna()


def summarise(title: str, runs: list[pd.DataFrame]) -> list[str]:
    """Mean AUC over the runs, and paired intervals from redrawing the households."""
    households = np.unique(np.concatenate([run["household"] for run in runs]))
    places = [np.searchsorted(households, run["household"]) for run in runs]

    def auc(method: str, copies: np.ndarray) -> float:
        pairs = zip(runs, places, strict=True)
        return np.mean(
            [roc_auc_score(r["label"], r[method], sample_weight=copies[p]) for r, p in pairs]
        )

    once = np.ones(len(households))
    redraws = np.random.default_rng(1).poisson(1, (REDRAWS // len(runs), len(households)))
    ours = np.array([auc("auto", copies) for copies in redraws])
    row = [title, f"{auc('auto', once):.4f}"]
    for peer in PEERS:
        low, high = np.quantile(ours - [auc(peer, copies) for copies in redraws], [0.025, 0.975])
        lead = auc("auto", once) - auc(peer, once)
        row += [f"{auc(peer, once):.4f}", f"{lead:+.4f} ({low:+.4f} to {high:+.4f})"]
    return row


def main() -> None:
    data = real_data()
    with scratch_folder() as folder:
        file = folder / "meters.h5"

        def made_by(*words: object) -> pd.DataFrame:
            gridsift(*words, "-o", file)
            return score_all(file)

        london = [data / "london/daily", "--value-column=energy_sum", "--count-column=energy_count"]
        seeds = range(1, LONDON_INJECTIONS + 1)
        swiss = [data / "swiss/swiss-15min.csv.gz", "--step", "30min"]
        rows = [
            summarise("SGCC, 26 days", [made_by("ingest", data / "sgcc/sgcc-26day.csv")]),
            summarise("London, injected", [made_by("inject", *london, "--seed", s) for s in seeds]),
            summarise("Swiss, injected", [made_by("inject", *swiss)]),
        ]
    leads = [column for peer in PEERS for column in (peer, "`auto`'s lead (95%)")]
    print_table(["Last third of", "`auto`", *leads], rows)


if __name__ == "__main__":
    main()
