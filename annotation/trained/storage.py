"""Corpora and checkpoints in Django's storage, which workers on other machines can share.

Nothing stored is ever changed: a new state goes to a new folder, and the database points to it.
"""

import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from models_core.card import CARD_FILE, RESUME_FILE, WEIGHTS_FILE
from models_core.files.source import UserFile

FINISHED_FILES = (CARD_FILE, WEIGHTS_FILE)
ALL_FILES = (*FINISHED_FILES, RESUME_FILE)


def store_corpus(file: UserFile) -> str:
    return default_storage.save(f"corpora/{uuid.uuid4().hex}", ContentFile(file.data))


def fetch_corpus(stored: str, *, name: str) -> UserFile:
    with default_storage.open(stored) as stream:
        return UserFile(name, stream.read())


def store_checkpoint(local: Path, names: Iterable[str]) -> str:
    folder = f"checkpoints/{uuid.uuid4().hex}"
    for name in names:
        if (local / name).exists():
            with (local / name).open("rb") as stream:
                default_storage.save(f"{folder}/{name}", File(stream))
    return folder


def fetch_checkpoint(folder: str, local: Path) -> None:
    for name in ALL_FILES:
        if default_storage.exists(f"{folder}/{name}"):
            with (
                default_storage.open(f"{folder}/{name}") as stored,
                (local / name).open("wb") as copy,
            ):
                shutil.copyfileobj(stored, copy)


def delete_checkpoint(folder: str) -> None:
    for name in ALL_FILES:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
