"""One encoder and one decoder, with a diverter and a filter where the architecture has them."""

import torch
from torch import Tensor, nn

from models_core.card import Dimensions
from models_core.catalogue import Architecture
from models_core.networks.decoder import Conditioning, Decoder
from models_core.networks.diverter import Diverter, StopHead
from models_core.networks.filter import Filter
from models_core.networks.sequences import Sequences

_ROWS_SCORED_AT_ONCE = 400


class Responder(nn.Module):
    def __init__(self, architecture: Architecture, dimensions: Dimensions, vocabulary: int) -> None:
        super().__init__()
        self.architecture = architecture
        mechanisms = architecture.mechanisms
        context = dimensions.hidden + (dimensions.embedding if mechanisms else 0)
        self.encoder = nn.GRU(dimensions.embedding, dimensions.hidden)
        self.decoder = Decoder(
            dimensions,
            vocabulary=vocabulary,
            fed_context=context if architecture.feeds_context else 0,
        )
        if mechanisms:
            self.diverter = Diverter(dimensions, mechanisms=mechanisms)
        if architecture.elastic:
            self.stop_head = StopHead(dimensions)

    @property
    def device(self) -> torch.device:
        return self.decoder.projection.weight.device

    def encode(self, posts: Sequences) -> Tensor:
        """The context c of each post, [B, H]. Posts and responses share their word embeddings."""
        packed = posts.pack(posts.ids)
        embedded = self.decoder.dropout(self.decoder.embedding(packed.data))
        _, last = self.encoder(packed._replace(data=embedded))
        context: Tensor = last[0]
        return context

    def filter(self, context: Tensor) -> Filter:
        return Filter.of(self.diverter(context).detach(), self.stop_head(context))

    def condition(self, context: Tensor, mechanisms: Tensor | None = None) -> Conditioning:
        """The decoder's view of c, or of [c; m] with a mechanism for each row."""
        if mechanisms is not None:
            embeddings = self.diverter.embeddings.index_select(0, mechanisms)
            context = torch.cat([context, embeddings], dim=-1)
        return self.decoder.condition(context)

    @torch.no_grad()
    def score_mechanisms(
        self, context: Tensor, responses: Sequences, selected: Tensor | None = None
    ) -> Tensor:
        """log p(y|m,x), [B, M]; minus infinity where `selected` [B, M] is false."""
        scores = context.new_full((len(context), self.architecture.mechanisms), -torch.inf)
        if selected is None:
            selected = torch.ones_like(scores, dtype=torch.bool)
        for chunk in selected.nonzero().split(_ROWS_SCORED_AT_ONCE):
            pairs, mechanisms = chunk.unbind(dim=-1)
            conditioning = self.condition(context[pairs], mechanisms)
            scores[pairs, mechanisms] = self.decoder.log_likelihood(conditioning, responses[pairs])
        return scores
