import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connections
from django.utils import timezone

from annotation.demo.models import Question
from annotation.trained.models import TrainedModel
from models_core.errors import UserError
from rejoinder.backups import tables
from rejoinder.home import DATABASE_FILE, FILES_FOLDER, KEY_FILE

_TRIES = 5


def back_up(destination: Path, *, with_files: bool = True) -> None:
    """It appears whole or not at all, and only its owner can read it."""
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".backup-") as scratch:
        partial = Path(scratch, "partial.zip")
        partial.touch(mode=0o600)
        for tries_left in reversed(range(_TRIES)):
            try:
                _write(partial, with_files=with_files)
                break
            except FileNotFoundError as error:
                # A training replaces its checkpoint after each epoch, perhaps since the snapshot.
                if not tries_left:
                    raise UserError(f"A stored file is missing: {error}") from error
        with partial.open("r+b") as written:
            os.fsync(written)
        partial.replace(destination)


def back_up_database(occasion: str) -> Path:
    """Into the home. It has no stored files, as what comes next leaves those alone."""
    (folder := settings.HOME / "backups").mkdir(exist_ok=True)
    path = Path(folder, f"{timezone.now():%Y%m%d-%H%M%S-%f}-before-{occasion}.zip")
    back_up(path, with_files=False)
    return path


def _write(path: Path, *, with_files: bool) -> None:
    (database := path.with_name(DATABASE_FILE)).unlink(missing_ok=True)
    tables.snapshot(database)
    with zipfile.ZipFile(path, "w") as archive, tables.opened(database) as copy:
        for name in _stored_names(copy) if with_files else ():
            with (
                default_storage.open(name) as stored,
                archive.open(f"{FILES_FOLDER}/{name}", "w", force_zip64=True) as member,
            ):
                shutil.copyfileobj(stored, member)
        if Question._meta.db_table in connections[copy].introspection.table_names():
            Question.objects.using(copy).delete()  # What visitors type is not kept.
        archive.write(database, DATABASE_FILE, zipfile.ZIP_DEFLATED, compresslevel=1)
        with suppress(FileNotFoundError):
            if (settings.HOME / KEY_FILE).read_text() == settings.SECRET_KEY:
                archive.write(settings.HOME / KEY_FILE, KEY_FILE)


def _stored_names(copy: str) -> Iterator[str]:
    """Those of a training first, since they are the soonest to be replaced."""
    models = TrainedModel.objects.using(copy).order_by("ready")
    for folder, corpus in models.values_list("folder", "corpus"):
        if folder:
            names = default_storage.listdir(folder)[1]
            yield from (f"{folder}/{name}" for name in names)
            # It may have been half deleted when it was listed.
            is_replaced = not TrainedModel.objects.filter(folder=folder).exists()
            if is_replaced or not names:
                raise FileNotFoundError(folder)
        if corpus:
            yield corpus
