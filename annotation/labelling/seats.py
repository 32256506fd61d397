"""Who holds a post's seats. Callers lock the post first, which orders all changes to them."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotation.campaigns.models import Campaign, Post
from annotation.labelling.models import Assignment


def lock_post(post_id: int) -> Post:
    # SQLite ignores the row lock, but there a transaction already has the database to itself.
    return Post.objects.select_for_update(no_key=True).get(pk=post_id)


def lease_end(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(minutes=campaign.lease_minutes)


def leases() -> QuerySet[Assignment]:
    """Unfinished assignments that hold a seat, the longest idle first."""
    return Assignment.objects.filter(leased_until__isnull=False, seat__isnull=False).order_by(
        "leased_until"
    )


def take_free_or_lapsed_seat(post: Post) -> int | None:
    if post.free_seats:
        post.free_seats -= 1
        post.save(update_fields=["free_seats"])
        return post.free_seats
    return _unseat(leases().filter(post=post, leased_until__lte=timezone.now()))


def finish(assignment: Assignment) -> None:
    """The first to finish count: a latecomer takes a seat back from someone still working."""
    if assignment.seat is None:
        assignment.seat = _unseat(leases().filter(post=assignment.post_id))
    assignment.leased_until = None
    assignment.save(update_fields=["seat", "leased_until"])


def _unseat(candidates: QuerySet[Assignment]) -> int | None:
    holder = candidates.first()
    if holder is None:
        return None
    Assignment.objects.filter(pk=holder.pk).update(seat=None)
    return holder.seat
