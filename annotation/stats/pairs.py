"""Agreement between two labelers at a time: on levels, and on groups."""

from typing import NamedTuple

import numpy as np

from annotation.stats.agreement import BOUNDS, one_label_each, summed_by_post
from annotation.stats.estimates import Estimate
from annotation.stats.labels import (
    NO_MEANING,
    Floats,
    Integers,
    Labels,
    combinations,
    cross_table,
    ratio,
)
from annotation.stats.tallies import weighted_mean


class Pairs(NamedTuple):
    """Every two labels of one text of a post. The first has the labeler with the lower number."""

    first: Labels
    second: Labels

    @classmethod
    def of(cls, labels: Labels) -> "Pairs":
        labels, unit = one_label_each(labels)
        later = np.searchsorted(unit, unit, side="right") - np.arange(len(unit)) - 1
        first = np.repeat(np.arange(len(unit)), later)
        steps = np.arange(len(first)) - np.repeat(later.cumsum() - later, later) + 1
        return cls(labels.where(first), labels.where(first + steps))

    def confusions(self, levels: int) -> tuple[Integers, Floats]:
        """The labelers who share a text, [pairs, 2], and their levels, [pairs, first, second]."""
        pair, starts = combinations(self.first.labeler, self.second.labeler)
        cell = self.first.level * levels + self.second.level
        tables = cross_table(pair, cell, (len(starts), levels**2)).reshape(-1, levels, levels)
        return np.column_stack([side.labeler[starts] for side in self]), tables

    def adjusted_rand(self) -> Estimate:
        """On the responses that both grouped, with chance taken for each post and pair."""
        both = (self.first.meaning != NO_MEANING) & (self.second.meaning != NO_MEANING)
        one, other = self.first.where(both), self.second.where(both)
        meeting, starts = combinations(one.post, one.labeler, other.labeler)

        def twos_alike_in(*columns: Integers) -> Floats:
            cell, first = combinations(meeting, *columns)
            sizes = np.bincount(cell)
            twos = np.bincount(meeting[first], sizes * (sizes - 1) / 2, minlength=len(starts))
            return twos.astype(np.float64)

        its, theirs = twos_alike_in(one.meaning), twos_alike_in(other.meaning)
        by_chance = np.nan_to_num(ratio(its * theirs, twos_alike_in()))
        rows = np.column_stack([twos_alike_in(one.meaning, other.meaning), (its + theirs) / 2])
        sums = summed_by_post(one.post[starts], rows - by_chance[:, None])
        return Estimate.by_posts(weighted_mean(sums[..., 0], sums[..., 1]), BOUNDS)


def cohen_kappa(tables: Floats) -> Floats:
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    by_chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
    return ratio(np.trace(shares, axis1=1, axis2=2) - by_chance, 1 - by_chance)
