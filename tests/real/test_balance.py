"""Thieves and wrong records in made-up areas of real load, with no labels."""

import pytest
from support import areas
from support.real_areas import judge, london, real_grid, swiss


def figures_of(gridsift, grid):
    gridsift("balance", *grid.write(), "-o", "losses.csv", "--suspects", "suspects.csv")
    return judge(grid, "suspects.csv")


def test_areas_of_thirty_households(gridsift, real_data):
    found = figures_of(gridsift, real_grid(london(real_data), 30, 6000, areas.either_share, 1))
    assert found["average_precision"] > 0.87
    assert found["thieves_flagged"] > 0.6 and found["flags_right"] > 0.9
    assert found["kwh_error"] < 0.12
    assert min(found["misfiled_placed"], found["names_right"]) > 0.8
    assert found["clean_areas_flagged"] <= 0.05 * found["clean_areas"]


@pytest.mark.parametrize(
    ("households", "size", "tampering", "least"),
    [
        (london, 100, areas.either_share, 0.65),
        (swiss, 100, areas.either_share, 0.88),
        (london, 50, areas.cap, 0.88),
        (london, 50, areas.bypass_on_a_timer, 0.88),
        (london, 50, areas.nothing, 0.8),
        (london, 50, areas.made_up_readings, 0.8),
        (swiss, 50, areas.bypass_on_some_days, 0.85),
    ],
)
def test_other_areas_and_thefts(gridsift, real_data, households, size, tampering, least):
    grid = real_grid(households(real_data), size, 3000, tampering, 1)
    assert figures_of(gridsift, grid)["average_precision"] > least
