"""What the training loop needs to know about one kind of network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from models_core.card import Validation
from models_core.catalogue import Size
from models_core.training.average import AverageWeights
from models_core.training.batches import Batch, IdPair


class Loss(NamedTuple):
    objective: Tensor
    """What one update minimises."""
    nats: float = 0
    units: int = 0
    """The training loss that is reported is nats a unit."""


class Lesson(ABC):
    warm_up_share = 0.0
    max_gradient_norm = 1.0

    def __init__(self, network: nn.Module, size: Size) -> None:
        self.network = network
        self.patience = size.patience
        self.average: AverageWeights | None = AverageWeights(network)
        self.optimizer: torch.optim.Optimizer = torch.optim.Adam(
            network.parameters(), lr=size.learning_rate, fused=True
        )

    def arrange(self, pair: IdPair) -> IdPair:
        """The network's input and target for a post and its response."""
        return pair

    @abstractmethod
    def losses(self, batch: Batch, *, step: int, warm_up_steps: int) -> Iterator[Loss]:
        """The network is updated after each loss, before the next is computed."""

    @abstractmethod
    def validate(self, batches: Iterable[Batch]) -> Validation:
        pass
