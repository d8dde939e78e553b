"""Forests and PCA on real theft labels, against scikit-learn and against chance."""

import h5py
import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score

PEERS = {"rf": RandomForestClassifier, "extra-trees": ExtraTreesClassifier}


@pytest.fixture(scope="module")
def sgcc(module_gridsift, real_data):
    module_gridsift("ingest", real_data / "sgcc" / "sgcc-26day.csv", "-o", "sgcc.h5")
    return module_gridsift.folder / "sgcc.h5"


def copy_meters(source, path, choose, labels=lambda labels: labels):
    """Returns the readings and labels of the meters that `choose` picks by their readings."""
    with h5py.File(source) as old, h5py.File(path, "w") as new:
        chosen = choose(old["readings"][:])
        new["readings"] = old["readings"][:][chosen]
        new["readings"].attrs.update(start="2014-01-01", step_seconds=86400)
        new["meter_id"] = old["meter_id"][:][chosen]
        new["label"] = labels(old["label"][:][chosen])
        return new["readings"][:], new["label"][:]


def without_peaks(readings):
    """Complete meters, of which no reading is taken for a glitch or a bill."""
    return np.flatnonzero(readings.max(axis=1) <= 3 * readings.mean(axis=1))


def complete(readings):
    return np.flatnonzero(np.isfinite(readings).all(axis=1))


def parts_named(model, name):
    found = []
    with h5py.File(model) as file:
        file["folds"].visititems(
            lambda path, part: found.append(part[:]) if path.endswith(name) else None
        )
    return found


@pytest.mark.parametrize("ranks", [1, 2, 3, 4, 6])
def test_pca_matches_scikit_learn(gridsift, sgcc, ranks):
    readings, _ = copy_meters(sgcc, "meters.h5", without_peaks)
    words = ["--method", "pca+tree", "--scaling", "none", "--components", 10, "--holdout", 0]
    gridsift("train", "meters.h5", "-o", "model.h5", *words, "--validation", 0, ranks=ranks)
    peer = PCA(10, svd_solver="full").fit(readings.astype(np.float64))
    (components,), (variance,) = (parts_named("model.h5", n) for n in ("/components", "/variance"))
    signs = np.sign(peer.components_[np.arange(10), np.abs(peer.components_).argmax(axis=1)])
    np.testing.assert_allclose(components, peer.components_ * signs[:, None], atol=1e-6)
    np.testing.assert_allclose(variance.ravel(), peer.explained_variance_, rtol=1e-6)


def lead_over_peer(gridsift, sgcc, method, half):
    train = copy_meters(sgcc, "train.h5", lambda readings: complete(readings)[half::2])
    readings, labels = copy_meters(
        sgcc, "test.h5", lambda readings: complete(readings)[1 - half :: 2]
    )
    peer = PEERS[method](300, min_samples_leaf=10, random_state=1).fit(*train)
    words = ["--method", f"raw+{method}", "--trees", 300, "--min-leaf", 10, "--holdout", 0]
    gridsift("train", "train.h5", "-o", "model.h5", *words, "--validation", 0)
    auc = gridsift("evaluate", "model.h5", "test.h5")["metrics"]["auc"]
    return auc - roc_auc_score(labels, peer.predict_proba(readings)[:, 1])


@pytest.mark.heavy
@pytest.mark.parametrize("method", PEERS)
def test_forests_rank_as_well_as_scikit_learns(gridsift, sgcc, method):
    # The noise of one half is about as large as the tolerance, so each half is tested on the other.
    leads = [lead_over_peer(gridsift, sgcc, method, half) for half in (0, 1)]
    assert np.mean(leads) > -0.005


@pytest.mark.heavy
@pytest.mark.parametrize(("method", "least"), [("extra-trees", 0.68), ("hddf", 0.675)])
def test_accuracy_on_profiles(gridsift, sgcc, method, least):
    result = gridsift("train", sgcc, "-o", "model.h5", "--method", f"profile+{method}")
    assert result["metrics"]["auc"] >= least


@pytest.mark.heavy
@pytest.mark.parametrize("method", ["profile+hddf", "raw+hddf"])
def test_shuffled_labels_teach_no_layer_anything(gridsift, sgcc, method):
    copy_meters(sgcc, "shuffled.h5", complete, np.random.default_rng(1).permutation)
    words = ["--method", method, "--holdout", 0.3, "--trees", 60]
    result = gridsift("train", "shuffled.h5", "-o", "model.h5", *words)
    (ratings,) = parts_named("model.h5", "/layer_ratings")
    assert result["metrics"]["auc"] == pytest.approx(0.5, abs=0.055)  # three standard errors
    assert ratings[:, 0] == pytest.approx(0.5, abs=0.04)
