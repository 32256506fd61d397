"""Which systems the votes connect, and how firmly."""

import numpy as np

from annotation.stats.labels import Floats, Mask, cross_table
from annotation.stats.votes import Votes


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

    `counts` has the votes of each pair. The first cuts part each system from the rest.
    """
    return np.eye(len(counts), dtype=np.bool_)
