"""The JSON half of a checkpoint: what was trained, on what, and how well."""

from pathlib import Path
from typing import Annotated

import msgspec

from models_core import segmenter
from models_core.catalogue import SYSTEMS
from models_core.errors import UserError

FORMAT_VERSION = 1
CARD_FILE = "checkpoint.json"
WEIGHTS_FILE = "weights.safetensors"
RESUME_FILE = "resume.safetensors"

Width = Annotated[int, msgspec.Meta(ge=2, le=8192)]


class Dimensions(msgspec.Struct, frozen=True):
    embedding: Width
    hidden: Width
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0


class Origin(msgspec.Struct, frozen=True):
    """All that decides the course of a training run, apart from where it stops."""

    system: str
    size: str
    recipe: str
    seed: int
    validation_share: float
    corpus_digest: str


class Epoch(msgspec.Struct, frozen=True, omit_defaults=True):
    number: int
    training_loss: float
    """Nats a token, like the validation loss."""
    validation_loss: float | None = None
    mechanisms_in_use: int | None = None
    expected_k_mean: float | None = None
    expected_k_deviation: float | None = None


class Card(msgspec.Struct, kw_only=True):
    format_version: int
    origin: Origin
    corpus_name: str
    corpus_pairs: int
    epochs: list[Epoch]
    best_epoch: int
    """The epoch whose weights the checkpoint holds."""
    dimensions: Dimensions
    segmenter: str
    words: list[Annotated[str, msgspec.Meta(min_length=1)]]

    @property
    def validation_loss(self) -> float | None:
        kept = [epoch for epoch in self.epochs if epoch.number == self.best_epoch]
        return kept[0].validation_loss if kept else None


class _Versioned(msgspec.Struct):
    format_version: int


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    if not path.is_file():
        raise UserError(f"{folder} is not a checkpoint: it has no {CARD_FILE}.")
    data = path.read_bytes()
    try:
        version = msgspec.json.decode(data, type=_Versioned).format_version
        if version != FORMAT_VERSION:
            raise UserError(f"{path} has format {version}; this Rejoinder reads {FORMAT_VERSION}.")
        card = msgspec.json.decode(data, type=Card)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is damaged: {error}.") from error
    if card.origin.system not in SYSTEMS:
        raise UserError(f"{path} is for an unknown system, {card.origin.system}.")
    if card.segmenter != segmenter.NAME:
        raise UserError(f"{path} needs an unknown segmenter, {card.segmenter}.")
    return card
