"""How far labelers agree on levels or numbers. NaN is undefined."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotation.stats.estimates import TAIL_POSTS, Estimate
from annotation.stats.labels import Floats, Integers, Labels, cross_table, ratio
from annotation.stats.tallies import Tally

BOUNDS = (-1, 1)


class Units(NamedTuple):
    """The distinct (post, text) that have two or more labels."""

    post: Integers
    counts: Floats
    """The labels at each level, [units, levels]."""

    @classmethod
    def of(cls, labels: Labels, levels: int) -> "Units":
        labels, unit = labels.one_each
        counts = cross_table(unit, labels.level, (int(unit.max(initial=-1)) + 1, levels))
        post = labels.post[np.flatnonzero(np.diff(unit, prepend=-1))]
        paired = counts.sum(axis=1) >= 2
        return cls(post[paired], counts[paired])

    def split_by(self, chosen: Sequence[bool]) -> "Units":
        """Merges the levels into two: those that are not chosen, and those that are."""
        sides = np.column_stack([np.logical_not(chosen), chosen])
        return Units(self.post, self.counts @ sides.astype(np.float64))


def fleiss_kappa(units: Units) -> Estimate:
    """Estimates kappa. Units may have different numbers of labels, and each weighs the same."""
    counts, sizes = units.counts, units.counts.sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))
    parts = np.column_stack([counts / sizes[:, None], agreeing, np.ones(len(sizes))])
    return _estimate(units, Tally(summed_by_post(units.post, parts), _kappa))


def ordinal_alpha(units: Units) -> Estimate:
    """Krippendorff's alpha, in which two levels are as far apart as their mid-ranks."""
    counts, levels = units.counts, units.counts.shape[1]
    sizes = counts.sum(axis=1, keepdims=True)
    # The diagonals are off by the pairs of a label with itself, but their distance is 0.
    together = (counts[:, :, None] * (counts / (sizes - 1))[:, None]).reshape(-1, levels**2)
    parts = summed_by_post(units.post, np.column_stack([counts, together, sizes]))
    return _estimate(units, Tally(parts, partial(_alpha, levels=levels)))


def interval_alpha(labels: Labels) -> Estimate:
    """Krippendorff's alpha, in which two numbers are as far apart as their squared difference."""
    labels, unit = labels.one_each
    sizes = np.bincount(unit)[unit]
    labels, unit, sizes = labels.where(sizes > 1), unit[sizes > 1], sizes[sizes > 1]
    # Measured from one of them, equal numbers have no variance at all, and large ones lose none.
    values = labels.value - labels.value[:1].sum()
    within = np.square(values - np.bincount(unit, values)[unit] / sizes) * sizes / (sizes - 1)
    rows = np.column_stack([within, values, np.square(values), np.ones(len(values))])
    tally = Tally(summed_by_post(labels.post, rows), _interval_alpha)
    return replace(Estimate.by_posts(tally, BOUNDS), tail_posts=3 * TAIL_POSTS)  # It has squares.


def summed_by_post(post: Integers, rows: Floats) -> Floats:
    """Sums the rows of each post, in the shape of a tally's parts."""
    sums = [np.bincount(post, column, minlength=1) for column in rows.T]
    return np.stack(sums, axis=-1).astype(np.float64)[:, None]


def _estimate(units: Units, tally: Tally) -> Estimate:
    """Estimate a figure that, if nearly all labels are one level, rests on the few others."""
    sizes = units.counts.sum(axis=1)
    rare = sizes - units.counts[:, units.counts.sum(axis=0).argmax()]
    return replace(Estimate.by_posts(tally, BOUNDS), rare_cases=float(rare @ (1 - 1 / sizes)))


def _kappa(sums: Floats) -> Floats:
    means = ratio(sums[..., :-1], sums[..., -1:])
    by_chance = np.square(means[..., :-1]).sum(axis=-1)
    return ratio(means[..., -1] - by_chance, 1 - by_chance)


def _alpha(sums: Floats, levels: int) -> Floats:
    totals = sums[..., :levels]
    mid_ranks = totals.cumsum(axis=-1) - totals / 2
    distance = np.square(mid_ranks[..., :, None] - mid_ranks[..., None, :])
    observed = sums[..., levels:-1].reshape(distance.shape)
    by_chance = totals[..., :, None] * totals[..., None, :]
    apart, expected = ((each * distance).sum(axis=(-2, -1)) for each in (observed, by_chance))
    return 1 - (sums[..., -1] - 1) * ratio(apart, expected)


def _interval_alpha(sums: Floats) -> Floats:
    within, total, squares, count = np.moveaxis(sums, -1, 0)
    return np.asarray(1 - (count - 1) * ratio(within, count * squares - total * total))
