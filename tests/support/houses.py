"""A made-up house for tests of plumbing, and writers of its layouts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

START = 1_414_022_400  # Thursday 23 October 2014; clocks went back on the Sunday


@dataclass
class House:
    time: np.ndarray
    mains: np.ndarray
    kettle: np.ndarray
    washer: np.ndarray

    def __getitem__(self, rows):
        return House(self.time[rows], self.mains[rows], self.kettle[rows], self.washer[rows])

    def stamps(self, shift=0, suffix=""):
        times = np.datetime_as_string((self.time + shift).astype("datetime64[s]"))
        return [time.replace("T", " ") + suffix for time in times]


def pulses(rng, steps, every, length, watts):
    power = np.zeros(steps, int)
    for start in rng.integers(0, steps, steps // every):
        power[start : start + rng.integers(length, 2 * length)] = watts
    return power


def made_up_house(steps=20_000, step=30, seed=1):
    """The usual size fills three stretches, so that three ranks all hold some of it."""
    rng = np.random.default_rng(seed)
    kettle, washer = pulses(rng, steps, 150, 4, 2800), pulses(rng, steps, 400, 20, 600)
    mains = 150 + 2 * rng.integers(0, 20, steps) + kettle + washer
    return House(START + step * np.arange(steps), mains, kettle, washer)


def write_columns(path, columns, separator=","):
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path(path).write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def write_house(path, house, **changed):
    columns = {
        "Time": house.stamps(),
        "Aggregate": house.mains,
        "Kettle": house.kettle,
        "WashingMachine": house.washer,
    }
    return write_columns(path, {**columns, **changed})


def write_channels(folder, channels):
    """As UK-DALE and REDD do. A channel is its label, its times and its watts."""
    Path(folder).mkdir()
    labels = "".join(f"{number} {channel[0]}\n" for number, channel in enumerate(channels, 1))
    Path(folder, "labels.dat").write_text(labels)
    for number, (_, times, watts) in enumerate(channels, 1):
        lines = [f"{time} {value}\n" for time, value in zip(times, watts, strict=True)]
        Path(folder, f"channel_{number}.dat").write_text("".join(lines))
    return folder
