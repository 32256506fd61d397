"""Paired differences between systems, and whether they could be chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from annotation.stats.estimates import Claim, Estimate
from annotation.stats.labels import Mask
from annotation.stats.scores import Contender, Scores, Statistic
from annotation.stats.student import ALPHA, Term, holm, margin, p_value

RESAMPLES = 2_000

_DRAWS_AT_ONCE = 2_000_000


@dataclass
class Gap:
    """The first's figure less the second's."""

    first: int
    second: int
    estimate: Estimate
    same_labelers: bool
    """Whether the same people did nearly the same shares of both."""
    same_people: bool
    """Whether the same people labelled both, in whatever shares."""
    intervals: dict[Claim, tuple[float, float]] = field(default_factory=dict)
    p_values: dict[Claim, float] = field(default_factory=dict)
    corrected: dict[Claim, float] = field(default_factory=dict)
    best_depth: int | None = None
    narrowed: bool = False
    """Whether work that covers only one of the two was left out."""
    capped: bool = False
    """Whether `cap` has taken a significant result away."""
    head_to_head: Estimate | None = None
    """Where votes give no finite gap, the tests are of this: the first's share of their votes."""

    @classmethod
    def between(cls, first: int, second: int, one: Estimate, other: Estimate) -> "Gap":
        gap = one - other
        # A figure that does not exist has no labelers, which is not the same as other labelers.
        alike = bool(np.isnan(gap.value).all()) or one.crossing.has_labelers_of(other.crossing)
        return cls(first, second, gap, alike, one.crossing.has_people_of(other.crossing))

    @property
    def telling_posts(self) -> float:
        return self.estimate.telling_posts

    @property
    def value(self) -> float:
        return float(self.estimate.value.item())

    @property
    def sign(self) -> int:
        """1 if the first's figure is the higher, -1 if the second's is, and else 0."""
        ahead = self.head_to_head.value.item() - 0.5 if self.head_to_head else self.value
        return (ahead > 0) - (ahead < 0)

    @property
    def holds_for(self) -> Claim | None:
        """The widest claim that the corrected tests support."""
        supported = [claim for claim in Claim if self.corrected.get(claim, 1) < ALPHA]
        return supported[-1] if supported else None

    def cap(self, least_p: Mapping[Claim, float]) -> None:
        """Raises each corrected p to `least_p`, or to 1 for a claim that `least_p` lacks."""
        before = self.holds_for
        self.corrected = {each: max(p, least_p.get(each, 1)) for each, p in self.corrected.items()}
        self.capped |= self.holds_for != before


def all_gaps(
    scores: Scores,
    contenders: Sequence[Contender],
    kind: Statistic,
    depth: int | None,
    posts: Mask,
) -> list[Gap]:
    """Tests every pair on those of `posts` where both have the figure, as one family of tests."""
    gaps = []
    for pair in combinations(range(len(contenders)), 2):
        systems = contenders[pair[0]] + contenders[pair[1]]
        both = scores.covering(systems)
        shared = posts & both.shared_by(systems, kind, depth)
        one, other = (both.point(contenders[each], kind, depth, shared) for each in pair)
        gap = replace(Gap.between(*pair, one, other), narrowed=both is not scores)
        gaps.append(with_tests(gap))
    return with_correction(gaps)


def gaps_to_best_depth(
    scores: Scores,
    contenders: Sequence[Contender],
    elastic: Sequence[bool],
    kind: Statistic,
    posts: Mask,
    *,
    seed: int,
) -> list[Gap]:
    """Sets each elastic system's whole lists against each other system at its best depth."""
    gaps, direction = [], kind.direction
    for first, second in np.argwhere(np.outer(elastic, np.logical_not(elastic))).tolist():
        systems = contenders[first] + contenders[second]
        both = scores.covering(systems)
        shared = posts & both.shared_by(systems, kind, None)
        whole = both.point(contenders[first], kind, None, shared)
        curve = both.curve(contenders[second], kind, shared)
        if np.isfinite(whole.value + curve.value).any():
            best = int(np.nanargmax(direction * curve.value.round(12))) + 1
            gap = replace(Gap.between(first, second, whole, curve.at(best)), best_depth=best)
            gaps.append(with_tests(gap, _resampled_variance(whole, curve, direction, shared, seed)))
    return with_correction(gaps)


def _resampled_variance(
    whole: Estimate, curve: Estimate, direction: int, posts: Mask, seed: int
) -> float:
    """Finds the gap's variance, with the best depth chosen anew in each resample of posts."""
    pulls = whole.crossing.sheets.by_post(whole.influence - curve.influence)[posts]
    random, count, smallest = np.random.default_rng(seed), len(pulls), []
    batch = max(1, _DRAWS_AT_ONCE // count)
    for start in range(0, RESAMPLES, batch):
        rows = min(batch, RESAMPLES - start)
        drawn = random.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(rows, count)
        smallest.append(np.nanmin(direction * (whole.value - curve.value + times @ pulls), axis=1))
    return float(np.concatenate(smallest).var()) * count / max(1, count - 1)


def with_tests(gap: Gap, resampled_variance: float = 0) -> Gap:
    """Fill in the intervals and p-values of a gap, for each claim that it can make."""
    estimate, width, p = gap.estimate, 0.0, 0.0
    # Between different labelers, their strictness would pass for a gap between the systems.
    narrowest = Claim.THESE if gap.same_labelers else Claim.OTHERS
    if np.isnan(gap.value) or not estimate.supports(narrowest):
        return gap
    seen = estimate.terms(Claim.THESE)[0]
    extra = estimate.unseen_post + np.maximum(resampled_variance - seen.variance, 0)
    for claim in filter(estimate.supports, Claim):
        terms = [*estimate.terms(claim), Term(extra, seen.degrees)]
        # What cannot be said of these labelers cannot be said of others.
        width, p = max(width, margin(terms).item()), max(p, p_value(gap.value, terms))
        low, high = estimate.bounds
        for each in [claim] if gap.same_labelers else Claim:
            gap.intervals[each] = max(low, gap.value - width), min(high, gap.value + width)
            gap.p_values[each] = p
    return gap


def with_correction(gaps: list[Gap]) -> list[Gap]:
    """Fill in Holm's correction, for these gaps as one family of tests."""
    floors = np.zeros(len(gaps))
    for claim in Claim:
        floors = np.maximum(floors, holm(np.array([g.p_values.get(claim, np.nan) for g in gaps])))
        for gap, p in zip(gaps, floors.tolist(), strict=True):
            if claim in gap.p_values:
                gap.corrected[claim] = p
    return gaps
