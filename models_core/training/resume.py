"""All that a stopped run needs to go on exactly as if it had not stopped, in one file."""

from collections import defaultdict
from pathlib import Path

import msgspec
import safetensors
import safetensors.torch
import torch

from models_core.card import RESUME_FILE, Card
from models_core.checkpoint import save_tensors
from models_core.errors import UserError


class Position(msgspec.Struct):
    card: Card
    warm_up_steps: int
    step: int = 0
    epoch_nats: float = 0
    epoch_tokens: int = 0


def save(
    folder: Path, position: Position, network: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
    save_tensors(
        folder / RESUME_FILE, tensors, {"position": msgspec.json.encode(position).decode()}
    )


def read_position(folder: Path) -> Position | None:
    path = folder / RESUME_FILE
    if not path.exists():
        return None
    try:
        with safetensors.safe_open(path, "pt") as file:
            return msgspec.json.decode(file.metadata()["position"], type=Position)
    except (safetensors.SafetensorError, msgspec.DecodeError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged, so training cannot resume from it.") from error


def restore(folder: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
    parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in safetensors.torch.load_file(folder / RESUME_FILE).items():
        owner, name = key.split("/")
        parts[owner][name] = tensor.clone()  # not a view of the file, which the next save replaces
    network.load_state_dict(parts.pop("network"))
    state = {int(index): moments for index, moments in parts.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
