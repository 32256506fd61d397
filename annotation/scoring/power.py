"""What a study of this size can detect, and what more work would buy."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from annotation.limits import DEFAULT_OVERLAP
from annotation.pace import assumed_seconds
from annotation.scoring.analysis import Analysis
from annotation.scoring.study import Study
from annotation.stats.crossing import VarianceComponents
from annotation.stats.estimates import Claim
from annotation.stats.power import Design, posts_needed, smallest_gap
from annotation.stats.student import ALPHA
from models_core.errors import gettext_noop

# With no pilot, kappa is 0.4, and tastes differ by this part of the spread of a label.
_ASSUMED_KAPPA, _ASSUMED_TASTE = 0.4, 0.06

_FEWEST_TELLING_POSTS = 2
_LEAST_OVERLAP = 1.1  # Below it, posts cannot be told from noise, and are given half each.

OPTIONS = {
    "as_planned": gettext_noop("As planned"),
    "more_posts": gettext_noop("Twice the posts"),
    "more_labelers": gettext_noop("Twice the labelers on each post"),
    "shared_wider": gettext_noop("The same work, shared among twice the labelers"),
}
FOR_WANTED_GAP = {
    Claim.THESE: gettext_noop("Enough posts for the wanted gap, for these labelers"),
    Claim.OTHERS: gettext_noop("Enough posts for the wanted gap, for other labelers too"),
}


class Option(NamedTuple):
    design: Design
    hours: float
    smallest_gaps: dict[Claim, float | None]


@dataclass(frozen=True)
class PowerAnalysis:
    design: Design
    comparisons: int
    seconds_a_task: float
    sources: VarianceComponents
    assumed: tuple[str, ...]
    """Those of `sources` that no pilot has measured."""
    span: float
    """The greatest gap that the measure allows."""
    wanted_gap: float | None = None

    @cached_property
    def options(self) -> dict[str, Option]:
        planned, (posts, labelers, overlap) = self.design, self.design[:3]
        designs = (
            planned,
            planned._replace(posts=2 * posts),
            planned._replace(labelers=2 * labelers, overlap=2 * overlap),
            planned._replace(labelers=2 * labelers),
        )
        return dict(zip(OPTIONS, map(self._option, designs), strict=True))

    @cached_property
    def for_wanted_gap(self) -> dict[Claim, Option]:
        """The plan with just enough posts to find the wanted gap, for each claim that can."""
        if self.wanted_gap is None:
            return {}
        needed = {
            claim: posts_needed(self.wanted_gap, self.sources, self.design, claim, self._alpha)
            for claim in Claim
        }
        return {
            claim: self._option(self.design._replace(posts=posts))
            for claim, posts in needed.items()
            if posts
        }

    def helps_more(self, claim: Claim) -> str | None:
        """Picks the better of the two options that double the hours."""
        gaps = {
            key: self.options[key].smallest_gaps[claim] for key in ("more_posts", "more_labelers")
        }
        possible = {key: gap for key, gap in gaps.items() if gap is not None}
        return min(possible, key=possible.__getitem__, default=None)

    @property
    def _alpha(self) -> float:
        return ALPHA / self.comparisons  # Holm's first and hardest step.

    def _option(self, design: Design) -> Option:
        gaps = {claim: smallest_gap(self.sources, design, claim, self._alpha) for claim in Claim}
        possible = {claim: gap if gap and gap <= self.span else None for claim, gap in gaps.items()}
        return Option(design, design.posts * design.overlap * self.seconds_a_task / 3600, possible)


def power_analysis(analysis: Analysis) -> PowerAnalysis:
    """Plans the study, with the labels so far as its pilot if they are enough."""
    study, measure, gap = analysis.study, analysis.measure, analysis.main_gap
    seed_of = analysis.choice.seed_of
    # Until labelling is over, a system with no labels yet will be compared too.
    awaited = analysis.every_system if study.about.interim or not study.answers else study.systems
    systems = len({seed_of.get(name, name) for name in awaited})
    span, spread = measure.kind.span, measure.kind.spread
    variance = 2 * spread**2 / (measure.depth or analysis.common_depth)
    taste = (spread * _ASSUMED_TASTE) ** 2
    assumed = VarianceComponents(variance * _ASSUMED_KAPPA, taste, variance * (1 - _ASSUMED_KAPPA))
    comparisons = max(1, systems * (systems - 1) // 2) * analysis.families
    design = _design(analysis)._replace(tail_posts=measure.kind.tail_posts)
    if gap:
        design = design._replace(same_labelers=gap.same_labelers, seeds=gap.estimate.seed_spreads)
    power = PowerAnalysis(
        design, comparisons, _pace(study), assumed, VarianceComponents._fields, span
    )
    if gap is None or not gap.p_values or gap.telling_posts < _FEWEST_TELLING_POSTS:
        return power
    crossing = gap.estimate.crossing
    power = replace(power, design=power.design.with_tails_of(gap))
    found = gap.estimate.sources
    unknown = ("noise",) if crossing.overlap < _LEAST_OVERLAP else ()
    # A sheet that holds part of a list is noisier, and a post has more of them than the overlap.
    parts = max(1, crossing.overlap / power.design.overlap) if not study.about.protocol else 1
    found = found._replace(noise=found.noise / parts)
    if Claim.OTHERS not in gap.p_values:
        return replace(
            power, sources=found._replace(labelers=taste), assumed=("labelers", *unknown)
        )
    design = power.design._replace(evenness=crossing.evenness)
    return replace(power, design=design, sources=found, assumed=unknown)


def _design(analysis: Analysis) -> Design:
    """Sizes the comparison of the chosen pair, which may share only some posts and labelers."""
    study, protocol, gap = analysis.study, analysis.study.about.protocol, analysis.main_gap
    shared = gap.estimate.crossing if gap else None
    tested = shared.posts if shared else 0
    if "posts" in analysis.departures and analysis.common_posts.any():
        tested = min(tested, int(analysis.common_posts.sum()))  # The study's verdict caps this one.
    if protocol and (study.about.interim or not shared):
        planned = len(study.categories) if analysis.choice.category else protocol.posts
        posts = planned * tested // len(study.posts) if shared else planned
        return Design(posts, max(protocol.invited, protocol.overlap), protocol.overlap)
    if not shared or not shared.posts:
        return Design(0 if shared else len(study.posts), DEFAULT_OVERLAP, DEFAULT_OVERLAP)
    # Where each response has labelers of its own, a post has more of them than any response.
    scores = analysis.as_labelled
    overlap = min(shared.overlap, len(scores.labels.post) / scores.lengths.sum())
    return Design(tested, shared.labelers, round(overlap))


def _pace(study: Study) -> float:
    if study.about.protocol:
        return study.about.protocol.seconds_a_task
    texts = {(label.post_id, label.response) for label in study.answers}
    items = len(texts) if study.has_texts else int(study.arrays.list_lengths().sum())
    characters = sum(len(text) for _, text in texts) + sum(map(len, study.posts.values()))
    judgments, groupings = items * len(study.ratings), items * study.grouped
    seconds = assumed_seconds(judgments=judgments, groupings=groupings, characters=characters)
    return seconds / max(1, len(study.posts))
