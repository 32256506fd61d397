"""The analyses of a study whose own labels decided which systems were dealt, and when it ended.

Intervals and tests for a fixed sample do not hold there. So the goal's measure gets those of the
stopping rule, and every other figure is only descriptive.
"""

from dataclasses import replace
from functools import cached_property

from msgspec import structs

from annotation.scoring.analysis import Analysis, Entry, Figure
from annotation.scoring.capping import Family
from annotation.scoring.choice import Choice, Skipped
from annotation.scoring.measures import Measure
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.registry import MeasureKind
from annotation.scoring.study import Study
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.estimates import Claim
from annotation.stats.gaps import Gap
from models_core.errors import UserError
from models_core.errors import gettext as _


class SequentialAnalysis(Analysis):
    def __init__(self, study: Study, choice: Choice, counted: Study | None = None) -> None:
        if choice.assist:
            raise UserError(
                _(
                    "A scorer cannot assist a study that stops by its own results, as assisted "
                    "intervals need a number of posts that was fixed in advance."
                )
            )
        self._tested: dict[tuple[int, int], Gap] = {}
        # A dropped system skipped nothing, and the posts that all systems share are the first few.
        super().__init__(study, structs.replace(choice, posts=Skipped.OWN), counted)

    @cached_property
    def main_gap(self) -> Gap | None:
        """The chosen pair. Where one is not named, the study's pick and its rival stand in."""
        return self._gap_among([*self.named_pair, *(self.findings.order if self.findings else ())])

    def with_fixed_tests(self, gap: Gap) -> Gap:
        return self._tested[gap.first, gap.second]

    def _untested(self, gaps: list[Gap]) -> list[Gap]:
        self._tested = {(gap.first, gap.second): gap for gap in gaps}
        return [replace(gap, intervals={}, p_values={}, corrected={}) for gap in gaps]

    def _differences(self) -> dict[str, bool]:
        return super()._differences() | {"posts": False}


class SequentialRatings(SequentialAnalysis, RatingAnalysis):
    def curve(self, entry: Entry, kind: MeasureKind) -> list[Figure]:
        return [each._replace(intervals={}) for each in super().curve(entry, kind)]

    def figure(self, entry: Entry, measure: Measure) -> Figure:
        plain = super().figure(entry, measure)
        if self.findings and self.is_of_goal(measure):
            value, intervals, _posts = self.findings.figure(entry.name)
            return plain if value is None else Figure(value, intervals)
        return plain

    def is_of_goal(self, measure: Measure) -> bool:
        if not self.goal:
            return False
        own = self.goal.measure
        depths = {min(each.depth or self._deepest, self._deepest) for each in (measure, own)}
        return measure.kind.key == own.kind.key and len(depths) == 1

    @cached_property
    def elastic_pairs(self) -> Family:
        """There are none, as the best k is chosen by resamples of a fixed sample."""
        return self._family([], ())

    @cached_property
    def _deepest(self) -> int:
        return int(self.study.arrays.rank.max(initial=1))

    def _all_gaps(self) -> list[Gap]:
        return self._untested(RatingAnalysis._all_gaps(self))

    def _usual_measure(self) -> Measure:
        is_main = self.study.criterion == self.whole.criterion
        return self.findings.measure if self.findings and is_main else super()._usual_measure()


class SequentialVotes(SequentialAnalysis, VoteAnalysis):
    def figure(self, entry: Entry, measure: Measure) -> Figure:
        return super().figure(entry, measure)._replace(intervals={})

    def is_of_goal(self, measure: Measure) -> bool:
        """Votes are compared on the goal's measure, whether strengths or win rates are shown."""
        return bool(self.goal)

    def ranks(self, claim: Claim) -> dict[Entry, tuple[int, int]]:
        return {}

    def _all_gaps(self) -> list[Gap]:
        return self._untested(VoteAnalysis._all_gaps(self))
