"""A study's counted labels, the same whether they came from the database or from a file."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.scale import Scale
from annotation.stats.labels import NO_MEANING, Integers, Labels
from models_core.posts import pooled_text


class Label(NamedTuple):
    post_id: str
    post: str
    system: str
    rank: int
    response: str
    labeler: str
    level: int
    meaning: str
    """Empty where the response is not acceptable, or the study has no grouping."""


@dataclass(frozen=True)
class Study:
    labels: list[Label]
    scale: Scale
    grouped: bool
    recall_pool: tuple[str, ...] = ()
    """The systems whose meanings recall is a share of. By default, all."""

    @property
    def pooled_systems(self) -> list[str]:
        return [name for name in self.systems if name in self.recall_pool or not self.recall_pool]

    @property
    def systems(self) -> list[str]:
        """In the order of their numbers in `arrays`."""
        return list(dict.fromkeys(label.system for label in self.labels))

    def arrays(self) -> Labels:
        labels = self.labels
        meanings = _numbered(label.meaning for label in labels)
        meanings[[not label.meaning for label in labels]] = NO_MEANING
        return Labels(
            post=_numbered(label.post_id for label in labels),
            system=_numbered(label.system for label in labels),
            rank=np.array([label.rank for label in labels], np.int64),
            text=_numbered(pooled_text(label.response) for label in labels),
            labeler=_numbered(label.labeler for label in labels),
            level=np.array([label.level for label in labels], np.int64),
            meaning=meanings,
        )


def _numbered(values: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)
