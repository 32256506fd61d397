"""Bringing finished work up to date when a post's pool has grown, if an admin has chosen that.

A top-up has the new texts among some that were rated before. Those decoys are taken out of the
groups that the labeler is shown, and are grouped again. It is not blind: a labeler who remembers
the post knows which texts are new.
"""

from collections import Counter, defaultdict
from itertools import count

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.campaigns.lifecycle import lock
from annotation.campaigns.models import Campaign, Event, Labeler
from annotation.campaigns.queries import has_waiting_additions
from annotation.labelling import composing, repeats, seats
from annotation.labelling.models import CURRENT, Assignment, Item, Shown, Task

_FEWEST_DECOYS = 2


def allow_top_ups(campaign: Campaign, allowed: bool, *, who: str) -> None:
    """Send the grown pools back to their labelers, or else whole to people who are new to them."""
    with transaction.atomic():
        campaign = lock(campaign)
        if allowed == campaign.top_ups:
            return
        campaign.top_ups = allowed
        campaign.save(update_fields=["top_ups"])
        what = Event.What.TOP_UPS if allowed else Event.What.NO_TOP_UPS
        campaign.events.create(who=who, what=what, subject="")
    seats.reseat(outgrown(campaign).values_list("post", flat=True), campaign)


def outgrown(campaign: Campaign) -> QuerySet[Assignment]:
    """Find the assignments whose post has gained texts since they were dealt."""
    return Assignment.objects.filter(~CURRENT, labeler__campaign=campaign)


def are_under_way(campaign: Campaign) -> bool:
    """Whether top-ups are due, or will be for an open task or an addition that waits."""
    coming = outgrown(campaign).filter(seats.able(campaign, "labeler__"), seat__isnull=False)
    return campaign.top_ups and (coming.exists() or has_waiting_additions(campaign))


def due(campaign: Campaign) -> QuerySet[Assignment]:
    waiting = outgrown(campaign).filter(leased_until=None, seat__isnull=False)
    return waiting if campaign.top_ups else waiting.none()


def first_due(labeler: Labeler) -> Assignment | None:
    """Find a labeler's next top-up. They come in the order in which the posts were done."""
    started = Task.objects.filter(assignment=OuterRef("pk"), finished_at=None)
    waiting = due(labeler.campaign).filter(~Exists(started), pk=OuterRef("assignment"))
    earlier = labeler.tasks.filter(Exists(waiting)).select_related("assignment")
    first = earlier.order_by("finished_at").first()
    return first.assignment if first else None


def bring_up_to_date(assignment: Assignment, campaign: Campaign) -> Task | None:
    """Make an assignment's top-up, or mark it as current if it needs none."""
    # Locked, so that no correction to the earlier answers comes in between.
    assignment.post = seats.lock_post(assignment.post_id)
    if not Assignment.objects.filter(pk=assignment.pk, seat__isnull=False).exists():
        return None  # It was skipped or replaced meanwhile.
    earlier = repeats.standing_items(assignment, before=assignment.post.round)
    if new := [
        each for each in composing.pool_of(assignment.post, campaign) if each not in earlier
    ]:
        return _top_up(assignment, new, earlier)
    Assignment.objects.filter(pk=assignment.pk).update(round=assignment.post.round)
    return None


def link_groups(task: Task) -> None:
    """Number a finished top-up's groups as the assignment's earlier tasks do."""
    assert task.assignment
    standing = repeats.standing_items(task.assignment, before=task.round).values()
    earlier = {item.text: _group_of(item) for item in standing if not item.is_pair}
    linked = {number: earlier[texts[0]] for number, texts in enumerate(task.groups, 1)}
    grouped = list(task.items.exclude(meaning=None))
    for item in grouped:
        # A group of decoys alone was not shown. It is the one in which they now stand.
        was = earlier.get(item.text)
        if item.meaning is not None and was is not None and was not in linked.values():
            linked.setdefault(item.meaning, was)
    fresh = count(max(filter(None, earlier.values()), default=0) + 1)
    for item in grouped:
        assert item.meaning is not None
        item.linked_meaning = linked.setdefault(item.meaning, next(fresh))
    task.items.update(linked_meaning=None)
    Item.objects.bulk_update(grouped, ["linked_meaning"])


def _group_of(item: Item) -> int | None:
    return item.meaning if item.linked_meaning is None else item.linked_meaning


def _top_up(assignment: Assignment, new: list[Shown], earlier: dict[Shown, Item]) -> Task:
    items = composing.real_items(assignment.post, new)
    decoys: list[Item] = []
    for is_pair, count_new in Counter(item.is_pair for item in items).items():
        alike = [item for item in earlier.values() if item.is_pair == is_pair]
        decoys += composing.shuffler.sample(alike, min(len(alike), max(_FEWEST_DECOYS, count_new)))
    groups = defaultdict(list)
    for item in earlier.values():
        if (group := _group_of(item)) is not None and item not in decoys:
            groups[group].append(item.text)
    items += map(composing.repeat_of, decoys)
    composing.shuffler.shuffle(items)
    task = Task(
        labeler_id=assignment.labeler_id,
        assignment=assignment,
        round=assignment.post.round,
        groups=list(groups.values()),
    )
    return composing.store(task, composing.singles_first(items))
