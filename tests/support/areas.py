"""Transformer areas whose theft, technical loss and wrong records are known exactly."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

# What a tampered meter shows, given a generator, the true use and the steps in a day.
Tampering = Callable[[np.random.Generator, np.ndarray, int], np.ndarray]


def fixed_share(rng, use, _):
    return use * rng.uniform(0.3, 0.7)


def varying_share(rng, use, _):
    middle = rng.uniform(0.3, 0.7)
    return use * rng.uniform(middle - 0.2, middle + 0.2, use.size)


def random_share(rng, use, _):
    return use * rng.uniform(0.1, 0.8, use.size)


def cap(rng, use, _):
    return use.clip(max=np.quantile(use, rng.uniform(0.2, 0.6)))


def bypass_on_some_days(rng, use, a_day):
    bypassed = rng.random(-(-use.size // a_day)) < rng.uniform(0.3, 0.6)
    return np.where(bypassed.repeat(a_day)[: use.size], 0, use)


def bypass_on_a_timer(rng, use, a_day):
    """Some hours of each day or, for daily readings, some days of each week."""
    cycle = a_day if a_day > 1 else 7
    phase = (np.arange(use.size) + rng.integers(cycle)) % cycle
    return np.where(phase < cycle * rng.uniform(0.25, 0.5), use * rng.uniform(0.1, 0.5), use)


def nothing(_, use, __):
    return np.zeros_like(use)


def made_up_readings(rng, use, _):
    return use.mean() * rng.uniform(0.2, 0.8, use.size)


def share_for_a_while(rng, use, a_day):
    """Until the meter is mended, in the last third of the period."""
    mended = np.arange(use.size) >= use.size * rng.uniform(0.7, 0.95)
    return np.where(mended, use, either_share(rng, use, a_day))


def either_share(rng, use, a_day):
    return (varying_share if rng.random() < 0.3 else fixed_share)(rng, use, a_day)


def made_up_use(rng, meters, days, a_day=1):
    """Households with a season, a daily rhythm, moods that last for days, and chance."""
    time = np.arange(days * a_day) / a_day
    mood = rng.normal(0, 0.1, (meters, days))
    for day in range(1, days):
        mood[:, day] += 0.8 * mood[:, day - 1]
    log_use = rng.normal(2.2, 0.4, (meters, 1)) + mood.repeat(a_day, axis=1)
    log_use += rng.uniform(0.1, 0.4, (meters, 1)) * np.cos(2 * np.pi * time / 365)
    log_use += (a_day > 1) * 0.6 * np.cos(2 * np.pi * (time - rng.normal(0.75, 0.1, (meters, 1))))
    return np.exp(log_use + rng.normal(0, 0.2, log_use.shape)) / a_day


@dataclass
class Grid:
    """Change `read`, `supply` and `filed_under` at will, and then write it."""

    use: np.ndarray
    read: np.ndarray
    supply: np.ndarray
    technical: np.ndarray
    fed_by: np.ndarray
    filed_under: np.ndarray
    a_day: int
    onsets: dict = field(default_factory=dict)  # of each thief
    start: str = "2013-01-01"

    @classmethod
    def of(cls, rng, use, size, a_day=1):
        """Honest meters in areas of `size`, whose supply meters are right to 0.5%."""
        fed_by = np.arange(len(use)) // size
        load = np.add.reduceat(use, np.arange(0, len(use), size))
        copper = 0.015 * load**2 / load.mean(axis=1, keepdims=True)
        technical = rng.uniform(0.02, 0.05, (len(load), 1)) * load + copper
        supply = (load + technical) * rng.normal(1, 0.005, load.shape)
        return cls(use, use.copy(), supply, technical, fed_by, fed_by.copy(), a_day)

    def tamper(self, rng, meter, tampering: Tampering, onset=0):
        self.read[meter, onset:] = tampering(rng, self.use[meter], self.a_day)[onset:]
        self.onsets[meter] = onset

    def add_faults(self, rng, tampering: Tampering):
        """2% have always stolen and 1% begin to, 0.5% are filed wrongly, and 0.3% is missing."""
        meters, steps = self.use.shape
        for meter, lot in enumerate(rng.random(meters)):
            if lot < 0.03:
                onset = 0 if lot < 0.02 else round(steps * rng.uniform(0.2, 0.8))
                self.tamper(rng, meter, tampering, onset)
        areas = len(self.supply)
        for meter in np.flatnonzero(rng.random(meters) < 0.005):
            self.filed_under[meter] = (self.fed_by[meter] + rng.integers(1, areas)) % areas
        self.read[rng.random(self.read.shape) < 0.003] = np.nan
        return self

    def stolen(self, meter):
        return np.nansum(self.use[meter] - self.read[meter])

    def times(self):
        steps = np.arange(self.use.shape[1]) * (1440 // self.a_day)
        times = np.datetime64(self.start, "m") + steps
        return np.datetime_as_string(times, "D" if self.a_day == 1 else "m")

    def write(self, folder=Path()):
        """Returns the words that give the three files to gridsift."""
        times = self.times()
        readings = ([f"m{i}", *cells_of(row)] for i, row in enumerate(self.read))
        areas = ([f"m{i}", f"T{area}"] for i, area in enumerate(self.filed_under))
        supply = (
            [f"T{area}", time, cell]
            for area, row in enumerate(self.supply)
            for time, cell in zip(times, cells_of(row), strict=True)
            if cell
        )
        return [
            write_table(folder / "readings.csv", ["meter_id", *times], readings),
            "--areas",
            write_table(folder / "areas.csv", ["meter_id", "area"], areas),
            "--supply",
            write_table(folder / "supply.csv", ["area", "time", "supplied_kwh"], supply),
        ]


def cells_of(values):
    return ["" if value != value else f"{value:.3f}" for value in values.tolist()]


def write_table(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    return path


def made_up_grid(areas, size, days=365, a_day=1, seed=1):
    rng = np.random.default_rng(seed)
    return rng, Grid.of(rng, made_up_use(rng, areas * size, days, a_day), size, a_day)
