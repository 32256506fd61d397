"""Spearman's rank correlation, between values that come several to a post."""

import numpy as np

from annotation.stats.agreement import BOUNDS, summed_by_post
from annotation.stats.estimates import Estimate
from annotation.stats.labels import Floats, Integers, ratio
from annotation.stats.tallies import Tally


def spearman(one: Floats, other: Floats, post: Integers) -> Estimate:
    x, y = centred_ranks(one), centred_ranks(other)
    rows = np.column_stack([x, y, x * x, y * y, x * y, np.ones(len(x))])
    return Estimate.by_posts(Tally(summed_by_post(post, rows), _pearson), BOUNDS)


def spearman_within(values: Floats, unit: Integers, post: Integers) -> Estimate:
    """Correlate two different values of one unit, picked at random. Each unit has several."""
    x = centred_ranks(values)
    others = (np.bincount(unit, x)[unit] - x) / (np.bincount(unit)[unit] - 1)
    rows = np.column_stack([x, x, x * x, x * x, x * others, np.ones(len(x))])
    return Estimate.by_posts(Tally(summed_by_post(post, rows), _pearson), BOUNDS)


def centred_ranks(values: Floats) -> Floats:
    _, place, ties = np.unique(values.round(12), return_inverse=True, return_counts=True)
    ranks: Floats = (ties.cumsum() - ties / 2 - len(values) / 2)[place]
    return ranks


def _pearson(sums: Floats) -> Floats:
    x, y, xx, yy, xy = np.moveaxis(ratio(sums[..., :-1], sums[..., -1:]), -1, 0)
    return ratio(xy - x * y, np.sqrt((xx - x * x) * (yy - y * y)))
