"""How much of a figure's variance comes from the choice of posts, and of labelers.

A sheet's value is taken as a post's effect, plus a labeler's, plus noise. The three variances are
found by moments, which needs no balance. If everyone labels every post, it is two-way ANOVA.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats, Mask, Sheets
from annotation.stats.student import Term

_MOST_UNSHARED = 0.05


class VarianceComponents(NamedTuple):
    """Variances of one sheet's value."""

    posts: float
    labelers: float
    noise: float


class Pulls(NamedTuple):
    """The sums of powers of a figure's influence, which are all that its intervals need."""

    squares: Floats
    """Over posts, over labelers and over sheets, [3, depth]."""
    fourths: Floats
    """Over posts, [depth]."""
    largest: float
    """How far one post could pull the figure."""


class Crossing:
    """Which labelers met which posts, among the sheets that a figure counts."""

    def __init__(self, sheets: Sheets, counted: Mask, weights: Floats | None = None) -> None:
        """`weights` are the sheets' shares of the figure. Without them, posts weigh the same."""
        self.sheets = sheets
        of_post = sheets.by_post(counted.astype(np.float64))
        self.posts = int(np.count_nonzero(of_post))
        self.overlap = float(of_post.sum()) / max(1, self.posts)
        if weights is None:
            self.post_degrees = self.posts - 1
            weights = counted / np.maximum(of_post * self.posts, 1)[sheets.post]
        else:  # They are fewer if some posts have most of the weight.
            self.post_degrees = max(1, round(1 / np.square(sheets.by_post(weights)).sum()) - 1)
        self._weights = weights
        self._shares = sheets.by_labeler(self._weights)
        self.labelers = int(np.count_nonzero(self._shares))

    @cached_property
    def labeler_degrees(self) -> float:
        """The labelers' degrees of freedom, which are fewer if some did most of the work."""
        if self.labelers < 2:
            return 0
        return max(1, round(1 / float(self._shares @ self._shares) - 1, 1))

    @property
    def evenness(self) -> float:
        return (self.labeler_degrees + 1) / self.labelers

    def has_labelers_of(self, other: "Crossing") -> bool:
        """Whether the same people did nearly the same shares of both."""
        return bool(np.abs(self._shares - other._shares).sum() / 2 <= _MOST_UNSHARED)

    def has_people_of(self, other: "Crossing") -> bool:
        """Whether the same people worked on both, in whatever shares."""
        return np.array_equal(self._shares > 0, other._shares > 0)

    def no_surer_than(self, others: Sequence["Crossing"]) -> "Crossing":
        """Gives a copy with the fewest degrees of freedom that this or any of the others has."""
        _ = self._moments  # Found once, for all the copies.
        found = copy(self)
        for each in others:
            found.post_degrees = min(found.post_degrees, each.post_degrees)
            found.labeler_degrees = min(found.labeler_degrees, max(1, each.labeler_degrees))
        return found

    @staticmethod
    def thinnest(crossings: Sequence["Crossing"]) -> "Crossing":
        """Combines the fewest labelers and the fewest posts that any of these has."""
        found = min(crossings, key=lambda each: each.labeler_degrees).no_surer_than(crossings)
        found.posts = min(each.posts for each in crossings)
        return found

    def spread(self, by_post: Floats) -> Floats:
        """Shares each post's value among its sheets: by their weights, or evenly if none counts."""
        sheets = self.sheets
        weights = self._weights + (sheets.by_post(self._weights) == 0)[sheets.post]
        return np.asarray(weights * (by_post / sheets.by_post(weights))[sheets.post])

    def for_these_labelers(self, squares_by_post: Floats) -> list[Term]:
        """Gives the variance over all resamples of the posts, with Bessel's correction."""
        degrees = self.post_degrees
        return [Term(squares_by_post * (degrees + 1) / degrees, degrees)]

    def for_other_labelers(self, squares: Floats, *, long_tails: bool = False) -> list[Term]:
        expected, solver, in_mean = self._moments
        between_labelers = squares[1] * in_mean[1] / expected[1, 1]
        rest = np.maximum(in_mean @ solver @ squares - between_labelers, 0)
        if long_tails:
            between_labelers *= with_unseen_labeler(self.labeler_degrees + 1)
        return [Term(rest, self.post_degrees), Term(between_labelers, self.labeler_degrees)]

    def sources(self, squares: Floats) -> VarianceComponents:
        _, solver, in_mean = self._moments
        uneven = (
            in_mean[0] * self.posts
        )  # Posts of uneven weight act as noisier ones of even weight.
        found = solver @ squares[:, -1] * [uneven, 1, uneven]
        return VarianceComponents(*np.maximum(found, 0).tolist())

    def squares(self, influence: Floats) -> Floats:
        """Sums the squared pulls of posts, of labelers and of sheets, [3, depth]."""
        sums = self.sheets.by_post(influence), self.sheets.by_labeler(influence), influence
        return np.stack([np.square(each).sum(axis=0) for each in sums])

    @cached_property
    def _moments(self) -> tuple[Floats, Floats, Floats]:
        """What a unit of each source adds to each of `squares`, its inverse, and to the mean."""
        own, sheets = self._weights, self.sheets
        groups = np.stack([sheets.by_post(own)[sheets.post], self._shares[sheets.labeler], own])
        in_mean = groups @ own
        # A post and a labeler share one sheet at most.
        shared = np.where(np.eye(3), in_mean, in_mean[2])
        expected = shared - 2 * (groups * own) @ groups.T + np.outer(in_mean, in_mean)
        # With one labeler a post, posts and noise cannot be told apart, and need not be.
        return expected, np.asarray(np.linalg.pinv(expected, rcond=1e-11)), in_mean


def with_unseen_labeler(labelers: float) -> float:
    """Gives the factor on their variance that allows for half a labeler more, of the furthest kind.

    On a slider, a few people use it far more widely than the rest, and a small team may lack them.
    """
    kurtosis = 3 * labelers / (labelers + 2)  # That of so small a normal sample.
    return 1 + kurtosis / 2 / labelers
