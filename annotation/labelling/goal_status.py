"""How a steered campaign stands, for its admins. It names no system, as an admin may label too."""

from dataclasses import dataclass

from django.db.models import Sum
from django.utils.translation import gettext as _

from annotation.campaigns.models import Campaign, Stage
from annotation.labelling import seats, steering
from annotation.labelling.models import Task
from annotation.stats.sequential.rule import Ending


@dataclass(frozen=True)
class GoalStatus:
    ending: str | None
    is_met: bool
    may_go_on: bool
    sentence: str
    judgments: int
    """Those of the main criterion that were dealt, as the budget counts them."""
    hours_spent: float


def goal_status(campaign: Campaign) -> GoalStatus | None:
    if not campaign.is_steered or campaign.stage == Stage.DRAFT:
        return None
    pursuit = steering.pursuit_of(campaign)
    real = Task.objects.filter(labeler__campaign=campaign, assignment__isnull=False)
    hours = real.aggregate(seconds=Sum("active_seconds", default=0.0))["seconds"] / 3600
    is_stopped = steering.is_stopped(campaign, pursuit)
    return GoalStatus(
        ending=pursuit.ending or None,
        is_met=pursuit.is_met,
        may_go_on=is_stopped and campaign.posts.filter(free_seats__gt=0).exists(),
        sentence=" ".join(filter(None, (_standing(campaign), _outlook(campaign)))),
        judgments=steering.judgments_dealt(campaign, pursuit),
        hours_spent=hours,
    )


def _standing(campaign: Campaign) -> str:
    pursuit = steering.pursuit_of(campaign)
    if not campaign.has_goal:
        return ""
    met = {
        Ending.WINNER: _("The goal is met: no system beats the leader by more than the margin."),
        Ending.DIFFERENCE: _("The goal is met: one of the two systems is better."),
        Ending.TIE: _("The goal is met: the two systems differ by less than the margin."),
    }
    return met[Ending(pursuit.ending)] if pursuit.is_met else _("The goal is not met so far.")


def _outlook(campaign: Campaign) -> str:
    pursuit = steering.pursuit_of(campaign)
    if campaign.stage == Stage.CLOSED:
        return ""
    if steering.is_stopped(campaign, pursuit):
        return _("No new post is dealt, and open tasks can be finished.")
    if steering.is_budget_dealt(campaign, pursuit):
        return _("The budget is spent, so no new post is dealt. Raise it to go on.")
    if campaign.goes_on:
        return _("An admin chose to go on, so every system is dealt.")
    if pursuit.ending == Ending.POSTS:
        return _("The posts have run out. Add more to go on.") if campaign.has_goal else ""
    invited = campaign.labelers.filter(seats.able(campaign))
    if waiting := [each.name for each in invited if steering.is_far_ahead(each)]:
        cause = _(
            "These labelers are far ahead, and wait for the others to catch up: {names}. If "
            "someone has left or is not coming, invite another labeler in their place."
        )
        return cause.format(names=", ".join(waiting))
    return ""
