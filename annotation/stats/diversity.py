"""Diversity precision, recall and F1 at every depth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.stats.labels import (
    NO_MEANING,
    Floats,
    Labels,
    combinations,
    cross_table,
    mean_by_post,
    ratio,
)


class Diversity(NamedTuple):
    """Each is [depth]: the list cut to rank 1, 2 and so on. NaN is undefined."""

    precision: Floats
    recall: Floats
    f1: Floats


def diversity_by_system(labels: Labels, pool: Sequence[int]) -> dict[int, Diversity]:
    """Recall is against the responses of the systems in `pool`, and undefined for the others."""
    sheet, sheet_starts = combinations(labels.post, labels.labeler)
    sheets, sheet_post = len(sheet_starts), labels.post[sheet_starts]
    posts = int(labels.post.max()) + 1
    _, responses = combinations(labels.post, labels.system, labels.rank)

    grouped = np.flatnonzero(labels.meaning != NO_MEANING)
    grouped = grouped[np.argsort(labels.rank[grouped], kind="stable")]  # best rank first
    group, _ = combinations(sheet[grouped], labels.meaning[grouped])
    pooled = np.isin(labels.system, pool)
    _, first_pooled = np.unique(group[pooled[grouped]], return_index=True)
    pool_meanings = np.bincount(
        sheet[grouped[pooled[grouped]][first_pooled]], minlength=sheets
    )  # N
    pool_sizes = np.bincount(labels.post[responses[pooled[responses]]], minlength=posts)
    covers_pool = np.bincount(sheet[pooled], minlength=sheets) == pool_sizes[sheet_post]
    _, lists = combinations(labels.post, labels.system)
    pooled_lists = np.bincount(labels.post[lists[pooled[lists]]], minlength=posts)
    covers_pool &= pooled_lists[sheet_post] == len(pool)
    # Where a pooled system is missing or not wholly grouped, N would be too small.
    recall_base = np.where(covers_pool, pool_meanings, 0.0)[:, None]

    figures = {}
    for system in np.unique(labels.system).tolist():
        own = labels.system == system
        depth = int(labels.rank[own].max())
        listed = responses[own[responses]]
        lengths = cross_table(labels.post[listed], labels.rank[listed] - 1, (posts, depth))
        lengths = lengths.cumsum(axis=1)[sheet_post]  # K at each depth

        _, first_seen = np.unique(group[own[grouped]], return_index=True)
        firsts = grouped[own[grouped]][first_seen]
        meanings = cross_table(sheet[firsts], labels.rank[firsts] - 1, (sheets, depth))
        meanings = meanings.cumsum(axis=1)  # n at each depth

        rated = np.bincount(sheet[own], minlength=sheets)
        meanings[(rated == 0) | (rated < lengths[:, -1])] = np.nan
        precision = mean_by_post(ratio(meanings, lengths), sheet_post)
        recall = mean_by_post(ratio(meanings, recall_base * (system in pool)), sheet_post)
        f1 = np.where(precision + recall == 0, 0, ratio(2 * precision * recall, precision + recall))
        figures[system] = Diversity(precision, recall, f1)
    return figures
