"""Training a matcher to pick a post's own response from among other posts' responses."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor

from models_core.card import Validation
from models_core.networks.matchers import Matcher
from models_core.training.batches import Batch
from models_core.training.lesson import Lesson, Loss

NEGATIVES = 4


class Matching(Lesson):
    network: Matcher

    def losses(self, batch: Batch, *, step: int, warm_up_steps: int) -> Iterator[Loss]:
        self.network.train()
        nats = self._nats(batch)
        yield Loss(nats.mean(), nats.sum().item(), len(nats))

    @torch.no_grad()
    def validate(self, batches: Iterable[Batch]) -> Validation:
        self.network.eval()
        loss = torch.cat([self._nats(batch) for batch in batches]).mean().item()
        return Validation(loss, objective=loss)

    def _nats(self, batch: Batch) -> Tensor:
        scores = self.network.against_others(batch.posts, batch.responses, NEGATIVES)
        return -scores.log_softmax(dim=-1)[:, 0]
