"""Labels as parallel arrays. A sheet is one labeler's work on one post."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

NO_MEANING = -1


@dataclass(frozen=True)
class Labels:
    """An entry for each labeler of each response. All but ranks are numbered from 0."""

    post: Integers
    system: Integers
    rank: Integers
    text: Integers
    labeler: Integers
    level: Integers
    meaning: Integers
    """The labeler's group within the post; `NO_MEANING` where the response is not acceptable."""

    def where(self, chosen: NDArray[np.bool_] | Integers) -> "Labels":
        return Labels(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def of_system(self, system: int) -> "Labels":
        return self.where(self.system == system)

    def on_common_posts(self) -> "Labels":
        """Only the posts that every system answered."""
        _, first = combinations(self.post, self.system)
        answers = np.bincount(self.post[first])
        return self.where(answers[self.post] == len(np.unique(self.system)))


def combinations(*columns: Integers) -> tuple[Integers, Integers]:
    """Number the distinct rows of `columns`: each entry's number, and each number's first entry."""
    keys = np.ravel_multi_index(columns, [int(column.max(initial=0)) + 1 for column in columns])
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return numbers, first


def cross_table(
    rows: Integers, columns: Integers, shape: tuple[int, int], weights: Floats | None = None
) -> Floats:
    """How many entries, or how much weight, each (row, column) has."""
    cells = np.bincount(rows * shape[1] + columns, weights, minlength=shape[0] * shape[1])
    return cells.reshape(shape).astype(np.float64)


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """NaN, without a warning, where there is nothing to divide by."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(denominator > 0, numerator / denominator, np.nan)


def mean_by_post(values: Floats, sheet_post: Integers) -> Floats:
    """The mean over a post's sheets and then over posts, leaving out what is undefined."""
    starts = np.flatnonzero(np.diff(sheet_post, prepend=-1))  # sheets are in order of post
    by_post = ratio(
        np.add.reduceat(np.nan_to_num(values), starts),
        np.add.reduceat(np.isfinite(values).astype(np.float64), starts),
    )
    return ratio(np.nansum(by_post, axis=0), np.isfinite(by_post).sum(axis=0))
