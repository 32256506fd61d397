"""What a scorer makes of each system on each post, where people vote on pairs."""

from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats, Integers, cross_table, ratio


class LinearFit(NamedTuple):
    """A judge's votes fitted by least squares which, unlike Bradley-Terry, is always finite."""

    strengths: Floats
    pulls: Floats
    """How far each post pulls each strength, [systems, posts]. NaN where either has no vote."""

    @classmethod
    def of(
        cls, post: Integers, sides: tuple[Integers, Integers], value: Floats, shape: tuple[int, int]
    ) -> "LinearFit":
        """`value` is the first side's share of the win, and `shape` that of `pulls`."""
        (first, second), (systems, posts) = sides, shape
        met = cross_table(first, second, (systems, systems))
        met += met.T
        solver = np.linalg.pinv(np.diag(met.sum(axis=1)) - met, rcond=1e-10, hermitian=True)

        def solved(leads: Floats) -> Floats:
            won, lost = (cross_table(side, post, shape, leads) for side in sides)
            return np.asarray(solver @ (won - lost))

        strengths, has_votes = solved(value - 0.5).sum(axis=1), met.any(axis=1)
        pulls = solved(value - 0.5 - strengths[first] + strengths[second]).round(12)
        is_known = np.outer(has_votes, np.bincount(post, minlength=posts) > 0)
        return cls(np.where(has_votes, strengths, np.nan), np.where(is_known, pulls, np.nan))


def leads_of(scores: Floats) -> Floats:
    """Turn scores, [systems, posts], into the share of the others that each beats, less a half."""
    signs = (np.sign(np.delete(own - scores, place, axis=0)) for place, own in enumerate(scores))
    return np.stack([known_mean(each, axis=0) / 2 for each in signs])


def known_mean(values: Floats, axis: int) -> Floats:
    """Average what is not NaN, without NumPy's warning where nothing is."""
    return ratio(np.nansum(values, axis=axis), np.isfinite(values).sum(axis=axis))
