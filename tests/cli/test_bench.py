"""gridsift bench, at a size that takes no time."""

import os
from xml.etree import ElementTree

import pytest

STAGES = ["read", "read-csv", "features", "boosting", "autoencoder", "cnn", "cascade", "write"]
STAGES += ["backtest", "explain", "balance"]
TINY = ["bench", "--size", 0.001, "--repeats", 1]


def test_every_stage_gets_both_curves_in_a_table_json_and_a_chart(gridsift):
    result = gridsift(*TINY, "--chart", "chart.svg", ranks=3)
    runs = {(run["stage"], run["scaling"], run["ranks"]): run for run in result["runs"]}
    assert list(runs) == [(s, k, n) for s in STAGES for k in ("strong", "weak") for n in (1, 2, 3)]
    for (stage, scaling, ranks), run in runs.items():
        alone, growth = runs[stage, scaling, 1], ranks if scaling == "weak" else 1
        assert run["meters"] == growth * alone["meters"]
        assert (run["checksum"] == alone["checksum"]) == (growth == 1)
        assert run["speedup"] == pytest.approx(growth * alone["seconds"] / run["seconds"])
        assert run["efficiency"] == pytest.approx(run["speedup"] / ranks)
        assert 0 <= run["communication_share"] <= 1 and 0.999 < run["imbalance"] < ranks + 0.001
    rows = [line.split()[:3] for line in result["stdout"].splitlines()[1:]]
    assert rows == [[stage, scaling, str(ranks)] for stage, scaling, ranks in runs]
    labels = list(ElementTree.parse("chart.svg").getroot().itertext())
    assert all(labels.count(stage) == 2 for stage in STAGES)
    assert sorted(os.listdir()) == ["chart.svg", "result.json"]


def test_runs_with_more_ranks_than_processors_are_marked(gridsift):
    processors = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(processors)])
    try:
        result = gridsift(*TINY, "--stages", "features", "--chart", "chart.svg", ranks=2)
    finally:
        os.sched_setaffinity(0, processors)
    assert [run["oversubscribed"] for run in result["runs"]] == [False, True] * 2
    assert result["stdout"].count("oversubscribed") == 2
    assert "oversubscribed" in (gridsift.folder / "chart.svg").read_text()


def test_a_wrong_stage_or_folder_is_named(gridsift):
    assert "'forest' is not one of" in gridsift.refuses("bench", "--stages", "cnn,forest", status=2)
    assert "absent: cannot write there" in gridsift.refuses("bench", "--folder", "absent", ranks=2)
