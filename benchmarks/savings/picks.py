"""The judgments that it takes to pick a right system, and to certify the pick."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats
from annotation.stats.sequential.rule import Ending, Goal, StoppingRule
from benchmarks.savings.baselines import Curve, pearmut, usual_design
from benchmarks.savings.ratings import RatingTable
from benchmarks.savings.replay import Replay, batches
from benchmarks.savings.timetable import OVERLAP, Timetable

WRONG_PICKS = 0.05
PEARMUT_SHOWS = (1, 2)
"""Its default for `dynamic_models`, and the value in its README."""

_AT_ONCE = 250  # So many studies share a timetable.
_MOST_POSTS = 6_000
_NEAR = 1.6  # A curve is fitted where its wrong picks are within this factor of `WRONG_PICKS`.
_BUDGET_STEP = 1.25


class Means(NamedTuple):
    """The means of some replayed studies."""

    judgments: float
    posts: float
    right: float
    certified: float


@dataclass
class Contest:
    """The designs' costs on one table. `studies` is the number for each of our budgets."""

    table: RatingTable
    full_share: float
    speeds: Floats
    studies: int
    random: np.random.Generator

    def pick_best(self) -> dict[str, float]:
        return {"ratio": self._usual / self._ours, "usual": self._usual, "ours": self._ours}

    def pick_best_vs_pearmut(self) -> dict[str, float]:
        """Gives Pearmut whichever of its settings does better on this table."""
        costs = {
            f"pearmut_showing_{shown}": _needed(
                pearmut(self.table, shown, 2 * self.studies, self.random)
            )
            for shown in PEARMUT_SHOWS
        }
        return {"ratio": min(costs.values()) / self._ours, **costs, "ours": self._ours}

    def certify_best(self) -> dict[str, float]:
        """Compares the mean judgments until the same rule names a winner, with no budget."""
        studies = max(self.studies // 4, 1)
        ours, usual = (self._replay(None, studies, is_usual=each) for each in (False, True))
        return {
            "ratio": usual.judgments / ours.judgments,
            "usual": usual.judgments,
            "ours": ours.judgments,
            "usual_posts": usual.posts,
            "our_posts": ours.posts,
            "our_wrong_winners": 1 - ours.right,
            "least_certified": min(ours.certified, usual.certified),
        }

    @cached_property
    def _usual(self) -> float:
        return _needed(usual_design(self.table, 10 * self.studies, self.random))

    @cached_property
    def _ours(self) -> float:
        """Tries budgets a step apart until they lie either side of `WRONG_PICKS`."""
        budgets = [self._usual / 3 / _BUDGET_STEP, self._usual / 3]
        points = [self._replay(round(each), self.studies) for each in budgets]
        while 1 - points[-1].right > WRONG_PICKS / 1.1:
            budgets.append(budgets[-1] * _BUDGET_STEP)
            points.append(self._replay(round(budgets[-1]), self.studies))
        while 1 - points[0].right < WRONG_PICKS * 1.1 and budgets[0] > self.table.systems:
            budgets.insert(0, budgets[0] / _BUDGET_STEP)
            points.insert(0, self._replay(round(budgets[0]), self.studies))
        return _needed((each.judgments, each.right) for each in points)

    def _replay(self, budget: int | None, studies: int, *, is_usual: bool = False) -> Means:
        table, found = self.table, []
        rule = StoppingRule(table.systems, table.file.scale, Goal.BEST, table.margin, budget)
        posts = budget // 2 + 1 if budget else _MOST_POSTS
        # At uneven speeds, the usual design would also pay for all that the quickest does ahead.
        speeds, share = (np.ones(OVERLAP), 1) if is_usual else (self.speeds, self.full_share)
        for size in batches(studies, _AT_ONCE):
            timetable = Timetable.of(posts, speeds, share, self.random)
            replay = Replay(rule, timetable, size, drops=not is_usual)
            # A tie goes to the system that comes first, which must not be a right one by luck.
            order = self.random.random((size, table.systems)).argsort(axis=1)
            race = replay.finish(table.answers(order, self.random)).race
            is_right = table.right[order[np.arange(size), race.leader]]
            has_winner = race.ending == Ending.WINNER
            found.append([replay.judgments, replay.posts, is_right, has_winner])
        return Means(*np.hstack(found).mean(axis=1).tolist())


def _needed(curve: Curve) -> float:
    """Finds where a line through the logarithms of the nearby points gives `WRONG_PICKS`."""
    points = []
    for judgments, right in curve:
        points.append((judgments, 1 - right))
        if 1 - right < WRONG_PICKS / _NEAR:
            break
    cost, wrong = np.array(points).T
    near = np.abs(np.log(np.maximum(wrong, 1e-9) / WRONG_PICKS)) < np.log(_NEAR)
    if near.sum() < 2:
        return float(cost[np.argmax(wrong <= WRONG_PICKS)])
    slope, height = np.polyfit(np.log(cost[near]), np.log(wrong[near] / WRONG_PICKS), 1)
    return float(np.exp(np.clip(-height / slope, *np.log(cost[[0, -1]]))))
