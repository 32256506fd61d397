"""The course of a study that may stop early. Dealing, the dashboard and `score` all read it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotation.criteria.base import Rating
from annotation.scoring.dealt import MET, Aim, DealingOrder, LoggedDecision
from annotation.scoring.measures import Measure
from annotation.scoring.scales import scale_of
from annotation.scoring.study import Study
from annotation.stats.labels import Integers
from annotation.stats.sequential.evidence import Evidence
from annotation.stats.sequential.progression import Progression, follow
from annotation.stats.sequential.rule import VOTE_SCALE, Goal, StoppingRule
from models_core.errors import UserError
from models_core.errors import gettext as _

_USUAL_MARGIN = 0.05  # Of the scale: about a tenth of the deviation of a label.


class Yardstick(NamedTuple):
    """A measure as the stopping rule reads it."""

    measure: Measure
    scale: tuple[float, float]
    factor: int
    """From the rule's units to those that people read and type: 100 for shares and votes."""

    @classmethod
    def of(cls, key: str, criterion: Rating, *, grouped: bool) -> "Yardstick":
        """Reads a measure's key, or takes the usual one. It must be a mean of single answers."""
        measure = (
            Measure.parse(key, criterion, grouped=grouped) if key else Measure.usual(criterion)
        )
        if criterion.compares:
            return cls(measure, VOTE_SCALE, 100)
        if measure.kind.worth is None:
            every = Measure.every(criterion, grouped=grouped)
            cause = _(
                "A study cannot stop early on {measure}, which is not a mean of single answers. "
                "Choose one of these as the main measure: {known}."
            )
            known = ", ".join(each.key for each in every if each.kind.worth)
            raise UserError(cause.format(measure=measure.key, known=known))
        scale = (0.0, 1.0) if measure.in_percent else scale_of(criterion).bounds
        return cls(measure, scale, measure.factor)

    @property
    def widest_gap(self) -> float:
        """The greatest gap that two systems can have, as people read it."""
        return 100 if self.factor == 100 else self.scale[1] - self.scale[0]

    @property
    def usual_margin(self) -> float:
        return float(f"{_USUAL_MARGIN * (self.scale[1] - self.scale[0]) * self.factor:.3g}")


@dataclass(frozen=True)
class StudyCourse:
    progression: Progression
    rule: StoppingRule
    names: list[str]
    """The systems as `progression` numbers them. Seeds of one system are one."""
    yardstick: Yardstick
    order: DealingOrder
    judgments: Integers
    """How many counted judgments each post took, in the order of dealing."""

    @property
    def is_met(self) -> bool:
        return self.progression.ending in MET

    @property
    def decisions(self) -> tuple[LoggedDecision, ...]:
        names = self.names
        return tuple(
            LoggedDecision(posts, judgments, names[system], action, names[rival])
            for posts, judgments, system, action, rival in self.progression.decisions
        )


def course_of(study: Study, measure: str = "") -> StudyCourse | None:
    """Replay a whole study under its own settings. `measure` stands in if it fixed none.

    There is no course if the order of its posts is unknown, if it has fewer than two systems, or
    if the rule cannot follow its measure.
    """
    about = study.about
    if not (order := about.order) or not about.protocol:
        return None
    aim = order.aim or Aim()
    groups = {name: about.seed_of.get(name, name) for name in study.every_system}
    names = list(dict.fromkeys(groups.values()))
    turns = {post: turn for turn, post in enumerate(order.posts)}
    # An uploaded archive's seeds can be grouped anew, and its study.json can have been edited.
    fits = turns.keys() >= study.posts.keys() and groups.keys() >= set(study.systems)
    is_named = len(set(aim.named).intersection(names)) == len(aim.named) == 2
    if len(names) < 2 or not fits or (aim.goal == Goal.COMPARE and not is_named):
        return None
    key = aim.measure or (about.plan.measure if about.plan else "") or measure
    try:
        yardstick = Yardstick.of(key, study.criterion, grouped=study.grouped)
    except UserError:
        return None

    pairs = about.protocol.pairs
    baseline = groups.get(pairs.baseline) if pairs else None
    rule = StoppingRule(
        systems=len(names),
        scale=yardstick.scale,
        goal=aim.goal,
        margin=aim.margin / yardstick.factor,
        budget=aim.budget,
        named=(names.index(aim.named[0]), names.index(aim.named[1])) if is_named else (0, 1),
        team=max(1, about.protocol.overlap),
        direction=yardstick.measure.direction,
        head_to_head=study.criterion.compares and baseline is None,
    )
    place = np.array([turns[post] for post in study.posts], np.int64)
    number = np.array([names.index(groups[name]) for name in study.systems], np.int64)
    if study.criterion.compares:
        votes = study.votes
        votes = replace(votes, first=number[votes.first], second=number[votes.second])
        reference = None if baseline is None else names.index(baseline)
        evidence = Evidence.of_votes(votes, place, len(names), reference)
    else:
        evidence = _rated(study, yardstick.measure, place, number, len(names))
    settled = min(max(order.settled, 0), len(order.posts))
    progression = follow(evidence, rule, settled, last=order.is_final)
    judgments = np.pad(evidence.judgments, (0, len(order.posts) - len(evidence.judgments)))
    return StudyCourse(progression, rule, names, yardstick, order, judgments)


def _rated(
    study: Study, measure: Measure, place: Integers, number: Integers, systems: int
) -> Evidence:
    """Read the ratings within the measure's depth. Deeper ones cost judgments all the same."""
    assert measure.kind.worth
    labels = study.arrays
    value = labels.value.copy()
    value[labels.applies] = measure.kind.worth(value[labels.applies])
    value[labels.rank > (measure.depth or np.inf)] = np.nan
    return Evidence.of_labels(
        replace(labels, system=number[labels.system], value=value), place, systems
    )
