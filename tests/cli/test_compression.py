"""Compressed files and archives are read whole or refused, and other formats are named."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from support.exports import as_text, population, save, wide_rows

ROWS = wide_rows(population(200))
FIRST, SECOND = as_text(ROWS[:100]).encode(), as_text(ROWS[100:]).encode()


def zstd(content):
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


PACKERS = {"gz": gzip.compress, "zst": zstd, "xz": lzma.compress, "bz2": bz2.compress}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.fixture(scope="module")
def clean(module_gridsift):
    return module_gridsift("info", save(module_gridsift.folder / "m.csv", ROWS))["checksum"]


@pytest.mark.parametrize("ending", PACKERS)
def test_all_members_are_read_despite_padding(gridsift, clean, ending):
    pack = PACKERS[ending]
    Path("all").mkdir()
    Path(f"all/m.csv.{ending}").write_bytes(pack(FIRST) + bytes(512) + pack(SECOND) + bytes(8))
    assert gridsift("info", "all")["checksum"] == clean


@pytest.mark.parametrize("ending", PACKERS)
def test_no_damaged_or_trailing_part_is_dropped(gridsift, ending):
    first, second = map(PACKERS[ending], (FIRST, SECOND))
    for rest in (flipped(second, 0), flipped(second, len(second) - 6), second[:-5], SECOND):
        assert "cannot read it to the end" in gridsift.refuses("info", save("m", first + rest))


def test_a_zip_archive_stands_for_its_tables(gridsift, clean):
    header = as_text(ROWS[:1]).encode()
    files = {
        "a.csv": FIRST,
        "März/b.CSV": header + SECOND,
        "readme.txt": "x",
        "__MACOSX/._a.csv": "x",
    }
    save("all/m.zip", zipped(files))
    assert gridsift("info", "all/m.zip", ranks=3)["checksum"] == clean
    assert gridsift("info", "all")["checksum"] == clean


ARCHIVE = zipped({"a.csv": FIRST}, zipfile.ZIP_STORED)


def tarred():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return packed.getvalue()


REFUSED = {
    "CRC error": flipped(ARCHIVE, ARCHIVE.index(b"\n00050,") + 1),
    "truncated or damaged": ARCHIVE[:-30],
    "appended": ARCHIVE + SECOND[:300],
    "appended to the zip": ARCHIVE + zipped({"b.csv": FIRST}),
    "m/b.csv, line 2": zipped({"b.csv": "id,2014-01-01\na,x\n"}),
    "holds no CSV": zipped({"a.pdf": "x"}),
    "save the sheet as CSV": zipped({"[Content_Types].xml": "x"}),
    "a tar archive": tarred(),
    "Parquet": b"PAR1\x15\x04\x15\x00",
    "XML": b'<?xml version="1.0"?>\n<feed/>\n',
    "JSON": b'[{"kwh": 1}]\n',
    "NEM13": b"100,NEM13,200401101030,MDA1,Ret1\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_damaged_archives_and_other_formats_are_named(gridsift, cause):
    assert cause in gridsift.refuses("info", save("m", REFUSED[cause]))


def test_a_pipe_without_a_writer_is_refused(gridsift):
    os.mkfifo("pipe")
    assert "pipe" in gridsift.refuses("info", "pipe")
    assert "pipe" in gridsift.refuses("score", "pipe", save("m.csv", ROWS), "-o", "list.csv")


@pytest.mark.parametrize("name", ["x.feather", "x.csv.zst"])
def test_no_output_bears_the_name_of_another_format(gridsift, name):
    assert "writes no" in gridsift.refuses("ingest", save("m.csv", ROWS), "-o", name, status=2)
    assert not Path(name).exists()
