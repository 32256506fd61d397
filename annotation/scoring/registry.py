"""Every human measure. One entry says all that the figures, tables and sentences need of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any

from annotation.criteria.base import Rating
from annotation.scoring.scales import Band, Scale, scale_of
from annotation.stats.estimates import TAIL_POSTS
from annotation.stats.graded import level_gains
from annotation.stats.quality import Worth, by_level
from annotation.stats.scores import Scores, Statistic
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

NO_WHOLE_LIST = gettext_noop("No labeler rated a whole list of this system.")
NO_MEANINGS = gettext_noop("No fully labelled post has an acceptable response.")
NO_SPREAD = gettext_noop("No labeler of this system gave answers that vary.")
NO_STRENGTH = gettext_noop("The votes give the system no finite strength.")
NOT_THAT_DEEP = gettext_noop("The system has no labelled response at this rank.")


class Section(Enum):
    """Where tables and the JSON put a measure."""

    ACCEPTABLE = auto()
    LEVELS = auto()
    MEANS = auto()
    DIVERSITY = auto()
    GRADED = auto()
    VOTES = auto()


@dataclass(frozen=True, kw_only=True, eq=False)
class MeasureKind(Statistic):
    """A measure at no particular depth. Its words are functions, as each reader has a language."""

    section: Section
    title: Callable[[], str]
    meaning: Callable[[], str]
    symbol: str = ""
    """Its heading in its section of a table, if that is not its title."""
    title_at_depth: str = "{title}@{k}"
    in_percent: bool = False
    digits: int = 4
    span: float = 1
    """The greatest gap that two systems can have."""
    spread: float = 0.5
    """The standard deviation of one label that power assumes until there is a pilot."""
    is_standardised: bool = False
    """Whether it sets each answer against its labeler's others."""
    has_depth: bool = True
    """If not, it judges the order of a whole list."""
    needs_pool: bool = False
    """Whether only the systems of the recall pool have it."""
    undefined: str = NOT_THAT_DEEP
    """Why a system that has labels may lack it."""
    worth: Worth | None = None
    """What each answer counts for, if the measure is the mean of that."""


@lru_cache(maxsize=256)
def kinds_of(criterion: Rating, *, grouped: bool) -> tuple[MeasureKind, ...]:
    """Lists the measures that a criterion has."""
    if criterion.compares:
        return tuple(_of_votes(-1 if criterion.lower_is_better else 1))
    scale = scale_of(criterion)
    applying = {
        _acceptable: criterion.has_threshold,
        _level_shares: bool(scale.levels),
        _mean: True,
        _z: scale.is_continuous,
        _diversity: criterion.has_threshold and grouped,
        _graded: criterion.has_threshold,
    }
    return tuple(kind for make, applies in applying.items() if applies for kind in make(scale))


def gains_of(scale: Scale) -> tuple[float, ...]:
    """Gives what each level gains in the graded measures."""
    return level_gains(scale.worst_first, sum(scale.acceptable))


def share_of_band(band: Band) -> MeasureKind:
    """Makes the share of answers in a band of a slider, which only a chart shows."""
    return MeasureKind(
        f"band:{band.low}",
        partial(Scores.mean, worth=band.holds),
        section=Section.LEVELS,
        title=partial(str, band.name),
        meaning=str,
        in_percent=True,
    )


def _mean_of(key: str, worth: Worth, **more: Any) -> MeasureKind:
    return MeasureKind(key, partial(Scores.mean, worth=worth), worth=worth, **more)


def _acceptable(scale: Scale) -> Iterator[MeasureKind]:
    yield _mean_of(
        "acceptable",
        by_level(scale.acceptable),
        section=Section.ACCEPTABLE,
        title=lambda: _("Acceptable"),
        meaning=lambda: _(
            "The percentage of responses that were rated {lowest} or better. Every label counts; "
            "there is no majority vote."
        ).format(lowest=scale.acceptable_from),
        in_percent=True,
        digits=2,
    )


def _level_shares(scale: Scale) -> Iterator[MeasureKind]:
    def share(place: int, name: str) -> MeasureKind:
        if scale.criterion.has_threshold:
            is_bad = not scale.acceptable[place]
        else:
            is_bad = 2 * scale.worst_first.index(place) < len(scale.levels) - 1
        is_word = any(map(str.isalpha, name))  # "1@1" would say nothing.
        return _mean_of(
            f"level:{name}",
            lambda values: 1.0 * (values == place),
            direction=-1 if is_bad else 1,
            section=Section.LEVELS,
            title=lambda: name if is_word else _("Share of level {level}").format(level=name),
            meaning=lambda: _("The percentage of responses that were rated {level}.").format(
                level=name
            ),
            symbol=name,
            title_at_depth="{title}@{k}" if is_word else "{title} (k = {k})",
            in_percent=True,
            digits=2,
        )

    return (share(*each) for each in enumerate(scale.levels))


def _mean(scale: Scale) -> Iterator[MeasureKind]:
    def meaning() -> str:
        low, high = scale.ends
        if scale.is_continuous:
            said = _("The mean answer, from {low:g} for the worst to {high:g} for the best.")
        else:
            said = _("The mean level, from {low:g} for the worst to {high:g} for the best.")
        return said.format(low=low, high=high)

    span = scale.bounds[1] - scale.bounds[0]
    yield _mean_of(
        "mean",
        scale.numbers,
        bounds=lambda _scores: scale.bounds,
        direction=scale.direction,
        section=Section.MEANS,
        title=lambda: _("Mean"),
        meaning=meaning,
        tail_posts=TAIL_POSTS * scale.is_continuous,
        digits=scale.digits,
        span=span,
        spread=span / (4 if scale.is_continuous else 2),
    )


def _z(scale: Scale) -> Iterator[MeasureKind]:
    yield MeasureKind(
        "z",
        lambda scores, system: scores.z.mean(system),
        bounds=lambda scores: scores.z.bounds,
        direction=scale.direction,
        section=Section.MEANS,
        title=lambda: _("Mean z"),
        meaning=lambda: _(
            "The mean answer, once each labeler’s answers are standardised by their own mean and "
            "standard deviation."
        ),
        digits=3,
        tail_posts=TAIL_POSTS,
        span=6,
        spread=1,
        is_standardised=True,
        undefined=NO_SPREAD,
    )


def _diversity(_scale: Scale) -> Iterator[MeasureKind]:
    entry = partial(MeasureKind, section=Section.DIVERSITY, undefined=NO_MEANINGS)
    yield entry(
        "precision",
        partial(Scores.diversity, name="precision"),
        title=lambda: _("Diversity P"),
        meaning=lambda: _("Precision: distinct acceptable meanings for each response given."),
        symbol="P",
        undefined=NO_WHOLE_LIST,
    )
    yield entry(
        "recall",
        partial(Scores.diversity, name="recall"),
        title=lambda: _("Diversity R"),
        meaning=lambda: _(
            "Recall: the system's share of the distinct acceptable meanings that the pooled "
            "systems gave between them."
        ),
        symbol="R",
        needs_pool=True,
    )
    yield entry(
        "f1",
        partial(Scores.diversity, name="f1"),
        title=lambda: _("Diversity F1"),
        meaning=lambda: _("The harmonic mean of diversity precision and recall."),
        symbol="F1",
        needs_pool=True,
    )


def _graded(scale: Scale) -> Iterator[MeasureKind]:
    for key, title in {"ng_at_1": "nG@1", "p_plus": "P+", "nerr_at_10": "nERR@10"}.items():
        yield MeasureKind(
            key,
            partial(Scores.graded, name=key, gains=gains_of(scale)),
            section=Section.GRADED,
            title=partial(str, title),
            meaning=lambda: _("How near the list is to the best order of the pool."),
            has_depth=False,
            undefined=NO_MEANINGS,
        )


def _of_votes(direction: int) -> Iterator[MeasureKind]:
    entry = partial(
        MeasureKind,
        section=Section.VOTES,
        direction=direction,
        has_depth=False,
        undefined=NO_STRENGTH,
    )
    yield entry(
        "strength",
        title=lambda: _("Strength"),
        meaning=lambda: _(
            "The Bradley-Terry strength, in natural logs with a mean of 0. A tie is half a win for "
            "each side."
        ),
        digits=3,
        span=10,
        spread=2,
    )
    yield entry(
        "win_rate",
        title=lambda: _("Win rate"),
        meaning=lambda: _("The fitted chance of beating another system that is picked at random."),
        in_percent=True,
        digits=2,
    )
