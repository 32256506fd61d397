"""Giving a labeler their next task."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.campaigns.models import Campaign, Labeler, Post, Stage
from annotation.database import writing
from annotation.database.prepared import prepared
from annotation.labelling import composing, seats, topups
from annotation.labelling.models import Assignment, Task


@dataclass(frozen=True)
class NoTask:
    reason: Literal["done", "held", "paused"]
    retry_at: datetime | None = None


def next_task(labeler: Labeler, *, after: UUID | None = None) -> Task | NoTask:
    """The labeler's oldest open task, else a new one. With `after`, the one to follow that task."""
    if labeler.campaign.stage != Stage.OPEN:
        through = _has_their_share(labeler) and not labeler.tasks.filter(finished_at=None)
        return NoTask("done" if through or labeler.campaign.stage == Stage.CLOSED else "paused")
    # A try gives nothing only after someone else took the seat or a top-up was settled: this ends.
    while (outcome := _try_next_task(labeler, after)) is None:
        pass
    return outcome


def has_room(campaign: Campaign) -> bool:
    """Whether someone new would be given a post."""
    if campaign.round:
        with transaction.atomic():
            topups.hand_over(campaign)
    lease = seats.leases().filter(labeler__campaign=campaign).first()
    lapsed = lease is not None and seats.lapses_at(lease, campaign) <= timezone.now()
    return lapsed or campaign.posts.filter(free_seats__gt=0).exists()


@transaction.atomic
def _try_next_task(labeler: Labeler, after: UUID | None) -> Task | NoTask | None:
    if any(_excluded_once_locked(labeler.pk)):
        return NoTask("done")
    campaign = labeler.campaign
    for task in _open_tasks(labeler.pk):
        if task.pk != after:
            return _resume(task, campaign)

    last = max(_last_post(labeler.pk), default=0)
    if not last and (rounds := composing.practice_rounds(campaign)[labeler.tasks.count() :]):
        return composing.store(Task(labeler=labeler), rounds[0])
    if _has_their_share(labeler):
        return NoTask("done")
    if campaign.round and not labeler.from_crowd and (behind := topups.first_due(labeler)):
        return topups.bring_up_to_date(behind)

    found = _post_for(labeler, after=last)
    if not isinstance(found, int):
        return found
    post = seats.lock_post(found)
    seat = seats.take_free_or_lapsed_seat(post, campaign)
    return None if seat is None else _assign(labeler, post, seat)


def _has_their_share(labeler: Labeler) -> bool:
    return labeler.from_crowd and labeler.assignments.count() >= labeler.campaign.crowd.tasks_each


def _resume(task: Task, campaign: Campaign) -> Task:
    if task.assignment:
        seats.lock_post(task.assignment.post_id)
        leased = Assignment.objects.filter(pk=task.assignment.pk, leased_until__isnull=False)
        leased.update(leased_until=seats.lease_end(campaign))
    return task


def _post_for(labeler: Labeler, *, after: int) -> int | NoTask | None:
    campaign = labeler.campaign
    # Posts are dealt in order. Only a seat that was opened again can lie before the labeler's last.
    for start in (after, 0):
        for post_id in _first_free_post(campaign.pk, labeler.pk, start):
            return post_id
    if campaign.round and topups.hand_over(campaign):
        return None

    # Lapsed leases come last, which gives their holders the most time to return.
    others = seats.leases().filter(labeler__campaign=campaign)
    lease = others.filter(~Exists(labeler.assignments.filter(post=OuterRef("post")))).first()
    if lease is None:
        return NoTask("done")
    if (lapses_at := seats.lapses_at(lease, campaign)) > timezone.now():
        # Someone from a crowd is paid for their time, and must not be left waiting.
        return NoTask("done") if labeler.from_crowd else NoTask("held", retry_at=lapses_at)
    return lease.post_id


def _assign(labeler: Labeler, post: Post, seat: int) -> Task:
    lease_end = seats.lease_end(labeler.campaign)
    assignment = Assignment(
        post=post, labeler=labeler, seat=seat, leased_until=lease_end, round=post.round
    )
    writing.create(assignment)
    task = Task(labeler=labeler, assignment=assignment, round=post.round)
    return composing.store(task, composing.first_items(post, labeler.campaign))


@prepared
def _excluded_once_locked(labeler: int) -> QuerySet[Labeler, bool]:
    """Two tabs that ask at once must get the same task."""
    locked = Labeler.objects.select_for_update(no_key=True).filter(pk=labeler)
    return locked.order_by().values_list("excluded", flat=True)


@prepared
def _open_tasks(labeler: int) -> QuerySet[Task]:
    unfinished = Task.objects.filter(labeler=labeler, finished_at=None)
    return unfinished.select_related("assignment__post").order_by("created_at")


@prepared
def _last_post(labeler: int) -> QuerySet[Assignment, int]:
    posts = Assignment.objects.filter(labeler=labeler).values_list("post", flat=True)
    return posts.order_by("-post_id")[:1]


@prepared
def _first_free_post(campaign: int, labeler: int, after: int) -> QuerySet[Post, int]:
    theirs = Assignment.objects.filter(labeler=labeler, post=OuterRef("pk"))
    free = Post.objects.filter(~Exists(theirs), campaign=campaign, free_seats__gt=0, pk__gt=after)
    return free.order_by("pk").values_list("pk", flat=True)[:1]
