"""A utility's records with known truth: readings, dated inspections, events and customers."""

from dataclasses import dataclass

import numpy as np
from support.households import START, Households


@dataclass
class Utility:
    homes: Households  # their labels say who steals on the last day
    inspections: list  # of (meter_id, date, theft, reason)
    events: list
    customers: list

    def write(self, folder, order=None):
        """`order` is a random generator that shuffles every table's rows."""
        folder.mkdir(exist_ok=True)
        self.homes.write(folder / "readings.csv", labelled=False)
        tables = {
            "inspections": ["meter_id,date,theft,reason", *map(line, self.inspections)],
            "events": ["meter_id,date,type", *map(line, self.events)],
            "customers": ["meter_id,district,contracted_kw,address", *map(line, self.customers)],
            "readings": (folder / "readings.csv").read_text().splitlines(),
        }
        for name, (header, *rows) in tables.items():
            if order:
                order.shuffle(rows)
            (folder / f"{name}.csv").write_text("\n".join([header, *rows, ""]))
        return folder


def line(cells):
    return ",".join(map(str, cells))


def date(day):
    return str(START + int(day))


def utility(count=1200, days=200, seed=1):
    """A sixth steal. Crews visit half of them and a few honest meters, and end the theft."""
    rng = np.random.default_rng(seed)
    season = 1 + 0.3 * np.cos(np.arange(days) * 2 * np.pi / 365)
    use = rng.lognormal(2, 0.5, (count, 1)) * season * rng.lognormal(0, 0.15, (count, days))
    thief = np.arange(count) % 6 == 0
    onsets = rng.integers(days // 8, days // 2, count)
    visited = rng.random(count) < np.where(thief, 0.5, 0.12)
    visits = np.where(visited, rng.integers(days // 2 + 15, days - 20, count), days)
    steps = np.arange(days)
    stealing = thief[:, None] & (steps >= onsets[:, None]) & (steps <= visits[:, None])
    readings = np.where(stealing, rng.uniform(0.15, 0.6, (count, 1)) * use, use).round(2)
    ids = [f"m{i}" for i in range(count)]
    homes = Households(ids, readings, (thief & ~visited) * 1, onsets, (use - readings).sum(axis=1))
    return Utility(
        homes,
        [(ids[i], date(visits[i]), int(thief[i]), "tip") for i in np.flatnonzero(visited)],
        [(ids[i], date(rng.integers(days)), "cover_opened") for i in range(1, count, 20)],
        [(ids[i], f"D{i % 5}", 3 + i % 4, f"{i} Mill Lane") for i in range(count)],
    )
