"""Votes on pairs as parallel arrays."""

from dataclasses import dataclass, fields

import numpy as np

from annotation.stats.labels import Floats, Integers, Mask


@dataclass(frozen=True)
class Votes:
    """An entry for each labeler of each pair. Posts, systems and labelers are numbered from 0."""

    post: Integers
    labeler: Integers
    first: Integers
    """The system on the left, as this labeler saw the pair."""
    second: Integers
    first_text: Integers
    second_text: Integers
    """If it is the same as `first_text`, the two tied without being shown."""
    value: Floats
    """The first's share of the win: 1, 0.5 or 0. NaN is "does not apply"."""

    @property
    def applies(self) -> Mask:
        return np.isfinite(self.value)

    @property
    def shown(self) -> Mask:
        return np.asarray(self.first_text != self.second_text)

    def where(self, chosen: Mask | Integers) -> "Votes":
        return Votes(*(getattr(self, field.name)[chosen] for field in fields(self)))
