"""One model of several appliances, and fleets of houses."""

import gzip
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from support.houses import House, made_up_house, write_channels, write_columns, write_house
from support.tables import read_rows

BOTH = ["--appliances", "kettle,washer", "--window", 64]
HOUSE = made_up_house()
FLEET = {f"h{n}": made_up_house(300 + 100 * n, step=30, seed=n) for n in (2, 3, 9, 10)}


@pytest.fixture(scope="module")
def trained(module_gridsift) -> dict:
    house = write_house(module_gridsift.folder / "house.csv", HOUSE)
    model = module_gridsift.folder / "model.h5"
    result = module_gridsift("nilm", "train", house, *BOTH, "--windows", 3000, "-o", model)
    return {**result, "house": house, "model": model}


def column(rows: list[dict], name: str) -> np.ndarray:
    return np.array([float(row[name]) for row in rows])


def with_only(path: str, house: House, **plugs: np.ndarray) -> str:
    return write_columns(path, {"time": house.stamps(), "mains": house.mains, **plugs})


def write_long(path: str, houses: dict[str, House], by_time: bool = False) -> str:
    rows = [
        (stamp, name, watts)
        for name, house in houses.items()
        for stamp, watts in zip(house.stamps(), house.mains, strict=True)
    ]
    columns = zip(*(sorted(rows) if by_time else rows), strict=True)
    return write_columns(path, dict(zip(["time", "meter_id", "watts"], columns, strict=True)))


def test_one_model_learns_both_appliances(gridsift, trained) -> None:
    rows = trained["appliances"]
    assert [row["appliance"] for row in rows] == ["kettle", "washer"]
    for row, truth in zip(rows, [HOUSE.kettle, HOUSE.washer], strict=True):
        assert row["zero_metrics"]["mae"] == pytest.approx(truth[16_000:].mean())
        assert row["metrics"]["mae"] < row["zero_metrics"]["mae"] / 2
    assert trained["metrics"]["mae"] == pytest.approx(np.mean([r["metrics"]["mae"] for r in rows]))
    assert gridsift("nilm", "evaluate", trained["model"], trained["house"])["appliances"] == rows
    assert gridsift("info", trained["model"])["appliance"] == "kettle,washer"


def test_houses_may_have_meters_on_different_appliances(gridsift) -> None:
    first, second = made_up_house(4000, seed=2), made_up_house(4000, seed=3)
    houses = [
        with_only("a.csv", first, kettle=first.kettle),
        write_channels(
            "b", [("mains", second.time, second.mains), ("washer", second.time, second.washer)]
        ),
    ]
    words = [*BOTH, "--validation", 0.05, "-o", "m.h5"]
    gridsift("nilm", "train", *houses, *words, "--windows", 3000)
    rows = gridsift("nilm", "evaluate", "m.h5", write_house("c.csv", HOUSE[:3000]))["appliances"]
    assert [row["metrics"]["mae"] < row["zero_metrics"]["mae"] / 2 for row in rows] == [True] * 2
    alone = gridsift("nilm", "evaluate", "m.h5", "a.csv")["appliances"]
    assert [row["appliance"] for row in alone] == ["kettle"]
    short = [*words, "--windows", 200]
    one = gridsift("nilm", "train", *houses, *short)
    for ranks in (2, 3):
        many = gridsift("nilm", "train", *houses[::-1], *short, ranks=ranks)
        for key in ("checksum", "appliances", "validation_appliances"):
            assert many[key] == one[key]
    assert "no house has readings of 'washer'" in gridsift.refuses("nilm", "train", "a.csv", *short)


def test_the_columns_add_up_to_the_mains(gridsift, trained) -> None:
    house = made_up_house(3000, seed=5)
    house.mains = np.maximum(house.mains - 500, house.mains // 4)
    words = ["nilm", "apply", trained["model"], with_only("h.csv", house), "-o", "power.csv"]
    result = gridsift(*words, "--daily", "days.csv")
    rows, days = read_rows("power.csv"), read_rows("days.csv")
    assert list(rows[0]) == ["time", "kettle", "washer", "other"]
    watts = {name: column(rows, name) for name in ("kettle", "washer", "other")}
    assert min(map(min, watts.values())) == 0 and (watts["other"] < 0.25).any()
    assert sum(watts.values()) == pytest.approx(house.mains, abs=1e-6)
    assert [(day["house"], day["date"], day["hours"]) for day in days] == [
        ("h", "2014-10-23", "24.00"),
        ("h", "2014-10-24", "1.00"),
    ]
    for name, values in {**watts, "mains": house.mains}.items():
        expected = [values[:2880].sum() / 120_000, values[2880:].sum() / 120_000]
        assert column(days, f"{name}_kwh") == pytest.approx(expected, abs=1e-4)
    assert result["appliances"][0]["share"] == pytest.approx(
        watts["kettle"].sum() / house.mains.sum()
    )


def test_a_fleet_gets_what_each_house_gets_alone(gridsift, trained) -> None:
    def tables(*words: object, ranks: int = 1) -> tuple[list[dict], list[dict]]:
        outputs = ["-o", "power.csv", "--daily", "days.csv"]
        gridsift("nilm", "apply", trained["model"], *words, *outputs, ranks=ranks)
        return read_rows("power.csv"), read_rows("days.csv")

    Path("fleet").mkdir()
    paths = [with_only(f"fleet/{name}.csv", house) for name, house in FLEET.items()]
    power, days = [], []
    for name, path in zip(FLEET, paths, strict=True):
        alone = tables(path)
        power += [{"house": name, **row} for row in alone[0]]
        days += alone[1]
    assert tables(*paths) == tables(*paths, ranks=3) == (power, days)
    assert tables("fleet", "--id-column", "none", ranks=2) == (power, days)
    assert tables(write_long("long.csv", FLEET, by_time=True), ranks=3) == (power, days)


def test_ranks_share_a_house_when_they_outnumber_the_houses(gridsift, trained) -> None:
    fleet = write_long("long.csv", {"a": FLEET["h2"], "b": HOUSE[:12_000]})
    found = []
    for ranks in (1, 3):
        words = ["-o", "power.csv.gz", "--daily", "days.csv", "--report", "report.html"]
        gridsift("nilm", "apply", trained["model"], fleet, *words, ranks=ranks)
        power = gzip.decompress(Path("power.csv.gz").read_bytes())
        found.append((power, Path("days.csv").read_text(), Path("report.html").read_text()))
    assert found[0] == found[1] and found[0][0].count(b"\n") == 12_501


@pytest.mark.heavy
def test_memory_does_not_grow_with_the_houses(gridsift, trained) -> None:
    # The peak moves by a few huge pages between runs. Keeping 8 bytes a reading would add 19 MB.
    idle = HOUSE[:5000]
    idle.mains = 100 + np.arange(5000) % 3
    with_only("h.csv", idle)
    paths = [shutil.copy("h.csv", f"h{n}.csv") for n in range(600)]
    words = ["nilm", "apply", trained["model"], "-o", "power.csv"]
    few, many = gridsift(*words, *paths[:130]), gridsift(*words, *paths)
    assert (many["houses"], many["steps"]) == (600, 3_000_000)
    assert many["peak_rank_bytes"] < few["peak_rank_bytes"] + 10e6


def test_a_fleet_outlasts_houses_that_cannot_be_used(gridsift, trained) -> None:
    dead = made_up_house(200)
    dead.mains *= 0
    fleet = write_long("long.csv", {"dead": dead, "live": FLEET["h2"]})
    words = ["nilm", "apply", trained["model"], fleet, "--daily", "days.csv"]
    result = gridsift(*words, "--report", "report.html", ranks=2)
    assert (result["houses"], result["skipped_houses"]) == (1, 1)
    assert "long.csv, home dead: it has no readings" in result["stdout"]
    assert "House live" in Path("report.html").read_text()
    before = Path("days.csv").read_text()
    assert "none of the houses" in gridsift.run(*words, "--from", "2020-01-01").stderr
    with open(fleet, "a") as file:
        file.write("2014-10-25 00:00:00,live,much\n")
    assert "line 702" in gridsift.refuses(*words, ranks=2)
    assert Path("days.csv").read_text() == before


def test_readings_that_outgrow_memory_are_set_aside(gridsift, trained) -> None:
    fast = {name: made_up_house(40_000, step=1, seed=seed) for seed, name in enumerate("ab")}
    words = ["nilm", "apply", trained["model"], write_long("long.csv", fast, by_time=True)]
    gridsift(*words, "-o", "both.csv")
    gridsift(*words, "--home", "b", "-o", "b.csv")
    both = read_rows("both.csv")
    assert [row for row in both if row.pop("house") == "b"] == read_rows("b.csv")
    assert "absent" in gridsift.refuses(*words, "-o", "both.csv", "--scratch", "absent")


def test_days_follow_the_time_zone(gridsift, trained) -> None:
    house = HOUSE[:2880]
    words = ["nilm", "apply", trained["model"], "--daily", "days.csv", "--time-zone", "Asia/Tokyo"]
    gridsift(*words, write_house("utc.csv", house, Time=house.stamps(0, "Z")))
    assert list(column(read_rows("days.csv"), "hours")) == [15, 9]
    gridsift(*words, write_house("local.csv", house))
    assert list(column(read_rows("days.csv"), "hours")) == [24]


def test_the_report_stacks_the_load(gridsift, trained) -> None:
    fleet = write_long("long.csv", {"<b>": FLEET["h9"], "c": FLEET["h3"]})
    words = ["--report", "report.html", "--svg", "span.svg"]
    result = gridsift("nilm", "apply", trained["model"], fleet, *words)
    page = Path("report.html").read_text()
    assert "House &#60;b&#62;" in page and page.count("class='area'") == 6
    assert f"{result['appliances'][0]['share']:.0%}" in page
    picture = ElementTree.parse("span.svg").getroot()
    assert {"kettle", "washer", "other"} <= set(picture.itertext())
    areas = [path.get("d") for path in picture.findall(".//{*}path[@class='area']")]
    assert [area.count("L") for area in areas] == [1200] * 3


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["kettle,washer", "--appliance", "kettle"], "not both"),
        (["washer,washing machine"], "the same appliance"),
        (["kettle,other"], "cannot be the name"),
        (["kettle:hot"], "on-watts"),
        (["kettle,washer", "--method", "xgb"], "only arnn"),
        (["kettle,washer", "--appliance-column", "Kettle"], "only one appliance"),
    ],
)
def test_wrong_lists_of_appliances(gridsift, trained, words, remedy) -> None:
    command = ["nilm", "train", trained["house"], "-o", "m.h5", "--appliances", *words]
    assert remedy in gridsift.refuses(*command, status=2)


def test_an_appliance_takes_its_own_threshold(gridsift, trained) -> None:
    words = ["nilm", "train", trained["house"], "-o", "m.h5", "--appliances", "kettle,washer:700"]
    assert "'washer' is never on" in gridsift.refuses(*words)
