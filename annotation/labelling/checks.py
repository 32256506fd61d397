"""Which hidden checks go into a task. A labeler meets each of them once."""

import math
import random

from django.db.models import F, Q, QuerySet

from annotation.campaigns.goals import mean_seats
from annotation.campaigns.models import Campaign, KnownAnswer, Labeler, Post
from annotation.database.prepared import prepared
from annotation.labelling import seats

_POSTS_BEFORE_A_STOP = 50  # A goal may be met this soon, and the checks should be met by then.


def checks_for(post: Post, campaign: Campaign, labeler: Labeler | None) -> list[KnownAnswer]:
    """Pick the post's own checks, then some that suit any post. A preview has no `labeler`."""
    suiting = _checks_that_suit(campaign.pk, post.pk)
    own = [check for check in suiting if check.post_id]
    own = random.sample(own, min(len(own), campaign.checks_a_task))
    general = [check for check in suiting if not check.post_id]
    room = min(len(general), campaign.checks_a_task - len(own))
    if labeler and room:
        return own + _take_next(general, labeler, room)
    return own + random.sample(general, room)


def _take_next(checks: list[KnownAnswer], labeler: Labeler, room: int) -> list[KnownAnswer]:
    """Take the checks now due, spread over the posts that the labeler is likely to get."""
    row = Labeler.objects.filter(pk=labeler.pk)
    met = row.values_list("checks_met", flat=True).get()
    if met >= len(checks):
        return []
    due = math.ceil(len(checks) * labeler.assignments.count() / _likely_posts(labeler))
    random.Random(labeler.pk).shuffle(checks)
    taken = checks[met:due][:room]
    row.update(checks_met=F("checks_met") + len(taken))
    return taken


def _likely_posts(labeler: Labeler) -> float:
    campaign = labeler.campaign
    posts = campaign.posts.count()
    if labeler.from_crowd:
        return min(posts, campaign.crowd.tasks_each)
    invited = campaign.labelers.filter(seats.able(campaign)).count()
    share = posts * mean_seats(campaign) / max(invited, campaign.overlap)
    may_end_early = campaign.has_goal or campaign.budget is not None
    return min(share, _POSTS_BEFORE_A_STOP) if may_end_early else share


@prepared
def _checks_that_suit(campaign: int, post: int) -> QuerySet[KnownAnswer]:
    checks = KnownAnswer.objects.filter(campaign=campaign, use=KnownAnswer.Use.CHECK)
    return checks.filter(Q(post=post) | Q(post=None))
