"""The analysis of votes on pairs: one Bradley-Terry fit of all the systems."""

from functools import cached_property

import numpy as np

from annotation.scoring.analysis import Analysis, Entry, Figure
from annotation.scoring.measures import Measure
from annotation.stats.bradley_terry import Ranking
from annotation.stats.gaps import Gap
from annotation.stats.votes import Votes
from models_core.errors import gettext as _


class VoteAnalysis(Analysis):
    @cached_property
    def votes(self) -> Votes:
        """The votes that enter the figures: all but those that say "does not apply"."""
        return self.study.votes.where(self.study.votes.applies)

    @cached_property
    def fit(self) -> Ranking:
        return Ranking(self.votes, len(self.study.systems))

    def figure(self, entry: Entry, measure: Measure) -> Figure:
        estimate = self.fit.estimate(entry.systems[0], measure.kind.key)
        return Figure.at_each_depth(estimate, measure.kind.undefined)[0]

    def rated_posts_of(self, entry: Entry) -> int:
        votes = self.votes
        has_it = np.isin(votes.first, entry.systems) | np.isin(votes.second, entry.systems)
        return len(np.unique(votes.post[has_it]))

    @cached_property
    def rated_posts(self) -> int:
        return len(np.unique(self.votes.post))

    def why_no_gap(self, gap: Gap, measure: Measure) -> str:
        return _(measure.kind.undefined)

    def _all_gaps(self) -> list[Gap]:
        order = [entry.systems[0] for entry in self.full_ranking]
        return self.fit.gaps(order, self.measure.kind.key)
