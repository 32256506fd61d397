"""Which pairs of a post are voted on, and what that does to the variance of a gap."""

from enum import StrEnum
from typing import NamedTuple

from annotation.scoring.vote_analysis import VoteAnalysis
from models_core.errors import gettext as _


class Scheme(StrEnum):
    ALL = "all_pairs"
    BASELINE = "baseline"
    SAMPLE = "sample"


class PairPlan(NamedTuple):
    scheme: Scheme
    systems: int
    pairs: float
    """How many votes a labeler gives on one post."""
    by_way_of_baseline: bool = False
    """Whether the two that are compared meet only the baseline, and not each other."""

    @classmethod
    def of(cls, analysis: VoteAnalysis, systems: int, sheets: int) -> "PairPlan":
        """Takes the campaign's design or, for votes from elsewhere, the one that they show."""
        protocol, votes = analysis.study.about.protocol, analysis.study.votes
        systems = max(2, systems)
        every = systems * (systems - 1) / 2
        if protocol and protocol.pairs:
            baseline, pairs = protocol.pairs.baseline, protocol.pairs.mean or every
            is_sample = protocol.pairs.at_most is not None and pairs < every
        elif len(votes.value):
            pairs = len(votes.value) / sheets
            count = len(analysis.fit.votes.value)
            hubs = (e.name for e in analysis.all_entries if analysis.record(e).votes == count)
            baseline, is_sample = next(hubs, ""), pairs < every
        else:
            baseline, pairs, is_sample = "", every, False
        if baseline and systems > 2:
            baseline = analysis.choice.seed_of.get(baseline, baseline)
            compared = analysis.names_in(analysis.main_gap) if analysis.main_gap else [baseline]
            return cls(Scheme.BASELINE, systems, pairs, baseline not in compared)
        return cls(Scheme.SAMPLE if is_sample else Scheme.ALL, systems, pairs)

    @property
    def title(self) -> str:
        titles = {
            Scheme.ALL: _("All pairs"),
            Scheme.BASELINE: _("Each system against a baseline, for a gap between two others")
            if self.by_way_of_baseline
            else _("Each system against a baseline, for a gap to it"),
            Scheme.SAMPLE: _("A balanced sample of {pairs:.3g} pairs a post"),
        }
        return titles[self.scheme].format(pairs=self.pairs)

    @property
    def alternatives(self) -> list["PairPlan"]:
        """The designs that it does not follow. Two systems leave no choice."""
        systems = self.systems
        plans = [
            PairPlan(Scheme.ALL, systems, systems * (systems - 1) / 2),
            PairPlan(Scheme.BASELINE, systems, systems - 1),
            PairPlan(Scheme.SAMPLE, systems, systems - 1),
        ]
        return [each for each in plans if each.scheme != self.scheme and systems > 2]

    @property
    def noise(self) -> float:
        """The noise of a gap on one sheet, as a multiple of one vote's, between equal systems."""
        return (self.systems - 1) / self.pairs * (1 + self.by_way_of_baseline)

    @property
    def between_posts(self) -> float:
        """The same for the variance between posts.

        A response is as good in all its pairs, so no number of them takes this below 1. Pairs that
        are left out add to it, as a system then misses posts and meets rivals of uneven luck.
        """
        if self.scheme == Scheme.BASELINE:
            return max(1, (self.systems - 1) / self.pairs)
        return 1 + max(0, self.noise - 2 / self.systems)
