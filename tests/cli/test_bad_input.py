"""Bad input gets one message with its place and cause, and leaves an old output alone."""

import gzip
import os
import resource
import subprocess
from pathlib import Path

import pytest
from support.exports import as_text, long_rows, population, save, wide_rows

WIDE = "id,label,2014-01-01,2014-01-02\na,0,1,2\n"
LONG = "id,date,kwh\na,2014-01-01,1\na,2014-01-02,2\n"

CASES = {
    "bad cell": (WIDE + "\r\nb,0,1,x\n", "line 4, column 4 (2014-01-02): 'x' is not a number"),
    "infinite cell": (LONG + "a,2014-01-03,1e99\n", "line 4, column 3 (kwh): '1e99' is too large"),
    "bad label": (WIDE + "b,2,1,2\n", "line 3, column 2 (label): '2' is not a label"),
    "no ID": (LONG + ",2014-01-02,2\n", "line 4, column 1 (id): '' is empty"),
    "long ID": (WIDE + "b" * 96 + ",0,1,2\n", "line 3, column 1", "95 bytes"),
    "short row": (WIDE + "b,0,1", "line 3: the row has 3 cells, but the header has 4"),
    "long row": (WIDE + "b,0,1,2,5\n", "line 3: the row has 5 cells"),
    "open quote": (WIDE + '"b,0,1,2\nc,0,1,2\n', "line 3: a quote is opened and never closed"),
    "repeated meter": (WIDE + "b,0,1,2\na,0,1,3\n", "line 4: meter 'a' is repeated", "line 2"),
    "conflict": (LONG + "a,2014/1/1,7.1\n", "line 4: meter 'a' has conflicting", "line 2"),
    "repeated day": ("id,2014-01-01,2014/1/1\na,1,2\n", "line 2, column 3", "column 2"),
    "ambiguous date": ("id,date,kwh\na,01/02/2014,1\n", "line 2, column 2", "--date-order"),
    "ambiguous header": ("id,1/2/2014,1/3/2014\na,1,2\n", "line 1, column 2", "--date-order"),
    "two date orders": ("id,date,kwh\na,1/13/2014,1\na,14/1/2014,1\n", "line 3", "another order"),
    "mistyped header": ("id,2014-01-01,2014-01-0x\na,1,2\n", "line 1, column 3", "not a date"),
    "days without a year": ("id,Jan-24,Jan-25\na,1,2\n", "days without a year"),
    "foreign month": ("id,Apr-24,Mai-24\na,1,2\n", "line 1, column 3", "not a date"),
    "impossible day": ("id,2014-02-28,2014-02-30\na,1,2\n", "line 1, column 3", "not a day"),
    "year 9999": (LONG + "a,9999-01-03,1\n", "line 4, column 2", "1970 to 2099"),
    "stray year": (LONG + "b,2041-01-03,1\n", "line 4: 2041-01-03 lies more than 5 years"),
    "stray header": ("id,2014-01-01,2014-01-02,2004-01-03\na,1,2,3\n", "column 4: 2004-01-03"),
    "too many steps": (
        "id,time,kwh\na,2014-01-01 0:00,1\na,2014-01-01 0:01,1\na,2017-01-01 0:00,1\n",
        "the limit is 1048576 steps",
    ),
    "ambiguous number": (WIDE + 'b,0,"1,234",2\n', "line 3, column 3", "--decimal"),
    "two value columns": ("id,date,in,out\na,2014-01-01,1,2\n", "'in', 'out'", "--value-column"),
    "two ID columns": ("a,b,2014-01-01\nx,y,1\n", "'a', 'b'", "--id-column"),
    "hours as rows": ("at,2014-01-01,2014-01-02\n0:00,1,2\n1:00,3,4\n", "transpose"),
    "power without a unit": ("id,time,avg_power\na,2014-01-01 0:00,1\n", "--unit kW"),
    "reactive energy": ("id,date,EnergykVArh\na,2014-01-01,1\n", "not hold active energy"),
    "no header": ("1.5,2,3\n4,5,6\n", "no header"),
    "no rows": ("id,date,kwh\n", "no meters"),
    "empty": ("", "it is empty"),
    "not UTF-8": (WIDE.encode() + b"\xe9,0,1,2\n", "line 3: the text is not UTF-8", "--encoding"),
    "UTF-16": (WIDE.encode("UTF-16"), "line 1", "--encoding"),
    "workbook": (b"\xd0\xcf\x11\xe0" + bytes(99), ".xlsx", "save the sheet as CSV"),
    "cut gzip": (gzip.compress(WIDE.encode())[:-6], "truncated"),
}


def refusal(gridsift, *words, **how):
    save("out.h5", "old")
    message = gridsift.refuses("ingest", *words, "-o", "out.h5", **how)
    assert [path.read_text() for path in Path().glob("*out.h5*")] == ["old"]
    return message


@pytest.mark.parametrize("case", CASES)
def test_refusals(gridsift, case):
    content, *words = CASES[case]
    message = refusal(gridsift, save("m.csv", content))
    assert all(part in message for part in ["m.csv", *words]), message


def test_the_remedies_work(gridsift):
    path = save("m.csv", 'id,date,kwh\na,01/02/2014,"1,234"\n')
    result = gridsift("info", path, "--date-order", "dmy", "--decimal", "point")
    assert "2014-02-01" in result["stdout"] and result["quality"]["mean_kwh"] == 1234


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("absent.csv", 1, "absent.csv: cannot read it: No such file"),
        ("m.csv --id-column who", 1, "'who', which is not one of the columns"),
        ("m.csv --encoding klingon", 2, "'klingon' is unknown"),
        ("m.csv --step 7h", 2, "'7h' is not a step"),
        ("m.csv --step 1h", 1, "cannot be summed"),
        ("m.csv --from 2015-01-01", 1, "none of that lies between"),
        ("m.csv --labels strangers.csv", 1, "strangers.csv: none of its IDs occurs in m.csv"),
        ("m.csv --labels both.csv", 1, "both.csv: meter 'a' is labelled both 0 and 1"),
    ],
)
def test_options_that_do_not_fit(gridsift, words, status, cause):
    save("m.csv", WIDE)
    save("strangers.csv", "id,label\nA,1\n")
    save("both.csv", "id,label\na,1\na,0\n")
    assert cause in refusal(gridsift, *words.split(), status=status)


@pytest.mark.parametrize(
    ("rows", "last_row", "cause"),
    [
        (wide_rows, ["z", 0, *["x"] * 40], "'x' is not a number"),
        (long_rows, ["z", "soon", 1, 0], "'soon' is not a date"),
        (long_rows, ["00000", "2014-01-02", 99, 1], "99 here"),
    ],
)
def test_a_fault_on_the_last_rank_alone(gridsift, rows, last_row, cause):
    table = [*rows(population(gaps=0)), last_row]
    message = refusal(gridsift, save("m.csv", as_text(table)), ranks=3)
    assert f"m.csv, line {len(table)}" in message and cause in message


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))


@pytest.mark.parametrize(
    ("start", "filler", "count", "cause"),
    [
        (WIDE, "1", 40 << 20, "line 3: the row passes the limit of 32 MB"),
        (WIDE + '"', "a,0,1,2\n", 5 << 20, "line 3: the row passes the limit of 32 MB"),
        (WIDE + "b", ",", 20 << 20, "line 3: the row has 20971521 cells"),
        ("id", ",x", 1 << 20, "line 1: the header has 1048577 columns"),
        (LONG + "a,2014-01-02 00:15,1\na,2099-12-31,1\n", "", 0, "line 5: 2099-12-31 lies"),
    ],
    ids=["line", "quote", "cells", "columns", "span"],
)
def test_limits_hold_under_a_memory_cap(gridsift, start, filler, count, cause):
    path = save("m.csv", start + filler * count + "\n")
    # A sanitizer reserves far more than any such cap.
    cap = None if os.environ.get("GRIDSIFT_SANITIZED") == "1" else cap_memory
    done = subprocess.run(
        gridsift.command("info", path), preexec_fn=cap, capture_output=True, text=True, timeout=60
    )
    path.unlink()
    assert done.returncode == 1 and cause in done.stderr, done.stderr


def test_slips_with_a_file_of_labels(gridsift):
    readings = save("m.csv", LONG)
    labels = save("labels.csv", "id,date,theft,by\na,2014-01-01,no,Müller\n".encode("CP1252"))
    assert "save it as UTF-8" in refusal(gridsift, readings, "--labels", labels)
    save(labels, "id,date,theft,by\na,2014-01-01,no,Miller\n")
    assert "goes after --labels" in refusal(gridsift, readings, labels)
    save(labels, "id,found,by\na,no,Miller\n")
    assert "--label-column" in refusal(gridsift, readings, "--labels", labels)
