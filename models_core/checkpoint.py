"""A trained network with its vocabulary, and its folder on disk. Nothing here is pickled."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec
import safetensors.torch
import torch

from models_core.card import CARD_FILE, WEIGHTS_FILE, Card, read_card
from models_core.catalogue import SYSTEMS
from models_core.device import choose_device
from models_core.errors import UserError
from models_core.networks.responder import Responder
from models_core.vocabulary import Vocabulary


@dataclass(frozen=True)
class Checkpoint:
    card: Card
    vocabulary: Vocabulary
    network: Responder

    @classmethod
    def untrained(cls, card: Card) -> "Checkpoint":
        vocabulary = Vocabulary(card.words)
        architecture = SYSTEMS[card.origin.system].architecture
        return cls(card, vocabulary, Responder(architecture, card.dimensions, len(vocabulary)))

    @classmethod
    def load(cls, folder: str | Path, device: str = "auto") -> "Checkpoint":
        checkpoint = cls.untrained(read_card(Path(folder)))
        path = Path(folder) / WEIGHTS_FILE
        try:
            checkpoint.network.load_state_dict(safetensors.torch.load_file(path))
        except (OSError, safetensors.SafetensorError) as error:
            raise UserError(f"{path} is missing or damaged: {error}.") from error
        except RuntimeError as error:
            raise UserError(
                f"{path} does not hold the network that {CARD_FILE} describes."
            ) from error
        checkpoint.network.to(choose_device(device)).eval()
        return checkpoint

    def save_card(self, folder: Path) -> None:
        _replace(folder / CARD_FILE, msgspec.json.format(msgspec.json.encode(self.card), indent=1))

    def save_weights(self, folder: Path) -> None:
        save_tensors(folder / WEIGHTS_FILE, self.network.state_dict())


def save_tensors(
    path: Path, tensors: dict[str, torch.Tensor], metadata: dict[str, str] | None = None
) -> None:
    # Copied, as safetensors refuses the shared buffer in which cuDNN keeps a GRU's weights.
    copies = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
    _replace(path, safetensors.torch.save(copies, metadata))


def _replace(path: Path, data: bytes) -> None:
    """A crash leaves the old file or the new one, never part of either."""
    partial = path.with_suffix(".partial")
    with partial.open("wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)
