"""Level shares and Acceptable@k."""

import numpy as np

from annotation.stats.labels import Floats, Labels, combinations, cross_table, ratio


def level_shares_at(labels: Labels, levels: int) -> Floats:
    """One system's share of each level among responses of rank k or better, [depth, levels].

    Each response weighs the same, however many labelers it had. There is no majority vote.
    """
    response, _ = combinations(labels.post, labels.rank)
    weights = 1 / np.bincount(response)[response]
    shape = (int(labels.rank.max()), levels)
    mass = cross_table(labels.rank - 1, labels.level, shape, weights).cumsum(axis=0)
    return ratio(mass, mass.sum(axis=1, keepdims=True))
