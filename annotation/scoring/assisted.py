"""Human figures and gaps that a scorer has made surer. They never enter a study's own verdict."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from annotation.scoring.analysis import Analysis, Entry, Figure
from annotation.scoring.capping import Family, cap_verdicts
from annotation.scoring.measures import Measure
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.registry import Section
from annotation.scoring.scored import Scored
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.assisting import Influence, assisted, chance_of_difference, explained_share
from annotation.stats.bradley_terry import STRENGTH, WIN_RATE, agreeing_with
from annotation.stats.estimates import Claim, Estimate
from annotation.stats.gaps import Gap, with_correction, with_tests
from annotation.stats.labels import Floats, Integers

_UNLIKELY = 0.01


class AssistedFigure(NamedTuple):
    human: Figure
    assisted: Figure
    weight: float
    """What a unit of score counts for. With 0, the two figures are the same."""


class Assistance(ABC):
    """An analysis with the help of one scorer."""

    analysis: Analysis

    def __init__(self, scored: Scored) -> None:
        self.scored, self.name = scored, scored.scorer.name
        self._figures: dict[tuple[Entry, Measure], AssistedFigure] = {}

    @property
    def measure(self) -> Measure:
        """The measure on which systems are compared."""
        return self.analysis.measure

    @property
    @abstractmethod
    def measures(self) -> list[Measure]:
        """The measures for which each system has an assisted figure."""

    def figure(self, entry: Entry, measure: Measure) -> AssistedFigure:
        if (entry, measure) not in self._figures:
            human = self.analysis.figure(entry, measure)
            estimate, weight = self._assisted(self._estimate(entry, measure), [entry], measure)
            figure = Figure.at_each_depth(estimate, human.reason)[0] if weight else human
            self._figures[entry, measure] = AssistedFigure(human, figure._replace(seeds=()), weight)
        return self._figures[entry, measure]

    @cached_property
    def all_pairs(self) -> Family:
        """Every pair, corrected also for each scorer that a reader could have tried."""
        analysis = self.analysis
        gaps = with_correction(self._assisted_gaps())
        family = analysis.all_pairs._replace(gaps=gaps).among(analysis.families * self.scorers)
        if analysis.as_set_up and analysis.as_set_up.entries:
            own = assistance_of(Scored(analysis.as_set_up, self.scored.scorer))
            return cap_verdicts(family, own.all_pairs)
        return family

    @property
    def scorers(self) -> int:
        return max(1, len(self.analysis.whole.scorers))

    @property
    def gaps(self) -> list[Gap]:
        shown = {_places(each) for each in self.analysis.gaps}
        return [gap for gap in self.all_pairs.gaps if _places(gap) in shown]

    @property
    def main_gap(self) -> Gap | None:
        main = self.analysis.main_gap
        return main and next(gap for gap in self.gaps if _places(gap) == _places(main))

    @cached_property
    def width(self) -> float | None:
        """How wide its intervals are against the human ones, on average: on gaps, if any."""
        pairs = zip(self.analysis.all_pairs.gaps, self.all_pairs.gaps, strict=True)
        both = [(human.intervals, own.intervals) for human, own in pairs] or [
            (each.human.intervals, each.assisted.intervals)
            for each in (self.figure(entry, self.measure) for entry in self.analysis.all_entries)
        ]
        widths = [[np.ptp(each[Claim.THESE]) for each in pair] for pair in both if pair[0]]
        human, own = np.sum(widths or [[0, 0]], axis=0)
        return float(own / human) if human else None

    @cached_property
    def unlabelled_posts(self) -> int:
        """The most posts on which it scored a system that has no label there."""
        return max(int(np.isfinite(rest).sum()) for _labelled, rest in self._each_entry)

    @cached_property
    def labelled_posts(self) -> int:
        """The most posts on which a system has both its score and a label."""
        return max(int(np.isfinite(own).sum()) for own, _rest in self._each_entry)

    @property
    def posts_differ(self) -> bool:
        """Whether it scores the labelled posts otherwise than the rest, beyond luck."""
        least = min(chance_of_difference(*each) for each in self._each_entry)
        return least * len(self._each_entry) < _UNLIKELY

    @cached_property
    def saving(self) -> float | None:
        """The share of labels that it would save on gaps, given many posts without labels."""
        scores = self.scored.by_post(self.measure.depth)[:, : len(self.analysis.study.posts)]
        return explained_share(self._human_by_post(), scores)

    @cached_property
    def _each_entry(self) -> list[tuple[Floats, Floats]]:
        return [self._parted([entry], self.measure) for entry in self.analysis.all_entries]

    def _assisted_gaps(self) -> list[Gap]:
        return [self._assisted_gap(gap, self.measure) for gap in self.analysis.all_pairs.gaps]

    def _assisted_gap(self, gap: Gap, measure: Measure) -> Gap:
        entries = list(self.analysis.entries_in(gap))
        estimate, weight = self._assisted(gap.estimate, entries, measure)
        gap = replace(gap, corrected={}, capped=False)
        return (
            with_tests(replace(gap, estimate=estimate, intervals={}, p_values={}))
            if weight
            else gap
        )

    def _assisted(
        self, human: Estimate, entries: list[Entry], measure: Measure
    ) -> tuple[Estimate, float]:
        """Assists one entry's figure, or the gap between two."""
        if not np.isfinite(human.value).all():
            return human, 0
        return assisted(human, *self._parted(entries, measure), self._influence(entries, measure))

    def _scores(self, entries: list[Entry], measure: Measure) -> Floats:
        first, *second = self.scored.by_post(measure.depth)[list(map(self.scored.row_of, entries))]
        return np.asarray(first - sum(second))

    def _influence(self, entries: list[Entry], measure: Measure) -> Influence | None:
        return None

    @abstractmethod
    def _estimate(self, entry: Entry, measure: Measure) -> Estimate: ...

    @abstractmethod
    def _parted(self, entries: list[Entry], measure: Measure) -> tuple[Floats, Floats]:
        """Gives the scores of the labelled posts, in the estimate's order, and of the others."""

    @abstractmethod
    def _human_by_post(self) -> Floats:
        """Gives the measure on each labelled post, [entries, posts]."""


class RatingAssistance(Assistance):
    def __init__(self, analysis: RatingAnalysis, scored: Scored) -> None:
        super().__init__(scored)
        self.analysis: RatingAnalysis = analysis

    @property
    def measures(self) -> list[Measure]:
        usual = Measure.usual(self.analysis.study.criterion)
        return list(dict.fromkeys([usual, self.analysis.measure_of("mean"), self.measure]))

    def _estimate(self, entry: Entry, measure: Measure) -> Estimate:
        return self.analysis.scores.point(entry.systems, *measure, self.analysis.posts_of(entry))

    def _parted(self, entries: list[Entry], measure: Measure) -> tuple[Floats, Floats]:
        # Not only the posts that count: whether a criterion applies to one is no matter of chance.
        is_labelled = self.analysis.as_labelled.answered_by(sum((e.systems for e in entries), ()))
        own, rest = np.split(self._scores(entries, measure), [len(is_labelled)])
        return np.where(is_labelled, own, np.nan), np.concatenate([own[~is_labelled], rest])

    def _human_by_post(self) -> Floats:
        return np.stack([self.analysis.by_post(entry) for entry in self.analysis.all_entries])


class VoteAssistance(Assistance):
    def __init__(self, analysis: VoteAnalysis, scored: Scored) -> None:
        super().__init__(scored)
        self.analysis: VoteAnalysis = analysis
        self._influence_on = cache(analysis.fit.ranking.influence)

    @property
    def measures(self) -> list[Measure]:
        return self.analysis.measures_in(Section.VOTES)

    def _assisted_gaps(self) -> list[Gap]:
        """Tests win rates, whatever the measure, as the human comparisons do."""
        analysis, gaps = self.analysis, super()._assisted_gaps()
        if (win_rate := analysis.measure_of(WIN_RATE)) == self.measure:
            return gaps
        human = analysis.fit.gaps(analysis.full_ranking, WIN_RATE)
        return list(
            map(agreeing_with, gaps, (self._assisted_gap(each, win_rate) for each in human))
        )

    def _estimate(self, entry: Entry, measure: Measure) -> Estimate:
        return self.analysis.fit.estimate(entry, measure.kind.key)

    def _influence(self, entries: list[Entry], measure: Measure) -> Influence:
        _posts, crossing, pulls = self._influence_on(measure.kind.key)
        first, *second = (pulls[:, [self.scored.row_of(each)]] for each in entries)
        return Influence(crossing, first - sum(second))

    def _parted(self, entries: list[Entry], measure: Measure) -> tuple[Floats, Floats]:
        own, rest = np.split(self._scores(entries, measure), [len(self._order)])
        return own[self._order], rest

    @cached_property
    def _order(self) -> Integers:
        """The labelled posts, with those first that the fit has."""
        every = np.arange(len(self.analysis.study.posts))
        fitted = self._influence_on(STRENGTH).posts if self.analysis.fit.ranking.ranked else every
        return np.concatenate([fitted, np.setdiff1d(every, fitted)])

    def _human_by_post(self) -> Floats:
        found = np.full((len(self.analysis.all_entries), len(self._order)), np.nan)
        if self.analysis.fit.ranking.ranked:
            posts, crossing, pulls = self._influence_on(STRENGTH)
            found[:, posts] = crossing.sheets.by_post(pulls).T
        return found


def assistance_of(scored: Scored) -> Assistance:
    if isinstance(analysis := scored.analysis, VoteAnalysis):
        return VoteAssistance(analysis, scored)
    assert isinstance(analysis, RatingAnalysis)
    return RatingAssistance(analysis, scored)


def _places(gap: Gap) -> tuple[int, int]:
    return gap.first, gap.second
