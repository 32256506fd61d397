"""A study as a reader chose to look at it: which systems, on which posts, by which measure."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.results.choice import Choice, Skipped
from annotation.results.measures import Measure
from annotation.results.study import Study
from annotation.stats.diversity import DIVERSITY
from annotation.stats.estimates import Claim, Estimate
from annotation.stats.gaps import Gap, all_gaps, gaps_to_best_depth
from annotation.stats.graded import GRADED
from annotation.stats.labels import Floats, Labels, Mask
from annotation.stats.scores import Contender, Kind, Scores
from models_core.errors import UserError, gettext_noop
from models_core.errors import gettext as _

TOP = 5
MOST_LISTS = 0.95

_FIXED_LISTS = 0.8  # If fewer than these have one length, the system is taken for elastic.

NO_WHOLE_LIST = gettext_noop("No labeler rated a whole list of this system.")
NO_MEANINGS = gettext_noop("No fully labelled post has an acceptable response.")
NOT_POOLED = gettext_noop("The system is not in the recall pool.")
NOT_THAT_DEEP = gettext_noop("The system has no labelled response at this rank.")
NO_POSTS = gettext_noop("The system has no labels on these posts.")


class Entry(NamedTuple):
    """A row of the tables."""

    name: str
    systems: Contender
    elastic: bool
    style: int
    """Its place among all the study's systems, so that its colour never changes."""


class Figure(NamedTuple):
    value: float | None
    intervals: dict[Claim, tuple[float, float]]
    reason: str = ""
    """Why there is no value."""
    seeds: tuple[float, ...] = ()

    @classmethod
    def at_each_depth(cls, estimate: Estimate, reason: str) -> list["Figure"]:
        intervals = {claim: ends.tolist() for claim, ends in estimate.intervals().items()}
        seeds = estimate.seeds[0].T.tolist() if estimate.seeds else defaultdict(tuple)
        return [
            cls(value, {claim: tuple(ends[k]) for claim, ends in intervals.items()}, "", seeds[k])
            if np.isfinite(value)
            else cls(None, {}, reason)
            for k, value in enumerate(estimate.value.tolist())
        ]


class Analysis:
    def __init__(self, study: Study, choice: Choice) -> None:
        self.study, self.choice = study, choice
        self.every_system = list(dict.fromkeys([*study.about.sources, *study.systems]))
        named = [*choice.systems, *choice.recall_pool, *(choice.elastic or ()), *choice.seed_of]
        unknown = set(named).difference(self.every_system)
        unknown |= {choice.first, choice.second} - {
            "",
            *self.every_system,
            *choice.seed_of.values(),
        }
        if unknown:
            raise UserError(_("There is no system named %s.") % min(unknown))
        self.pool = self._labelled(choice.recall_pool)
        self._curves: dict[tuple[Entry, Kind], list[Figure]] = {}
        ranked = study.arrays.rank.max(initial=1) > 1
        self.measure = (
            Measure.parse(choice.measure, study.scale, grouped=study.grouped)
            if choice.measure
            else self.measure_of("acceptable", min(TOP, self.common_depth) if ranked else None)
        )

    def measure_of(self, name: str, depth: int | None = None) -> Measure:
        return Measure(Kind(name), self.study.scale, depth)

    @cached_property
    def as_labelled(self) -> Scores:
        return self._scores_of(self.study.arrays)

    @cached_property
    def scores(self) -> Scores:
        if self.choice.posts == Skipped.BAD:
            return self._scores_of(self.study.arrays.with_gaps_as_worst())
        return self.as_labelled

    @cached_property
    def entries(self) -> list[Entry]:
        names, by_name = self.study.systems, defaultdict(list)
        for system in self._labelled(self.choice.systems):
            by_name[self.choice.seed_of.get(names[system], names[system])].append(system)
        return [
            Entry(
                name,
                tuple(systems),
                any(names[each] in self.elastic for each in systems),
                self.every_system.index(names[systems[0]]),
            )
            for name, systems in by_name.items()
        ]

    @cached_property
    def elastic(self) -> list[str]:
        if self.choice.elastic is not None or not self.study.labels:
            return list(self.choice.elastic or ())
        found = []
        for name, lengths in zip(self.study.systems, self.as_labelled.lengths.T, strict=True):
            alike = np.unique(lengths[lengths > 0], return_counts=True)[1]
            if alike.max() < _FIXED_LISTS * alike.sum():
                found.append(name)
        return found

    @cached_property
    def common_depth(self) -> int:
        """That nearly all of each shown system's lists fill."""
        depths = []
        for system in (system for entry in self.entries for system in entry.systems):
            counts = self.as_labelled.listed(system)[self.as_labelled.answered_by([system])]
            full = counts == np.arange(counts.shape[1]) + 1
            depths.append(max(1, int((full.mean(axis=0) >= MOST_LISTS).sum())))
        return min(depths, default=1)

    @cached_property
    def common_posts(self) -> Mask:
        return self.as_labelled.answered_by([n for entry in self.entries for n in entry.systems])

    @cached_property
    def skipped(self) -> Skipped:
        """As chosen, unless no post has every system's answer."""
        lacks_common = self.choice.posts == Skipped.COMMON and not self.common_posts.any()
        return Skipped.OWN if lacks_common else self.choice.posts

    @cached_property
    def posts(self) -> Mask:
        if self.skipped == Skipped.COMMON:
            return self.common_posts
        # A list that awaits its labels was not skipped.
        unfair = set(self.study.about.awaited_posts if self.skipped == Skipped.BAD else ())
        return np.array([post not in unfair for post in self.study.posts])

    def posts_of(self, entry: Entry) -> Mask:
        return self.posts & self.scores.answered_by(entry.systems)

    def curve(self, entry: Entry, kind: Kind) -> list[Figure]:
        if (entry, kind) not in self._curves:
            estimate = self.scores.curve(entry.systems, kind, self.posts_of(entry))
            self._curves[entry, kind] = Figure.at_each_depth(estimate, self._lack(entry, kind))
        return self._curves[entry, kind]

    def figure(self, entry: Entry, measure: Measure) -> Figure:
        """A list that is shorter than the measure's depth counts whole."""
        return self.curve(entry, measure.kind)[: measure.depth][-1]

    def by_post(self, entry: Entry) -> Floats:
        """The chosen measure, on each post alone."""
        kind, _scale, depth = self.measure
        tallies = [self.scores.tally(system, kind).at(depth) for system in entry.systems]
        values = [each.formula(self.scores.sheets.by_post(each.parts))[:, 0] for each in tallies]
        return np.where(self.posts, np.mean(values, axis=0), np.nan)

    @cached_property
    def ranking(self) -> list[Entry]:
        def place(entry: Entry) -> float:
            value = self.figure(entry, self.measure).value
            return np.inf if value is None else -direction * round(value, 12)

        direction = self.scores.direction(self.measure.kind) if self.entries else 1
        return sorted(self.entries, key=place)

    @cached_property
    def gaps(self) -> list[Gap]:
        """Between the entries of `ranking`, by their places in it."""
        if len(self.entries) < 2:
            return []
        contenders = [entry.systems for entry in self.ranking]
        return all_gaps(self.scores, contenders, self.measure.kind, self.measure.depth, self.posts)

    @property
    def elastic_measure(self) -> Measure:
        """F1 unless another is chosen, as on most others the best k is simply the first or last."""
        chosen = self.choice.measure or not self.study.grouped
        return self.measure.at(None) if chosen else self.measure_of("f1")

    @cached_property
    def gaps_to_best_depth(self) -> list[Gap]:
        kind = self.elastic_measure.kind
        if len(self.entries) < 2 or kind.name in GRADED:
            return []
        _names, contenders, elastic, _styles = zip(*self.ranking, strict=True)
        return gaps_to_best_depth(
            self.scores, contenders, elastic, kind, self.posts, seed=self.choice.seed
        )

    @property
    def named_pair(self) -> list[str]:
        """A checkpoint stands for the system that it is a seed of."""
        named = filter(None, (self.choice.first, self.choice.second))
        return [self.choice.seed_of.get(name, name) for name in named]

    @cached_property
    def main_gap(self) -> Gap | None:
        """The chosen pair. Where one is not named, the best that is left stands in."""
        names = [entry.name for entry in self.ranking]
        places = [names.index(name) for name in self.named_pair if name in names]
        pair = set(list(dict.fromkeys([*places, 0, 1]))[:2])
        return next((gap for gap in self.gaps if {gap.first, gap.second} == pair), None)

    @property
    def gap_to_best_rival(self) -> Gap | None:
        def lead(gap: Gap) -> float:
            return self.scores.direction(self.elastic_measure.kind) * gap.value

        return min(self.gaps_to_best_depth, key=lead, default=None)

    def names_in(self, gap: Gap) -> tuple[str, str]:
        return self.ranking[gap.first].name, self.ranking[gap.second].name

    def _labelled(self, chosen: tuple[str, ...]) -> list[int]:
        return [n for n, name in enumerate(self.study.systems) if name in chosen or not chosen]

    def _scores_of(self, labels: Labels) -> Scores:
        scale = self.study.scale
        return Scores(
            labels, values=scale.values, acceptable_from=scale.acceptable_from, pool=self.pool
        )

    def _lack(self, entry: Entry, kind: Kind) -> str:
        if not self.posts_of(entry).any():
            return NO_POSTS
        if kind.name not in (*DIVERSITY, *GRADED):
            return NOT_THAT_DEEP
        if kind.name == "precision":
            return NO_WHOLE_LIST
        unpooled = kind.name in DIVERSITY and set(entry.systems).difference(self.pool)
        return NOT_POOLED if unpooled else NO_MEANINGS
