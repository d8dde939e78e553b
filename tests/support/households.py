"""Daily readings with a season and with theft that is known exactly."""

import csv
from dataclasses import dataclass

import numpy as np

START = np.datetime64("2015-01-05")


@dataclass
class Households:
    ids: list
    readings: np.ndarray
    labels: np.ndarray
    onsets: np.ndarray
    stolen: np.ndarray
    start: np.datetime64 = START

    def write(self, path, labelled=True):
        dates = self.start + np.arange(self.readings.shape[1])
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["meter_id", *["label"] * labelled, *dates])
            for i in range(len(self.ids)):
                cells = ["" if np.isnan(value) else f"{value:.2f}" for value in self.readings[i]]
                writer.writerow([self.ids[i], *[self.labels[i]] * labelled, *cells])
        return path


def households(count=400, days=140, seed=1, prefix="m"):
    """Everyone's use sinks by a third with the season. Every tenth household cuts it by 70%."""
    rng = np.random.default_rng(seed)
    true_use = rng.lognormal(2, 0.5, (count, 1)) * np.linspace(1.2, 0.8, days)
    true_use *= rng.lognormal(0, 0.12, (count, days))
    labels = (np.arange(count) % 10 == 0).astype(int)
    onsets = rng.integers(days // 4, 3 * days // 4, count)
    stealing = (labels[:, None] == 1) & (np.arange(days) >= onsets[:, None])
    readings = np.where(stealing, 0.3 * true_use, true_use).round(2)
    ids = [f"{prefix}{i}" for i in range(count)]
    return Households(ids, readings, labels, onsets, (true_use - readings).sum(axis=1))
