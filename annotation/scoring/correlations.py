"""Spearman's correlation of two things that are known of each response, and of each system."""

from typing import NamedTuple

import numpy as np

from annotation.scoring.analysis import Figure
from annotation.stats.correlation import spearman
from annotation.stats.labels import Floats, Integers
from models_core.errors import gettext_noop

MIN_SYSTEMS = 4

_FEW_SYSTEMS = gettext_noop("It takes four systems that differ.")
NO_RESPONSES = gettext_noop("No response has both values.")
CONSTANT = gettext_noop("One of the two is the same for every response.")


class Correlation(NamedTuple):
    by_response: Figure
    responses: int
    by_system: Figure


def by_response(one: Floats, other: Floats) -> tuple[Figure, int]:
    """Correlate two tables that have a column for each post, and count the cells that both have."""
    known = np.isfinite(one + other)
    return rank_correlation(one[known], other[known], np.nonzero(known)[1]), int(known.sum())


def rank_correlation(one: Floats, other: Floats, post: Integers) -> Figure:
    """Correlate two values of each response, which is of the post at the same place."""
    if not len(post):
        return Figure(None, {}, NO_RESPONSES)
    return Figure.at_each_depth(spearman(one, other, post), CONSTANT)[0]


def by_system(one: Floats, other: Floats) -> Figure:
    """Correlate two values for each system. It has no interval, as systems are not a sample."""
    figure, systems = by_response(one[None], other[None])
    if systems < MIN_SYSTEMS or figure.value is None:
        return Figure(None, {}, _FEW_SYSTEMS)
    return figure._replace(intervals={})
