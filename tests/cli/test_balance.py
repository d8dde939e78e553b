"""Thieves, hooks, wrong records and faulty supply meters, from the balance of made-up areas."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from support import areas
from support.areas import Grid, made_up_grid, made_up_use
from support.tables import METER, read_rows, write_rows

OUTPUTS = ["-o", "losses.csv", "--suspects", "suspects.csv", "--report", "report.html"]


def balance(gridsift, grid, *more):
    gridsift("balance", *grid.write(), *OUTPUTS, *more)
    losses = {int(row["area"][1:]): row for row in read_rows("losses.csv")}
    return losses, {int(row[METER][1:]): row for row in read_rows("suspects.csv")}


def flagged(suspects):
    return {meter for meter, row in suspects.items() if row["flagged"] == "1"}


@pytest.mark.parametrize(("days", "a_day"), [(365, 1), (42, 24)])
@pytest.mark.parametrize(
    ("tampering", "pattern", "error"),
    [
        (areas.fixed_share, "fixed_share", 0.1),
        (areas.cap, "cap", 0.45),
        (areas.bypass_on_some_days, "part_time", 0.15),
        (areas.bypass_on_a_timer, "part_time", 0.15),
    ],
)
def test_each_kind_of_theft_is_found_and_sized(gridsift, days, a_day, tampering, pattern, error):
    rng, grid = made_up_grid(8, 15, days, a_day)
    for area in range(6):
        grid.tamper(rng, 15 * area, tampering, area % 2 * days * a_day // 2)
    _, suspects = balance(gridsift, grid)
    assert flagged(suspects) == set(grid.onsets)
    assert [suspects[meter]["pattern"] for meter in grid.onsets].count(pattern) >= 4
    sizes = [float(suspects[meter]["unbilled_kwh"]) / grid.stolen(meter) for meter in grid.onsets]
    assert np.median(np.abs(np.subtract(sizes, 1))) < error


@pytest.mark.parametrize(("days", "a_day"), [(365, 1), (42, 24)])
@pytest.mark.parametrize("tampering", [areas.varying_share, areas.random_share])
def test_a_share_that_varies_is_found_from_its_onset(gridsift, days, a_day, tampering):
    rng, grid = made_up_grid(8, 15, days, a_day)
    for area in range(4):
        grid.tamper(rng, 15 * area, tampering, days * a_day // 2)
    _, suspects = balance(gridsift, grid)
    assert flagged(suspects) <= set(grid.onsets) and len(flagged(suspects)) >= 3
    sizes = [float(suspects[i]["unbilled_kwh"]) / grid.stolen(i) for i in flagged(suspects)]
    assert np.median(sizes) == pytest.approx(1, abs=0.4)


def test_a_theft_that_a_crew_has_found_gets_no_second_visit(gridsift):
    rng, grid = made_up_grid(4, 15)
    for meter, onset in (0, 0), (15, 200), (30, 0):
        grid.tamper(rng, meter, areas.fixed_share, onset)
    ids = {number: row[METER] for number, row in balance(gridsift, grid)[1].items()}
    late, early = (str(grid.times()[step])[:10] for step in (360, 100))
    Path("visits.csv").write_text(f"meter_id,date,theft\n{ids[0]},{late},1\n{ids[15]},{early},1\n")
    plan = ["--labels", "visits.csv", "--tariff", 0.25, "--visit-cost", 20]
    losses, suspects = balance(gridsift, grid, *plan)
    assert {meter for meter, row in suspects.items() if row["visit"] == "1"} == {15, 30}
    assert (suspects[0]["rank"], suspects[0]["note"]) == ("60", f"this theft was found on {late}")
    assert losses[0]["flagged_meters"] == "1"


def test_a_reason_gives_the_date_and_both_amounts(gridsift):
    rng, grid = made_up_grid(3, 20)
    grid.use[0] = 16 * rng.normal(1, 0.02, 365)
    grid = Grid.of(rng, grid.use, 20)
    grid.read[0, 154:] /= 2
    losses, suspects = balance(gridsift, grid)
    assert suspects[0]["onset"] == losses[0]["change_date"] == "2013-06-04"
    words = suspects[0]["reason_1"].split()
    assert " ".join(words[4:-1]) == "kWh a day more from 2013-06-04, when this meter fell by"
    assert [int(words[3]), int(words[-1])] == pytest.approx([8, 8], abs=2)
    assert float(suspects[0]["hidden_share"]) == pytest.approx(0.5, abs=0.03)
    assert float(losses[0]["unexplained_kwh"]) == pytest.approx(8 * 211, rel=0.1)
    for area, row in losses.items():
        assert float(row["technical_kwh"]) == pytest.approx(grid.technical[area].sum(), rel=0.1)
    assert [row["finding"] for row in losses.values()] == ["suspects", "balanced", "balanced"]


def test_a_theft_that_was_ended_has_both_dates(gridsift):
    _, grid = made_up_grid(4, 20)
    grid.read[0, 100:250] *= 0.4
    grid.read[20, :250] *= 0.4
    _, suspects = balance(gridsift, grid)
    assert flagged(suspects) == {0, 20}
    for meter, days in (0, [100, 250]), (20, [250]):
        dates = np.array(re.findall(r"2013-..-..", suspects[meter]["reason_1"]), "datetime64[D]")
        assert (dates - np.datetime64(grid.start)).astype(int) == pytest.approx(days, abs=3)
        assert float(suspects[meter]["unbilled_kwh"]) == pytest.approx(grid.stolen(meter), rel=0.1)


def test_made_up_readings_are_theft_and_no_wrong_record(gridsift):
    rng, grid = made_up_grid(8, 15)
    for area in range(4):
        grid.tamper(rng, 15 * area, areas.made_up_readings)
    _, suspects = balance(gridsift, grid)
    assert flagged(suspects) == set(grid.onsets)
    assert max(float(row["misfiled_probability"]) for row in suspects.values()) < 0.5


def test_an_empty_house_is_told_from_a_meter_that_stopped(gridsift):
    rng = np.random.default_rng(2)
    use = made_up_use(rng, 80, 365)
    use[0, 200:] = use[20] = 0
    grid = Grid.of(rng, use, 20)
    grid.tamper(rng, 40, areas.nothing, 200)
    grid.tamper(rng, 60, areas.nothing)
    _, suspects = balance(gridsift, grid)
    assert flagged(suspects) == {40, 60}
    assert (suspects[40]["pattern"], suspects[40]["onset"]) == ("reads_nothing", "2013-07-20")


def test_hooks_and_street_lights_accuse_nobody(gridsift):
    rng, grid = made_up_grid(20, 20, 56, 24)
    hooks = 2 * made_up_use(rng, 3, 56, 24)
    hooks[0, : 28 * 24] = 0
    grid.supply[:3] += hooks
    grid.supply[3] += 0.3 * (np.arange(56 * 24) % 24 < 7)
    losses, suspects = balance(gridsift, grid)
    assert not flagged(suspects)
    assert losses[0]["change_date"] in ("2013-01-28", "2013-01-29")
    for area in range(3):
        assert losses[area]["finding"] == "no_meter_explains" and "hook" in losses[area]["note"]
        error = float(losses[area]["unexplained_kwh"]) - hooks[area].sum()
        assert abs(error) < 0.1 * hooks[area].sum() + 3 * float(losses[area]["uncertainty_kwh"])


def test_a_meter_filed_wrongly_is_placed_and_not_accused(gridsift):
    rng, grid = made_up_grid(6, 20)
    grid.filed_under[[0, 45]] = 1, 5
    grid.tamper(rng, 5, areas.fixed_share)
    losses, suspects = balance(gridsift, grid)
    assert flagged(suspects) == {5}
    moved = {
        i: (row["area"], row["likely_area"]) for i, row in suspects.items() if row["likely_area"]
    }
    assert moved == {0: ("T1", "T0"), 45: ("T5", "T2")}
    for area, sign in (2, 1), (5, -1):
        row = losses[area]
        assert row["finding"] == "wrong_records"
        assert float(row["misfiled_kwh"]) == pytest.approx(sign * grid.read[45].sum(), rel=1e-4)
        recorded = grid.read[grid.filed_under == area].sum()
        assert float(row["metered_kwh"]) == pytest.approx(recorded, rel=1e-4)
        assert abs(float(row["unexplained_kwh"])) < 0.01 * recorded


def test_supply_meters_that_cannot_be_right_are_named(gridsift):
    _, grid = made_up_grid(9, 20, 28, 24)
    grid.supply[0] *= 0.6
    grid.supply[1] *= 2
    grid.supply[2] *= 1000
    grid.supply[3] /= 1000
    grid.supply[4] = 9
    grid.supply[5] = np.roll(grid.supply[5], 1)
    grid.supply[6] = np.nan
    losses, suspects = balance(gridsift, grid)
    for area, words in enumerate(
        ["read more", "multiple", "multiple", "read more", "stuck", "clock"]
    ):
        assert losses[area]["finding"] == "bad_supply" and words in losses[area]["note"], area
    assert [losses[area]["finding"] for area in (6, 7, 8)] == ["no_supply", "balanced", "balanced"]
    assert not flagged(suspects) and not suspects[0]["probability"]


@pytest.mark.parametrize("days", [10, 365])
def test_a_supply_in_watt_hours_is_no_hook(gridsift, days):
    rng, grid = made_up_grid(2, 20, days)
    grid.supply[0] *= 1000 * rng.normal(1, 0.15, days)
    losses, _ = balance(gridsift, grid)
    assert losses[0]["finding"] == "bad_supply" and "unit" in losses[0]["note"]


def test_gaps_glitches_and_solar_panels_accuse_nobody(gridsift):
    rng = np.random.default_rng(3)
    use = made_up_use(rng, 100, 365)
    use[0, 150:] -= 25 * rng.random(215)
    use[20, :100] = 0
    grid = Grid.of(rng, use, 20)
    grid.read[20, :100] = grid.read[21, 250:] = grid.read[40] = grid.read[60:80, 90:97] = np.nan
    grid.read[rng.random(use.shape) < 0.02] = np.nan
    grid.read[81, 50] = 800_003
    grid.supply[4, [70, 71, 200]] = 0, 0, 1e6
    losses, suspects = balance(gridsift, grid)
    assert not flagged(suspects)
    for area, row in losses.items():
        assert row["finding"] == "balanced"
        rate = grid.technical[area].sum() / (
            grid.technical[area].sum() + use[20 * area :][:20].sum()
        )
        assert float(row["loss_rate"]) == pytest.approx(rate, abs=0.03 if area == 2 else 0.006)


@pytest.mark.parametrize(("size", "days"), [(2, 365), (400, 200)])
def test_tiny_areas_and_more_meters_than_steps(gridsift, size, days):
    rng = np.random.default_rng(4)
    use = made_up_use(rng, 2 * size, days)
    use[1] *= max(1, size / 30)
    grid = Grid.of(rng, use, size)
    grid.tamper(rng, 1, areas.fixed_share)
    assert flagged(balance(gridsift, grid)[1]) == {1}


@pytest.mark.parametrize("days", [1, 2, 3, 7])
def test_a_few_days_give_a_rate_and_no_accusation(gridsift, days):
    _, grid = made_up_grid(3, 10, days)
    losses, suspects = balance(gridsift, grid)
    assert not flagged(suspects)
    rate = 1 - grid.read[:10].sum() / grid.supply[0].sum()
    assert float(losses[0]["loss_rate"]) == pytest.approx(rate, abs=1e-4)


def test_the_same_bytes_on_any_ranks_and_in_any_order(gridsift):
    rng, grid = made_up_grid(24, 25, 120)
    grid.add_faults(rng, areas.either_share).filed_under[[3, 300]] = 7
    words = ["balance", *grid.write(), *OUTPUTS]
    assert gridsift(*words)["misfiled"] >= 2
    expected = [Path(name).read_bytes() for name in OUTPUTS[1::2]]
    for ranks in 2, 3, 5:
        for name in "readings.csv", "areas.csv", "supply.csv":
            rows = read_rows(name)
            write_rows(name, random.Random(ranks).sample(rows + rows[:5], len(rows) + 5))
        gridsift(*words, ranks=ranks)
        assert [Path(name).read_bytes() for name in OUTPUTS[1::2]] == expected


def test_a_tariff_ranks_by_recovery_and_plans_visits(gridsift):
    rng, grid = made_up_grid(3, 20)
    grid.tamper(rng, 0, areas.fixed_share)
    grid.tamper(rng, 20, areas.fixed_share, 320)
    _, suspects = balance(gridsift, grid, "--tariff", 0.25, "--visit-cost", 150)
    recovery = 0.25 * float(suspects[0]["unbilled_kwh"]) - 150
    assert float(suspects[0]["expected_recovery"]) == pytest.approx(recovery, abs=0.02)
    assert [meter for meter, row in suspects.items() if row["visit"] == "1"] == [0]


def test_names_stay_text_and_what_is_left_out_is_said(gridsift):
    rng, grid = made_up_grid(3, 10, 120)
    grid.tamper(rng, 0, areas.fixed_share)
    words = grid.write()
    for name in "readings.csv", "areas.csv", "supply.csv":
        text = Path(name).read_text().replace("m0,", "=m<i>,").replace("T0", "=T<script>")
        Path(name).write_text(text.replace("m29,T2", "unread,T2"))
    result = gridsift("balance", *words, *OUTPUTS, ranks=2)
    suspects, report = read_rows("suspects.csv"), Path("report.html").read_text()
    assert (suspects[0][METER], suspects[0]["area"]) == ("'=m<i>", "'=T<script>")
    assert "=T&#60;script&#62;" in report and "=T<" not in report and "=m<" not in report
    assert (suspects[-1][METER], suspects[-1]["note"]) == ("m29", "it has no area")
    assert "1 of its meters have no readings" in result["stderr"]


def test_missing_tables_and_disputed_rows_are_refused(gridsift):
    readings, *tables = made_up_grid(2, 5, 30)[1].write()
    assert "--supply" in gridsift.refuses("balance", readings, *OUTPUTS, status=2)
    assert "--areas" in gridsift.refuses("balance", readings, *tables[2:], *OUTPUTS, ranks=2)
    rows = read_rows(readings)
    write_rows(readings, [*rows, rows[0] | {"2013-01-05": 99}])
    assert "'m0' is repeated" in gridsift.refuses("balance", readings, *tables, *OUTPUTS, ranks=3)
