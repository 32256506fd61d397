"""What would keep a campaign from being finished, and that an admin can mend."""

from django.db.models import Count, F, Max, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.campaigns import lifecycle
from annotation.campaigns.crowd import crowd_of
from annotation.campaigns.design_faults import design_fault
from annotation.campaigns.models import Campaign, Stage
from annotation.labelling import seats, steering
from annotation.labelling.models import UNFINISHED, Assignment
from annotation.labelling.release import is_waiting


def obstacles(campaign: Campaign) -> list[str]:
    if not campaign.collects or campaign.stage == Stage.CLOSED:
        return []
    if lifecycle.is_filled(campaign) and not lifecycle.has_responses(campaign):
        return [_("No system has given a response, so there is nothing to label.")]
    if (
        (campaign.has_pairs or campaign.is_steered)
        and is_waiting(campaign)
        and (fault := design_fault(campaign))
    ):
        return [fault]
    if not (needed := labelers_needed(campaign)):
        return []
    if campaign.labelers.filter(seats.able(campaign)).exists():
        lack = _(
            "The study cannot be finished with its present labelers, as nobody gets a post twice. "
            "Labelers for each post: {overlap}. More labelers needed: {needed}."
        )
    else:
        lack = _("Nobody has a working invite link. Labelers needed: {needed}.")
    return [lack.format(overlap=campaign.overlap, needed=needed)]


def labelers_needed(campaign: Campaign) -> int:
    """Count the further people that it takes to finish. A public link can bring any number."""
    crowd = crowd_of(campaign)
    if not campaign.collects or (crowd and crowd.admitting):
        return 0
    able = campaign.labelers.filter(seats.able(campaign))
    if campaign.stage == Stage.DRAFT:
        return max(0, campaign.overlap - able.count())
    here = Assignment.objects.filter(post=OuterRef("pk"))
    # Someone from a crowd is taken to have left once their lease has lapsed.
    at_work = Q(labeler__consented_at__isnull=False, leased_until__gt=timezone.now())
    unfinished = UNFINISHED if campaign.round else Q(leased_until__isnull=False)
    stranded = Q(unfinished, ~Q(labeler__in=able), ~at_work, seat__isnull=False)
    held = Assignment.objects.filter(stranded, labeler__campaign=campaign).values("post")
    lacking = steering.posts_to_deal(campaign).filter(Q(free_seats__gt=0) | Q(pk__in=held))
    # A post takes someone for each open seat, and none of those who have had it.
    taken = here.filter(stranded | Q(labeler__in=able)).values("post").annotate(count=Count("pk"))
    most = Max(F("free_seats") + Coalesce(Subquery(taken.values("count")), 0), default=0)
    return max(0, int(lacking.aggregate(most=most)["most"]) - able.count())
