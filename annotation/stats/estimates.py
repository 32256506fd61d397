"""A figure at each depth, with what is needed to say how sure it is. NaN is undefined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from annotation.stats.crossing import Crossing, Pulls, VarianceComponents
from annotation.stats.labels import Floats, Sheets, ratio
from annotation.stats.student import Term, margin, variance_of
from annotation.stats.tallies import Tally

MIN_POSTS = 10
NO_VARIANCE = 1e-15  # Rounding leaves less.
UNSEEN_POST = 0.5
UNBOUNDED = (-np.inf, np.inf)
TAIL_POSTS = 1
"""How many unseen posts a slider's figures allow for, as few posts often miss a long tail."""


class Claim(StrEnum):
    """Whom an interval speaks for."""

    THESE = "these_labelers"
    OTHERS = "other_labelers"


@dataclass(frozen=True)
class Estimate:
    value: Floats
    influence: Floats
    """How far each sheet pulls it, [sheets, depth]. It has no rows if `summed` stands in."""
    crossing: Crossing
    bounds: tuple[float, float]
    seeds: tuple[Floats, ...] = ()
    """For each system in it that has several checkpoints, their values, [seeds, depth]."""
    rare_cases: float | None = None
    """An agreement is no surer than a share of so many, however little the posts differ."""
    tail_posts: float = 0
    """How many more posts, like those that pull it most, its variance allows for."""
    summed: Pulls | None = None
    """A ranking has too many figures to keep each one's influence, and keeps only these sums."""
    beyond_labels: float = 0
    """The variance of an assisted figure that no sheet's influence accounts for."""

    @classmethod
    def of_pulls(
        cls, value: float, pulls: Pulls, crossing: Crossing, bounds: tuple[float, float]
    ) -> "Estimate":
        return cls(np.array([value]), np.empty((0, 1)), crossing, bounds, summed=pulls)

    @classmethod
    def undefined(cls, bounds: tuple[float, float]) -> "Estimate":
        nobody = Crossing(Sheets.one_a_post(1), np.zeros(1, np.bool_))
        return cls(np.array([np.nan]), np.zeros((1, 1)), nobody, bounds)

    @classmethod
    def by_posts(cls, tally: Tally, bounds: tuple[float, float]) -> "Estimate":
        """Estimates a tally that has a row for each post."""
        crossing = Crossing(Sheets.one_a_post(len(tally.parts)), tally.counted)
        return cls(*tally.value_and_influence(), crossing, bounds)

    @classmethod
    def over_seeds(cls, checkpoints: Sequence["Estimate"]) -> "Estimate":
        if len(checkpoints) == 1:
            return checkpoints[0]
        depths = np.arange(max(len(each.value) for each in checkpoints))
        values = np.stack([each.value.take(depths, mode="clip") for each in checkpoints])
        pulls = [each.influence.take(depths, axis=1, mode="clip") for each in checkpoints]
        return replace(
            checkpoints[0],
            value=values.mean(axis=0),
            influence=np.mean(pulls, axis=0),
            crossing=_weakest(checkpoints),
            seeds=(values,),
        )

    def __sub__(self, other: "Estimate") -> "Estimate":
        span = self.bounds[1] - self.bounds[0]
        return Estimate(
            self.value - other.value,
            self.influence - other.influence,
            _weakest([self, other]),
            (-span, span),
            self.seeds + other.seeds,
            tail_posts=self.tail_posts,
        )

    def at(self, depth: int) -> "Estimate":
        seeds = tuple(values[:, [depth - 1]] for values in self.seeds)
        value, influence = self.value[[depth - 1]], self.influence[:, [depth - 1]]
        return replace(self, value=value, influence=influence, seeds=seeds)

    @property
    def seed_spreads(self) -> tuple[tuple[float, int], ...]:
        """For each of `seeds`, their variance at the last depth and their number."""
        known = (each[:, -1] for each in self.seeds if np.isfinite(each[:, -1]).all())
        return tuple((float(each.var(ddof=1)), len(each)) for each in known)

    @property
    def sources(self) -> VarianceComponents:
        """How much of a sheet's variance is due to posts, to labelers and to noise."""
        return self.crossing.sources(self._squares)

    @property
    def telling_posts(self) -> float:
        """How many posts its spread in effect comes from. Of a normal spread, it is a third."""
        squares, fourths = (each.item() for each in self._powers_by_post)
        return float(squares**2 / fourths) if squares > NO_VARIANCE else 0

    @property
    def unseen_post(self) -> float:
        """The variance of one post more, since the spread is often too small if few posts differ.

        It is like those that differ most or, if there are hardly any, as large as the scale allows.
        """
        (low, high), telling = self.bounds, self.telling_posts
        typical = self._powers_by_post[0].item() / telling if telling else 0
        largest = self.summed.largest if self.summed else (high - low) / self.crossing.posts
        return UNSEEN_POST * typical + largest**2 / (1 + telling) ** 3

    def supports(self, claim: Claim) -> bool:
        labelers = self.crossing.labelers > (claim == Claim.OTHERS)
        return labelers and self.crossing.posts >= MIN_POSTS

    def terms(self, claim: Claim) -> list[Term]:
        if claim == Claim.THESE:
            own = self.crossing.for_these_labelers(self._powers_by_post[0])
        else:
            own = self.crossing.for_other_labelers(self._squares, long_tails=self.tail_posts > 0)
        seeds = [Term(each.var(axis=0, ddof=1) / len(each), len(each) - 1) for each in self.seeds]
        beyond = [Term(np.array([self.beyond_labels]), own[0].degrees)] * bool(self.beyond_labels)
        return own + seeds + self._tail + beyond

    def intervals(self) -> dict[Claim, Floats]:
        """Gives the 95% intervals, [depth, 2]. That for other labelers holds that for these."""
        found = {claim: self._interval(claim) for claim in Claim if self.supports(claim)}
        if Claim.OTHERS in found:
            found[Claim.OTHERS] = _spanning(*found.values())
        if found and self.rare_cases:
            least = _binomial_interval(self.value.clip(0, 1), np.array(self.rare_cases))
            found[Claim.THESE] = _spanning(found[Claim.THESE], least)
        return found

    @property
    def _squares(self) -> Floats:
        return self.summed.squares if self.summed else self.crossing.squares(self.influence)

    @cached_property
    def _powers_by_post(self) -> tuple[Floats, Floats]:
        """The sums of the squares, and of the fourth powers, of the posts' pulls."""
        if self.summed:
            return self.summed.squares[0], self.summed.fourths
        squares = np.square(self.crossing.sheets.by_post(self.influence))
        return squares.sum(axis=0), np.square(squares).sum(axis=0)

    @cached_property
    def _tail(self) -> list[Term]:
        """The variance that is added for `tail_posts`."""
        if not self.tail_posts:
            return []
        squares, fourths = self._powers_by_post
        typical = np.nan_to_num(ratio(fourths, squares))
        # The pulls cancel, but for the bias of a z whose labelers had few posts.
        bias = self.influence.sum(axis=0)
        return [Term(self.tail_posts * typical + bias**2, self.crossing.posts - 1)]

    def _interval(self, claim: Claim) -> Floats:
        """Gives Korn and Graubard's: the exact binomial one for as many flips as it is worth.

        A figure without bounds gets Student's, as a gap does.
        """
        (low, high), terms = self.bounds, self.terms(claim)
        if self.bounds == UNBOUNDED:
            width = margin([*terms, Term(np.array([self.unseen_post]), terms[0].degrees)])
            return np.stack([self.value - width, self.value + width], axis=-1)
        share = np.clip((self.value - low) / (high - low), 0, 1)
        flips = ratio(share * (1 - share), np.square(margin(terms) / (high - low) / 1.959964))
        # Where no post differs from another, the most that can be assumed is a flip a post.
        flips = np.where(variance_of(terms) > NO_VARIANCE, flips, self.crossing.posts)
        return low + (high - low) * _binomial_interval(share, flips)


def _binomial_interval(share: Floats, flips: Floats) -> Floats:
    from scipy.special import betaincinv

    heads, tails = share * flips, (1 - share) * flips
    low = np.where(heads == 0, 0, betaincinv(heads, tails + 1, 0.025))
    high = np.where(tails == 0, 1, betaincinv(heads + 1, tails, 0.975))
    return np.stack([low, high], axis=-1)


def _spanning(*intervals: Floats) -> Floats:
    ends = np.stack(intervals)
    return np.stack([ends[..., 0].min(axis=0), ends[..., 1].max(axis=0)], axis=-1)


def _weakest(estimates: Sequence[Estimate]) -> Crossing:
    crossings = (each.crossing for each in estimates)
    return min(crossings, key=lambda each: (each.labeler_degrees, each.posts))
