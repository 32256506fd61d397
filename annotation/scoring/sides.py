"""Whether labelers lean to the response on the left or on the right."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.scoring.analysis import Figure
from annotation.stats.estimates import MIN_POSTS, Claim
from annotation.stats.votes import Votes, left_share
from models_core.errors import gettext_noop

MOST_LABELERS = 100

_NO_CHOICE = gettext_noop("No vote chose a side.")
_UNEVEN, _STANDARD_ERRORS = 0.2, 3


class Leaning(NamedTuple):
    left: int
    ties: int
    right: int
    left_share: Figure
    """The left side's share of the votes that chose a side."""

    @classmethod
    def of(cls, shown: Votes) -> "Leaning":
        left, ties, right = (int((shown.value == each).sum()) for each in (1, 0.5, 0))
        return cls(left, ties, right, Figure.at_each_depth(left_share(shown), _NO_CHOICE)[0])

    @property
    def is_clear(self) -> bool:
        """Whether the interval for these labelers leaves out an even split."""
        low, high = self.left_share.intervals.get(Claim.THESE, (0, 1))
        return not low <= 0.5 <= high


class Sides:
    """How the votes that were shown fell. Two identical texts tie unseen, and have no sides."""

    def __init__(self, votes: Votes, labelers: Sequence[str]) -> None:
        self._shown, self._labelers = votes.where(votes.shown), labelers

    @cached_property
    def overall(self) -> Leaning:
        return Leaning.of(self._shown)

    @cached_property
    def by_labeler(self) -> dict[str, Leaning]:
        """The labelers who have enough votes for an interval. Of very many, it has the busiest."""
        shown = self._shown
        counts = np.bincount(shown.labeler)
        busiest = np.argsort(-counts, kind="stable")[:MOST_LABELERS]
        return {
            self._labelers[each]: Leaning.of(shown.where(np.flatnonzero(shown.labeler == each)))
            for each in sorted(busiest[counts[busiest] >= MIN_POSTS].tolist())
        }

    @cached_property
    def lopsided(self) -> list[int]:
        """The systems that stood on one side far more often than a shuffle would put them."""
        shown = self._shown
        systems = max(shown.first.max(initial=0), shown.second.max(initial=0)) + 1
        left, right = (np.bincount(each, minlength=systems) for each in (shown.first, shown.second))
        least = np.maximum(_UNEVEN * (left + right), _STANDARD_ERRORS * np.sqrt(left + right))
        return [int(each) for each in np.flatnonzero(np.abs(left - right) > least)]
