"""A human figure, made surer by a scorer that has also seen the posts that nobody labelled.

This is PPI++ (Angelopoulos et al. 2023): the figure is moved by a weight times the difference
between the scorer's mean on the other posts and on the labelled ones. If those are a random part,
that difference is 0 on average, whatever the scorer says. Each labelled post's weight is tuned on
the others alone, so tuning adds no bias, and what it costs shows in the variance.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotation.stats.correlation import centred_ranks
from annotation.stats.crossing import Crossing, Pulls
from annotation.stats.estimates import MIN_POSTS, NO_VARIANCE, Estimate
from annotation.stats.labels import Floats, ratio
from annotation.stats.student import Term, p_value

MISJUDGED_POSTS = 1.0
"""How many unseen posts the variance allows for, on which the scorer is of no help."""

_ROUNDING = 1e-24  # Of a sum of squares.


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
    variance = float(weight**2 / len(rest) + unseen)
    return Correction(float(moves.mean()), added, variance, float(weight / unit))


def assisted(
    human: Estimate, labelled: Floats, unlabelled: Floats, influence: Influence | None = None
) -> tuple[Estimate, float]:
    """Give a figure or a gap at one depth with a scorer's help, and the scorer's weight.

    `labelled` has a value for each post of the estimate's sheets, and then for any labelled post
    that has none. An estimate that keeps no influence, as a ranking's does not, needs `influence`.
    If the scorer cannot help, the estimate is given as it is.
    """
    crossing, pulls = influence or (human.crossing, human.influence)
    by_post = crossing.sheets.by_post(pulls)[:, 0]
    padded = np.pad(by_post, (0, len(labelled) - len(by_post)))
    found = correction(padded, labelled, unlabelled) if np.isfinite(human.value).all() else None
    low, high = human.bounds
    if found is None or not low < human.value.item() + found.shift < high:
        return human, 0
    added, sheetless = np.split(found.pulls, [len(by_post)])
    pulls, beyond = pulls + crossing.spread(added)[:, None], found.variance + sheetless @ sheetless
    moved = replace(human, value=human.value + found.shift, beyond_labels=float(beyond))
    if human.summed:
        fourths = np.array([np.sum((by_post + added) ** 4)])
        summed = Pulls(crossing.squares(pulls), fourths, human.summed.largest)
        return replace(moved, summed=summed), found.weight
    return replace(moved, influence=pulls), found.weight


def chance_of_difference(labelled: Floats, unlabelled: Floats) -> float:
    """Give the p-value for the labelled posts being a random part, as far as scores can tell."""
    one, other = labelled[np.isfinite(labelled)], unlabelled[np.isfinite(unlabelled)]
    every = np.concatenate([one, other])
    if min(len(one), len(other)) < 2 or not np.ptp(every):
        return 1
    ranks = centred_ranks(every / every.std())  # As in the rank-sum test, which long tails suit.
    variance = ranks.var(ddof=1, keepdims=True) * (1 / len(one) + 1 / len(other))
    gap = float(ranks[: len(one)].mean() - ranks[len(one) :].mean())
    return p_value(gap, [Term(variance, len(every) - 1)])


def explained_share(human: Floats, scores: Floats) -> float | None:
    """Find the share of the variance of gaps that scores account for. Both are [systems, posts].

    With many unlabelled posts, that is the share of labels that a scorer saves.
    """
    known = np.isfinite(human + scores)
    is_paired = len(known) > 1
    known &= known.sum(axis=0) > is_paired
    if (posts := int(known.any(axis=0).sum())) < MIN_POSTS:
        return None

    def centred(values: Floats) -> Floats:
        values = np.where(known, values, 0)
        for axis in (1, 0) if is_paired else (1,):
            counts = np.maximum(known.sum(axis=axis, keepdims=True), 1)
            values = (values - values.sum(axis=axis, keepdims=True) / counts) * known
        return values.ravel()

    y, x = centred(human), centred(scores)
    if y @ y <= _ROUNDING * np.square(human[known]).sum():
        return None
    if x @ x <= _ROUNDING * np.square(scores[known]).sum():
        return 0
    # As in the adjusted R squared, since the weight must be tuned on these same posts.
    return max(0, float(1 - (1 - (x @ y) ** 2 / (x @ x) / (y @ y)) * (posts - 1) / (posts - 2)))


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
