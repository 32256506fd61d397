"""How much of a campaign is labelled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from annotation.campaigns.lifecycle import ANSWERED, is_filled
from annotation.campaigns.models import Campaign, Labeler, Stage
from annotation.labelling import topups
from annotation.labelling.models import COUNTED, Assignment, Task

_CORRECTABLE_TASKS = 5


@dataclass(frozen=True)
class Progress:
    posts: int
    complete_posts: int
    needed: int
    counted: int
    """Finished tasks that cover their post's whole pool."""
    top_ups_due: int
    flagged_posts: int
    skipped_tasks: int


@dataclass(frozen=True)
class OwnProgress:
    done: int
    total: int
    """An estimate: the labeler's share of what is left depends on the others."""
    seconds_left: int | None
    recent: list[Task]


def campaign_progress(campaign: Campaign) -> Progress:
    posts = campaign.posts.filter(ANSWERED).count()
    whole = Assignment.objects.filter(
        COUNTED, labeler__campaign=campaign, round__gte=F("post__round"), handed_over=False
    )
    by_post = whole.values("post").annotate(labelers=Count("pk"))
    return Progress(
        posts=posts,
        complete_posts=by_post.filter(labelers=campaign.overlap).count(),
        needed=posts * campaign.overlap,
        counted=whole.count(),
        top_ups_due=topups.due(campaign).count(),
        flagged_posts=count_flagged_posts(campaign),
        skipped_tasks=flagged_tasks(campaign).filter(labeler__excluded=False, skipped=True).count(),
    )


def flagged_tasks(campaign: Campaign) -> QuerySet[Task]:
    real = Task.objects.filter(labeler__campaign=campaign, assignment__isnull=False)
    return real.exclude(flag="")


def count_flagged_posts(campaign: Campaign) -> int:
    flags = flagged_tasks(campaign).filter(labeler__excluded=False)
    return flags.values("assignment__post").distinct().count()


def own_progress(labeler: Labeler) -> OwnProgress:
    campaign, real = labeler.campaign, labeler.tasks.exclude(assignment=None)
    finished = real.exclude(finished_at=None)
    tally = finished.aggregate(done=Count("pk"), seconds=Sum("active_seconds"))
    not_mine = ~Exists(labeler.assignments.filter(post=OuterRef("pk")))
    free = campaign.posts.filter(not_mine, free_seats__gt=0).aggregate(
        posts=Count("pk"), seats=Sum("free_seats", default=0)
    )
    if labeler.from_crowd:
        share = max(0, campaign.crowd.tasks_each - labeler.assignments.count())
    else:
        invited = campaign.labelers.filter(revoked=False, excluded=False, consented_at=None).count()
        # With no more labelers than the overlap, everyone gets every post.
        share = math.ceil(free["seats"] / invited) if invited > campaign.overlap else free["posts"]
    top_ups = 0 if labeler.from_crowd else topups.due(campaign).filter(labeler=labeler).count()
    left = (
        min(share, free["posts"]) + labeler.assignments.filter(finished_at=None).count() + top_ups
    )

    later = Task.objects.filter(assignment=OuterRef("assignment"), round__gt=OuterRef("round"))
    recent = finished.filter(~Exists(later), skipped=False).select_related("assignment__post")
    correctable = 0 if campaign.stage == Stage.CLOSED else _CORRECTABLE_TASKS
    return OwnProgress(
        done=tally["done"],
        total=tally["done"] + left,
        seconds_left=math.ceil(left * tally["seconds"] / tally["done"]) if tally["done"] else None,
        recent=list(recent.order_by("-finished_at")[:correctable]),
    )


def may_yet_label(
    campaign: Campaign, labelers: Sequence[Labeler], *, only_counted_posts: bool
) -> bool:
    """Whether a post is still ahead of one of them: any, or one that has counted labels."""
    if campaign.stage == Stage.CLOSED or not labelers:
        return False
    if not only_counted_posts and not is_filled(campaign):
        return True
    if campaign.systems.filter(pending=True) or topups.due(campaign).filter(labeler__in=labelers):
        return True
    here = Assignment.objects.filter(post=OuterRef("pk"))
    # Another's lease matters only if it has a seat, which it may yet give up.
    unfinished = here.filter(Q(seat__isnull=False) | Q(labeler__in=labelers)).exclude(
        leased_until=None
    )
    unsettled = campaign.posts.filter(
        Exists(here.filter(COUNTED)) if only_counted_posts else Q(),
        Q(free_seats__gt=0) | Exists(unfinished),
    )
    return any(
        unsettled.filter(~Exists(here.filter(labeler=labeler, leased_until=None))).exists()
        for labeler in labelers
    )
