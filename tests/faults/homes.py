"""A small fleet in one file."""

from pathlib import Path

from support.houses import made_up_house


def write_homes(path: Path) -> None:
    house = made_up_house(600)[:24]
    readings = zip(house.stamps(), house.mains, strict=True)
    rows = [f"{home},{time},{watts}\n" for time, watts in readings for home in "abc"]
    path.write_text("house,time,mains\n" + "".join(rows))
