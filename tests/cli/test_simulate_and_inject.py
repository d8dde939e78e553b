"""Made-up meters, and theft injected into readings."""

from pathlib import Path

import numpy as np
import pytest
from support.readings import read_data, write_data

DAYS = 6


def test_a_province_depends_on_the_seed_alone(gridsift):
    def simulate(name, *more, ranks=1):
        tables = ["--supply", f"{name}.supply", "--alarms", f"{name}.alarms"]
        words = ["simulate", "--meters", 230, "--days", 90, "-o", name, *tables, *more]
        checksum = gridsift(*words, ranks=ranks)["checksum"]
        return checksum, Path(tables[1]).read_text(), Path(tables[3]).read_text()

    one = simulate("one.h5")
    assert simulate("three.csv", ranks=3) == one
    assert gridsift("ingest", "three.csv", "-o", "again.h5")["checksum"] == one[0]
    assert simulate("other.h5", "--seed", 2)[0] != one[0]


def test_a_province_has_seasons_gaps_areas_and_thieves(gridsift):
    gridsift("simulate", "--meters", 2000, "--days", 365, "--thieves", 0.2, "-o", "data.h5")
    data = read_data("data.h5")
    readings, thieves = data["readings"], data["label"] == 1
    assert thieves.mean() == pytest.approx(0.2, abs=0.03)
    assert 0.02 < np.isnan(readings).mean() < 0.15
    assert len(set(data["area_key"])) == 40
    assert np.nanmedian(readings[~thieves, :30]) > 1.15 * np.nanmedian(readings[~thieves, 105:135])
    assert data["onset"][thieves].min() >= 73 and (data["stolen_kwh"][thieves] > 0).mean() > 0.98


@pytest.fixture
def honest(gridsift):
    """Half-hourly, in steps of 0.05 kWh. The last household uses nothing."""
    readings = (np.random.default_rng(1).integers(20, 200, (60, DAYS * 48)) * 0.05).astype("f4")
    readings[-1] = 0
    write_data("honest.h5", readings, "2020-03-02", step_seconds=1800)
    return readings


def injected_days(gridsift, honest, *options):
    gridsift("inject", "honest.h5", "-o", "days.h5", *options)
    data = read_data("days.h5")
    names = [name.decode().split("@") for name in data["meter_id"]]
    data["household"] = np.array([int(meter[1:]) for meter, _ in names])
    day = [int(date[-2:]) - 2 for _, date in names]
    return data, honest.reshape(-1, DAYS, 48)[data["household"], day]


def test_each_attack_does_what_it_says(gridsift, honest):
    data, original = injected_days(gridsift, honest)
    readings, attack = data["readings"], data["attack"]
    assert readings.shape == (60 * DAYS, 48)
    assert np.array_equal(data["label"], attack > 0)
    assert np.array_equal((readings != original).any(axis=1), attack > 0)
    assert 0.4 < data["label"].mean() < 0.6 and set(attack) == set(range(7))
    assert np.array_equal(readings, (np.round(readings / 0.05).astype(int) * 0.05).astype("f4"))
    assert np.allclose(data["stolen_kwh"], (original - readings).sum(axis=1), atol=1e-3)
    assert len(set(zip(data["household"], data["group_key"], strict=True))) == 60
    assert len(set(data["group_key"])) == 60
    for kind, new, old in zip(attack, readings, original, strict=True):
        if kind in (1, 2, 4):
            factors = new / (old.mean() if kind == 4 else old)
            assert factors.min() > 0.17 and factors.max() < 0.83
            assert (np.ptp(factors) < 0.06) == (kind == 1)
        elif kind == 3:
            zeros = np.flatnonzero(new != old)
            assert not new[zeros].any() and 13 <= len(zeros) == np.ptp(zeros) + 1
        elif kind == 5:
            assert np.allclose(new, old.mean(), atol=0.026)
        elif kind == 6:
            assert np.array_equal(new, old[::-1])


def test_attack_three_can_report_its_span_alone(gridsift, honest):
    data, _ = injected_days(gridsift, honest, "--attacks", 3, "--span", "keep", "--share", 1)
    kept = [np.flatnonzero(day) for day in data["readings"][data["label"] == 1]]
    assert len(kept) > 300 and all(13 <= len(span) == np.ptp(span) + 1 < 48 for span in kept)


def test_theft_from_an_onset_keeps_the_past_and_the_gaps(gridsift, honest):
    honest[:, :40] = honest[:, ::13] = np.nan
    write_data("daily.h5", honest, "2020-03-02")
    words = ["inject", "daily.h5", "--share", 1, "-o", "out.h5"]
    assert gridsift(*words, ranks=3)["checksum"] == gridsift(*words)["checksum"]
    data = read_data("out.h5")
    original = honest[[int(name[1:]) for name in data["meter_id"]]]
    assert np.array_equal(np.isnan(data["readings"]), np.isnan(original))
    assert data["label"].sum() == 59
    for row in np.flatnonzero(data["label"]):
        changed = np.flatnonzero(np.abs(data["readings"][row] - original[row]) > 0)
        assert 100 <= data["onset"][row] <= changed[0] < data["onset"][row] + 7
    assert "--by meter" in gridsift.refuses(*words, "--by", "day")


def test_rounding_errors_do_not_mark_the_untouched_days(gridsift, honest):
    gridsift("inject", "honest.h5", "--step", "1h", "-o", "hours.h5")
    readings = read_data("hours.h5")["readings"]
    assert np.array_equal(readings, np.round(readings.astype(float), 2).astype("f4"))
