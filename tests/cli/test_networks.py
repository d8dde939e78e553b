"""Network methods through the whole pipeline."""

from pathlib import Path

import pytest
from support.tables import LABEL, read_rows, write_rows

QUICK = ["--epochs", 2, "--batch", 256, "--holdout", 0.3, "--trees", 5, "-o", "model.h5"]


@pytest.mark.parametrize("method", ["ssae+softmax", "raw+mlp", "cnn-lg"])
def test_ranks_change_neither_model_nor_scores(gridsift, town, method):
    def outcome(ranks):
        trained = gridsift("train", town, "--method", method, *QUICK, ranks=ranks)
        gridsift("score", "model.h5", town, "-o", "suspects.csv", ranks=ranks)
        return trained["checksum"], Path("suspects.csv").read_bytes()

    alone = outcome(1)
    assert [outcome(ranks) for ranks in (2, 3, 5)] == [alone] * 3


def test_pretraining_learns_from_unlabelled_meters(gridsift, town):
    def pretraining(rows):
        words = ["train", write_rows("some.csv", rows), "--method", "ssae+softmax", *QUICK]
        notes = gridsift(*words)["stderr"].splitlines()
        return [note for note in notes if "final loss" in note]

    rows = read_rows(town)
    labelled = pretraining(rows[::2])
    assert len(labelled) == 3
    assert labelled != pretraining(rows[::2] + [{**row, LABEL: ""} for row in rows[1::2]])


@pytest.mark.parametrize("method", ["raw+mlp", "cnn+softmax"])
def test_divergence_leaves_a_message_and_no_model(gridsift, town, method):
    words = ["train", town, "--method", method, "--network-rate", 1000, *QUICK]
    assert "diverged" in gridsift.refuses(*words, ranks=2)
    assert not Path("model.h5").exists()


def test_a_series_too_short_for_the_poolings_is_refused(gridsift, town):
    words = ["train", town, "--method", "cnn+softmax", "--filters", "4,4,4,4,4", *QUICK]
    assert "too short" in gridsift.refuses(*words)
