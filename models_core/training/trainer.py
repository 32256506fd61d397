"""The training loop: epochs, validation, early stopping and resuming."""

import math
import random
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import msgspec
import torch

from models_core import segmenter
from models_core.card import CARD_FILE, FORMAT_VERSION, Card, Dimensions, Epoch, Origin
from models_core.catalogue import SIZES, SYSTEMS
from models_core.checkpoint import Checkpoint
from models_core.corpus import Corpus
from models_core.device import choose_device
from models_core.errors import UserError
from models_core.settings import TrainingSettings
from models_core.training import recipe, resume
from models_core.training.batches import Batch, IdPair, segment_pairs, to_ids
from models_core.training.validation import validate
from models_core.vocabulary import Vocabulary

_MAX_GRADIENT_NORM = 1.0


class Observer:
    """Hears of a run as it goes. An exception raised here stops the run, which can be resumed."""

    def stepped(self, step: int, steps: int) -> None:
        pass

    def finished_epoch(self, epoch: Epoch) -> None:
        pass

    def saved(self, card: Card) -> None:
        """The folder now holds a state to resume from."""


def train(
    corpus: Corpus,
    folder: str | Path,
    settings: TrainingSettings,
    *,
    observer: Observer | None = None,
    device: str = "auto",
) -> Card:
    """Train into `folder`, or go on with the same run if the folder holds one."""
    with torch.random.fork_rng():
        return _Run(
            corpus, Path(folder), settings, observer or Observer(), choose_device(device)
        ).finish()


class _Run:
    def __init__(
        self,
        corpus: Corpus,
        folder: Path,
        settings: TrainingSettings,
        observer: Observer,
        device: torch.device,
    ) -> None:
        self.folder, self.settings, self.observer = folder, settings, observer
        self.size = SIZES[settings.size]
        self.epochs = settings.epochs or self.size.epochs
        self.device = device
        origin = Origin(
            system=settings.system,
            size=settings.size,
            recipe=recipe.NAME
            if SYSTEMS[settings.system].architecture.mechanisms
            else "likelihood",
            seed=settings.seed,
            validation_share=settings.validation_share,
            corpus_digest=corpus.digest,
        )
        earlier = _earlier_position(folder, origin)
        split = corpus.split(validation_share=settings.validation_share, seed=settings.seed)
        folder.mkdir(parents=True, exist_ok=True)
        training, validation = map(segment_pairs, split)
        self.steps_an_epoch = math.ceil(len(training) / self.size.batch)
        self.steps = self.epochs * self.steps_an_epoch
        self.position = earlier or self._first_position(
            origin, corpus, Vocabulary.most_frequent(chain(*training), self.size.vocabulary)
        )

        torch.manual_seed(settings.seed)
        self.card = self.position.card
        self.checkpoint = Checkpoint.untrained(self.card)
        self.training = to_ids(training, self.checkpoint.vocabulary)
        self.validation = to_ids(validation, self.checkpoint.vocabulary)
        self.network = self.checkpoint.network.to(self.device)
        self.optimizer = torch.optim.Adam(
            self.network.parameters(), lr=self.size.learning_rate, fused=True
        )
        if earlier:
            resume.restore(folder, self.network, self.optimizer)
        self.saved_at = time.monotonic()

    def _first_position(
        self, origin: Origin, corpus: Corpus, vocabulary: Vocabulary
    ) -> resume.Position:
        card = Card(
            format_version=FORMAT_VERSION,
            origin=origin,
            corpus_name=corpus.name,
            corpus_pairs=len(corpus.pairs),
            epochs=[],
            best_epoch=0,
            dimensions=Dimensions(self.size.embedding, self.size.hidden, self.size.dropout),
            segmenter=segmenter.NAME,
            words=vocabulary.words,
        )
        warms_up = SYSTEMS[origin.system].architecture.mechanisms
        return resume.Position(card, int(self.steps * recipe.WARM_UP_SHARE) if warms_up else 0)

    def finish(self) -> Card:
        if not self.position.step:
            self._save()  # Marks the folder as this run's before anything else is written to it.
        while len(self.card.epochs) < self.epochs and not self._stalled():
            for batch in self._rest_of_epoch():
                if time.monotonic() - self.saved_at >= self.settings.save_every_seconds:
                    self._save()
                self._step(batch)
            self._close_epoch()
        return self.card

    def _stalled(self) -> bool:
        return len(self.card.epochs) - self.card.best_epoch >= self.size.patience

    def _rest_of_epoch(self) -> Iterator[Batch]:
        # Batches mix lengths. Sorted by length, they would be balanced within a style, not across.
        epoch = len(self.card.epochs)
        pairs = random.Random(f"{self.settings.seed}/{epoch}").sample(
            self.training, len(self.training)
        )
        done = self.position.step - epoch * self.steps_an_epoch
        return self._batches(pairs[done * self.size.batch :])

    def _batches(self, pairs: list[IdPair]) -> Iterator[Batch]:
        for start in range(0, len(pairs), self.size.batch):
            yield Batch.of(pairs[start : start + self.size.batch], self.device)

    def _step(self, batch: Batch) -> None:
        position = self.position
        # Seeded by the step, so that a resumed run draws what an unbroken one would.
        torch.manual_seed(random.Random(f"{self.settings.seed}:{position.step}").getrandbits(32))
        loss = recipe.batch_loss(
            self.network, batch, step=position.step, warm_up_steps=position.warm_up_steps
        )
        self.optimizer.zero_grad()
        loss.objective.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT_NORM)
        if not norm.isfinite():
            raise UserError(
                f"Training diverged at step {position.step + 1}: the gradient is not finite. "
                "Try another seed."
            )
        self.optimizer.step()
        position.step += 1
        position.epoch_nats += float(loss.nats)
        position.epoch_tokens += batch.tokens
        self.observer.stepped(position.step, self.steps)

    def _close_epoch(self) -> None:
        position, card = self.position, self.card
        epoch = Epoch(len(card.epochs) + 1, position.epoch_nats / position.epoch_tokens)
        if self.validation:
            epoch = validate(self.network, self._batches(self.validation), epoch)
        if self._is_best(epoch):
            card.best_epoch = epoch.number
            self.checkpoint.save_weights(self.folder)
        card.epochs.append(epoch)
        position.epoch_nats = position.epoch_tokens = 0
        self.checkpoint.save_card(self.folder)
        self._save()
        self.observer.finished_epoch(epoch)

    def _is_best(self, epoch: Epoch) -> bool:
        # Weights from the warm-up are kept only until there are later ones.
        if self.card.best_epoch * self.steps_an_epoch <= self.position.warm_up_steps:
            return True
        best = self.card.validation_loss
        return best is None or epoch.validation_loss is None or epoch.validation_loss < best

    def _save(self) -> None:
        resume.save(self.folder, self.position, self.network, self.optimizer)
        self.observer.saved(self.card)
        self.saved_at = time.monotonic()


def _earlier_position(folder: Path, origin: Origin) -> resume.Position | None:
    position = resume.read_position(folder)
    if position is None:
        if (folder / CARD_FILE).exists():
            raise UserError(f"{folder} already holds a checkpoint. Choose another folder.")
        return None
    earlier, now = map(msgspec.structs.asdict, (position.card.origin, origin))
    if changed := [name for name in now if now[name] != earlier[name]]:
        names = ", ".join(name.removesuffix("_digest").replace("_", " ") for name in changed)
        raise UserError(
            f"{folder} holds a run with a different {names}. "
            "Repeat its settings to resume it, or choose another folder."
        )
    return position
