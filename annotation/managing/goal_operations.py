"""Operations on a campaign's goal."""

from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from annotation.campaigns import changes
from annotation.campaigns.goals import goal_fault
from annotation.campaigns.lifecycle import lock
from annotation.campaigns.settings import GOAL_SETTINGS
from annotation.labelling.steering import look_if_due
from annotation.managing.fields import GoalForm
from annotation.managing.operation import Operation
from annotation.managing.set_up_operations import MainComparison
from annotation.scoring.choice import Skipped
from models_core.errors import UserError


class SetGoal(MainComparison, GoalForm):  # type: ignore[misc]
    heading = _("Goal")
    intro = _(
        "A study with a goal stops as soon as its labels settle it. Opening the campaign fixes all "
        "of this, but the budget can still be raised."
    )
    for_labelling = True
    field_order = ("goal", "first", "second", "measure", "k", *GOAL_SETTINGS[1:])

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["first"].help_text = _("Name two systems to settle a comparison.")
        self.fields["posts"].widget = forms.HiddenInput()

    def current(self) -> dict[str, Any]:
        own = {name: getattr(self.campaign, name) for name in GOAL_SETTINGS}
        return {"posts": Skipped.COMMON.value} | super().current() | own

    def frozen(self) -> list[str]:
        own = [name for name in GOAL_SETTINGS if changes.is_frozen(self.campaign, name)]
        return super().frozen() + own

    @transaction.atomic
    def perform(self, **chosen: Any) -> None:
        settings = {name: chosen.pop(name) for name in GOAL_SETTINGS}
        changes.change_goal(self.campaign, who=self.user.username, **settings)
        super().perform(**chosen)

    def check_together(self) -> None:
        if fault := goal_fault(lock(self.campaign)):
            raise UserError(fault)


class GoOn(Operation):
    heading = button = _("Go on labelling")
    intro = _(
        "Every system is dealt on the remaining posts, as far as the budget allows. The verdict "
        "stays the one on which the study stopped."
    )
    for_labelling = True

    def perform(self, **chosen: Any) -> None:
        look_if_due(self.campaign)
        changes.go_on(self.campaign, who=self.user.username)
