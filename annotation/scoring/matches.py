"""The responses, or the pairs, on which both people and a scorer gave an answer."""

from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from annotation.scoring.analysis import Analysis
from annotation.scoring.scales import scale_of
from annotation.scoring.scored import ScoreArrays, Scored
from annotation.stats.labels import Floats, Integers, Mask, combinations, ratio

Key = Sequence[Integers]
"""The columns that tell one unit from another."""


class LabelledUnits:
    """A study's labelled responses or pairs. A pair has its lower-numbered system first."""

    def __init__(self, analysis: Analysis) -> None:
        study = self._study = analysis.study
        self.are_pairs = study.criterion.compares
        if self.are_pairs:
            votes = study.votes
            rows = np.flatnonzero(votes.applies & votes.shown)
            ranks = (
                np.array(list(map(attrgetter(each), study.answers)))
                for each in ("rank", "rival.rank")
            )
            shown = ScoreArrays(
                votes.post, votes.first, next(ranks), votes.second, next(ranks), votes.value
            )
            answers, self._is_mirrored = in_order(shown)
            key, labeler, value = key_of(answers), votes.labeler, answers.value[rows]
        else:
            labels = study.arrays
            rows = np.flatnonzero(labels.applies)
            key, labeler = (labels.post, labels.system, labels.rank), labels.labeler
            value = np.asarray(scale_of(study.criterion).numbers(labels.value[rows]), np.float64)
        self.unit, firsts = combinations(*(column[rows] for column in key))
        """For each label, as `labeler` and `value` are."""
        self.labeler, self.value, self._rows = labeler[rows], value, rows[firsts]
        self.key: Key = [column[self._rows] for column in key]
        self.post, self.sizes = self.key[0], np.bincount(self.unit)
        self.mean = np.bincount(self.unit, value) / self.sizes

    @cached_property
    def length(self) -> Floats:
        """How much longer each is, in log words: than its post's others, or than its rival."""
        answers, words = [self._study.answers[row] for row in self._rows], self._study.count_words
        own = np.log1p([words(each.response) for each in answers])
        if self.are_pairs:
            rivals = np.log1p([words(each.rival.response) for each in answers if each.rival])
            return np.where(self._is_mirrored[self._rows], rivals - own, own - rivals)
        return np.asarray(own - mean_at([self.post], [self.post], own))

    def side_of(self, systems: Sequence[str]) -> Floats:
        """Gives 1 for these systems' responses, -1 where one is a pair's second, and else 0."""
        is_own = np.isin(self._study.systems, systems).astype(np.float64)
        return is_own[self.key[1]] - (is_own[self.key[3]] if self.are_pairs else 0)

    def scores_from(self, scored: Scored) -> Floats:
        """Gives each unit's score, or NaN. A metric votes for the side that it scores higher."""
        scores = scored.arrays
        if scored.are_votes:
            votes, _is_mirrored = in_order(scores)
            return mean_at(self.key, key_of(votes), votes.value)
        sides = [self.key[1:3], self.key[3:]] if self.are_pairs else [self.key[1:]]
        found = [mean_at((self.post, *each), key_of(scores)[:3], scores.value) for each in sides]
        return (1 + np.sign(found[0] - found[1])) / 2 if self.are_pairs else found[0]


class Coverage(NamedTuple):
    """What became of a scorer's scores, and of the responses that it should have scored."""

    labelled: int
    """The responses or pairs that have both its score and a label."""
    unlabelled_posts: int
    """The posts that it scored, and that have no label."""
    missed: int
    """The responses or pairs without a readable score: labelled ones, and others if known."""
    unreadable: int
    unmatched: int

    @classmethod
    def of(cls, scored: Scored, units: LabelledUnits, scores: Floats) -> "Coverage":
        info, analysis, given = scored.scorer.info, scored.analysis, scored.given
        labelled, readable = int(np.isfinite(scores).sum()), np.isfinite(given.value)
        missed = len(scores) - labelled
        if not (units.are_pairs or analysis.choice.category):
            missed = max(missed, info.responses - int(readable.sum()))
        beyond = np.unique(given.post[readable & (given.post >= len(analysis.study.posts))])
        return cls(labelled, len(beyond), missed, scored.unreadable, info.unmatched)


def in_order(votes: ScoreArrays) -> tuple[ScoreArrays, Mask]:
    """Put the lower-numbered system of each vote first, and mark the votes that this mirrors."""
    mirrored = votes.system > votes.rival
    sides = np.stack([votes.system, votes.rank, votes.rival, votes.rival_rank])
    system, rank, rival, rival_rank = np.where(mirrored, sides[[2, 3, 0, 1]], sides)
    value = np.where(mirrored, 1 - votes.value, votes.value)
    return ScoreArrays(votes.post, system, rank, rival, rival_rank, value), mirrored


def key_of(votes: ScoreArrays) -> Key:
    return votes.post, votes.system, votes.rank, votes.rival, votes.rival_rank


def mean_at(wanted: Key, given: Key, values: Floats) -> Floats:
    """Average the values that have each wanted key. It is NaN for a key that none has."""
    number, firsts = combinations(*map(np.concatenate, zip(wanted, given, strict=True)))
    asked, own = np.split(number, [len(wanted[0])])
    sums, counts = (np.bincount(own, each, len(firsts)).astype(float) for each in (values, None))
    return ratio(sums, counts)[asked]
