"""`import gridsift` against the command line."""

import csv
import os
import pickle
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.frames import assert_same_table, import_package, long_readings, pa, pd
from support.houses import made_up_house, write_house

gs = import_package()
pytestmark = pytest.mark.filterwarnings("ignore::gridsift.DataWarning")
QUICK = {"method": "profile+gbdt", "trees": 5}


def words(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


@pytest.fixture(scope="module")
def province(module_gridsift):
    """The paths of a simulated province's tables."""
    names = ["output", "inspections", "customers", "areas", "supply"]
    paths = {name: module_gridsift.folder / f"{name}.csv" for name in names}
    gs.simulate(meters=1500, days=240, thieves=0.2, **paths)
    return paths


@pytest.fixture(scope="module")
def frames(province):
    return {name: pd.read_csv(path) for name, path in province.items()}


def test_every_kind_of_table_gives_the_checksum_of_the_csv_file(gridsift):
    polars, duckdb = pytest.importorskip("polars"), pytest.importorskip("duckdb")
    frame = long_readings()
    frame.to_csv("a.csv", index=False)
    table = pa.Table.from_pandas(frame)
    wide = frame.pivot(index="meter_id", columns="time", values="kwh")
    kinds = [
        frame.sample(frac=1, random_state=1),
        frame.astype({"meter_id": "category", "kwh": "Float32"}),
        frame.set_index(["meter_id", "time"]).kwh,
        [frame[:1001], table.slice(1001)],
        pa.Table.from_batches(table.to_batches(333)),
        polars.from_pandas(frame),
        polars.from_pandas(frame).cast({"meter_id": polars.Categorical, "time": polars.Date}),
        duckdb.from_df(frame),
        wide,
        wide.rename_axis(None),
        gs.Readings(wide.to_numpy(), wide.index, "2024-01-01"),
    ]
    expected = gridsift("info", "a.csv")["checksum"]
    assert [gs.info(kind)["checksum"] for kind in kinds] == [expected] * len(kinds)
    for kind in [kinds[3], kinds[6], kinds[-1]]:
        found = gs.info(kind, ranks=3)
        assert (found["checksum"], found["ranks"]) == (expected, 3)


def plain_exports():
    """Those that are one header and even rows, with the options that they need."""
    folder = Path(__file__).parents[1] / "fixtures/exports"
    for case in pd.read_csv(folder / "cases.tsv", sep="\t", dtype=str).fillna("").itertuples():
        rows = list(csv.reader((folder / case.file).read_text("utf-8-sig").splitlines()))
        reshaped = "--columns" in case.options or "--header-row" in case.options
        if len({len(row) for row in rows}) == 1 < len(rows[0]) and all(rows[0]) and not reshaped:
            yield pytest.param(folder / case.file, rows, shlex.split(case.options), id=case.file)


@pytest.mark.parametrize("path, rows, options", list(plain_exports()))
def test_an_export_means_the_same_as_a_table_of_texts(path, rows, options):
    keywords = {}
    for group in " ".join(["", *options]).split(" --")[1:]:
        name, _, value = group.partition(" ")
        keywords.setdefault(name, []).append(value or True)
    table = pa.table(list(zip(*rows[1:], strict=True)), rows[0])
    found, expected = (gs.info(given, quiet=True, **keywords) for given in [table, path])
    for name in ["meters", "steps", "quality", "repairs"]:
        assert found[name] == expected[name]


def test_zones_and_options_of_every_shape(gridsift):
    frame = long_readings(6, 120, "h", "2024-10-25", "Europe/Berlin")
    frame = pd.concat([frame.assign(channel="import"), frame.assign(channel="export", kwh=1.0)])
    frame.to_csv("a.csv", index=False)
    expected = gridsift("info", "a.csv", "--where", "channel=import,x", "--from", "2024-10-26")
    found = gs.info(
        frame,
        where={"channel": ["import", "x"]},
        from_=pd.Timestamp("2024-10-26").date(),
        cumulative=False,
        step=None,
    )
    assert found["checksum"] == expected["checksum"]


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_same_model_and_the_same_list(gridsift, province, frames, ranks):
    paths = {"labels": province["inspections"], "customers": province["customers"]}
    tables = {"labels": frames["inspections"], "customers": frames["customers"], "ranks": ranks}
    trained = gridsift("train", province["output"], *words(paths), "--trees=5", "-o", "cli.h5")
    gridsift("score", "cli.h5", province["output"], *words(paths), "--tariff=0.25", "-o", "l.csv")
    model = gs.train(frames["output"], trees=5, **tables)
    assert (model.checksum, model.result["ranks"]) == (trained["checksum"], ranks)
    model.save("python.h5")
    assert gridsift("info", "python.h5")["checksum"] == model.checksum
    for copy in [gs.load("cli.h5"), pickle.loads(pickle.dumps(model))]:
        suspects = copy.score(frames["output"], tariff=0.25, **tables)
        assert_same_table(suspects, "l.csv")
    assert suspects["rank"].dtype.kind == "i"
    top = list(suspects.meter_id[:2])
    explained = model.explain(frames["output"], top, **tables).set_index("meter_id")
    assert list(explained.probability[top]) == pytest.approx(list(suspects.probability[:2]))


def test_a_column_of_ids_can_be_explained(town):
    model = gs.train(town, trees=2, folds=2)
    first = model.score(town).meter_id.head(3)
    for ids in first, pa.array(first), first.to_numpy():
        assert set(model.explain(town, ids).meter_id) == set(first)


def test_backtest_and_balance(gridsift, province, frames):
    options = {**QUICK, "start": "2014-07-01", "every": "1mo"}
    labels = ["--labels", province["inspections"]]
    gridsift("backtest", province["output"], *labels, *words(options), "-o", "rounds.csv")
    rounds = gs.backtest(frames["output"], labels=frames["inspections"], **options)
    assert_same_table(rounds, "rounds.csv")
    grid = words({name: province[name] for name in ["areas", "supply"]})
    gridsift("balance", province["output"], *grid, "-o", "losses.csv", "--suspects", "list.csv")
    losses, suspects = gs.balance(frames["output"], areas=frames["areas"], supply=frames["supply"])
    assert_same_table(losses, "losses.csv")
    assert_same_table(suspects, "list.csv")


def test_studies_and_exports(gridsift, town):
    tuned = gs.tune(town, grid={"leaves": [4, 8]}, **QUICK)
    expected = gridsift("tune", town, "--grid", "leaves=4,8", *words(QUICK), "-o", "tuned.h5")
    assert tuned.checksum == expected["checksum"]
    assert tuned.evaluate(town)["metrics"] == gridsift("evaluate", "tuned.h5", town)["metrics"]
    assert len(tuned.export(town, format="contributions")) == 1500
    methods = ["profile+gbdt:trees=3", "pca+tree"]
    assert list(gs.compare(town, methods=methods, redraws=40).method[:2]) == methods


def test_disaggregation(gridsift):
    house = pd.read_csv(write_house("house.csv", made_up_house(4000)), parse_dates=["Time"])
    options = {"appliance": "kettle", "method": "xgb", "trees": 3, "windows": 2000}
    expected = gridsift("nilm", "train", "house.csv", *words(options), "-o", "house.h5")
    gridsift("nilm", "apply", "house.h5", "house.csv", "-o", "power.csv")
    model = gs.nilm.train(house, **options)
    assert model.checksum == expected["checksum"]
    assert_same_table(gs.nilm.apply(model, house), "power.csv")


def test_a_fleet_of_whole_houses(gridsift, parquet) -> None:
    houses = [write_house(f"{name}.csv", made_up_house(400, seed=ord(name))) for name in "ab"]
    model = gs.nilm.train(houses, appliances=["kettle", "washer"], window=8, windows=200)
    model.save("both.h5")
    gridsift("nilm", "apply", "both.h5", *houses, "-o", "power.csv", "--daily", "days.csv")
    assert_same_table(gs.nilm.apply(model, houses), "power.csv")
    assert_same_table(gs.nilm.daily(model, houses), "days.csv")
    assert_same_table(gs.nilm.daily(model, houses, output="steps.csv"), "days.csv")
    gridsift("nilm", "apply", "both.h5", *houses, "--daily", "days.parquet")
    assert_same_table(pd.read_parquet("days.parquet"), "days.csv")


@pytest.mark.parametrize("ranks", [1, 2])
def test_bad_input_raises_and_the_next_call_works(gridsift, ranks):
    frame = long_readings()
    bad = frame.assign(kwh=frame.kwh.mask(frame.index == 4999, np.inf))
    with pytest.raises(gs.Error, match=r"<input>, row 5000, column 3 \(kwh\): 'inf'"):
        gs.info(bad, ranks=ranks)
    with pytest.raises(gs.UsageError, match="tress is not an option"):
        gs.train(frame, tress=5, ranks=ranks)
    assert gs.info(frame, ranks=ranks)["meters"] == 40


@pytest.mark.parametrize(
    "call, kind",
    [
        (lambda: gs.train("absent.csv"), gs.Error),
        (lambda: gs.train([]), gs.UsageError),
        (lambda: gs.train(pd.DataFrame()), gs.Error),
        (lambda: gs.train(long_readings()[:0]), gs.Error),
        (lambda: gs.train(np.zeros((3, 3))), TypeError),
        (lambda: gs.train(gs.Readings(np.zeros((3, 3)), "ab", "2024-01-01")), ValueError),
        (lambda: gs.train(gs.Readings(np.zeros((2, 3)), "ab", "soon")), gs.Error),
        (lambda: gs.train(long_readings(), labels=pd.DataFrame({"x": [[1]]})), gs.Error),
        (lambda: gs.train("a\0b"), ValueError),
        (lambda: gs.load(__file__), gs.Error),
    ],
)
def test_nonsense_raises(gridsift, call, kind):
    with pytest.raises(kind):
        call()


def test_tables_are_let_go():
    before = pa.total_allocated_bytes()
    table = pa.Table.from_pandas(long_readings())
    gs.info(table)
    del table
    assert pa.total_allocated_bytes() == before


def test_programs_that_python_starts_inherit_nothing_from_mpi(town):
    gs.info(town)
    inherited = subprocess.run(["env", "-0"], capture_output=True, text=True, check=True).stdout
    names = {line.partition("=")[0] for line in inherited.split("\0")}
    assert not [name for name in names - set(os.environ) if "MPI" in name or "PMI" in name]


def test_a_model_is_saved_under_a_long_path(town, tmp_path):
    (folder := tmp_path / ("x" * 250)).mkdir()
    model = gs.train(town, **QUICK)
    model.save(folder / "model.h5")
    assert gs.load(folder / "model.h5").checksum == model.checksum


def test_threads_take_turns(town):
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: gs.train(town, **QUICK), range(3)))
    assert len({model.checksum for model in models}) == 1


def test_notes_show_unless_quiet_and_warnings_are_warnings(capsys, town):
    model = gs.train(town, quiet=True, **QUICK)
    assert capsys.readouterr() == ("", "")
    frame = pd.read_csv(town)
    days = [name for name in frame if name[0].isdigit()]
    with pytest.warns(gs.DataWarning) as caught:
        model.score(frame.assign(**{day: frame[day] * 6 for day in days}), ranks=2)
    assert caught[0].filename == __file__
    assert "wide layout" in capsys.readouterr().err


def test_one_core_serves_if_ranks_do_not_start(monkeypatch, town):
    monkeypatch.setenv("GRIDSIFT_MPIRUN", "/bin/false")
    with pytest.warns(gs.DataWarning, match="using one core"):
        assert gs.info(town, ranks=2)["ranks"] == 1


def test_large_input_takes_all_cores_and_small_input_one(monkeypatch, town):
    for name in ["GRIDSIFT_RANKS", "OMP_NUM_THREADS"]:
        monkeypatch.delenv(name, raising=False)
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two cores")
    rng = np.random.default_rng(1)
    large = gs.Readings(rng.random((4000, 300)), range(4000), "2024-01-01", "1d", [0, 1] * 2000)
    quick = {"method": "raw+gbdt", "trees": 1, "holdout": 0}
    assert [gs.train(given, **quick).result["ranks"] for given in [town, large]] == [1, 2]


ENDLESS = """
import gridsift, sys
try:
    gridsift.train(sys.argv[1], method="raw+mlp", epochs=100000, validation=0, ranks=sys.argv[2])
except KeyboardInterrupt:
    print(gridsift.info(sys.argv[1])["meters"])
"""


def start_endless_training(town, ranks, folder):
    process = subprocess.Popen(
        [sys.executable, "-c", ENDLESS, town, str(ranks)],
        env={**os.environ, "TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert any("thieves" in line for line in process.stderr)
    return process


@pytest.mark.parametrize("ranks", [1, 2])
def test_ctrl_c_interrupts_and_the_interpreter_lives_on(town, tmp_path, ranks):
    with start_endless_training(town, ranks, tmp_path) as process:
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[0] == "1500\n"
    assert not list(tmp_path.glob("gridsift-*"))


def test_an_interrupted_call_goes_on_from_its_checkpoint(town, tmp_path, monkeypatch):
    options = {**QUICK, "checkpoint": tmp_path / "run.ckpt"}
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(gs._console.Console, "log", lambda *_: signal.raise_signal(signal.SIGINT))
        gs.train(town, **options)
    assert options["checkpoint"].exists()
    assert gs.train(town, **options).checksum == gs.train(town, **QUICK).checksum


def test_ranks_end_when_their_interpreter_is_killed(town, tmp_path):
    with start_endless_training(town, 2, tmp_path) as process:
        assert list(tmp_path.glob("gridsift-*"))
        process.kill()
    deadline = time.monotonic() + 60
    while list(Path(tmp_path).glob("gridsift-*")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
