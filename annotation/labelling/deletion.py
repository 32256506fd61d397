"""Deleting a campaign, which cannot be undone."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.campaigns.lifecycle import lock
from annotation.campaigns.models import Campaign, Stage
from annotation.jobs.models import Run
from annotation.labelling.models import Assignment, Item, Task
from annotation.uploads.discarding import discard_all_for
from models_core.errors import UserError

_LONGEST_IMPORT = timedelta(days=1)


def count_labels(campaign: Campaign) -> int:
    """Count the responses that have an answer, once for each labeler."""
    return Item.objects.filter(task__labeler__campaign=campaign).exclude(answers={}).count()


def delete_campaign(campaign: Campaign, *, typed_name: str) -> None:
    _delete_rows(campaign, typed_name)
    discard_all_for(reverse("campaign", args=[campaign.slug]), field="slug", name=campaign.slug)


def delete_abandoned_imports() -> None:
    """Delete the hidden campaigns that a crash in the middle of an import has left."""
    hidden = Campaign.objects.filter(stage=Stage.IMPORTING)
    for campaign in hidden.filter(created_at__lt=Now() - _LONGEST_IMPORT):
        _delete_rows(campaign, campaign.slug)


@transaction.atomic
def _delete_rows(campaign: Campaign, typed_name: str) -> None:
    # Locked first, so that no label can arrive between the count and the deletion.
    lock(campaign)
    list(campaign.labelers.select_for_update().values("pk"))
    tasks = Task.objects.filter(labeler__campaign=campaign)
    list(campaign.posts.select_for_update().order_by("pk").values("pk"))
    if typed_name != campaign.slug and count_labels(campaign):
        raise UserError(_("This campaign holds labels. To delete it, type its short name."))
    Item.objects.filter(task__in=tasks).delete()
    # Django reads these before it deletes them, while labelers of other campaigns wait.
    tasks.only("pk").delete()
    Assignment.objects.filter(labeler__campaign=campaign).only("pk").delete()
    Run.objects.filter(Q(fill__campaign=campaign) | Q(measuring__campaign=campaign)).delete()
    Run.objects.filter(judging__scorer__campaign=campaign).delete()
    campaign.delete()
