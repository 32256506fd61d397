"""Any measure of any system, on any of a study's posts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from annotation.stats.coverage import one_sided_labels
from annotation.stats.crossing import Crossing
from annotation.stats.diversity import diversity_by_system
from annotation.stats.estimates import Estimate
from annotation.stats.graded import graded_by_system
from annotation.stats.labels import Floats, Labels, Mask, Sheets, cross_table
from annotation.stats.quality import ResponseMeans, Worth
from annotation.stats.standardising import ZScores
from annotation.stats.tallies import Tally

Contender = tuple[int, ...]
"""A system, or several that are seeds of one."""


def _fitted(_scores: "Scores", _system: int) -> Tally:
    raise TypeError("A measure of votes has no tally.")


@dataclass(frozen=True)
class Statistic:
    """What is measured, as far as its arithmetic goes. Its key tells it from a study's others."""

    key: str
    tally: Callable[["Scores", int], Tally] = field(default=_fitted, compare=False)
    """Makes the tally of one system. A measure of votes has none, as it comes from a fit."""
    bounds: Callable[["Scores"], tuple[float, float]] = field(
        default=lambda _scores: (0, 1), compare=False
    )
    direction: int = 1
    """-1 where less is better."""
    tail_posts: float = 0
    """How many unseen posts its intervals allow for, as its answers can have long tails."""


class Scores:
    def __init__(self, labels: Labels, pool: Sequence[int]) -> None:
        """`pool` has the systems that recall is taken against."""
        self.labels, self.sheets, self.lengths = labels, Sheets.of(labels), labels.list_lengths()
        self._pool = pool
        self._crossings: dict[bytes, Crossing] = {}
        self._points: dict[tuple[object, ...], Estimate] = {}
        self._graded: dict[tuple[float, ...], list[dict[str, Tally]]] = {}

    def answered_by(self, systems: Sequence[int]) -> Mask:
        return np.asarray(self.lengths[:, list(systems)].all(axis=1))

    def rated(self, systems: Sequence[int]) -> Mask:
        """Marks the posts on which each of these has a label, and not only "does not apply"."""
        return np.asarray(self._label_counts[:, list(systems)].all(axis=1))

    def shared_by(self, systems: Sequence[int], kind: Statistic, depth: int | None) -> Mask:
        """Marks the posts on which these systems can be compared, as all have this figure."""
        shared = self.answered_by(systems)
        if not self.labels.applies.all():
            for system in systems:
                counted = kind.tally(self, system).at(depth).counted
                shared &= self.sheets.by_post(counted.astype(np.float64)) > 0
        return shared

    def covering(self, systems: Sequence[int]) -> "Scores":
        """Gives these scores less the work on these systems that misses one of them."""
        if not self.unlabelled or not (left_out := one_sided_labels(self.labels, systems)).any():
            return self
        return Scores(self.labels.without(left_out), self._pool)

    def listed(self, system: int) -> Floats:
        """Counts the responses of rank k or better that it gave each post, [posts, depth]."""
        return self._means[system].listed

    def not_applicable(self, systems: Sequence[int], posts: Mask) -> int:
        """Counts the answers "does not apply" that these systems got on these posts."""
        void = self.labels.where(~self.labels.applies)
        return int((np.isin(void.system, systems) & posts[void.post]).sum())

    def curve(self, contender: Contender, kind: Statistic, posts: Mask) -> Estimate:
        """Estimates a figure at each depth, on those of `posts` that it answered."""
        return self._estimate([kind.tally(self, each) for each in contender], kind, posts)

    def point(
        self, contender: Contender, kind: Statistic, depth: int | None, posts: Mask
    ) -> Estimate:
        key = contender, kind, depth, posts.tobytes()
        if key not in self._points:
            tallies = [kind.tally(self, each).at(depth) for each in contender]
            self._points[key] = self._estimate(tallies, kind, posts)
        return self._points[key]

    def mean(self, system: int, worth: Worth) -> Tally:
        return self._means[system].of(worth)

    @cached_property
    def z(self) -> ZScores:
        return ZScores(self.labels, self.sheets)

    def diversity(self, system: int, name: str) -> Tally:
        return self._diversity[system][name]

    def graded(self, system: int, name: str, gains: tuple[float, ...]) -> Tally:
        if gains not in self._graded:
            self._graded[gains] = graded_by_system(self.labels, self.sheets, np.array(gains))
        return self._graded[gains][system][name]

    def _estimate(self, tallies: Sequence[Tally], kind: Statistic, posts: Mask) -> Estimate:
        bounds = kind.bounds(self)
        chosen = [each if posts.all() else each.on(posts[self.sheets.post]) for each in tallies]
        estimate = partial(Estimate, bounds=bounds, tail_posts=kind.tail_posts)
        return Estimate.over_seeds(
            [estimate(*each.value_and_influence(), self._crossing(each)) for each in chosen]
        )

    def _crossing(self, tally: Tally) -> Crossing:
        if (key := tally.counted.tobytes()) not in self._crossings:
            self._crossings[key] = Crossing(self.sheets, tally.counted)
        return self._crossings[key]

    @cached_property
    def unlabelled(self) -> int:
        """How many more labels there would be, had each labeler of a post rated all of it."""
        return int(self.lengths.sum(axis=1)[self.sheets.post].sum()) - len(self.labels.value)

    @cached_property
    def _label_counts(self) -> Floats:
        labels, (posts, systems) = self.labels, self.lengths.shape
        applies = labels.applies
        return cross_table(labels.post[applies], labels.system[applies], (posts, systems))

    @cached_property
    def _means(self) -> list[ResponseMeans]:
        systems = range(self.lengths.shape[1])
        return [
            ResponseMeans(self.labels, self.sheets, system, self.labels.value) for system in systems
        ]

    @cached_property
    def _diversity(self) -> list[dict[str, Tally]]:
        return diversity_by_system(self.labels, self.sheets, self._pool)
