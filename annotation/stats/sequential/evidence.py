"""Labels and votes as paired differences, which is all that the stopping rule reads."""

from dataclasses import dataclass, fields

import numpy as np

from annotation.stats.labels import (
    Floats,
    Integers,
    Labels,
    Mask,
    combinations,
    cross_table,
    ratio,
)
from annotation.stats.votes import Votes


@dataclass(frozen=True)
class Differences:
    """An entry for each labeler of each two systems on a post.

    Where `first` and `second` are the same system, the value is that system's own.
    """

    post: Integers
    labeler: Integers
    first: Integers
    second: Integers
    """Never less than `first`."""
    value: Floats
    post_value: Floats
    """The mean of `value` over the post's labelers."""
    overlap: Floats
    """How many labelers that mean is of."""

    @classmethod
    def of(
        cls, post: Integers, labeler: Integers, first: Integers, second: Integers, value: Floats
    ) -> "Differences":
        """Completes entries of which no two have the same post, labeler and systems."""
        systems = int(second.max(initial=0)) + 1
        unit = (post * systems + first) * systems + second
        overlap = np.bincount(unit)[unit].astype(np.float64)
        return cls(
            post, labeler, first, second, value, np.bincount(unit, value)[unit] / overlap, overlap
        )

    @classmethod
    def of_sheets(cls, post: Integers, labeler: Integers, values: Floats) -> "Differences":
        """Pairs the systems of each sheet. `values` is [sheets, systems], and NaN where missing."""
        has, (firsts, seconds) = np.isfinite(values), np.triu_indices(values.shape[1])
        sheet, pair = np.nonzero(has[:, firsts] & has[:, seconds])
        first, second = firsts[pair], seconds[pair]
        value = values[sheet, first] - values[sheet, second] * (first != second)
        return cls.of(post[sheet], labeler[sheet], first, second, value)

    def where(self, chosen: Mask | slice) -> "Differences":
        return Differences(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True)
class Evidence:
    """A study's counted labels on one measure, with posts numbered in the order of dealing."""

    differences: Differences
    """In order of post."""
    judgments: Integers
    """How many judgments each post took."""

    @classmethod
    def of_labels(cls, labels: Labels, place: Integers, systems: int) -> "Evidence":
        """Reads ratings whose `value` is the measure's. `place` has each post's turn, from 0.

        A system with several responses to a post gets their mean.
        """
        post = place[labels.post]
        _, judged = combinations(post, labels.labeler, labels.text)
        differences = _paired(post, labels.labeler, labels.system, labels.value, systems)
        return cls(differences, np.bincount(post[judged]))

    @classmethod
    def of_votes(
        cls, votes: Votes, place: Integers, systems: int, baseline: int | None = None
    ) -> "Evidence":
        """Reads votes. A gap is one system's share of wins less the other's, when the two meet.

        With a `baseline`, each system's figure is its gap to that one, and gaps are between those.
        """
        post, lead = place[votes.post], 2 * votes.value - 1
        texts = np.sort([votes.first_text, votes.second_text], axis=0)
        _, judged = combinations(post, votes.labeler, *texts)
        judgments = np.bincount(post[judged[votes.shown[judged]]])
        if baseline is None:
            return cls(_head_to_head(votes, post, lead), judgments)
        is_second = votes.second == baseline
        met = (votes.first == baseline) != is_second
        system = np.where(is_second, votes.first, votes.second)[met]
        lead = np.where(is_second, lead, -lead)[met]
        differences = _paired(
            np.tile(post[met], 2),
            np.tile(votes.labeler[met], 2),
            np.concatenate([system, np.full_like(system, baseline)]),
            np.concatenate([lead, 0 * lead]),
            systems,
        )
        return cls(differences, judgments)


def _paired(
    post: Integers, labeler: Integers, system: Integers, value: Floats, systems: int
) -> Differences:
    sheet, first = combinations(post, labeler)
    applies, shape = np.isfinite(value), (len(first), systems)
    cells = sheet[applies], system[applies], shape
    means = ratio(cross_table(*cells, value[applies]), cross_table(*cells))
    return Differences.of_sheets(post[first], labeler[first], means)


def _head_to_head(votes: Votes, post: Integers, lead: Floats) -> Differences:
    kept = votes.applies & (votes.first != votes.second)
    sides = np.sort([votes.first, votes.second], axis=0)
    columns = [each[kept] for each in (post, votes.labeler, *sides)]
    entry, first = combinations(*columns)
    lead = np.where(votes.first < votes.second, lead, -lead)[kept]
    post, labeler, one, other = (each[first] for each in columns)
    return Differences.of(post, labeler, one, other, np.bincount(entry, lead) / np.bincount(entry))
