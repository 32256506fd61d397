"""How far labelers agree. NaN is undefined."""

import numpy as np

from annotation.stats.labels import Floats, Labels, combinations, cross_table


def unit_counts(labels: Labels, levels: int) -> Floats:
    """The labels at each level for each distinct (post, text) with two or more, [units, levels].

    A text that several systems gave is one unit, and a labeler's first label for it counts.
    """
    unit, units = combinations(labels.post, labels.text)
    _, first = combinations(unit, labels.labeler)
    counts = cross_table(unit[first], labels.level[first], (len(units), levels))
    return counts[counts.sum(axis=1) >= 2]  # type: ignore[no-any-return]


def fleiss_kappa(counts: Floats) -> float:
    """Units may have different numbers of labels; each unit weighs the same."""
    if not _varies(counts):
        return np.nan
    sizes = counts.sum(axis=1)
    observed = np.mean((counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1)))
    by_chance = np.square((counts / sizes[:, None]).mean(axis=0)).sum()
    return float((observed - by_chance) / (1 - by_chance))


def ordinal_alpha(counts: Floats) -> float:
    """Krippendorff's alpha, in which two levels are as far apart as their mid-ranks."""
    if not _varies(counts):
        return np.nan
    totals = counts.sum(axis=0)
    mid_ranks = totals.cumsum() - totals / 2
    distance = np.square(mid_ranks[:, None] - mid_ranks[None, :])
    # The diagonals are off by the pairs of a label with itself, but their distance is 0.
    observed = counts.T @ (counts / (counts.sum(axis=1, keepdims=True) - 1))
    by_chance = np.outer(totals, totals) / (totals.sum() - 1)
    return float(1 - (observed * distance).sum() / (by_chance * distance).sum())


def _varies(counts: Floats) -> bool:
    return int(np.count_nonzero(counts.sum(axis=0))) > 1
