"""A human figure, made surer by a scorer that has also seen the posts that nobody labelled.

This is PPI++ (Angelopoulos et al. 2023): the figure is moved by a weight times the difference
between the scorer's mean on the other posts and on the labelled ones. If those are a random part,
that difference is 0 on average, whatever the scorer says. Each labelled post's weight is tuned on
the others alone, so tuning adds no bias, and what it costs shows in the variance.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotation.stats.crossing import Crossing, Pulls
from annotation.stats.estimates import MIN_POSTS, NO_VARIANCE, Estimate
from annotation.stats.labels import Floats, ratio

MISJUDGED_POSTS = 1.0
"""How many unseen posts the variance allows for, on which the scorer is of no help."""


class Influence(NamedTuple):
    """How far each sheet pulls one figure."""

    crossing: Crossing
    pulls: Floats
    """[sheets, 1]."""


class Correction(NamedTuple):
    """What a scorer adds to a human figure."""

    shift: float
    pulls: Floats
    """What is added to each labelled post's pull on the figure."""
    variance: float
    """What is added for the unlabelled posts, and for the scorer's unseen mistakes."""
    weight: float
    """PPI++'s lambda, in units of the figure for each unit of score."""


def correction(pulls: Floats, labelled: Floats, unlabelled: Floats) -> Correction | None:
    """Find what a scorer adds, or None if it cannot help.

    `pulls` are how far each labelled post pulls the figure: for a mean, (value - mean) / posts.
    `labelled` has the scorer's value on each of these posts, and `unlabelled` on each of the rest.
    NaN is a post that it missed.
    """
    scored, rest = np.isfinite(labelled), unlabelled[np.isfinite(unlabelled)]
    count, every = int(scored.sum()), np.concatenate([labelled[scored], rest])
    if count < MIN_POSTS or not len(rest) or every.std() <= 1e-12 * np.abs(every).max():
        return None
    unit, share = every.std(ddof=1), len(rest) / len(every)
    scores = (labelled[scored] - rest.mean()) / unit
    weights = share * _slopes_without_each(scores, count * pulls[scored])
    if not weights.any():
        return None
    moves, added = -weights * scores, np.zeros(len(pulls))
    added[scored] = (moves - moves.mean()) / count
    squares, weight = np.square(pulls), float(weights.mean())
    saved = max(0, 1 - np.square(pulls + added).sum() / squares.sum())
    unseen = MISJUDGED_POSTS * saved * np.square(squares).sum() / squares.sum()
    return Correction(float(moves.mean()), added, weight**2 / len(rest) + unseen, weight / unit)


def assisted(
    human: Estimate, labelled: Floats, unlabelled: Floats, influence: Influence | None = None
) -> tuple[Estimate, float]:
    """Give a figure or a gap at one depth with a scorer's help, and the scorer's weight.

    `labelled` has a value for each post of the estimate's sheets. An estimate that keeps no
    influence, as a ranking's does not, needs `influence`. With no help, it is given as it is.
    """
    crossing, pulls = influence or (human.crossing, human.influence)
    by_post = crossing.sheets.by_post(pulls)[:, 0]
    found = correction(by_post, labelled, unlabelled) if np.isfinite(human.value).all() else None
    low, high = human.bounds
    if found is None or not low < human.value.item() + found.shift < high:
        return human, 0
    pulls = pulls + crossing.spread(found.pulls)[:, None]
    moved = replace(human, value=human.value + found.shift, beyond_labels=found.variance)
    if human.summed:
        fourths = np.array([np.sum((by_post + found.pulls) ** 4)])
        summed = Pulls(crossing.squares(pulls), fourths, human.summed.largest)
        return replace(moved, summed=summed), found.weight
    return replace(moved, influence=pulls), found.weight


def _slopes_without_each(x: Floats, y: Floats) -> Floats:
    """Regress y on x with each entry left out in turn. Over all posts, x has a variance of 1."""
    count, x, y = len(x), x - x.mean(), y - y.mean()
    xx, xy, yy = (each.sum() - each * count / (count - 1) for each in (x * x, x * y, y * y))
    is_flat = (yy <= 1e-12 * yy.max()) | (yy <= NO_VARIANCE) | (xx <= 1e-12 * count)
    # Where the other posts have wilder scores than these, the slope must not be carried to them.
    slopes = xy / np.maximum(xx, count - 2)
    # A slope that luck could have given is shrunk to 0, as by James and Stein.
    luck = np.nan_to_num(ratio(xx * yy - xy**2, xy**2 * (count - 3)), nan=1)
    return np.where(is_flat, 0, slopes * np.clip(1 - luck, 0, 1))
