"""Which systems the votes connect, and how firmly."""

import numpy as np

from annotation.stats.labels import Floats, Mask, cross_table
from annotation.stats.votes import Votes

_NARROW = 0.5
"""A bottleneck between two systems has less than this share of the votes of either."""


def win_table(votes: Votes, systems: int) -> Floats:
    """Sums the wins of the row against the column, with a tie as half a win each."""
    shape = systems, systems
    on_left = cross_table(votes.first, votes.second, shape, votes.value)
    return on_left + cross_table(votes.second, votes.first, shape, 1 - votes.value)


def linked_sets(wins: Floats) -> list[list[int]]:
    """Finds the sets in which a chain of wins leads from each system to each other.

    A set comes before those that it beat. A system with no votes is in none.
    """
    reaches = (wins > 0) | np.diag((wins + wins.T).any(axis=1))
    for step in range(len(wins)):
        reaches |= reaches[:, [step]] & reaches[step]
    both_ways = (reaches & reaches.T)[np.argsort(-reaches.sum(axis=1), kind="stable")]
    sets = dict.fromkeys(tuple(np.flatnonzero(row).tolist()) for row in both_ways)
    return [list(each) for each in sets if each]


def cuts(counts: Floats) -> Mask:
    """Finds ways to part the systems in two that few votes cross, [cuts, systems].

    `counts` has the votes of each pair. The first cuts part each system from the rest. The others
    are bottlenecks, which Gusfield's method finds with one maximum flow for each system.
    """
    alone, totals = np.eye(len(counts), dtype=np.bool_), counts.sum(axis=1)
    bottlenecks, parents = [], np.zeros(len(counts), np.int64)
    for one in range(1, len(counts)):
        other = int(parents[one])
        side = alone[one] if totals[one] <= totals[other] else ~alone[other]
        enough = _NARROW * min(totals[one], totals[other])
        # In most designs, direct votes and common rivals carry enough, and no flow is needed.
        if counts[one, other] + np.minimum(counts[one], counts[other]).sum() < enough:
            thinnest = _thinnest_cut(counts, one, other)
            if counts[thinnest][:, ~thinnest].sum() < enough:
                bottlenecks.append(side := thinnest)
        parents[side & (parents == other)] = one
    return np.vstack([alone, *bottlenecks])


def _thinnest_cut(counts: Floats, one: int, other: int) -> Mask:
    """Mark the systems on the side of `one`."""
    from scipy.sparse import csgraph, csr_array

    graph = csr_array(counts.astype(np.int32))
    spare = graph - csgraph.maximum_flow(graph, one, other).flow > 0
    reached = csgraph.breadth_first_order(spare, one, return_predecessors=False)
    return np.isin(np.arange(len(counts)), reached)
