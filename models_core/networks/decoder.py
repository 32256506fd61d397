"""The GRU decoder with a maxout readout (Cho et al. 2014)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from models_core.card import Dimensions
from models_core.networks.attention import Attention, Memory
from models_core.networks.sequences import Sequences
from models_core.vocabulary import START

# Scoring holds this many logits at a time, few enough to stay in a CPU's cache.
_LOGITS_AT_ONCE = {"cpu": 2**21, "cuda": 2**26}


def maxout(values: Tensor) -> Tensor:
    return torch.maximum(*values.chunk(2, dim=-1))


@dataclass(frozen=True)
class Conditioning:
    """What a context adds to each step. It is the same at every step, so it is computed once."""

    first_state: Tensor  # [R, H]
    gates: Tensor  # [R, 3H], or [R, 1] of zeros where the context is not fed
    readout: Tensor  # [R, 2 x readout], likewise
    memory: Memory | None = None

    def __getitem__(self, rows: Tensor | slice) -> "Conditioning":
        memory = self.memory[rows] if self.memory else None
        return Conditioning(self.first_state[rows], self.gates[rows], self.readout[rows], memory)

    def __len__(self) -> int:
        return len(self.first_state)


class Decoder(nn.Module):
    def __init__(
        self, dimensions: Dimensions, *, vocabulary: int, fed_context: int, memory: int
    ) -> None:
        """The widths of a context that reaches every step, and of what is attended to, or 0."""
        super().__init__()
        embedding, hidden = dimensions.embedding, dimensions.hidden
        readout = max(hidden // 2, embedding)
        self.embedding = nn.Embedding(vocabulary, embedding)
        self.dropout = nn.Dropout(dimensions.dropout)
        self.word_gates = nn.Linear(embedding, 3 * hidden)
        self.state_gates = nn.Linear(hidden, 3 * hidden)
        self.readout = nn.Linear(hidden + memory + embedding, 2 * readout)
        self.projection = nn.Linear(readout, vocabulary)
        self._context_widths = [hidden, 3 * hidden, 2 * readout]
        self.context = nn.Linear(fed_context, sum(self._context_widths)) if fed_context else None
        self.attention = Attention(state=hidden, memory=memory, inner=embedding) if memory else None
        if memory:
            self.attended_gates = nn.Linear(memory, 3 * hidden, bias=False)

    def embed(self, words: Tensor) -> Tensor:
        embedded: Tensor = self.dropout(self.embedding(words))
        return embedded

    def condition(self, context: Tensor) -> Conditioning:
        if self.context is None:
            nothing = context.new_zeros(len(context), 1)
            return Conditioning(context, nothing, nothing)
        state, gates, readout = self.context(context).split(self._context_widths, dim=-1)
        return Conditioning(state.tanh(), gates, readout)

    def step(
        self, conditioning: Conditioning, rows: Tensor, words: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits [N, V] and states [N, H] for N hypotheses, each under one of the `rows`."""
        embedded = self.embed(words)
        gates = self.word_gates(embedded) + conditioning.gates[rows]
        memory = conditioning.memory[rows] if conditioning.memory else None
        state, output = self._advance(gates, state, memory)
        return self.projection(self._features(output, embedded, conditioning.readout[rows])), state

    def log_likelihood(self, conditioning: Conditioning, responses: Sequences) -> Tensor:
        """Eq. 6: log p(y | context) for each row, [R]."""
        previous = functional.pad(responses.ids[:, :-1], (1, 0), value=START)
        rows = torch.arange(len(previous), device=previous.device)[:, None].expand_as(previous)
        packed = responses.pack(torch.stack([previous, responses.ids, rows], dim=-1))
        previous, targets, rows = packed.data.unbind(dim=-1)  # each [N]
        embedded = self.embed(previous)

        # Longest first, so the rows still running at a step are a prefix of those before it.
        ordered = conditioning[rows[: len(conditioning)]]
        state, memory, outputs = ordered.first_state, ordered.memory, []
        gates = self.word_gates(embedded) + conditioning.gates.index_select(0, rows)
        for step_gates in gates.split(packed.batch_sizes.tolist()):
            if (running := len(step_gates)) < len(state):
                state, memory = state[:running], memory[:running] if memory else None
            state, output = self._advance(step_gates, state, memory)
            outputs.append(output)

        readout = conditioning.readout.index_select(0, rows)
        features = self._features(torch.cat(outputs), embedded, readout)
        losses = self._token_losses(features, targets)
        return losses.new_zeros(len(conditioning)).index_add(0, rows, -losses)

    def _advance(
        self, gates: Tensor, state: Tensor, memory: Memory | None
    ) -> tuple[Tensor, Tensor]:
        """The next state, and what the readout sees of this step."""
        if self.attention is None:
            state = self._cell(gates, state)
            return state, state
        attended = self.attention(state, memory)
        state = self._cell(gates + self.attended_gates(attended), state)
        return state, torch.cat([state, attended], dim=-1)

    def _cell(self, input_gates: Tensor, state: Tensor) -> Tensor:
        """A GRU cell, written out so that the terms of its input can be computed apart."""
        input_reset, input_update, input_new = input_gates.chunk(3, dim=-1)
        state_reset, state_update, state_new = self.state_gates(state).chunk(3, dim=-1)
        reset = (input_reset + state_reset).sigmoid()
        update = (input_update + state_update).sigmoid()
        return torch.addcmul(input_new, reset, state_new).tanh().lerp(state, update)

    def _features(self, output: Tensor, embedded: Tensor, context: Tensor) -> Tensor:
        features: Tensor = self.dropout(
            maxout(self.readout(torch.cat([output, embedded], dim=-1)) + context)
        )
        return features

    def _token_losses(self, features: Tensor, targets: Tensor) -> Tensor:
        chunk = max(256, _LOGITS_AT_ONCE[features.device.type] // self.projection.out_features)
        return torch.cat(
            [
                functional.cross_entropy(self.projection(part), part_targets, reduction="none")
                for part, part_targets in zip(
                    features.split(chunk), targets.split(chunk), strict=True
                )
            ]
        )
