"""Batches of token ids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from models_core.vocabulary import END, PAD

MAX_POST_WORDS = 60
MAX_RESPONSE_WORDS = 50


@dataclass(frozen=True)
class Sequences:
    ids: Tensor  # [B, T], padded
    lengths: Tensor  # [B], on the CPU, where packing needs them

    @classmethod
    def of_posts(cls, posts: Sequence[list[int]], device: torch.device) -> "Sequences":
        """A long post keeps its end, which is what a reply answers."""
        return cls._padded([[*post[-MAX_POST_WORDS:], END] for post in posts], device)

    @classmethod
    def of_responses(cls, responses: Sequence[list[int]], device: torch.device) -> "Sequences":
        """A response that is cut short gets no END, or the model would learn to stop mid-phrase."""
        return cls._padded([[*each, END][: MAX_RESPONSE_WORDS + 1] for each in responses], device)

    @classmethod
    def _padded(cls, rows: list[list[int]], device: torch.device) -> "Sequences":
        lengths = [len(row) for row in rows]
        width = max(lengths)
        ids = torch.tensor([row + [PAD] * (width - len(row)) for row in rows], device=device)
        return cls(ids, torch.tensor(lengths))

    def __getitem__(self, rows: Tensor) -> "Sequences":
        return Sequences(self.ids[rows], self.lengths[rows.cpu()])

    def pack(self, values: Tensor) -> PackedSequence:
        """`values` [B, T, ...] without the padding: step by step, longest sequence first."""
        return pack_padded_sequence(values, self.lengths, batch_first=True, enforce_sorted=False)

    def read(self, embed: Callable[[Tensor], Tensor], gru: nn.GRU) -> tuple[PackedSequence, Tensor]:
        """A GRU's states at each word, and its last state [B, H]."""
        packed = self.pack(self.ids)
        states, last = gru(packed._replace(data=embed(packed.data)))
        return states, last[0]
