"""Who holds a post's seats. Every change to them is made under a lock on the post's row."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from itertools import count

from django.db.models import QuerySet
from django.utils import timezone

from annotation.campaigns.models import Campaign, Post
from annotation.database import writing
from annotation.database.prepared import prepared
from annotation.labelling.models import Assignment

_POSTS_AT_ONCE = 500
_WORTH_RENEWING = timedelta(seconds=0.5)  # For each minute of a lease.


def lock_post(post_id: int) -> Post:
    return _locked_post(post_id)[0]


@prepared
def _locked_post(post: int) -> QuerySet[Post]:
    # SQLite ignores the row lock, but there a transaction already has the database to itself.
    return Post.objects.select_for_update(no_key=True).filter(pk=post)


@prepared
def _seats_of(post: int) -> QuerySet[Assignment, int | None]:
    return Assignment.objects.filter(post=post).values_list("seat", flat=True)


def lease_end(campaign: Campaign, start: datetime | None = None) -> datetime:
    return (start or timezone.now()) + timedelta(minutes=campaign.lease_minutes)


def renew(lease: Assignment, campaign: Campaign) -> None:
    """Unless that would add next to nothing, as after each of several quick answers."""
    assert lease.leased_until
    if abs(lease_end(campaign) - lease.leased_until) > _WORTH_RENEWING * campaign.lease_minutes:
        lease.leased_until = lease_end(campaign)
        writing.update([lease], "leased_until")


def lapses_at(lease: Assignment, campaign: Campaign) -> datetime:
    """Nobody could work during a pause, so every lease starts anew after one."""
    assert lease.leased_until
    if campaign.resumed_at is None:
        return lease.leased_until
    return max(lease.leased_until, lease_end(campaign, campaign.resumed_at))


def leases() -> QuerySet[Assignment]:
    """Unfinished assignments that hold a seat, the longest idle first."""
    return Assignment.objects.filter(leased_until__isnull=False, seat__isnull=False).order_by(
        "leased_until"
    )


def take_free_or_lapsed_seat(post: Post, campaign: Campaign) -> int | None:
    if post.free_seats:
        post.free_seats -= 1
        writing.update([post], "free_seats")
        taken = set(_seats_of(post.pk))
        return next(seat for seat in count() if seat not in taken)
    holder = leases().filter(post=post).first()
    if holder is None or lapses_at(holder, campaign) > timezone.now():
        return None
    Assignment.objects.filter(pk=holder.pk).update(seat=None)
    return holder.seat


def finish(assignment: Assignment, campaign: Campaign) -> None:
    assignment.leased_until, assignment.finished_at = None, timezone.now()
    writing.update([assignment], "leased_until", "finished_at")
    if assignment.seat is None:
        reseat([assignment.post_id], campaign)


def reseat(post_ids: Collection[int], campaign: Campaign) -> None:
    """Give the seats to the first to finish, and then to those still working, but for the excluded.

    So a latecomer takes a seat back from someone still working, surplus work counts once a seat
    falls free, and undoing an exclusion restores what was.
    """
    ordered = sorted(post_ids)  # Locked in one order, so that two callers cannot deadlock.
    for start in range(0, len(ordered), _POSTS_AT_ONCE):
        posts = Post.objects.filter(pk__in=ordered[start : start + _POSTS_AT_ONCE])
        locked = posts.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True)
        by_post: dict[int, list[Assignment]] = {pk: [] for pk in locked}
        assignments = Assignment.objects.filter(post__in=by_post)
        for each in assignments.filter(labeler__excluded=False):
            by_post[each.post_id].append(each)

        by_seat, by_free_seats = defaultdict(list), defaultdict(list)
        for post_id, candidates in by_post.items():
            seated, free_seats = holders(candidates, campaign)
            for seat, each in enumerate(seated):
                by_seat[seat].append(each.pk)
            by_free_seats[free_seats].append(post_id)
        assignments.update(seat=None)
        for seat, ids in by_seat.items():
            Assignment.objects.filter(pk__in=ids).update(seat=seat)
        for free_seats, ids in by_free_seats.items():
            Post.objects.filter(pk__in=ids).update(free_seats=free_seats)


def holders(candidates: Iterable[Assignment], campaign: Campaign) -> tuple[list[Assignment], int]:
    """Which of one post's assignments get its seats, and how many seats are left."""
    seated, free_seats = [], campaign.overlap
    for each in sorted(candidates, key=_claim):
        if free_seats:
            seated.append(each)
            free_seats -= not each.handed_over
    return seated, free_seats


def _claim(assignment: Assignment) -> tuple[int, float]:
    if assignment.finished_at:
        return 0, assignment.finished_at.timestamp()
    assert assignment.leased_until
    return 1 + (assignment.seat is None), -assignment.leased_until.timestamp()
