from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.campaigns.creation import Plan
from annotation.campaigns.fills import TrainedSystem
from annotation.campaigns.limits import MAX_LEASE_MINUTES, MAX_NEW_LABELERS, MAX_OVERLAP
from annotation.campaigns.models import Role
from annotation.forms import UserFileField
from annotation.scale import DEFAULT_LEVELS, Scale
from annotation.trained.models import TrainedModel
from models_core.catalogue import MAX_BEAM


class CampaignForm(forms.Form):
    slug = forms.CharField(label=_("Short name"), help_text=_("Letters, digits, - and _."))
    title = forms.CharField(label=_("Title"), required=False, help_text=_("Labelers see it."))
    posts = UserFileField(
        label=_("Posts"),
        required=False,
        help_text=_(
            "A post a line, or a table with a post column. Not needed with a responses file."
        ),
    )
    trained = forms.MultipleChoiceField(
        label=_("Trained systems"), required=False, widget=forms.CheckboxSelectMultiple
    )
    responses = UserFileField(
        label=_("Your own responses"),
        required=False,
        help_text=_("A table with the columns post, system, response and, if you like, rank."),
    )
    overlap = forms.IntegerField(
        label=_("Labelers for each post"), min_value=1, max_value=MAX_OVERLAP, initial=Plan.overlap
    )
    labelers = forms.IntegerField(
        label=_("Invite links"), min_value=0, max_value=MAX_NEW_LABELERS, initial=Plan.labelers
    )
    grouping = forms.BooleanField(
        label=_("Group acceptable responses by meaning, to measure diversity"),
        required=False,
        initial=True,
    )
    levels = forms.CharField(
        label=_("Scale"), initial=DEFAULT_LEVELS, help_text=_("Worst first, with commas.")
    )
    acceptable_from = forms.CharField(label=_("Lowest acceptable level"), initial="Normal")
    guidelines = forms.CharField(
        label=_("Further guidelines for labelers"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    lease_minutes = forms.IntegerField(
        label=_("Minutes before an idle labeler's post can go to another"),
        min_value=1,
        max_value=MAX_LEASE_MINUTES,
        initial=Plan.lease_minutes,
    )
    beam = forms.IntegerField(
        label=_("Beam size"), min_value=1, max_value=MAX_BEAM, initial=Plan.beam
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["trained"].choices = [  # type: ignore[attr-defined]
            (f"{model.name}:{kind}", f"{kind} · {model.name}")
            for model in TrainedModel.objects.filter(ready=True).order_by("pk")
            for kind in model.served_systems
        ]

    def plan(self) -> Plan:
        chosen = dict(self.cleaned_data)
        chosen["scale"] = Scale.parse(chosen.pop("levels"), chosen.pop("acceptable_from"))
        chosen["trained"] = [TrainedSystem.named(name) for name in chosen["trained"]]
        return Plan(**chosen, open_when_ready=False)


class LabelersForm(forms.Form):
    count = forms.IntegerField(
        label=_("How many"), min_value=1, max_value=MAX_NEW_LABELERS, initial=1
    )


class MemberForm(forms.Form):
    name = forms.CharField(label=_("User name"))
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
