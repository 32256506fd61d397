"""How far a campaign has come through its posts, which a verdict that may stop early rests on."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Case, Count, OuterRef, Subquery, When

from annotation.campaigns.models import Campaign, Stage
from annotation.labelling.counting import Counted
from annotation.labelling.models import Assignment
from annotation.scoring.dealt import DealingOrder


class PostRow(NamedTuple):
    pk: int
    key: str
    context: str
    category: str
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
    if campaign.stage == Stage.DRAFT or campaign.order_seed is None:
        return None
    done = Counter(each[0] for each in (counted.sheets or counted.ballots).values())

    def is_settled(post: PostRow) -> bool:
        lacks_nobody = not post.free_seats and done[post.pk] >= (post.holders or 0)
        return (lacks_nobody or done[post.pk] >= campaign.overlap) and post.key not in awaited

    settled = next((turn for turn, post in enumerate(posts) if not is_settled(post)), len(posts))
    is_whole, is_closed = settled == len(posts), campaign.stage == Stage.CLOSED
    if is_whole and is_closed:
        return None
    if is_closed:
        settled = max((turn for turn, post in enumerate(posts, 1) if done[post.pk]), default=0)
    keys = tuple(post.key for post in posts)
    return DealingOrder(posts=keys, settled=settled, is_final=is_whole or is_closed)
