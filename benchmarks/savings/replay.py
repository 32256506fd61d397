"""Many simulated studies at once, dealt and stopped by the product's own code."""

from collections.abc import Callable, Iterator
from itertools import takewhile

import numpy as np

from annotation.stats.labels import Floats, Integers, Mask
from annotation.stats.sequential.boundary import looks
from annotation.stats.sequential.evidence import Differences
from annotation.stats.sequential.race import Race
from annotation.stats.sequential.rule import Ending, StoppingRule
from annotation.stats.sequential.sums import Readout
from benchmarks.savings.timetable import Timetable

Answers = Callable[[Integers, Integers, Integers], Floats]
"""From studies, and the post and labeler of some sheets, to [studies, sheets, systems or pairs]."""


def batches(studies: int, at_once: int) -> list[int]:
    return [min(at_once, studies - start) for start in range(0, studies, at_once)]


class Replay:
    """A post holds the systems that were being dealt when it was first given out."""

    def __init__(
        self, rule: StoppingRule, timetable: Timetable, studies: int, *, drops: bool = True
    ) -> None:
        """Without `drops`, every system is dealt until the study stops."""
        self.race = Race(rule, int(timetable.labeler.max()) + 1, studies)
        self.judgments = np.zeros(studies)
        """What each study has paid for, with the posts that were in flight when it stopped."""
        self.posts = np.zeros(studies, np.int64)
        """How many posts each study had read at its last look."""
        self._timetable, self._drops = timetable, drops
        self._seats = np.bincount(timetable.post)
        self._looks, self._dealt = [0], [self._to_deal()]

    def run(self, answers: Answers, *, closing: bool = False) -> Iterator[tuple[Mask, Readout]]:
        """Yields at each look the studies that took it, and what they read.

        With `closing`, every post also gets the last look that closing the study there would give.
        """
        race, last = self.race, len(self._seats)
        planned = set(takewhile(lambda posts: posts <= last, looks()))
        for end in range(1, last + 1) if closing else sorted({*planned, last}):
            looking = race.running.copy()
            self._label(np.flatnonzero(looking), np.arange(self._looks[-1], end), answers)
            readout = race.look(self.judgments, is_planned=end in planned)
            race.end(np.full(len(looking), end == last), Ending.POSTS)
            self._looks.append(end)
            self._dealt.append(self._to_deal())
            in_flight = end + np.flatnonzero(self._timetable.known[end:] < end)
            self._deal(np.flatnonzero(looking & ~race.running), in_flight)
            yield looking, readout
            if not race.running.any():
                return

    def finish(self, answers: Answers) -> "Replay":
        for _ in self.run(answers):
            pass
        return self

    def _to_deal(self) -> Mask:
        race = self.race
        if race.rule.head_to_head:
            dealt = race.pairs[:, *np.triu_indices(race.rule.systems, 1)]
        else:
            dealt = race.dealt.copy()
        return dealt if self._drops else np.ones_like(dealt)

    def _deal(self, studies: Integers, posts: Integers) -> Mask:
        """Pays for what these posts hold, [studies, posts, systems or pairs], within the budget."""
        look = np.searchsorted(self._looks, self._timetable.known[posts], side="right") - 1
        used, look = np.unique(look, return_inverse=True)
        plans = [self._dealt[each][studies] for each in [*used, 0]]
        dealt = np.stack(plans, axis=1)[:, look]
        costs = dealt.sum(axis=2) * self._seats[posts]
        before = self.judgments[studies, None] + costs.cumsum(axis=1) - costs
        affordable = before < (self.race.rule.budget or np.inf)
        self.judgments[studies] += (costs * affordable).sum(axis=1)
        return np.asarray(dealt & affordable[..., None])

    def _label(self, studies: Integers, posts: Integers, answers: Answers) -> None:
        timetable, rule, dealt = self._timetable, self.race.rule, self._deal(studies, posts)
        self.posts[studies] += dealt.any(axis=2).sum(axis=1)
        sheets = slice(*np.searchsorted(timetable.post, [posts[0], posts[-1] + 1]))
        post, labeler = timetable.post[sheets], timetable.labeler[sheets]
        values = np.where(dealt[:, post - posts[0]], answers(studies, post, labeler), np.nan)
        values = values.reshape(-1, values.shape[2])
        # The posts of all the studies are numbered in one run.
        post = (np.arange(len(studies))[:, None] * len(posts) + post - posts[0]).ravel()
        labeler = np.tile(labeler, len(studies))
        if rule.head_to_head:
            sheet, pair = np.nonzero(np.isfinite(values))
            first, second = (side[pair] for side in np.triu_indices(rule.systems, 1))
            new = Differences.of(post[sheet], labeler[sheet], first, second, values[sheet, pair])
        else:
            new = Differences.of_sheets(post, labeler, values)
        self.race.sums.add(new, studies[new.post // len(posts)])
