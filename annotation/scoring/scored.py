"""One scorer's scores as arrays, numbered as an analysis numbers its labels."""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np

from annotation.limits import MAX_RANK
from annotation.scoring.analysis import Analysis, Entry
from annotation.scoring.measures import Measure
from annotation.scoring.scales import scale_of
from annotation.scoring.scorers import Score, Scorer
from annotation.stats.bradley_terry import STRENGTH
from annotation.stats.labels import Floats, Integers, Mask, cross_table, ratio
from annotation.stats.scorer_leads import LinearFit, known_mean, leads_of

NO_SYSTEM = -1
_MOST_ON_SCALE = 0.9


@dataclass(frozen=True)
class ScoreArrays:
    """An entry for each score. Posts that have no label are numbered after those that have."""

    post: Integers
    system: Integers
    """`NO_SYSTEM` for one that has no label."""
    rank: Integers
    rival: Integers
    rival_rank: Integers
    value: Floats

    def where(self, chosen: Mask) -> "ScoreArrays":
        return ScoreArrays(*(getattr(self, each.name)[chosen] for each in fields(self)))


class Scored:
    """What a scorer said on the criterion and the category that an analysis looks at."""

    def __init__(self, analysis: Analysis, scorer: Scorer, *, is_built_in: bool = False) -> None:
        self.analysis, self.scorer, self.is_built_in = analysis, scorer, is_built_in
        study, scores = analysis.study, scorer.scores_for(analysis.study.criterion)
        if analysis.choice.category:
            scores = [each for each in scores if each.post_id in study.categories]
        self.are_votes = bool(scores and scores[0].rival_system)
        self.given, self.posts = _as_arrays(scores, list(study.posts), study.systems)
        self.unreadable = int(np.isnan(self.given.value).sum())
        self._by_post: dict[int | None, Floats] = {}

    @cached_property
    def arrays(self) -> ScoreArrays:
        """The scores that are readable, and of systems that have labels."""
        given = self.given
        is_known = (given.system != NO_SYSTEM) & ((given.rival != NO_SYSTEM) | (not self.are_votes))
        return given.where(is_known & np.isfinite(given.value))

    @cached_property
    def fits_scale(self) -> bool:
        """Whether its scores could be answers to the labelers' own question.

        A judge's are. A file's could be if they lie within the labelers' range, unless they are all
        fractions of 1, as those of many metrics are.
        """
        criterion, values = self.analysis.study.criterion, self.arrays.value
        if criterion.compares or self.is_built_in or not len(values):
            return self.are_votes
        low, high = scale_of(criterion).bounds
        are_fractions = np.abs(values).max() <= 1 < high - low and (values % 1).any()
        is_within = np.mean((low <= values) & (values <= high)) >= _MOST_ON_SCALE
        return bool(self.scorer.info.model or (is_within and not are_fractions))

    @property
    def plain_measure(self) -> Measure:
        """The measure that rises with the labelers' answers."""
        analysis = self.analysis
        return analysis.measure_of(STRENGTH if analysis.study.criterion.compares else "mean")

    def by_post(self, depth: int | None = None) -> Floats:
        """Gives what it makes of each of `all_entries` on each post, [entries, posts].

        That is a mean score, down to `depth`. For a preference it is a lead over the others.
        """
        if depth not in self._by_post:
            if self.are_votes:
                found = self._fit.pulls
            elif self.analysis.study.criterion.compares:
                found = leads_of(self._means(None))
            else:
                found = self._means(depth)
            self._by_post[depth] = found
        return self._by_post[depth]

    def by_entry(self, depth: int | None = None) -> Floats:
        """Gives what it makes of each entry as a whole, where a missed post favours nobody."""
        if self.are_votes:
            return self._fit.strengths
        values = self.by_post(depth)
        return known_mean(values - known_mean(values, axis=0), axis=1)

    def row_of(self, entry: Entry) -> int:
        return int(self._entries[entry.systems[0]])

    @cached_property
    def _entries(self) -> Integers:
        """The place in `all_entries` of each system."""
        places = np.zeros(len(self.analysis.study.systems), np.int64)
        for place, entry in enumerate(self.analysis.all_entries):
            places[list(entry.systems)] = place
        return places

    def _means(self, depth: int | None) -> Floats:
        study, scores = self.analysis.study, self.arrays
        if not study.criterion.compares:  # Ranks that nobody rated are no part of a figure.
            deepest = np.zeros(len(study.systems), np.int64)
            np.maximum.at(deepest, study.arrays.system, study.arrays.rank)
            scores = scores.where(scores.rank <= deepest.clip(max=depth or MAX_RANK)[scores.system])
        cells = scores.system, scores.post, (len(study.systems), self.posts)
        means = ratio(cross_table(*cells, scores.value), cross_table(*cells))
        return np.stack(
            [means[list(each.systems)].mean(axis=0) for each in self.analysis.all_entries]
        )

    @cached_property
    def _fit(self) -> LinearFit:
        votes, shape = self.arrays, (len(self.analysis.all_entries), self.posts)
        sides = self._entries[votes.system], self._entries[votes.rival]
        return LinearFit.of(votes.post, sides, votes.value, shape)


def _as_arrays(
    scores: list[Score], posts: list[str], systems: list[str]
) -> tuple[ScoreArrays, int]:
    """Number the scores, and count the posts that have a label or a score."""

    def column(name: str) -> list[Any]:
        return list(map(attrgetter(name), scores))

    def numbered(names: list[str], order: list[str]) -> Integers:
        numbers = {name: number for number, name in enumerate(order)}
        return np.fromiter(map(numbers.get, names, repeat(NO_SYSTEM)), np.int64, len(names))

    post_ids = column("post_id")
    every_post = [*posts, *sorted(set(post_ids).difference(posts))]
    arrays = ScoreArrays(
        numbered(post_ids, every_post),
        numbered(column("system"), systems),
        np.array(column("rank"), np.int64),
        numbered(column("rival_system"), systems),
        np.array(column("rival_rank"), np.int64),
        np.array(column("value"), np.float64),
    )
    return arrays, len(every_post)
