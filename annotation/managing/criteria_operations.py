"""Changing what a campaign asks of each response."""

import json
from typing import Any

from django.utils.translation import gettext_lazy as _

from annotation.campaigns import changes
from annotation.campaigns.models import Campaign
from annotation.criteria.kinds import KINDS, Criteria, as_data, main_of
from annotation.criteria.ready_made import READY_MADE
from annotation.forms import errors_shown_on
from annotation.labelling.uploaded import has_ungrouped
from annotation.limits import MAX_CRITERIA
from annotation.managing.fields import CriteriaForm
from annotation.managing.operation import Operation
from models_core.errors import UserError


class ChangeCriteria(Operation, CriteriaForm):
    heading = _("Criteria")
    intro = _("The first is the main one. Opening the campaign freezes them.")
    back = "set-up"
    template = "criteria"

    kinds = tuple(KINDS)
    most = MAX_CRITERIA
    ready_made = tuple((name, _(title)) for name, (title, _criteria) in READY_MADE.items())

    @property
    def is_frozen(self) -> bool:
        return changes.is_frozen(self.campaign, "criteria")

    @property
    def keeps_scales(self) -> bool:
        """Whether there may be answers already, which other names or scales would not fit."""
        return self.is_frozen or not self.campaign.collects

    @property
    def was_changed_meanwhile(self) -> bool:
        """Whether `reconcile` refused it, which alone faults both the field and the form."""
        return self.has_error("criteria") and bool(self.non_field_errors())

    def current(self) -> dict[str, Any]:
        return {
            "criteria": json.dumps(as_data(self.campaign.criteria), ensure_ascii=False, indent=1)
        }

    def frozen(self) -> list[str]:
        return [name for name in self.fields if changes.is_frozen(self.campaign, name)]

    def clean(self) -> None:
        if not self.errors:
            with errors_shown_on(self):
                self.chosen_criteria()

    def read_files(self) -> None:
        self.chosen_criteria()

    def perform(self, **chosen: Any) -> None:
        if (criteria := self.chosen_criteria()) is None:
            raise UserError(_("A campaign needs at least one criterion."))
        replace_criteria(self.campaign, criteria, who=self.user.username)


def replace_criteria(campaign: Campaign, criteria: Criteria, *, who: str) -> None:
    main = main_of(criteria)
    is_fixed = campaign.grouping and not campaign.collects and main.reads_as(campaign.criterion)
    if is_fixed and (not main.has_threshold or has_ungrouped(campaign, main)):
        raise UserError(
            _(
                "Meanings were stored for the present acceptable level alone. To use that "
                "other level, upload the labels again."
            )
        )
    changes.change_criteria(campaign, criteria, who=who)
