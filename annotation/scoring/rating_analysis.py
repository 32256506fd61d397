"""The analysis of ratings: which posts and labels count, at what depth, and against which pool."""

from functools import cached_property
from itertools import permutations
from typing import Self

import numpy as np

from annotation.scoring.analysis import NO_POSTS, Analysis, Entry, Figure
from annotation.scoring.capping import Family, cap_verdicts
from annotation.scoring.choice import Choice, Skipped
from annotation.scoring.measures import Measure
from annotation.scoring.registry import MeasureKind
from annotation.scoring.scales import Scale, scale_of
from annotation.scoring.study import Study
from annotation.stats.coverage import one_sided_sheets
from annotation.stats.gaps import Gap, all_gaps, gaps_to_best_depth
from annotation.stats.labels import Floats, Labels, Mask
from annotation.stats.scores import Scores
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

TOP = 5
MOST_LISTS = 0.95

_FIXED_LISTS = 0.8  # If fewer than these have one length, the system is taken for elastic.

NOT_POOLED = gettext_noop("The system is not in the recall pool.")
NOT_APPLICABLE = gettext_noop("The criterion applies to none of the system’s responses.")


class RatingAnalysis(Analysis):
    def __init__(self, study: Study, choice: Choice, counted: Study | None = None) -> None:
        self._curves: dict[tuple[Entry, MeasureKind], list[Figure]] = {}
        super().__init__(study, choice, counted)

    @property
    def scale(self) -> Scale:
        return scale_of(self.study.criterion)

    @cached_property
    def pool(self) -> list[int]:
        return self._labelled(self.choice.recall_pool)

    @cached_property
    def left_out(self) -> Mask:
        """Marks the study's answers that enter no system's figures, as they are one-sided."""
        if not self.study.answers:
            return np.zeros(0, bool)
        every = self._of_every_label
        # Whoever left a label blank has not missed a system, and a file only counts its blanks.
        if every.unlabelled <= self.whole.missing.get(self.study.criterion.name, 0):
            return np.zeros(len(self.study.answers), bool)
        return one_sided_sheets(every.labels, every.sheets, every.lengths)[every.sheets.of_label]

    @property
    def labels_left_out(self) -> int:
        return int((self.left_out & self.study.arrays.applies).sum())

    @cached_property
    def as_labelled(self) -> Scores:
        if self.left_out.any():
            return self._scores_of(self.study.arrays.without(self.left_out))
        return self._of_every_label

    @cached_property
    def scores(self) -> Scores:
        if self.choice.posts == Skipped.BAD:
            return self._scores_of(self.as_labelled.labels.with_gaps_as_worst(self.scale.worst))
        return self.as_labelled

    @property
    def elastic(self) -> list[str]:
        return self._varying if self.choice.elastic is None else list(self.choice.elastic)

    @cached_property
    def common_depth(self) -> int:
        """The greatest depth that nearly all of each system's lists fill."""
        depths = []
        for system in range(len(self.study.systems)):
            counts = self.as_labelled.listed(system)[self.as_labelled.answered_by([system])]
            full = counts == np.arange(counts.shape[1]) + 1
            depths.append(max(1, int((full.mean(axis=0) >= MOST_LISTS).sum())))
        return min(depths, default=1)

    @cached_property
    def common_posts(self) -> Mask:
        return self.as_labelled.answered_by(range(len(self.study.systems)))

    @cached_property
    def skipped(self) -> Skipped:
        """The rule for skipped posts: as chosen, unless no post has every system's answer."""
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

    def rated_posts_of(self, entry: Entry) -> int:
        return int((self.posts & self.scores.rated(entry.systems)).sum())

    @cached_property
    def rated_posts(self) -> int:
        if not self.study.answers:
            return 0
        rated = [self.scores.rated([each]) for each in range(len(self.study.systems))]
        return int((self.posts & np.any(rated, axis=0)).sum())

    def curve(self, entry: Entry, kind: MeasureKind) -> list[Figure]:
        if (entry, kind) not in self._curves:
            estimate = self.scores.curve(entry.systems, kind, self.posts_of(entry))
            self._curves[entry, kind] = Figure.at_each_depth(estimate, self._lack(entry, kind))
        return self._curves[entry, kind]

    def figure(self, entry: Entry, measure: Measure) -> Figure:
        """Gives one figure. A list that is shorter than the measure's depth counts whole."""
        return self.curve(entry, measure.kind)[: measure.depth][-1]

    def by_post(self, entry: Entry) -> Floats:
        """Computes the chosen measure on each post alone."""
        kind, depth = self.measure
        tallies = [kind.tally(self.scores, system).at(depth) for system in entry.systems]
        values = [each.formula(self.scores.sheets.by_post(each.parts))[:, 0] for each in tallies]
        return np.where(self.posts, np.mean(values, axis=0), np.nan)

    @property
    def elastic_measure(self) -> Measure:
        """F1 unless another is chosen, as on most others the best k is simply the first or last."""
        chosen = self.choice.measure or not self.study.grouped
        return self.measure.at(None) if chosen else self.measure_of("f1")

    @cached_property
    def elastic_pairs(self) -> Family:
        """Each elastic entry against each other at its best depth, hidden or not."""
        kind, ranking, gaps = self.elastic_measure.kind, self.full_ranking, []
        if len(ranking) > 1 and kind.has_depth:
            _names, contenders, elastic, _styles = zip(*ranking, strict=True)
            gaps = gaps_to_best_depth(
                self.scores, contenders, elastic, kind, self.posts, seed=self.choice.seed
            )
        pairs = (pair for pair in permutations(ranking, 2) if pair[0].elastic > pair[1].elastic)
        family = self._family(gaps, pairs)
        return cap_verdicts(family, self.as_set_up.elastic_pairs) if self.as_set_up else family

    @property
    def gaps_to_best_depth(self) -> list[Gap]:
        return self._shown(self.elastic_pairs)

    @property
    def gap_to_best_rival(self) -> Gap | None:
        def lead(gap: Gap) -> float:
            return self.elastic_measure.direction * gap.value

        return min(self.gaps_to_best_depth, key=lead, default=None)

    def lacks_recall(self, entry: Entry, kind: MeasureKind) -> bool:
        """Whether the measure needs recall, which a system outside the pool does not have."""
        return kind.needs_pool and not set(entry.systems).issubset(self.pool)

    def family_of(self, gap: Gap) -> Family:
        return self.elastic_pairs if gap.best_depth else self.all_pairs

    def measure_in(self, gap: Gap) -> Measure:
        return self.elastic_measure if gap.best_depth else self.measure

    def why_no_gap(self, gap: Gap, measure: Measure) -> str:
        for entry in self.entries_in(gap):
            if self.lacks_recall(entry, measure.kind):
                return _("%s is not in the recall pool, so it has no recall or F1.") % entry.name
        return _("There is no post on which both have this figure.")

    def _all_gaps(self) -> list[Gap]:
        contenders = [entry.systems for entry in self.full_ranking]
        return all_gaps(self.scores, contenders, *self.measure, self.posts)

    def _usual_measure(self) -> Measure:
        depth = min(TOP, self.common_depth) if self.study.has_ranks else None
        return super()._usual_measure().at(depth)

    def _differences(self) -> dict[str, bool]:
        choice, usual = self.choice, self._settings
        return super()._differences() | {
            "posts": choice.posts != usual.posts and not self.common_posts.all(),
            "pool": self.study.grouped and self.pool != self._labelled(usual.recall_pool),
            "elastic": choice.elastic is not None and {*choice.elastic} != {*self._varying},
            "seed": choice.seed != usual.seed,
        }

    def _share_work_with(self, own: Self) -> None:
        if own.study is self.study and own.pool == self.pool:
            own.as_labelled = self.as_labelled

    @cached_property
    def _of_every_label(self) -> Scores:
        return self._scores_of(self.study.arrays)

    @cached_property
    def _varying(self) -> list[str]:
        """Names the systems whose lists vary in length."""
        found = []
        for system, name in enumerate(self.study.systems):
            lengths = self.as_labelled.lengths[:, system]
            alike = np.unique(lengths[lengths > 0], return_counts=True)[1]
            if alike.max() < _FIXED_LISTS * alike.sum():
                found.append(name)
        return found

    def _scores_of(self, labels: Labels) -> Scores:
        return Scores(labels, self.pool)

    def _lack(self, entry: Entry, kind: MeasureKind) -> str:
        if not self.posts_of(entry).any():
            return NO_POSTS
        labels = self.scores.labels
        if self.study.criterion.optional and any(
            not labels.applies[labels.system == each].any() for each in entry.systems
        ):
            return NOT_APPLICABLE
        return NOT_POOLED if self.lacks_recall(entry, kind) else kind.undefined
