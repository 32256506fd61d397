"""How much of a campaign is labelled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Avg, Count, Exists, OuterRef, Q, QuerySet, Sum

from annotation.campaigns.goals import mean_seats
from annotation.campaigns.lifecycle import dealable, is_filled
from annotation.campaigns.models import Campaign, Labeler, Stage
from annotation.campaigns.queries import has_waiting_additions
from annotation.campaigns.review import assumed_seconds_a_task
from annotation.labelling import seats, shares, steering, topups
from annotation.labelling.models import CURRENT, Assignment, Item, Task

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
    given_up_posts: int
    """Posts that lack labels, and that so many have skipped that nobody else is asked."""


@dataclass(frozen=True)
class OwnProgress:
    done: int
    total: int
    """An estimate: the labeler's share of what is left depends on the others."""
    seconds_left: int | None
    recent: list[Task]


def campaign_progress(campaign: Campaign) -> Progress:
    posts = campaign.posts.filter(dealable(campaign)).count()
    assignments = Assignment.objects.filter(labeler__campaign=campaign)
    whole = assignments.filter(CURRENT, leased_until=None, seat__isnull=False)
    by_post = whole.values("post").annotate(labelers=Count("pk"))
    given_up = seats.given_up(campaign, assignments)
    finished = dict(by_post.filter(post__in=given_up).values_list("post", "labelers"))
    lacking = [campaign.overlap - finished.get(post, 0) for post in given_up]
    if campaign.is_steered and campaign.stage != Stage.DRAFT:
        seated = assignments.filter(seat__isnull=False)
        free = steering.posts_to_deal(campaign).aggregate(seats=Sum("free_seats", default=0))
        needed = seated.count() + free["seats"]
        at_work = seated.exclude(leased_until=None).values("post")
        complete = by_post.filter(post__free_seats=0).exclude(
            Q(post__in=at_work) | Q(post__in=given_up)
        )
    else:
        needed = round(posts * mean_seats(campaign)) - sum(lacking)
        complete = by_post.filter(labelers=campaign.overlap)
    return Progress(
        posts=posts,
        complete_posts=complete.count(),
        needed=needed,
        counted=whole.count(),
        given_up_posts=sum(map(bool, lacking)),
        top_ups_due=topups.due(campaign).count(),
        flagged_posts=count_flagged_posts(campaign),
        skipped_tasks=flagged_tasks(campaign).filter(labeler__excluded=False, skipped=True).count(),
    )


def hours_left(campaign: Campaign, progress: Progress) -> float:
    """Estimate the work that remains, at the labelers' own pace once there is one."""
    if not (tasks_left := progress.needed - progress.counted):
        return 0
    real = Task.objects.filter(labeler__campaign=campaign, assignment__isnull=False, skipped=False)
    pace = real.exclude(finished_at=None).aggregate(mean=Avg("active_seconds"))["mean"]
    return tasks_left * (pace or assumed_seconds_a_task(campaign)) / 3600


def flagged_tasks(campaign: Campaign) -> QuerySet[Task]:
    real = Task.objects.filter(labeler__campaign=campaign, assignment__isnull=False)
    return real.exclude(flag="")


def count_flagged_posts(campaign: Campaign) -> int:
    flags = flagged_tasks(campaign).filter(labeler__excluded=False)
    return flags.values("assignment__post").distinct().count()


def own_progress(labeler: Labeler) -> OwnProgress:
    campaign, real = labeler.campaign, labeler.tasks.exclude(assignment=None)
    finished = real.exclude(finished_at=None)
    if campaign.has_pairs:  # A post whose texts are all the same was never shown.
        finished = finished.filter(Exists(Item.objects.filter(task=OuterRef("pk"))))
    tally = finished.filter(skipped=False).aggregate(
        done=Count("pk"), seconds=Sum("active_seconds")
    )
    not_mine = ~Exists(labeler.assignments.filter(post=OuterRef("pk")))
    free = (
        steering.posts_to_deal(campaign)
        .filter(not_mine, free_seats__gt=0)
        .aggregate(posts=Count("pk"), seats=Sum("free_seats", default=0))
    )
    if labeler.from_crowd:
        share = shares.posts_left(labeler)
    else:
        invited = campaign.labelers.filter(seats.able(campaign)).count()
        # With no more labelers than a post has seats, everyone gets every post.
        is_shared = invited > mean_seats(campaign)
        share = math.ceil(free["seats"] / invited) if is_shared else free["posts"]
    top_ups = 0 if labeler.from_crowd else topups.due(campaign).filter(labeler=labeler).count()
    left = (
        min(share, free["posts"]) + labeler.assignments.filter(finished_at=None).count() + top_ups
    )

    later = Task.objects.filter(assignment=OuterRef("assignment"), round__gt=OuterRef("round"))
    recent = finished.filter(~Exists(later)).select_related("assignment__post")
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
    if has_waiting_additions(campaign) or topups.due(campaign).filter(labeler__in=labelers):
        return True
    here = Assignment.objects.filter(post=OuterRef("pk"))
    # Another's lease matters only if it has a seat, which it may yet give up.
    unfinished = here.filter(Q(seat__isnull=False) | Q(labeler__in=labelers)).exclude(
        leased_until=None
    )
    unsettled = campaign.posts.filter(
        Exists(here.filter(leased_until=None)) if only_counted_posts else Q(),
        Q(free_seats__gt=0) | Exists(unfinished),
    )
    return any(
        unsettled.filter(~Exists(here.filter(labeler=labeler, leased_until=None))).exists()
        for labeler in labelers
    )
