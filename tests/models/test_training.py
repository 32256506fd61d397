import dataclasses
import json
import random
import shutil

import pytest
import torch

from models_core import catalogue
from models_core.card import CARD_FILE, RESUME_FILE, WEIGHTS_FILE, Epoch
from models_core.checkpoint import Checkpoint
from models_core.corpus import Corpus, Pair
from models_core.device import choose_device
from models_core.errors import UserError
from models_core.settings import TrainingSettings
from models_core.training.batches import Batch, segment_pairs, to_ids
from models_core.training.trainer import Observer, train
from models_core.training.validation import validate
from tests.support import planted

CORPUS = Corpus("planted", planted.pairs(300))


class StopAt(Observer):
    def __init__(self, step=None):
        self.step, self.steps_seen = step, []

    def stepped(self, step, steps):
        self.steps_seen.append(step)
        if step == self.step:
            raise KeyboardInterrupt


def resize(monkeypatch, **changes):
    monkeypatch.setitem(
        catalogue.SIZES, "tiny", dataclasses.replace(catalogue.SIZES["tiny"], **changes)
    )


@pytest.mark.parametrize("system", ["seq2seq", "marm-4", "erm-25"])
def test_training_lowers_the_validation_loss(checkpoints, system):
    epochs = Checkpoint.load(checkpoints(system)).card.epochs
    assert epochs[-1].validation_loss < epochs[0].validation_loss / 2


@pytest.mark.parametrize("stop", [3, 6, 13], ids=["in the warm-up", "after an epoch", "later"])
def test_a_stopped_run_resumes_to_the_very_same_weights(tmp_path, monkeypatch, stop):
    resize(monkeypatch, dropout=0.2)
    settings = TrainingSettings("erm-25", "tiny", epochs=3, save_every_seconds=0)
    unbroken = train(CORPUS, tmp_path / "unbroken", settings, device="cpu")
    with pytest.raises(KeyboardInterrupt):
        train(CORPUS, tmp_path / "stopped", settings, observer=StopAt(stop), device="cpu")
    second = StopAt()
    assert train(CORPUS, tmp_path / "stopped", settings, observer=second, device="cpu") == unbroken
    assert second.steps_seen == list(range(stop, 16))
    weights = [(tmp_path / run / WEIGHTS_FILE).read_bytes() for run in ("unbroken", "stopped")]
    assert weights[0] == weights[1]


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    rng = random.Random(0)
    noise = [" ".join(rng.choices(planted.FILLERS, k=5)) for _ in range(400)]
    corpus = Corpus("noise", list(map(Pair, noise[:200], noise[200:])))
    card = train(corpus, tmp_path, TrainingSettings("seq2seq", "tiny", epochs=200))
    assert len(card.epochs) == card.best_epoch + catalogue.SIZES["tiny"].patience < 200

    kept = Checkpoint.load(tmp_path, "cpu")
    held_out = to_ids(
        segment_pairs(corpus.split(validation_share=0.05, seed=0)[1]), kept.vocabulary
    )
    loss = validate(kept.network, [Batch.of(held_out, "cpu")], Epoch(0, 0)).validation_loss
    assert loss == pytest.approx(min(epoch.validation_loss for epoch in card.epochs), rel=1e-3)


def test_more_epochs_continue_a_finished_run(tmp_path):
    first = train(CORPUS, tmp_path, TrainingSettings("seq2seq", "tiny", epochs=1))
    second = train(CORPUS, tmp_path, TrainingSettings("seq2seq", "tiny", epochs=2))
    assert second.epochs[:-1] == first.epochs


def test_another_run_is_never_overwritten(tmp_path):
    train(CORPUS, tmp_path, TrainingSettings("seq2seq", "tiny", epochs=1))
    weights = (tmp_path / WEIGHTS_FILE).read_bytes()
    other = Corpus("planted", CORPUS.pairs[1:])
    with pytest.raises(UserError, match="a different seed, corpus"):
        train(other, tmp_path, TrainingSettings("seq2seq", "tiny", epochs=1, seed=1))
    (tmp_path / RESUME_FILE).unlink()
    with pytest.raises(UserError, match="already holds a checkpoint"):
        train(CORPUS, tmp_path, TrainingSettings("seq2seq", "tiny", epochs=2))
    assert (tmp_path / WEIGHTS_FILE).read_bytes() == weights


def test_a_run_that_diverges_says_so(tmp_path, monkeypatch):
    resize(monkeypatch, learning_rate=1e30)
    with pytest.raises(UserError, match="diverged"):
        train(CORPUS, tmp_path, TrainingSettings("seq2seq", "tiny"))


def test_training_leaves_the_callers_random_state_alone(tmp_path):
    before = torch.get_rng_state()
    train(CORPUS, tmp_path, TrainingSettings("seq2seq", "tiny", epochs=1))
    assert torch.equal(torch.get_rng_state(), before)


def edit_card(folder, **changes):
    path = folder / CARD_FILE
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / CARD_FILE).unlink(), "not a checkpoint"),
        (lambda folder: (folder / CARD_FILE).write_text("{"), "is damaged"),
        (lambda folder: (folder / WEIGHTS_FILE).unlink(), "missing or damaged"),
        (lambda folder: torch.save({}, folder / WEIGHTS_FILE), "missing or damaged"),
        (lambda folder: edit_card(folder, format_version=99), "has format 99"),
        (lambda folder: edit_card(folder, words=["few"]), "does not hold the network"),
    ],
)
def test_a_damaged_checkpoint_is_refused_with_the_reason(checkpoints, tmp_path, damage, message):
    damage(shutil.copytree(checkpoints("seq2seq"), tmp_path / "copy"))
    with pytest.raises(UserError, match=message):
        Checkpoint.load(tmp_path / "copy")


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(UserError, match=r"no device cuda:99\. This machine has: cpu"):
        choose_device("cuda:99")
