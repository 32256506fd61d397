"""When labelers are given what: a campaign's stages, and its rounds of additions."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.campaigns.models import Campaign, Event, Post, Response, Stage
from annotation.jobs.status import all_done
from models_core.errors import UserError

ANSWERED = Exists(Response.objects.judged().filter(post=OuterRef("pk")))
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
    # A post's pool must be whole before anyone is given it. Later additions wait by themselves.
    if not campaign.collects or (campaign.stage == Stage.DRAFT and not is_filled(campaign)):
        return []
    return _NEXT_STAGES[Stage(campaign.stage)]


@transaction.atomic
def move_to(campaign: Campaign, stage: str, *, who: str = "") -> None:
    campaign = lock(campaign)
    if stage == campaign.stage:
        return
    if stage not in next_stages(campaign):
        raise UserError(_("That is not possible at this stage of the campaign."))
    if campaign.stage == Stage.DRAFT:
        # Retrieval can find nothing for a post, which leaves nothing to label.
        campaign.posts.filter(ANSWERED).update(free_seats=campaign.overlap)
        campaign.posts.exclude(ANSWERED).update(free_seats=0)
    elif stage == Stage.OPEN:
        campaign.resumed_at = timezone.now()
    campaign.stage = stage
    campaign.save(update_fields=["stage", "resumed_at"])
    campaign.events.create(who=who, what=Event.What.STAGE, subject=stage)


def lock_draft(campaign: Campaign) -> Campaign:
    """For a change to what labelers see."""
    campaign = lock(campaign)
    if campaign.stage not in {Stage.IMPORTING, Stage.DRAFT}:
        raise UserError(_("Opening the campaign froze what labelers see, so this cannot change."))
    return campaign


def release_additions(campaign: Campaign) -> None:
    """Let labelers have the posts and systems that were added, now that all responses are in."""
    dealt = Response.objects.judged().filter(post=OuterRef("post"), text=OuterRef("text"))
    pending = Response.objects.filter(system__campaign=campaign, system__pending=True)
    new = pending.filter(~Exists(dealt), rank__lte=F("system__depth"), post=OuterRef("pk"))
    if campaign.systems.filter(pending=True):
        note_grown_pools(campaign, campaign.posts.filter(Exists(new)))
    campaign.systems.update(pending=False)
    unseated = campaign.posts.filter(ANSWERED, free_seats=0, assignments=None)
    unseated.update(free_seats=campaign.overlap)


def note_grown_pools(campaign: Campaign, posts: QuerySet[Post]) -> None:
    """Whoever has been given these posts is due a top-up. The caller holds the campaign's lock."""
    if posts.update(round=campaign.round + 1):
        campaign.round += 1
        campaign.save(update_fields=["round"])
