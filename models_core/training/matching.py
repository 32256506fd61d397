"""Training a matcher to pick a post's own response from among other posts' responses."""

from collections.abc import Iterable

import torch
from torch import Tensor

from models_core.card import Validation
from models_core.networks.matchers import Matcher
from models_core.training.batches import Batch
from models_core.training.lesson import Lesson, Loss, Objective

NEGATIVES = 4


class Matching(Lesson):
    network: Matcher

    def objectives(self, *, step: int, warm_up_steps: int) -> list[Objective]:
        return [self._loss]

    def units(self, batch: Batch) -> int:
        return len(batch.posts)

    @torch.no_grad()
    def validate(self, batches: Iterable[Batch]) -> Validation:
        self.network.eval()
        loss = torch.cat([self._nats(batch) for batch in batches]).mean().item()
        return Validation(loss, objective=loss)

    def _loss(self, batch: Batch) -> Loss:
        self.network.train()
        nats = self._nats(batch).sum()
        return Loss(nats, nats)

    def _nats(self, batch: Batch) -> Tensor:
        scores = self.network.against_others(batch.posts, batch.responses, NEGATIVES)
        return -scores.log_softmax(dim=-1)[:, 0]
