"""Giving a labeler their next task."""

import random
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone

from annotation.campaigns.models import Labeler, Post, Stage
from annotation.labelling import seats
from annotation.labelling.models import Assignment, Item, Task
from models_core.posts import pooled_text


@dataclass(frozen=True)
class NoTask:
    reason: Literal["done", "held", "paused"]
    retry_at: datetime | None = None


def next_task(labeler: Labeler) -> Task | NoTask:
    """The labeler's open task, else a new one."""
    if labeler.campaign.stage != Stage.OPEN:
        return NoTask("done" if labeler.campaign.stage == Stage.CLOSED else "paused")
    # A try fails only because someone else got the seat, so this ends.
    while (outcome := _try_next_task(labeler)) is None:
        pass
    return outcome


@transaction.atomic
def _try_next_task(labeler: Labeler) -> Task | NoTask | None:
    # Two tabs that ask at once must get the same task.
    Labeler.objects.select_for_update(no_key=True).get(pk=labeler.pk)
    mine = labeler.assignments

    open_assignments = mine.filter(leased_until__isnull=False)
    open_tasks = Task.objects.filter(assignment__in=open_assignments, finished_at=None)
    for task in open_tasks.select_related("assignment__post")[:1]:
        seats.lock_post(task.assignment.post_id)
        open_assignments.update(leased_until=seats.lease_end(labeler.campaign))
        return task

    # Posts are dealt in order and seats never become free, so none before the labeler's last is.
    last = mine.aggregate(last=Max("post", default=0))["last"]
    free = Post.objects.filter(campaign=labeler.campaign_id, free_seats__gt=0, pk__gt=last)
    post_id = free.order_by("pk").values_list("pk", flat=True).first()

    # Lapsed leases come last, which gives their holders the most time to return.
    if post_id is None:
        others = seats.leases().filter(labeler__campaign=labeler.campaign_id)
        lease = others.filter(~Exists(mine.filter(post=OuterRef("post")))).first()
        if lease is None or lease.leased_until is None:
            return NoTask("done")
        if lease.leased_until > timezone.now():
            return NoTask("held", retry_at=lease.leased_until)
        post_id = lease.post_id

    post = seats.lock_post(post_id)
    seat = seats.take_free_or_lapsed_seat(post)
    return None if seat is None else _assign(labeler, post, seat)


def _assign(labeler: Labeler, post: Post, seat: int) -> Task:
    assignment = Assignment.objects.create(
        post=post, labeler=labeler, seat=seat, leased_until=seats.lease_end(labeler.campaign)
    )
    task = Task.objects.create(assignment=assignment)
    pool = list({pooled_text(text) for text in post.responses.values_list("text", flat=True)})
    random.SystemRandom().shuffle(pool)
    Item.objects.bulk_create(
        Item(task=task, position=position, text=text) for position, text in enumerate(pool)
    )
    return task
