"""Reading CSV: gridsift against pyarrow on one core, then growth with size and with ranks."""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from harness import gridsift, print_table, scratch_folder, timed
from pyarrow import csv

DAYS = np.arange("2014-01-01", 1034, dtype="datetime64[D]")
UNQUOTED = csv.WriteOptions(quoting_style="none", quoting_header="none")
# pyarrow's default, and a size at which it reads wide files faster. Its better time counts.
BLOCK_SIZES = [1 << 20, 16 << 20]
REPEATS = 4

Peer = Callable[[Path, csv.ReadOptions], int]


def population(meters: int) -> tuple[pa.Array, np.ndarray]:
    """IDs, and daily readings with two decimals, of which a quarter are missing."""
    rng = np.random.default_rng(1)
    readings = np.round(rng.lognormal(1.8, 0.9, (meters, len(DAYS))), 2)
    readings[rng.random(readings.shape) < 0.25] = np.nan
    return pa.array([f"M{i:08d}" for i in range(meters)]), readings


def write_wide(path: Path, meters: int) -> Path:
    ids, readings = population(meters)
    days = {str(day): pa.array(readings[:, t], from_pandas=True) for t, day in enumerate(DAYS)}
    csv.write_csv(pa.table({"meter_id": ids, **days}), path, UNQUOTED)
    return path


def write_long(path: Path, meters: int, shuffled: bool = False) -> Path:
    ids, readings = population(meters)
    cells = np.flatnonzero(~np.isnan(readings))
    if shuffled:
        np.random.default_rng(2).shuffle(cells)
    meter, day = np.divmod(cells, len(DAYS))
    table = {"meter_id": ids.take(meter), "date": DAYS[day], "kwh": readings.ravel()[cells]}
    csv.write_csv(pa.table(table), path, UNQUOTED)
    return path


def write_channels(folder: Path, meters: int) -> tuple[Path, Path]:
    """Rows for import and for export, and then the same with a column for each of two tariffs."""
    ids, readings = population(meters)
    cells = np.flatnonzero(~np.isnan(readings))
    meter, day = np.divmod(cells, len(DAYS))
    kwh = readings.ravel()[cells]
    tariffs = {"meter_id": ids.take(meter), "date": DAYS[day], "kwh": kwh, "night": kwh[::-1]}
    csv.write_csv(pa.table(tariffs), folder / "tariffs.csv", UNQUOTED)
    twice = np.repeat(np.arange(len(cells)), 2)
    channel = pa.array(["import", "export"]).take(np.arange(len(twice)) % 2)
    rows = pa.table(tariffs).drop_columns("night").take(twice).append_column("channel", channel)
    csv.write_csv(rows, folder / "channels.csv", UNQUOTED)
    return folder / "channels.csv", folder / "tariffs.csv"


def write_zstd(plain: Path) -> Path:
    path = plain.with_suffix(".csv.zst")
    with pa.CompressedOutputStream(path, "zstd") as packed:
        packed.write(plain.read_bytes())
    return path


def write_nem12(path: Path, meters: int) -> Path:
    """A year of half-hours, with a channel of consumption and one of export."""
    rng = np.random.default_rng(1)
    days = [",".join(map(str, np.round(rng.lognormal(-1.5, 0.9, 48), 3))) for _ in range(1000)]
    with open(path, "w") as file:
        for meter, suffix in product(range(meters), ["E1", "B1"]):
            file.write(f"200,{meter:010d},E1B1,1,{suffix},N1,S1,KWH,30,\n")
            for day, values in zip(DAYS[:365], rng.integers(len(days), size=365), strict=True):
                file.write(f"300,{day.item():%Y%m%d},{days[values]},A,,,20150101000000,\n")
    return path


def pyarrow_wide(path: Path, options: csv.ReadOptions) -> int:
    table = csv.read_csv(path, options)
    return sum(column.null_count for column in table.columns)


def keep_imports(table: pa.Table) -> pa.Table:
    return table.filter(pc.equal(table["channel"], "import"))


def add_tariffs(table: pa.Table) -> pa.Table:
    return table.set_column(2, "kwh", pc.add(table["kwh"], table["night"]))


def pyarrow_long(path: Path, options: csv.ReadOptions, prepare: Callable | None = None) -> int:
    """Pivots by dictionary codes and one scatter, which is far quicker than pandas' pivot."""
    table = csv.read_csv(path, options)
    table = prepare(table) if prepare else table
    ids = pc.dictionary_encode(table["meter_id"]).combine_chunks()
    day = table["date"].cast(pa.int32()).to_numpy()
    day = day - day.min()
    readings = np.full((len(ids.dictionary), day.max() + 1), np.nan, np.float32)
    readings[ids.indices.to_numpy(), day] = table["kwh"].to_numpy()
    return int(np.isnan(readings).sum())


def ingest(path: Path, *options: str, ranks: int = 1, repeats: int = REPEATS) -> dict:
    """The quickest of a few runs. Reading ends with every meter checked and in its place."""
    output = path.with_name("meters.h5")
    runs = [gridsift("ingest", path, *options, "-o", output, ranks=ranks) for _ in range(repeats)]
    return min(runs, key=lambda run: run["seconds"]["read"])


def time_peer(peer: Peer, path: Path, block_size: int) -> list[tuple[float, int]]:
    """Twice: like gridsift, the first run pays for fresh memory, which the second one reuses."""
    pa.set_cpu_count(1)
    pa.set_io_thread_count(1)
    options = csv.ReadOptions(use_threads=False, block_size=block_size)
    return [timed(lambda: peer(path, options)) for _ in range(2)]


def in_new_process(peer: Peer, path: Path, block_size: int) -> list[tuple[float, int]]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(time_peer, peer, path, block_size).result()


def against_pyarrow(title: str, path: Path, peer: Peer | None, *options: str) -> list:
    """The size of a compressed file is that of its text."""
    ours = ingest(path, *options)
    text = path.with_suffix("") if path.suffix == ".zst" else path
    megabytes, seconds = text.stat().st_size / 1e6, ours["seconds"]["read"]
    row = [title, f"{megabytes:.0f}", f"{megabytes / seconds:.0f}"]
    if not peer:
        return [*row, "", "", "", ""]
    for runs in zip(*(in_new_process(peer, path, size) for size in BLOCK_SIZES * 2), strict=True):
        theirs, missing = min(runs)
        assert missing == ours["missing"], "the two sides read different data"
        row += [f"{megabytes / theirs:.0f}", f"{theirs / seconds:.1f}x"]
    return row


def growth(title: str, small: Path, large: Path) -> list:
    seconds = [ingest(path)["seconds"]["read"] for path in (small, large)]
    memory = [ingest(large, ranks=ranks, repeats=1)["peak_rank_bytes"] / 1e6 for ranks in (1, 2, 4)]
    return [title, f"{seconds[1] / seconds[0]:.1f}x", *(f"{size:.0f}" for size in memory)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="share of the full sizes")
    scale = parser.parse_args().scale
    wide_meters, long_meters = int(42_372 * scale), int(20_000 * scale)
    with scratch_folder() as folder:
        wide = write_wide(folder / "wide.csv", wide_meters)
        long = write_long(folder / "long.csv", long_meters)
        shuffled = write_long(folder / "shuffled.csv", long_meters, shuffled=True)
        channels, tariffs = write_channels(folder, long_meters // 2)
        nem12 = write_nem12(folder / "nem12.csv", long_meters // 20)
        print_table(
            ["One core", "MB", "gridsift, MB/s", "pyarrow", "Ratio", "pyarrow, run again", "Ratio"],
            [
                against_pyarrow(f"Wide, {wide_meters:,} x 1,034", wide, pyarrow_wide),
                against_pyarrow(f"Long, {long_meters:,} x 1,034", long, pyarrow_long),
                against_pyarrow("The same, rows shuffled", shuffled, pyarrow_long),
                against_pyarrow("The same in order, as zstd", write_zstd(long), pyarrow_long),
                against_pyarrow(
                    "Half of the rows kept by `--where`",
                    channels,
                    partial(pyarrow_long, prepare=keep_imports),
                    "--where",
                    "channel=import",
                ),
                against_pyarrow(
                    "Two columns summed",
                    tariffs,
                    partial(pyarrow_long, prepare=add_tariffs),
                    "--value-column",
                    "kwh,night",
                ),
                against_pyarrow("NEM12, one of two channels used", nem12, None),
            ],
        )
        print_table(
            ["Layout", "Time for 10x the input", "MB a rank: 1 rank", "2 ranks", "4 ranks"],
            [
                growth("Wide", write_wide(folder / "small.csv", wide_meters // 10), wide),
                growth("Long", write_long(folder / "small.csv", long_meters // 10), long),
            ],
        )


if __name__ == "__main__":
    main()
