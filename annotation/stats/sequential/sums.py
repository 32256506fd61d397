"""Running sums of paired differences, and the bounds that they give at a look.

Arrays have an axis of studies, so that a simulation can run thousands through this very code.
"""

from dataclasses import dataclass

import numpy as np

from annotation.stats.estimates import MIN_POSTS
from annotation.stats.labels import Floats, Integers
from annotation.stats.sequential.boundary import as_student, critical_value
from annotation.stats.sequential.evidence import Differences
from annotation.stats.sequential.rule import StoppingRule

FULL_VOICE = 0.25
"""Whoever has done this share of the mean labeler's work counts as much as anyone."""

_SHARED = 0.25  # The correlation between a post's labelers that its weight assumes.
_BORROWED_POSTS = 4  # A labeler's own variance is pulled to everyone's by so many posts.
_LOPSIDED = 0.5  # How far a gap's tails are taken to lie on one side. A system's own lie wholly so.
_TINY = 1e-12


@dataclass(frozen=True)
class Readout:
    """What the labels say at one look, each [studies, systems, systems].

    An entry is about the row's system less the column's, and the diagonal about a system itself.
    """

    value: Floats
    """It is 0 where there are no posts."""
    variance: Floats
    spread: Floats
    """The variance of one post's value."""
    posts: Floats
    worth: Floats
    """How many posts the estimate is worth, given how labelers are weighted. 0 if too few."""
    jump: Floats
    """The size of the rare differences that could skew the estimate."""
    is_planned: bool
    """If not, someone may have chosen the moment, so each bound gets half its chance to fail."""

    def radius(self, alpha: float) -> Floats:
        """Gives the distance to a one-sided bound that ever fails with a chance of `alpha`."""
        worth = np.maximum(self.worth, MIN_POSTS)
        z = critical_value(worth, alpha if self.is_planned else alpha / 2)
        # The second term is Cornish and Fisher's, for the most skew that the tails allow.
        found = as_student(z, worth - 1) * np.sqrt(self.variance)
        found += (2 * z * z + 1) / 6 * self.jump / worth
        return np.where(self.worth > MIN_POSTS - 1e-6, found, np.inf)


class RunningSums:
    """Sums for each labeler, study and pair of systems."""

    def __init__(self, rule: StoppingRule, labelers: int, studies: int) -> None:
        self._rule = rule
        first, second = np.triu_indices(rule.systems)
        self._pair = np.zeros((rule.systems, rule.systems), np.int64)
        self._pair[first, second] = self._pair[second, first] = np.arange(len(first))
        self._sign = np.where(np.tri(rule.systems, k=-1), -1.0, 1.0)
        self._lopsided = np.where(first == second, 1, _LOPSIDED)
        self._by_labeler = np.zeros((6, labelers, studies, len(first)))
        self._pooled = np.zeros((3, studies, len(first)))

    def add(self, new: Differences, study: Integers | int = 0) -> None:
        _, studies, pairs = self._pooled.shape
        cell = study * pairs + self._pair[new.first, new.second]
        own_cell = new.labeler * (studies * pairs) + cell
        weight = 1 / (1 + _SHARED * (new.overlap - 1))
        powers = [weight * weight * new.overlap]
        for _ in range(4):
            powers.append(powers[-1] * new.post_value)
        for sums, cells, terms in (
            (
                self._by_labeler,
                own_cell,
                [weight, weight * new.value, 1.0 * (new.overlap == 1), *powers[:3]],
            ),
            (self._pooled, cell, [1 / new.overlap, *powers[3:]]),
        ):
            for total, term in zip(sums, terms, strict=True):
                np.add.at(total.reshape(-1), cells, term)

    def read(self, *, is_planned: bool = True) -> Readout:
        work, totals, alone, *powers = self._by_labeler
        posts, safe_work = self._pooled[0], np.maximum(work, _TINY)
        shares, is_heard = self._shares()
        means = totals / safe_work
        value = (shares * means).sum(axis=0)

        squares = powers[2] - value * (2 * powers[1] - value * powers[0])
        # A labeler's weight is fixed, so their taste is no noise, once enough posts show it.
        taste = np.square(means - value) - squares / np.square(safe_work)
        squares = np.maximum(squares - alone * taste * (alone >= MIN_POSTS), 0)
        pooled = squares.sum(axis=0) / np.maximum(work.sum(axis=0), _TINY)
        own = (squares + _BORROWED_POSTS * pooled) / (work + _BORROWED_POSTS)
        loads = shares * shares / safe_work
        variance = (loads * own).sum(axis=0) * posts / np.maximum(posts - 1, 1)
        worth = is_heard * posts / np.maximum(loads.sum(axis=0) * work.sum(axis=0), _TINY)
        pair = self._pair
        return Readout(
            value=value[:, pair] * self._sign,
            variance=variance[:, pair],
            spread=pooled[:, pair],
            posts=posts[:, pair],
            worth=worth[:, pair],
            jump=self._jump()[:, pair],
            is_planned=is_planned,
        )

    def between_labelers(self) -> tuple[Floats, Floats]:
        """Gives the variance that the choice of labelers adds, and its degrees of freedom."""
        shares, _ = self._shares()
        means = self._by_labeler[1] / np.maximum(self._by_labeler[0], _TINY)
        pulls = shares * (means - (shares * means).sum(axis=0))
        heads = 1 / np.maximum(np.square(shares).sum(axis=0), _TINY)
        degrees = np.where(shares.any(axis=0), heads - 1, 0)
        variance = np.square(pulls).sum(axis=0) * heads / np.maximum(degrees, _TINY)
        return variance[:, self._pair], degrees[:, self._pair]

    def _shares(self) -> tuple[Floats, Floats]:
        """Gives each labeler's weight, which speed cannot raise, and whether a team was heard."""
        work, team = self._by_labeler[0], self._rule.team
        heads = np.count_nonzero(work, axis=0)
        full = FULL_VOICE * work.sum(axis=0) / np.maximum(heads, 1)
        lopsided = (heads >= team) & ((work >= full).sum(axis=0) < team)
        if lopsided.any():
            full[lopsided] = np.sort(work[:, lopsided], axis=0)[-team]
        voices = np.minimum(work, full)
        return voices / np.maximum(voices.sum(axis=0), _TINY), 1.0 * (heads >= team)

    def _jump(self) -> Floats:
        """Sizes the rare differences by the kurtosis, or by the scale if few posts differ."""
        posts, *highest = self._pooled
        weight, *lowest = self._by_labeler[3:].sum(axis=1)
        mean, second, third, fourth = (
            each / np.maximum(weight, _TINY) for each in lowest + highest
        )
        spread = np.maximum(second - mean * mean, 0)
        tails = fourth - mean * (4 * third - mean * (6 * second - 3 * mean * mean))
        span = self._rule.scale[1] - self._rule.scale[0]
        varies = spread > 1e-6 * span**2 / np.maximum(posts, 1)
        typical = np.where(varies, np.maximum(tails, 0) / np.maximum(spread, _TINY), 0)
        telling = varies * posts * spread / np.maximum(typical, _TINY)
        seen = self._lopsided * np.sqrt(np.maximum(typical - 3 * spread, 0))
        return np.asarray(np.maximum(seen, 2 * span / (1 + telling)))
