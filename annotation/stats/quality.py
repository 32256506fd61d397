"""Level shares, Acceptable@k and the mean."""

import numpy as np

from annotation.stats.labels import Floats, Labels, Sheets, combinations, cross_table
from annotation.stats.tallies import Tally, weighted_mean


def level_mass(labels: Labels, sheets: Sheets, system: int, levels: int) -> Floats:
    """A system's responses of rank k or better at each level, [sheets, depth, levels].

    Each response weighs the same, however many labelers it had. There is no majority vote.
    """
    own = labels.system == system
    rank, depth = labels.rank[own], int(labels.rank[own].max())
    response, _ = combinations(labels.post[own], rank)
    cell, weights = (rank - 1) * levels + labels.level[own], 1 / np.bincount(response)[response]
    mass = cross_table(sheets.of_label[own], cell, (len(sheets), depth * levels), weights)
    return mass.reshape(-1, depth, levels).cumsum(axis=1)


def mean_worth(mass: Floats, worth: Floats) -> Tally:
    """With each level worth 0 or 1, it is a share."""
    return weighted_mean(mass @ worth, mass @ np.ones_like(worth))
