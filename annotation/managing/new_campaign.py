from dataclasses import replace
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.campaigns.creation import CampaignPlan, check_plan, create_campaign, preview_files
from annotation.campaigns.protocol import as_in_paper
from annotation.campaigns.settings import SETTINGS
from annotation.forms import errors_shown_on
from annotation.limits import MAX_NEW_LABELERS
from annotation.managing.fields import (
    CriteriaForm,
    GoalForm,
    ScaleForm,
    SettingsForm,
    Sources,
    check_set_or_file,
    ready_made_menu,
)


class NewCampaign(Sources, CriteriaForm, ScaleForm, SettingsForm, GoalForm):  # type: ignore[misc]
    checks_a_task = repeats_a_task = None  # They are set beside the checks, later.
    slug = forms.CharField(label=_("Short name"), help_text=_("Letters, digits, - and _."))
    sample = forms.IntegerField(
        label=_("Use a random sample of this many posts"),
        help_text=_("Leave it empty for all. With a sample, the posts file can be a whole corpus."),
        min_value=1,
        required=False,
    )
    seed = forms.IntegerField(
        label=_("Seed of the sample, and of the order of posts"),
        required=False,
        initial=CampaignPlan.seed,
    )
    labelers = forms.IntegerField(
        label=_("Invite links"),
        min_value=0,
        max_value=MAX_NEW_LABELERS,
        initial=CampaignPlan.labelers,
    )
    paper_protocol = forms.BooleanField(label=_("The paper's protocol"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["criteria"].widget = ready_made_menu(_("One question, on the scale above"))

    @property
    def shows_goal(self) -> bool:
        """Whether the goal's fields are unfolded, as one of them was filled in."""
        return self.is_bound and any(
            self[name].value() not in (None, "", SETTINGS[name].default)
            for name in GoalForm.base_fields
        )

    def clean(self) -> None:
        if not self.errors:
            with errors_shown_on(self):
                check_set_or_file(self.cleaned_data)
                plan = self._plan()
                if self.cleaned_data["criteria_file"] and not self.chosen_criteria():
                    # Whether the criteria have pairs is known once a worker has read their file.
                    plan = replace(plan, baseline="", pairs_a_post=None)
                check_plan(plan)

    def read_files(self) -> None:
        preview_files(self._plan())

    def store(self) -> str:
        return reverse("campaign", args=[create_campaign(self._plan()).slug])

    def _plan(self) -> CampaignPlan:
        chosen = dict(self.cleaned_data)
        chosen["criteria"] = self.chosen_criteria() or CampaignPlan.criteria
        for name in ("criteria_file", *ScaleForm.base_fields):
            del chosen[name]
        chosen["seed"] = chosen["seed"] or CampaignPlan.seed
        follows_paper = chosen.pop("paper_protocol")
        plan = CampaignPlan(**chosen, open_when_ready=False)
        return as_in_paper(plan) if follows_paper else plan
