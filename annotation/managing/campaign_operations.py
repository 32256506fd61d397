"""Operations on a campaign's stage and contents."""

from contextlib import suppress
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from annotation.campaigns import lifecycle
from annotation.campaigns.additions import add_to_campaign, discard_additions
from annotation.campaigns.models import Stage
from annotation.campaigns.new_rows import plan_addition
from annotation.campaigns.queries import usual_depth
from annotation.labelling import deletion, release, topups
from annotation.limits import MAX_RANK
from annotation.managing.fields import Sources
from annotation.managing.operation import Operation
from annotation.trained.trials import cancel_with_trial, retry_with_trial
from models_core.errors import UserError


class Move(Operation):
    heading = _("Open, pause or close the campaign")

    stage = forms.ChoiceField(
        label=_("Stage"),
        choices=[(each.value, each.label) for each in (Stage.OPEN, Stage.PAUSED, Stage.CLOSED)],
    )
    accept_findings = forms.BooleanField(
        label=_("Let labelers meet what the checks found. The methods paragraph will say so."),
        required=False,
    )

    def perform(self, **chosen: Any) -> None:
        who, accepting = self.user.username, chosen["accept_findings"]
        if self.campaign.stage == Stage.DRAFT and chosen["stage"] == Stage.OPEN:
            with suppress(release.NothingWaitsError):  # Another request has just opened it.
                release.deal(self.campaign, who=who, accepting=accepting)
        else:
            lifecycle.move_to(self.campaign, chosen["stage"], who=who)


class Delete(Operation):
    heading = button = _("Delete campaign")
    intro = _("This deletes its posts, responses, labels and invite links, and cannot be undone.")
    dangerous = True

    name = forms.CharField(label=_("Short name"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if labels := deletion.count_labels(self.campaign):
            warning = _("Labels that will be lost: %(labels)d. Type %(name)s to confirm.")
            self.fields["name"].help_text = warning % {"labels": labels, "name": self.campaign.slug}
        else:
            self.fields["name"].widget = forms.HiddenInput()

    def perform(self, **chosen: Any) -> None:
        deletion.delete_campaign(self.campaign, typed_name=chosen["name"])


class TopUps(Operation):
    heading = _("Who rates what was added")
    intro = _(
        "A post that gains a text goes whole to labelers who have not seen it, and their labels "
        "replace the earlier ones. A top-up takes less work, but a labeler who remembers the post "
        "can tell which texts are new."
    )
    for_labelling = True

    top_up = forms.BooleanField(
        label=_(
            "Top up: the earlier labelers rate only the new texts. This is not blind, and the "
            "methods paragraph will say so."
        ),
        required=False,
    )

    def current(self) -> dict[str, Any]:
        return {"top_up": self.campaign.top_ups}

    def perform(self, **chosen: Any) -> None:
        topups.allow_top_ups(self.campaign, chosen["top_up"], who=self.user.username)


class Add(Operation, Sources):
    heading = _("Add posts or systems")
    intro = _(
        "So that the study stays blind, a post that gains a text goes whole to labelers who have "
        "not seen it. An open campaign deals what is added at once, unless the checks find a "
        "threat to blindness or garbled text."
    )
    button = _("Add")
    back, for_labelling = "review", True

    beyond_sample = forms.BooleanField(
        label=_("Go beyond the sample: add all the posts of the responses file"), required=False
    )
    top_up = TopUps.base_fields["top_up"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        is_dealt = self.campaign.stage != Stage.DRAFT
        for name, applies in (("beyond_sample", self.campaign.drew_posts), ("top_up", is_dealt)):
            if not applies:
                self.fields[name].widget = forms.HiddenInput()
        depth = usual_depth(self.campaign)
        self.initial["depth"] = None if depth == MAX_RANK else depth
        # An earlier choice of top-ups holds only for as long as they are under way.
        self.initial["top_up"] = topups.are_under_way(self.campaign)

    def read_files(self) -> None:
        names = ("posts", "responses", "trained", "beyond_sample")
        plan_addition(self.campaign, **{name: self.cleaned_data[name] for name in names})

    def perform(self, **chosen: Any) -> None:
        top_up, who = chosen.pop("top_up"), self.user.username
        add_to_campaign(self.campaign, who=who, **chosen)
        topups.allow_top_ups(self.campaign, top_up, who=who)
        release.deal_if_clear(self.campaign)


class Accept(Operation):
    heading = button = _("Deal what was added")
    intro = _("Labelers will meet what the checks found, and the methods paragraph will say so.")

    def perform(self, **chosen: Any) -> None:
        if self.campaign.stage == Stage.DRAFT:
            raise UserError(_("That is not possible at this stage of the campaign."))
        release.deal(self.campaign, who=self.user.username, accepting=True)


class Discard(Operation):
    heading = button = _("Discard what was added")
    intro = _("This deletes the posts, systems and responses that wait. No labeler has had them.")
    dangerous = True

    def perform(self, **chosen: Any) -> None:
        discard_additions(self.campaign, who=self.user.username)


class CancelFill(Operation):
    heading = button = _("Cancel")
    steer = staticmethod(cancel_with_trial)

    def perform(self, **chosen: Any) -> None:
        fill = get_object_or_404(self.campaign.fills, pk=self.target["fill_id"])
        self.steer(fill.run, fill.model)


class RetryFill(CancelFill):
    heading = button = _("Resume")
    steer = staticmethod(retry_with_trial)
