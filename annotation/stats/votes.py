"""Votes on pairs as parallel arrays, and what can be counted from them without a model."""

from dataclasses import dataclass, fields

import numpy as np

from annotation.stats.crossing import Crossing
from annotation.stats.estimates import Estimate
from annotation.stats.labels import NO_MEANING, Floats, Integers, Labels, Mask, Sheets, combinations
from annotation.stats.tallies import weighted_mean


@dataclass(frozen=True)
class Votes:
    """An entry for each labeler of each pair. Posts, systems and labelers are numbered from 0."""

    post: Integers
    labeler: Integers
    first: Integers
    """The system on the left, as this labeler saw the pair."""
    second: Integers
    first_text: Integers
    second_text: Integers
    """If it is the same as `first_text`, the two tied without being shown."""
    value: Floats
    """The first's share of the win: 1, 0.5 or 0. NaN is "does not apply"."""

    @property
    def applies(self) -> Mask:
        return np.isfinite(self.value)

    @property
    def shown(self) -> Mask:
        return np.asarray(self.first_text != self.second_text)

    def where(self, chosen: Mask | Integers) -> "Votes":
        return Votes(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def crossing(self) -> Crossing:
        """Finds which labelers met which posts. Each vote weighs the same. There must be one."""
        sheet, first = combinations(self.post, self.labeler)
        post = np.cumsum(np.diff(self.post[first], prepend=-1) > 0) - 1
        labeler = np.unique(self.labeler[first], return_inverse=True)[1]
        weights = np.bincount(sheet) / len(sheet)
        return Crossing(Sheets(post, labeler, sheet), weights > 0, weights)


def outcomes(votes: Votes, systems: int) -> Integers:
    """Counts the wins, ties and losses of the row against the column, [systems, systems, 3]."""
    votes = votes.where(votes.applies)
    cells = (votes.first * systems + votes.second) * 3 + (2 - 2 * votes.value).astype(np.int64)
    on_left = np.bincount(cells, minlength=3 * systems**2).reshape(systems, systems, 3)
    return on_left + on_left.transpose(1, 0, 2)[..., ::-1]


def left_share(votes: Votes) -> Estimate:
    """Estimates the share of the shown and decided votes that the left side won."""
    decided = votes.where(votes.shown & votes.applies & (votes.value != 0.5))
    return mean_over(decided, decided.value, (0, 1))


def mean_over(votes: Votes, values: Floats, bounds: tuple[float, float]) -> Estimate:
    """Estimates the mean of `values`, of which each vote has one."""
    if not len(values):
        return Estimate.undefined(bounds)
    crossing = votes.crossing()
    sheet = crossing.sheets.of_label
    sums = (np.bincount(sheet, each).astype(np.float64)[:, None] for each in (values, None))
    tally = weighted_mean(*sums)
    return Estimate(*tally.value_and_influence(), crossing, bounds)


def as_labels(votes: Votes) -> Labels:
    """Turns the shown votes into labels of pairs of texts: 0 is a loss, 1 a tie and 2 a win.

    Neither text of a pair comes first by nature, and agreement by chance would depend on the
    choice. So each vote is there twice, once for each order: counts of units must be halved.
    """
    votes = votes.where(votes.shown)
    texts = np.stack([votes.first_text, votes.second_text])
    return Labels(
        post=np.tile(votes.post, 2),
        system=np.concatenate([votes.first, votes.second]),
        rank=np.ones(texts.size, np.int64),
        text=combinations(texts.ravel(), texts[::-1].ravel())[0],
        labeler=np.tile(votes.labeler, 2),
        value=2 * np.concatenate([votes.value, 1 - votes.value]),
        meaning=np.full(texts.size, NO_MEANING),
    )
