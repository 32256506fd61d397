"""Training a generator that has no mechanisms."""

from collections.abc import Iterable

import torch
from torch import Tensor

from models_core.card import Validation
from models_core.catalogue import Size
from models_core.device import computes_in_bfloat16
from models_core.networks.matchers import Matcher, MeanCosine
from models_core.networks.responder import Responder
from models_core.networks.sequences import Sequences
from models_core.search.beam import BeamSearch
from models_core.training.batches import Batch, IdPair
from models_core.training.lesson import Lesson, Loss, Objective
from models_core.training.validation import validate
from models_core.vocabulary import Vocabulary

NEGATIVE_GENERATIONS = 5
_MAX_GENERATED_WORDS = 20


class Constraint:
    """Weights a pair by how badly the generator's own reply matches the post (Gbot, NTCIR-13)."""

    def __init__(self, matcher: Matcher, vocabulary: Vocabulary) -> None:
        self.matcher, self.vocabulary = matcher, vocabulary

    @torch.no_grad()
    def __call__(self, network: Responder, posts: Sequences) -> Tensor:
        search = BeamSearch(network.decoder, self.vocabulary, 1, _MAX_GENERATED_WORDS)
        greedy = search(network.eval().read(posts), [1] * len(posts))
        # A network that has diverged finds nothing. Its gradient will say so.
        replies = [found[0].ids if found else [] for found in greedy]
        return self.weights(posts, Sequences.of_responses(replies, posts.ids.device))

    def weights(self, posts: Sequences, generations: Sequences) -> Tensor:
        """One minus the match, [B]. A learned score has no scale, so it is min-max normalised."""
        if isinstance(self.matcher, MeanCosine):
            return 1 - self.matcher.forward(posts, generations)
        scores = self.matcher.against_others(posts, generations, NEGATIVE_GENERATIONS)
        low, high = scores.aminmax(dim=-1)
        # Six equal scores, as when every post gets the same dull reply, are no match at all.
        return 1 - (scores[:, 0] - low) / (high - low).clamp(min=1e-4)


class Likelihood(Lesson):
    network: Responder

    def __init__(
        self, network: Responder, size: Size, constraint: Constraint | None = None
    ) -> None:
        super().__init__(network, size)
        self.constraint = constraint

    def mixed_precision(self) -> torch.autocast:
        """For the encoder and the decoder. The diverter and the filter need every digit."""
        device = self.network.decoder.embedding.weight.device
        enabled = self.size.mixed_precision and computes_in_bfloat16(device)
        return torch.autocast(device.type, torch.bfloat16, enabled=enabled)

    def arrange(self, pair: IdPair) -> IdPair:
        post, response = pair
        arrangements: dict[str, IdPair] = {
            "response": pair,
            "post": (response, post),
            "language": ([], response),
        }
        return arrangements[self.network.architecture.learns]

    def objectives(self, *, step: int, warm_up_steps: int) -> list[Objective]:
        return [self.likelihood]

    def units(self, batch: Batch) -> int:
        return batch.tokens

    def likelihood(self, batch: Batch) -> Loss:
        weights = self.constraint(self.network, batch.posts) if self.constraint else None
        with self.mixed_precision():
            conditioning = self.network.train().read(batch.posts)
            return Loss(*self.network.decoder.loss(conditioning, batch.responses, weights))

    def validate(self, batches: Iterable[Batch]) -> Validation:
        return validate(self.network, batches)
