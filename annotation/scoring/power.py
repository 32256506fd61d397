"""What a study of this size can detect, and what more work would buy."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from annotation.scoring.analysis import Analysis
from annotation.scoring.pair_plans import PairPlan
from annotation.scoring.sizing import sizing_of
from annotation.stats.crossing import VarianceComponents
from annotation.stats.estimates import MIN_POSTS, Claim
from annotation.stats.power import Design, posts_needed, smallest_gap
from annotation.stats.sequential.spreading import FULL_SHARE
from annotation.stats.student import ALPHA
from models_core.errors import gettext_noop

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
    votes: int | None = None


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
    pairs: PairPlan | None = None
    """Which pairs are voted on, if the criterion is a preference."""
    spread_from: int = 0
    """If most posts have one labeler, the overlap of the few others."""

    @cached_property
    def as_planned(self) -> Option:
        return self._option(self.design)

    @cached_property
    def other_designs(self) -> dict[PairPlan, "PowerAnalysis"]:
        """The same plan with each other choice of pairs."""
        if (own := self.pairs) is None:
            return {}
        return {
            other: replace(
                self,
                pairs=other,
                seconds_a_task=self.seconds_a_task * other.pairs / own.pairs,
                sources=self.sources._replace(
                    posts=self.sources.posts * other.between_posts / own.between_posts,
                    noise=self.sources.noise * other.noise / own.noise,
                ),
            )
            for other in own.alternatives
        }

    @cached_property
    def options(self) -> dict[str, Option]:
        planned, (posts, labelers, overlap) = self.design, self.design[:3]
        designs = (
            planned._replace(posts=2 * posts),
            planned._replace(labelers=2 * labelers, overlap=2 * overlap),
            planned._replace(labelers=2 * labelers),
        )
        return dict(zip(OPTIONS, [self.as_planned, *map(self._option, designs)], strict=True))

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
        tasks: float = design.posts * design.overlap
        if self.spread_from and design.overlap == 1:
            tasks *= 1 + FULL_SHARE * (self.spread_from - 1)
        votes = round(tasks * self.pairs.pairs) if self.pairs else None
        return Option(design, tasks * self.seconds_a_task / 3600, possible, votes)


def power_analysis(analysis: Analysis) -> PowerAnalysis:
    """Plans the study, with the labels so far as its pilot if they are enough."""
    study, kind, gap = analysis.study, analysis.measure.kind, analysis.pilot
    seed_of = analysis.choice.seed_of
    # Until labelling is over, a system with no labels yet will be compared too.
    awaited = analysis.every_system if study.about.interim or not study.answers else study.systems
    systems = len({seed_of.get(name, name) for name in awaited})
    sizing = sizing_of(analysis, systems)
    comparisons = max(1, systems * (systems - 1) // 2) * analysis.families
    design, assumed = sizing.design._replace(tail_posts=kind.tail_posts), sizing.assumed
    if gap:
        design = design._replace(same_labelers=gap.same_labelers, seeds=gap.estimate.seed_spreads)
    seconds = study.about.protocol.seconds_a_task if study.about.protocol else sizing.pace
    if spread_from := study.about.spread_from:
        design = design._replace(overlap=1)
    power = PowerAnalysis(
        design,
        comparisons,
        seconds,
        assumed,
        assumed._fields,
        kind.span,
        pairs=sizing.pairs,
        spread_from=spread_from,
    )
    if gap is None or not gap.p_values or gap.telling_posts < _FEWEST_TELLING_POSTS:
        return power
    crossing, found = gap.estimate.crossing, sizing.measured_by(gap)
    power = replace(power, design=power.design.with_tails_of(gap))
    # Spreading has little overlap on average, but it can have enough posts with the full overlap.
    is_parted = crossing.posts * (crossing.overlap - 1) >= MIN_POSTS * max(1, spread_from - 1)
    is_parted = is_parted if spread_from else crossing.overlap >= _LEAST_OVERLAP
    unknown = () if is_parted else ("noise",)
    if Claim.OTHERS not in gap.p_values:
        found = found._replace(labelers=assumed.labelers)
        return replace(power, sources=found, assumed=("labelers", *unknown))
    design = power.design._replace(evenness=crossing.evenness)
    return replace(power, design=design, sources=found, assumed=unknown)
