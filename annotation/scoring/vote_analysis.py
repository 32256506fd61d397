"""The analysis of votes on pairs: one Bradley-Terry fit of all the systems."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.scoring.analysis import Analysis, Entry, Figure
from annotation.scoring.entry_fit import (
    ALWAYS_CHOSEN,
    NEVER_CHOSEN,
    NEVER_MET,
    NO_VOTES,
    ONE_WAY,
    EntryFit,
)
from annotation.scoring.measures import Measure
from annotation.scoring.sides import Sides
from annotation.stats.bradley_terry import rank_ranges
from annotation.stats.estimates import Claim
from annotation.stats.gaps import Gap, with_tests
from annotation.stats.labels import Integers, combinations
from annotation.stats.student import ALPHA
from annotation.stats.votes import Votes, mean_over
from models_core.errors import gettext as _


class VoteRecord(NamedTuple):
    """How votes went for a system. It won those in which it was chosen."""

    wins: int
    ties: int
    losses: int

    @property
    def votes(self) -> int:
        return sum(self)


class VoteAnalysis(Analysis):
    @cached_property
    def votes(self) -> Votes:
        """The votes that enter the figures: all but those that say "does not apply"."""
        return self.study.votes.where(self.study.votes.applies)

    @cached_property
    def fit(self) -> EntryFit:
        return EntryFit(self.votes, self.all_entries)

    @cached_property
    def sides(self) -> Sides:
        return Sides(self.votes, self.study.labelers)

    @cached_property
    def full_ranking(self) -> list[Entry]:
        return self.fit.best_first(self.measure.direction) if self.all_entries else []

    def figure(self, entry: Entry, measure: Measure) -> Figure:
        return self.fit.figure(entry, measure.kind.key)

    def record(self, entry: Entry, against: Entry | None = None) -> VoteRecord:
        """Counts an entry's votes against one other, or against all."""
        own = self.fit.outcomes[self.fit.numbers[entry]]
        counts = own[self.fit.numbers[against]] if against else own.sum(axis=0)
        return VoteRecord(*counts.tolist())

    def ranks(self, claim: Claim) -> dict[Entry, tuple[int, int]]:
        """Gives the best and the worst rank that the corrected tests allow each entry."""
        if len(self.fit.ranking.islands) > 1:
            return {}
        ranking, direction = self.full_ranking, self.measure.direction
        voted = sum(bool(self.record(entry).votes) for entry in ranking)  # They come first.
        ranges = rank_ranges(self.all_pairs.gaps, voted, claim, direction)
        return dict(zip(ranking, ranges, strict=False))

    def rated_posts_of(self, entry: Entry) -> int:
        return int(self._posts[self.fit.numbers[entry]])

    @cached_property
    def rated_posts(self) -> int:
        return len(np.unique(self.votes.post))

    @cached_property
    def contradicted(self) -> list[Gap]:
        """The shown pairs whose own votes clearly favour the one that the fit does not."""
        return [gap for gap in self.gaps if self._is_contradicted(gap)]

    def why_no_gap(self, gap: Gap, measure: Measure) -> str:
        if len(self.fit.ranking.islands) > 1:
            return _(NEVER_MET)
        unranked = (each for each in self.entries_in(gap) if self.figure(each, measure).reason)
        entry = next(unranked, None)
        if entry is None:
            return ""
        lack = self.fit.lack(entry)
        sentences = {
            ALWAYS_CHOSEN: _("{name} won every vote, so the gap has no finite size."),
            NEVER_CHOSEN: _("{name} lost every vote, so the gap has no finite size."),
            NO_VOTES: _("{name} has no vote that applies."),
            ONE_WAY: _(
                "All votes between the group of {name} and the other systems went one way, so the "
                "gap has no finite size."
            ),
        }
        return sentences[lack].format(name=entry.name) if lack in sentences else _(lack)

    def remarks_on(self, gap: Gap) -> list[str]:
        first, second = self.entries_in(gap)
        record = self.record(first, second)
        if record.votes:
            said = _(
                "Head to head, {first} was chosen in {wins:,} votes and {second} in {losses:,}, "
                "with {ties:,} tied."
            )
            return [said.format(first=first.name, second=second.name, **record._asdict())]
        if np.isnan(gap.value):
            return [_("The two never met.")]
        return [_("The two never met, so this rests on how each did against other systems.")]

    def _all_gaps(self) -> list[Gap]:
        return self.fit.gaps(self.full_ranking, self.measure.kind.key)

    @cached_property
    def _posts(self) -> Integers:
        votes = self.fit.votes
        entry = np.concatenate([votes.first, votes.second])
        _numbers, firsts = combinations(np.tile(votes.post, 2), entry)
        return np.bincount(entry[firsts], minlength=len(self.all_entries))

    def _is_contradicted(self, gap: Gap) -> bool:
        entries = self.entries_in(gap)
        wins, _ties, losses = self.record(*entries)
        # A lead within luck for independent votes needs no test.
        is_wide = (wins - losses) ** 2 > 3 * (wins + losses)
        if not (is_wide and (wins - losses) * round(gap.value, 9) <= 0):
            return False
        votes, pair = self.fit.votes, [self.fit.numbers[each] for each in entries]
        met = votes.where(np.isin(votes.first, pair) & np.isin(votes.second, pair))
        lead = mean_over(met, np.where(met.first == pair[0], 1, -1) * (2 * met.value - 1), (-1, 1))
        p = with_tests(replace(gap, estimate=lead, intervals={}, p_values={})).p_values
        # Any of many pairs could show it by luck, which Bonferroni's correction allows for.
        return p.get(Claim.THESE, 1) * max(1, self.all_pairs.pairs) < ALPHA
