"""Models and checkpoints with a sound checksum and one unsound part: a result or a refusal.

GRIDSIFT_SWEEP=N tries N kinds of damage on each file, in place of a few.
"""

import os
import shutil
import zlib

import pytest
from faults.stopping import stop_midway
from fixtures.released import MODELS, VERSIONS, use_words

TRIES = int(os.environ.get("GRIDSIFT_SWEEP", "4"))


def survives(probed, words, name, attempt):
    seed = zlib.crc32(name.encode()) + attempt
    done = probed.run(*words, env={"GRIDSIFT_DAMAGE": str(seed)}, timeout=60)
    messages = [line for line in done.stderr.splitlines() if line.startswith("gridsift: ")]
    assert "damage of kind" in done.stderr
    assert (done.returncode, len(messages)) in [(0, 0), (1, 1)], f"seed {seed}: {done.stderr}"


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.stem)
def test_a_damaged_model(probed, model):
    for attempt in range(TRIES):
        survives(probed, use_words(model), model.name, attempt)


@pytest.mark.parametrize(
    "method",
    [
        "profile+blend --trees 40",
        "raw+hddf --trees 8 --leaves 4",
        "ssae+mlp --epochs 10 --encoder 8,4 --hidden 4",
    ],
)
def test_a_damaged_checkpoint(probed, method):
    data = VERSIONS[-1] / "meters.h5"
    words = ["train", data, "--method", *method.split(), "--folds", 3, "-o", "model.h5"]
    stop_midway(probed, words)
    for attempt in range(TRIES):
        shutil.copyfile("run.ckpt", "damaged.ckpt")
        survives(probed, [*words, "--checkpoint", "damaged.ckpt"], method, attempt)
