"""Every layout and quirk of a house's files. A knn model holds its windows as they were read, so
equal checksums mean equal readings."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from support.houses import START, made_up_house, write_channels, write_columns, write_house
from support.tables import read_rows

KNN = ["--method", "knn", "--windows", 400, "--window", 16, "-o", "model.h5"]
HOUSE = made_up_house()
HOUR = 3600


def train(gridsift, *words, appliance="kettle", ranks=1):
    return gridsift("nilm", "train", *words, "--appliance", appliance, *KNN, ranks=ranks)


def refusal(gridsift, *words, appliance="kettle", **how):
    return gridsift.refuses("nilm", "train", *words, "--appliance", appliance, *KNN, **how)


def outcome(result):
    return result["checksum"], result["metrics"]


def estimated_times(gridsift, *words):
    gridsift("nilm", "apply", *words, "-o", "power.csv")
    return [row["time"].replace("T", " ") for row in read_rows("power.csv")]


@pytest.fixture(scope="module")
def clean(module_gridsift):
    result = train(module_gridsift, write_house(module_gridsift.folder / "house.csv", HOUSE))
    return {**result, "model": module_gridsift.folder / "model.h5"}


def folder_of_gzipped_parts():
    Path("house").mkdir()
    for name, part in [("b", HOUSE[:7000]), ("a", HOUSE[7000:])]:
        text = Path(write_house("part.csv", part)).read_bytes()
        Path(f"house/{name}.csv.gz").write_bytes(gzip.compress(text, 1))
    return "house"


def spreadsheet():
    days = [f"{s[8:10]}/{s[5:7]}/{s[:4]}" for s in HOUSE.stamps()]
    columns = {"Date": days, "Time": [stamp[11:] for stamp in HOUSE.stamps()]}
    for name, watts in [("Mains (kW)", HOUSE.mains), ("kettle (kW)", HOUSE.kettle)]:
        columns[name] = [f"{value / 1000:.4f}".replace(".", ",") for value in watts]
    return write_columns("house.csv", columns, ";")


def german_names():
    days, clocks = zip(*(stamp.split() for stamp in HOUSE.stamps()), strict=True)
    columns = {"Datum": days, "Uhrzeit": clocks, "Mains": HOUSE.mains, "Kettle": HOUSE.kettle}
    return write_columns("house.csv", columns)


def with_offsets():
    summer = HOUSE.time < START + 73 * HOUR
    times = np.where(summer, HOUSE.stamps(HOUR, "+01:00"), HOUSE.stamps(0, "+00:00"))
    return write_house("house.csv", HOUSE, Time=times)


def refit(**more):
    plugs = {f"Appliance{plug}": HOUSE.washer for plug in range(1, 10)}
    columns = {"Time": HOUSE.stamps(HOUR), "Unix": HOUSE.time, "Aggregate": HOUSE.mains, **plugs}
    return write_columns("CLEAN_House2.csv", {**columns, "Appliance8": HOUSE.kettle, **more})


def refit_with_issues():
    return refit(Issues=HOUSE.time % 2)


def redd():
    leg = np.full_like(HOUSE.mains, 100)
    channels = [("mains", leg), ("mains", HOUSE.mains - leg), ("oven", leg)]
    channels += [("kettle", HOUSE.kettle // 2), ("kettle", HOUSE.kettle // 2)]
    return write_channels("house", [(name, HOUSE.time, watts) for name, watts in channels])


@pytest.mark.parametrize(
    "write",
    [
        folder_of_gzipped_parts,
        spreadsheet,
        german_names,
        with_offsets,
        refit,
        refit_with_issues,
        redd,
    ],
)
def test_a_layout_reads_like_the_plain_file(gridsift, clean, write):
    assert outcome(train(gridsift, write(), ranks=2 if write is redd else 1)) == outcome(clean)


def test_pecan_street_has_kilowatts_many_homes_and_solar(gridsift, clean):
    solar, blank = np.arange(len(HOUSE.time)) % 900, [""] * len(HOUSE.time)
    columns = {
        "dataid": [22] * len(blank) + [661] * len(blank) + [7] * len(blank),
        "localminute": HOUSE.stamps(-6 * HOUR, "-06") * 3,
        "use": [*HOUSE.mains / 1000, *blank, *HOUSE.mains / 1000],
        "grid": [*blank, *(HOUSE.mains - solar) / 1000, *blank],
        "solar": [*blank, *solar / 1000, *blank],
        "kettle1": [*HOUSE.kettle / 1000, *HOUSE.kettle / 1000, *blank],
        "air1": [*blank, *blank, *HOUSE.washer / 1000],
    }
    write_columns("homes.csv", columns)
    for home in (22, 661):
        assert outcome(train(gridsift, "homes.csv", "--home", home)) == outcome(clean)
    both = train(gridsift, "homes.csv", ranks=2)
    assert (both["houses"], both["scored_steps"]) == (3, 2 * clean["scored_steps"])
    assert refusal(gridsift, "homes.csv", "--home", 7).endswith("it has 'air1'")
    assert gridsift("nilm", "apply", "model.h5", "homes.csv", "--daily", "days.csv")["houses"] == 3


def test_spellings_of_a_name_are_one_name(gridsift):
    write_house("house.csv", HOUSE[:3000])
    names = ["washing_machine", "WashingMachine", "washing machine", "washer"]
    results = [train(gridsift, "house.csv", appliance=name) for name in names]
    assert len({result["checksum"] for result in results}) == 1
    assert results[0]["options"]["on-watts"] == 20


def test_shuffled_and_repeated_rows_change_nothing_and_are_counted(gridsift, clean):
    order = np.random.default_rng(1).permutation(np.r_[0:20_000, 500:800])
    write_house("house.csv", HOUSE[order])
    for ranks in (1, 3):
        result = train(gridsift, "house.csv", ranks=ranks)
        assert outcome(result) == outcome(clean)
        assert (result["unsorted"], result["repeated"]) == ((np.diff(order) < 0).sum(), 300)


def test_outages_are_gaps_and_spikes_are_dropped(gridsift, clean):
    mains = HOUSE.mains.copy()
    mains[3000:3500], mains[[100, 9000]] = 0, 49_000
    result = train(gridsift, write_house("house.csv", HOUSE, Aggregate=mains))
    assert (result["outages"], result["spikes"]) == (500, 2)
    mains[[100, 9000]] = mains[[99, 8999]]
    kept = np.r_[0:3000, 3500:20_000]
    write_house("repaired.csv", HOUSE[kept], Aggregate=mains[kept])
    assert outcome(train(gridsift, "repaired.csv")) == outcome(result)
    assert estimated_times(gridsift, clean["model"], "house.csv") == HOUSE[kept].stamps()


def test_stuck_mains_are_a_gap(gridsift, clean):
    # The first run crosses from one stretch to the next; the second is too short.
    mains, edge = HOUSE.mains.copy(), -START // 30 % 8192
    mains[edge - 100 : edge + 140], mains[12_000:12_239] = 777, 777
    write_house("house.csv", HOUSE, Aggregate=mains)
    kept = np.r_[0 : edge - 100, edge + 140 : 20_000]
    assert train(gridsift, "house.csv", ranks=2)["stuck_steps"] == 240
    assert estimated_times(gridsift, clean["model"], "house.csv") == HOUSE[kept].stamps()
    assert train(gridsift, "house.csv", "--stuck-hours", 0)["stuck_steps"] == 0


def test_the_hour_that_a_wall_clock_repeats_is_left_out(gridsift, clean):
    summer = HOUSE.time < START + 73 * HOUR
    stamps = np.where(summer, HOUSE.stamps(HOUR), HOUSE.stamps())
    assert train(gridsift, write_house("house.csv", HOUSE, Time=stamps))["clock_changes"] == 1
    kept = [stamp for stamp in stamps if not stamp.startswith("2014-10-26 01")]
    assert estimated_times(gridsift, clean["model"], "house.csv") == kept
    assert clean["clock_changes"] == 0


def test_a_model_resamples_channels_that_are_out_of_step(gridsift, clean):
    house = HOUSE[:4000]
    fine = START + 6 * np.arange(5 * 4000)
    wobble = np.tile([4, -4, 2, 0, -2], 4000)
    channels = [("aggregate", fine, np.repeat(house.mains, 5) + wobble)]
    channels += [("kettle", START + 10 * np.arange(3 * 4000), np.repeat(house.kettle, 3))]
    expected = gridsift("nilm", "evaluate", clean["model"], write_house("house.csv", house))
    found = gridsift("nilm", "evaluate", clean["model"], write_channels("fine", channels))
    assert (found["metrics"], found["step_seconds"]) == (expected["metrics"], 30)
    assert train(gridsift, "fine")["step_seconds"] == 10
    assert train(gridsift, "fine", "--step", "1min")["step_seconds"] == 60


def test_an_appliance_without_use_gets_a_list_of_the_others(gridsift):
    house = HOUSE[:3000]
    late = np.where(np.arange(3000) > 2900, 90, 0)
    write_house("house.csv", house, Toaster=[""] * 3000, Fridge=late)
    for appliance, cause in [
        ("oven", "no readings"),
        ("toaster", "no readings"),
        ("fridge", "never on"),
    ]:
        message = refusal(gridsift, "house.csv", appliance=appliance, ranks=2)
        assert cause in message and f"'{appliance}'" in message
        assert message.endswith("it has 'Kettle', 'WashingMachine', 'Fridge'")
    assert refusal(gridsift, redd(), appliance="fridge").endswith("it has 'oven', 'kettle'")


def test_bad_files_get_their_cause(gridsift):
    house = HOUSE[:3000]
    write_house("bad.csv", house, Kettle=[*house.kettle[:-1], "lots"])
    assert "bad.csv, line 3001, column 3 (Kettle)" in refusal(gridsift, "bad.csv", ranks=2)
    assert "(kW)" in refusal(gridsift, write_house("kw.csv", house, Aggregate=house.mains / 1000))
    write_columns("bare.csv", {"Time": house.stamps(), "Feed": house.mains, "Kettle": house.kettle})
    assert "--mains-column" in refusal(gridsift, "bare.csv")
    assert "none within --from" in refusal(gridsift, "kw.csv", "--from", "2020-01-01")
    Path("two").mkdir()
    write_house("two/a.csv", house)
    write_house("two/b.csv", made_up_house(3000, seed=2))
    assert "each house a path of its own" in refusal(gridsift, "two")
    with open(Path(redd(), "channel_2.dat"), "a") as channel:
        channel.write("1414022400 high\n")
    assert "channel_2.dat, line 20001" in refusal(gridsift, "house", ranks=2)


def test_marks_of_missing_plug_readings(gridsift):
    def with_gaps(mark):
        kettle = [mark if 5000 <= i < 9000 else watts for i, watts in enumerate(HOUSE.kettle)]
        return outcome(train(gridsift, write_house("house.csv", HOUSE, Kettle=kettle)))

    assert with_gaps(-1) == with_gaps("?") == with_gaps("")


@pytest.mark.parametrize("mains", ["Usage_kW", "Global_active_power"])
def test_kilowatts_by_name(gridsift, clean, mains):
    columns = {"Time": HOUSE.stamps(), mains: HOUSE.mains / 1000, "Kettle_kW": HOUSE.kettle / 1000}
    assert outcome(train(gridsift, write_columns("house.csv", columns))) == outcome(clean)


def test_the_active_power_of_uk_dale(gridsift, clean):
    channels = [("aggregate", HOUSE.time, HOUSE.mains + 99), ("kettle", HOUSE.time, HOUSE.kettle)]
    folder = write_channels("house_1", channels)
    lines = (f"{t}.4 {w} {w + 99} 240.1\n" for t, w in zip(HOUSE.time, HOUSE.mains, strict=True))
    Path(folder, "mains.dat").write_text("".join(lines))
    assert outcome(train(gridsift, folder)) == outcome(clean)
    assert outcome(train(gridsift, folder, "--mains-column", "aggregate")) != outcome(clean)


@pytest.mark.parametrize(("name", "words"), [("{} (Wh)", []), ("{}", ["--unit", "Wh"])])
def test_energy_becomes_power(gridsift, name, words) -> None:
    house = made_up_house(3000, step=900)
    columns = {name.format("Mains"): house.mains / 4, name.format("Kettle"): house.kettle / 4}
    energy = write_columns("energy.csv", {"Time": house.stamps(), **columns})
    watts = train(gridsift, write_house("watts.csv", house))
    assert outcome(train(gridsift, energy, *words, ranks=2)) == outcome(watts)
    assert watts["options"]["on-watts"] == pytest.approx(2000 / 15)


def test_the_options_of_the_theft_reader(gridsift, clean) -> None:
    rows = [
        f"{stamp[:10]},{stamp[11:]},{kind},{mains * factor},{kettle}\n"
        for stamp, mains, kettle in zip(HOUSE.stamps(), HOUSE.mains, HOUSE.kettle, strict=True)
        for kind, factor in [("active", 1), ("reactive", 3)]
    ]
    Path("bare.csv").write_text("".join(rows))
    words = ["bare.csv", "--columns", "on,at,kind,mains,kettle", "--time-column", "on,at"]
    for only in (["--where", "kind=act*"], ["--missing-where", "kind=reactive"]):
        assert outcome(train(gridsift, *words, *only)) == outcome(clean)


def test_a_column_named_mw_is_a_microwave(gridsift, clean) -> None:
    columns = {"Time": HOUSE.stamps(), "Mains": HOUSE.mains, "MW": HOUSE.kettle}
    result = train(gridsift, write_columns("house.csv", columns), "--appliance-column", "MW")
    assert outcome(result) == outcome(clean)


QUARTERS = made_up_house(96 * 30, step=900)


def register_of(watts: np.ndarray, start: float = 87_654.321) -> list[str]:
    """In kWh, at the start of each quarter of an hour and at the end of the last."""
    return [f"{start + kwh:.5f}" for kwh in np.r_[0, np.cumsum(watts)] / 4000]


def write_registers(path: str, mains: list[str], name: str = "Mains") -> str:
    stamps = [*QUARTERS.stamps(), QUARTERS.stamps(900)[-1]]
    return write_columns(path, {"Time": stamps, name: mains})


def mains_by_day(gridsift, model: Path, *words: object, ranks: int = 1) -> list[tuple]:
    gridsift("nilm", "apply", model, *words, "--daily", "days.csv", ranks=ranks)
    return [(float(row["hours"]), float(row["mains_kwh"])) for row in read_rows("days.csv")]


def whole_days(watts: np.ndarray) -> list[tuple]:
    return [(24, pytest.approx(day.sum() / 4000, abs=1e-4)) for day in watts.reshape(-1, 96)]


@pytest.fixture(scope="module")
def quarters(module_gridsift) -> dict:
    folder = module_gridsift.folder
    words = [write_house(folder / "quarters.csv", QUARTERS), "--appliance", "kettle", *KNN]
    result = module_gridsift("nilm", "train", *words[:-1], folder / "quarters.h5")
    return {**result, "model": folder / "quarters.h5"}


def test_times_that_end_their_interval(gridsift, quarters) -> None:
    energy = {"Mains (Wh)": QUARTERS.mains / 4, "Kettle (Wh)": QUARTERS.kettle / 4}
    write_columns("ends.csv", {"Time": QUARTERS.stamps(900), **energy})
    write_columns("named.csv", {"interval_end": QUARTERS.stamps(900), **energy})
    write_columns("both.csv", {"end": QUARTERS.stamps(900), "start": QUARTERS.stamps(), **energy})
    write_house("watts.csv", QUARTERS, Time=QUARTERS.stamps(900))
    assert "--stamps end" in refusal(gridsift, "ends.csv", ranks=2)
    end = ["--stamps", "end"]
    for words in (["ends.csv", *end], ["watts.csv", *end], ["named.csv"], ["both.csv"]):
        assert outcome(train(gridsift, *words)) == outcome(quarters)
    days = ["--from", "2014-10-24", "--to", "2014-10-25"]
    found = mains_by_day(gridsift, quarters["model"], "named.csv", *days, ranks=3)
    assert found == whole_days(QUARTERS.mains)[1:3]


def test_registers_become_power(gridsift, quarters) -> None:
    columns = {"Mains": register_of(QUARTERS.mains), "Kettle": register_of(QUARTERS.kettle, 5)}
    write_columns("house.csv", {"Time": [*QUARTERS.stamps(), QUARTERS.stamps(900)[-1]], **columns})
    assert "give --cumulative" in refusal(gridsift, "house.csv", ranks=2)
    for ranks in (1, 3):
        found = train(gridsift, "house.csv", "--cumulative", ranks=ranks)
        assert outcome(found) == outcome(quarters)
    assert "no register" in refusal(gridsift, write_house("use.csv", QUARTERS), "--cumulative")
    write_registers("named.csv", columns["Mains"], "register")
    found = mains_by_day(gridsift, quarters["model"], "named.csv", "--to", "2014-10-24", ranks=2)
    assert found == whole_days(QUARTERS.mains)[:2]


def test_a_register_that_rolls_over_is_replaced_or_has_gaps(gridsift, quarters) -> None:
    values = np.array(register_of(QUARTERS.mains, 99_990), float) % 100_000
    values[500:] -= values[500] - 1
    cells = [f"{value:.5f}" for value in values]
    cells[300], cells[700:710] = "", [""] * 10
    write_registers("house.csv", cells)
    watts = QUARTERS.mains.copy()
    watts[499], watts[699:710] = 0, 0
    expected = whole_days(watts)
    expected[5], expected[7] = (23.75, expected[5][1]), (21.25, expected[7][1])
    assert mains_by_day(gridsift, quarters["model"], "house.csv", "--cumulative") == expected


def test_coarse_energy_is_neither_an_outage_nor_stuck(gridsift, quarters) -> None:
    kwh = np.r_[[0.01] * 288, [0, 0.01, 0.02] * 96]
    stamps = made_up_house(len(kwh), step=300).stamps()
    write_columns("house.csv", {"time": stamps, "kwh": kwh})
    assert mains_by_day(gridsift, quarters["model"], "house.csv") == [(24, 2.88)] * 2


def test_a_fleet_with_columns_of_units_and_multipliers(gridsift, quarters) -> None:
    day = QUARTERS[:96]
    columns = {
        "MPAN": ["a"] * 96 + ["b"] * 96,
        "timestamp": day.stamps() * 2,
        "value": [*day.mains / 4, *day.mains / 160_000],
        "uom": ["Wh"] * 96 + ["kWh"] * 96,
        "multiplier": [1] * 96 + [40] * 96,
    }
    fleet = write_columns("fleet.csv", columns)
    assert mains_by_day(gridsift, quarters["model"], fleet, ranks=2) == whole_days(day.mains) * 2
    write_columns("bare.csv", {"time": day.stamps(), "consumption": day.mains / 4})
    words = ["nilm", "apply", quarters["model"], "bare.csv", "-o", "power.csv"]
    assert "give --unit" in gridsift.refuses(*words)


def test_a_model_refuses_readings_that_are_too_coarse_for_it(gridsift, clean) -> None:
    words = ["nilm", "apply", clean["model"], write_house("house.csv", QUARTERS), "-o", "power.csv"]
    assert "train one with --step 900s" in gridsift.refuses(*words)
