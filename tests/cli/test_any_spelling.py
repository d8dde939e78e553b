"""One series, written in random combinations of the ways of exports, reads back the same."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from support.exports import ingested, save

DAYS = 4
# The first of four days, of which the second or third has 23 or 25 hours.
PERIODS = [
    ("UTC", datetime(2023, 1, 30)),
    ("Europe/Berlin", datetime(2023, 3, 25)),
    ("Europe/Berlin", datetime(2023, 10, 28)),
    ("America/New_York", datetime(2023, 11, 4)),
    ("America/Santiago", datetime(2023, 3, 31)),
    ("Africa/Cairo", datetime(2023, 10, 25)),
    ("Asia/Beirut", datetime(2022, 10, 28)),
    ("America/Havana", datetime(2023, 11, 4)),
    ("America/Havana", datetime(2023, 3, 11)),
]
KWH = {"Wh": Decimal("0.001"), "kWh": 1, "MWh": 1000, "W": Decimal("0.001"), "kW": 1, "MW": 1000}


class Export:
    """The choices of one seed, and the rows and options that follow from them."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        pick = self.random.choice
        zone, self.first_day = pick(PERIODS)
        self.zone = ZoneInfo(zone)
        self.step = timedelta(minutes=pick([15, 30, 60]))
        self.registers = pick([False, False, True])
        self.stamps = pick(["start", "end", "both"])
        self.clock = pick(["local", "offset", "utc"])
        # Havana repeats midnight, so there a bare end does not even show its day.
        if zone == "America/Havana" and (self.stamps, self.clock) == ("end", "local"):
            self.clock = "offset"
        self.split_date = self.clock != "utc" and pick([False, True])
        self.unit = pick(list(KWH)[: 3 if self.registers else 6])
        self.unit_from = pick(["option", "name", "column"])
        self.multiplier = pick([1, 40])
        # Rows of two registers cannot be told apart in a repeated hour without offsets.
        unclear = self.registers and self.clock == "local"
        self.channels = pick(["one", "columns", "other rows"] + ["rows"] * (not unclear))

    def intervals(self):
        start, end = (
            (self.first_day + timedelta(days)).replace(tzinfo=self.zone).astimezone(UTC)
            for days in (0, DAYS)
        )
        return [start + i * self.step for i in range((end - start) // self.step)]

    def spell(self, instant):
        local = instant.astimezone(self.zone)
        if self.clock == "utc":
            return [f"{instant:%FT%TZ}"]
        clock = f"{local:%R}" + (f"{local:%z}" if self.clock == "offset" else "")
        return [f"{local:%F}", clock] if self.split_date else [f"{local:%F} {clock}"]

    def times(self, start):
        end = start + self.step
        if self.stamps == "both":
            return self.spell(start) + self.spell(end)
        return self.spell(end if self.stamps == "end" or self.registers else start)

    def written(self, kwh):
        per_hour = timedelta(hours=1) // self.step if self.unit[-1] == "W" else 1
        return f"{kwh * per_hour / KWH[self.unit] / self.multiplier:f}"

    def rows(self, meter, series):
        totals = [Decimal(5000), Decimal(7000)]
        if self.registers:
            series = {min(series) - self.step: (0, 0), **series}
        for start, parts in series.items():
            totals = [total + part for total, part in zip(totals, parts, strict=True)]
            values = totals if self.registers else parts
            cells = {
                "one": [["import", sum(values)]],
                "other rows": [["import", sum(values)], ["export", values[0]]],
                "rows": [["day", values[0]], ["night", values[1]]],
                "columns": [["import", *values]],
            }[self.channels]
            for channel, *numbers in cells:
                unit = [self.unit] * (self.unit_from == "column")
                numbers = [self.written(Decimal(number)) for number in numbers]
                yield [meter, *self.times(start), channel, *numbers, *unit, self.multiplier]

    def header_and_options(self):
        start = ["a", "b"] if self.split_date else ["a"]
        end = [name + "2" for name in start] * (self.stamps == "both")
        suffix = f" ({self.unit})" * (self.unit_from == "name")
        values = [f"v{i}{suffix}" for i in range(1 + (self.channels == "columns"))]
        unit = ["uom"] * (self.unit_from == "column")
        options = ["--time-column", ",".join(start), "--value-column", "v*"]
        options += ["--end-column", ",".join(end)] if end else ["--stamps", self.stamps]
        options += ["--time-zone", self.zone.key, *["--cumulative"] * self.registers]
        options += ["--unit", self.unit] * (self.unit_from == "option")
        options += {"rows": ["--repeats", "sum"], "other rows": ["--where", "c=imp*"]}.get(
            self.channels, []
        )
        return ["meter", *start, *end, "c", *values, *unit, "multiplier"], options


@pytest.mark.parametrize("seed", range(80))
def test_the_same_kwh_come_back(gridsift, seed):
    export = Export(seed)
    draw = export.random.randrange
    meters = {
        meter: {t: (Decimal(draw(1, 900)) / 1000, Decimal(draw(1, 900)) / 1000) for t in times}
        for meter, times in dict.fromkeys("xy", export.intervals()).items()
    }
    rows = [row for meter, series in meters.items() for row in export.rows(meter, series)]
    export.random.shuffle(rows)
    header, options = export.header_and_options()
    path = save("m.csv", [header, *rows])
    readings, calendar = ingested(gridsift, path, *options, ranks=1 if seed % 40 else 3)
    assert calendar["start"].decode() == export.first_day.isoformat(), vars(export)
    for meter, series in meters.items():
        on_the_clock = defaultdict(float)
        for start, parts in series.items():
            on_the_clock[start.astimezone(export.zone).replace(tzinfo=None)] += float(sum(parts))
        steps = timedelta(DAYS) // export.step
        expected = [on_the_clock[export.first_day + i * export.step] for i in range(steps)]
        expected, found = (np.reshape(row, (DAYS, -1)) for row in (expected, readings[meter]))
        # Registers, and ends without offsets, do not show where in a repeated hour the use lay.
        unclear = export.registers or (export.stamps == "end" and export.clock == "local")
        if unclear and len(series) > steps:
            expected, found = expected.sum(axis=1), found.sum(axis=1)
        np.testing.assert_allclose(found, expected, rtol=1e-5, err_msg=str(vars(export)))
