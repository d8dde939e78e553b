"""The list as a workbook, for crews."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.tables import read_rows, write_rows

IDS = ["000123", "123456789012345678901234", "电表一号", "=1+1", "1E5", "2024-01-02", 'a,"b"']
ADDRESS = "北京市朝阳区 007 号\n2 单元"


@pytest.fixture
def lists(gridsift, town):
    cache = Path(os.environ["GRIDSIFT_BUILD"], "CMakeCache.txt").read_text()
    if "XLSXWRITER_FOUND:INTERNAL=1" not in cache:
        assert "without libxlsxwriter" in gridsift.refuses("simulate", "-o", "town.xlsx")
        pytest.skip("this build writes no workbooks")
    rows = read_rows(town)[:300]
    for row, meter in zip(rows, IDS, strict=False):
        row["meter_id"] = meter
    write_rows("town.csv", rows)
    write_rows("people.csv", [{"meter_id": row["meter_id"], "address": ADDRESS} for row in rows])
    gridsift("train", "town.csv", "--method", "profile+gbdt", "--trees", 5, "-o", "model.h5")
    score = ["score", "model.h5", "town.csv", "--customers", "people.csv", "--carry", "address"]
    gridsift(*score, "-o", "list.csv")
    gridsift(*score, "-o", "list.xlsx", ranks=3)
    return [{**row, "meter_id": row["meter_id"].lstrip("'")} for row in read_rows("list.csv")]


def test_texts_are_texts_and_numbers_are_numbers(lists):
    sheet = ElementTree.fromstring(zipfile.ZipFile("list.xlsx").read("xl/worksheets/sheet1.xml"))
    cells = {cell.get("r"): cell for cell in sheet.findall(".//{*}c")}
    for number, row in enumerate(lists, 2):
        assert cells[f"B{number}"].findtext("{*}is/{*}t") == row["meter_id"]
        assert float(cells[f"C{number}"].findtext("{*}v")) == float(row["probability"])
    assert set(IDS) < {row["meter_id"] for row in lists}
    assert not sheet.findall(".//{*}f")


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_shows_the_list_intact(lists, tmp_path):
    as_shown = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", "shown"]
    profile = f"-env:UserInstallation=file://{tmp_path}/profile"
    subprocess.run(["soffice", profile, "--headless", *as_shown, "list.xlsx"], check=True)
    names = ["rank", "meter_id", "onset", "reason_1", "address"]
    shown = read_rows("shown/list.csv")
    assert [[row[n] for n in names] for row in shown] == [[row[n] for n in names] for row in lists]
    assert shown[0]["address"] == ADDRESS
