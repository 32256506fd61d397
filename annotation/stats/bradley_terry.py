"""Bradley-Terry strengths from votes on pairs, and the tests of the gaps between them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from annotation.stats.crossing import Crossing
from annotation.stats.estimates import UNBOUNDED, Claim, Estimate
from annotation.stats.gaps import Gap, with_correction, with_tests
from annotation.stats.labels import Floats, Integers, Mask
from annotation.stats.logistic import Regression, chance
from annotation.stats.meetings import cuts, linked_sets, win_table
from annotation.stats.sandwich import Figures, Sandwich
from annotation.stats.student import ALPHA
from annotation.stats.votes import Votes, mean_over

STRENGTH, WIN_RATE = "strength", "win_rate"

_BOUNDS = {STRENGTH: UNBOUNDED, WIN_RATE: (0, 1)}
_GAP_BOUNDS = {STRENGTH: UNBOUNDED, WIN_RATE: (-1, 1)}


class RankingInfluence(NamedTuple):
    posts: Integers
    """The posts that the fit has, in the order of its sheets."""
    crossing: Crossing
    pulls: Floats
    """[sheets, systems]. It is NaN for a system that is not ranked."""


class Ranking:
    """The maximum-likelihood strengths, in natural logs with mean zero. A tie is half a win."""

    def __init__(self, votes: Votes, systems: int, covariates: Floats | None = None) -> None:
        """Fits the votes that apply. `covariates` are first less second, [votes, k]."""
        covariates = np.empty((len(votes.value), 0)) if covariates is None else covariates
        if not (applies := votes.applies).all():
            votes, covariates = votes.where(applies), covariates[applies]
        self._votes, self._covariates = votes, covariates.shape[1]
        wins = win_table(votes, systems)
        self._counts = wins + wins.T
        self.tiers = linked_sets(wins)
        """The sets that chains of wins and ties link both ways, each before those that it beat."""
        self.islands = sorted(linked_sets(self._counts))
        """The sets of systems that never met each other. There is one if all are connected."""
        largest = max(self.tiers, key=self._size, default=[]) if len(self.islands) == 1 else []
        self._fit = _fitted(votes, largest, covariates) if len(largest) > 1 else None
        self.ranked = largest if self._fit else []
        """The systems that have a finite strength on one scale: those of the largest tier."""
        self.confounded = len(largest) > 1 and not self._fit
        """Whether nothing is ranked because the covariates cannot be told from the systems."""
        self._places = {system: place for place, system in enumerate(self.ranked)}
        self._figures: dict[str, Figures] = {}
        self._tested: dict[tuple[int, int, str], Gap] = {}

    def estimate(self, system: int, measure: str) -> Estimate:
        """Estimates a strength, or the chance to beat a random other of the ranked systems."""
        if (place := self._places.get(system)) is None:
            return Estimate.undefined(_BOUNDS[measure])
        figures = self._figures_of(measure)
        # With mean zero, a system that is little known unsettles the others' figures too.
        others = list(compress(self._crossings, figures.rests_on(place, self._cuts)))
        crossing = self._crossings[place].no_surer_than(others)
        pulls = figures.pulls(crossing, place)
        return Estimate.of_pulls(figures.values[place], pulls, crossing, _BOUNDS[measure])

    def gaps(self, order: Sequence[int], measure: str) -> list[Gap]:
        """Tests every pair of places in `order`, as one family of tests."""
        gaps = []
        for (first, one), (second, other) in combinations(enumerate(order), 2):
            gap = self._gap(one, other, measure)
            gaps.append(replace(gap, first=first, second=second, corrected={}))
        return with_correction(gaps)

    @cached_property
    def coefficients(self) -> list[Estimate]:
        """What a unit of each covariate adds to the log odds. It is NaN if the votes cannot say."""
        found = [Estimate.undefined(UNBOUNDED)] * self._covariates
        if self._fit and found:
            fit = self._fit
            slopes = np.eye(len(fit.parameters))[fit.systems :] / fit.scales[:, None]
            figures = Figures(self._sandwich, slopes @ fit.parameters, slopes)
            for each in np.flatnonzero(fit.is_known[fit.systems :]).tolist():
                crossing = fit.votes.where(fit.covariates[each] != 0).crossing()
                pulls = figures.pulls(crossing, each)
                found[each] = Estimate.of_pulls(figures.values[each], pulls, crossing, UNBOUNDED)
        return found

    def influence(self, measure: str) -> RankingInfluence:
        """Finds how far each sheet pulls each system's figure. Some systems must be ranked."""
        fit, crossing = self._sandwich.fit, self._sandwich.crossing
        pulls = np.full((len(crossing.sheets), len(self._counts)), np.nan)
        pulls[:, self.ranked] = self._figures_of(measure).influence(crossing.sheets.of_label)
        return RankingInfluence(np.unique(fit.votes.post), crossing, pulls)

    def _size(self, tier: list[int]) -> tuple[int, float]:
        return len(tier), self._counts[np.ix_(tier, tier)].sum()

    def _gap(self, one: int, other: int, measure: str) -> Gap:
        if (key := (one, other, measure)) not in self._tested:
            is_finite = one in self._places and other in self._places
            self._tested[key] = (self._fitted_gap if is_finite else self._direct_gap)(*key)
        return self._tested[key]

    def _fitted_gap(self, one: int, other: int, measure: str) -> Gap:
        first, second = self._places[one], self._places[other]
        figures = self._figures_of(measure)
        parting = np.flatnonzero(self._cuts[:, first] != self._cuts[:, second]).tolist()
        crossing = Crossing.thinnest([self._crossings[each] for each in parting])
        value = figures.values[first] - figures.values[second]
        pulls = figures.pulls(crossing, first, second)
        gap = _tested(Estimate.of_pulls(value, pulls, crossing, _GAP_BOUNDS[measure]))
        # Win rates are in the order of the strengths, so one test serves both. It is theirs,
        # since a test of log odds grows weaker again as a system nears a clean sweep.
        return gap if measure == WIN_RATE else agreeing_with(gap, self._gap(one, other, WIN_RATE))

    def _direct_gap(self, one: int, other: int, measure: str) -> Gap:
        """Test two systems that share no scale on their votes against each other, if any."""
        gap, votes = _tested(Estimate.undefined(_GAP_BOUNDS[measure])), self._votes
        if self._covariates or not self._counts[one, other]:
            return gap
        met = votes.where(np.isin(votes.first, (one, other)) & np.isin(votes.second, (one, other)))
        share = mean_over(met, np.where(met.first == one, met.value, 1 - met.value), (0, 1))
        tests = _tested(replace(share, value=share.value - 0.5, bounds=(-0.5, 0.5))).p_values
        return replace(gap, p_values=tests, head_to_head=share)

    def _figures_of(self, measure: str) -> Figures:
        if measure not in self._figures:
            fit = self._sandwich.fit
            values, slopes = fit.parameters[: fit.systems], np.eye(fit.systems) - 1 / fit.systems
            if measure == WIN_RATE:
                values, slopes = _win_rates(values)
            slopes = np.pad(slopes, [(0, 0), (0, self._covariates)])
            self._figures[measure] = Figures(self._sandwich, values, slopes)
        return self._figures[measure]

    @cached_property
    def _sandwich(self) -> Sandwich:
        assert self._fit
        return Sandwich(self._fit)

    @cached_property
    def _cuts(self) -> Mask:
        return cuts(self._counts[np.ix_(self.ranked, self.ranked)])

    @cached_property
    def _crossings(self) -> list[Crossing]:
        """The posts and labelers of the votes across each cut."""
        votes = self._sandwich.fit.votes
        pair = votes.first * len(self.ranked) + votes.second
        across = (np.flatnonzero((side[:, None] != side).take(pair)) for side in self._cuts)
        return [votes.where(each).crossing() for each in across]


def rank_ranges(
    gaps: Sequence[Gap], count: int, claim: Claim, direction: int
) -> list[tuple[int, int]]:
    """Gives the best and the worst rank that the corrected tests allow each of `count` places."""
    best, worst = [1] * count, [count] * count
    for gap in gaps:
        if gap.corrected.get(claim, 1) < ALPHA:
            better, worse = (gap.first, gap.second)[:: gap.sign * direction]
            best[worse] += 1
            worst[better] -= 1
    return list(zip(best, worst, strict=True))


def agreeing_with(gap: Gap, tested: Gap) -> Gap:
    """Give a gap the tests of another, and intervals that pass 0 only where those allow it."""
    intervals = {}
    for claim, ends in gap.intervals.items():
        near, far = sorted(each * (gap.sign or 1) for each in ends)
        near = max(near, 0) if tested.p_values[claim] < ALPHA else min(near, 0)
        intervals[claim] = (near, far) if gap.sign >= 0 else (-far, 0.0 - near)
    return replace(gap, intervals=intervals, p_values=tested.p_values)


def _fitted(votes: Votes, systems: list[int], covariates: Floats) -> Regression | None:
    """Fit the votes among these systems. None if the covariates leave a strength unknown."""
    place = np.full(max(votes.first.max(), votes.second.max()) + 1, -1)
    place[systems] = np.arange(len(systems))
    votes = replace(votes, first=place[votes.first], second=place[votes.second])
    kept = np.flatnonzero((votes.first >= 0) & (votes.second >= 0))
    kept = kept[np.argsort(votes.post[kept])]  # All that follows groups them by post.
    while len(kept):
        votes, covariates = votes.where(kept), covariates[kept]
        fit = Regression(votes, len(systems), covariates)
        if not fit.is_known[: len(systems)].all():
            return None
        if fit.has_settled:
            return fit
        # Votes that a covariate foretells without fail say nothing of the strengths.
        if len(kept := np.flatnonzero(~fit.foregone)) == len(covariates):
            return None
    return None


def _win_rates(strengths: Floats) -> tuple[Floats, Floats]:
    """Give each system's mean chance against the others, and its slopes in the strengths."""
    chances, others = chance(np.subtract.outer(strengths, strengths)), len(strengths) - 1
    slopes = chances * (1 - chances)
    return (chances.sum(axis=1) - 0.5) / others, (np.diag(slopes.sum(axis=1)) - slopes) / others


def _tested(estimate: Estimate) -> Gap:
    # A vote sets two systems before one labeler, so strictness cannot pass for a gap.
    return with_tests(Gap(0, 1, estimate, same_labelers=True, same_people=True))
