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
from annotation.labelling import composing, lineups, seats, shares, steering, topups
from annotation.labelling.models import Assignment, Task


@dataclass(frozen=True)
class NoTask:
    reason: Literal["done", "held", "paused"]
    retry_at: datetime | None = None


def next_task(labeler: Labeler, *, after: UUID | None = None) -> Task | NoTask:
    """Give the labeler's oldest open task, else a new one, or the one to follow `after`."""
    if labeler.campaign.stage != Stage.OPEN:
        through = shares.has_their_share(labeler) and not _open_tasks(labeler.pk)
        return NoTask("done" if through or labeler.campaign.stage == Stage.CLOSED else "paused")
    # A try gives nothing only after someone else took the seat, or work was settled unseen.
    while (outcome := _try_next_task(labeler, after)) is None:
        pass
    return outcome


def has_room(campaign: Campaign) -> bool:
    """Whether someone new from a crowd would be given a post."""
    if campaign.round:
        seats.free_outgrown_seats(campaign)
    if campaign.is_steered and steering.is_stopped(campaign, steering.pursuit_of(campaign)):
        return False
    is_free = steering.posts_to_deal(campaign).filter(free_seats__gt=0).exists()
    return is_free or seats.leases_to_double(campaign).exists()


def is_through(labeler: Labeler) -> bool:
    """Whether someone from a crowd has nothing left to do. It deals nothing."""
    if labeler.completed_at or labeler.excluded or labeler.campaign.stage == Stage.CLOSED:
        return True
    if _open_tasks(labeler.pk):
        return False
    return shares.has_their_share(labeler) or _post_for(labeler, after=0) == NoTask("done")


@transaction.atomic
def _try_next_task(labeler: Labeler, after: UUID | None) -> Task | NoTask | None:
    if any(_excluded_once_locked(labeler.pk)):
        return NoTask("done")
    campaign = labeler.campaign
    for task in _open_tasks(labeler.pk):
        if task.pk != after:
            return _resume(task, campaign)

    last = max(_last_place(labeler.pk), default=None)
    if last is None and (rounds := composing.practice_rounds(campaign)[labeler.tasks.count() :]):
        return composing.store(Task(labeler=labeler), rounds[0])
    if shares.has_their_share(labeler):
        return NoTask("done")
    if campaign.top_ups and not labeler.from_crowd and (behind := topups.first_due(labeler)):
        return topups.bring_up_to_date(behind, campaign)

    found = _post_for(labeler, after=last or 0)
    if not isinstance(found, int):
        return found
    post = seats.lock_post(found)
    if campaign.is_steered and not lineups.is_fixed(post.pk):
        lineups.fix(post, labeler)
    seat = seats.take_seat(post, campaign, waits=_waits_for(post, labeler))
    return None if seat is None else _assign(labeler, post, seat)


def _waits_for(post: Post, labeler: Labeler) -> bool:
    """Whether a labeler must leave a post's leases to their holders until they lapse."""
    if labeler.campaign.may_stop and not post.free_seats and not labeler.from_crowd:
        holder = seats.leases().filter(post=post).first()
        return not (holder and steering.has_overtaken(labeler, holder))
    return not labeler.from_crowd


def _resume(task: Task, campaign: Campaign) -> Task:
    if task.assignment:
        seats.hold_post(task.assignment.post_id)
        leased = Assignment.objects.filter(pk=task.assignment.pk, leased_until__isnull=False)
        if leased.update(leased_until=seats.lease_end(campaign)) and task.assignment.seat is None:
            seats.reseat([task.assignment.post_id], campaign)
    return task


def _post_for(labeler: Labeler, *, after: int) -> int | NoTask | None:
    campaign = labeler.campaign
    if campaign.is_steered:
        if found := _steered_post_for(labeler):
            return found
    else:
        # Looking on from the labeler's last post passes over those that they have had.
        for start in (after, 0):
            for post_id in _first_free_post(campaign.pk, labeler.pk, start):
                return post_id
    if campaign.round and seats.free_outgrown_seats(campaign):
        return None

    # Lapsed leases come last, which gives their holders the most time to return.
    # Someone from a crowd is paid for a full share and cannot wait, and the holder may have left
    # for good. So both go on with the post, and the first to finish counts.
    if labeler.from_crowd:
        others = seats.leases_to_double(campaign)
    else:
        others = seats.leases().filter(labeler__campaign=campaign)
    lease = others.filter(~Exists(labeler.assignments.filter(post=OuterRef("post")))).first()
    if lease is None:
        return NoTask("done")
    lapses_at = seats.lapses_at(lease, campaign)
    if lapses_at > timezone.now() and not labeler.from_crowd:
        return NoTask("held", retry_at=lapses_at)
    return lease.post_id


def _steered_post_for(labeler: Labeler) -> int | NoTask | None:
    """Deal strictly in turn, and lapsed leases first, as no decision reads past an open post."""
    campaign = labeler.campaign
    pursuit = steering.pursuit_of(campaign)
    if steering.is_stopped(campaign, pursuit):
        return NoTask("done")
    for lease in _longest_idle(campaign.pk, labeler.pk):
        has_lapsed = seats.lapses_at(lease, campaign) <= timezone.now()
        if has_lapsed or steering.has_overtaken(labeler, lease):
            return lease.post_id
    for post_id in _first_free_post(campaign.pk, labeler.pk, 0):
        if lineups.is_fixed(post_id):
            return post_id
        if not steering.is_budget_dealt(campaign, pursuit):
            must_wait = steering.is_far_ahead(labeler)
            return NoTask("held", retry_at=seats.lease_end(campaign)) if must_wait else post_id
    return None


def _assign(labeler: Labeler, post: Post, seat: int) -> Task | None:
    lease_end = seats.lease_end(labeler.campaign)
    assignment = Assignment(
        post=post, labeler=labeler, seat=seat, leased_until=lease_end, round=post.round
    )
    writing.create(assignment)
    task = Task(labeler=labeler, assignment=assignment, round=post.round)
    if items := composing.first_items(post, labeler.campaign, labeler):
        return composing.store(task, items)
    # All its pairs are of identical texts, which tie unseen.
    assignment.leased_until = None
    assignment.finished_at = task.finished_at = task.created_at
    writing.update([assignment], "leased_until", "finished_at")
    composing.store(task, [])
    return None


@prepared
def _excluded_once_locked(labeler: int) -> QuerySet[Labeler, bool]:
    """Lock a labeler, so that two tabs get one task, and read whether they are excluded."""
    locked = Labeler.objects.select_for_update(no_key=True).filter(pk=labeler)
    return locked.order_by().values_list("excluded", flat=True)


@prepared
def _open_tasks(labeler: int) -> QuerySet[Task]:
    unfinished = Task.objects.filter(labeler=labeler, finished_at=None)
    return unfinished.select_related("assignment__post").order_by("created_at")


@prepared
def _last_place(labeler: int) -> QuerySet[Task, int]:
    finished = Task.objects.filter(
        labeler=labeler, finished_at__isnull=False, assignment__isnull=False
    )
    return finished.order_by("-finished_at").values_list("assignment__post__place", flat=True)[:1]


@prepared
def _longest_idle(campaign: int, labeler: int) -> QuerySet[Assignment]:
    theirs = Assignment.objects.filter(labeler=labeler, post=OuterRef("post"))
    return seats.leases().filter(~Exists(theirs), labeler__campaign=campaign)[:1]


@prepared
def _first_free_post(campaign: int, labeler: int, after: int) -> QuerySet[Post, int]:
    theirs = Assignment.objects.filter(labeler=labeler, post=OuterRef("pk"))
    free = Post.objects.filter(~Exists(theirs), campaign=campaign, free_seats__gt=0)
    return free.filter(place__gte=after).order_by("place").values_list("pk", flat=True)[:1]
