"""How far a campaign has come through its posts, which a verdict that may stop early rests on."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Case, Count, OuterRef, Subquery, When
from msgspec import UNSET, convert

from annotation.campaigns.goals import named_pair
from annotation.campaigns.models import Campaign, Event, Pursuit, Stage
from annotation.labelling.counting import Counted
from annotation.labelling.models import Assignment
from annotation.scoring.dealt import Aim, DealingOrder, LoggedDecision
from annotation.stats.sequential.rule import Goal


class PostRow(NamedTuple):
    pk: int
    key: str
    context: str
    category: str
    seats: int | None
    free_seats: int
    holders: int | None
    """How many hold its seats, if none is free and anyone does."""


def post_rows(campaign: Campaign) -> list[PostRow]:
    """Read every post in the order of dealing."""
    seated = Assignment.objects.filter(post=OuterRef("pk"), seat__isnull=False).values("post")
    holders = Subquery(seated.annotate(count=Count("seat")).values("count"))
    posts = campaign.posts.annotate(holders=Case(When(free_seats=0, then=holders)))
    return list(map(PostRow._make, posts.order_by("place", "pk").values_list(*PostRow._fields)))


def dealing_order(
    campaign: Campaign, posts: list[PostRow], counted: Counted, awaited: Collection[str]
) -> DealingOrder | None:
    """Say which posts are settled by the `counted` work, which may have been read a while ago.

    An ordinary campaign needs no order once it is whole and closed.
    """
    if campaign.stage == Stage.DRAFT or (campaign.order_seed is None and not campaign.is_steered):
        return None
    if campaign.is_steered:  # Posts that were added and still wait have no turn yet.
        posts = [post for post in posts if post.seats is not None]
    done = Counter(each[0] for each in (counted.sheets or counted.ballots).values())

    def is_settled(post: PostRow) -> bool:
        lacks_nobody = not post.free_seats and done[post.pk] >= (post.holders or 0)
        is_full = done[post.pk] >= (post.seats or campaign.overlap)
        return (lacks_nobody or is_full) and post.key not in awaited

    settled = next((turn for turn, post in enumerate(posts) if not is_settled(post)), len(posts))
    is_whole, is_closed = settled == len(posts), campaign.stage == Stage.CLOSED
    if is_whole and is_closed and not campaign.is_steered:
        return None
    if is_closed and not is_whole:
        settled = max((turn for turn, post in enumerate(posts, 1) if done[post.pk]), default=0)
    keys = tuple(post.key for post in posts)
    aim = _aim(campaign) if campaign.is_steered else UNSET
    return DealingOrder(posts=keys, settled=settled, is_final=is_whole or is_closed, aim=aim)


def _aim(campaign: Campaign) -> Aim:
    logged = Pursuit.objects.filter(campaign=campaign).values_list("decisions", flat=True).get()
    return Aim(
        goal=Goal(campaign.goal),
        measure=campaign.main_measure if campaign.has_goal else "",
        named=named_pair(campaign) if campaign.goal == Goal.COMPARE else (),
        margin=campaign.margin or 0.0,
        budget=campaign.budget,
        budget_raised=bool(campaign.budget)
        and campaign.events.filter(what=Event.What.BUDGET).exists(),
        spread=campaign.spread,
        went_on=campaign.goes_on,
        decisions=convert(logged, tuple[LoggedDecision, ...]),
    )
