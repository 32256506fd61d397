"""Opening, pausing, closing and deleting a campaign."""

from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from annotation.campaigns.models import Campaign, Stage
from annotation.jobs.models import Run
from annotation.jobs.status import all_done
from models_core.errors import UserError

_NEXT_STAGES = {
    Stage.DRAFT: [Stage.OPEN],
    Stage.OPEN: [Stage.PAUSED, Stage.CLOSED],
    Stage.PAUSED: [Stage.OPEN, Stage.CLOSED],
    Stage.CLOSED: [Stage.OPEN],
}


def lock(campaign: Campaign) -> Campaign:
    """The campaign as it is now, held until the transaction ends.

    SQLite ignores the row lock, but there a transaction already has the database to itself.
    """
    return Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)


def is_filled(campaign: Campaign) -> bool:
    return all_done(list(campaign.fills.values_list("run", flat=True)))


def next_stages(campaign: Campaign) -> list[Stage]:
    # A post's pool must be whole before anyone is given it.
    return _NEXT_STAGES[Stage(campaign.stage)] if is_filled(campaign) else []


@transaction.atomic
def move_to(campaign: Campaign, stage: str) -> None:
    campaign = lock(campaign)
    if stage != campaign.stage and stage not in next_stages(campaign):
        raise UserError(_("That is not possible at this stage of the campaign."))
    if campaign.stage == Stage.DRAFT and stage == Stage.OPEN:
        # Retrieval can find nothing for a post, which leaves nothing to label.
        campaign.posts.filter(responses=None).update(free_seats=0)
    campaign.stage = stage
    campaign.save(update_fields=["stage"])


def delete_campaign(campaign: Campaign) -> None:
    try:
        with transaction.atomic():
            Run.objects.filter(fill__campaign=campaign).delete()
            campaign.delete()
    except ProtectedError as error:
        raise UserError(_("Labelers have started on this campaign, so it is kept.")) from error
