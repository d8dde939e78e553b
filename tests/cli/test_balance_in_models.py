"""`train` and `score` with --areas and --supply: with no labels, undated ones, and inspections."""

import copy
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score
from support import areas
from support.areas import Grid, made_up_use, write_table
from support.tables import METER, read_rows

AREAS, SIZE, DAYS = 50, 16, 240
# The first three do not steal at the end. The one that is filed wrongly also halves its use.
MISFILED, MOVED_OUT, MENDED, FALLING, ALWAYS = range(0, 5 * SIZE, SIZE)
CHANGE, MENDED_ON = 120, 150
QUICK = ["--trees", 40, "--folds", 3]


def date_of(day):
    return str(np.datetime64(Grid.start) + day)


def make_grid(rng):
    use = made_up_use(rng, AREAS * SIZE, DAYS)
    use[[MISFILED, MOVED_OUT], CHANGE:] /= 2
    use[FALLING] = 2 * use.mean(axis=0) * rng.normal(1, 0.05, DAYS)
    grid = Grid.of(rng, use, SIZE)
    grid.filed_under[MISFILED] = AREAS - 1
    grid.read[MENDED, :MENDED_ON] /= 2
    grid.tamper(rng, FALLING, lambda _, use, __: use / 2, CHANGE)
    grid.tamper(rng, ALWAYS, areas.fixed_share)
    for meter in rng.choice(np.arange(5 * SIZE, len(use)), 45, replace=False):
        grid.tamper(rng, meter, areas.either_share, 0 if meter % 3 else rng.integers(40, CHANGE))
    return grid


def write_labels(rng, grid, folder):
    """Half of the thieves and a third of the others, visited after the last onset."""
    rows = [
        [f"m{meter}", int(meter in grid.onsets), date_of(rng.integers(CHANGE + 30, DAYS))]
        for meter in range(5 * SIZE, len(grid.read))
        if rng.random() < (0.5 if meter in grid.onsets else 0.33)
    ]
    write_table(folder / "undated.csv", [METER, "label"], [row[:2] for row in rows])
    write_table(folder / "dated.csv", [METER, "label", "date"], rows)


def read_list(path):
    return {int(row[METER][1:]): row for row in read_rows(path)}


def precision(grid, suspects):
    chances = [float(row["probability"]) for row in suspects.values()]
    return average_precision_score([meter in grid.onsets for meter in suspects], chances)


@pytest.fixture(scope="module")
def case(module_gridsift):
    rng, folder = np.random.default_rng(1), module_gridsift.folder
    grid = make_grid(rng)
    words = grid.write(folder)
    write_labels(rng, grid, folder)
    module_gridsift("balance", *words, "-o", "losses.csv", "--suspects", "alone.csv")
    return grid, words, read_list(folder / "alone.csv")


@pytest.fixture(scope="module", params=["none", "undated", "dated"])
def model(request, module_gridsift, case):
    labels = [] if request.param == "none" else ["--labels", f"{request.param}.csv"]
    module_gridsift("train", *case[1], *labels, *QUICK, "-o", f"{request.param}.h5")
    return module_gridsift.folder / f"{request.param}.h5"


def test_the_list_is_as_good_as_the_balance_alone(gridsift, case, model):
    grid, words, alone = case
    gridsift("score", model, *words, "-o", "suspects.csv")
    suspects = read_list("suspects.csv")
    assert precision(grid, suspects) > max(0.85, precision(grid, alone) - 0.05)
    assert all(row["area"] == f"T{grid.filed_under[i]}" for i, row in suspects.items())

    assert suspects[MISFILED]["flagged"] == suspects[MOVED_OUT]["flagged"] == "0"
    # An undated label does not say whether the theft goes on.
    assert float(suspects[MENDED]["probability"]) < 0.5 or model.stem == "undated"
    assert suspects[MISFILED]["likely_area"] == "T0"
    assert "wrong transformer" in suspects[MISFILED]["note"]

    assert [suspects[i]["onset"] for i in (FALLING, ALWAYS)] == [date_of(CHANGE), ""]
    reason = rf"its transformer lost (\d+) kWh a day more from {date_of(CHANGE)}, "
    amounts = re.fullmatch(reason + r"when this meter fell by (\d+)", suspects[FALLING]["reason_1"])
    hidden = grid.read[FALLING, CHANGE:][:56].mean()
    assert list(map(int, amounts.groups())) == pytest.approx([hidden, hidden], rel=0.2)
    assert "in step with this meter's use" in suspects[ALWAYS]["reason_1"]
    for meter in FALLING, ALWAYS:
        assert suspects[meter]["flagged"] == "1" and "assume" not in suspects[meter]["note"]
        assert float(suspects[meter]["unbilled_kwh"]) == pytest.approx(grid.stolen(meter), rel=0.15)


def test_a_tariff_values_what_the_transformer_lost_on_any_ranks(gridsift, case, model):
    grid, words, _ = case
    for ranks in 1, 3:
        gridsift("score", model, *words, "--tariff", 2, "-o", f"{ranks}.csv", ranks=ranks)
    assert Path("1.csv").read_text() == Path("3.csv").read_text()
    row = read_list("1.csv")[ALWAYS]
    expected = 2 * float(row["probability"]) * grid.stolen(ALWAYS)
    assert float(row["expected_recovery"]) == pytest.approx(expected, rel=0.15)


def test_the_model_asks_for_the_supply(gridsift, case, model):
    assert "--supply" in gridsift.refuses("score", model, *case[1][:3], "-o", "suspects.csv")


@pytest.mark.parametrize("model", ["dated"], indirect=True)
def test_a_theft_that_a_crew_ended_is_not_held_against_the_meter(gridsift, case, model):
    grid = copy.deepcopy(case[0])
    grid.read[FALLING, DAYS - 9 :] *= 2
    write_table("found.csv", [METER, "label", "date"], [[f"m{FALLING}", 1, date_of(DAYS - 10)]])
    words = [*grid.write(Path()), "--labels", "found.csv", "--revisit-after", 0, "--top", 800]
    gridsift("score", model, *words, "-o", "suspects.csv")
    suspects = read_list("suspects.csv")
    assert float(suspects[FALLING]["probability"]) < 0.5 < float(suspects[ALWAYS]["probability"])
    assert not re.search("transformer|missing|no readings", str(suspects[FALLING]))
