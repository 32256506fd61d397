"""Who labels which post, and what the study knows by then, when labelers work at their own pace."""

import heapq
from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats, Integers
from annotation.stats.sequential.spreading import labelers_at

OVERLAP = 3

_UNEVEN_POSTS = 0.3  # The deviation of the logarithm of the time that a post takes.


class Timetable(NamedTuple):
    post: Integers
    """The post of each sheet, in order."""
    labeler: Integers
    known: Integers
    """For each post, how many posts from the start were all finished when it was first dealt."""

    @classmethod
    def of(
        cls, posts: int, speeds: Floats, full_share: float, random: np.random.Generator
    ) -> "Timetable":
        """Gives whoever is free the first post that has a free seat and that they have not had."""
        seats = [labelers_at(place, OVERLAP, full_share) for place in range(posts)]
        times = iter(random.lognormal(0, _UNEVEN_POSTS, sum(seats)).tolist())
        free_at = sorted((random.random() / 100, each) for each in range(len(speeds)))
        next_post, sheets = [0] * len(speeds), []
        dealt_at, finished_at = np.full(posts, np.inf), np.zeros(posts)
        while free_at:
            now, labeler = heapq.heappop(free_at)
            post = next((each for each in range(next_post[labeler], posts) if seats[each]), None)
            if post is not None:
                done = now + next(times) / speeds[labeler]
                seats[post], next_post[labeler] = seats[post] - 1, post + 1
                dealt_at[post] = min(dealt_at[post], now)
                finished_at[post] = max(finished_at[post], done)
                sheets.append((post, labeler))
                heapq.heappush(free_at, (done, labeler))
        known = np.searchsorted(np.maximum.accumulate(finished_at), dealt_at, side="right")
        ordered = np.array(sorted(sheets))
        return cls(ordered[:, 0], ordered[:, 1], known)
