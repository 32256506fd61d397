"""Simulated posts and labelers whose true gaps are set exactly, and whose tastes mislead."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats
from annotation.stats.sequential.rule import VOTE_SCALE

_POSTS = 2_000
_TASTE = 0.25  # In deviations of one label's noise.
_QUICK_TASTE = 0.6

Labelling = Callable[[Floats], Floats]
"""From a shift of each column's quality to every label, [posts, labelers, columns]."""


class LabelKind(NamedTuple):
    scale: tuple[float, float]
    mean: float
    """The mean of every system but the best."""
    margin: float
    labelling: Callable[[Floats, np.random.Generator], Labelling]
    head_to_head: bool = False


def _cut_at(*cuts: float, lowest: float = 0) -> Callable[[Floats, np.random.Generator], Labelling]:
    def labelling(quality: Floats, _random: np.random.Generator) -> Labelling:
        return lambda shifts: np.searchsorted(cuts, quality + shifts).astype(np.float64) + lowest

    return labelling


def _penalties(quality: Floats, random: np.random.Generator) -> Labelling:
    """Gives no penalty to many responses, and to the last system's a few that are ruinous."""
    ruinous = np.zeros_like(quality)
    ruinous[..., -1] = 25 * (random.random((len(quality), 1)) < 0.02)
    return lambda shifts: (
        -np.minimum(2 * np.maximum(np.exp(-0.8 * (quality + shifts)) - 0.8, 0) + ruinous, 72)
    )


KINDS = {
    "levels": LabelKind((0, 2), 1.1, 0.15, _cut_at(-0.6, 0.6)),
    "acceptable": LabelKind((0, 1), 0.92, 0.05, _cut_at(0)),
    "skewed slider": LabelKind((-72, 0), -3, 0.8, _penalties),
    "pairs": LabelKind(VOTE_SCALE, 0, 0.15, _cut_at(-0.2, 0.2, lowest=-1), head_to_head=True),
}


def population(
    kind: LabelKind, systems: int, lead: float, labelers: int, random: np.random.Generator
) -> Floats:
    """Makes every label, [posts, labelers, systems or pairs].

    With each labeler counting equally, the first system is better than all the others by `lead`,
    and those are equal. Labeler 0, who is the quickest, much prefers the last system.
    """
    tastes = random.normal(0, _TASTE, (labelers, systems))
    tastes[0, -1] += _QUICK_TASTE
    quality = tastes + random.normal(0, 0.6, (_POSTS, 1, systems))
    means = kind.mean + lead * (np.arange(systems) == 0)
    if kind.head_to_head:
        first, second = np.triu_indices(systems, 1)
        quality, means = quality[..., first] - quality[..., second], means[first] - means[second]
    else:
        quality += random.normal(0, 0.5, (_POSTS, 1, 1)) + random.normal(0, 0.4, (labelers, 1))
    quality += random.normal(size=quality.shape) * random.lognormal(0, 0.2, (labelers, 1))

    labels, shifts = kind.labelling(quality, random), np.zeros(len(means))
    for step in 4 / 2 ** np.arange(20):
        shifts += np.where(labels(shifts).mean(axis=(0, 1)) < means, step, -step)
    return labels(shifts)
