"""When a study looks at its labels, and how many standard errors a bound needs at each look.

The chance of an error is spent over the looks as by Lan and DeMets, but with no last look. So the
bounds do not depend on the budget or on the number of posts, and either may grow during a study.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from annotation.stats.estimates import MIN_POSTS
from annotation.stats.labels import Floats

_FIRST_LOOK = 4
_GROWTH = 1.1
_HALF_SPENT_AT = 200
_STEEPNESS = 0.8
_POSTS = MIN_POSTS * _GROWTH ** np.arange(125)  # Up to a million.
_GRID = np.linspace(-6, 8, 351)


def looks() -> Iterator[int]:
    """Yields the numbers of posts after which a study looks: each a tenth more than the last."""
    posts = _FIRST_LOOK
    while True:
        yield posts
        posts = max(posts + 1, round(posts * _GROWTH))


def critical_value(posts: Floats, alpha: float) -> Floats:
    """Gives the z that a mean of so many posts exceeds at any look with a chance of `alpha`."""
    return np.interp(np.log(posts), np.log(_POSTS), _boundary(alpha))


def as_student(z: Floats, degrees: Floats) -> Floats:
    """Gives the t that is as rare as `z`, to within 2% from nine degrees of freedom on."""
    return np.asarray(np.sqrt(degrees * np.expm1(z * z / (degrees - 0.5))))


@lru_cache(maxsize=64)
def _boundary(alpha: float) -> Floats:
    """Follows the paths that have not yet crossed from look to look, as Armitage did."""
    spent = alpha / (1 + (_HALF_SPENT_AT / _POSTS) ** _STEEPNESS)
    step = _GRID[1] - _GRID[0]
    kernel = np.exp(-np.square(_GRID[:, None] - _GRID / _GROWTH**0.5) / (2 - 2 / _GROWTH))
    kernel /= kernel.sum(axis=0)
    paths = np.exp(-np.square(_GRID) / 2)
    paths /= paths.sum()
    boundary = []
    for allowed in np.diff(spent, prepend=0):
        above = paths[::-1].cumsum()[::-1]
        boundary.append(np.interp(-np.log(allowed), -np.log(above + 1e-300), _GRID - step / 2))
        paths = kernel @ (paths - np.clip(allowed - (above - paths), 0, paths))
    return np.array(boundary)
