"""gridsift.Classifier among scikit-learn's own tools."""

import gc
import resource
from pathlib import Path

import numpy as np
import pytest
from support.frames import import_package, pd

pytest.importorskip("sklearn", minversion="1.6")
from sklearn.datasets import make_classification  # noqa: E402
from sklearn.metrics import roc_auc_score  # noqa: E402
from sklearn.model_selection import GridSearchCV, cross_val_score  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.preprocessing import StandardScaler  # noqa: E402
from sklearn.utils.estimator_checks import parametrize_with_checks  # noqa: E402

gs = import_package()
pytestmark = pytest.mark.filterwarnings("ignore::gridsift.DataWarning")
X, Y = make_classification(1200, 12, n_informative=3, n_redundant=0, shuffle=False, random_state=1)
EVEN, ODD = slice(0, None, 2), slice(1, None, 2)


@parametrize_with_checks([gs.Classifier()])
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "method",
    [
        "gbdt",
        "xgb",
        "blend",
        "rf",
        "extra-trees",
        "tree",
        "adaboost",
        "df",
        "mlp",
        "softmax",
        "pca+gbdt",
    ],
)
def test_every_learner_learns_and_heeds_weights(method):
    plain = gs.Classifier(method).fit(X[EVEN], Y[EVEN]).predict_proba(X[ODD])[:, 1]
    assert roc_auc_score(Y[ODD], plain) > 0.75
    # The same rows again, with the wrong labels and a tenth of the weight.
    twice, labels = np.vstack([X[EVEN], X[EVEN] + 1e-3]), np.r_[Y[EVEN], 1 - Y[EVEN]]
    weighted = gs.Classifier(method).fit(twice, labels, np.repeat([1, 0.1], 600))
    assert roc_auc_score(Y[ODD], weighted.predict_proba(X[ODD])[:, 1]) > 0.7


def test_weights_set_the_odds_and_zero_leaves_a_row_out():
    noise = np.random.default_rng(1).random((len(Y), 1))
    weighted = gs.Classifier().fit(noise, Y, np.where(Y, 2.5e-60, 1e-60))
    assert weighted.predict_proba(noise)[:, 1].mean() == pytest.approx(2.5 / 3.5, abs=0.04)
    kept = np.arange(len(Y)) % 2 == 0
    np.testing.assert_array_equal(
        gs.Classifier().fit(X, Y, kept).predict_proba(X),
        gs.Classifier().fit(X[kept], Y[kept]).predict_proba(X),
    )


def test_the_model_is_the_command_lines_on_any_cores(gridsift):
    frame = pd.DataFrame(X.round(4)).add_prefix("f")
    frame.assign(label=Y).to_csv("table.csv", index=False)
    options = ["--method", "raw+gbdt", "--holdout", 0, "--min-readings", 1, "--trees", 20]
    expected = gridsift("train", "table.csv", *options, "-o", "model.h5")["checksum"]
    assert gs.Classifier(trees=20).fit(frame, Y).model_.checksum == expected
    weights = np.random.default_rng(1).exponential(size=len(Y))
    one, three = (gs.Classifier(trees=20, n_jobs=n).fit(X, Y, weights).model_ for n in [1, 3])
    assert (one.checksum, three.result["ranks"]) == (three.checksum, 3)


def test_importances_follow_the_columns_and_any_row_gets_an_answer():
    frame = pd.DataFrame(X, columns=list("zyxabcdefghi"))
    fitted = gs.Classifier().fit(frame, np.where(Y, "thief", "honest"))
    assert fitted.feature_importances_.sum() == pytest.approx(1)
    assert fitted.feature_importances_[:3].sum() > 0.7
    assert np.isfinite(fitted.predict_proba(frame[:2] * np.nan)).all()
    assert not hasattr(gs.Classifier("softmax", epochs=1).fit(X, Y), "feature_importances_")


def test_pipelines_and_searches_in_parallel():
    pipeline = make_pipeline(StandardScaler(), gs.Classifier(trees=20))
    alone = cross_val_score(pipeline, X, Y, cv=3)
    assert list(cross_val_score(pipeline, X, Y, cv=3, n_jobs=2)) == list(alone)
    search = GridSearchCV(pipeline, {"classifier__leaves": [2, 16]}, cv=3, n_jobs=2).fit(X, Y)
    assert search.best_params_ == {"classifier__leaves": 16}


def test_a_thousand_fits_leak_no_memory():
    def resident_after(fits):
        for _ in range(fits):
            gs.Classifier(trees=2).fit(X[::6], Y[::6]).predict(X[:5])
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    warm = resident_after(100)
    growth = resident_after(1000) - warm
    print(f"growth: {growth} bytes")
    assert growth < 500_000
