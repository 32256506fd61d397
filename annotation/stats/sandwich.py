"""How far posts, labelers and sheets pull the figures of a regression, and all gaps between them.

A figure's influence is linear in the scores. So a few products of matrices give the sums of its
powers for every gap at once, and no gap's own influence is ever made.
"""

from functools import cached_property

import numpy as np

from annotation.stats.crossing import Crossing, Pulls
from annotation.stats.labels import Floats, Integers, Mask
from annotation.stats.logistic import Regression


class Sandwich:
    """What all figures of one regression share."""

    def __init__(self, fit: Regression) -> None:
        self.fit, self.crossing = fit, fit.votes.crossing()

    @cached_property
    def meats(self) -> Floats:
        """The scores' products, by post, by labeler and by sheet, [3, parameters, parameters]."""
        sheets = self.crossing.sheets
        posts, labelers = (
            self._products(each[sheets.of_label]) for each in (sheets.post, sheets.labeler)
        )
        if len(sheets) == self.crossing.posts:
            return np.stack([posts, labelers, posts])
        return np.stack([posts, labelers, self._products(sheets.of_label)])

    def _products(self, group: Integers) -> Floats:
        return np.asarray(sum(each.T @ each for each in self.fit.scores_by(group)))


class Figures:
    """Some functions of a regression's parameters."""

    def __init__(self, sandwich: Sandwich, values: Floats, slopes: Floats) -> None:
        """`slopes` are the derivatives of `values`, [figures, parameters]."""
        fit, sheets = sandwich.fit, sandwich.crossing.sheets
        # A last figure that is always 0 makes each figure a gap.
        self.values, slopes = np.append(values, 0), np.vstack([slopes, 0 * slopes[:1]])
        self._fit, self._slopes, bread = fit, slopes, fit.covariance @ slopes.T
        self._if_independent = _squared_gaps(slopes @ bread)
        self._squares = np.stack([_squared_gaps(bread.T @ each @ bread) for each in sandwich.meats])
        cubes, squares = np.zeros((2, len(slopes), len(slopes)))
        for scores in fit.scores_by(sheets.post[sheets.of_label]):
            pulls = scores @ bread
            squared = np.square(pulls)
            squares += squared.T @ squared
            pulls_cubed = np.multiply(squared, pulls, out=squared)
            cubes += pulls_cubed.T @ pulls
        fourths = np.add.outer(squares.diagonal(), squares.diagonal())
        fourths += 6 * squares - 4 * (cubes + cubes.T)
        # Rounding must not take them below those of equal pulls.
        self._fourths = np.maximum(fourths, self._squares[0] ** 2 / sandwich.crossing.posts)

    def influence(self, group: Integers) -> Floats:
        """Gives how far each group of votes pulls each figure, [groups, figures]."""
        bread = self._fit.covariance @ self._slopes[:-1].T
        return np.concatenate([each @ bread for each in self._fit.scores_by(group)])

    def rests_on(self, figure: int, cuts: Mask) -> Mask:
        """Marks the cuts whose votes account for more than half of a figure's variance."""
        systems = self._fit.systems
        across = (cuts @ self._fit.information[:systems, :systems] * cuts).sum(axis=1)
        variances = np.square(cuts @ self._slopes[figure, :systems]) / across
        return np.asarray(variances > self._if_independent[figure, -1] / 2)

    def pulls(self, crossing: Crossing, one: int, other: int = -1) -> Pulls:
        """Gives the pulls on one figure, or on its gap to another. It rests on `crossing`."""
        # As if all of a post's votes went from one side to the other.
        votes = len(crossing.sheets.of_label)
        largest = 2 * (self._if_independent[one, other] * votes) ** 0.5 / crossing.posts
        return Pulls(self._squares[:, one, other, None], self._fourths[one, other, None], largest)


def _squared_gaps(products: Floats) -> Floats:
    """Turn the sums of products of figures into the sums of their squared gaps."""
    own = products.diagonal()
    return np.maximum(np.add.outer(own, own) - 2 * products, 0)
