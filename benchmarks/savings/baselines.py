"""How often the usual design and Pearmut's dynamic assignment pick a right system, by their cost.

Pearmut's rule is written anew here from `get_next_item_dynamic` of its version 1.1.6, for many
studies at once. It is given every answer at once, with no post in flight and none at full overlap.
"""

from collections.abc import Iterator

import numpy as np

from annotation.stats.labels import Floats
from benchmarks.savings.ratings import RatingTable
from benchmarks.savings.timetable import OVERLAP

Curve = Iterator[tuple[float, float]]
"""Rising numbers of judgments, each with the share of studies whose pick is then right."""

_COLD_START = 5  # Pearmut's default for `dynamic_coldstart`.
_MOST_ITEMS = 4096


def usual_design(table: RatingTable, studies: int, random: np.random.Generator) -> Curve:
    """Has three labelers rate every system on every post, and picks the highest mean."""
    by_post, totals = table.labels.sum(axis=1), _tie_breakers(table, studies, random)
    right = table.right
    for posts in range(1, _MOST_ITEMS):
        totals += by_post[random.integers(len(by_post), size=studies)]
        yield posts * OVERLAP * table.systems, float(right[totals.argmax(axis=1)].mean())


def pearmut(table: RatingTable, shown: int, studies: int, random: np.random.Generator) -> Curve:
    """Shows `shown` systems at a time (`dynamic_models`), drawn by the rank of their means.

    They get the first item that none of them has had, and the three labelers take turns.
    """
    rows, right = np.arange(studies)[:, None], table.right
    items = random.integers(len(table.labels), size=(studies, _MOST_ITEMS), dtype=np.int16)
    had = np.zeros((studies, _MOST_ITEMS), np.uint16)  # A bit for each system.
    totals, counts = _tie_breakers(table, studies, random), np.zeros((studies, table.systems))
    ranks = np.arange(1, table.systems + 1)
    log_weights, means, reached = -np.log(np.maximum(ranks, 2)), totals, 0
    while reached < _MOST_ITEMS:
        # The highest few with Gumbel's noise are a weighted draw without replacement.
        keys = random.gumbel(size=means.shape)
        is_cold = counts < _COLD_START
        by_rank = np.empty_like(keys)
        by_rank[rows, np.argsort(-means, axis=1)] = log_weights
        keys += np.where(is_cold.any(axis=1, keepdims=True), 1000 * is_cold, by_rank)
        chosen = np.argpartition(-keys, shown - 1, axis=1)[:, :shown]
        bits = (1 << chosen).sum(axis=1, keepdims=True).astype(np.uint16)
        item = ((had[:, : reached + 1] & bits) == 0).argmax(axis=1)[:, None]
        had[rows, item] |= bits
        reached, judgments = max(reached, int(item.max()) + 1), int(counts[0].sum())
        labeler = judgments // shown % OVERLAP
        totals[rows, chosen] += table.labels[items[rows, item], labeler, chosen]
        counts[rows, chosen] += 1
        means = np.where(counts > 0, totals / np.maximum(counts, 1), -np.inf)
        yield judgments + shown, float(right[means.argmax(axis=1)].mean())


def _tie_breakers(table: RatingTable, studies: int, random: np.random.Generator) -> Floats:
    return random.random((studies, table.systems)) * 1e-9
