"""How large a study is for the pair that is compared, and how widely its answers spread."""

from abc import ABC, abstractmethod
from functools import cached_property

from annotation.limits import DEFAULT_OVERLAP
from annotation.pace import assumed_seconds
from annotation.scoring.analysis import Analysis
from annotation.scoring.pair_plans import PairPlan
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.bradley_terry import WIN_RATE
from annotation.stats.crossing import VarianceComponents
from annotation.stats.gaps import Gap
from annotation.stats.labels import combinations
from annotation.stats.power import Design

# With no pilot, kappa is 0.4, and tastes differ by this part of the spread of a label.
_ASSUMED_KAPPA, _ASSUMED_TASTE = 0.4, 0.06


class Sizing(ABC):
    """What a power analysis needs to know of ratings, or of votes."""

    pairs: PairPlan | None = None

    @property
    @abstractmethod
    def design(self) -> Design: ...

    @property
    @abstractmethod
    def assumed(self) -> VarianceComponents:
        """The variances to plan with until there is a pilot."""

    @property
    @abstractmethod
    def pace(self) -> float:
        """A guess at the seconds that a post takes, for labels that were collected elsewhere."""

    @abstractmethod
    def measured_by(self, pilot: Gap) -> VarianceComponents:
        """Gives the pilot's variances, for a sheet of `design`."""


class RatingSizing(Sizing):
    def __init__(self, analysis: RatingAnalysis) -> None:
        self._analysis, self._study = analysis, analysis.study

    @cached_property
    def design(self) -> Design:
        """The size of the chosen pair's comparison, which may have only some posts and labelers."""
        analysis, study, gap = self._analysis, self._study, self._analysis.main_gap
        shared, protocol = gap.estimate.crossing if gap else None, study.about.protocol
        tested = shared.posts if shared else 0
        if "posts" in analysis.departures and analysis.common_posts.any():
            # The study's verdict caps this one.
            tested = min(tested, int(analysis.common_posts.sum()))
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

    @property
    def assumed(self) -> VarianceComponents:
        kind, depth = self._analysis.measure
        variance = 2 * kind.spread**2 / (depth or self._analysis.common_depth)
        taste = (kind.spread * _ASSUMED_TASTE) ** 2
        return VarianceComponents(variance * _ASSUMED_KAPPA, taste, variance * (1 - _ASSUMED_KAPPA))

    @property
    def pace(self) -> float:
        study = self._study
        texts = {(label.post_id, label.response) for label in study.answers}
        items = len(texts) if study.has_texts else int(study.arrays.list_lengths().sum())
        characters = sum(len(text) for _, text in texts) + sum(map(len, study.posts.values()))
        judgments, groupings = items * len(study.ratings), items * study.grouped
        seconds = assumed_seconds(judgments=judgments, groupings=groupings, characters=characters)
        return seconds / max(1, len(study.posts))

    def measured_by(self, pilot: Gap) -> VarianceComponents:
        found, overlap = pilot.estimate.sources, pilot.estimate.crossing.overlap
        # A sheet that holds part of a list is noisier, and a post has more than the overlap.
        parts = 1 if self._study.about.protocol else max(1, overlap / self.design.overlap)
        return found._replace(noise=found.noise / parts)


class VoteSizing(Sizing):
    """The fit draws on every vote, so the sizes are those of the whole study."""

    pairs: PairPlan

    def __init__(self, analysis: VoteAnalysis, systems: int) -> None:
        self._analysis, self._study = analysis, analysis.study
        self._sheets = len(combinations(analysis.study.votes.post, analysis.study.votes.labeler)[1])
        self.pairs = PairPlan.of(analysis, systems, self._sheets)

    @cached_property
    def design(self) -> Design:
        study, protocol = self._study, self._study.about.protocol
        if protocol and (study.about.interim or not study.answers):
            posts = len(study.categories) if self._analysis.choice.category else protocol.posts
            return Design(posts, max(protocol.invited, protocol.overlap), protocol.overlap)
        if not study.answers:
            return Design(0, DEFAULT_OVERLAP, DEFAULT_OVERLAP)
        return Design(len(study.posts), len(study.labelers), round(self._sheets / len(study.posts)))

    @property
    def assumed(self) -> VarianceComponents:
        kind, pairs = self._analysis.measure.kind, self.pairs
        # A system that gains takes from the win rates of its rivals too.
        spread = kind.spread * (pairs.systems / (pairs.systems - 1) if kind.key == WIN_RATE else 1)
        return VarianceComponents(
            spread**2 * _ASSUMED_KAPPA * pairs.between_posts,
            (spread * _ASSUMED_TASTE) ** 2,
            spread**2 * (1 - _ASSUMED_KAPPA) * pairs.noise,
        )

    @property
    def pace(self) -> float:
        study, answers = self._study, self._study.answers
        texts = sum(len(each.response) + len(each.rival.response) for each in answers if each.rival)
        judgments = len(answers) * len(study.ratings)
        voting = assumed_seconds(judgments=judgments, groupings=0, characters=texts)
        posts = sum(map(len, study.posts.values()))
        reading = assumed_seconds(judgments=0, groupings=0, characters=posts)
        return voting / max(1, self._sheets) + reading / max(1, len(study.posts))

    def measured_by(self, pilot: Gap) -> VarianceComponents:
        """Scales the pilot's variances, as its two systems may have votes on only some posts."""
        found, crossing, study = pilot.estimate.sources, pilot.estimate.crossing, self._study
        sheets = self._sheets if study.about.protocol else len(study.posts) * self.design.overlap
        return found._replace(
            posts=found.posts * len(study.posts) / crossing.posts,
            noise=found.noise * sheets / (crossing.posts * crossing.overlap),
        )


def sizing_of(analysis: Analysis, systems: int) -> Sizing:
    """`systems` is how many will be compared, labelled yet or not."""
    if isinstance(analysis, VoteAnalysis):
        return VoteSizing(analysis, systems)
    assert isinstance(analysis, RatingAnalysis)
    return RatingSizing(analysis)
