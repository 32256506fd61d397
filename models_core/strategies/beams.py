"""Lists from one beam search a post, and the two MMI objectives of Li et al. (2016)."""

from typing import ClassVar

import torch

from models_core.networks.sequences import Sequences
from models_core.search import Hypothesis
from models_core.strategies.base import (
    LIST_LENGTH,
    Batch,
    Generating,
    Likelihood,
    Lists,
    Response,
    best_first,
)
from models_core.vocabulary import START

MMI_WEIGHT = 0.5  # λ


class BestOfBeam(Generating):
    likelihood: ClassVar[Likelihood] = "own"

    def respond(self, batch: Batch) -> Lists:
        return _as_lists(self.n_best(batch, LIST_LENGTH))

    def n_best(self, batch: Batch, count: int) -> list[list[Hypothesis]]:
        if self.parts[0] not in batch.hypotheses:
            found = self.search(batch, self.network.read(batch.posts), [count] * len(batch.texts))
            batch.hypotheses[self.parts[0]] = found
        return batch.hypotheses[self.parts[0]]


class AntiLanguageModel(Generating):
    """log p(y|x) - λ log U(y), with the language model U applied to the first word alone."""

    def respond(self, batch: Batch) -> Lists:
        model, device = self.checkpoint.generator(self.parts[1]), self.checkpoint.device
        nothing = model.read(Sequences.of_posts([[]], device))
        row, start = torch.tensor([[0], [START]], device=device)
        logits, _ = model.decoder.step(nothing, row, start, nothing.first_state)
        bonus = -MMI_WEIGHT * logits[0].log_softmax(dim=-1)
        wanted = [LIST_LENGTH] * len(batch.texts)
        return _as_lists(self.search(batch, self.network.read(batch.posts), wanted, bonus))


class Bidirectional(BestOfBeam):
    """A beam's worth of responses, reranked by (1 - λ) log p(y|x) + λ log p(x|y)."""

    searches_deeper = True
    likelihood = None

    def respond(self, batch: Batch) -> Lists:
        reverse, device = self.checkpoint.generator(self.parts[1]), self.checkpoint.device
        lists = []
        for post, found in zip(
            batch.ids, self.n_best(batch, max(batch.beam, LIST_LENGTH)), strict=True
        ):
            backward = reverse.log_likelihood(
                Sequences.of_posts([each.ids for each in found], device),
                Sequences.of_responses([post] * len(found), device),
            )
            reranked = [
                Response(each.text, (1 - MMI_WEIGHT) * each.score + MMI_WEIGHT * score)
                for each, score in zip(found, backward.tolist(), strict=True)
            ]
            lists.append(best_first(reranked))
        return lists


def _as_lists(found: list[list[Hypothesis]]) -> Lists:
    return [[Response(each.text, each.score) for each in best[:LIST_LENGTH]] for best in found]
