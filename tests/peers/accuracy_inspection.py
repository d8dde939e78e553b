"""How close the onset and the unbilled kWh come to injected theft, and how hidden thieves rank.

Needs NumPy, h5py and GRIDSIFT_DATA. Settings were chosen on the "chosen on" households alone.
"""

import argparse
import csv
import ctypes
import ctypes.util
from pathlib import Path

import h5py
import numpy as np
from harness import gridsift, print_table, real_data, scratch_folder

LONDON_COLUMNS = ("--value-column", "energy_sum", "--count-column", "energy_count")
HIDDEN_SHARE = 0.2


def is_untouched(meter_id: bytes) -> bool:
    """By the hash that gridsift keys a meter with."""
    xxhash = ctypes.CDLL(ctypes.util.find_library("xxhash"))
    xxhash.XXH3_64bits.restype = ctypes.c_uint64
    return xxhash.XXH3_64bits(meter_id, ctypes.c_size_t(len(meter_id))) % 3 == 0


def score(model: Path, data: Path, top: int) -> dict[bytes, dict[str, str]]:
    listing = model.with_suffix(".csv")
    gridsift("score", model, data, "-o", listing, "--top", top)
    with listing.open() as file:
        return {row["meter_id"].encode(): row for row in csv.DictReader(file)}


def relabelled(data: Path, name: str, meters: np.ndarray, label: int) -> Path:
    """A copy in which the selected meters have this label, and nothing tells of injected theft."""
    with h5py.File(data) as source, h5py.File(data.with_name(name), "w") as copy:
        source.copy("readings", copy)
        source.copy("meter_id", copy)
        copy["label"] = np.where(meters, label, source["label"][:]).astype(np.int8)
    return data.with_name(name)


def inject_london(london: Path, seed: int) -> Path:
    tampered = london.with_name("tampered.h5")
    gridsift("inject", london, "-o", tampered, "--by", "meter", "--share", 0.15, "--seed", seed)
    return tampered


def estimate_errors(tampered: Path, model: Path) -> list[tuple[bool, float, float]]:
    """For each theft of half or more. The list is made without labels; no estimate is infinite."""
    with h5py.File(tampered) as file:
        ids, readings, labels = file["meter_id"][:], file["readings"][:], file["label"][:]
        onsets, stolen = file["onset"][:], file["stolen_kwh"][:]
        start = np.datetime64(np.asarray(file["readings"].attrs["start"]).astype(str).item(), "D")
    listed = score(model, relabelled(tampered, "unlabelled.h5", labels >= 0, -1), len(ids))
    errors = []
    for i in np.flatnonzero(labels == 1):
        if stolen[i] < np.nansum(readings[i, onsets[i] :]):
            continue
        row, days, share = listed[ids[i]], np.inf, np.inf
        if row["onset"]:
            days = abs((np.datetime64(row["onset"]) - start).astype(int) - onsets[i])
            share = abs(float(row["unbilled_kwh"]) / stolen[i] - 1)
        errors.append((is_untouched(ids[i]), days, share))
    return errors


def print_estimates(london: Path, seeds: int, show_untouched: bool) -> None:
    model = london.with_name("estimates.h5")
    gridsift("train", inject_london(london, 0), "-o", model, "--method", "profile+gbdt")
    errors = np.concatenate(
        [estimate_errors(inject_london(london, seed + 1), model) for seed in range(seeds)]
    )
    rows = []
    for untouched in [False, True][: 1 + show_untouched]:
        _, days, share = errors[errors[:, 0] == untouched].T
        rows.append(
            [
                "untouched" if untouched else "chosen on",
                len(days),
                f"{np.median(days):.0f} days",
                f"{np.mean(days <= 7):.0%}",
                f"{np.median(share):.1%}",
                f"{np.mean(share <= 0.25):.0%}",
                int(np.isinf(days).sum()),
            ]
        )
    header = ["Households", "Thefts", "Onset: median error", "within 7 days"]
    print_table([*header, "kWh: median error", "within 25%", "No estimate"], rows)


def median_percentile(data: Path, meters: list[bytes], method: str, *split: object) -> float:
    model = data.with_name("model.h5")
    gridsift("train", data, "-o", model, "--method", method, *split)
    listed = score(model, data, 0)
    return 100 * np.median([int(listed[meter]["rank"]) for meter in meters]) / len(listed)


def hidden_thieves(data: Path, method: str) -> list[object]:
    """Labels some thieves honest, or takes their labels away, which leaves them out of training."""
    with h5py.File(data) as file:
        ids, labels = file["meter_id"][:], file["label"][:]
    order = np.argsort(ids)
    hide = np.zeros(len(ids), bool)
    hide[order] = (labels[order] == 1) & (np.random.default_rng(1).random(len(ids)) < HIDDEN_SHARE)
    hidden, left_out = relabelled(data, "hidden.h5", hide, 0), relabelled(data, "out.h5", hide, -1)
    percentiles = [
        median_percentile(hidden, ids[hide], method),
        median_percentile(left_out, ids[hide], method),
        median_percentile(hidden, ids[hide], method, "--holdout", 0),
    ]
    return [hide.sum(), *(f"{percentile:.1f}" for percentile in percentiles)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="injections for the estimates")
    parser.add_argument("--method", default="auto", help="for the hidden thieves")
    parser.add_argument("--choosing", action="store_true", help="only what settings are chosen on")
    options = parser.parse_args()
    with scratch_folder() as folder:
        london, sgcc = folder / "london.h5", folder / "sgcc.h5"
        gridsift("ingest", real_data() / "london" / "daily", *LONDON_COLUMNS, "-o", london)
        print_estimates(london, options.seeds, not options.choosing)
        if options.choosing:
            return
        gridsift("ingest", real_data() / "sgcc" / "sgcc-26day.csv", "-o", sgcc)
        print_table(
            ["Data", "Hidden thieves", "Under label 0", "Left out", "Under label 0, --holdout 0"],
            [
                ["sgcc-26day.csv", *hidden_thieves(sgcc, options.method)],
                ["London, injected", *hidden_thieves(inject_london(london, 0), options.method)],
            ],
        )


if __name__ == "__main__":
    main()
