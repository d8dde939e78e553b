"""--report: what the page holds, and what a browser makes of it."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.households import START, households
from support.tables import METER, read_rows

HOSTILE_IDS = ["=1+1", "<script>", 'a,"b', "</bdi><img src=x onerror=alert(1)>", "&amp;  '"]
CURVES = ["ROC", "Precision and recall", "Calibration", "Yield against visits"]
MODEL_PARTS = ["Learning curve", "Feature importance", "Data quality", "Weekly correlation matrix"]

# The report runs no script, so a page of the test's own looks at it in a frame.
OBSERVER = """<iframe src="report.html" width="1200" height="900"></iframe><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const outside = (text) => {
    const box = text.getBoundingClientRect(), chart = text.closest("svg").getBoundingClientRect();
    return Math.max(chart.left - box.left, box.right - chart.right, box.bottom - chart.bottom) > 1;
  };
  document.body.textContent = JSON.stringify({
    ids: all("#suspects bdi").map((cell) => cell.innerText),
    active: all("script, img, link, iframe, object, [src], [onerror]").length,
    deadLinks: all("a").filter((link) => !link.hash || !page.querySelector(link.hash)).length,
    cutLabels: all("svg text").filter(outside).map((text) => text.textContent),
    emptyCharts: all("svg").filter((svg) => svg.getBoundingClientRect().height < 100).length,
    marks: all("article .mark").length,
    tooWide: page.documentElement.scrollWidth > 1200,
  });
};
</script>"""


@pytest.fixture(scope="module")
def homes(module_gridsift):
    made = households()
    made.ids[:50:10] = HOSTILE_IDS
    made.write(module_gridsift.folder / "homes.csv")
    made.write(module_gridsift.folder / "unlabelled.csv", labelled=False)
    return made


@pytest.fixture(scope="module")
def trained(module_gridsift, homes):
    words = ("train", "homes.csv", "-o", "model.h5", "--trees", 20, "--report", "train.html")
    return module_gridsift(*words, "--top", 3)


def assert_holds(page, parts):
    assert [part for part in parts if part not in page] == []
    assert "not proof" in page and not re.search(r"\b(nan|inf)\b", page)
    assert set(re.findall(r"https?://[^'\"]*", page)) == {"http://www.w3.org/2000/svg"}


def confusion_in(page):
    table = page[page.index("Confusion matrix") :]
    return [int(cell) for cell in re.findall(r"<td>(\d+)</td>", table)[:4]]


def test_train_and_evaluate_show_their_own_figures(module_gridsift, trained):
    evaluated = module_gridsift("evaluate", "model.h5", "homes.csv", "--report", "evaluate.html")
    for result, name, cards in [(trained, "train.html", 3), (evaluated, "evaluate.html", 100)]:
        page = (module_gridsift.folder / name).read_text()
        assert_holds(page, CURVES + MODEL_PARTS)
        assert confusion_in(page) == list(result["confusion"].values())
        assert page.count("<article") == cards


def test_score_needs_no_labels(module_gridsift, trained):
    module_gridsift("score", "model.h5", "unlabelled.csv", "-o", "list.csv", "--report", "s.html")
    page = (module_gridsift.folder / "s.html").read_text()
    assert_holds(page, ["Thieves to expect", *MODEL_PARTS])
    assert "Confusion matrix" not in page


def test_compare_overlays_the_methods(module_gridsift, homes):
    methods = ["profile+tree", "raw+gbdt:trees=5"]
    result = module_gridsift(
        "compare", "homes.csv", "--methods", ",".join(methods), "--report", "compare.html"
    )
    page = (module_gridsift.folder / "compare.html").read_text()
    assert_holds(page, CURVES)
    for method in result["methods"]:
        assert page.count(f">{method['method']}</text>") == len(CURVES)
        assert f"<td>{method['metrics']['auc']:.3f} (" in page


def test_the_weekly_matrix_is_pearsons(module_gridsift, homes, trained):
    page = (module_gridsift.folder / "train.html").read_text()
    card = page[page.index("<article") : page.index("</article>")]
    meter = homes.ids.index(html.unescape(re.search("<bdi>(.*?)</bdi>", card)[1]))
    assert f"20 weeks from {START}" in card
    shown = np.full((20, 20), np.nan)
    paths = re.findall(r"<path stroke='#\w+' d='([^']*)'", card[card.index("class='weeks'") :])
    for shade, path in enumerate(paths):
        for column, row in re.findall(r"M(\d+) (\d+)\.5", path):
            shown[int(row), int(column)] = shade / 3 - 1
    assert shown == pytest.approx(np.corrcoef(homes.readings[meter].reshape(20, 7)), abs=0.17)


def test_a_browser_shows_ids_as_text_and_every_chart_whole(module_gridsift, trained, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("Chromium is not on the PATH")
    listing, report = tmp_path / "list.csv", tmp_path / "report.html"
    module_gridsift(
        "score", "model.h5", "homes.csv", "-o", listing, "--report", report, "--top", 40
    )
    Path(tmp_path, "observer.html").write_text(OBSERVER)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "observer.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=240, check=True).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.S)[1]))
    ids = seen.pop("ids")
    assert ids == [row[METER].removeprefix("'") for row in read_rows(listing)[:40]]
    assert set(HOSTILE_IDS) < set(ids)
    assert seen == {
        "active": 0,
        "deadLinks": 0,
        "cutLabels": [],
        "emptyCharts": 0,
        "marks": 40,
        "tooWide": False,
    }
