"""Parquet in and out, through the program."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from support.frames import assert_same_table, long_readings, pa, pd

pq = pytest.importorskip("pyarrow.parquet")
duckdb = pytest.importorskip("duckdb")
pytestmark = pytest.mark.usefixtures("parquet")


def checksum(gridsift, *words, ranks=1):
    return gridsift("info", *words, ranks=ranks)["checksum"]


def checksum_as_csv(gridsift, frame, *options):
    frame.to_csv("same.csv", index=False)
    return checksum(gridsift, "same.csv", *options)


def test_any_writer_and_any_ranks_give_the_checksum_of_the_csv_file(gridsift):
    frame = long_readings()
    frame.sample(frac=1, random_state=1).to_parquet("arrow.parquet", row_group_size=700)
    duckdb.from_df(frame).write_parquet("it's [duck]*.parquet", row_group_size=2048)
    found = {
        checksum(gridsift, path, ranks=ranks)
        for path in ["arrow.parquet", "it's [duck]*.parquet"]
        for ranks in [1, 3]
    }
    assert found == {checksum_as_csv(gridsift, frame)}


@pytest.mark.parametrize(
    "ids, times, values",
    [
        (pa.dictionary(pa.int32(), pa.string()), pa.date32(), pa.float32()),
        (pa.large_string(), pa.timestamp("ns"), pa.decimal128(9, 3)),
        (pa.binary(), pa.timestamp("ms"), pa.decimal128(38, 18)),
        (pa.string(), pa.string(), pa.string()),
    ],
)
def test_types_make_no_difference(gridsift, ids, times, values):
    frame = long_readings()
    texts = pa.array([None if np.isnan(kwh) else str(kwh) for kwh in frame.kwh])
    columns = [pa.array(frame.meter_id, pa.string()).cast(ids), pa.array(frame.time).cast(times)]
    pq.write_table(pa.table([*columns, texts.cast(values)], list(frame)), "typed.parquet")
    # Sums show a reading that is off in its last bits.
    weekly = ["--step", "7d"]
    assert checksum(gridsift, "typed.parquet", *weekly) == checksum_as_csv(gridsift, frame, *weekly)


def test_numbers_of_every_size_and_long_numeric_ids_survive(gridsift):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(30, 40)) * 10.0 ** rng.integers(-12, 20, (30, 40))
    frame = pd.DataFrame(values).add_prefix("f")
    frame["small"] = rng.integers(-128, 127, 30, dtype="i1")
    frame["large"] = rng.integers(2**63, 2**64, 30, dtype="u8")
    frame.insert(0, "meter_id", [Decimal(10**30 + i) for i in range(30)])
    frame.to_parquet("features.parquet")
    assert checksum(gridsift, "features.parquet") == checksum_as_csv(gridsift, frame)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC", "+05:30"])
def test_times_keep_their_zone(gridsift, zone):
    frame = long_readings(6, 120, "h", "2024-10-25", zone)
    frame.to_parquet("zoned.parquet")
    for options in [[], ["--time-zone", "Asia/Shanghai"]]:
        expected = checksum_as_csv(gridsift, frame, *options)
        assert checksum(gridsift, "zoned.parquet", *options) == expected


def test_a_decimal_comma_leaves_typed_numbers_alone(gridsift):
    frame = long_readings()
    frame.to_parquet("a.parquet")
    assert checksum(gridsift, "a.parquet", "--decimal", "comma") == checksum_as_csv(gridsift, frame)


def test_folders_as_spark_writes_them(gridsift):
    frame = long_readings(8, 60)
    table = pa.Table.from_pandas(frame.assign(month=frame.time.dt.month))
    pq.write_to_dataset(
        table, "run=3/lake", ["meter_id", "month"], use_deprecated_int96_timestamps=True
    )
    part = next(Path("run=3/lake").rglob("*.parquet"))
    pq.write_table(pq.ParquetFile(part).read().slice(0, 0), part.with_name("empty.parquet"))
    for litter in ["_SUCCESS", ".part-0.parquet.crc", "_temporary/0/part-9.parquet"]:
        Path("run=3/lake", litter).parent.mkdir(parents=True, exist_ok=True)
        Path("run=3/lake", litter).write_text("x")
    found = {checksum(gridsift, "run=3/lake", "--id-column", "meter_id", ranks=n) for n in [1, 3]}
    assert found == {checksum_as_csv(gridsift, frame)}
    Path("run=3/lake/snap-1.avro").touch()
    assert "Iceberg table" in gridsift.refuses("info", "run=3/lake")
    Path("run=3/lake/_delta_log").mkdir()
    assert "Delta table" in gridsift.refuses("info", "run=3/lake")


def damage(path, group, column):
    chunk = pq.ParquetFile(path).metadata.row_group(group).column(column)
    with open(path, "r+b") as file:
        file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)


def test_only_the_columns_in_use_are_read(gridsift):
    frame = long_readings()
    frame.assign(volts=np.linspace(225, 235, len(frame))).to_parquet("a.pq", row_group_size=3000)
    damage("a.pq", group=1, column=3)
    assert checksum(gridsift, "a.pq", "--value-column", "kwh") == checksum_as_csv(gridsift, frame)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_damaged_file_gets_one_message(gridsift, ranks):
    long_readings().to_parquet("a.parquet", row_group_size=3000)
    Path("cut.parquet").write_bytes(Path("a.parquet").read_bytes()[:-100])
    damage("a.parquet", group=1, column=2)
    for path in ["cut.parquet", "a.parquet"]:
        message = gridsift.refuses("info", path, ranks=ranks)
        assert f"{path}: this Parquet file is cut short or damaged" in message


def test_a_mistyped_column_is_named_with_its_row(gridsift):
    frame = long_readings()
    frame.assign(kwh=frame.kwh.astype(str).mask(frame.index == 4999, "lots")).to_parquet("a.pq")
    assert "a.pq, row 5000, column 3 (kwh): 'lots'" in gridsift.refuses("info", "a.pq", ranks=3)
    frame.assign(kwh=[[1.0]] * len(frame)).to_parquet("b.pq")
    assert "a list" in gridsift.refuses("info", "b.pq", "--value-column", "kwh")
    pd.concat([frame, frame.dropna()[:1].assign(kwh=77.0)]).to_parquet("c.pq")
    assert "row 6001" in gridsift.refuses("info", "c.pq", ranks=3)


def test_every_table_goes_out_and_comes_in(gridsift):
    results = {}
    for kind, ranks in [("csv", 1), ("parquet", 3)]:
        tables = [f"--{name}={name}.{kind}" for name in ["customers", "events"]]
        made = ["--meters", 300, "--days", 90, "--labels", f"labels.{kind}", *tables]
        gridsift("simulate", *made, "-o", f"town.{kind}", ranks=ranks)
        given = [f"town.{kind}", "--labels", f"labels.{kind}", "--label-dates", "ignore", *tables]
        results[kind] = gridsift(
            *["train", *given, "--method", "profile+gbdt", "--trees", 5, "-o", f"{kind}.h5"],
            *["--suspects", f"list.{kind}"],
            ranks=ranks,
        )
    assert results["csv"]["checksum"] == results["parquet"]["checksum"]
    schema = pq.read_schema("list.parquet")
    types = [str(schema.field(name).type) for name in ["rank", "meter_id", "probability", "note"]]
    assert types == ["int64", "string", "double", "string"]
    assert_same_table(pd.read_parquet("list.parquet"), "list.csv")
    assert not list(Path().glob(".gridsift-*"))


def test_ids_go_out_as_they_came_in(gridsift):
    frame = long_readings()
    expected = checksum_as_csv(gridsift, frame)
    for _ in range(2):
        gridsift("ingest", "same.csv", "-o", "wide.parquet")
    assert set(pd.read_parquet("wide.parquet").meter_id) == set(frame.meter_id)
    assert checksum(gridsift, "wide.parquet") == expected
    assert "only a table" in gridsift.refuses("train", "same.csv", "-o", "m.parquet", status=2)


def test_without_duckdb_it_is_named(gridsift):
    long_readings().to_parquet("a.parquet")
    for words in [["info", "a.parquet"], ["simulate", "-o", "b.parquet"]]:
        message = gridsift.refuses(*words, env={"GRIDSIFT_DUCKDB": "/no/libduckdb.so"})
        assert "Parquet needs DuckDB's library" in message
