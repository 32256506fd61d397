"""Additive attention (Bahdanau et al. 2015)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Memory:
    """The encoded words of posts."""

    values: Tensor  # [R, T, width]
    keys: Tensor  # [R, T, E]
    padding: Tensor  # [R, T]

    def __getitem__(self, rows: Tensor | slice) -> "Memory":
        return Memory(self.values[rows], self.keys[rows], self.padding[rows])


class Attention(nn.Module):
    def __init__(self, *, state: int, memory: int, inner: int) -> None:
        super().__init__()
        self.query = nn.Linear(state, inner, bias=False)
        self.key = nn.Linear(memory, inner)
        self.energy = nn.Linear(inner, 1, bias=False)

    def remember(self, values: Tensor, padding: Tensor) -> Memory:
        return Memory(values, self.key(values), padding)

    def weights(self, state: Tensor, memory: Memory) -> Tensor:
        """softmax(v · tanh(Ws + Uh)) over a post's words, [R, T]."""
        energies: Tensor = self.energy((memory.keys + self.query(state)[:, None]).tanh())
        return energies.squeeze(-1).masked_fill(memory.padding, -torch.inf).softmax(dim=-1)

    def forward(self, state: Tensor, memory: Memory) -> Tensor:
        return (self.weights(state, memory)[:, None] @ memory.values).squeeze(1)
