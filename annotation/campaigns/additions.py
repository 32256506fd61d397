"""Adding posts and systems to a campaign, at any stage. What it has already never changes.

After opening, what is added waits until `labelling.release` lets labelers have it.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.campaigns import lifecycle
from annotation.campaigns.design_faults import check_design
from annotation.campaigns.fills import (
    TrainedSystem,
    extend_fills,
    start_fills,
)
from annotation.campaigns.importing import (
    hidden_campaign,
    store_posts,
    store_responses,
)
from annotation.campaigns.models import Campaign, Event, Response, Stage, System
from annotation.campaigns.new_rows import plan_addition
from annotation.campaigns.queries import fill_statuses, has_waiting_additions, usual_depth
from annotation.jobs.models import Job, JobState, Run
from models_core.catalogue import DEFAULT_BEAM
from models_core.errors import UserError
from models_core.files.source import UserFile


def add_to_campaign(
    campaign: Campaign,
    *,
    who: str,
    posts: UserFile | None = None,
    responses: Sequence[UserFile] = (),
    trained: Sequence[TrainedSystem] = (),
    beyond_sample: bool = False,
    depth: int | None = None,
    beam: int = DEFAULT_BEAM,
) -> None:
    """Add what is new, by way of a hidden campaign, as a long write on SQLite holds up labelers."""
    before = _uploaded_contents(campaign)
    addition = plan_addition(
        campaign, posts=posts, responses=responses, trained=trained, beyond_sample=beyond_sample
    )
    depth = depth or usual_depth(campaign)
    with hidden_campaign(criteria_data=[], overlap=1, lease_minutes=1) as holder:
        new_ids = store_posts(holder, addition.posts, free_seats=0, numbered_after=campaign)
        store_responses(holder, addition.stored + new_ids, addition.listed, pending=True)
        with transaction.atomic():
            campaign = lifecycle.lock(campaign)
            if _uploaded_contents(campaign) != before:
                raise UserError(_("The campaign was changed meanwhile. Try again."))
            gaps = _take_over(campaign, holder, trained, depth=depth, beam=beam)
            if campaign.stage != Stage.DRAFT:
                _check_steered(campaign, known=before[0], gaps=gaps)
                check_design(campaign)
            added = campaign.systems.exclude(pk__in=before[0]).values_list("name", flat=True)
            for what, subject in (
                (Event.What.ADDED_SYSTEMS, ", ".join(added)),
                (Event.What.ADDED_POSTS, len(new_ids)),
                (Event.What.FILLED_GAPS, gaps),
                (Event.What.OUTSIDE_SAMPLE, addition.outside_sample),
            ):
                if subject:
                    campaign.events.create(who=who, what=what, subject=str(subject))


@transaction.atomic
def discard_additions(campaign: Campaign, *, who: str) -> None:
    """Take back the posts, systems and responses that wait, which no labeler has been given."""
    campaign = lifecycle.lock(campaign)
    if not can_discard(campaign):
        raise UserError(_("That is not possible at this stage of the campaign."))
    waiting, systems = Response.objects.waiting_in(campaign), campaign.systems.filter(pending=True)
    names = ", ".join(systems.values_list("name", flat=True))
    stopped = Job.objects.filter(run__fill__campaign=campaign).exclude(state=JobState.DONE)
    unfilled = {post for job in stopped for post in job.arguments["posts"]}
    unfilled.update(waiting.values_list("post", flat=True))
    unanswered = campaign.posts.filter(~lifecycle.ANSWERED).values_list("pk", flat=True)
    posts = unfilled.intersection(unanswered)
    stopped.delete()
    waiting.delete()
    campaign.posts.filter(pk__in=posts).delete()
    _delete_systems(campaign, systems)
    campaign.events.create(who=who, what=Event.What.DISCARDED, subject=names)
    if posts:
        campaign.events.create(who=who, what=Event.What.DISCARDED_POSTS, subject=str(len(posts)))


def can_discard(campaign: Campaign) -> bool:
    """Tell whether an addition is held back, or its fill has been cancelled or has failed."""
    if campaign.stage == Stage.DRAFT:
        return False
    fills = fill_statuses(campaign)
    return not any(each.active for each in fills) if fills else has_waiting_additions(campaign)


@transaction.atomic
def remove_system(system: System) -> None:
    """Remove a system that no labeler has been given yet."""
    campaign = lifecycle.lock(system.campaign)
    system.refresh_from_db()
    if not system.pending:
        lifecycle.lock_draft(campaign)
    if not campaign.systems.exclude(pk=system.pk).filter(in_recall_pool=True):
        raise UserError(_("The recall pool needs at least one system."))
    if campaign.has_pairs and system.name == campaign.baseline:
        raise UserError(_("This system is the baseline. Change that in the settings first."))
    _delete_systems(campaign, campaign.systems.filter(pk=system.pk))


def _check_steered(campaign: Campaign, *, known: list[int], gaps: int) -> None:
    """Refuse a new system or a filled gap, where each post's systems are fixed as it is dealt."""
    if campaign.is_steered and (gaps or campaign.systems.exclude(pk__in=known).exists()):
        raise UserError(
            _(
                "A campaign with a goal, a budget or spreading takes only new posts once it is "
                "open. To compare another system, make a new campaign."
            )
        )


def _delete_systems(campaign: Campaign, systems: QuerySet[System]) -> None:
    systems.delete()
    Run.objects.filter(fill__campaign=campaign, fill__systems=None).delete()


def _uploaded_contents(campaign: Campaign) -> tuple[list[int], int, int]:
    """Sum up the campaign in a way that changes with each addition, but not as a fill goes on."""
    uploaded = Response.objects.filter(system__campaign=campaign, system__fill=None)
    return [each.pk for each in campaign.systems.all()], campaign.posts.count(), uploaded.count()


def _take_over(
    campaign: Campaign,
    holder: Campaign,
    trained: Sequence[TrainedSystem],
    *,
    depth: int,
    beam: int,
) -> int:
    """Move the holder's rows in, and count the posts that gained a stored system's responses."""
    waits = campaign.stage != Stage.DRAFT
    fields = {
        "depth": depth,
        "pending": waits,
        # A pool that somebody chose stays as they chose it.
        "in_recall_pool": not campaign.systems.filter(in_recall_pool=False).exists(),
    }
    own = dict(campaign.systems.values_list("name", "pk"))
    stand_ins = holder.systems.filter(name__in=own)
    filling = Response.objects.filter(system__in=stand_ins, post__campaign=campaign)
    gaps = filling.values("post").distinct().count()
    for stand_in in stand_ins:
        stand_in.responses.update(system=own[stand_in.name], pending=waits)
    new_ids = list(holder.posts.order_by("pk").values_list("pk", flat=True))
    holder.systems.exclude(name__in=own).update(campaign=campaign, **fields)
    holder.posts.update(campaign=campaign)
    extend_fills(campaign, new_ids)
    start_fills(campaign, trained, beam=beam, **fields)
    return gaps
