"""A finite population of posts and labelers who vote on pairs, and its true ranking.

It shares no arithmetic with the product.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from annotation.stats.labels import Floats, Integers
from annotation.stats.votes import Votes
from benchmarks.statistics.world import Random, deal

POST_SPREAD, TASTE, LEANING, LENGTH_BIAS = 1.0, 0.3, (0.2, 0.4), (0.6, 0.2)
"""In log odds. The last two are a mean and a spread over labelers."""
TIE_WIDTHS = (0.1, 0.7)
"""A labeler calls a tie if the lead is below a width of their own, from this range."""


class Plan(NamedTuple):
    pairs: str
    """Which are compared: "all", each with the "baseline", or a "sample"."""
    systems: int
    posts: int
    labelers: int
    overlap: int = 3
    pairs_a_post: int = 3
    """In a sample."""
    late_posts: int = 0
    """If not 0, the last system is on only so many posts."""

    @property
    def allowed(self) -> Integers:
        """The pairs that may be compared, [pairs, 2]. The baseline is the first system."""
        pairs = np.array(list(combinations(range(self.systems), 2)))
        return pairs[pairs[:, 0] == 0] if self.pairs == "baseline" else pairs

    @property
    def pair_shares(self) -> Floats:
        is_late = (self.allowed[:, 1] == self.systems - 1) & (self.late_posts > 0)
        return np.where(is_late, self.late_posts / self.posts, 1)


class Poll(NamedTuple):
    """One study."""

    votes: Votes
    longer: Floats
    """The first's log length less the second's, [votes, 1]."""


class Electorate:
    def __init__(
        self, random: Random, qualities: Floats, posts: int, labelers: int, *, alike: bool = False
    ) -> None:
        """If `alike`, the systems do not differ in length on the whole."""
        systems = len(qualities)
        wordiness = random.normal(0, 0 if alike else 0.3, systems)
        self.length = wordiness + random.normal(0, 0.5, (posts, systems))
        self.quality = qualities + random.normal(0, POST_SPREAD, (posts, systems))
        self.taste = random.normal(0, TASTE, (labelers, systems))
        self.leaning = random.normal(*LEANING, labelers)
        self.length_bias = random.normal(*LENGTH_BIAS, labelers)
        self.tie_width = random.uniform(*TIE_WIDTHS, labelers)

    def poll(self, random: Random, plan: Plan, posts: Integers, labelers: Integers) -> Poll:
        """Holds a study of these posts and labelers."""
        allowed, each = (
            plan.allowed,
            plan.pairs_a_post if plan.pairs == "sample" else len(plan.allowed),
        )
        # A sample goes through all pairs, in a random order, before it repeats one.
        rounds = np.tile(np.arange(len(allowed)), (plan.posts * each // len(allowed) + 1, 1))
        pair = random.permuted(rounds, axis=1).ravel()[: plan.posts * each].repeat(plan.overlap)
        post = np.arange(plan.posts).repeat(each * plan.overlap)
        seat = np.arange(len(post)) % plan.overlap
        labeler = deal(random, plan.posts, plan.labelers, plan.overlap)[post, seat]
        # A pair's labelers see it from alternate sides.
        side = (random.integers(2, size=plan.posts * each).repeat(plan.overlap) + seat) % 2
        first, second = allowed[pair, side], allowed[pair, 1 - side]
        who = labelers[labeler]
        lead, longer = self._lead(posts[post], who, first, second)
        lead += self.leaning[who] + random.logistic(size=len(post))
        value = np.where(abs(lead) < self.tie_width[who], 0.5, lead > 0)
        kept = post < plan.pair_shares[pair] * plan.posts - 1e-9
        return Poll(
            Votes(post, labeler, first, second, first, second, value).where(kept),
            longer[kept, None],
        )

    def expected_shares(self, pairs: Integers, labeler: int) -> Floats:
        """Gives the first's expected share of the win, over both sides, [posts, pairs]."""
        posts = np.arange(len(self.quality))[:, None]
        lead, _ = self._lead(posts, np.array(labeler), *pairs.T)
        leaning, width = self.leaning[labeler], self.tie_width[labeler]
        shifts = (leaning + width, leaning - width, width - leaning, -width - leaning)
        return np.asarray(sum(expit(lead + each) for each in shifts) / 4)

    def _lead(
        self, post: Integers, labeler: Integers, first: Integers, second: Integers
    ) -> tuple[Floats, Floats]:
        longer = self.length[post, first] - self.length[post, second]
        lead = self.quality[post, first] - self.quality[post, second]
        lead += self.taste[labeler, first] - self.taste[labeler, second]
        return lead + self.length_bias[labeler] * longer, longer


class Census:
    """The strengths that a plan would find with all posts and endless votes."""

    def __init__(self, electorate: Electorate, plan: Plan, *, controlled: bool) -> None:
        pairs, posts = plan.allowed, len(electorate.quality)
        signs = np.eye(plan.systems)[pairs[:, 0]] - np.eye(plan.systems)[pairs[:, 1]]
        rows, weights = signs[:, 1:], plan.pair_shares  # The first strength is held at 0.
        if controlled:
            rows = np.column_stack(
                [np.tile(rows, (posts, 1)), (electorate.length @ signs.T).ravel()]
            )
            weights = np.tile(weights, posts)
        labelers = range(len(electorate.taste))
        shares = (electorate.expected_shares(pairs, each) for each in labelers)
        self._rows, self._weighted, self._systems = rows, rows.T * weights, plan.systems
        self._wins = np.array(
            [
                self._weighted @ (each.ravel() if controlled else each.mean(axis=0))
                for each in shares
            ]
        )
        self._start = np.zeros(rows.shape[1])

    def figures(self, loads: Floats) -> dict[str, Floats]:
        """Gives the true figures, if each labeler does so much of the work."""
        wins, found = loads @ self._wins / loads.sum(), self._start.copy()
        while True:
            chances = expit(self._rows @ found)
            curvature = self._weighted * (chances * (1 - chances)) @ self._rows
            found += (step := np.linalg.solve(curvature, wins - self._weighted @ chances))
            if abs(step).max() < 1e-2:  # The next would be near 1e-4.
                break
        if not self._start.any():
            self._start = found
        strengths = np.append(0, found[: self._systems - 1])
        against_all = expit(strengths[:, None] - strengths).sum(axis=1)
        return {
            "strength": strengths - strengths.mean(),
            "win_rate": (against_all - 0.5) / (self._systems - 1),
            "coefficient": found[self._systems - 1 :],
        }
