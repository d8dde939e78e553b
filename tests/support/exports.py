"""Writes meter data the ways utilities do, and reads back what gridsift made of it."""

import gzip
import random
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import h5py

DAYS = [date(2014, 1, 1) + timedelta(day) for day in range(40)]


def population(meters=30, gaps=0.1):
    """Each meter's label, and its readings as exact decimals or None."""
    rng = random.Random(1)
    return {
        f"{i:05d}": (
            int(i % 5 == 0),
            [None if rng.random() < gaps else Decimal(rng.randrange(30000)) / 1000 for _ in DAYS],
        )
        for i in range(meters)
    }


def wide_rows(meters):
    return [["meter_id", "label", *DAYS]] + [[m, y, *row] for m, (y, row) in meters.items()]


def long_rows(meters):
    return [["meter_id", "date", "kwh", "label"]] + [
        [meter, day, value, label]
        for meter, (label, row) in meters.items()
        for day, value in zip(DAYS, row, strict=True)
        if value is not None
    ]


def shuffled(rows):
    return [rows[0], *random.Random(2).sample(rows[1:], len(rows) - 1)]


def as_text(rows, separator=",", blank="", number=str, day=str, cell=str, line_end="\n"):
    def spell(value):
        if isinstance(value, date):
            return day(value)
        return blank if value is None else number(value) if isinstance(value, Decimal) else value

    return "".join(separator.join(cell(str(spell(v))) for v in row) + line_end for row in rows)


def save(path, content, **spelling):
    """`content` is rows, text or bytes. A name that ends in .gz is compressed."""
    content = as_text(content, **spelling) if isinstance(content, list) else content
    content = content.encode() if isinstance(content, str) else content
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def ingested(gridsift, *words, **how):
    """Each meter's readings, and the calendar's attributes."""
    gridsift("ingest", *words, "-o", "out.h5", **how)
    with h5py.File(gridsift.folder / "out.h5") as file:
        readings = dict(zip(file["meter_id"].asstr()[:], file["readings"][:], strict=True))
        return readings, dict(file["readings"].attrs)
