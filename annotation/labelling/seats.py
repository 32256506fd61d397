"""Who holds a post's seats. Every change to them is made under a lock on the post's row."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import count

from django.db import transaction
from django.db.models import Count, Exists, F, IntegerField, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from annotation.campaigns.goals import note_revision, seats_in
from annotation.campaigns.models import Campaign, Post
from annotation.database import writing
from annotation.database.prepared import prepared
from annotation.labelling.counting import SKIPPED
from annotation.labelling.models import CURRENT, Assignment, Task

_POSTS_AT_ONCE = 500
_FEWEST_SKIPS = 2  # One person's word does not take a post out of the study.
_WORTH_RENEWING = timedelta(seconds=0.5)  # For each minute of a lease.


def lock_post(post_id: int) -> Post:
    return _locked_post(post_id)[0]


@prepared
def hold_post(post: int) -> QuerySet[Post, int]:
    """Lock a post without reading it, which is quicker."""
    return Post.objects.select_for_update(no_key=True).filter(pk=post).values_list("pk", flat=True)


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
    """Extend a lease, unless that would add next to nothing, as after several quick answers."""
    assert lease.leased_until
    if abs(lease_end(campaign) - lease.leased_until) > _WORTH_RENEWING * campaign.lease_minutes:
        lease.leased_until = lease_end(campaign)
        writing.update([lease], "leased_until")


def lapses_at(lease: Assignment, campaign: Campaign) -> datetime:
    """Say when a lease runs out. Nobody could work during a pause, so each restarts after one."""
    assert lease.leased_until
    if campaign.resumed_at is None:
        return lease.leased_until
    return max(lease.leased_until, lease_end(campaign, campaign.resumed_at))


def leases() -> QuerySet[Assignment]:
    """List the unfinished assignments that hold a seat, the longest idle first."""
    return Assignment.objects.filter(leased_until__isnull=False, seat__isnull=False).order_by(
        "leased_until"
    )


def leases_to_double(campaign: Campaign) -> QuerySet[Assignment]:
    """List the leases that may get a stand-in early: up to a post's number of seats."""
    working = Assignment.objects.filter(
        _may_hold_seat(campaign), post=OuterRef("post"), leased_until__gt=timezone.now(), seat=None
    )
    doubled = (
        working.values("post")
        .annotate(count=Count("pk"))
        .filter(count__gte=seats_in(campaign, "post__"))
    )
    return leases().filter(~Exists(doubled), labeler__campaign=campaign)


def take_seat(post: Post, campaign: Campaign, *, waits: bool) -> int | None:
    """Take a free seat, or else the longest idle one. Whoever `waits` takes only a lapsed one."""
    if post.free_seats:
        post.free_seats -= 1
        writing.update([post], "free_seats")
        taken = set(_seats_of(post.pk))
        return next(seat for seat in count() if seat not in taken)
    holder = leases().filter(post=post).first()
    if holder is None or (waits and lapses_at(holder, campaign) > timezone.now()):
        return None
    Assignment.objects.filter(pk=holder.pk).update(seat=None)
    return holder.seat


def able(campaign: Campaign, path: str = "") -> Q:
    """Matches the invited labelers who can be given more work. `path` leads to the labeler."""
    conditions = {
        "excluded": False,
        "revoked": False,
        "consented_at": None,
        "invited_at__gte": campaign.links_valid_from,
    }
    return Q(**{path + name: value for name, value in conditions.items()})


def given_up(campaign: Campaign, assignments: QuerySet[Assignment]) -> set[int]:
    """Find the posts of these assignments that so many have skipped that nobody else is asked."""
    few = assignments.filter(pk__in=Task.objects.filter(skipped=True).values("assignment"))
    skips = few.filter(SKIPPED, labeler__excluded=False).values("post")
    enough = skips.annotate(count=Count("pk")).filter(
        count__gte=Greatest(
            _FEWEST_SKIPS, seats_in(campaign, "post__"), output_field=IntegerField()
        )
    )
    return set(enough.values_list("post", flat=True))


def reseat(post_ids: Iterable[int], campaign: Campaign) -> None:
    """Give the seats to the first to finish, then to those due a top-up, then to those at work.

    So a latecomer takes a seat back from someone still working, surplus work fills a seat that
    falls free, and undoing an exclusion restores what was.
    """
    ordered = sorted(set(post_ids))  # Locked in one order, so that two callers cannot deadlock.
    places = []
    for start in range(0, len(ordered), _POSTS_AT_ONCE):
        places += _reseat_some(ordered[start : start + _POSTS_AT_ONCE], campaign)
    if places:
        note_revision(campaign, min(places))


def reopen(grown: QuerySet[Post], campaign: Campaign) -> None:
    """Free the seats of posts that have just grown, but for those whose top-up will come."""
    assignments = Assignment.objects.filter(post__in=grown)
    if campaign.top_ups:
        free_outgrown_seats(campaign)
        return
    # No earlier work keeps its seat, so a large study need not go through `reseat`.
    assignments.update(seat=None)
    grown.update(free_seats=seats_in(campaign))
    reseat(given_up(campaign, assignments), campaign)


def free_outgrown_seats(campaign: Campaign) -> bool:
    """Reopen the seats of work that no top-up will bring up to date. Says if there were any."""
    seated = Assignment.objects.filter(~CURRENT, labeler__campaign=campaign, seat__isnull=False)
    posts = set(seated.exclude(_may_hold_seat(campaign)).values_list("post", flat=True))
    reseat(posts, campaign)
    return bool(posts)


@transaction.atomic(savepoint=False)  # Outside a transaction, labelers can come in between two.
def _reseat_some(post_ids: list[int], campaign: Campaign) -> list[int]:
    """Reseat these posts, and give their places in the order of dealing."""
    posts = Post.objects.filter(pk__in=post_ids).select_for_update(no_key=True).order_by("pk")
    locked = list(posts.values_list("pk", seats_in(campaign), "place"))
    seats = {pk: number for pk, number, _place in locked}
    by_post: dict[int, list[Assignment]] = {pk: [] for pk in seats}
    assignments = Assignment.objects.filter(post__in=by_post)
    dropped = given_up(campaign, assignments)
    claimants = assignments.filter(_may_hold_seat(campaign)).annotate(newest=F("post__round"))
    for each in sorted(claimants, key=lambda each: _claim(each, each.newest)):
        if each.finished_at or each.post_id not in dropped:
            by_post[each.post_id].append(each)

    wanted = _less_skips(seats, campaign) if campaign.is_steered else seats
    by_seat, by_free_seats = defaultdict(list), defaultdict(list)
    for post_id, queue in by_post.items():
        seated = queue[: seats[post_id]]
        for seat, holder in enumerate(seated):
            by_seat[seat].append(holder.pk)
        free_seats = 0 if post_id in dropped else max(0, wanted[post_id] - len(seated))
        by_free_seats[free_seats].append(post_id)
    assignments.update(seat=None)
    for seat, ids in by_seat.items():
        Assignment.objects.filter(pk__in=ids).update(seat=seat)
    for free_seats, ids in by_free_seats.items():
        Post.objects.filter(pk__in=ids).update(free_seats=free_seats)
    return [place for *_, place in locked]


def _less_skips(seats: dict[int, int], campaign: Campaign) -> dict[int, int]:
    """Let each skip use up a seat, but give a post with one seat a second labeler, if there is one.

    Otherwise a seat that nobody is left to take would hold up every decision after its post.
    """
    skipped = Assignment.objects.filter(SKIPPED, post__in=seats, labeler__excluded=False)
    skips = Counter(skipped.values_list("post", flat=True))
    fewest = campaign.labelers.filter(excluded=False, revoked=False)[:_FEWEST_SKIPS].count()
    return {post: min(own, max(own, fewest) - skips[post]) for post, own in seats.items()}


def _may_hold_seat(campaign: Campaign) -> Q:
    can_finish = Q(leased_until=None) | Q(labeler__revoked=False)
    covers_pool = CURRENT | able(campaign, "labeler__") if campaign.top_ups else CURRENT
    return Q(~SKIPPED, can_finish, covers_pool, labeler__excluded=False)


def _claim(assignment: Assignment, newest_round: int) -> tuple[int, float, int]:
    if assignment.finished_at:
        is_behind = assignment.round < newest_round
        return is_behind, assignment.finished_at.timestamp(), assignment.pk
    assert assignment.leased_until
    return 2 + (assignment.seat is None), -assignment.leased_until.timestamp(), assignment.pk
