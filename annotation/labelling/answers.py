"""Keeping a labeler's answers, whatever order and however often they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.campaigns.models import Campaign, Stage
from annotation.labelling import seats
from annotation.labelling.models import Item, Task


class Answer(TypedDict):
    """A part that is left out stays as it is; None clears it."""

    response: UUID
    level: NotRequired[int | None]
    meaning: NotRequired[int | None]
    revision: NotRequired[int]


@dataclass
class Outcome:
    saved: list[Item] = field(default_factory=list)
    conflicts: list[Item] = field(default_factory=list)
    """Another client's answers, which this one had not seen and so did not overwrite."""
    missing: list[Item] = field(default_factory=list)
    """What stands in the way of finishing."""
    finished: bool = False


class UnknownResponseError(Exception):
    pass


class ClosedError(Exception):
    pass


class WouldReopenError(Exception):
    """A correction would leave a finished task incomplete."""


@transaction.atomic
def save_answers(
    task: Task,
    campaign: Campaign,
    *,
    answers: Sequence[Answer] = (),
    done: bool = False,
    client: str = "",
    seq: int | None = None,
) -> Outcome:
    seats.lock_post(task.assignment.post_id)
    task = Task.objects.select_related("assignment").get(pk=task.pk)  # as it is under the lock
    items = task.items.in_bulk([answer["response"] for answer in answers])
    outcome = Outcome(finished=task.finished_at is not None)
    changed = False
    for answer in answers:
        item = items.get(answer["response"])
        if item is None:
            raise UnknownResponseError(answer["response"])
        if client == item.client and seq is not None and seq < (item.seq or 0):
            continue
        level = answer.get("level", item.level)
        grouped = campaign.grouping and campaign.scale.accepts(level)
        meaning = answer.get("meaning", item.meaning) if grouped else None
        if (level, meaning) != (item.level, item.meaning):
            if client and client != item.client and answer.get("revision", 0) != item.revision:
                outcome.conflicts.append(item)
                continue
            item.level, item.meaning, item.revision = level, meaning, item.revision + 1
            changed = True
        item.client, item.seq = client, seq
    outcome.saved = [item for item in items.values() if item not in outcome.conflicts]

    finishing = done and not outcome.finished and not outcome.conflicts
    if campaign.stage == Stage.CLOSED and (changed or finishing):
        raise ClosedError
    # An upsert is one short statement, where bulk_update builds a CASE for every field.
    Item.objects.bulk_create(
        outcome.saved,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["level", "meaning", "revision", "client", "seq"],
    )

    if outcome.finished:
        if changed and _incomplete(task, campaign):
            raise WouldReopenError
        return outcome
    outcome.missing = _incomplete(task, campaign) if finishing else []
    if finishing and not outcome.missing:
        task.finished_at, outcome.finished = timezone.now(), True
        task.save(update_fields=["finished_at"])
        seats.finish(task.assignment)
    else:
        task.assignment.leased_until = seats.lease_end(campaign)
        task.assignment.save(update_fields=["leased_until"])
    return outcome


def _incomplete(task: Task, campaign: Campaign) -> list[Item]:
    lacking = Q(level=None)
    if campaign.grouping:
        lacking |= Q(level__gte=campaign.acceptable_from, meaning=None)
    return list(task.items.filter(lacking))
