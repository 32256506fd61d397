"""The logistic regression of votes on their two systems and on any covariates.

Its parameters are the systems' strengths, which have mean zero, and then the coefficients.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from annotation.stats.labels import Floats, Integers, Mask, combinations, cross_table
from annotation.stats.votes import Votes

_MOST_STEPS = 40
_SETTLED = 1e-7  # Newton's next step would be about the square of this.
_NO_INFORMATION = 1e-10
_CERTAIN = 15  # In log odds.
_MOST_LEVERAGE = 0.9
_CELLS_AT_ONCE = 100_000


def chance(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


class Regression:
    """The maximum-likelihood fit. Chains of wins must lead from each system to each other."""

    def __init__(self, votes: Votes, systems: int, covariates: Floats) -> None:
        self.votes, self.systems = votes, systems
        scales = np.sqrt(np.square(covariates).mean(axis=0))
        self.scales = np.where(scales > 0, scales, 1)
        """The covariates are divided by these, so that their units do not matter."""
        self.covariates = (covariates / self.scales).T.copy()
        """The scaled covariates, [covariates, votes]."""
        self._pair = votes.first * systems + votes.second
        self._free, self.is_known = self._free_directions()
        self.parameters = np.zeros(len(self.is_known))
        self.has_settled = self._climb()

    @property
    def foregone(self) -> Mask:
        """Marks the votes whose fitted chance is all but 0 or 1."""
        return np.abs(self._log_odds(self.parameters)) > _CERTAIN

    @cached_property
    def information(self) -> Floats:
        return self._information(self._chances * (1 - self._chances))

    @cached_property
    def covariance(self) -> Floats:
        """The parameters' covariance, if votes were independent and never tied."""
        return self._inverse(self.information)

    def scores_by(self, group: Integers) -> Iterator[Floats]:
        """Sums the votes' scores in each group, and yields a few at a time, [groups, parameters].

        A group's influence on the parameters is its score times `covariance`.
        """
        order = np.argsort(group, kind="stable")
        group, residuals, size = group[order], self._residuals[order], len(self.parameters)
        first, second = self.votes.first[order], self.votes.second[order]
        count, step = int(group[-1]) + 1, max(1, _CELLS_AT_ONCE // size)
        for start in range(0, count, step):
            own = slice(*np.searchsorted(group, [start, start + step]))
            rows, shape = group[own] - start, (min(step, count - start), size)
            scores = cross_table(rows, first[own], shape, residuals[own])
            scores -= cross_table(rows, second[own], shape, residuals[own])
            for place, values in enumerate(self.covariates, self.systems):
                scores[:, place] = np.bincount(rows, residuals[own] * values[order[own]])
            yield scores

    @cached_property
    def _chances(self) -> Floats:
        return chance(self._log_odds(self.parameters))

    @cached_property
    def _residuals(self) -> Floats:
        """The votes on one pair of a post draw the fit to themselves, which HC2 undoes."""
        votes, systems, covariance = self.votes, self.systems, self.covariance
        own = covariance.diagonal()
        spread = own[votes.first] + own[votes.second] - 2 * covariance[votes.first, votes.second]
        for row, values in zip(covariance[systems:], self.covariates, strict=True):
            spread += values * (row[votes.first] - row[votes.second] + self._log_odds(row))
        pair = np.minimum(votes.first, votes.second), np.maximum(votes.first, votes.second)
        cell, _ = combinations(votes.post, *pair)
        leverage = np.bincount(cell, spread * self._chances * (1 - self._chances))
        shrunk: Floats = np.sqrt(1 - leverage.clip(max=_MOST_LEVERAGE))[cell]
        return (votes.value - self._chances) / shrunk

    def _climb(self) -> bool:
        """Take Newton's steps, and say whether they came to rest."""
        won, log_odds = self.votes.value, np.zeros(len(self._pair))
        for _ in range(_MOST_STEPS):
            chances = chance(log_odds)
            information = self._information(chances * (1 - chances))
            step = self._inverse(information) @ self._summed(won - chances)
            change = self._log_odds(step)
            # A long step can overshoot.
            while (size := np.abs(change).max()) > 1 and self._loses(log_odds, change):
                step, change = step / 2, change / 2
            self.parameters += step
            log_odds += change
            if size < _SETTLED:  # On the way to infinity, steps also end as the information does.
                return bool(np.linalg.eigvalsh(self._within(information))[0] > _SETTLED)
        return False

    def _loses(self, log_odds: Floats, change: Floats) -> bool:
        """Say whether a change would lower the likelihood."""
        cost = np.logaddexp(0, log_odds + change) - np.logaddexp(0, log_odds)
        return bool(cost.sum() > self.votes.value @ change)

    def _free_directions(self) -> tuple[Floats, Mask]:
        """Find the directions in which votes can move the parameters, and those that they fix."""
        gram = self._information(np.full(len(self._pair), 1 / len(self._pair)))
        level = (np.arange(len(gram)) < self.systems) / np.sqrt(self.systems)
        sizes, directions = np.linalg.eigh(gram + np.outer(level, level))
        blind = directions[:, sizes < _NO_INFORMATION]
        free = np.linalg.svd(np.column_stack([level, blind]))[0][:, 1 + blind.shape[1] :]
        return free, np.square(blind).sum(axis=1) < _NO_INFORMATION

    def _within(self, information: Floats) -> Floats:
        return self._free.T @ information @ self._free

    def _inverse(self, information: Floats) -> Floats:
        inverse = np.linalg.pinv(self._within(information), hermitian=True)
        return np.asarray(self._free @ inverse @ self._free.T)

    def _log_odds(self, parameters: Floats) -> Floats:
        strengths, coefficients = np.split(parameters, [self.systems])
        gaps: Floats = np.subtract.outer(strengths, strengths).ravel()[self._pair]
        return gaps + coefficients @ self.covariates if len(coefficients) else gaps

    def _summed(self, values: Floats) -> Floats:
        """Multiply the design matrix, transposed, by a value for each vote."""
        table = self._by_pair(values)
        return np.concatenate([table.sum(axis=1) - table.sum(axis=0), self.covariates @ values])

    def _information(self, weights: Floats) -> Floats:
        systems, table = self.systems, self._by_pair(weights)
        table = table + table.T
        found = np.zeros((systems + len(self.covariates),) * 2)
        found[:systems, :systems] = np.diag(table.sum(axis=1)) - table
        for place, values in enumerate(self.covariates, systems):
            found[place] = found[:, place] = self._summed(weights * values)
        return found

    def _by_pair(self, values: Floats) -> Floats:
        sums = np.bincount(self._pair, values, minlength=self.systems**2)
        return sums.reshape(self.systems, -1).astype(np.float64)
