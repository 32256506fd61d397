"""The decisions of one look, for any number of studies at once."""

import numpy as np

from annotation.stats.estimates import Claim
from annotation.stats.labels import Floats, Integers, Mask
from annotation.stats.sequential import allocation
from annotation.stats.sequential.rule import Ending, Goal, StoppingRule
from annotation.stats.sequential.sums import Readout, RunningSums
from annotation.stats.student import ALPHA

_FOR_THE_WINNER = 0.8  # Its share of the chance of an error. The rest is for drops.


class Race:
    """Holds the state of studies that share a rule. Give `sums` new posts, and then call `look`."""

    def __init__(self, rule: StoppingRule, labelers: int, studies: int = 1) -> None:
        self.rule, self.sums = rule, RunningSums(rule, labelers, studies)
        self._others = ~np.eye(rule.systems, dtype=bool)
        self._entered = np.ones(rule.systems, bool)
        if rule.goal == Goal.COMPARE:
            self._entered = np.isin(np.arange(rule.systems), rule.named)
        self.dealt = np.tile(self._entered, (studies, 1))
        self.dropped = np.zeros_like(self.dealt)
        self.ahead = np.zeros((studies, rule.systems, rule.systems), bool)
        """Whether the row's system is shown to be better than the column's."""
        self.leader = np.full(studies, -1)
        """The best pick so far, or -1 while there is none."""
        self.ending = np.full(studies, None, object)
        self.running = np.ones(studies, bool)

    @property
    def alpha(self) -> float:
        """The chance of an error that each one-sided bound behind the verdict is allowed."""
        if self.rule.goal != Goal.BEST:
            return self._alpha_of_differences
        # A winner is wrong only by its bound against the best, so other pairs need no share.
        wrong_winners = max(1, self.rule.systems - (not self.rule.head_to_head))
        return ALPHA * _FOR_THE_WINNER / wrong_winners

    @property
    def _alpha_of_differences(self) -> float:
        entered = int(self._entered.sum())
        share = 1 - _FOR_THE_WINNER if self.rule.goal == Goal.BEST else 1
        return ALPHA * share / max(1, entered * (entered - 1))

    @property
    def pairs(self) -> Mask:
        """Marks the pairs to deal where labels are votes, [studies, first, second]."""
        pairs = self.dealt[:, :, None] & self.dealt[:, None, :] & self._others
        if self.rule.goal == Goal.BEST:
            leads = (np.arange(self.rule.systems) == self.leader[:, None]) | (self.leader < 0)[
                :, None
            ]
            pairs &= leads[:, :, None] | leads[:, None, :]
        return np.asarray(np.triu(pairs))

    def look(self, spent: Floats, *, is_planned: bool = True) -> Readout:
        """Decides for the studies that still run, given the judgments that each has spent."""
        readout = self.sums.read(is_planned=is_planned)
        rule, running = self.rule, self.running.copy()
        leads, radius = rule.direction * readout.value, readout.radius(self._alpha_of_differences)
        compared = self._others & self._entered & self._entered[:, None]
        self.ahead[running] = ((leads > radius) & compared)[running]

        is_met = (readout.posts * compared).any(axis=2) & ~self.dropped
        strengths = allocation.strengths(readout, rule)
        self.leader[running] = _strongest(strengths, is_met)[running]
        if rule.goal == Goal.COMPARE:
            self._settle(leads, radius)
        elif rule.goal == Goal.BEST:
            self._narrow(readout, strengths, is_met, spent)
        if rule.budget is not None:
            self.end(spent >= rule.budget, Ending.BUDGET)
        return readout

    def end(self, studies: Mask, ending: Ending) -> None:
        """Stops those of these studies that still run."""
        ended = studies & self.running
        self.ending[ended], self.dealt[ended], self.running[ended] = ending, False, False

    def radius(self, readout: Readout, alpha: float, claim: Claim) -> Floats:
        """Gives the distance to a one-sided bound, widened for other labelers if they are meant."""
        if claim == Claim.THESE:
            return readout.radius(alpha)
        from scipy.special import stdtrit

        # More posts hardly change who was asked, so half the chance is enough to allow for looking.
        variance, degrees = self.sums.between_labelers()
        tastes = -stdtrit(np.maximum(degrees, 1), alpha / 2) * np.sqrt(variance)
        return np.where(degrees > 0.5, readout.radius(alpha) + tastes, np.inf)

    def for_other_labelers(self, readout: Readout) -> tuple[Mask, Mask]:
        """Says which of `ahead` hold for other labelers too, and whether each ending does."""
        rule, studies = self.rule, np.arange(len(self.leader))
        leads = rule.direction * readout.value
        ahead = self.ahead & (
            leads > self.radius(readout, self._alpha_of_differences, Claim.OTHERS)
        )
        close = leads - self.radius(readout, self.alpha, Claim.OTHERS) > -rule.margin
        if rule.goal == Goal.COMPARE:
            is_tie = (close & close.transpose(0, 2, 1))[:, *rule.named]
            return ahead, np.where(self.ending == Ending.TIE, is_tie, ahead.any(axis=(1, 2)))
        settled = (close | ~self._others)[studies, self.leader]
        settled |= self._ruled_out(np.asarray(ahead.any(axis=1)))
        return ahead, settled.all(axis=1) & (self.ending == Ending.WINNER)

    def _settle(self, leads: Floats, radius: Floats) -> None:
        one, other = self.rule.named
        lead, radius = leads[:, one, other], radius[:, one, other]
        self.leader[self.running & (lead > 0)], self.leader[self.running & (lead < 0)] = one, other
        self.end(np.abs(lead) > radius, Ending.DIFFERENCE)
        self.end(np.abs(lead) + radius < self.rule.margin, Ending.TIE)

    def _narrow(self, readout: Readout, strengths: Floats, is_met: Mask, spent: Floats) -> None:
        rule, studies = self.rule, np.arange(len(spent))
        active = self.running & (self.leader >= 0)
        behind = self.ahead.any(axis=1) & active[:, None]
        # Someone must stay in, even if the gaps go round in a circle.
        in_circle = (behind | self.dropped | ~is_met).all(axis=1)
        behind[studies[in_circle], self.leader[in_circle]] = False
        self.dropped |= behind

        out = self._ruled_out(self.dropped)
        lowest = rule.direction * readout.value - readout.radius(self.alpha)
        unsettled = (lowest <= -rule.margin) & self._others & ~out[:, None, :]
        wins = ~unsettled.any(axis=2) & ~out
        has_winner = active & wins.any(axis=1)
        eligible = np.where(has_winner[:, None], wins, is_met & ~out)
        self.leader[active] = _strongest(strengths, eligible)[active]

        rivals = unsettled[studies, self.leader]
        dealt = allocation.worth_dealing(
            readout, rule, strengths=strengths, leader=self.leader, rivals=rivals, spent=spent
        )
        dealt[studies, self.leader] = True
        self.dealt[active] = dealt[active]
        self.dropped &= ~self.dealt
        self.end(has_winner, Ending.WINNER)

    def _ruled_out(self, behind: Mask) -> Mask:
        """Marks those that a winner need not face. In votes, one's loser may beat another."""
        return behind & (not self.rule.head_to_head)


def _strongest(strengths: Floats, eligible: Mask) -> Integers:
    found = np.where(eligible, strengths, -np.inf).argmax(axis=1)
    return np.where(eligible.any(axis=1), found, -1)
