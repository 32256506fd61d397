"""What a goal, a budget or spreading changes in dealing: when to look, and which posts to deal.

A steered campaign's posts are numbered from 0 in `place`, and are first dealt strictly in turn.
"""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from annotation.campaigns.models import Campaign, Labeler, Lineup, Post, Pursuit
from annotation.database.prepared import prepared
from annotation.labelling.models import Assignment

look_is_due = Signal()
"""Is sent with a `campaign`. `annotation.results` takes the look, as it reads the labels."""

LONGEST_LOOK = timedelta(minutes=2)
"""A look that has taken longer is thought to have died with its process."""
LEAD = 30
"""How many posts a labeler may have beyond the settled ones, or a third of those if it is more."""
CROWD_LEAD = 5
"""Someone from a crowd has few posts in all, so they take over an idle one after so many."""

_EVERY_POST = 2**31 - 1


def pursuit_of(campaign: Campaign) -> Pursuit:
    return _pursuit(campaign.pk)[0]


def needs_look(campaign: Campaign) -> bool:
    """Say, without reading a label, whether a look could change any decision."""
    if not (campaign.is_steered and (found := _pursuit(campaign.pk))):
        return False
    [pursuit] = found
    if pursuit.claimed_at:
        return pursuit.claimed_at + LONGEST_LOOK < timezone.now()
    if pursuit.revised_from is not None and pursuit.revised_from <= pursuit.settled:
        return True
    if pursuit.ending:
        return False
    settled = settled_posts(campaign)
    is_further = settled > pursuit.settled
    return settled >= pursuit.next_look or (is_further and _is_spent(campaign, pursuit, settled))


def look_if_due(campaign: Campaign) -> None:
    """Bring a campaign's decisions up to date. Call it outside any transaction."""
    if needs_look(campaign):
        look_is_due.send(None, campaign=campaign)


def settled_posts(campaign: Campaign) -> int:
    """Count the posts before the first that lacks a labeler, or that someone is working on."""
    return min(_first_free(campaign.pk) + _first_leased(campaign.pk), default=_EVERY_POST)


def is_stopped(campaign: Campaign, pursuit: Pursuit) -> bool:
    return pursuit.is_met and not campaign.goes_on


def is_budget_dealt(campaign: Campaign, pursuit: Pursuit) -> bool:
    """Whether the posts that were dealt will spend the budget, once they are finished."""
    return _is_spent(campaign, pursuit, _EVERY_POST)


def judgments_dealt(campaign: Campaign, pursuit: Pursuit, before: int = _EVERY_POST) -> int:
    """Add what later posts are to take to what the settled posts took at the last look."""
    return pursuit.spent + sum(_planned(campaign.pk, pursuit.settled, before))


def posts_to_deal(campaign: Campaign) -> QuerySet[Post]:
    """Give the posts whose seats may still be taken."""
    posts = campaign.posts.all()
    for pursuit in _pursuit(campaign.pk) if campaign.is_steered else ():
        if is_stopped(campaign, pursuit):
            return posts.none()
        if is_budget_dealt(campaign, pursuit):
            return posts.filter(Exists(Lineup.objects.filter(post=OuterRef("pk"))))
    return posts


def is_far_ahead(labeler: Labeler) -> bool:
    """Whether a labeler had better wait, as their next posts would be dealt with no decision made.

    Someone from a crowd cannot wait.
    """
    if labeler.from_crowd or not labeler.campaign.may_stop:
        return False
    settled = settled_posts(labeler.campaign)
    return len(_posts_from(labeler.campaign_id, labeler.pk, settled)) >= max(LEAD, settled // 3)


def has_overtaken(labeler: Labeler, lease: Assignment) -> bool:
    """Whether a labeler has had so many posts since a lease began that it holds up decisions."""
    lead = CROWD_LEAD if labeler.from_crowd else LEAD
    return labeler.campaign.may_stop and len(_assigned_since(labeler.pk, lease.pk)) >= lead


def _is_spent(campaign: Campaign, pursuit: Pursuit, before: int) -> bool:
    budget = campaign.budget
    return budget is not None and judgments_dealt(campaign, pursuit, before) >= budget


@prepared
def _pursuit(campaign: int) -> QuerySet[Pursuit]:
    return Pursuit.objects.filter(campaign=campaign).defer("decisions")


@prepared
def _first_free(campaign: int) -> QuerySet[Post, int]:
    free = Post.objects.filter(campaign=campaign, free_seats__gt=0)
    return free.order_by("place").values_list("place", flat=True)[:1]


@prepared
def _first_leased(campaign: int) -> QuerySet[Assignment, int]:
    leases = Assignment.objects.filter(leased_until__isnull=False, seat__isnull=False)
    leases = leases.filter(labeler__campaign=campaign).order_by("post__place")
    return leases.values_list("post__place", flat=True)[:1]


@prepared
def _planned(campaign: int, start: int, end: int) -> QuerySet[Lineup, int]:
    lineups = Lineup.objects.filter(campaign=campaign, turn__gte=start, turn__lt=end)
    return lineups.values_list("judgments", flat=True)


@prepared
def _posts_from(campaign: int, labeler: int, start: int) -> QuerySet[Lineup, int]:
    theirs = Exists(Assignment.objects.filter(labeler=labeler, post=OuterRef("post")))
    lineups = Lineup.objects.filter(theirs, campaign=campaign, turn__gte=start)
    return lineups.values_list("turn", flat=True)


@prepared
def _assigned_since(labeler: int, lease: int) -> QuerySet[Assignment, int]:
    later = Assignment.objects.filter(labeler=labeler, pk__gt=lease)
    return later.values_list("pk", flat=True)[:LEAD]
