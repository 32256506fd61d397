"""Bringing finished work up to date when a post's pool has grown.

A top-up has the new texts among some that were rated before, so that the newcomer does not stand
out. Those decoys are taken out of the groups that the labeler is shown, and are grouped again.
"""

from collections import defaultdict
from itertools import count

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.campaigns.models import Campaign, Labeler
from annotation.labelling import composing, seats
from annotation.labelling.models import COUNTED, GROUP, LABELS, Assignment, Item, Kind, Task

_FEWEST_DECOYS = 2
_HANDED_OVER_AT_ONCE = 200


def due(campaign: Campaign) -> QuerySet[Assignment]:
    behind = Q(round__lt=F("post__round"), handed_over=False)
    return Assignment.objects.filter(COUNTED, behind, labeler__campaign=campaign)


def first_due(labeler: Labeler) -> Assignment | None:
    started = Task.objects.filter(assignment=OuterRef("pk"), finished_at=None)
    return due(labeler.campaign).filter(~Exists(started), labeler=labeler).order_by("post").first()


def bring_up_to_date(assignment: Assignment) -> Task | None:
    """Its top-up, if it turns out to need one."""
    # Locked, so that no correction to the earlier answers comes in between.
    assignment.post = seats.lock_post(assignment.post_id)
    earlier = _earlier_groups(assignment, before=assignment.post.round)
    new = _still_to_rate(assignment, earlier)
    return _top_up(assignment, new, earlier) if new else None


def hand_over(campaign: Campaign) -> bool:
    """Open a seat for each top-up whose labeler will not be back. Whether there were any such."""
    gone = Q(labeler__revoked=True) | Q(labeler__consented_at__isnull=False)
    gone |= Q(labeler__invited_at__lt=campaign.links_valid_from)
    some = list(due(campaign).filter(gone).order_by("post")[:_HANDED_OVER_AT_ONCE])
    handed = []
    for assignment in some:
        assignment.post = seats.lock_post(assignment.post_id)
        if _still_to_rate(assignment, _earlier_groups(assignment, before=assignment.post.round)):
            handed.append(assignment)
    Assignment.objects.filter(pk__in=[each.pk for each in handed]).update(handed_over=True)
    seats.reseat({each.post_id for each in handed}, campaign)
    return bool(some)


def link_groups(task: Task) -> None:
    """Number a finished top-up's groups as the assignment's earlier tasks do."""
    assert task.assignment
    earlier = _earlier_groups(task.assignment, before=task.round)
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


def _earlier_groups(assignment: Assignment, *, before: int) -> dict[str, int | None]:
    """Each text that was labelled before that round, and its group if it has one."""
    items = Item.objects.filter(LABELS, task__assignment=assignment, task__round__lt=before)
    return dict(items.order_by("task__created_at", "position").values_list("text", GROUP))


def _still_to_rate(assignment: Assignment, earlier: dict[str, int | None]) -> list[str]:
    """With none, as when the post was skipped, the assignment is up to date as it stands."""
    new = [text for text in composing.pool_of(assignment.post) if text not in earlier]
    if new and earlier:
        return new
    Assignment.objects.filter(pk=assignment.pk).update(round=assignment.post.round)
    return []


def _top_up(assignment: Assignment, new: list[str], earlier: dict[str, int | None]) -> Task:
    wanted = min(len(earlier), max(_FEWEST_DECOYS, len(new)))
    decoys = composing.shuffler.sample(list(earlier), wanted)
    groups = defaultdict(list)
    for text, group in earlier.items():
        if group is not None and text not in decoys:
            groups[group].append(text)
    items = [Item(text=text) for text in new] + [Item(text=t, kind=Kind.REPEAT) for t in decoys]
    composing.shuffler.shuffle(items)
    task = Task(
        labeler_id=assignment.labeler_id,
        assignment=assignment,
        round=assignment.post.round,
        groups=list(groups.values()),
    )
    return composing.store(task, items)
