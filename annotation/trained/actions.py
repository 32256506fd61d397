from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.validators import validate_slug
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from annotation.jobs.actions import start_run
from annotation.jobs.attempts import Attempt, SupersededError
from annotation.trained import storage
from annotation.trained.models import TrainedModel
from models_core.card import Card, read_card
from models_core.corpus import read_corpus
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.settings import TrainingSettings

TRAIN_TASK = "train"
_MAX_NAME_LENGTH = 50


def start_training(
    *, name: str, corpus: UserFile, settings: TrainingSettings, is_sample: bool = False
) -> TrainedModel:
    _check_name(name)
    # What a worker would refuse is refused now, while the person is still here.
    read_corpus(corpus).split(validation_share=settings.validation_share, seed=settings.seed)
    stored = storage.store_corpus(corpus)
    with _naming(name):
        model = TrainedModel.objects.create(
            name=name,
            system=settings.system,
            size=settings.size,
            is_sample=is_sample,
            corpus_name=corpus.name,
        )
        job = {"model": model.pk, "corpus": stored, "settings": asdict(settings)}
        model.run = start_run(task=TRAIN_TASK, jobs=[job])
        model.save()
    return model


def add_checkpoint(*, name: str, local: Path) -> TrainedModel:
    """Copy in a checkpoint that was trained elsewhere."""
    _check_name(name)
    card = read_card(local)
    folder = storage.store_checkpoint(local, storage.FINISHED_FILES)
    with _naming(name):
        return TrainedModel.objects.create(
            name=name,
            system=card.origin.system,
            size=card.origin.size,
            corpus_name=card.corpus_name,
            folder=folder,
            ready=True,
            validation_loss=card.validation_loss,
        )


def keep_training_state(attempt: Attempt, *, local: Path, card: Card, finished: bool) -> None:
    """Store what a worker has trained, and make it the model's if the attempt still holds."""
    folder = storage.store_checkpoint(
        local, storage.FINISHED_FILES if finished else storage.ALL_FILES
    )
    try:
        with attempt.finishing() if finished else attempt.saving():
            model = TrainedModel.objects.get(pk=attempt.arguments["model"])
            replaced = model.folder
            model.folder, model.ready, model.validation_loss = (
                folder,
                finished,
                card.validation_loss,
            )
            model.save()
    except SupersededError:
        storage.delete_checkpoint(folder)
        raise
    if replaced:
        storage.delete_checkpoint(replaced)


def _check_name(name: str) -> None:
    try:
        validate_slug(name)
    except ValidationError as error:
        raise UserError(_("A model's name can hold letters, digits, - and _.")) from error
    if len(name) > _MAX_NAME_LENGTH:
        raise UserError(_("A model's name can have up to %d characters.") % _MAX_NAME_LENGTH)
    if TrainedModel.objects.filter(name=name).exists():
        raise _taken(name)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        raise _taken(name) from error


def _taken(name: str) -> UserError:
    return UserError(_("There is already a model named %s.") % name)
