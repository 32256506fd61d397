"""What a study's course shows, by the names of its systems."""

from enum import StrEnum
from functools import cached_property
from itertools import combinations, zip_longest
from typing import NamedTuple, cast

import numpy as np

from annotation.scoring.course import StudyCourse, course_of
from annotation.scoring.dealt import LoggedDecision
from annotation.scoring.measures import Measure
from annotation.scoring.registry import MeasureKind, Section
from annotation.scoring.study import Study
from annotation.stats.estimates import Claim
from annotation.stats.sequential.progression import Interim
from annotation.stats.sequential.rule import Action, Ending, Goal
from models_core.errors import gettext as _

Interval = tuple[float, float]


class Status(StrEnum):
    """Where a system stands in a study with a goal."""

    WINNER = "winner"
    LEADS = "leads"
    IN_PLAY = "in_play"
    SET_ASIDE = "set_aside"
    DROPPED = "dropped"


class Bounded(NamedTuple):
    """A figure or a gap at the last look, with intervals that allow for stopping."""

    value: float | None
    intervals: dict[Claim, Interval]
    posts: int


class Findings:
    """Every figure here is in the measure's own units, and rests on the last look."""

    def __init__(self, study: Study, course: StudyCourse) -> None:
        self.study, self.course, self.rule = study, course, course.rule
        self.progression, self.ending = course.progression, course.progression.ending
        self._numbers = {name: number for number, name in enumerate(course.names)}

    @cached_property
    def measure(self) -> Measure:
        if not self.study.criterion.compares:
            return self.course.yardstick.measure
        return _lead_in_wins(self.rule.direction, self.baseline)

    @property
    def baseline(self) -> str:
        protocol = self.study.about.protocol
        has_pairs = protocol and self.study.criterion.compares
        return protocol.pairs.baseline if protocol and has_pairs and protocol.pairs else ""

    @property
    def last_look(self) -> Interim | None:
        return self.progression.looks[-1] if self.progression.looks else None

    @property
    def pick(self) -> str | None:
        """The winner, or else the system that leads."""
        return None if self.progression.pick is None else self.course.names[self.progression.pick]

    @property
    def entered(self) -> list[str]:
        """The systems that the goal is about."""
        names, is_pair = self.course.names, self.rule.goal == Goal.COMPARE
        return [names[each] for each in self.rule.named] if is_pair else list(names)

    @cached_property
    def order(self) -> list[str]:
        """The pick, then those that are not dropped, then the rest. The nearest comes first."""

        def place(name: str) -> tuple[bool, bool, float]:
            gap = self.gap(name, self.pick).value if self.pick else None
            behind = np.inf if gap is None else -self.rule.direction * round(gap, 12)
            return name != self.pick, name in self.drops, behind

        return sorted(self.entered, key=place)

    @property
    def rivals(self) -> list[str]:
        return [name for name in self.order if name != self.pick]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each two systems that have been rated together."""
        return [pair for pair in combinations(self.order, 2) if self.gap(*pair).posts]

    @cached_property
    def latest(self) -> dict[str, LoggedDecision]:
        """The last decision on each system that has any."""
        return {each.system: each for each in self.course.decisions}

    @cached_property
    def drops(self) -> dict[str, LoggedDecision]:
        """The systems that are dropped now. Head to head, one can return to meet a new leader."""
        return {name: each for name, each in self.latest.items() if each.action == Action.DROPPED}

    def status(self, name: str) -> Status:
        if name == self.pick:
            has_won = self.ending in {Ending.WINNER, Ending.DIFFERENCE}
            return Status.WINNER if has_won else Status.LEADS
        action = self.latest[name].action if name in self.latest else Action.RETURNED
        return Status.IN_PLAY if action == Action.RETURNED else Status(action)

    def figure(self, name: str) -> Bounded:
        return self._bounded(name, name)

    def gap(self, first: str, second: str) -> Bounded:
        """Gives the first's figure less the second's."""
        return Bounded(None, {}, 0) if first == second else self._bounded(first, second)

    def bounds(self, first: str, second: str, look: Interim | None = None) -> Interval | None:
        """Gives the bounds on a gap by which the study decides: at one look, or at the last."""
        if (look := look or self.last_look) is None:
            return None
        low, high = look.bounds[self._numbers[first], self._numbers[second]].tolist()
        return (low, high) if np.isfinite(low) else None

    def most_ahead(self, name: str, look: Interim | None = None) -> float | None:
        """Says by how much a system could yet be better than the pick. Below 0, it is behind."""
        ends = self.bounds(name, self.pick, look) if self.pick and name != self.pick else None
        return None if ends is None else max(self.rule.direction * end for end in ends)

    @property
    def has_bounds(self) -> bool:
        return any(self.most_ahead(name) is not None for name in self.rivals)

    @property
    def in_doubt(self) -> list[str]:
        """The systems that could yet be better than the pick by more than the margin."""
        reach = {name: self.most_ahead(name) for name in self.rivals if name not in self.drops}
        return [name for name, most in reach.items() if most is None or most >= self.rule.margin]

    def ahead(self, better: str, worse: str) -> Claim | None:
        """Gives the widest claim for which one system is shown to be better than another."""
        if not {better, worse} <= self._numbers.keys():
            return None
        pair = self._numbers[better], self._numbers[worse]
        claims = [claim for claim in Claim if self.progression.ahead[claim][pair]]
        if claims:
            return claims[-1]
        # A bound that was crossed at any look holds, whatever the posts then in flight add.
        return Claim.THESE if (better, worse) in self._beaten_when_dropped else None

    def told_apart(self, first: str, second: str) -> Claim | None:
        return self.ahead(first, second) or self.ahead(second, first)

    @cached_property
    def log_differs_at(self) -> int | None:
        """The post at which the replayed decisions first differ from the logged ones, if any."""
        order = self.study.about.order
        logged = order.aim.decisions if order and order.aim else ()
        for own, replayed in zip_longest(logged, self.course.decisions):
            # While people label, a look can be due that the site has yet to take.
            is_due = own is None and self.study.about.interim and self._is_latest(replayed)
            if own != replayed and not is_due:
                return int(min(each.posts for each in (own, replayed) if each))
        return None

    @cached_property
    def _beaten_when_dropped(self) -> set[tuple[str, str]]:
        drops = (each for each in self.course.decisions if each.action == Action.DROPPED)
        return {(each.rival, each.system) for each in drops}

    def _is_latest(self, decision: LoggedDecision) -> bool:
        return self.last_look is not None and decision.posts == self.last_look.posts

    def _bounded(self, first: str, second: str) -> Bounded:
        if self.last_look is None or not {first, second} <= self._numbers.keys():
            return Bounded(None, {}, 0)
        pair = self._numbers[first], self._numbers[second]
        value = float(self.last_look.value[pair])
        # A gap to the baseline is the system's own figure, so it cannot leave the scale.
        limits = self.rule.scale if self.baseline in (first, second) else (-np.inf, np.inf)
        intervals = self.progression.intervals.items()
        found = {claim: ends[pair].clip(*limits).tolist() for claim, ends in intervals}
        if first == second == self.baseline:
            return Bounded(None, {}, int(self.progression.posts[pair]))
        return Bounded(
            value if np.isfinite(value) else None,
            {claim: (low, high) for claim, (low, high) in found.items() if np.isfinite(low)},
            int(self.progression.posts[pair]),
        )


def findings_of(study: Study, measure: str = "") -> Findings | None:
    """Replays a whole study, once for all its views. `measure` stands in if it fixed none."""
    if measure not in study.replayed:
        course = course_of(study, measure)
        study.replayed[measure] = course and Findings(study, course)
    return cast("Findings | None", study.replayed[measure])


def _lead_in_wins(direction: int, baseline: str) -> Measure:
    """Makes the measure by which votes are followed. Unlike a strength, it needs no fit."""

    def title() -> str:
        against = _("Wins less losses against {baseline}").format(baseline=baseline)
        return against if baseline else _("Wins less losses")

    return Measure(
        MeasureKind(
            "lead",
            direction=direction,
            section=Section.VOTES,
            title=title,
            meaning=lambda: _(
                "Wins less losses is in points: 55 wins and 45 losses in 100 votes make 10."
            ),
            in_percent=True,
            digits=2,
            has_depth=False,
        )
    )
