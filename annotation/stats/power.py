"""The chance that a study finds a gap, by the very test that it will use."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from annotation.stats.crossing import VarianceComponents, with_unseen_labeler
from annotation.stats.estimates import MIN_POSTS, UNSEEN_POST, Claim
from annotation.stats.gaps import Gap
from annotation.stats.labels import Floats
from annotation.stats.student import Term, margin

WANTED_POWER = 0.8
MOST_POSTS = 10**7

_CHANCES = (np.arange(48) + 0.5) / 48
_NORMAL_KURTOSIS = 3
_HALVINGS = 24
_STRIDES = ((7, 11), (19, 5))  # They mix the chances of each system's seeds with the others'.


class Design(NamedTuple):
    posts: int
    labelers: int
    overlap: int
    evenness: float = 1
    """Below 1 where some labelers do more than others."""
    same_labelers: bool = True
    """If not, `labelers` and `overlap` are those of one of the two systems."""
    seeds: tuple[tuple[float, int], ...] = ()
    """For each of the two that has several seeds, the variance between them and their number."""
    tail_posts: float = 0
    """How many unseen posts its intervals allow for, as its answers can have long tails."""
    kurtosis: float = _NORMAL_KURTOSIS
    """The kurtosis of the posts' gaps, on which the allowance for unseen posts depends."""

    def with_tails_of(self, pilot: Gap) -> "Design":
        """Takes the pilot's tails, where the measure is one that can have long ones."""
        if not pilot.estimate.tail_posts:
            return self
        kurtosis = max(_NORMAL_KURTOSIS, pilot.estimate.crossing.posts / pilot.telling_posts)
        return self._replace(tail_posts=pilot.estimate.tail_posts, kurtosis=kurtosis)

    def test_for(self, claim: Claim) -> Claim:
        """Gives the test that a claim gets. With different labelers, it is always the wider."""
        return claim if self.same_labelers else Claim.OTHERS

    def supports(self, claim: Claim) -> bool:
        return self.posts >= MIN_POSTS and self.labelers > (self.test_for(claim) == Claim.OTHERS)


def power(
    gap: float, sources: VarianceComponents, design: Design, claim: Claim, alpha: float
) -> float:
    return _chance(gap, *_margins_and_error(sources, design, claim, alpha))


def smallest_gap(
    sources: VarianceComponents, design: Design, claim: Claim, alpha: float
) -> float | None:
    """Finds the least gap that has the wanted power. None if the design allows no such claim."""
    if not design.supports(claim) or not any(sources):
        return None
    margins, error = _margins_and_error(sources, design, claim, alpha)
    low, high = 0.0, float(margins.max()) + error
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        found = _chance(middle, margins, error) >= WANTED_POWER
        low, high = (low, middle) if found else (middle, high)
    return high


def posts_needed(
    gap: float, sources: VarianceComponents, design: Design, claim: Claim, alpha: float
) -> int | None:
    """Finds the fewest posts that give the wanted power. None if no number of posts does."""

    def is_enough(posts: int) -> bool:
        sized = design._replace(posts=posts)
        return sized.supports(claim) and power(gap, sources, sized, claim, alpha) >= WANTED_POWER

    if not is_enough(MOST_POSTS):
        return None
    return bisect_left(range(MOST_POSTS), True, lo=MIN_POSTS, key=is_enough)


def _chance(gap: float, margins: Floats, error: float) -> float:
    from scipy.special import ndtr

    return float(ndtr((abs(gap) - margins) / max(error, 1e-12)).mean())


def _margins_and_error(
    sources: VarianceComponents, design: Design, claim: Claim, alpha: float
) -> tuple[Floats, float]:
    """Equally likely margins that the study may find, and the standard error of its gap."""
    posts, heads, overlap, evenness = design[:4]
    labelers = max(round(heads * evenness, 1), overlap, min(heads, 2))
    sheets, unshared = posts * overlap, 1 - overlap / labelers
    error = sources.posts / posts + sources.noise / sheets
    # Where posts get different labelers, each looks like a part of the other's spread.
    by_post = error + sources.labelers * unshared / sheets
    seen = by_post * _luck(posts - 1)[:, None]
    # Few posts cannot show all of a long tail.
    kurtosis = design.kurtosis * posts / (posts + design.kurtosis - _NORMAL_KURTOSIS)
    unseen = Term(seen * (UNSEEN_POST + design.tail_posts) * kurtosis / posts, posts - 1)
    seeds = _seed_terms(design)
    margins = margin([Term(seen, posts - 1), unseen, *seeds], alpha)
    if design.test_for(claim) == Claim.OTHERS:
        error += sources.labelers / labelers
        mixed_in = sources.posts * unshared * labelers / (labelers - 1)
        by_labeler = sources.labelers / labelers + (sources.noise + mixed_in) / sheets
        rest = np.maximum(seen - by_post + error - by_labeler, 0)
        if design.tail_posts:
            by_labeler *= with_unseen_labeler(labelers)
        terms = [
            Term(rest, posts - 1),
            Term(by_labeler * _luck(labelers - 1), labelers - 1),
            unseen,
            *seeds,
        ]
        margins = np.maximum(margins, margin(terms, alpha))
    return margins, (error + sum(variance / count for variance, count in design.seeds)) ** 0.5


def _seed_terms(design: Design) -> list[Term]:
    """Spreads the seeds' luck over the grid of the posts' and the labelers' luck."""
    rows, columns = np.indices((len(_CHANCES),) * 2)
    terms = []
    for (variance, count), (down, across) in zip(design.seeds, _STRIDES, strict=False):
        luck = _luck(count - 1)[(down * rows + across * columns) % len(_CHANCES)]
        terms.append(Term(variance / count * luck, count - 1))
    return terms


def _luck(degrees: float) -> Floats:
    """An estimated variance over the true one, at evenly spaced chances."""
    from scipy.special import chdtri

    return np.asarray(chdtri(degrees, _CHANCES) / degrees)
